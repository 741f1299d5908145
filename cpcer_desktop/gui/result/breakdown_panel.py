"""The lists that break a score down: sentences, speakers, frequent errors, changed numbers and terms."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from cpcer_desktop.gui.background.live_scoring import PairDetails
from cpcer_desktop.gui.result.speaker_pair_table import SpeakerPairTable
from cpcer_desktop.gui.widgets.box_layouts import Card, column, divider, row, splitter
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, combo, set_choices, tab_bar_for_pages
from cpcer_desktop.gui.widgets.table_view import NarrowTable, Section, TableView
from cpcer_desktop.gui.widgets.theme import speaker_colour_indexes
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.table import PLAIN_STYLE, CellStyle, Column, muted_style
from cpcer_desktop.review.aligned_text import WRONG_SPEAKER
from cpcer_desktop.review.analysis import FrequentError
from cpcer_desktop.review.differences import WordChange, edit_kind_of
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.scoring.result import Score, SpeakerPair


class FrequentErrorList(QWidget):
    """The most frequent errors of one file or a whole delivery.

    Each item has a `change`, a `total` and a `context`. `equated` carries two spellings that the user wants treated as
    equal.
    """

    picked = Signal(object)
    equated = Signal(str, str)

    def __init__(self, hint: Text, context_weight: int = 1) -> None:
        super().__init__()
        self._errors: Sequence[Any] = ()
        self._hint, self._context_weight = hint, context_weight
        self.table = NarrowTable(Message("Frequent errors"), key=lambda error: error.change)
        self.table.picked.connect(lambda error, _: self.picked.emit(error))
        kinds = {kind: wording.KIND_NAMES[kind] for kind in (SUBSTITUTION, DELETION, INSERTION)}
        self.kind = combo(
            Message("Kind"), {"": Message("All kinds"), **kinds}, lambda _: self.show_errors(self._errors)
        )
        self.status = ElidedLabel("small")
        self.equate = button(
            Message("Add to equivalents"), lambda: self.equated.emit(*self.table.selected_items()[0].change), "link"
        )
        self.equate.hide()
        self.table.selectionModel().selectionChanged.connect(self._update_equate_button)
        foot = row(self.status, self.equate, self.kind, margins=(11, 3, 6, 3), grows=self.status)
        self.setLayout(column(self.table, divider(), foot, grows=self.table))

    def show_errors(self, errors: Sequence[Any]) -> None:
        self._errors = errors
        kind = self.kind.currentData()
        columns = [
            Column(
                "change",
                tr("Reference → hypothesis"),
                lambda error: wording.change_text(error.change),
                weight=3,
                look=lambda error: CellStyle(highlight=edit_kind_of(error.change)),
            ),
            Column("total", tr("Count"), attrgetter("total"), "count"),
            Column("context", tr("Context"), attrgetter("context"), weight=self._context_weight, look=muted_style),
        ]
        self.table.show_items(columns, [error for error in errors if kind in ("", edit_kind_of(error.change))])
        self.status.setText(str(self._hint) if errors else "")
        self._update_equate_button()

    def _update_equate_button(self) -> None:
        chosen = self.table.selected_items()
        self.equate.setVisible(len(chosen) == 1 and all(chosen[0].change))


class SpeakerConfusionTable(TableView):
    """A heat map of reference speakers against hypothesis speakers, which shows who was merged or split.

    Mapped speakers lie on the diagonal, in bold, and a cell is shaded by its share of the row. `cell_picked` carries a
    reference speaker and a hypothesis speaker.
    """

    cell_picked = Signal(str, str)

    def __init__(self) -> None:
        super().__init__(Message("Speaker map"))
        self.row_ems = 1.85
        self.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.picked.connect(
            lambda name, column_index: (
                self.cell_picked.emit(name, self.rows.columns[column_index].key[1:]) if column_index else None
            )
        )

    def show_details(self, details: PairDetails | None) -> None:
        if details is None:
            self.show_items([], [])
            return
        confusion, colour_indexes = details.breakdown.confusion, speaker_colour_indexes(details.score.speakers)
        row_totals: Counter[str] = Counter()
        for (reference, _), count in confusion.items():
            row_totals[reference] += count

        def hypothesis_column(hypothesis: str) -> Column:
            def look(reference: str) -> CellStyle:
                if not (count := confusion.get((reference, hypothesis))):
                    return CellStyle("faint")
                share, is_mapped = (
                    count / row_totals[reference],
                    colour_indexes["ref"][reference] == colour_indexes["hyp"][hypothesis],
                )
                speaker, receiver = map(wording.speaker_name, (reference, hypothesis))
                tooltip = tr(
                    "{share:.1%} of {speaker} went to {receiver}", share=share, speaker=speaker, receiver=receiver
                )
                highlight = None if is_mapped else WRONG_SPEAKER
                return CellStyle("good", is_bold=is_mapped, highlight=highlight, heat=0.7 * share**0.5, tooltip=tooltip)

            title = wording.speaker_name(hypothesis)
            return Column(
                f">{hypothesis}", title, lambda reference: confusion.get((reference, hypothesis)), "count", 1, look
            )

        names = Column(
            "name",
            tr("Ref ↓  Hyp →"),
            wording.speaker_name,
            look=lambda reference: CellStyle(speaker=colour_indexes["ref"][reference], is_bold=True),
        )
        self.show_items([names, *map(hypothesis_column, colour_indexes["hyp"])], list(colour_indexes["ref"]))


SentenceLabels = Mapping[str, Mapping[str, str]]
"""Each sentence's label, keyed by column and then by sentence id."""


