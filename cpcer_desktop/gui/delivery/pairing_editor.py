"""The dialogs and questions for changing which files are paired and how they are read.

The delivery itself makes the changes and records them for undo.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from cpcer_desktop.formats import ReadOptions
from cpcer_desktop.formats.safe_write import protect_inputs, write_safely
from cpcer_desktop.gui.background.runners import MANY_PAIRS
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.files.input_files import run_task
from cpcer_desktop.gui.files.read_options_dialog import ReadOptionsDialog
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, Card, column
from cpcer_desktop.gui.widgets.controls import label, line_edit
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.gui.widgets.table_view import TableView
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.inputs import Input, recordings_by_file
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pairing import FileMatch, Pairing, read_pair_list, write_pair_list
from cpcer_desktop.reports.table import CellStyle, Column, muted_style
from cpcer_desktop.reports.wording import printable
from cpcer_desktop.scoring.problems import InputError, Side, side_name


class CounterpartDialog(Dialog):
    """Choose a file's counterpart from a searchable list of one side's inputs, with the unpaired ones first."""

    chosen = Signal(object)

    def __init__(self, parent: QWidget, target: Input, side: Side, pairs: Sequence[FileMatch]) -> None:
        super().__init__(parent, Message("Choose the partner"), (680, 420))
        paired_with = {item: pair.name if len(pair.inputs) > 1 else "" for pair in pairs if (item := pair.input(side))}
        self._paired_with = paired_with
        self._candidates = sorted(paired_with, key=lambda item: bool(paired_with[item]))
        self._columns = [
            Column("file", side_name(side), lambda item: item.label, weight=3),
            Column(
                "folder",
                tr("Folder"),
                lambda item: item.path.parent.name,
                weight=1,
                look=lambda item: CellStyle("muted", tooltip=str(item.path)),
            ),
            Column("partner", tr("Now paired with"), paired_with.get, weight=1, look=muted_style),
        ]
        self.search = line_edit(Message("Search by name"), self._filter)
        self.table = TableView(Message("Choose the partner"), Message("No file matches."))
        self.table.setSelectionMode(TableView.SelectionMode.SingleSelection)
        self.table.opened.connect(self.accept)
        card = Card(column(self.table, margins=(0, 2, 0, 4)))
        question = label(Message("Which file goes with “{name}”?", name=printable(target.label)), wrap=True)
        closing = self.button_row(confirm=Message("Pair them"))
        self.setLayout(column(question, self.search, card, closing, margins=DIALOG_MARGINS, spacing=10, grows=card))
        self.accepted.connect(self._choose)
        self.table.selectionModel().selectionChanged.connect(self._enable_confirm)
        self._filter("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            self.table.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _choose(self) -> None:
        for item in self.table.selected_items():
            self.chosen.emit(item)

    def _filter(self, text: str) -> None:
        matching = [
            item
            for item in self._candidates
            if not text or name_key(text) in name_key(f"{item.path.parent.name}/{item.label}")
        ]
        self.table.show_items(self._columns, matching)
        # Enter alone must not take a file from another row.
        self.table.select_rows([0] if matching and (text or not self._paired_with[matching[0]]) else [])
        self._enable_confirm()

    def _enable_confirm(self) -> None:
        self.confirm.setEnabled(self.table.selectionModel().hasSelection())


class PairingEditor:
    """Carry out the user's changes to a delivery's pairing and read options."""

    def __init__(self, parent: QWidget, services: Services, delivery: Callable[[], Delivery]) -> None:
        self._widget, self._services, self._delivery = parent, services, delivery
        self._list_path: Path | None = None

    @property
    def delivery(self) -> Delivery:
        return self._delivery()

    def edit(self, change: Callable[[Pairing], Pairing], added: int = 0) -> None:
        """Apply a change to the pairing. A large delivery, counting the `added` files, is matched in a thread."""
        delivery = self.delivery

        def matched() -> Pairing:
            return delivery.prepare_pairing(change(delivery.pairing))

        is_quick = len(delivery.pairs) + added < MANY_PAIRS
        if pairing := WaitDialog(self._widget, Message("Pairing the files…")).run_in_thread(matched, is_quick):
            delivery.set_pairing(pairing)

    def unpair(self, pairs: Sequence[Pair]) -> None:
        self.edit(lambda pairing: pairing.unpair(pair.match for pair in pairs if pair.match))

    def remove(self, pairs: Sequence[Pair]) -> None:
        self.edit(lambda pairing: pairing.remove(pair.match for pair in pairs if pair.match))
        self._services.show_status(tr("Rows removed: {count:,}. Ctrl+Z brings them back.", count=len(pairs)))

    def swap_sides(self, pairs: Sequence[Pair]) -> None:
        """Move these rows' files to the other side. Work on them stays with the old pairs, so the user is asked."""
        question = tr("Verdicts and edits do not carry over to swapped files. They return if you swap back.")
        has_work = any(pair.has_review_work or pair.is_edited for pair in pairs) or self.delivery.sample
        if not has_work or dialogs.ask(self._widget, question, tr("Swap the sides")) == 0:
            self.edit(lambda pairing: pairing.swap_sides(pair.match for pair in pairs if pair.match))

    def choose_counterpart(self, pair: Pair, side: Side = "hyp") -> None:
        """Ask for this row's file on one side. In a row that has only one file, ask for the other."""
        assert pair.match
        if len(pair.match.inputs) < len(pair.match.couple):
            side = "hyp" if pair.match.reference else "ref"
        item = pair.match.inputs[0 if side == "hyp" else -1]

        def choose(other: Input) -> None:
            self.edit(lambda pairing: pairing.choose(*((item, other) if side == "hyp" else (other, item))))

        dialog = CounterpartDialog(self._widget, item, side, self.delivery.pairing.matches)
        dialog.chosen.connect(choose)
        dialog.open()

    def show_read_options(self, pairs: Sequence[Pair], side: Side, builds_template: bool = False) -> None:
        """Open “View as read” for the first pair.

        The chosen options apply to all, and are offered for similar files.
        """
        first = pairs[0].side(side)
        path = None if first.is_edited or first.path in self.delivery.shared.withheld else first.path
        source = replace(first.source, text=first.text) if first.source else None
        if not (path or source):
            return
        dialog = ReadOptionsDialog(self._widget, self._services, pairs[0].job().read_options(side), path, source)
        if len(pairs) > 1:
            dialog.confirm.setText(tr("Apply to the {count:,} selected rows", count=len(pairs)))
        dialog.options_chosen.connect(
            lambda options: self._apply_read_options(pairs, side, options, dialog.applies_to_similar)
        )
        if builds_template:
            dialog.show_template_builder()
        dialog.open()

    def open_pairing_list(self) -> None:
        def show(pairing: Pairing) -> None:
            self._list_path = path
            self.edit(lambda old: replace(pairing, revision=old.revision + 1), len(pairing.references))

        if path := dialogs.choose_file(
            self._widget, tr("Open pairing list"), f"CSV (*.csv *.tsv *.txt);;{tr('All files')} (*)"
        ):
            protect_inputs([path])
            run_task(self._widget, self._services, partial(read_pair_list, path), show)

    def save_pairing_list(self) -> None:
        matches = self.delivery.pairing.matches
        if path := dialogs.choose_destination(
            self._widget, tr("Save pairing list"), self._list_path or Path("pairs.csv")
        ):
            try:
                data = write_pair_list(matches, path.absolute().parent)
                write_safely(path, lambda draft: draft.write_bytes(data), may_replace=self._list_path)
            except InputError as error:
                dialogs.warn(self._widget, error)
            else:
                self._list_path = path
                self._services.show_status(tr("Saved “{name}”.", name=path.name))

    def _apply_read_options(self, pairs: Sequence[Pair], side: Side, options: ReadOptions, keeps_layout: bool) -> None:
        delivery, old = self.delivery, pairs[0].job().read_options(side)
        if options == old and len(pairs) == 1:
            return
        similar = delivery.similar_pairs(pairs[0], side) if len(pairs) == 1 and not keeps_layout else pairs
        if len({pair.side(side).path for pair in similar}) > 1 and len(pairs) == 1:
            question = tr("Read the {count:,} files of this kind in the same way?", count=len(similar))
            if (answer := dialogs.ask(self._widget, question, tr("All of them"), tr("Only this one"))) is None:
                return
            pairs = pairs if answer else similar

        def apply(found: dict[Path, list[Input]]) -> None:
            with delivery.history.step():
                delivery.set_options(pairs, side, options, found)
                if keeps_layout and options.layout:
                    delivery.add_layout(options.layout)

        # Other read options can split a file into different recordings, so the files are examined again.
        plain = replace(options, speakers=True, known_layouts=())
        listed = (pair.match and pair.match.input(side) for pair in pairs)
        items = [
            replace(item, options=plain)
            for item in listed
            if item and not item.source and item.path not in delivery.shared.withheld
        ]
        run_task(self._widget, self._services, partial(recordings_by_file, items), apply)
