"""A timeline of who speaks when on each side, under lanes that show the diarization errors."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from cpcer_desktop.gui.alignment.row_layout import ALIGN_LEFT, MARGIN, draw_elided
from cpcer_desktop.gui.widgets.captions import plain_tooltip, set_accessible_name
from cpcer_desktop.gui.widgets.theme import colours, with_opacity
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports import wording
from cpcer_desktop.review.aligned_text import WRONG_SPEAKER
from cpcer_desktop.scoring.alignment import DELETION, INSERTION
from cpcer_desktop.scoring.problems import SIDES, Side
from cpcer_desktop.scoring.result import Score

_ERROR_LANES = {
    "missed": (Message("Missed speech"), DELETION),
    "false_alarm": (Message("False alarm"), INSERTION),
    "confusion": (Message("Speaker confusion"), WRONG_SPEAKER),
}
_TAGS = {"ref": Message("Ref"), "hyp": Message("Hyp")}
_NAMES_WIDTH, _AXIS_HEIGHT, _LANE_HEIGHT, _TICK_SPACING = 132, 18, 14, 70
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_SHORTEST_SPAN, _ZOOM_STEP, _BAR_STEPS = 4.0, 1.5, 1_000_000


class _Lane:
    """One horizontal lane of time spans. `tint` is a speaker's colour index or a kind of alignment highlight."""

    def __init__(self, name: Message, tint: int | str, side: Side, spans: Iterable[tuple[float, float]]) -> None:
        self.name, self.tint, self.side = name, tint, side
        self._spans = sorted(spans)
        self._latest_ends = list(accumulate((end for _, end in self._spans), max))

    def between(self, start: float, end: float) -> list[tuple[float, float]]:
        return self._spans[bisect_left(self._latest_ends, start) : bisect_left(self._spans, (end,))]

    @property
    def colour(self) -> QColor:
        theme = colours()
        return theme.speaker(self.tint) if isinstance(self.tint, int) else QColor(theme.highlights[self.tint][0])


def _lanes(score: Score) -> Iterator[_Lane]:
    assert score.timing
    for kind, (name, highlight) in _ERROR_LANES.items():
        spans = ((error.start, error.end) for error in score.timing.errors if error.kind == kind)
        yield _Lane(name, highlight, "hyp" if kind == "false_alarm" else "ref", spans)
    # Colours follow DER's own matching of speakers, which the error lanes are about.
    mapped_speakers = {("hyp", hypothesis): ("ref", reference) for reference, hypothesis in score.timing.speakers}
    numbers: dict[tuple[str, str], int] = {}
    for side, tokenized in zip(SIDES, (score.alignments.reference, score.alignments.hypothesis), strict=True):
        by_speaker: dict[str, list[tuple[float, float]]] = {}
        for utterance in tokenized.utterances:
            if utterance.start is not None and utterance.end is not None:
                by_speaker.setdefault(utterance.speaker or "", []).append((utterance.start, utterance.end))
        for speaker, speaker_spans in by_speaker.items():
            number = numbers.setdefault(mapped_speakers.get((side, speaker), (side, speaker)), len(numbers))
            name = Message("{side} · {speaker}", side=_TAGS[side], speaker=wording.speaker_name(speaker))
            yield _Lane(name, number, side, speaker_spans)


