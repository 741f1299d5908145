"""The menu bar, built from the commands that every tab shares and those of the current tab."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMainWindow

from cpcer_desktop.gui.files.report_export import ReportExporter, ReportMetadataDialog, import_verdicts_from_table
from cpcer_desktop.gui.preferences import TEXT_SIZES
from cpcer_desktop.gui.shell.appearance import AppearanceDialog
from cpcer_desktop.gui.shell.workspace import TAB_TITLES, FileOpener, Workspace
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets.actions import MENU_TITLES, Command, CommandMenu, MenuName, add_commands
from cpcer_desktop.gui.widgets.captions import Text
from cpcer_desktop.gui.widgets.table_view import SORT_KEY
from cpcer_desktop.i18n import Message, tr

_MENU_BAR_TITLES: dict[MenuName, Message] = {
    "file": Message("&File"),
    "edit": Message("&Edit"),
    "view": Message("&View"),
    "review": Message("&Review"),
    "help": Message("&Help"),
}
_FIRST_SECTION, _TAB_SECTION, _LAST_SECTION = range(3)


class Menus:
    """The menu bar. Each menu has the window's commands, around those of the current tab.

    Sound commands get only their keys here, because the player has its own buttons and menu.
    """

    def __init__(self, window: QMainWindow) -> None:
        self._window, bar = window, window.menuBar()
        titles = {name: title for name, title in (MENU_TITLES | _MENU_BAR_TITLES).items() if name != "sound"}
        self.menus: dict[MenuName, CommandMenu] = {
            name: CommandMenu(bar, title, window) for name, title in titles.items()
        }
        for name in _MENU_BAR_TITLES:
            bar.addMenu(self.menus[name])
        self._commands: dict[Tab | None, list[Command]] = {}
        self._tab_actions: dict[Tab, list[QAction]] = {}

    def add(self, commands: Sequence[Command], section: int, tab: Tab | None = None) -> None:
        self._commands.setdefault(tab, []).extend(commands)
        actions = add_commands(self._window, [command for command in commands if command.menu == "sound"])
        for name, menu in self.menus.items():
            if menu_commands := [command for command in commands if command.menu == name]:
                # The three main exports are one group, although the tab gives two of them.
                first = menu_commands[0]._replace(starts_group=name != "export")
                actions += menu.add([first, *menu_commands[1:]], section)
        if tab:
            self._tab_actions.setdefault(tab, []).extend(actions)

    def show_for(self, tab: Tab) -> None:
        """Show only this tab's commands. Hidden actions have no shortcuts, so tabs may use the same keys."""
        for owner, actions in self._tab_actions.items():
            for action in actions:
                action.setVisible(owner is tab)
        self.update_items()

    def update_items(self) -> None:
        for name in _MENU_BAR_TITLES:
            self.menus[name].menuAction().setVisible(self.menus[name].update_items())

    def sections(self, tabs: Mapping[Tab, Text]) -> Mapping[Text, list[Command]]:
        """Group the commands for the shortcut list: the first tab's by menu, then each other tab's extra commands."""
        first, *others = tabs
        usual = [*self._commands[None], *self._commands[first]]
        sections: dict[Text, list[Command]] = {
            title: [command for command in usual if command.menu == name] for name, title in MENU_TITLES.items()
        }
        for tab in others:
            known = {command.text for commands in sections.values() for command in commands}
            sections[tabs[tab]] = [command for command in self._commands[tab] if command.text not in known]
        return sections


