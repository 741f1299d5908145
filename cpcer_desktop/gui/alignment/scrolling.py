"""A scroll area over rows whose heights are known only once they are laid out."""

from collections.abc import Iterator

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea

from cpcer_desktop.gui.alignment.overview import Overview
from cpcer_desktop.gui.alignment.shown_rows import ShownRows

_STEP = 32
_NOTCH, _STEPS_PER_NOTCH = 120, 3


class RowScroller(QAbstractScrollArea):
    """`place` is what the top edge shows; see `ShownRows`."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: ShownRows | None = None
        self.place = 0.0
        self.overview = Overview()
        self.setVerticalScrollBar(self.overview)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.overview.valueChanged.connect(self._follow_bar)

    def row_height(self, index: int) -> int:
        raise NotImplementedError

    def visible_rows(self) -> Iterator[tuple[int, int]]:
        """Each row's index and top edge."""
        if self.rows:
            index = int(self.place)
            top = -round(self.place % 1 * self.row_height(index))
            while index < len(self.rows) and top < self.viewport().height():
                yield index, top
                index, top = index + 1, top + self.row_height(index)

    def scroll_to(self, place: float, pixels: float = 0) -> None:
        """Put at the top what lies `pixels` below `place`."""
        with QSignalBlocker(self.overview):
            if self.rows:
                last = self._moved(len(self.rows), -self.viewport().height())
                self.place = min(self._moved(min(place, len(self.rows)), pixels), last)
                self.overview.setRange(0, self.rows.position(last))
                self.overview.setPageStep(self.rows.position(len(self.rows)) - self.overview.maximum())
                self.overview.setValue(self.rows.position(self.place))
            else:
                self.place = 0.0
                self.overview.setRange(0, 0)
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        pixels = event.pixelDelta().y() or event.angleDelta().y() / _NOTCH * _STEPS_PER_NOTCH * _STEP
        self.scroll_to(self.place, -pixels)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page, key = self.viewport().height() - _STEP, Qt.Key
        moves: dict[int, tuple[float, int]] = {
            key.Key_Up: (self.place, -_STEP),
            key.Key_Down: (self.place, _STEP),
            key.Key_PageUp: (self.place, -page),
            key.Key_PageDown: (self.place, page),
            key.Key_Home: (0, 0),
            key.Key_End: (len(self.rows or ()), 0),
        }
        if event.key() in moves:
            self.scroll_to(*moves[event.key()])
        else:
            event.ignore()

    def _follow_bar(self, position: int) -> None:
        if self.rows:
            self.scroll_to(len(self.rows) if position == self.overview.maximum() else self.rows.place(position))

    def _moved(self, place: float, pixels: float) -> float:
        count = len(self.rows or ())
        index = min(int(place), count - 1)
        offset = (place - index) * self.row_height(index) + pixels
        while offset < 0 and index > 0:
            index -= 1
            offset += self.row_height(index)
        while offset >= self.row_height(index) and index < count - 1:
            offset -= self.row_height(index)
            index += 1
        return index + max(offset, 0) / self.row_height(index)