class Timeline(QAbstractScrollArea):
    """A zoomable timeline of speech and diarization errors.

    `time_picked` carries the clicked time in seconds and the side of the clicked lane.
    """

    time_picked = Signal(float, str)

    def __init__(self) -> None:
        super().__init__()
        self._lanes: list[_Lane] = []
        self._first, self._duration, self.span = 0.0, 1.0, 1.0
        self._cursor: float | None = None
        self._offset = 0.0
        set_accessible_name(self, Message("Timeline"))
        self.setMinimumHeight(60)

    @property
    def start(self) -> float:
        return self._first + self.horizontalScrollBar().value() / _BAR_STEPS * self._duration

    @property
    def full_height(self) -> int:
        return _AXIS_HEIGHT + len(self._lanes) * _LANE_HEIGHT

    def show_score(self, score: Score) -> None:
        self._lanes, start = list(_lanes(score)), self.start
        utterances = [*score.alignments.reference.utterances, *score.alignments.hypothesis.utterances]
        times = [time for utterance in utterances for time in (utterance.start, utterance.end) if time is not None] or [
            0.0
        ]
        is_zoomed = self.span < self._duration
        self._first, self._duration = min(times), max(max(times) - min(times), 1.0)
        self._set_visible_range(start, self.span if is_zoomed else self._duration)

    def set_time_offset(self, seconds: float) -> None:
        """Add an offset to the displayed times, without moving the lanes."""
        self._offset = seconds
        self.viewport().update()

    def zoom(self, factor: float, around: float | None = None) -> None:
        """Zoom in by `factor`, keeping the time `around` in place. It defaults to the cursor or the centre."""
        if around is None:
            is_in_view = self._cursor is not None and 0 <= self._cursor - self.start <= self.span
            around = self._cursor if is_in_view and self._cursor is not None else self.start + self.span / 2
        span = min(max(self.span / factor, _SHORTEST_SPAN), self._duration)
        self._set_visible_range(around - (around - self.start) * span / self.span, span)

    def zoom_in(self) -> None:
        self.zoom(_ZOOM_STEP)

    def zoom_out(self) -> None:
        self.zoom(1 / _ZOOM_STEP)

    def set_cursor(self, seconds: float | None) -> None:
        self._cursor = seconds
        is_hidden = seconds is not None and not 0 <= seconds - self.start <= self.span
        self._set_visible_range(seconds - self.span / 2 if is_hidden and seconds is not None else self.start, self.span)

    def x_of(self, seconds: float) -> float:
        """Return the x coordinate of a time."""
        return _NAMES_WIDTH + (seconds - self.start) / self.span * self._plot_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, start, height = colours(), self.start, self.viewport().height()
        scale, scrolled = self._plot_width() / self.span, self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            self._paint_axis(painter)
            painter.setClipRect(0, _AXIS_HEIGHT, self.viewport().width(), height)
            for number, lane in enumerate(self._lanes):
                top = _AXIS_HEIGHT + number * _LANE_HEIGHT - scrolled
                if top > height or top < 0:
                    continue
                name = QRectF(MARGIN, top, _NAMES_WIDTH - MARGIN - 6, _LANE_HEIGHT)
                draw_elided(painter, name, str(lane.name), lane.colour, self.font())
                plot = QRectF(_NAMES_WIDTH, top + 2, self._plot_width(), _LANE_HEIGHT - 4)
                painter.fillRect(plot, with_opacity(theme.faint, 0.1))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QBrush(with_opacity(lane.colour, 0.55 if isinstance(lane.tint, int) else 1)))
                for begin, end in lane.between(start, start + self.span):
                    width = max((end - begin) * scale - 0.5, 1)
                    painter.drawRect(
                        QRectF(plot.left() + (begin - start) * scale, plot.top(), width, plot.height()) & plot
                    )
            if self._cursor is not None and self._cursor >= start:
                painter.fillRect(QRectF(self.x_of(self._cursor) - 1, 0, 2, height), QColor(theme.accent))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_visible_range(self.start, self.span)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().y() and event.position().x() > _NAMES_WIDTH:
            self.zoom(_ZOOM_STEP ** (event.angleDelta().y() / 120), self._time_at(event.position()))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in ("+", "=", "-"):
            self.zoom(1 / _ZOOM_STEP if event.text() == "-" else _ZOOM_STEP)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.time_picked.emit(self.start + self.span / 2, "ref")
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().x() >= _NAMES_WIDTH:
            lane = self._lane_at(event.position())
            self.time_picked.emit(self._time_at(event.position()), lane.side if lane else "ref")

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (lane := self._lane_at(QPointF(event.pos()))):
            time = wording.clock_text(max(max(self._time_at(QPointF(event.pos())), self.start) + self._offset, 0))
            QToolTip.showText(event.globalPos(), plain_tooltip(f"{lane.name} · {time}"), self)
            return True
        return super().viewportEvent(event)

    def _set_visible_range(self, start: float, span: float) -> None:
        self.span = min(span, self._duration)
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        across.setPageStep(round(_BAR_STEPS * self.span / self._duration))
        across.setSingleStep(max(across.pageStep() // 10, 1))
        across.setRange(0, _BAR_STEPS - across.pageStep())
        across.setValue(round(_BAR_STEPS * min(max((start - self._first) / self._duration, 0), 1)))
        down.setPageStep(self.viewport().height())
        down.setSingleStep(_LANE_HEIGHT)
        down.setRange(0, max(self.full_height - self.viewport().height(), 0))
        self.viewport().update()

    def _paint_axis(self, painter: QPainter) -> None:
        least = self.span * _TICK_SPACING / self._plot_width()
        step = next((step for step in _TICK_SECONDS if step >= least), (int(least) // 3600 + 1) * 3600)
        painter.setPen(QColor(colours().muted))
        start = self.start + self._offset
        for tick in range(-int(-max(start, 0) // step) * step, int(start + self.span) + 1, step):
            x = self.x_of(tick - self._offset)
            painter.fillRect(QRectF(x, 4, 1, self.viewport().height()), QColor(colours().rule))
            painter.drawText(QRectF(x + 4, 0, _TICK_SPACING, _AXIS_HEIGHT), ALIGN_LEFT, wording.clock_text(tick))

    def _plot_width(self) -> int:
        return max(self.viewport().width() - _NAMES_WIDTH - MARGIN, 1)

    def _time_at(self, position: QPointF) -> float:
        return self.start + (position.x() - _NAMES_WIDTH) / self._plot_width() * self.span

    def _lane_at(self, position: QPointF) -> _Lane | None:
        number = int((position.y() - _AXIS_HEIGHT + self.verticalScrollBar().value()) // _LANE_HEIGHT)
        return self._lanes[number] if position.y() >= _AXIS_HEIGHT and 0 <= number < len(self._lanes) else None
