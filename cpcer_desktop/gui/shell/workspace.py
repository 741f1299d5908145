"""Hold the tabs with their projects, and send opened or dropped files to the tab where they belong."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from cpcer_desktop.formats.safe_write import real_path
from cpcer_desktop.gui.background.wait_dialog import WaitDialog
from cpcer_desktop.gui.files.input_files import route_test_set, side_from_file_name
from cpcer_desktop.gui.files.project_keeper import ProjectKeeper
from cpcer_desktop.gui.pair.pair_tab import PairTab
from cpcer_desktop.gui.rules.rules_binding import RulesBinding
from cpcer_desktop.gui.tab import Services, Tab
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.gui.widgets.controls import tab_bar_with_titles
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project import options
from cpcer_desktop.project.base import Project
from cpcer_desktop.project.file_names import WORK_FILE_SUFFIX
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.scoring.problems import SIDES, Side

if TYPE_CHECKING:
    from cpcer_desktop.gui.compare.compare_tab import CompareTab
    from cpcer_desktop.gui.delivery.delivery_tab import DeliveryTab
    from cpcer_desktop.project.storage.work_file import WorkFile

TAB_TITLES = Message("One pair"), Message("Many pairs"), Message("Compare")
_AnyTab = TypeVar("_AnyTab", bound=Tab)


class Workspace(QObject):
    """The tabs, each with its project and that project's keeper.

    `changed` fires when anything that the window shows of the current tab changes. A tab is imported and built on first
    use, so that the window opens quickly, and `built` then carries it.
    """

    changed = Signal()
    built = Signal(object)

    def __init__(self, window: QWidget, services: Services) -> None:
        super().__init__(window)
        self._services = services
        self.pages, self.tabs = QStackedWidget(), tab_bar_with_titles(Message("Tasks"), TAB_TITLES)
        self.tabs.setProperty("role", "main")
        self.keepers: dict[Tab, ProjectKeeper] = {}
        self._tab_indexes: dict[Tab, int] = {}
        self.pair = self._add_tab(0, PairTab(services))
        self.tab: Tab = self.pair
        self.rules = RulesBinding(
            self, lambda: self.tab.project.rules, self._set_rules, lambda: self.keeper.switched_off_lists
        )
        self._shown_rules = self.tab.project.rules
        self.tabs.currentChanged.connect(self._enter_tab)

    @cached_property
    def delivery(self) -> "DeliveryTab":
        from cpcer_desktop.gui.delivery.delivery_tab import DeliveryTab

        return self._add_tab(1, DeliveryTab(self._services))

    @cached_property
    def compare(self) -> "CompareTab":
        from cpcer_desktop.gui.compare.compare_tab import CompareTab

        return self._add_tab(2, CompareTab(self._services))

    def tab_at(self, number: int) -> Tab:
        return self.pair if number == 0 else self.delivery if number == 1 else self.compare

    @property
    def keeper(self) -> ProjectKeeper:
        return self.keepers[self.tab]

    def show_tab(self, tab: Tab) -> None:
        self.tabs.setCurrentIndex(self._tab_indexes[tab])

    def start_new_project(self) -> None:
        self.start_project(self.tab.new_project(self._services.preferences.rules))

    def load_example(self) -> None:
        self.start_project(self.tab.example())

    def start_project(self, project: Project, file: "WorkFile | None" = None) -> bool:
        """Show a project on the tab for its kind. Return false if the user chooses to keep what is there."""
        tabs = chain([*self.keepers], map(self.tab_at, range(len(TAB_TITLES))))
        self.show_tab(next(tab for tab in tabs if type(tab.project) is type(project)))
        if may_replace := self.keeper.may_discard(successor=project):
            self.keeper.show_project(project, file)
            self.tab.take_focus()
        elif file:
            file.close()
        return may_replace

    def may_close(self) -> bool:
        """Ask about each tab's unsaved changes, showing that tab, and return whether the window may close."""
        return all(keeper.may_discard(partial(self.show_tab, tab)) for tab, keeper in self.keepers.items())

    def close_down(self) -> None:
        for tab, keeper in self.keepers.items():
            tab.close_down()
            keeper.close_down()

    def _add_tab(self, number: int, tab: _AnyTab) -> _AnyTab:
        self._tab_indexes[tab], self.keepers[tab] = number, ProjectKeeper(tab, self._services)
        self.pages.addWidget(tab)
        tab.changed.connect(partial(self._on_tab_changed, tab))
        self.keepers[tab].changed.connect(partial(self._on_tab_changed, tab))
        self.built.emit(tab)
        return tab

    def _set_rules(self, rules: Rules) -> None:
        self.tab.commit_input()
        self.tab.project.set_rules(rules)

    def _enter_tab(self, number: int) -> None:
        self.tab = tab = self.tab_at(number)
        self.pages.setCurrentWidget(tab)
        if tab.is_empty() and not (tab.project.history.can_undo or self.keeper.path):
            self.keeper.follow_preferences()
        if not self.tabs.hasFocus():
            tab.take_focus()
        self._on_tab_changed(tab)

    def _on_tab_changed(self, tab: Tab) -> None:
        if tab is self.tab:
            if tab.project.rules is not self._shown_rules:
                self._shown_rules = tab.project.rules
                self.rules.changed.emit()
            self.changed.emit()


