"""The card around the alignment view: its controls, its legend, and stepping from error to error."""

from bisect import bisect_right
from itertools import dropwhile

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.alignment.row_layout import cue_font, draw_highlight
from cpcer_desktop.gui.alignment.timeline import Timeline
from cpcer_desktop.gui.alignment.view import AlignmentView, RowPoint
from cpcer_desktop.gui.background.live_scoring import PairDetails
from cpcer_desktop.gui.widgets.box_layouts import BAR_MARGINS, Card, column, container, divider, row, splitter
from cpcer_desktop.gui.widgets.captions import Text, on_restyle, set_accessible_name
from cpcer_desktop.gui.widgets.controls import SegmentedButtons, button, checkbox, label
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports.wording import KIND_NAMES
from cpcer_desktop.review.aligned_text import FORGIVEN, AlignedText
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, Point
from cpcer_desktop.scoring.problems import SIDES, Side

_PADDING, _GAP, _HEIGHT = 7, 7, 21


class Legend(QWidget):
    """The key to the alignment's highlights."""

    def __init__(self) -> None:
        super().__init__()
        self.shows_forgiven = False
        set_accessible_name(self, Message("Legend"))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, _HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        left = 0
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for kind, name in KIND_NAMES.items():
                if kind != FORGIVEN or self.shows_forgiven:
                    width = self.fontMetrics().horizontalAdvance(str(name)) + 2 * _PADDING
                    rect = QRectF(left, (self.height() - _HEIGHT) // 2, width, _HEIGHT)
                    draw_highlight(painter, rect, kind)
                    painter.setFont(cue_font(self.font(), kind, is_reference=kind == DELETION))
                    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, str(name))
                    left += width + _GAP


_WHAT_IS_COUNTED = Message("The places to review, as in the error list. One place can have several wrong characters.")


