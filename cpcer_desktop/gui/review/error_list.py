"""The review's list of errors, which keeps the reviewer's place through verdicts, undo and edits."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter

from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.gui.background.live_scoring import PairDetails
from cpcer_desktop.gui.pair.session import PairSession
from cpcer_desktop.gui.review.filter_bar import ErrorFilter, FilterBar, id_filter
from cpcer_desktop.gui.review.verdict_bar import short_verdict_labels, shorten_name, verdict_labels_for, verdict_tone
from cpcer_desktop.gui.sound.playback_controller import PlaybackController
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, Card, column, row
from cpcer_desktop.gui.widgets.captions import on_restyle
from cpcer_desktop.gui.widgets.controls import button
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.table_view import NarrowTable, TableView
from cpcer_desktop.gui.widgets.theme import speaker_colour_indexes
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.table import MUTED_STYLE, CellStyle, Column
from cpcer_desktop.review.aligned_text import WRONG_SPEAKER
from cpcer_desktop.review.detectors import DETECTORS
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.verdicts import Decision, Verdict
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import SpeakerPair

SpanOf = Callable[[Finding], tuple[float, float, bool] | None]
_ROWS_AHEAD, _EMS_FOR_ALL_COLUMNS, _EMS_FOR_TIME_AND_SPEAKER, _EMS_FOR_ROUND = 2, 46, 29, 6
_NOTE_SYMBOL, _LONGEST_SPEAKER, _LONGEST_VERDICT = "✎", 10, 12


class ErrorTable(NarrowTable):
    """The table of a pair's errors, with one current error. `moved` carries the error that the user goes to."""

    moved = Signal(object)

    def __init__(self) -> None:
        super().__init__(Message("Error list"))
        self.setSelectionMode(NarrowTable.SelectionMode.ExtendedSelection)
        self.current: Finding | None = None
        self._is_updating = self._is_selecting = False
        self._columns: list[Column] = []
        self._shown_columns = self._columns
        self.selectionModel().currentRowChanged.connect(self._on_row_changed)

    @property
    def errors(self) -> list[Finding]:
        return self.rows.items

    @property
    def current_row(self) -> int | None:
        """The current error's row, or `None` if there is none or a filter hides it."""
        return self.row_of(self.current) if self.current else None

    @property
    def selected_errors(self) -> list[Finding]:
        """The errors that a verdict goes to: the selected ones, or else the current one."""
        return self.selected_items() or ([self.current] if self.current else [])

    def row_of(self, error: Finding) -> int | None:
        first = bisect_left(self.errors, error.span, key=attrgetter("span"))
        last = bisect_right(self.errors, error.span, first, key=attrgetter("span"))
        return next((number for number in range(first, last) if self.errors[number] is error), None)

    def show_errors(self, errors: Sequence[Finding]) -> None:
        if errors is self.rows.unsorted and self._shown_columns is self._columns:
            self.viewport().update()
            return
        self._is_updating, self._shown_columns = True, self._columns
        try:
            self.show_items(self._columns, errors)
            self._select_current()
        finally:
            self._is_updating = False

    def show_current(self, error: Finding | None) -> None:
        """Select an error and scroll to it, with a few rows visible above and below."""
        self.current, self._is_updating = error, True
        try:
            # While the user clicks or presses Shift, Qt makes the selection, and scrolling would drag it along.
            if not self._is_selecting and (number := self._select_current()) is not None:
                for near in (max(number - _ROWS_AHEAD, 0), min(number + _ROWS_AHEAD, len(self.errors) - 1), number):
                    self.scrollTo(self.rows.index(near, 0))
        finally:
            self._is_updating = False
        self.viewport().update()

    def set_columns(self, pair: Pair, details: PairDetails, verdicts: Mapping[str, Verdict], span_of: SpanOf) -> None:
        """Build the columns for a pair. They look up verdicts, notes and times each time they are painted."""
        colour_indexes, new_ids = speaker_colour_indexes(details.score.speakers), details.introduced
        mapped_speakers, verdict_labels = (
            mapped_speakers_by_hypothesis(details.score.speakers),
            short_verdict_labels(pair.about),
        )

        def words_look(error: Finding) -> CellStyle:
            return CellStyle("muted" if error.severity == "hint" else "text", is_bold=error is self.current)

        def verdict(error: Finding) -> str:
            name = str(verdict_labels[verdicts[error.id]]) if error.id in verdicts else ""
            return " ".join(filter(None, (name, _NOTE_SYMBOL * bool(pair.decision(error.id).note))))

        def verdict_look(error: Finding) -> CellStyle:
            given_verdict, note = verdicts.get(error.id), pair.decision(error.id).note
            return CellStyle(
                verdict_tone(given_verdict, pair.about) if given_verdict else "muted",
                is_pill=bool(given_verdict),
                tooltip=note or None,
            )

        def speaker(error: Finding) -> str:
            return shorten_name(error.spoken_by(details.score.speakers) or "", _LONGEST_SPEAKER)

        def speaker_look(error: Finding) -> CellStyle:
            name = error.spoken_by(details.score.speakers)
            return CellStyle(speaker=colour_indexes["ref"].get(name or ""), is_bold=True, tooltip=name)

        def reference(error: Finding) -> str:
            """The finding of a check has no reference, so its kind takes that place."""
            return (error.shown[0] or wording.DASH) if error.has_counterpart else str(DETECTORS[error.kind].label)

        def reference_look(error: Finding) -> CellStyle:
            if error.has_counterpart:
                return words_look(error)
            return CellStyle("error" if error.severity == "error" else "warning", is_pill=True)

        def hypothesis(error: Finding) -> str:
            if not error.has_counterpart:
                return error.shown[1] or wording.DASH
            words = hypothesis_text(error, mapped_speakers) * (error.kind != "speaker")
            if not error.has_wrong_speaker(details.score.speakers):
                return words
            receiver = tr("→ {speaker}", speaker=_attributed_speaker(error, mapped_speakers))
            return f"{words} ({receiver})" if words else receiver

        def hypothesis_look(error: Finding) -> CellStyle:
            highlight = WRONG_SPEAKER if error.kind == "speaker" else None
            return words_look(error)._replace(
                highlight=highlight,
                tooltip=hypothesis_text(error, mapped_speakers) if highlight else str(error.message or "") or None,
            )

        def round_look(error: Finding) -> CellStyle:
            return CellStyle("warning", is_pill=True) if new_ids and error.id in new_ids else MUTED_STYLE

        place = _time_column(span_of) if any(map(span_of, details.errors[:1])) else _line_column()
        names = tuple(f"{name} {_NOTE_SYMBOL}" for name in verdict_labels.values())
        can_shrink = max(map(len, names)) > _LONGEST_VERDICT
        self._columns = [
            place,
            *[Column("speaker", tr("Speaker"), speaker, look=speaker_look)]
            * details.score.alignments.reference.has_speakers,
            Column(
                "reference",
                pair.about.side_name("ref"),
                reference,
                weight=1,
                look=reference_look,
            ),
            Column("hypothesis", pair.about.side_name("hyp"), hypothesis, weight=1, look=hypothesis_look),
            *[
                Column(
                    "round",
                    tr("Round"),
                    lambda error: tr("New error") if new_ids and error.id in new_ids else tr("Still there"),
                    look=round_look,
                )
            ]
            * (new_ids is not None),
            Column("verdict", tr("Verdict"), verdict, weight=can_shrink, look=verdict_look, choices=names),
        ]

    def has_room_for(self, column: Column) -> bool:
        """In a narrow list, drop the speaker column in favour of the round, since the alignment names speakers."""
        ems = self.width() / self.font().pixelSize()
        has_round = any(other.key == "round" for other in self.rows.columns)
        if ems < _EMS_FOR_TIME_AND_SPEAKER + _EMS_FOR_ROUND * has_round:
            return column.key not in ("time", "speaker")  # The words come first, and the alignment has the times too.
        return not (ems < _EMS_FOR_ALL_COLUMNS and column.key == "speaker" and has_round)

    def selectionCommand(
        self, index: QModelIndex | QPersistentModelIndex, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        """Let the selection follow Ctrl+End and the like, or a verdict would go to the row that was left."""
        if isinstance(event, QKeyEvent) and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
        return super().selectionCommand(index, event)

    def _select_current(self) -> int | None:
        if (number := self.current_row) is not None:
            # Only this call tells Qt where a range starts, and the mode keeps a held Shift key out of it.
            self.setSelectionMode(NarrowTable.SelectionMode.SingleSelection)
            self.setCurrentIndex(self.rows.index(number, max(self.currentIndex().column(), 0)))
            self.setSelectionMode(NarrowTable.SelectionMode.ExtendedSelection)
        self.select_rows([] if number is None else [number])
        return number

    def _on_row_changed(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_updating and self.errors[index.row()] is not self.current:
            self._is_selecting = True
            try:
                self.moved.emit(self.errors[index.row()])
            finally:
                self._is_selecting = False


def mapped_speakers_by_hypothesis(speakers: Sequence[SpeakerPair]) -> dict[str | None, str | None]:
    """Return the reference speaker that each hypothesis speaker is mapped to."""
    return {pair.hypothesis: pair.reference for pair in speakers}


def hypothesis_text(error: Finding, mapped_speakers: Mapping[str | None, str | None]) -> str:
    """Return the hypothesis's words at a finding, or whom the speech was given to at a speaker error."""
    if not error.has_counterpart:
        return f"{error.shown[1]} [{DETECTORS[error.kind].label}]".lstrip()
    if error.kind != "speaker":
        return error.shown[1] or wording.DASH
    return tr("Given to {speaker}", speaker=_attributed_speaker(error, mapped_speakers))


def _attributed_speaker(error: Finding, mapped_speakers: Mapping[str | None, str | None]) -> str:
    return wording.speaker_name(mapped_speakers.get(error.hypothesis_speaker) or error.hypothesis_speaker)


def _time_column(span_of: SpanOf) -> Column:
    def time(error: Finding) -> str:
        span = span_of(error)
        return "≈" * span[2] + wording.clock_text(span[0]) if span else ""

    def look(error: Finding) -> CellStyle:
        span = span_of(error)
        reason = tr("An estimate from the place in the text. Press F12 while you hear it, and the estimates improve.")
        return CellStyle("faint", tooltip=reason) if span and span[2] else MUTED_STYLE

    return Column("time", tr("Time"), time, look=look)


def _line_column() -> Column:
    return Column(
        "line",
        tr("Line"),
        lambda error: str((error.reference_line if error.has_counterpart else error.hypothesis_line) or ""),
        look=lambda _: MUTED_STYLE,
    )


FIXED_ERRORS_TITLE = Message("Fixed since the last round")


class FixedErrorsDialog(Dialog):
    """List the previous round's errors that are gone, which have no place in the current alignment."""

    def __init__(self, parent: QWidget, details: PairDetails, metadata: ReportMetadata) -> None:
        super().__init__(parent, FIXED_ERRORS_TITLE, (720, 440))
        self.table, mapped_speakers = (
            TableView(FIXED_ERRORS_TITLE),
            mapped_speakers_by_hypothesis(details.earlier_speakers),
        )
        speaker = Column("speaker", tr("Speaker"), lambda error: error.reference_speaker or "")
        columns = [
            Column(
                "line",
                tr("Line"),
                lambda error: str((error.reference_line if error.has_counterpart else error.hypothesis_line) or ""),
            ),
            *[speaker] * details.score.alignments.reference.has_speakers,
            Column("reference", metadata.side_name("ref"), lambda error: error.shown[0] or wording.DASH, weight=1),
            Column(
                "hypothesis", tr("In the last round"), lambda error: hypothesis_text(error, mapped_speakers), weight=1
            ),
        ]
        self.table.show_items(columns, details.fixed)
        card, closing = (
            Card(column(4, self.table, 4, grows=self.table)),
            row(None, button(Message("Close"), self.accept)),
        )
        self.setLayout(column(card, closing, margins=DIALOG_MARGINS, spacing=10, grows=card))


_span = attrgetter("span")


def _shown_part(decision: Decision | None) -> Decision | None:
    return decision and decision._replace(anchors="")


class ErrorListCard(Card):
    """The error table under its filter bar.

    `moved` fires when another error becomes current, and carries whether the user went there. `refreshed` fires when
    the rows or their verdicts may have changed.
    """

    moved = Signal(bool)
    refreshed = Signal()

    def __init__(self, session: PairSession, playback: PlaybackController) -> None:
        super().__init__()
        self._session, self._playback = session, playback
        self._details: PairDetails | None = None
        self._notes: dict[str, str] = {}
        self._by_id: dict[str, Finding] = {}
        self._keeps_position = False
        self.verdicts: dict[str, Verdict] = {}
        self.opens_at: Callable[[Finding], bool] | None = None
        """If set, a test that picks the error at which the next pair opens, instead of its saved position."""
        self.table, self.filters = ErrorTable(), FilterBar(self._more_filters)
        self.setLayout(column(self.filters, self.table, 5, grows=self.table))
        self.table.moved.connect(self.go_to)
        self.filters.changed.connect(self._filter)
        self.filters.menu.aboutToShow.connect(self._add_fixed_errors_item)
        self.filters.menu.aboutToShow.connect(self._add_unscored_item)
        self.filters.search_finished.connect(lambda: self.table.setFocus() if self.isVisible() else None)
        playback.times_changed.connect(self._show)
        session.replaced.connect(self._on_pair_replaced)
        session.changed.connect(self._show_details)
        session.stepped.connect(self._on_step)
        on_restyle(self, self._show)
        self._show()

    @property
    def all_errors(self) -> list[Finding]:
        return self._details.errors if self._details else []

    @contextmanager
    def keeping_position(self) -> Iterator[None]:
        """Keep the current error in place while verdicts or notes change, instead of jumping to the changed one."""
        self._keeps_position = True
        try:
            yield
        finally:
            self._keeps_position = False

    def go_to(self, error: Finding | None, is_reached: bool = True) -> None:
        """Make an error the current one, clearing the filter if that hides it."""
        if error and self.table.row_of(error) is None:
            self.filters.reset()
        self.table.show_current(error)
        if error and (is_reached or self._session.pair.place):
            self._session.pair.set_place(error.id)
        self.moved.emit(is_reached)

    def go_near(self, error: Finding | None) -> None:
        """Go to an error if it is listed, and otherwise to the nearest listed one."""
        shown = self.table.errors
        index = bisect_left(shown, error.span, key=_span) if error else 0
        nearest = shown[min(index, len(shown) - 1)] if shown else None
        self.go_to(nearest, nearest is not self.table.current)

    def go_to_point(self, point: Point) -> bool:
        """Go to the error that contains an alignment point, and return whether there is one."""
        errors = self.all_errors
        before = errors[max((index := bisect_right(errors, point, key=lambda error: error.span[0])) - 3, 0) : index]
        target = next((error for error in reversed(before) if point < error.span[1]), None)
        if target:
            self.go_to(target)
        return target is not None

    def go_to_unjudged(self) -> bool:
        """Go to the next listed error without a verdict, wrapping round, and return whether there is one."""
        shown, current = self.table.errors, self.table.current
        index = bisect_right(shown, current.span, key=_span) if current else 0
        target = next((error for error in chain(shown[index:], shown[:index]) if error.id not in self.verdicts), None)
        if target:
            self.go_to(target)
        return target is not None

    def errors_in_same_turn(self, error: Finding) -> list[Finding]:
        return self._details.errors_in_same_turn(error) if self._details else [error]

    def adjacent_error(self, direction: int) -> Finding | None:
        """Return the listed error after (1) or before (-1) the current one."""
        number, shown = self.table.current_row, self.table.errors
        index = 0 if number is None else number + direction
        return shown[index] if 0 <= index < len(shown) else None

    def step(self, direction: int) -> None:
        if error := self.adjacent_error(direction):
            self.go_to(error)

    def _more_filters(self) -> list[ErrorFilter]:
        filters = [id_filter(Message("With a note"), lambda id: id in self._notes)]
        if self._details and self._details.introduced is not None:
            filters.append(id_filter(Message("New since the last round"), self._is_new))
            filters.append(id_filter(Message("Remaining from the last round"), lambda id: not self._is_new(id)))
        return filters

    def _add_fixed_errors_item(self) -> None:
        if (details := self._details) and details.fixed:
            self.filters.menu.addAction(
                f"{FIXED_ERRORS_TITLE}…\t{len(details.fixed):,}",
                lambda: FixedErrorsDialog(self, details, self._session.pair.about).open(),
            )

    def _add_unscored_item(self) -> None:
        pair, option = self._session.pair, OPTIONS["list_unscored"]
        action = self.filters.menu.addAction(str(option.label))
        action.setCheckable(True)
        action.setChecked(pair.rules.list_unscored)
        action.triggered.connect(lambda is_on: pair.amend_rules(option.with_value(pair.shared.rules, is_on)))

    def _is_new(self, error_id: str) -> bool:
        return bool(self._details and error_id in (self._details.introduced or ()))

    def _on_pair_replaced(self) -> None:
        """Show another pair's errors. The filter is kept between the files of a delivery."""
        self._show_details()
        if self._session.pair.match is None:
            self.filters.reset()

    def _filter(self) -> None:
        self._show_rows()
        self.go_near(self.table.current)

    def _show_details(self) -> None:
        """Show the latest errors. If an edit removed the current one, the next one becomes current."""
        self.table.set_stale(self._session.details_are_stale)
        if self._session.details is self._details:
            return
        last = self.table.current if self._session.pair.place else None
        self._details = self._session.details
        self._by_id = {error.id: error for error in self.all_errors}
        self._show()
        target = self._first_to_show(last)
        if self._details:
            self.opens_at = None
        is_another = last is None or target is None or target.equality_key != last.equality_key
        self.go_to(target, is_reached=is_another and self.isVisible())

    def _first_to_show(self, last: Finding | None) -> Finding | None:
        shown, place = self.table.errors, self._session.pair.place
        # A corrected error is gone, so take the first error that does not end before that one began.
        index = (
            bisect_left(shown, last.span[0][0] + bool(last.reference), key=lambda error: error.span[1][0])
            if last
            else 0
        )
        # Skip a speaker error that has grown over the corrected place and is already judged.
        if last and index < len(shown) and shown[index].span[0] < last.span[0]:
            index += shown[index].kind == "speaker" and shown[index].id in self.verdicts
        candidates = chain(
            filter(self.opens_at, shown) if self.opens_at else (),
            (error for error in shown if error.id == place) if place else (),
            shown[index : index + 1] if last else (),
            (error for error in shown if error.id not in self.verdicts),
            shown[-1:] if last else shown[:1],
        )
        return next(candidates, None)

    def _on_step(self, step: Step) -> None:
        if any(change.field == "about" for change in step):
            self._show()
        judged = [change for change in step if change.field == "decisions"]
        # An edit renews the anchors of judgements, which changes nothing that is shown.
        if not (keys := {change.key for change in judged if _shown_part(change.before) != _shown_part(change.after)}):
            return
        result = self._session.pair.result
        keys.update(error_id for error_id, key in (result.carried.items() if result else ()) if key in keys)
        changed = sorted((self._by_id[key] for key in keys if key in self._by_id), key=_span)
        self._load_decisions(changed)
        self._show_rows()
        if changed and not self._keeps_position:
            self.go_to(changed[0])  # The change came from an undo or from imported verdicts.

    def _load_decisions(self, errors: Sequence[Finding]) -> None:
        for error in errors:
            self.verdicts.pop(error.id, None)
            self._notes.pop(error.id, None)
            decision = self._session.pair.decision(error.id)
            if decision.verdict:
                self.verdicts[error.id] = decision.verdict
            if decision.note:
                self._notes[error.id] = decision.note

    def _show(self) -> None:
        pair = self._session.pair
        self.verdicts, self._notes = {}, {}
        self.filters.verdict_names = verdict_labels_for(pair.about)
        self._load_decisions(self.all_errors if pair.decisions else ())
        if self._details:
            self.filters.speakers = self._details.score.speakers
            self.table.set_columns(pair, self._details, self.verdicts, self._playback.span_of)
        self.table.empty_text = ""
        if self._details:
            self.table.empty_text = (
                Message("No error is left under this filter.") if self.all_errors else Message("No errors.")
            )
        self._show_rows()

    def _show_rows(self) -> None:
        self.filters.show_errors(self.all_errors, self.verdicts)
        self.table.show_errors(self.filters.filtered_errors(self._notes))
        self.refreshed.emit()