class WindowCommands:
    """Fill the menus with the commands that are the same on every tab."""

    def __init__(
        self, window: QMainWindow, services: Services, workspace: Workspace, opener: FileOpener, menus: Menus
    ) -> None:
        self._window, self._services, self._workspace, self._menus = window, services, workspace, menus
        exporter = ReportExporter(window, services, lambda: workspace.tab)
        menus.add(
            [
                *self._file_commands(opener),
                *self._edit_commands(),
                *self._view_commands(),
                *self._help_commands(),
                *exporter.commands(),
            ],
            _FIRST_SECTION,
        )
        menus.menus["export"].add_submenu(menus.menus["more_exports"], _LAST_SECTION)
        menus.menus["file"].add_submenu(menus.menus["export"], _LAST_SECTION, self._has_input)
        quit_command = Command("file", Message("Quit"), window.close, ("Ctrl+Q",))
        menus.add([quit_command, *self._review_commands()], _LAST_SECTION)
        self._add_tab(workspace.tab)
        workspace.built.connect(self._add_tab)

    def _add_tab(self, tab: Tab) -> None:
        self._menus.add(tab.commands(), _TAB_SECTION, tab)
        self._menus.show_for(self._workspace.tab)

    def _file_commands(self, opener: FileOpener) -> list[Command]:
        workspace, saving = self._workspace, partial(Command, "file", is_listed=self._has_input)
        return [
            Command("file", Message("New work"), workspace.start_new_project, ("Ctrl+N",)),
            Command("file", Message("Open a work file…"), opener.choose_work_file, ("Ctrl+Alt+O",)),
            saving(Message("Save"), lambda: workspace.keeper.save(), ("Ctrl+S",)),
            saving(Message("Save the work as…"), lambda: workspace.keeper.save_as(), ("Ctrl+Shift+S",)),
            Command("file", Message("Load example"), workspace.load_example, is_listed=lambda: not self._has_input()),
        ]

    def _edit_commands(self) -> list[Command]:
        return [
            Command("edit", Message("Undo"), partial(self._undo_or_redo, "undo"), ("Ctrl+Z",)),
            Command("edit", Message("Redo"), partial(self._undo_or_redo, "redo"), ("Ctrl+Y", "Ctrl+Shift+Z")),
            Command("edit", Message("Cut"), partial(_call_on_focused_widget, "cut"), ("Ctrl+X",)).unlisted(),
            Command("edit", Message("Copy"), partial(_call_on_focused_widget, "copy"), ("Ctrl+C",)).unlisted(),
            Command("edit", Message("Paste"), partial(_call_on_focused_widget, "paste"), ("Ctrl+V",)).unlisted(),
            Command(
                "edit",
                Message("Copy the result as text"),
                self._copy_result,
                ("Ctrl+Shift+C",),
                is_listed=self._has_input,
            ),
            Command("edit", Message("Scoring rules…"), partial(self._services.edit_rules, ""), ("Ctrl+,",)).unlisted(),
        ]

    def _view_commands(self) -> list[Command]:
        def edit_appearance() -> None:
            AppearanceDialog(self._window, self._services.preferences).open()

        keys = [
            *(
                Command("view", title, partial(self._workspace.tabs.setCurrentIndex, number), (f"Ctrl+{number + 1}",))
                for number, title in enumerate(TAB_TITLES)
            ),
            Command("view", Message("Larger text"), partial(self._change_text_size, 1), ("Ctrl++", "Ctrl+=")),
            Command("view", Message("Smaller text"), partial(self._change_text_size, -1), ("Ctrl+-",)),
            Command("view", Message("Normal text size"), partial(self._change_text_size, 0), ("Ctrl+0",)),
            Command("view", Message("Sort a table by the current column"), keys=(SORT_KEY,)),
        ]
        # The title is in both languages, so that someone who reads only one can find the way back.
        appearance = Command("view", Message("Text size, theme, 언어 / Language…"), edit_appearance)
        return [appearance, *map(Command.unlisted, keys)]

    def _review_commands(self) -> list[Command]:
        def import_verdicts() -> None:
            import_verdicts_from_table(self._window, self._services, self._workspace.tab.project)

        def edit_metadata() -> None:
            ReportMetadataDialog(self._window, self._workspace.tab.project).open()

        command = partial(Command, "review", is_listed=self._has_input)
        return [
            command(Message("Read verdicts from a table…"), import_verdicts, is_enabled=self._has_input),
            command(Message("Reviewer and comment…"), edit_metadata),
        ]

    def _help_commands(self) -> list[Command]:
        def show_help() -> None:
            from cpcer_desktop.gui.shell import help_dialogs

            help_dialogs.open_help_dialog(self._window)

        def show_keys() -> None:
            from cpcer_desktop.gui.shell.help_dialogs import ShortcutsDialog

            tabs = {self._workspace.tab_at(number): title for number, title in enumerate(TAB_TITLES)}
            ShortcutsDialog(self._window, self._menus.sections(tabs)).show()

        def show_about() -> None:
            from cpcer_desktop.gui.shell.help_dialogs import AboutDialog

            AboutDialog(self._window).open()

        return [
            Command("help", Message("Help"), show_help, ("F1",)),
            Command("help", Message("Keyboard shortcuts"), show_keys, ("Ctrl+/",)),
            Command("help", Message("About cpcer-desktop"), show_about),
        ]

    def _has_input(self) -> bool:
        return not self._workspace.tab.is_empty()

    def _undo_or_redo(self, method: str) -> None:
        tab = self._workspace.tab
        tab.commit_input()
        focused = QApplication.focusWidget()
        is_editable = hasattr(focused, method) and not (focused and focused.property("readOnly"))
        getattr(focused if is_editable else tab.project.history, method)()

    def _copy_result(self) -> None:
        if lines := self._workspace.tab.result_lines():
            QApplication.clipboard().setText("".join(f"{line}\n" for line in lines))
        self._services.show_status(tr("The result was copied.") if lines else tr("There is no current result."))

    def _change_text_size(self, steps: int) -> None:
        preferences = self._services.preferences
        size = preferences.value.text_size + steps * TEXT_SIZES.step if steps else 100
        if size in TEXT_SIZES:
            preferences.change(text_size=size)


def _call_on_focused_widget(method: str) -> None:
    """Call the named method on the focused widget, if it has one."""
    if hasattr(focused := QApplication.focusWidget(), method):
        getattr(focused, method)()