class SentenceGroup(NamedTuple):
    """The totals of the sentences that share a label. `wrong` counts the sentences with any error."""

    name: str
    size: int
    wrong: int
    errors: int
    length: int


SentenceItem = int | SentenceGroup
"""A row of the sentence list. A sentence is just its index, so a large set costs nothing until it is displayed."""


class SentenceList(QWidget):
    """A test set's sentences with their errors, optionally totalled by one of the table's columns.

    `picked` carries a sentence. `grouped` carries a column's name, or an empty string for no grouping.
    """

    picked = Signal(object)
    grouped = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._score: Score | None = None
        self._groups: dict[SentenceGroup, list[int]] = {}
        self._open: set[str] = set()
        self.table = NarrowTable(
            Message("Sentences"), key=lambda item: item.name if isinstance(item, SentenceGroup) else item
        )
        self.table.allow_sorting()
        self.table.picked.connect(self._pick)
        self.group_by, self.status = combo(Message("Totals by"), {}, self.grouped.emit), ElidedLabel("small")
        foot = row(self.status, self.group_by, margins=(11, 3, 6, 3), grows=self.status)
        self.setLayout(column(self.table, divider(), foot, grows=self.table))

    def show_score(self, score: Score | None, labels: SentenceLabels, chosen: str) -> None:
        self._score, self._groups = score, {}
        labels = {
            name: values for name, values in labels.items() if name == chosen or len(set(values.values())) < len(values)
        }
        choices: dict[str, Text] = {name: tr("Totals by {column}", column=wording.printable(name)) for name in labels}
        set_choices(self.group_by, {"": tr("No totals"), **choices}, chosen)
        self.group_by.setVisible(bool(labels))
        self.status.setText(tr("Click a heading to sort."))
        if score and (sentences := score.sentences) and chosen in labels:
            members: dict[str, list[int]] = {}
            for number, sentence_id in enumerate(sentences.ids):
                members.setdefault(labels[chosen].get(sentence_id) or wording.group_name(""), []).append(number)
            for name, numbers in sorted(members.items()):
                errors, length = [sentences.errors[number] for number in numbers], sum(map(self._length, numbers))
                self._groups[SentenceGroup(name, len(numbers), len(numbers) - errors.count(0), sum(errors), length)] = (
                    numbers
                )
        self._show()

    def _show(self) -> None:
        if not (self._score and (sentences := self._score.sentences)):
            self.table.show_items([], [])
            return

        def errors(item: SentenceItem) -> int:
            return item.errors if isinstance(item, SentenceGroup) else sentences.errors[item]

        def rate(item: SentenceItem) -> float | None:
            length = item.length if isinstance(item, SentenceGroup) else self._length(item)
            return errors(item) / length if length else None

        columns = [
            Column("id", "ID", lambda item: item.name if isinstance(item, SentenceGroup) else sentences.ids[item]),
            Column("text", tr("Text"), self._text, weight=3, look=muted_style),
            Column("errors", tr("Errors"), errors, "count"),
            Column("rate", wording.metric_name(self._score.settings), rate, "rate"),
        ]
        sections = [Section(group, numbers, group.name in self._open) for group, numbers in self._groups.items()]
        self.table.show_items(columns, sections or range(len(sentences)))

    def _length(self, number: int) -> int:
        assert self._score and self._score.sentences
        offsets = self._score.sentences.ref_offsets
        return offsets[number + 1] - offsets[number]

    def _text(self, item: SentenceItem) -> str:
        if isinstance(item, SentenceGroup):
            return tr("{wrong:,} of {count:,} have an error", wrong=item.wrong, count=item.size)
        assert self._score and self._score.sentences
        evidence, start = self._score.alignments, self._score.sentences.ref_offsets[item]
        return (
            evidence.reference.utterances[evidence.joined.reference.locate(start)[0]].text if self._length(item) else ""
        )

    def _pick(self, item: SentenceItem) -> None:
        if isinstance(item, SentenceGroup):
            self._open ^= {item.name}
            self._show()
        elif self._score and self._score.sentences:
            self.picked.emit(self._score.sentences[item])


