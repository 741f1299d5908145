"""The dialog with all the scoring rules, and the list of rules saved under a name.

Named rules are files in a folder beside the settings, so they can be passed on to other people.
"""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication, QGridLayout, QScrollArea, QWidget

from cpcer_desktop.formats.safe_write import write_failure_message
from cpcer_desktop.gui.rules.option_fields import OptionField, make_option_field
from cpcer_desktop.gui.rules.rules_binding import RulesBinding
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command, add_commands
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, Card, column, container, row
from cpcer_desktop.gui.widgets.captions import Text, set_accessible_name
from cpcer_desktop.gui.widgets.composition import commit_composition
from cpcer_desktop.gui.widgets.controls import ElidedLabel, button, combo, label, menu_button, set_choices
from cpcer_desktop.gui.widgets.dialogs import Dialog
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.options import (
    DEFAULT_RULES,
    OPTIONS,
    RULES_FILE_SUFFIX,
    SECTIONS,
    Option,
    read_rules,
    write_rules,
)
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.reports.wording import printable, problem_text
from cpcer_desktop.scoring.problems import InputError, first_few

_IN_USE, _USER_DEFAULTS = "in use", "own"


def use_rules_file(parent: QWidget, binding: RulesBinding, path: Path) -> bool:
    """Switch to the rules in a file. Show the error and return false if it cannot be read."""
    try:
        binding.adopt(read_rules(path))
    except InputError as error:
        dialogs.warn(parent, problem_text(error))
        return False
    return True


def save_named_rules(parent: QWidget, folder: Path, rules: Rules) -> str | None:
    """Ask for a name and save the rules in `folder`. Return the name, or `None` if they were not saved."""
    question = Message("A name for these rules, such as the client’s:")
    if not (name := dialogs.ask_text(parent, Message("Scoring rules"), question, rules.base_name)):
        return None
    path = folder / (dialogs.safe_file_name(name) + RULES_FILE_SUFFIX)
    if path.exists() and dialogs.ask(parent, tr("“{name}” exists. Replace it?", name=name), tr("Replace")) is None:
        return None
    return name if _write_rules_or_warn(parent, replace(rules, name=name), path, makes_folder=True) else None


def _write_rules_or_warn(parent: QWidget, rules: Rules, path: Path, makes_folder: bool = False) -> bool:
    try:
        if makes_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        write_rules(rules, path)
    except (InputError, OSError) as error:
        dialogs.warn(parent, write_failure_message(path, error) if isinstance(error, OSError) else error)
        return False
    return True


