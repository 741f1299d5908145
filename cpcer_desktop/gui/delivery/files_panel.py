"""The table of a delivery's files, with its search box, filter, grouping menu and row actions."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.formats import AmbiguousColumnsError
from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.gui.delivery.file_listing import ROW_FILTERS, DeliveryRow, FileListing
from cpcer_desktop.gui.delivery.pairing_editor import PairingEditor
from cpcer_desktop.gui.files.input_files import ENCODING_ERROR_CODES, run_task
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command, add_action, add_commands, escape_mnemonics
from cpcer_desktop.gui.widgets.box_layouts import column, container, divider, row
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.gui.widgets.controls import ElidedLabel, combo, line_edit, menu_button, set_choices
from cpcer_desktop.gui.widgets.table_view import NarrowTable, Section
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_names import name_parts
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.totals import FOLDER, Grouping, grouping_by, grouping_of_sentences, label_columns
from cpcer_desktop.reports.wording import printable
from cpcer_desktop.scoring.problems import SIDE_NAMES, SIDES, Side, first_few

_MAX_NAMES_EXAMINED, _EXAMPLES, _MAX_NAME_PARTS = 300, 3, 6
Labels = Mapping[str, Mapping[str, str]]


def fill_grouping_menu(
    menu: QMenu,
    services: Services,
    get_project: Callable[[], Project],
    delivery: Callable[[], Delivery],
    sentence_labels: Callable[[], Labels | None] = lambda: None,
) -> None:
    """Refill the “Group by” menu each time it opens, from the delivery's file names or a test set's columns."""
    group = QActionGroup(menu)

    def fill() -> None:
        current_project, labels = get_project(), sentence_labels()
        menu.clear()
        choices = _file_groupings(delivery()) if labels is None else _sentence_groupings(labels)
        for text, grouping in choices.items():
            action = add_action(
                menu, escape_mnemonics(printable(text)), partial(current_project.set_grouping, grouping)
            )
            group.addAction(action).setCheckable(True)
            action.setChecked(grouping == current_project.grouping)
        if labels is None:
            menu.addSeparator()
            add_action(
                menu,
                tr("By an assignment sheet…"),
                partial(choose_assignment_sheet, menu.parentWidget() or menu, services, current_project),
            )

    menu.aboutToShow.connect(fill)


def _sentence_groupings(labels: Labels) -> dict[str, Grouping | None]:
    """Return the groupings by a test set's columns, leaving out columns whose values hardly repeat."""
    useful = [column for column, values in labels.items() if len(set(values.values())) <= max(len(values) // 2, 1)]
    return {tr("No groups"): None} | {
        tr("By “{column}”", column=name): grouping_of_sentences(name, labels) for name in useful
    }


def _file_groupings(delivery: Delivery) -> dict[str, Grouping | None]:
    hypotheses = delivery.pairing.hypotheses
    examined = hypotheses[:: len(hypotheses) // _MAX_NAMES_EXAMINED + 1]
    folders = [item.name.partition("/")[0] if "/" in item.name else item.path.parent.name for item in examined]
    choices = {tr("No groups"): None, tr("By folder: {examples}", examples=_examples(folders)): Grouping(FOLDER)}
    parts = list(
        zip_longest(*(name_parts(Path(f"{item.recording}.id") if item.recording else item.path) for item in examined))
    )
    for number, values in enumerate(parts[:_MAX_NAME_PARTS] if len(parts) > 1 else (), 1):
        distinct = set(values)
        is_serial = len(distinct) == len(values) and all(part and part.isdigit() for part in distinct)
        if len(examined) == len(hypotheses) and (len(distinct) == 1 or is_serial):
            continue  # This part would give a single group, or one group for each file.
        text = tr(
            "By part {number} of the name: {examples}", number=number, examples=_examples([*filter(None, values)])
        )
        choices[text] = Grouping(f"name:{number}")
    if delivery.grouping and delivery.grouping not in choices.values():
        choices[tr("By “{column}”", column=delivery.grouping.by)] = delivery.grouping
    return choices


def _examples(values: list[str]) -> str:
    distinct = list(dict.fromkeys(values))
    return first_few([value[:16] for value in distinct], _EXAMPLES)


def choose_assignment_sheet(parent: QWidget, services: Services, project: Project) -> None:
    """Ask for a table that assigns files to groups, and group the project by one of its columns."""

    def use(column: str) -> None:
        assert path
        run_task(parent, services, partial(grouping_by, column, path), project.set_grouping)

    def offer(columns: list[str]) -> None:
        if not columns:
            dialogs.warn(
                parent,
                tr("The sheet needs a header row, the files’ names in its first column, and a label beside them."),
            )
        elif (
            column := columns[0]
            if len(columns) == 1
            else dialogs.ask_choice(parent, tr("Group by which column?"), columns)
        ):
            use(column)

    if path := dialogs.choose_table(parent, tr("Assignment sheet")):
        protect_inputs([path])
        run_task(parent, services, partial(label_columns, path), offer)


_MAX_ROWS_INITIALLY_OPEN = 40
_SELECTING_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class FilesPanel(QWidget):
    """The table of paired files and their results. The owner places `tools` and `more` in a bar above it.

    `details_wanted` carries a list of pairs and the index of the one to open. `query_changed` asks for a new listing.
    """

    details_wanted = Signal(object, int)
    query_changed = Signal()

    def __init__(self, editor: PairingEditor, empty_hint: Text) -> None:
        super().__init__()
        self._editor, self._empty_hint = editor, empty_hint
        self.listing: FileListing | None = None
        self._is_open: dict[object, bool] = {}
        self._filters: dict[str, Text] = {}
        self.table = NarrowTable(Message("Files"), empty_hint, key=lambda row: row.key)
        self.table.allow_sorting()
        self.table.choice_columns = SIDES
        self.table.picked.connect(self._pick)
        self.search = line_edit(Message("Search by name"), lambda _: self.query_changed.emit())
        self.search.setMaximumWidth(160)
        self.filter = combo(Message("Status"), {"all": str(ROW_FILTERS["all"][0])}, lambda _: self.query_changed.emit())
        self.tools = container(row(self.search, self.filter))
        self.more, menu = menu_button(Message("Edit list"))
        self.shown_total = ElidedLabel("total")
        self._foot = container(column(divider(), row(self.shown_total, margins=(11, 6, 11, 2))))
        self._foot.hide()
        self.setLayout(column(self.table, self._foot, grows=self.table))
        self._add_menus(menu)

    @property
    def query(self) -> tuple[str, str]:
        """The search text and the key of the chosen filter."""
        return self.search.text(), self.filter.currentData()

    def reset(self) -> None:
        self.search.clear()
        self.filter.setCurrentIndex(0)
        self._is_open = {}

    def choose_filter(self, key: str) -> None:
        self.filter.setCurrentIndex(max(self.filter.findData(key), 0))
        self.query_changed.emit()

    def show_listing(self, listing: FileListing) -> None:
        self.listing, current = listing, self.filter.currentData()
        filters: dict[str, Text] = {
            key: f"{name} {listing.counts[key]:,}" if listing.rows else str(name)
            for key, (name, _) in ROW_FILTERS.items()
            if listing.counts[key] or key in ("all", current)
        }
        if filters != self._filters and not self.filter.view().isVisible():
            self._filters = filters
            set_choices(self.filter, filters, current)
        for widget in (self.tools, self.more):
            widget.setVisible(bool(listing.rows))
        self.shown_total.setText(listing.shown_total)
        self._foot.setVisible(bool(listing.shown_total))
        no_match = Message("No row matches the search and the filter.")
        self.table.empty_text = no_match if listing.rows else self._empty_hint
        self._show_rows()

    def pairs_in_order(self) -> list[Pair]:
        """Return the listed pairs that can be opened, in display order, including those in collapsed groups."""
        model = self.table.rows
        sections = model.sections.values()
        rows = [item for section in sections for item in model.sorted_items(section.items)] if sections else model.items
        return [item.pair for item in rows if item.pair and item.file_result.job.can_inspect]

    def select(self, pair: Pair) -> None:
        if rows := [number for number, item in enumerate(self.table.rows.items) if item.pair is pair]:
            self.table.select_rows(rows)
            self.table.scrollTo(self.table.currentIndex())

    def _add_menus(self, menu: QMenu) -> None:
        editor, on_rows = self._editor, partial(Command, "edit", is_enabled=self._selected_pairs)
        row_commands = [
            on_rows(Message("Open"), lambda: self._open(self.table.selected_items()[0])),
            on_rows(Message("Choose partner…"), lambda: editor.choose_counterpart(self._selected_pairs()[0]), ("F2",)),
            on_rows(Message("Unpair"), lambda: editor.unpair(self._selected_pairs())),
            on_rows(Message("Remove from the list"), lambda: editor.remove(self._selected_pairs()), ("Del",)),
            *(
                on_rows(Message("{side}: view as read", side=SIDE_NAMES[side]), partial(self._show_read_options, side))
                for side in SIDES
            ),
            Command("edit", Message("Copy rows"), self.table.copy),
        ]
        self.row_keys = [command._replace(run=None) for command in row_commands if command.keys]
        self._row_menu = QMenu(self)
        actions = add_commands(self._row_menu, row_commands)
        for action in actions:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addActions(actions)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(
            lambda position: self._row_menu.popup(self.table.viewport().mapToGlobal(position))
        )
        add_commands(menu, [command._replace(keys=()) for command in row_commands])
        has_rows = partial(Command, "file", is_enabled=lambda: editor.delivery.pairs)
        opening = Command("file", Message("Open pairing list…"), editor.open_pairing_list, starts_group=True)
        add_commands(menu, [opening, has_rows(Message("Save pairing list…"), editor.save_pairing_list)])

    def _show_rows(self) -> None:
        assert self.listing
        is_open = len(self.listing.shown) <= _MAX_ROWS_INITIALLY_OPEN or len(self.listing.groups) == 1
        sections = [Section(head, rows, self._is_open.get(head.key, is_open)) for head, rows in self.listing.groups]
        self.table.show_items(self.listing.columns, sections or self.listing.shown)

    def _pick(self, item: DeliveryRow, column_number: int) -> None:
        """Act on a click or Enter. With Ctrl or Shift, a click only selects."""
        if QGuiApplication.keyboardModifiers() & _SELECTING_MODIFIERS:
            return
        side = next((side for side in SIDES if side == self.table.rows.columns[column_number].key), None)
        if item.pair is None:
            self._toggle_group(item)
        elif side:
            self._editor.choose_counterpart(item.pair, side)
        else:
            self._open(item)

    def _toggle_group(self, item: DeliveryRow) -> None:
        for section in self.table.rows.sections.values():
            if section.heading is item:
                self._is_open[item.key] = not section.is_open
                self._show_rows()
                return

    def _selected_pairs(self) -> list[Pair]:
        """Return the selected pairs. A selected group heading stands for all of its files."""
        model = self.table.rows
        chosen = (
            model.sections[n].items if n in model.sections else [model.items[n]] for n in self.table.selected_rows()
        )
        return list(dict.fromkeys(item.pair for rows in chosen for item in rows))

    def _show_read_options(self, side: Side) -> None:
        if pairs := [pair for pair in self._selected_pairs() if pair.side(side).path]:
            self._editor.show_read_options(pairs, side)

    def _open(self, item: DeliveryRow) -> None:
        if item.pair is None or item.file_result is None:
            return
        job, error = item.file_result.job, item.file_result.error
        if not job.can_inspect:
            self._editor.choose_counterpart(item.pair)
        elif error and error.side and (isinstance(error, AmbiguousColumnsError) or error.code in ENCODING_ERROR_CODES):
            self._editor.show_read_options([item.pair], error.side)
        else:
            pairs: Sequence[Pair] = self.pairs_in_order()
            self.details_wanted.emit(pairs, pairs.index(item.pair))