class AlignmentPanel(Card):
    """The alignment view with its timeline, legend and controls.

    `source_wanted` carries a side, two offsets into its text, and whether to move the focus there. `reached` and
    `play_wanted` carry a point of the time-ordered alignment.
    """

    source_wanted = Signal(str, int, int, bool)
    reached = Signal(object)
    play_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._details: PairDetails | None = None
        self._place_starts: list[Point] = []
        self._last_point: tuple[int, Point] | None = None
        self.view, self.timeline, self._legend = AlignmentView(), Timeline(), Legend()
        self.order = SegmentedButtons({"speaker": Message("By speaker"), "time": Message("In time order")})
        self.order.set_current("time")
        self.errors_only = checkbox(Message("Errors only"), lambda _: self._show())
        self.counter = label(role="small")
        set_accessible_name(self.counter, "", _WHAT_IS_COUNTED)
        self.previous = button(Message("Previous error"), lambda: self.step(-1))
        self.next = button(Message("Next error"), lambda: self.step(1))
        set_accessible_name(self.previous, Message("Previous error"), "Shift+F8")
        set_accessible_name(self.next, Message("Next error"), "F8")
        zoom = (
            button(Message("Zoom out"), self.timeline.zoom_out, "link"),
            button(Message("Zoom in"), self.timeline.zoom_in, "link"),
        )
        self._shows_timeline = checkbox(Message("Timeline"), lambda _: self._show_timeline())
        self._zoom = container(row(self._shows_timeline, *zoom))
        bar = row(
            self.order,
            8,
            self.errors_only,
            None,
            self.counter,
            4,
            self.previous,
            self.next,
            margins=BAR_MARGINS,
        )
        body = splitter("", Qt.Orientation.Vertical, {self.timeline: 45, self.view: 55}, gap=1)
        self._foot = container(
            column(divider(), row(self._legend, self._zoom, margins=(13, 2, 10, 2), grows=self._legend))
        )
        self.setLayout(column(bar, divider(), body, self._foot, grows=body))
        self.order.chosen.connect(self._change_order)
        self.view.activated.connect(self._on_activated)
        self.view.double_clicked.connect(lambda spot: self.play_wanted.emit(self._time_ordered_point(spot)))
        self.timeline.time_picked.connect(self.go_to_time)
        self._body = body
        self._shows_timeline.setChecked(True)
        self.clear("")
        on_restyle(self, self._update_counter)

    @property
    def aligned(self) -> AlignedText | None:
        """The displayed alignment, by speaker or in time order."""
        if self._details is None:
            return None
        return self._details.by_speaker if self.order.current == "speaker" else self._details.in_time_order

    def clear(self, hint: Text) -> None:
        self._details = None
        self._show()
        self.view.empty_text = hint
        self._show_timeline()

    def set_slim(self, is_slim: bool) -> None:
        """Hide or show the legend, to save height in a short window."""
        self._foot.setVisible(not is_slim)

    def rewind(self) -> None:
        """Go back to the top. Call it when another transcript is shown, but not after an edit."""
        self._last_point = None
        self.view.scroll_to(0)

    def show_details(self, details: PairDetails) -> None:
        self._details = details
        self._place_starts = sorted(error.span[0] for error in details.errors)
        self.view.empty_text = Message("No errors.")
        self._legend.shows_forgiven = details.score.strict is not None
        self._legend.update()
        if details.score.timing:
            self.timeline.show_score(details.score)
        self._show_timeline()
        self._show()

    def step(self, direction: int) -> None:
        """Go to the next (1) or previous (-1) error, wrapping round."""
        if not (aligned := self.aligned) or not aligned.stop_kinds:
            return
        stop = 0
        if spot := self.view.current or self._last_spot():
            stop = aligned.stops_before(*spot)
        count, is_on_error = len(aligned.stop_kinds), self._current_error_index() is not None
        if direction < 0:
            stop = self._stops_of_place(stop).start if is_on_error else stop
            stop = self._stops_of_place((stop - 1) % count).start
        elif is_on_error:
            stop = self._stops_of_place(stop).stop
        self._go_to(self._stop_spot(stop % count))

    def _stop_spot(self, stop: int) -> RowPoint:
        assert self.aligned
        return RowPoint(self.aligned.stop_rows[stop], self.aligned.stop_point(stop))

    def _place_number(self, stop: int) -> int:
        """Return the number, from 1, that the error list has for the place of a highlighted edit."""
        return max(bisect_right(self._place_starts, self._time_ordered_point(self._stop_spot(stop))), 1)

    def _stops_of_place(self, stop: int) -> range:
        """Return the neighbouring highlighted edits that form one place with this one."""
        assert self.aligned
        first, end, place = stop, stop + 1, self._place_number(stop)
        while first > 0 and self._place_number(first - 1) == place:
            first -= 1
        while end < len(self.aligned.stop_kinds) and self._place_number(end) == place:
            end += 1
        return range(first, end)

    def go_to_point(self, point: Point) -> None:
        """Switch to time order and go to a point of that alignment."""
        self._set_order("time")
        if aligned := self.aligned:
            number = aligned.row_at(point)
            if self.view.rows is not None and number not in self.view.rows.numbers:
                self.errors_only.setChecked(False)
            self._go_to(RowPoint(number, point))

    def set_playhead(self, point: Point | None) -> None:
        """Underline the word being played, if the alignment is in time order."""
        self.view.set_playhead(point if self.order.current == "time" else None)

    def go_to_speaker(self, section: int) -> None:
        self._set_order("speaker")
        if self.aligned and self.view.rows:
            self.view.scroll_to(self.view.rows.index_of(self.aligned.row_at((0, 0), section)))

    def go_to_time(self, seconds: float, side: Side) -> None:
        if not self._details:
            return
        evidence = self._details.score.alignments
        joined, is_reference = evidence.joined, side == "ref"
        stream = joined.reference if is_reference else joined.hypothesis
        utterances = (evidence.reference if is_reference else evidence.hypothesis).utterances
        if stream:
            slot = max(bisect_right(stream.indexes, seconds, key=lambda index: utterances[index].start or 0) - 1, 0)
            start, end = utterances[stream.indexes[slot]].start or 0, utterances[stream.indexes[slot]].end or 0
            share = min(max((seconds - start) / (end - start), 0), 1) if end > start else 0
            token = stream.offsets[slot] + int(share * (stream.offsets[slot + 1] - stream.offsets[slot] - 1))
            self.go_to_point(self._details.point_of(side, token))
        self.timeline.set_cursor(seconds)

    def _show_timeline(self) -> None:
        is_timed, was_hidden = bool(self._details and self._details.score.timing), self.timeline.isHidden()
        self._zoom.setVisible(is_timed)
        self.timeline.setVisible(is_timed and self._shows_timeline.isChecked())
        if was_hidden and not self.timeline.isHidden():
            height = min(self.timeline.full_height + 2, self._body.height() * 3 // 5)
            self._body.setSizes([height, self._body.height() - height])

    def _set_order(self, order: str) -> None:
        if self.order.current != order:
            self.order.set_current(order)
            self._change_order()

    def _change_order(self) -> None:
        self.rewind()
        self._show()

    def _show(self) -> None:
        self.view.show_details(self._details, self.order.current == "speaker", self.errors_only.isChecked())
        # After a correction the error is gone, and “next” goes on from where it was.
        self.view.current = self._last_spot()
        if self._current_error_index() is None:
            self.view.current = None
        self._update_counter()

    def _last_spot(self) -> RowPoint | None:
        if self._last_point is None or not self.aligned:
            return None
        section, point = self._last_point
        return RowPoint(self.aligned.row_at(point, section), point)

    def _current_error_index(self) -> int | None:
        aligned, spot = self.aligned, self.view.current
        if aligned and spot and (stop := aligned.stops_before(*spot)) < len(aligned.stop_kinds):
            return stop if (aligned.stop_rows[stop], aligned.stop_point(stop)) == spot else None
        return None

    def _update_counter(self) -> None:
        total, stop = len(self._place_starts) if self.aligned else 0, self._current_error_index()
        text = tr("Places: {total:,}", total=total) if stop is None else f"{self._place_number(stop):,} / {total:,}"
        self.counter.setText(text if total else "")
        self.previous.setEnabled(bool(total))
        self.next.setEnabled(bool(total))

    def _go_to(self, spot: RowPoint) -> None:
        self.view.reveal(spot)
        self._on_activated(spot, "hyp", False)

    def _on_activated(self, spot: RowPoint, clicked_side: Side, takes_focus: bool) -> None:
        assert self._details and self.aligned
        if not self.aligned.rows:
            return
        aligned_row = self.aligned.rows[spot.row]
        self._last_point = aligned_row.section, spot.point
        self._update_counter()
        self.timeline.set_cursor(self.aligned.heading(aligned_row)[1].start)
        self.reached.emit(self._time_ordered_point(spot))
        cells = dropwhile(lambda cell: cell.point < spot.point, self.aligned.cells(aligned_row))
        end = next((cell.point for cell in cells if cell.kind == CORRECT), aligned_row.end)
        for axis, side in enumerate(SIDES):
            # Words missing at the end of a row belong after the row's last token, not before the next row.
            prefers_previous = aligned_row.start[axis] < spot.point[axis] == aligned_row.end[axis]
            first = self._position_in_side(spot, axis, spot.point[axis] - prefers_previous) + prefers_previous
            last = self._position_in_side(spot, axis, end[axis] - 1) + 1 if end[axis] > spot.point[axis] else first
            span = self._details.source_maps[side].span(first, last, prefers_previous)
            self.source_wanted.emit(side, *span, takes_focus and side == clicked_side)

    def _position_in_side(self, spot: RowPoint, axis: int, position: int) -> int:
        """Convert a token's position in the displayed alignment to its position among all of its side's tokens."""
        assert self._details and self.aligned
        if self.order.current == "time":
            return position
        evidence = self._details.score.alignments
        streams = evidence.by_speaker[self.aligned.rows[spot.row].section], evidence.joined
        speaker_stream, joined = (aligned.hypothesis if axis else aligned.reference for aligned in streams)
        return joined.position_of(*speaker_stream.locate(position)) if speaker_stream else 0

    def _time_ordered_point(self, spot: RowPoint) -> Point:
        assert self._details and self.aligned
        if self.order.current == "time":
            return spot.point
        side = self.aligned.heading(self.aligned.rows[spot.row])[0]
        return self._details.point_of(side, self._position_in_side(spot, side == "hyp", spot.point[side == "hyp"]))
