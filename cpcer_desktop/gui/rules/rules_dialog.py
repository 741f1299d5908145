"""The dialog with all the scoring rules, and the list of rules saved under a name.

Named rules are files in a folder beside the settings, so they can be passed on to other people.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QScrollArea, QWidget

from cpcer_desktop.formats.safe_write import write_failure_message
from cpcer_desktop.gui.rules.option_fields import ListField, OptionField, make_option_field
from cpcer_desktop.gui.rules.rules_binding import RulesBinding
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.actions import Command, add_commands
from cpcer_desktop.gui.widgets.box_layouts import DIALOG_MARGINS, Card, column, container, row
from cpcer_desktop.gui.widgets.captions import Text, set_accessible_name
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
from cpcer_desktop.scoring.problems import InputError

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


_LEFT_SECTIONS = "tokens", "notation", "timing"
_RIGHT_SECTIONS = "contract", "scope"
_LINE_HEIGHT, _SCROLL_BAR, _DETAIL_COLUMNS = 22, 12, 2


class RulesDialog(Dialog):
    """The dialog with every scoring option. Each change applies at once and can be undone in the main window.

    `kept` holds the lists that are switched off.
    """

    def __init__(self, parent: QWidget, services: Services, binding: RulesBinding, kept: dict[str, Any]) -> None:
        super().__init__(parent, Message("Scoring rules"), (900, 540))
        self._binding, self._kept = binding, kept
        self.fields: dict[str, OptionField] = {}
        self.named = SavedRulesBar(services, binding)
        self.help = label(
            Message(
                "Changes apply at once, and to new work. To reuse terms and equivalents, save the rules to the list."
            ),
            "small",
            wrap=True,
        )
        halves = row(spacing=11)
        for share, sections in ((9, _LEFT_SECTIONS), (10, _RIGHT_SECTIONS)):
            halves.addLayout(column(*map(self._section, sections), spacing=9), share)
        body = QScrollArea(widgetResizable=True)
        body.setWidget(container(column(self._guideline_section(), halves, spacing=9)))
        body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        set_accessible_name(body, Message("Scoring rules"))
        foot = row(self.help, button(Message("Close"), self.reject), spacing=16, grows=self.help)
        self.setLayout(column(self.named, body, foot, margins=DIALOG_MARGINS, spacing=10, grows=body))
        wanted = halves.sizeHint().width() + _SCROLL_BAR + 2 * DIALOG_MARGINS[0]
        self.resize(max(self.width(), min(wanted, self.screen().availableGeometry().width())), self.height())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._show_help_for_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Enter and isinstance(watched, OptionField):
            self.help.setText(str(watched.option.help))
        return False

    def _show_help_for_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        for field in self.fields.values():
            if focused and field.isAncestorOf(focused):
                self.help.setText(str(field.option.help))

    def _section(self, key: Any) -> Card:
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        options = [option for option in OPTIONS.values() if option.section == key]
        for line, option in enumerate(_options_starting_a_line(options)):
            field = self._field(option)
            beside = [self._field(other) for other in options if other.needs == option.key]
            controls = row(field, *beside, spacing=10) if option.kind == "percent" else row(field, *beside, None)
            grid.setRowMinimumHeight(line, _LINE_HEIGHT)
            if field.has_own_label:
                grid.addLayout(controls, line, 0, 1, 2)
            else:
                grid.addWidget(label(option.label, "muted"), line, 0)
                grid.addLayout(controls, line, 1)
        return Card(column(label(SECTIONS[key], "heading"), grid, None, margins=(14, 9, 12, 9), spacing=5))

    def _guideline_section(self) -> Card:
        """Return the choice of a guideline, with its details folded away."""
        choice, *details = (option for option in OPTIONS.values() if option.section == "guideline")
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(5)
        for number, option in enumerate(details):
            field = self._field(option)
            caption = [] if field.has_own_label else [label(option.label, "muted")]
            grid.addLayout(row(*caption, field, None, spacing=12), *divmod(number, _DETAIL_COLUMNS))
        self.guideline_details = container(grid)
        self.guideline_details.hide()
        self.details_button = button(Message("Show details"), self._toggle_details, "link")
        heading = row(label(choice.label, "heading"), self._field(choice), self.details_button, None, spacing=12)
        return Card(column(heading, self.guideline_details, margins=(14, 9, 12, 9), spacing=7))

    def _toggle_details(self) -> None:
        is_shown = self.guideline_details.isHidden()
        self.guideline_details.setVisible(is_shown)
        self.details_button.setText(tr("Hide details") if is_shown else tr("Show details"))

    def _field(self, option: Option) -> OptionField:
        field = self.fields[option.key] = make_option_field(self._binding, option)
        if isinstance(field, ListField):
            field.kept = self._kept
        field.installEventFilter(self)
        return field


def _options_starting_a_line(options: Sequence[Option]) -> list[Option]:
    """Return the options that start a line. A dependent option sits beside its switch, and both limits share one."""
    limits = [option for option in options if option.kind == "percent"]
    return [option for option in options if not option.needs and option not in limits[1:]]
