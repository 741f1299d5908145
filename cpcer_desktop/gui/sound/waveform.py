"""The waveform around the current error or the playhead, above a thin track for the whole recording."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from cpcer_desktop.audio.player import Player, TimeSpan
from cpcer_desktop.audio.protocol import PEAKS_PER_SECOND
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.theme import colours, with_opacity
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports.wording import clock_text

_SHOWN_SECONDS = 16.0
_BAR_PITCH = 4
_TRACK_HEIGHT = 9
_QUIETEST_FULL_HEIGHT = 40  # Hiss alone is not drawn as if it were speech.


class Waveform(QWidget):
    """The waveform of a few seconds of the recording. A click plays from that point."""

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.start_seconds = 0.0
        self._player = player
        self._followed: tuple[TimeSpan | None, float] = None, 0.0
        self._heard: Sequence[tuple[float, float]] = ()
        self._gaps: Sequence[tuple[float, float]] = ()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        set_accessible_name(self, Message("Waveform: click to play from there"))
        player.changed.connect(self._follow_player)

    @property
    def shown_seconds(self) -> float:
        return min(_SHOWN_SECONDS, self._player.duration or _SHOWN_SECONDS)

    def show_coverage(self, heard: Sequence[tuple[float, float]], gaps: Sequence[tuple[float, float]]) -> None:
        """Mark on the track the spans that were heard, and those with speech but no text."""
        self._heard, self._gaps = heard, gaps
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 48)

    def x_of(self, seconds: float) -> float:
        """Return the x coordinate of a time in the recording."""
        return (seconds - self.start_seconds) / self.shown_seconds * self.width()

    def seconds_at(self, point: QPointF) -> float:
        """Return the time under a point, either on the waveform or on the track below it."""
        share = point.x() / self.width()
        if self._has_track and point.y() >= self.height() - _TRACK_HEIGHT:
            return share * (self._player.duration or 0)
        return self.start_seconds + share * self.shown_seconds

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._player.play_from(self.seconds_at(event.position()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scroll_to(
            self.start_seconds - (event.angleDelta().y() + event.angleDelta().x()) / 960 * self.shown_seconds
        )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), clock_text(self.seconds_at(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.height() - _TRACK_HEIGHT * self._has_track
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marked = self._paint_span(painter, height)
            self._paint_bars(painter, height, marked)
            if self._player.can_play:
                playhead = QRectF(self.x_of(self._player.position) - 1, 0, 2, height)
                painter.fillRect(playhead, QColor(colours().text))
            if self._has_track:
                self._paint_track(painter)

    @property
    def _has_track(self) -> bool:
        return (self._player.duration or 0) > _SHOWN_SECONDS

    def _follow_player(self) -> None:
        """Scroll only when another error becomes current or the playhead moves out of view."""
        span, position = self._player.span, self._player.position
        first, shown = self.start_seconds, self.shown_seconds
        if span and span != self._followed[0] and not self._player.is_playing_continuously:
            first = span.start - max((shown - (span.end - span.start)) / 2, shown / 8)
        elif position != self._followed[1] and not first <= position <= first + 0.95 * shown:
            first = position - shown / 8
        self._followed = span, position
        self._scroll_to(first)

    def _scroll_to(self, first: float) -> None:
        if self._player.duration and not self._player.is_decoding:
            first = min(first, self._player.duration - self.shown_seconds)
        self.start_seconds = max(first, 0)
        self.update()

    def _paint_span(self, painter: QPainter, height: int) -> QRectF:
        if not (span := self._player.span):
            return QRectF()
        ink, fill = colours().tone("accent")
        left, right = (min(max(self.x_of(time), -20), self.width() + 20) for time in (span.start, span.end))
        box = QRectF(left - 3, 1, right - left + 6, height - 2)
        painter.setPen(QPen(QColor(ink), 1, Qt.PenStyle.DashLine) if span.is_estimate else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(with_opacity(fill, 0.5 if span.is_estimate else 1))
        painter.drawRoundedRect(box, 4, 4)
        return box

    def _paint_bars(self, painter: QPainter, height: int, marked: QRectF) -> None:
        """Paint the left channel upwards from the middle and the right channel downwards."""
        left, right = map(self._levels, self._player.peaks)
        left, right = {"both": (left, right), "left": (left, left), "right": (right, right)}[self._player.channel]
        scale = (height / 2 - 4) / max(*left, *right, _QUIETEST_FULL_HEIGHT) ** 2
        plain, ink = QColor(colours().faint), QColor(colours().accent)
        for number, (up, down) in enumerate(zip(left, right, strict=True)):
            x, above, below = number * _BAR_PITCH, max(up**2 * scale, 0.75), max(down**2 * scale, 0.75)
            colour = ink if marked.left() < x + 1 < marked.right() else plain
            painter.fillRect(QRectF(x, height / 2 - above, 2, above + below), colour)

    def _levels(self, peaks: bytearray) -> list[int]:
        count = self.width() // _BAR_PITCH + 1
        step = self.shown_seconds * _BAR_PITCH / max(self.width(), 1)
        edges = (int((self.start_seconds + number * step) * PEAKS_PER_SECOND) for number in range(count))
        return [max(peaks[edge : edge + int(step * PEAKS_PER_SECOND) + 1], default=0) for edge in edges]

    def _paint_track(self, painter: QPainter) -> None:
        scale, top = self.width() / (self._player.duration or 1), self.height() - 4
        decoded = self._player.decoded_seconds * scale if self._player.is_decoding else self.width()
        painter.fillRect(QRectF(0, top, self.width(), 3), QColor(colours().rule))
        painter.fillRect(QRectF(0, top, decoded, 3), QColor(colours().border))
        width = max(self.shown_seconds * scale, 5)
        painter.fillRect(
            QRectF(min(self.start_seconds * scale, self.width() - width), top, width, 3), QColor(colours().faint)
        )
        for spans, colour, height in ((self._heard, colours().accent, 4), (self._gaps, colours().error, 7)):
            for start, end in spans:
                mark = QRectF(start * scale, self.height() - height, max((end - start) * scale, 2), height)
                painter.fillRect(mark, QColor(colour))
