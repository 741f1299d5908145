"""The sentences or recordings on which two engines differ most, with both shown under the reference."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextBrowser, QWidget

from cpcer_desktop.gui.widgets.box_layouts import column, container, row, splitter
from cpcer_desktop.gui.widgets.captions import set_accessible_name
from cpcer_desktop.gui.widgets.controls import combo, label, set_choices
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.gui.widgets.theme import colours
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.background_engine_diff import ComparedTurn, DiffPieces, compare_turns
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.engine_comparison import disagreements_table
from cpcer_desktop.reports.html_parts import text_html
from cpcer_desktop.scoring.alignment import CORRECT, DELETION, INSERTION
from cpcer_desktop.tasks.runner import BackgroundTask, TaskRunner

_LONGEST_PIECE = 600


class DisagreementsPanel(QWidget):
    """A list of where two engines differ most, beside their texts. The owner places `tools` in a bar above it."""

    def __init__(self, task_runner: TaskRunner) -> None:
        super().__init__()
        self._task_runner = task_runner
        self._ranking: Ranking | None = None
        self.engines = [
            combo(name, {}, partial(self._choose, n))
            for n, name in enumerate((Message("Engine"), Message("Other engine")))
        ]
        self.tools = container(row(self.engines[0], label("↔", "muted"), self.engines[1]))
        self.table = TableView(
            Message("Where engines differ most"),
            Message("The two make equally many errors everywhere."),
            lambda disagreement: disagreement.unit,
        )
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._load_selected_turns)
        self.texts = QTextBrowser(openLinks=False)
        self.texts.document().setDocumentMargin(12)
        set_accessible_name(self.texts, Message("Both engines under the reference"))
        self.setLayout(column(splitter("", Qt.Orientation.Horizontal, {self.table: 40, self.texts: 60}, gap=1)))

    @property
    def names(self) -> list[str]:
        """The names of the two engines being compared."""
        return [engine_box.currentData() for engine_box in self.engines]

    def show_ranking(self, ranking: Ranking | None) -> None:
        self._ranking = ranking
        names = [system.name for system in ranking.systems] if ranking else []
        chosen = self.names if set(self.names) <= set(names) else names
        for engine_box, name in zip(self.engines, chosen, strict=False):
            set_choices(engine_box, {name: wording.printable(name) for name in names}, name)
        self._show()

    def _choose(self, number: int, name: str) -> None:
        other = self.engines[1 - number]
        if other.currentData() == name:
            other.setCurrentIndex(int(other.currentIndex() == 0))
        self._show()

    def _show(self) -> None:
        if self._ranking:
            table = disagreements_table(self._ranking, self.names[0], self.names[1])
            self.table.show_table(table.without_columns("better", "length"))
        else:
            self.table.show_items([], [])
        if self.table.rows.items and not self.table.selected_rows():
            self.table.select_rows([0])
        self._load_selected_turns()

    def _load_selected_turns(self) -> None:
        self._task_runner.forget(self)
        self.texts.clear()
        for chosen in self.table.selected_items() if self._ranking else ():
            assert self._ranking
            totals = {system.name: system.totals for system in self._ranking.systems}
            results = [totals[name].file_results[chosen.unit.recording] for name in self.names]
            compare = partial(
                compare_turns,
                [result.job for result in results],
                [result.hashes for result in results],
                chosen.unit.sentence,
            )
            self._task_runner.submit(
                self, BackgroundTask(compare, self._show_turns, lambda error: self.texts.setPlainText(str(error)))
            )

    def _show_turns(self, turns: Sequence[ComparedTurn]) -> None:
        def line(name: str, words: str, top: int) -> str:
            style = f"color: {colours().muted}; font-size: 12px; padding-top: {top + 3}px; padding-right: 12px"
            heading = f'<td nowrap style="{style}">{text_html(name[:20])}</td>'
            return f'<tr>{heading}<td style="padding-top: {top}px">{words}</td></tr>'

        lines = []
        for number, turn in enumerate(turns):
            heading = " ".join(filter(None, (tr("Reference"), wording.clock_text(turn.start))))
            lines.append(line(heading, f"<b>{text_html(turn.reference[: 4 * _LONGEST_PIECE])}</b>", 16 * bool(number)))
            lines += [line(name, _diff_html(pieces), 3) for name, pieces in zip(self.names, turn.engines, strict=True)]
        if lines:
            self.texts.setHtml(f"<table>{''.join(lines)}</table>")
        else:
            self.texts.setPlainText(tr("The words are equally right. The two differ in who is said to speak."))


def _diff_html(pieces: DiffPieces) -> str:
    """Return an engine's text as HTML: omissions struck through, wrong words underlined, added ones in italics."""

    def piece(text: str, kind: str) -> str:
        words = text_html(wording.truncate(text.replace("\n", " "), _LONGEST_PIECE))
        if kind == CORRECT:
            return words
        ink, fill = colours().highlights[kind]
        line = "line-through" if kind == DELETION else "underline"
        cue = "font-style: italic" if kind == INSERTION else f"text-decoration: {line}"
        return f'<span style="color: {ink}; background: {fill}; {cue}">{words}</span>'

    return "".join(piece(*text_and_kind) for text_and_kind in pieces)
