"""The scrolling view of the alignment, with its selection and a scroll bar that shows where the errors are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QScrollBar

from cpcer_desktop.gui.alignment import row_layout
from cpcer_desktop.gui.alignment.row_layout import MARGIN, PlacedCell, RowLayout, RowStyle, lay_out_row
from cpcer_desktop.gui.background.live_scoring import PairDetails
from cpcer_desktop.gui.widgets.actions import add_action
from cpcer_desktop.gui.widgets.captions import Text, on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.theme import bold, colours, speaker_colour_indexes, with_opacity
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.review.aligned_text import AlignedRow, AlignedText, cells_text
from cpcer_desktop.scoring.alignment import CORRECT, Point
from cpcer_desktop.scoring.problems import SIDES, Side
from cpcer_desktop.scoring.result import ScoredSegment, SpeakerPair

# The scroll bar counts tokens and not pixels, so that no row has to be laid out before it is seen.
_ROW_TOKENS, _STEPS_PER_TOKEN = 40, 4


class ShownRows:
    """The displayed rows of an alignment, which are all of them or only those with errors.

    A place is the index of a displayed row plus a fraction of its height. A position is a value of the scroll bar.
    """

    def __init__(self, aligned: AlignedText, errors_only: bool) -> None:
        self.aligned = aligned
        self.numbers: Sequence[int] = (
            list(dict.fromkeys(aligned.stop_rows)) if errors_only else range(len(aligned.rows))
        )
        rows = map(aligned.rows.__getitem__, self.numbers)
        sizes = (_ROW_TOKENS + max(end[0] - start[0], end[1] - start[1]) for _, start, end, _ in rows)
        self._offsets = [0, *accumulate(size * _STEPS_PER_TOKEN for size in sizes)]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int) -> AlignedRow:
        return self.aligned.rows[self.numbers[index]]

    def index_of(self, number: int) -> int:
        """Return the displayed index of an alignment row, or of the next displayed row if that one is hidden."""
        return min(bisect_left(self.numbers, number), len(self) - 1)

    def position(self, place: float) -> int:
        """Convert a place to a position of the scroll bar."""
        index = min(int(place), len(self) - 1)
        return round(self._offsets[index] + (place - index) * (self._offsets[index + 1] - self._offsets[index]))

    def place(self, position: float) -> float:
        """Convert a position of the scroll bar to a place."""
        index = max(min(bisect_right(self._offsets, position), len(self)) - 1, 0)
        return index + (position - self._offsets[index]) / (self._offsets[index + 1] - self._offsets[index])

    def kinds_by_band(self, bands: int) -> list[str]:
        """Divide the scroll bar into equal bands, and return the kinds of the errors in each."""
        edges = [self._errors_above(self.place(self._offsets[-1] * band / bands)) for band in range(bands)]
        ends = [*edges[1:], len(self.aligned.stop_kinds)]
        return [self.aligned.stop_kinds[start:end] for start, end in zip(edges, ends, strict=True)]

    def _errors_above(self, place: float) -> int:
        number = self.numbers[int(place)]
        first, last = bisect_left(self.aligned.stop_rows, number), bisect_right(self.aligned.stop_rows, number)
        return first + int((last - first) * (place % 1) + 0.5)


_BAND, _END_MARGIN, _TRACK_WIDTH, _SHORTEST_HANDLE = 4, 8, 8, 14


class ErrorScrollBar(QScrollBar):
    """A scroll bar whose track is coloured to show where the errors are."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._rows: ShownRows | None = None
        self._bands: list[str] | None = None

    def show_rows(self, rows: ShownRows | None) -> None:
        self._rows, self._bands = rows, None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._bands = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._rows:
            return
        theme, track = colours(), self._track()
        if self._bands is None:
            self._bands = self._rows.kinds_by_band(max(int(track.height() // _BAND), 1))
        most, height = max(map(len, self._bands)), track.height() / len(self._bands)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.rule))
            painter.drawRoundedRect(track, 4, 4)
            for band, kinds in enumerate(self._bands):
                if kinds:
                    ink = theme.highlights[max(theme.highlights, key=kinds.count)][0]
                    painter.setBrush(with_opacity(ink, 0.2 + 0.8 * (len(kinds) / most) ** 2))
                    painter.drawRect(QRectF(track.left(), track.top() + band * height, track.width(), height))
            if self.maximum():
                size = self._handle_size()
                top = track.top() + (track.height() - size) * self.value() / self.maximum()
                painter.setPen(QPen(QColor(theme.accent), 1.5))
                painter.setBrush(with_opacity(theme.accent, 0.12))
                painter.drawRoundedRect(QRectF(track.left() - 3, top, track.width() + 6, size), 4, 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            track = self._track()
            share = (event.position().y() - track.top()) / track.height()
            self.setValue(round(share * (self.maximum() + self.pageStep()) - self.pageStep() / 2))

    def _track(self) -> QRectF:
        left = (self.width() - _TRACK_WIDTH) / 2
        return QRectF(left, _END_MARGIN, _TRACK_WIDTH, max(self.height() - 2 * _END_MARGIN, 1))

    def _handle_size(self) -> float:
        return max(self._track().height() * self.pageStep() / (self.maximum() + self.pageStep()), _SHORTEST_HANDLE)


_SCROLL_STEP_PIXELS = 32
_NOTCH, _STEPS_PER_NOTCH = 120, 3


class RowScroller(QAbstractScrollArea):
    """A scroll area over rows whose heights are known only once they are laid out.

    `place` is the row at the top edge, with a fraction for the part of it that has scrolled out of view.
    """

    def __init__(self) -> None:
        super().__init__()
        self.rows: ShownRows | None = None
        self.place = 0.0
        self.scroll_bar = ErrorScrollBar()
        self.setVerticalScrollBar(self.scroll_bar)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_bar.valueChanged.connect(self._on_scroll_bar_moved)

    def row_height(self, index: int) -> int:
        raise NotImplementedError

    def visible_rows(self) -> Iterator[tuple[int, int]]:
        """Yield the index and top y coordinate of each visible row."""
        if self.rows:
            index = int(self.place)
            top = -round(self.place % 1 * self.row_height(index))
            while index < len(self.rows) and top < self.viewport().height():
                yield index, top
                index, top = index + 1, top + self.row_height(index)

    def scroll_to(self, place: float, pixels: float = 0) -> None:
        """Scroll so that the top edge is `pixels` below `place`."""
        with QSignalBlocker(self.scroll_bar):
            if self.rows:
                last = self._place_after(len(self.rows), -self.viewport().height())
                self.place = min(self._place_after(min(place, len(self.rows)), pixels), last)
                self.scroll_bar.setRange(0, self.rows.position(last))
                self.scroll_bar.setPageStep(self.rows.position(len(self.rows)) - self.scroll_bar.maximum())
                self.scroll_bar.setValue(self.rows.position(self.place))
            else:
                self.place = 0.0
                self.scroll_bar.setRange(0, 0)
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        pixels = event.pixelDelta().y() or event.angleDelta().y() / _NOTCH * _STEPS_PER_NOTCH * _SCROLL_STEP_PIXELS
        self.scroll_to(self.place, -pixels)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page, key = self.viewport().height() - _SCROLL_STEP_PIXELS, Qt.Key
        moves: dict[int, tuple[float, int]] = {
            key.Key_Up: (self.place, -_SCROLL_STEP_PIXELS),
            key.Key_Down: (self.place, _SCROLL_STEP_PIXELS),
            key.Key_PageUp: (self.place, -page),
            key.Key_PageDown: (self.place, page),
            key.Key_Home: (0, 0),
            key.Key_End: (len(self.rows or ()), 0),
        }
        if event.key() in moves:
            self.scroll_to(*moves[event.key()])
        else:
            event.ignore()

    def _on_scroll_bar_moved(self, position: int) -> None:
        if self.rows:
            self.scroll_to(len(self.rows) if position == self.scroll_bar.maximum() else self.rows.place(position))

    def _place_after(self, place: float, pixels: float) -> float:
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


_MAX_CACHED_LAYOUTS = 400


class RowPoint(NamedTuple):
    """A point of the alignment, with the number of the row that contains it."""

    row: int
    point: Point


class AlignmentView(RowScroller):
    """The alignment, drawn as rows of reference text above hypothesis text.

    `activated` carries a `RowPoint`, the side that was clicked, and whether to move the focus to that side's editor.
    `span`, if set, is outlined instead of the `current` cell. The word at `playhead` is underlined.
    """

    activated = Signal(object, str, bool)
    double_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.empty_text: Text = ""
        self.is_stale = False
        self.current: RowPoint | None = None
        self.span: tuple[Point, Point] | None = None
        self.playhead: RowPoint | None = None
        self._row_times: Sequence[float] = ()
        self._offset = 0.0
        self._speakers: tuple[SpeakerPair, ...] = ()
        self._segments: dict[int, ScoredSegment] = {}
        self._has_sections = False
        self._selection: tuple[RowPoint, RowPoint] | None = None
        self._pressed: RowPoint | None = None
        self._metadata = ReportMetadata()
        self._style = RowStyle(self.font(), self._metadata)
        self._layouts: dict[int, RowLayout] = {}
        set_accessible_name(self, Message("Alignment"))
        set_accessible_name(self.scroll_bar, Message("Overview of the errors"))
        on_restyle(self, self._restyle)
        self.setMinimumHeight(36)
        self.viewport().setMouseTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        add_action(self, Message("Copy"), self.copy)
        add_action(self, Message("Select all"), self.select_all)

    def show_details(self, details: PairDetails | None, has_sections: bool = False, errors_only: bool = False) -> None:
        """Show a pair's alignment. The view stays near the same row, so that a correction keeps the reader's place."""
        top_row = self.rows.numbers[int(self.place)] if self.rows else 0
        score = details.score if details else None
        self.rows = (
            ShownRows(details.by_speaker if has_sections else details.in_time_order, errors_only) if details else None
        )
        self._row_times = details.row_times if details and not has_sections else ()
        self._speakers, self._has_sections = score.speakers if score else (), has_sections
        self._selection = self._pressed = self.current = self.span = self.playhead = None
        self._segments = {}
        if self.rows and score and score.excerpt and not has_sections:
            rows = self.rows
            self._segments = {
                rows.index_of(rows.aligned.row_at(segment.point)): segment for segment in score.excerpt.stretches
            }
        self._layouts.clear()
        self.scroll_bar.show_rows(self.rows)
        self.scroll_to(self.rows.index_of(top_row) + self.place % 1 if self.rows else 0)

    def set_side_names(self, metadata: ReportMetadata) -> None:
        if metadata != self._metadata:
            self._metadata = metadata
            self._restyle()

    def set_time_offset(self, seconds: float) -> None:
        self._offset = seconds
        self.viewport().update()

    def set_stale(self, is_stale: bool) -> None:
        self.is_stale = is_stale
        self.viewport().update()

    def reveal(self, spot: RowPoint) -> None:
        """Make a cell the current one and scroll it into view."""
        self.current = spot
        self._bring_into_view(spot)

    def show_span(self, span: tuple[Point, Point] | None) -> None:
        """Outline a span of the time-ordered alignment, and scroll to it with some context above and below."""
        self.span, self.current, self.playhead = span, None, None
        if span and self.rows:
            self.current = RowPoint(self.rows.aligned.row_at(span[0]), span[0])
            self._bring_into_view(self.current, margin=0.2)
        self.viewport().update()

    def set_playhead(self, point: Point | None) -> None:
        """Underline the word being played, given as a point of the time-ordered alignment, and keep it in view."""
        spot = RowPoint(self.rows.aligned.row_at(point), point) if self.rows and point else None
        if spot != self.playhead:
            self.playhead = spot
            self.viewport().update()
            if spot:
                self._bring_into_view(spot, margin=0.1)

    def _bring_into_view(self, spot: RowPoint, margin: float = 0) -> None:
        """Scroll to a cell unless it is visible with `margin`, a share of the height, free above and below it."""
        if self.rows:
            index = self.rows.index_of(spot.row)
            layout = self.layout_of(index)
            rect = self._piece_at(layout, spot.point).rect.translated(0, layout.top)
            top, height = dict(self.visible_rows()).get(index), self.viewport().height()
            if top is None or top + rect.top() < margin * height or top + rect.bottom() > (1 - margin) * height:
                self.scroll_to(index, rect.top() - max(height - rect.height(), 0) / 3)
        self.viewport().update()

    def layout_of(self, index: int) -> RowLayout:
        assert self.rows
        if index not in self._layouts:
            if len(self._layouts) > _MAX_CACHED_LAYOUTS:
                self._layouts.clear()
            row, aligned = self.rows[index], self.rows.aligned
            notes = wording.wrong_speaker_notes(aligned.wrong_speakers(row), self._speakers)
            opens = self._has_sections and (index == 0 or self.rows[index - 1].section != row.section)
            opens = opens or index in self._segments
            self._layouts[index] = lay_out_row(
                aligned.cells(row), notes, self._style, self.viewport().width() - 6, opens
            )
        return self._layouts[index]

    def row_height(self, index: int) -> int:
        return self.layout_of(index).height

    def select_all(self) -> None:
        if self.rows:
            self._selection = RowPoint(0, (0, 0)), RowPoint(len(self.rows.aligned.rows), (0, 0))
            self.viewport().update()

    def copy(self) -> None:
        """Copy the selection as text, or else the current row, or else the visible rows."""
        if not self.rows:
            return
        indexes = [self.rows.index_of(self.current.row)] if self.current else [i for i, _ in self.visible_rows()]
        if self._selection:
            indexes = [
                *range(self.rows.index_of(min(self._selection).row), self.rows.index_of(max(self._selection).row) + 1)
            ]
        blocks = []
        for index in indexes:
            row, number = self.rows[index], self.rows.numbers[index]
            cells = self.rows.aligned.cells(row)
            cells = [cell for cell in cells if not self._selection or self._is_selected(RowPoint(number, cell.point))]
            speaker, _, time = self._heading(row)
            lines = [
                f"{time} {speaker}".strip(),
                *(f"{self._metadata.side_name(side)}: {cells_text(cells, side)}" for side in SIDES),
            ]
            blocks.append("\n".join(filter(None, lines)))
        QGuiApplication.clipboard().setText("\n\n".join(blocks) + "\n")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(0.4 if self.is_stale and self.rows else 1)
            if not self.rows:
                painter.setPen(QColor(colours().muted))
                painter.setFont(self._style.text)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(40, 0, -18, 0), flags, str(self.empty_text))
            for index, top in self.visible_rows():
                painter.resetTransform()
                painter.translate(0, top)
                self._paint_row(painter, index, top)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._restyle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current:
            is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.activated.emit(self.current, "ref" if is_shifted else "hyp", True)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (hit := self._hit_test(event.position())):
            self._pressed, self._selection = hit[0], None
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        hit = self._hit_test(event.position())
        is_error = hit is not None and hit[1] is not None and hit[1].cell.kind != CORRECT
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_error else Qt.CursorShape.ArrowCursor)
        if hit and self._pressed and (self._selection or hit[0] != self._pressed):
            self._selection, y = (self._pressed, hit[0]), event.position().y()
            self.scroll_to(self.place, y - min(max(y, 0), self.viewport().height()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and not self._selection and (hit := self._hit_test(event.position())) and hit[1]:
            self.current = hit[0]
            self.viewport().update()
            self.activated.emit(hit[0], hit[2], hit[1].cell.kind != CORRECT)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (hit := self._hit_test(event.position())) and hit[1]:
            self.double_clicked.emit(hit[0])

    def _restyle(self) -> None:
        self._style = RowStyle(self.font(), self._metadata)
        self._layouts.clear()
        self.scroll_to(self.place)

    def _heading(self, row: AlignedRow) -> tuple[str, QColor, str]:
        assert self.rows
        side, utterance = self.rows.aligned.heading(row)
        number = speaker_colour_indexes(self._speakers)[side].get(utterance.speaker or "", 0)
        name = wording.printable(utterance.speaker or utterance.id or "")
        start = utterance.start
        if self._row_times and (start is None or not row.opens_utterance):
            start = self._row_times[self.rows.aligned.row_at(row.start)]
        return (
            name,
            colours().speaker(number),
            wording.clock_text(None if start is None else max(start + self._offset, 0)),
        )

    def title_of(self, index: int) -> tuple[str, QColor]:
        """Return the title and colour for a row that starts a speaker pair's section or a segment of an excerpt."""
        assert self.rows
        row = self.rows[index]
        if segment := self._segments.get(index):
            return f"{self._metadata.side_name('hyp')} · {wording.segment_text(segment)}", QColor(colours().accent)
        pair = self._speakers[row.section]
        return f"{wording.speaker_pair_text(pair)}   {wording.percent(pair.counts.rate)}", colours().speaker(
            row.section
        )

    def _paint_row(self, painter: QPainter, index: int, top: int) -> None:
        assert self.rows
        row, number, layout = self.rows[index], self.rows.numbers[index], self.layout_of(index)
        theme, style, width = colours(), self._style, self.viewport().width()
        spanned = [p.rect for p in layout.pieces if self.span[0] <= p.cell.point < self.span[1]] if self.span else []
        if spanned:
            first, last = spanned[0].top() - style.padding, spanned[-1].bottom() + style.padding
            painter.fillRect(QRectF(0, layout.top + first, width, last - first), with_opacity(theme.accent, 0.08))
        if layout.top:
            (title, colour), rect = self.title_of(index), QRectF(0, 0, width, layout.top)
            painter.fillRect(rect, with_opacity(colour, 0.09))
            row_layout.draw_elided(painter, rect.adjusted(MARGIN, 0, 0, 0), title, colour, bold(style.small))
            painter.translate(0, layout.top)
        elif index and row.opens_utterance:
            painter.fillRect(QRectF(MARGIN, 0, width - MARGIN, 1), QColor(theme.rule))
        row_layout.draw_gutter(painter, layout, style, top + layout.top, *self._heading(row))
        for kind, box in layout.highlights:
            row_layout.draw_highlight(painter, box, kind)
        for piece in layout.pieces:
            if -piece.rect.height() < top + layout.top + piece.rect.top() < self.viewport().height():
                row_layout.draw_cell(painter, piece, style)
                if self._is_selected(RowPoint(number, piece.cell.point)):
                    painter.fillRect(piece.rect, with_opacity(theme.accent, 0.22))
        if self.current and self.current.row == number and not spanned:
            spanned = [self._piece_at(layout, self.current.point).rect]
        row_layout.draw_outline(painter, spanned)
        if self.playhead and self.playhead.row == number:
            row_layout.draw_playhead(painter, self._piece_at(layout, self.playhead.point).rect)

    def _is_selected(self, spot: RowPoint) -> bool:
        return self._selection is not None and min(self._selection) <= spot <= max(self._selection)

    @staticmethod
    def _piece_at(layout: RowLayout, point: Point) -> PlacedCell:
        return next((piece for piece in reversed(layout.pieces) if piece.cell.point <= point), layout.pieces[0])

    def _hit_test(self, position: QPointF) -> tuple[RowPoint, PlacedCell | None, Side] | None:
        """Return the nearest point to a mouse position, the cell directly under it if any, and that line's side."""
        if not self.rows or not (visible := list(self.visible_rows())):
            return None
        index, top = next((row for row in reversed(visible) if row[1] <= position.y()), visible[0])
        layout = self.layout_of(index)
        in_row = position - QPointF(0, top + layout.top)
        before = (
            p
            for p in reversed(layout.pieces)
            if p.rect.bottom() < in_row.y() or (p.rect.top() <= in_row.y() and p.rect.left() <= in_row.x())
        )
        piece = next(before, layout.pieces[0])
        side: Side = "ref" if in_row.y() < piece.rect.center().y() else "hyp"
        return (
            RowPoint(self.rows.numbers[index], piece.cell.point),
            piece if piece.rect.contains(in_row) else None,
            side,
        )
