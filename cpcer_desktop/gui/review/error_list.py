"""The list of errors, and which of them is the current one."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter

from PySide6.QtCore import QModelIndex, Signal

from cpcer_desktop.core.analysis.aligned_text import WRONG_SPEAKER
from cpcer_desktop.core.result import SpeakerPair
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.gui.background.live import Details
from cpcer_desktop.gui.look.theme import speaker_numbers
from cpcer_desktop.gui.result.narrow_table import NarrowTable
from cpcer_desktop.gui.review.verdict_names import listed_names, short_name
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.statuses import VERDICT_TONES
from cpcer_desktop.reports.table import MUTED, Column, Look
from cpcer_desktop.work.pair import Pair

SpanOf = Callable[[ListedError], tuple[float, float, bool] | None]
_ROWS_AHEAD, _EMS_FOR_ALL_COLUMNS = 2, 46
_NOTED, _LONGEST_SPEAKER, _LONGEST_VERDICT = "✎", 10, 12


class ErrorList(NarrowTable):
    """`moved` carries the error that the user has gone to."""

    moved = Signal(object)

    def __init__(self) -> None:
        super().__init__(Message("Error list"))
        self.setSelectionMode(NarrowTable.SelectionMode.SingleSelection)
        self.current: ListedError | None = None
        self._is_driven = False
        self._columns: list[Column] = []
        self._shown_columns = self._columns
        self.selectionModel().currentRowChanged.connect(self._on_row_changed)

    @property
    def errors(self) -> list[ListedError]:
        return self.rows.items

    @property
    def number(self) -> int | None:
        """The current error's row, unless a filter hides it."""
        return self.number_of(self.current) if self.current else None

    def number_of(self, error: ListedError) -> int | None:
        first = bisect_left(self.errors, error.span, key=attrgetter("span"))
        return next((n for n, own in enumerate(self.errors[first : first + 2], first) if own is error), None)

    def show_errors(self, errors: Sequence[ListedError]) -> None:
        if errors is self.rows.unsorted and self._shown_columns is self._columns:
            self.viewport().update()
            return
        self._is_driven, self._shown_columns = True, self._columns
        try:
            self.show_items(self._columns, errors)
            self._select_current()
        finally:
            self._is_driven = False

    def show_current(self, error: ListedError | None) -> None:
        """With a few rows in view on either side."""
        self.current, self._is_driven = error, True
        try:
            if (number := self._select_current()) is not None:
                for near in (max(number - _ROWS_AHEAD, 0), min(number + _ROWS_AHEAD, len(self.errors) - 1), number):
                    self.scrollTo(self.rows.index(near, 0))
        finally:
            self._is_driven = False
        self.viewport().update()

    def declare(self, pair: Pair, details: Details, verdicts: Mapping[str, Verdict], span_of: SpanOf) -> None:
        """The columns. They read the verdicts, notes and times as they are painted."""
        numbers, new = speaker_numbers(details.score.speakers), details.introduced
        partners, called = speaker_partners(details.score.speakers), listed_names(pair.about)

        def words_look(error: ListedError) -> Look:
            return Look(is_bold=error is self.current)

        def verdict(error: ListedError) -> str:
            name = str(called[verdicts[error.id]]) if error.id in verdicts else ""
            return " ".join(filter(None, (name, _NOTED * bool(pair.judgement(error.id).note))))

        def verdict_look(error: ListedError) -> Look:
            given, note = verdicts.get(error.id), pair.judgement(error.id).note
            return Look(VERDICT_TONES[given] if given else "muted", is_pill=bool(given), tooltip=note or None)

        def speaker(error: ListedError) -> str:
            return short_name(error.said_by(details.score.speakers) or "", _LONGEST_SPEAKER)

        def speaker_look(error: ListedError) -> Look:
            name = error.said_by(details.score.speakers)
            return Look(speaker=numbers["ref"].get(name or ""), is_bold=True, tooltip=name)

        def hypothesis(error: ListedError) -> str:
            words = hypothesis_text(error, partners) * (error.kind == "text")
            if not error.has_wrong_speaker(details.score.speakers):
                return words
            receiver = tr("→ {speaker}", speaker=_receiver(error, partners))
            return f"{words} ({receiver})" if words else receiver

        def hypothesis_look(error: ListedError) -> Look:
            mark = WRONG_SPEAKER if error.kind == "speaker" else None
            return words_look(error)._replace(mark=mark, tooltip=mark and hypothesis_text(error, partners))

        def round_look(error: ListedError) -> Look:
            return Look("warning", is_pill=True) if new and error.id in new else MUTED

        place = _time_column(span_of) if any(map(span_of, details.errors[:1])) else _line_column()
        names = tuple(f"{name} {_NOTED}" for name in called.values())
        gives_way = max(map(len, names)) > _LONGEST_VERDICT
        self._columns = [
            place,
            *[Column("speaker", tr("Speaker"), speaker, look=speaker_look)]
            * details.score.evidence.reference.has_speakers,
            Column(
                "reference",
                pair.about.side_name("ref"),
                lambda e: e.shown[0] or wording.DASH,
                weight=1,
                look=words_look,
            ),
            Column("hypothesis", pair.about.side_name("hyp"), hypothesis, weight=1, look=hypothesis_look),
            *[
                Column(
                    "round",
                    tr("Round"),
                    lambda e: tr("New error") if new and e.id in new else tr("Still there"),
                    look=round_look,
                )
            ]
            * (new is not None),
            Column("verdict", tr("Verdict"), verdict, weight=gives_way, look=verdict_look, choices=names),
        ]

    def has_room_for(self, column: Column) -> bool:
        """In a narrow list the round takes the place of the speaker, whom the alignment names too."""
        is_narrow = self.width() < _EMS_FOR_ALL_COLUMNS * self.font().pixelSize()
        return not (is_narrow and column.key == "speaker" and any(own.key == "round" for own in self.rows.columns))

    def _select_current(self) -> int | None:
        self.select_rows([] if (number := self.number) is None else [number])
        return number

    def _on_row_changed(self, index: QModelIndex) -> None:
        if index.isValid() and not self._is_driven and self.errors[index.row()] is not self.current:
            self.moved.emit(self.errors[index.row()])


def speaker_partners(speakers: Sequence[SpeakerPair]) -> dict[str | None, str | None]:
    return {own.hypothesis: own.reference for own in speakers}


def hypothesis_text(error: ListedError, partners: Mapping[str | None, str | None]) -> str:
    if error.kind == "text":
        return error.shown[1] or wording.DASH
    return tr("Given to {speaker}", speaker=_receiver(error, partners))


def _receiver(error: ListedError, partners: Mapping[str | None, str | None]) -> str:
    return wording.speaker_name(partners.get(error.hypothesis_speaker) or error.hypothesis_speaker)


def _time_column(span_of: SpanOf) -> Column:
    def time(error: ListedError) -> str:
        span = span_of(error)
        return "≈" * span[2] + wording.clock(span[0]) if span else ""

    def look(error: ListedError) -> Look:
        span = span_of(error)
        reason = tr("An estimate from the place in the text. Press F12 while you hear it, and the estimates improve.")
        return Look("faint", tooltip=reason) if span and span[2] else MUTED

    return Column("time", tr("Time"), time, look=look)


def _line_column() -> Column:
    return Column("line", tr("Line"), lambda error: str(error.reference_line or ""), look=lambda _: MUTED)