class BreakdownPanel(Card):
    """The tabbed lists beside the alignment.

    `speaker_picked` carries the index of a speaker pair, and `point_picked` a point of the time-ordered alignment.
    """

    speaker_picked = Signal(int)
    point_picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._current_occurrence: tuple[WordChange, int] | None = None
        self.sentences = SentenceList()
        self.pairs = SpeakerPairTable()
        self.heat_map = SpeakerConfusionTable()
        self.wrong_speakers = NarrowTable(Message("Wrong speakers"))
        self.frequent = FrequentErrorList(Message("Click again for the next occurrence."))
        self.numbers = NarrowTable(Message("Changed numbers"))
        self.terms = TableView(Message("Terms"), Message("None of the terms occurs."))
        self._pages = QStackedWidget()
        self.speakers = splitter("", Qt.Orientation.Vertical, {self.heat_map: 42, self.wrong_speakers: 58}, gap=1)
        titles: dict[QWidget, Message | str] = {
            self.sentences: Message("Sentences"),
            self.pairs: Message("Pairs"),
            self.speakers: Message("Wrong speakers"),
            self.frequent: Message("Frequent"),
            self.numbers: Message("Changed numbers"),
            self.terms: Message("Terms"),
        }
        self.tabs = tab_bar_for_pages(Message("Lists"), self._pages, titles)
        self.tabs.setUsesScrollButtons(True)  # Six tabs would widen the window past a small screen.
        self.setLayout(column(row(self.tabs, None, margins=(4, 2, 0, 0)), divider(), self._pages, 4, grows=self._pages))
        self.pairs.picked.connect(self._pick_pair)
        self.wrong_speakers.picked.connect(
            lambda turn, _: self.point_picked.emit((turn.run.ref_start, turn.run.hyp_start))
        )
        self.numbers.picked.connect(lambda number, _: self.point_picked.emit(number.point))
        self.sentences.picked.connect(lambda sentence: self.point_picked.emit(sentence.span[0]))
        self.frequent.picked.connect(self._next_occurrence)
        self.show_details(None, ReportMetadata())
        self.show_page(self.pairs)

    def show_page(self, page: QWidget) -> None:
        self.tabs.setCurrentIndex(self._pages.indexOf(page))

    def set_stale(self, is_score_stale: bool, are_details_stale: bool) -> None:
        self.pairs.set_stale(is_score_stale)
        for table in self.findChildren(TableView):
            if table is not self.pairs:
                table.set_stale(are_details_stale)

    def show_details(self, details: PairDetails | None, metadata: ReportMetadata) -> None:
        self._current_occurrence = None
        changed, terms = details.breakdown.changed_numbers if details else [], details.terms if details else None
        self._update_visible_tabs(details)
        self.tabs.setTabText(self._pages.indexOf(self.numbers), tr("Numbers {count:,}", count=len(changed)))
        self.wrong_speakers.empty_text = Message("No speech was given to the wrong speaker.") if details else ""
        self.frequent.table.empty_text = Message("No errors.") if details else ""
        self.heat_map.show_details(details)
        self.wrong_speakers.show_items(
            _turn_columns(details.score.speakers if details else ()), details.wrong_turns if details else []
        )
        self.frequent.show_errors(details.breakdown.frequent if details else [])
        self.numbers.show_items(_number_columns(metadata), changed)
        occurring = [item for item in terms.items if item.reference or item.hypothesis] if terms else []
        self.terms.show_items(
            _term_columns(metadata), sorted(occurring, key=lambda item: item.correct - item.reference)
        )

    def go_to_frequent_error(self, change: WordChange) -> None:
        """Show the list of frequent errors, and go to the first occurrence of one of them."""
        self.show_page(self.frequent)
        for number, error in enumerate(self.frequent.table.rows.items):
            if error.change == change:
                self.frequent.table.select_rows([number])
                self._next_occurrence(error)

    def _update_visible_tabs(self, details: PairDetails | None) -> None:
        has_sentences = bool(details and details.score.sentences)
        has_speakers = (
            not details
            or details.score.alignments.reference.has_speakers
            or (not has_sentences and details.score.alignments.hypothesis.has_speakers)
        )
        are_new = has_sentences and not self.tabs.isTabVisible(self._pages.indexOf(self.sentences))
        are_speakers_new = has_speakers and not self.tabs.isTabVisible(self._pages.indexOf(self.pairs))
        for page, is_offered in (
            (self.sentences, has_sentences),
            (self.pairs, has_speakers),
            (self.speakers, has_speakers),
            (self.numbers, details and details.breakdown.changed_numbers),
            (self.terms, details and details.terms),
        ):
            self.tabs.setTabVisible(self._pages.indexOf(page), bool(is_offered))
        if are_new:
            self.show_page(self.sentences)
        elif details is None or are_speakers_new:
            self.show_page(self.pairs)

    def _pick_pair(self, pair: SpeakerPair) -> None:
        if pair is not self.pairs.rows.total:
            self.speaker_picked.emit(self.pairs.rows.items.index(pair))

    def _next_occurrence(self, error: FrequentError) -> None:
        number = (
            (self._current_occurrence[1] + 1) % error.total
            if self._current_occurrence and self._current_occurrence[0] == error.change
            else 0
        )
        self._current_occurrence = error.change, number
        self.frequent.status.setText(
            tr("{number:,} of {total:,}. Click again for the next.", number=number + 1, total=error.total)
        )
        self.point_picked.emit(error.occurrences[number])


