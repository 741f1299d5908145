"""One set of references against several engines' results."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cpcer_desktop.batch.comparison import compare, system_names
from cpcer_desktop.batch.inputs import Input
from cpcer_desktop.batch.pairing import Pair, Pairing
from cpcer_desktop.batch.totals import Batch
from cpcer_desktop.core.problems import SIDE_NAMES, Side
from cpcer_desktop.gui.common.adding import SourceCard, find_inputs, source_summary
from cpcer_desktop.gui.common.exporting import Exportable
from cpcer_desktop.gui.common.run_controls import RunBar, RunOptions
from cpcer_desktop.gui.common.services import Services
from cpcer_desktop.gui.common.widgets import add_action, column, menu_button, on_restyle, row
from cpcer_desktop.gui.compare.result import ComparisonResult
from cpcer_desktop.gui.result.detail_dialog import DetailDialog
from cpcer_desktop.gui.work.background import Call
from cpcer_desktop.gui.work.batch_run import BatchRun
from cpcer_desktop.gui.work.errands import export_comparison
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording

_START_HINT = Message(
    "Add the folder of references, and one folder of results for each engine, two or more.\n"
    "Each engine is named after its folder."
)


class CompareTab(QWidget):
    correction_wanted = Signal(object, object)

    def __init__(self, services: Services) -> None:
        super().__init__()
        self._services = services
        self._references: list[Input] = []
        self._engines: dict[Path, list[Input]] = {}
        self._sizes: dict[str, int] = {}
        self.references = SourceCard(SIDE_NAMES["ref"], Message("Add folder…"))
        self.engines = SourceCard(Message("Engines"), Message("Add an engine’s folder…"))
        self.options = RunOptions(services)
        self.run = BatchRun(self, self.options.rules)
        self.result = ComparisonResult()
        self.bar = RunBar(self.run, services, self.exportable)
        self.remove, self._remove_menu = menu_button(Message("Remove"))
        sources = row(spacing=11)
        for source in (self.references, self.engines):
            sources.addWidget(source, 1)
        options = row(None, self.options, 12, self.remove)
        self.setLayout(column(sources, options, self.result, self.bar, spacing=10, grows=self.result))
        self.references.dropped.connect(self.add_references)
        self.engines.dropped.connect(self.add_engines)
        self.options.changed.connect(self._update_pairs)
        self.run.changed.connect(self._compare)
        self.result.details_wanted.connect(self._show_details)
        on_restyle(self, self._update_pairs)
        self._update_pairs()

    def add_references(self, paths: Sequence[Path]) -> None:
        def add(found: dict[Side, list[Input]]) -> None:
            self._references = list(dict.fromkeys([*self._references, *found["ref"]]))
            self._update_pairs()

        find_inputs(self, self._services, paths, "ref", add)

    def add_engines(self, paths: Sequence[Path]) -> None:
        """Each folder, or file with several recordings, is one engine. Single transcripts go by their folder."""

        def add(path: Path, found: dict[Side, list[Input]]) -> None:
            engine = path if path.is_dir() or len(found["hyp"]) > 1 else path.parent
            self._engines[engine] = list(dict.fromkeys([*self._engines.get(engine, []), *found["hyp"]]))
            self._update_pairs()

        for path in paths:
            find_inputs(self, self._services, [path], "hyp", partial(add, path))

    def exportable(self) -> Exportable | None:
        if self.result.comparison is None:
            self._services.say(tr("Score all the files first."))
            return None
        inputs = {item.path for entry in self.run.entries for item in entry.pair.inputs}
        return Exportable(tr("Engine comparison"), inputs, partial(export_comparison, self.result.comparison))

    def _remove(self, engine: Path | None) -> None:
        if engine is None:
            self._references = []
        else:
            del self._engines[engine]
        self._update_pairs()

    def _update_pairs(self) -> None:
        names = dict(zip(self._engines, system_names(list(self._engines)), strict=True))
        counted = [wording.printable(f"{name} ({len(self._engines[path]):,})") for path, name in names.items()]
        self.references.summary.setText(source_summary(self._references))
        self.engines.summary.setText(" · ".join(counted) or source_summary([]))
        for action in self._remove_menu.actions():
            self._remove_menu.removeAction(action)
            action.deleteLater()
        add_action(self._remove_menu, Message("All references"), partial(self._remove, None)).setEnabled(
            bool(self._references)
        )
        for path, text in zip(names, counted, strict=True):
            add_action(self._remove_menu, text.replace("&", "&&"), partial(self._remove, path))
        self.remove.setEnabled(bool(self._references or self._engines))
        is_ready = self._references and len(self._engines) > 1
        sets = {
            name: Pairing().add(self._references, self._engines[path]).pairs()
            for path, name in names.items()
            if is_ready
        }
        self.run.cancel()
        self._sizes = {name: len(pairs) for name, pairs in sets.items()}
        self.run.set_pairs([pair for pairs in sets.values() for pair in pairs], self.options.rules)

    def _compare(self) -> None:
        self._services.errands.forget(self)
        if not self.run.entries or self.run.pending:
            self.result.show_comparison(
                None, Message("Choose “Score” to compare.") if self.run.entries else _START_HINT
            )
            return
        self.result.show_comparison(None, Message("Counting…"))
        outcomes = (entry.outcome for entry in self.run.entries)
        batches = {name: Batch(self.run.rules, list(islice(outcomes, size))) for name, size in self._sizes.items()}
        call = Call(
            partial(compare, batches),
            self.result.show_comparison,
            lambda error: self.result.show_comparison(None, error.text),
        )
        self._services.errands.submit(self, call)

    def _show_details(self, pairs: Sequence[Pair], first: int) -> None:
        dialog = DetailDialog(self, self._services, pairs, self.run.rules, first)
        dialog.correction_wanted.connect(self.correction_wanted)
        dialog.open()
