"""Declare commands, and turn them into menu items and keyboard shortcuts."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Literal, NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from cpcer_desktop.gui.widgets.captions import Text, set_translated
from cpcer_desktop.i18n import Message

MenuName = Literal["file", "export", "more_exports", "edit", "view", "review", "sound", "help"]
MENU_TITLES: dict[MenuName, Message] = {
    "file": Message("File"),
    "export": Message("Export"),
    "more_exports": Message("Other exports"),
    "edit": Message("Edit"),
    "view": Message("View"),
    "review": Message("Review"),
    "sound": Message("Player"),
    "help": Message("Help"),
}


class Command(NamedTuple):
    """A command, from which its menu item, its shortcuts and its line in the shortcut list are all made.

    Without `run` it only appears in the shortcut list, for keys that a widget handles itself; `keys` is then free text.
    `is_listed` says whether a `CommandMenu` shows it now. Its keys work either way.
    """

    menu: MenuName
    text: Text
    run: Callable[[], object] | None = None
    keys: tuple[str, ...] = ()
    is_enabled: Callable[[], object] = lambda: True
    is_checked: Callable[[], object] | None = None
    starts_group: bool = False
    current_text: Callable[[], Text] | None = None
    is_listed: Callable[[], object] = lambda: True

    def unlisted(self) -> "Command":
        """Return the command without a menu item, for one that has a button or a key that everyone knows."""
        return self._replace(is_listed=lambda: False)


def escape_mnemonics(text: str) -> str:
    """Double each ampersand, which a button or a menu would take for the mark of an access key."""
    return text.replace("&", "&&")


def add_action(
    owner: QWidget, text: Text, on_trigger: Callable[[], object], *keys: str | QKeySequence.StandardKey
) -> QAction:
    action = QAction(owner)
    set_translated(action, action.setText, text)
    action.setShortcuts([QKeySequence(key) for key in keys])
    action.triggered.connect(lambda: on_trigger())
    owner.addAction(action)
    return action


def add_menu(owner: QWidget, title: Text) -> QMenu:
    menu = QMenu(owner)
    set_translated(menu, menu.setTitle, title)
    owner.addAction(menu.menuAction())
    return menu


def add_choices(
    menu: QMenu, choices: Mapping[str, Text], current: Callable[[], str], on_choice: Callable[[str], object]
) -> None:
    """Add mutually exclusive items to a menu, checking the `current` one whenever the menu opens."""
    group = QActionGroup(menu)
    for key, text in choices.items():
        action = group.addAction(add_action(menu, text, partial(on_choice, key)))
        action.setCheckable(True)
        menu.aboutToShow.connect(lambda action=action, key=key: action.setChecked(key == current()))


def add_command(owner: QWidget, command: Command) -> QAction:
    """Add a command's action to a menu or widget.

    Its shortcuts check `is_enabled` when pressed. The action is greyed out only while its menu is open.
    """

    def run() -> None:
        if command.run and command.is_enabled():
            command.run()

    def show_state() -> None:
        action.setEnabled(bool(command.is_enabled()))
        action.setChecked(bool(command.is_checked and command.is_checked()))
        if command.current_text:
            action.setText(escape_mnemonics(str(command.current_text())))

    action = add_action(owner, command.text, run, *command.keys)
    action.setCheckable(command.is_checked is not None)
    if isinstance(owner, QMenu):
        owner.aboutToShow.connect(show_state)
        owner.aboutToHide.connect(lambda: action.setEnabled(True))
    return action


def add_commands(owner: QWidget, commands: Iterable[Command]) -> list[QAction]:
    """Add commands to a menu or a dialog, and return their actions with any separators."""
    actions = []
    for command in commands:
        if command.starts_group and isinstance(owner, QMenu):
            actions.append(owner.addSeparator())
        if command.run:
            actions.append(add_command(owner, command))
    return actions


class _MenuEntry(NamedTuple):
    section: int
    action: QAction
    is_listed: Callable[[], object]


class CommandMenu(QMenu):
    """A menu that lists only the commands that apply now.

    The window holds their keys, which therefore work while a command is not listed. Items are ordered by section.
    """

    def __init__(self, parent: QWidget, title: Text, window: QWidget) -> None:
        super().__init__(parent)
        set_translated(self, self.setTitle, title)
        self._window = window
        self._entries: list[_MenuEntry] = []
        self.aboutToShow.connect(self.update_items)

    def add(self, commands: Iterable[Command], section: int = 0) -> list[QAction]:
        """Add commands, and return their actions with any separators."""
        actions = []
        for command in commands:
            for action in add_commands(self, [command]):
                self._entries.append(_MenuEntry(section, action, command.is_listed))
                actions.append(action)
        self._window.addActions([action for action in actions if action.shortcuts()])
        return actions

    def add_submenu(
        self, menu: "CommandMenu", section: int = 0, is_listed: Callable[[], object] = lambda: True
    ) -> None:
        self._entries.append(_MenuEntry(section, self.addMenu(menu), lambda: is_listed() and menu.update_items()))

    def update_items(self) -> bool:
        """List the commands that apply now, and return whether there are any."""
        listed = [
            entry.action
            for entry in sorted(self._entries, key=lambda entry: entry.section)
            if entry.action.isVisible() and (entry.action.isSeparator() or entry.is_listed())
        ]
        if listed != self.actions():
            for action in self.actions():
                self.removeAction(action)
            self.addActions(listed)
        return not all(action.isSeparator() for action in listed)