_ROLE_ORDER = "ref", None, "hyp"


class FileOpener:
    """Send files to the tab where they belong, wherever they were dropped or named."""

    def __init__(self, window: QWidget, services: Services, workspace: Workspace) -> None:
        self._window, self._services, self._workspace = window, services, workspace

    def choose_work_file(self) -> None:
        filters = f"{tr('Work files')} (*{WORK_FILE_SUFFIX});;{tr('All files')} (*)"
        if path := dialogs.choose_file(self._window, tr("Open a work file"), filters):
            self.open_work_file(path)

    def open_work_file(self, path: Path) -> None:
        """Open a work file. The displayed project is replaced only after the file has been read."""
        for tab, keeper in self._workspace.keepers.items():
            if keeper.file and not keeper.file.problem and real_path(keeper.file.path) == real_path(path):
                self._workspace.show_tab(tab)
                return
        from cpcer_desktop.project.storage.work_file import WorkFile

        waiting = WaitDialog(self._window, Message("Opening “{name}”…", name=path.name))
        if file := waiting.run_in_thread(partial(WorkFile.open, path.absolute())):
            self._workspace.start_project(file.project, file)

    def open_arguments(self, paths: Sequence[Path]) -> None:
        """Open the paths from the command line, where two paths are a reference and a hypothesis."""
        has_work_or_rules_file = any(
            path.suffix.lower() in (WORK_FILE_SUFFIX, options.RULES_FILE_SUFFIX) for path in paths
        )
        if any(path.is_dir() for path in paths) and not has_work_or_rules_file:
            self.open_many({side: [path] for side, path in zip(SIDES, paths, strict=False)})
        elif has_work_or_rules_file or len(paths) < len(SIDES):
            self.open_dropped(paths)
        else:
            self._workspace.pair.open_paths(paths)

    def open_dropped(self, paths: Sequence[Path]) -> None:
        """Open dropped paths: a work file, a rules file, a test set, or transcripts for the current tab."""
        work_files, rules = (
            [path for path in paths if path.suffix.lower() == suffix]
            for suffix in (WORK_FILE_SUFFIX, options.RULES_FILE_SUFFIX)
        )
        for path in work_files[:1]:
            self.open_work_file(path)
        for path in rules[:1]:
            from cpcer_desktop.gui.rules.rules_dialog import use_rules_file

            if use_rules_file(self._window, self._workspace.rules, path):
                self._services.show_status(
                    tr("The rules “{name}” are now in use.", name=self._workspace.rules.rules.name)
                )
        if max(len(work_files), len(rules)) > 1:
            self._services.show_status(
                tr("Only the first of them was opened: “{name}”.", name=(work_files or rules)[0].name)
            )
        others = [path for path in paths if path not in work_files and path not in rules]
        others.sort(key=lambda path: _ROLE_ORDER.index(side_from_file_name(path)))
        if others:
            self._route_test_set(others, partial(self._workspace.tab.open_paths, others))

    def open_many(self, paths: Mapping[Side, Sequence[Path]]) -> None:
        """Add each side's files and folders to the “Many pairs” tab, unless they include a test set."""

        def add() -> None:
            self._workspace.show_tab(self._workspace.delivery)
            if paths.get("ref") == paths.get("hyp"):
                self._workspace.delivery.open_paths(paths["ref"])
            else:
                self._workspace.delivery.intake.add(paths)

        self._route_test_set(list(dict.fromkeys(path for side_paths in paths.values() for path in side_paths)), add)

    def _route_test_set(self, paths: Sequence[Path], otherwise: Callable[[], object]) -> None:
        """Open a test set as a comparison if it has several result columns, or as a pair if it has one.

        If the paths include no test set, call `otherwise`.
        """

        def route(path: Path, results: int) -> None:
            tab = self._workspace.compare if results > 1 else self._workspace.pair
            self._workspace.show_tab(tab)
            tab.open_paths([path])

        route_test_set(self._window, self._services, paths, route, otherwise)
