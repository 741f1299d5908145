"""The menu bar, built from the commands that every tab shares and those of the current tab."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import get_args

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QMenuBar

from cpcer_desktop.gui.files.report_export import ReportExporter, ReportMetadataDialog, import_verdicts_from_table
from cpcer_desktop.gui.preferences import TEXT_SIZES, THEMES
from cpcer_desktop.gui.shell.workspace import TAB_TITLES, FileOpener, Workspace
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets.actions import MENU_TITLES, Command, MenuName, add_choices, add_commands, add_menu
from cpcer_desktop.gui.widgets.captions import Text, set_translated
from cpcer_desktop.gui.widgets.table_view import SORT_KEY
from cpcer_desktop.i18n import LANGUAGES, Message, current_language, tr

_MENU_BAR_TITLES: dict[MenuName, Message] = {
    "file": Message("&File"),
    "edit": Message("&Edit"),
    "view": Message("&View"),
    "review": Message("&Review"),
    "sound": Message("&Listen"),
    "help": Message("&Help"),
}


class Menus:
    """The menu bar. Each menu has the window's commands, followed by those of the current tab."""

    def __init__(self, bar: QMenuBar) -> None:
        self.menus: dict[MenuName, QMenu] = {name: add_menu(bar, title) for name, title in _MENU_BAR_TITLES.items()}
        export = self.menus["export"] = QMenu(bar)
        more = self.menus["more_exports"] = QMenu(export)
        set_translated(export, export.setTitle, MENU_TITLES["export"])
        set_translated(more, more.setTitle, MENU_TITLES["more_exports"])
        self._commands: dict[Tab | None, list[Command]] = {}
        self._tab_actions: dict[Tab, list[QAction]] = {}
        self._after_tabs: dict[MenuName, QAction] = {}

    def reserve_place_for_tabs(self) -> None:
        """Mark the current end of each menu as the place for tabs' commands, however late a tab is built."""
        self._after_tabs = {name: menu.addSeparator() for name, menu in self.menus.items()}

    def add(self, commands: Sequence[Command], tab: Tab | None = None) -> None:
        self._commands.setdefault(tab, []).extend(commands)
        for name in get_args(MenuName):
            if menu_commands := [command for command in commands if command.menu == name]:
                # The three main exports are one group, although the tab gives two of them.
                first = menu_commands[0]._replace(starts_group=name != "export")
                actions = add_commands(self.menus[name], [first, *menu_commands[1:]])
                if tab:
                    self.menus[name].insertActions(self._after_tabs[name], actions)
                    self._tab_actions.setdefault(tab, []).extend(actions)

    def show_for(self, tab: Tab) -> None:
        """Show only this tab's commands. Hidden actions have no shortcuts, so tabs may use the same keys."""
        for owner, actions in self._tab_actions.items():
            for action in actions:
                action.setVisible(owner is tab)
        for menu in self.menus.values():
            menu.menuAction().setVisible(any(item.isVisible() and not item.isSeparator() for item in menu.actions()))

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
            ]
        )
        menus.reserve_place_for_tabs()
        menus.menus["export"].addMenu(menus.menus["more_exports"])
        menus.menus["file"].addMenu(menus.menus["export"])
        menus.add([Command("file", Message("Quit"), window.close, ("Ctrl+Q",)), *self._review_commands()])
        self._add_appearance_menus()
        self._add_tab(workspace.tab)
        workspace.built.connect(self._add_tab)

    def _add_tab(self, tab: Tab) -> None:
        self._menus.add(tab.commands(), tab)
        self._menus.show_for(self._workspace.tab)

    def _file_commands(self, opener: FileOpener) -> list[Command]:
        workspace = self._workspace
        return [
            Command("file", Message("New work"), workspace.start_new_project, ("Ctrl+N",)),
            Command("file", Message("Open a work file…"), opener.choose_work_file, ("Ctrl+Alt+O",)),
            Command("file", Message("Save"), lambda: workspace.keeper.save(), ("Ctrl+S",)),
            Command("file", Message("Save the work as…"), lambda: workspace.keeper.save_as(), ("Ctrl+Shift+S",)),
            Command("file", Message("Load example"), workspace.load_example),
        ]

    def _edit_commands(self) -> list[Command]:
        return [
            Command("edit", Message("Undo"), partial(self._undo_or_redo, "undo"), ("Ctrl+Z",)),
            Command("edit", Message("Redo"), partial(self._undo_or_redo, "redo"), ("Ctrl+Y", "Ctrl+Shift+Z")),
            Command("edit", Message("Cut"), partial(_call_on_focused_widget, "cut"), ("Ctrl+X",), starts_group=True),
            Command("edit", Message("Copy"), partial(_call_on_focused_widget, "copy"), ("Ctrl+C",)),
            Command("edit", Message("Paste"), partial(_call_on_focused_widget, "paste"), ("Ctrl+V",)),
            Command("edit", Message("Copy the result as text"), self._copy_result, ("Ctrl+Shift+C",)),
            Command(
                "edit",
                Message("Scoring rules…"),
                partial(self._services.edit_rules, ""),
                ("Ctrl+,",),
                starts_group=True,
            ),
        ]

    def _view_commands(self) -> list[Command]:
        tabs = [
            Command("view", title, partial(self._workspace.tabs.setCurrentIndex, number), (f"Ctrl+{number + 1}",))
            for number, title in enumerate(TAB_TITLES)
        ]
        return [
            *tabs,
            Command(
                "view",
                Message("Larger text"),
                partial(self._change_text_size, 1),
                ("Ctrl++", "Ctrl+="),
                starts_group=True,
            ),
            Command("view", Message("Smaller text"), partial(self._change_text_size, -1), ("Ctrl+-",)),
            Command("view", Message("Normal text size"), partial(self._change_text_size, 0), ("Ctrl+0",)),
            Command("view", Message("Sort a table by the current column"), keys=(SORT_KEY,)),
        ]

    def _review_commands(self) -> list[Command]:
        def import_verdicts() -> None:
            import_verdicts_from_table(self._window, self._services, self._workspace.tab.project)

        def edit_metadata() -> None:
            ReportMetadataDialog(self._window, self._workspace.tab.project).open()

        return [
            Command("review", Message("Read verdicts from a table…"), import_verdicts, is_enabled=self._has_input),
            Command("review", Message("Reviewer and comment…"), edit_metadata),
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

    def _add_appearance_menus(self) -> None:
        preferences, menu = self._services.preferences, self._menus.menus["view"]
        menu.addSeparator()
        themes = add_menu(menu, Message("Theme"))
        add_choices(themes, THEMES, lambda: preferences.value.theme, lambda theme: preferences.change(theme=theme))
        # The title is in both languages, so that someone who reads only one can find the way back.
        languages = add_menu(menu, "언어 / Language")
        add_choices(languages, LANGUAGES, current_language, lambda language: preferences.change(language=language))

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
