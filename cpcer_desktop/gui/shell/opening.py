"""Taking files to the tab that they belong on, wherever they were dropped."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cpcer_desktop.core.problems import SIDES, Side
from cpcer_desktop.gui.files.adding import role_of, unless_test_set
from cpcer_desktop.gui.files.waiting import Waiting
from cpcer_desktop.gui.shell.workspace import Workspace
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.system.saving import real_path
from cpcer_desktop.work import rules_file
from cpcer_desktop.work.storage import SUFFIX

_ROLE_ORDER = "ref", None, "hyp"


class Opener:
    def __init__(self, window: QWidget, services: Services, workspace: Workspace) -> None:
        self._window, self._services, self._workspace = window, services, workspace

    def choose_work_file(self) -> None:
        filters = f"{tr('Work files')} (*{SUFFIX});;{tr('All files')} (*)"
        if path := dialogs.choose_file(self._window, tr("Open a work file"), filters):
            self.open_work_file(path)

    def open_work_file(self, path: Path) -> None:
        """What is on show goes only once the file has opened."""
        for tab, keeper in self._workspace.keepers.items():
            if keeper.file and not keeper.file.problem and real_path(keeper.file.path) == real_path(path):
                self._workspace.show_tab(tab)
                return
        from cpcer_desktop.work.storage.work_file import WorkFile

        waiting = Waiting(self._window, Message("Opening “{name}”…", name=path.name))
        if file := waiting.in_thread(partial(WorkFile.open, path.absolute())):
            self._workspace.start_work(file.work, file)

    def open_arguments(self, paths: Sequence[Path]) -> None:
        """From the command line, where two are a reference and a hypothesis."""
        is_ours = any(path.suffix.lower() in (SUFFIX, rules_file.SUFFIX) for path in paths)
        if any(path.is_dir() for path in paths) and not is_ours:
            self.open_many({side: [path] for side, path in zip(SIDES, paths, strict=False)})
        elif is_ours or len(paths) < len(SIDES):
            self.open_dropped(paths)
        else:
            self._workspace.pair.take_paths(paths)

    def open_dropped(self, paths: Sequence[Path]) -> None:
        works, rules = ([path for path in paths if path.suffix.lower() == own] for own in (SUFFIX, rules_file.SUFFIX))
        for path in works[:1]:
            self.open_work_file(path)
        for path in rules[:1]:
            from cpcer_desktop.gui.rules.named import use_rules_file

            if use_rules_file(self._window, self._workspace.rules, path):
                self._services.say(tr("The rules “{name}” are now in use.", name=self._workspace.rules.rules.name))
        if max(len(works), len(rules)) > 1:
            self._services.say(tr("Only the first of them was opened: “{name}”.", name=(works or rules)[0].name))
        others = [path for path in paths if path not in works and path not in rules]
        others.sort(key=lambda path: _ROLE_ORDER.index(role_of(path)))
        if others:
            self._unless_test_set(others, partial(self._workspace.tab.take_paths, others))

    def open_many(self, paths: Mapping[Side, Sequence[Path]]) -> None:
        def add() -> None:
            self._workspace.show_tab(self._workspace.delivery)
            if paths.get("ref") == paths.get("hyp"):
                self._workspace.delivery.take_paths(paths["ref"])
            else:
                self._workspace.delivery.intake.add(paths)

        self._unless_test_set(list(dict.fromkeys(path for own in paths.values() for path in own)), add)

    def _unless_test_set(self, paths: Sequence[Path], otherwise: Callable[[], object]) -> None:
        """One table with several engines' results is a comparison, and with one engine's a pair."""

        def route(path: Path, results: int) -> None:
            tab = self._workspace.compare if results > 1 else self._workspace.pair
            self._workspace.show_tab(tab)
            tab.take_paths([path])

        unless_test_set(self._window, self._services, paths, route, otherwise)