class SavedRulesBar(QWidget):
    """The row for choosing, saving and removing named rules, such as a client's."""

    def __init__(self, services: Services, binding: RulesBinding) -> None:
        super().__init__()
        self._preferences, self._binding = services.preferences, binding
        self._folder = services.preferences.rules_folder
        self.choice, self.status = combo(Message("Saved rules"), {}, self._choose), ElidedLabel("small")
        self.choice.setMinimumWidth(220)
        self.choice.setMaximumWidth(340)
        self.keep = button(Message("Save to the list…"), self._save_to_list)
        self.keep.setEnabled(self._folder is not None)
        more, menu = menu_button(Message("More"))
        commands = [
            Command("edit", Message("Open a rules file…"), self._open),
            Command("edit", Message("Save as a file to pass on…"), self._save_as_file),
            Command(
                "edit", Message("Remove from the list"), self._remove, is_enabled=self._current_file, starts_group=True
            ),
            Command("edit", Message("Back to the defaults"), lambda: binding.put(DEFAULT_RULES)),
        ]
        add_commands(menu, commands)
        self.setLayout(
            row(label(Message("Saved rules"), "muted"), self.choice, self.keep, more, 6, self.status, grows=self.status)
        )
        binding.changed.connect(self._show)
        self._show()

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob(f"*{RULES_FILE_SUFFIX}")) if self._folder else []

    def _current_file(self) -> Path | None:
        stem = dialogs.safe_file_name(self._binding.rules.name)
        return next((file for file in self._files() if file.stem == stem and self._binding.rules.name), None)

    def _show(self) -> None:
        name, listed = self._binding.rules.name, self._current_file()
        choices: dict[str, Text] = {_USER_DEFAULTS: tr("My own settings")}
        choices |= {str(file): printable(file.stem) for file in self._files()}
        if name and not listed:
            choices[_IN_USE] = printable(name)
        set_choices(self.choice, choices, str(listed) if listed else _IN_USE if name else _USER_DEFAULTS)
        self.status.setText(tr("Not in the list yet.") if name and not listed else "")

    def _choose(self, key: str) -> None:
        if key == _USER_DEFAULTS and self._binding.rules.name:
            self._binding.adopt(self._preferences.rules)
        elif key not in (_USER_DEFAULTS, _IN_USE):
            use_rules_file(self, self._binding, Path(key))
        self._show()

    def _open(self) -> None:
        if path := dialogs.choose_file(
            self, tr("Scoring rules"), f"{tr('Scoring rules')} (*{RULES_FILE_SUFFIX});;{tr('All files')} (*)"
        ):
            use_rules_file(self, self._binding, path)

    def _save_to_list(self) -> None:
        if self._folder and (name := save_named_rules(self, self._folder, self._binding.rules)):
            self._binding.put(replace(self._binding.rules, name=name))
            self._show()

    def _save_as_file(self) -> None:
        name = self._binding.rules.base_name
        suggestion = Path(dialogs.safe_file_name(name or tr("Scoring rules")) + RULES_FILE_SUFFIX)
        path = dialogs.choose_destination(self, tr("Scoring rules"), suggestion)
        if path and _write_rules_or_warn(
            self, replace(self._binding.rules, name=name if path.name == suggestion.name else path.stem), path
        ):
            self.status.setText(printable(tr("Saved “{name}”.", name=path.name)))

    def _remove(self) -> None:
        path = self._current_file()
        if path and dialogs.ask(self, tr("Remove “{name}” from the list?", name=path.stem), tr("Remove")) == 0:
            try:
                path.unlink()
            except OSError as error:
                dialogs.warn(self, write_failure_message(path, error))
            self._show()


_MAIN_LINES = ("unit",), ("normalization",), ("drop_fillers", "fillers"), ("threshold",), ("guideline",)
_MAIN_OPTIONS = {*chain(*_MAIN_LINES), "min_accuracy"}
_LEFT_SECTIONS = "notation", "timing", "scope"
_RIGHT_SECTIONS = "contract", "guideline"
_FOLDED_SIZE, _UNFOLDED_SIZE = (660, 380), (900, 640)
_LINE_HEIGHT, _SCROLL_BAR, _TITLE_BAR, _NAMED_OPTIONS = 22, 12, 32, 3