def _turn_columns(speakers: Sequence[SpeakerPair]) -> list[Column]:
    colour_indexes = speaker_colour_indexes(speakers)
    return [
        Column("start", tr("Turn at"), attrgetter("start"), "time", look=muted_style),
        Column("text", tr("Text"), attrgetter("text"), weight=1),
        Column(
            "said",
            tr("Said by"),
            lambda turn: wording.speaker_name(turn.reference_speaker),
            look=lambda turn: CellStyle(speaker=colour_indexes["ref"][turn.reference_speaker]),
        ),
        Column(
            "given",
            tr("Given to"),
            lambda turn: wording.speaker_name(turn.hypothesis_speaker),
            look=lambda turn: CellStyle(speaker=colour_indexes["hyp"][turn.hypothesis_speaker]),
        ),
    ]


def _number_columns(metadata: ReportMetadata) -> list[Column]:
    return [
        Column("start", tr("Turn at"), attrgetter("start"), "time", look=muted_style),
        Column("reference", metadata.side_name("ref"), lambda number: number.reference or wording.DASH, weight=1),
        Column("hypothesis", metadata.side_name("hyp"), lambda number: number.hypothesis or wording.DASH, weight=1),
        Column(
            "counted",
            tr("In the score"),
            lambda number: tr("Not counted") if number.scored_as_equal else tr("Counted"),
            look=lambda number: CellStyle("warning", is_bold=True) if number.scored_as_equal else CellStyle("muted"),
        ),
    ]


def _term_columns(metadata: ReportMetadata) -> list[Column]:
    return [
        Column("term", tr("Term"), attrgetter("term"), weight=1),
        Column("reference", metadata.side_name("ref"), attrgetter("reference"), "count"),
        Column(
            "correct",
            tr("Written right"),
            attrgetter("correct"),
            "count",
            look=lambda item: CellStyle("error", is_bold=True) if item.correct < item.reference else PLAIN_STYLE,
        ),
        Column("hypothesis", metadata.side_name("hyp"), attrgetter("hypothesis"), "count"),
    ]