class RulesDialog(Dialog):
    """The main scoring options, with the rest folded away.

    Each change applies at once and can be undone in the main window.
    """

    def __init__(self, parent: QWidget, services: Services, binding: RulesBinding) -> None:
        super().__init__(parent, Message("Scoring rules"), _FOLDED_SIZE)
        self._binding = binding
        self.fields: dict[str, OptionField] = {}
        self.named = SavedRulesBar(services, binding)
        self.help = label(
            Message(
                "Changes apply at once, and to new work. To reuse terms and equivalents, save the rules to the list."
            ),
            "small",
            wrap=True,
        )
        self.help.setMinimumHeight(2 * self.help.fontMetrics().height())  # A longer text must not move the options.
        main = self._main_section()
        self.fold_button = button(Message("Show all rules"), lambda: self.set_unfolded(self.others.isHidden()), "link")
        self.folded_summary = ElidedLabel("small")
        halves = [
            column(*map(self._section, sections), None, spacing=9) for sections in (_LEFT_SECTIONS, _RIGHT_SECTIONS)
        ]
        self.others = container(row(*halves, spacing=11))
        self.others.hide()
        folding = row(self.fold_button, self.folded_summary, grows=self.folded_summary)
        self._body = body = QScrollArea(widgetResizable=True)
        body.setWidget(container(column(main, folding, self.others, None, spacing=6)))
        body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_accessible_name(body, Message("Scoring rules"))
        foot = row(self.help, button(Message("Close"), self.reject), spacing=16, grows=self.help)
        self.setLayout(column(self.named, body, foot, margins=DIALOG_MARGINS, spacing=10, grows=body))
        binding.changed.connect(self._name_folded_options)
        self._name_folded_options()
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._show_help_for_focus)

    def go_to(self, key: str) -> None:
        """Put the focus on an option, unfolding it if necessary."""
        if key not in _MAIN_OPTIONS:
            self.set_unfolded(True)
        self.fields[key].setFocus()
        QTimer.singleShot(0, self, lambda: self._body.ensureWidgetVisible(self.fields[key]))

    def set_unfolded(self, is_unfolded: bool) -> None:
        """Show or hide the other options, and resize the dialog within the screen."""
        self.others.setVisible(is_unfolded)
        self.fold_button.setText(tr("Show the main rules only") if is_unfolded else tr("Show all rules"))
        room = self.screen().availableGeometry().adjusted(0, _TITLE_BAR, 0, 0)
        size = QSize(*(_UNFOLDED_SIZE if is_unfolded else _FOLDED_SIZE))
        if is_unfolded:
            size.setWidth(max(size.width(), self.others.sizeHint().width() + _SCROLL_BAR + 2 * DIALOG_MARGINS[0]))
        place = QRect(QPoint(), size.boundedTo(room.size()))
        place.moveCenter(room.center())
        self.setGeometry(place)
        scroll_bar = self._body.verticalScrollBar()
        if is_unfolded and place.height() < size.height():
            QTimer.singleShot(0, self, lambda: scroll_bar.setValue(self.fold_button.y()))

    def done(self, result: int) -> None:
        commit_composition()
        super().done(result)

    def _name_folded_options(self) -> None:
        """Name the folded options that change a result. A guideline's details go with the guideline."""
        names = [
            str(option.label)
            for option in OPTIONS.values()
            if option.key not in _MAIN_OPTIONS and option.section != "guideline" and option.is_set(self._binding.rules)
        ]
        self.folded_summary.setText(
            tr("Also in force: {rules}", rules=first_few(names, _NAMED_OPTIONS)) if names else ""
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Enter and isinstance(watched, OptionField):
            self.help.setText(str(watched.option.help))
        return False

    def _show_help_for_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        for field in self.fields.values():
            if focused and field.isAncestorOf(focused):
                self.help.setText(str(field.option.help))

    def _main_section(self) -> Card:
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(6)
        grid.setColumnStretch(1, 1)
        for line, keys in enumerate(_MAIN_LINES):
            *switch, field = (self._field(OPTIONS[key]) for key in keys)
            is_limit = field.option.kind == "percent"
            caption = Message("Pass mark") if is_limit else field.option.label
            grid.addWidget(switch[0] if switch else label(caption, "muted"), line, 0)
            grid.addLayout(row(field) if switch or is_limit else row(field, None), line, 1)
        return Card(column(grid, margins=(14, 9, 12, 9)))

    def _section(self, key: Any) -> Card:
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        options = [option for option in OPTIONS.values() if option.section == key and option.key not in _MAIN_OPTIONS]
        for line, option in enumerate(option for option in options if not option.needs):
            field = self._field(option)
            beside = [self._field(other) for other in options if other.needs == option.key]
            controls = row(field, *beside, None)
            grid.setRowMinimumHeight(line, _LINE_HEIGHT)
            if field.has_own_label:
                grid.addLayout(controls, line, 0, 1, 2)
            else:
                grid.addWidget(label(option.label, "muted"), line, 0)
                grid.addLayout(controls, line, 1)
        return Card(column(label(SECTIONS[key], "heading"), grid, None, margins=(14, 9, 12, 9), spacing=5))

    def _field(self, option: Option) -> OptionField:
        field = self.fields[option.key] = make_option_field(self._binding, option)
        field.installEventFilter(self)
        return field
