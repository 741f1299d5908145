"""The main window: the tabs, the rules bar above them and the status line below."""

import gc
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from cpcer_desktop.gui.background.runners import make_runner
from cpcer_desktop.gui.pair.pair_tab import PairTab
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.rules.rules_bar import RulesBar
from cpcer_desktop.gui.shell.appearance import apply_appearance
from cpcer_desktop.gui.shell.menus import Menus, WindowCommands
from cpcer_desktop.gui.shell.recent_files import RecentFilesRow
from cpcer_desktop.gui.shell.workspace import FileOpener, Workspace
from cpcer_desktop.gui.sound.recording_analyzer import RecordingAnalyzer
from cpcer_desktop.gui.tab import Services
from cpcer_desktop.gui.widgets.banner import Banner, Problem, SaveOffer
from cpcer_desktop.gui.widgets.box_layouts import column, container, is_short_window, row, set_visible
from cpcer_desktop.gui.widgets.captions import restyle, set_style_flag
from cpcer_desktop.gui.widgets.controls import ElidedLabel, StatusLabel, button
from cpcer_desktop.gui.widgets.dialogs import APPLICATION_NAME, local_paths
from cpcer_desktop.gui.widgets.theme import has_hangul_font
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.reports import wording

if TYPE_CHECKING:
    from cpcer_desktop.gui.compare.compare_tab import CompareTab
    from cpcer_desktop.gui.delivery.delivery_tab import DeliveryTab

_COLLECT_EVERY_MS, _YOUNG_OBJECTS, _LARGE_RESULT_OBJECTS = 100, 5000, 20_000
_FOOTER_GAP = 20


class GarbageCollector(QObject):
    """Run Python's garbage collection only on the window's thread.

    Automatic collection would free widgets on whichever thread is running, or while Qt restyles them all, and either
    crashes Qt. So it stays off even after `close_down`, when the widgets still exist. A full collection causes a
    noticeable pause in a large delivery, so it waits until the user switches to another program.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, interval=_COLLECT_EVERY_MS)
        self._timer.timeout.connect(self._collect_young)
        self._timer.start()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._collect_all)
        gc.disable()

    def close_down(self) -> None:
        self._timer.stop()

    def _collect_young(self) -> None:
        young, rounds, _ = gc.get_count()
        if young > _LARGE_RESULT_OBJECTS:
            # A large result has arrived. Freezing moves it to the oldest generation without scanning it.
            gc.freeze()
            gc.unfreeze()
        elif young > _YOUNG_OBJECTS:
            gc.collect(0 if rounds < 3 else 1)

    def _collect_all(self, state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive and self._timer.isActive():
            gc.collect()


class Footer(QWidget):
    """The window's status line: what is saved, keyboard hints, and the rules in force."""

    def __init__(self, offer: SaveOffer) -> None:
        super().__init__()
        self.storage, self.message, self.rules = ElidedLabel("small"), StatusLabel(), ElidedLabel("small")
        self.offer = offer
        self.message.setContentsMargins(0, 4, 0, 4)  # The offer may use the line's full height.
        self.setLayout(row(offer, self.storage, self.message, self.rules, spacing=_FOOTER_GAP, grows=self.message))
        self.message.changed.connect(self._make_room)

    def show_state(self, storage: str, hints: str, rules: Rules, *, offers_saving: bool) -> None:
        set_visible({self.offer: offers_saving, self.storage: not offers_saving})
        self.storage.setText(wording.printable(storage))
        self.rules.setText(
            wording.printable(" · ".join(filter(None, [rules.name, *wording.scoring_option_texts(rules)])))
        )
        self.message.show_hints(hints)
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        """Hide the rules for as long as they would cut the key hints or a passing message short."""
        parts = self.storage if self.offer.isHidden() else self.offer, self.message, self.rules
        needed = sum(part.sizeHint().width() + _FOOTER_GAP for part in parts) - _FOOTER_GAP
        self.rules.setVisible(not self.message.text() or needed <= self.width())


_MARGIN, _PRELOAD_INTERVAL_MS = 16, 150
_ROOMY_WIDTH, _NARROWEST_BAR = 1040, 780
# These are imported one at a time after start-up, so that no single pause is noticeable.
_PRELOADED_MODULES = "background.report_tasks", "delivery.files_panel", "delivery.delivery_tab", "compare.compare_tab"
_NO_HANGUL_FONT = (
    "No Korean font is installed, so Hangul shows as boxes. Scores are not affected. "
    "Install one, such as NanumGothic (Debian: fonts-nanum)."
)


class MainWindow(QMainWindow):
    """The application's window."""

    first_painted = Signal()

    def __init__(self, preferences: PreferenceStore) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.preferences, self._collector = preferences, GarbageCollector(self)
        offer = SaveOffer(lambda: self.workspace.keeper.save_as(), lambda: self.workspace.keeper.decline_save())
        self.footer, self._was_painted = Footer(offer), False
        self.services = services = Services(
            preferences,
            make_runner(self, "process"),
            RecordingAnalyzer(self, preferences),
            self.footer.message.show_message,
            open_many=lambda paths: self.opener.open_many(paths),
            storage_text=lambda: self.workspace.keeper.storage_text,
            save_project=lambda: self.workspace.keeper.save(),
            start_project=lambda project: self.workspace.start_project(project),
            edit_rules=lambda key: self.rules_bar.open_rules_dialog(key),
            is_save_offered=lambda: self.workspace.keeper.is_save_offered,
            decline_save=lambda: self.workspace.keeper.decline_save(),
            next_pair_rules=lambda: self.workspace.keepers[self.pair].rules_for_next_work(),
        )
        self.workspace = workspace = Workspace(self, services)
        self.opener = FileOpener(self, services, workspace)
        self.rules_bar = RulesBar(services, workspace.rules)
        self.menus = Menus(self)
        self.commands = WindowCommands(self, services, workspace, self.opener, self.menus)
        self.example = button(Message("Load example"), workspace.load_example)
        self.export = button(Message("Export"), role="menu")
        self.export.setMenu(self.menus.menus["export"])
        self.banner = Banner((0, 0, 0, 8))
        self.recent_files = RecentFilesRow(preferences, self.opener.open_work_file)
        top = row(
            workspace.tabs,
            self.pair.view.switch,
            8,
            None,
            self.rules_bar,
            self.example,
            self.export,
            margins=(0, 2, 0, 6),
            spacing=4,
        )
        self._top = container(top)
        self._top.setMinimumWidth(_NARROWEST_BAR)  # Its roomy form must not keep the window from becoming narrow.
        parts = self._top, self.banner, workspace.pages, self.recent_files, self.footer
        self.setCentralWidget(container(column(*parts, margins=(_MARGIN, 0, _MARGIN, 0), grows=workspace.pages)))
        problems = [preferences.load_problem, None if has_hangul_font() else _NO_HANGUL_FONT]
        self._startup_problems = [Problem(problem) for problem in problems if problem]
        workspace.changed.connect(self._refresh)
        workspace.tabs.currentChanged.connect(lambda: self.menus.show_for(workspace.tab))
        preferences.look_changed.connect(self._restyle)
        preferences.save_failed.connect(self.footer.message.show_message)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        # This comes last, because building widgets is far slower once a style sheet is set.
        self._restyle()
        self._restore_layout()
        workspace.tab.take_focus()

    @property
    def pair(self) -> PairTab:
        return self.workspace.pair

    @property
    def delivery(self) -> "DeliveryTab":
        return self.workspace.delivery

    @property
    def compare(self) -> "CompareTab":
        return self.workspace.compare

    def warm_up(self) -> None:
        """Start the child processes and load the other tabs' code, while the user is still choosing files."""
        self.services.task_runner.warm_up()
        self.pair.warm_up()
        for number, module in enumerate(_PRELOADED_MODULES, 1):
            QTimer.singleShot(
                number * _PRELOAD_INTERVAL_MS, self, partial(import_module, f"cpcer_desktop.gui.{module}")
            )

    def stop_background_tasks(self) -> None:
        self.services.analyzer.close_down()  # This stores what was heard, so the work files close after it.
        self.workspace.close_down()
        self.services.task_runner.close_down()
        self._collector.close_down()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._was_painted:
            self._was_painted = True
            self.first_painted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        set_style_flag(self._top, "narrow", self.width() < _ROOMY_WIDTH, QWidget)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        # This is deferred, because a question asked now would freeze the program that the files were dragged from.
        QTimer.singleShot(0, self, partial(self.opener.open_dropped, local_paths(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.may_close():
            event.ignore()
            return
        states = {name: splitter.saveState() for name, splitter in self._splitters().items()} | {
            "window": self.saveGeometry()
        }
        texts = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        self.preferences.change(layout=self.preferences.value.layout | texts)
        self.stop_background_tasks()

    def _refresh(self) -> None:
        current, keeper = self.workspace.tab, self.workspace.keeper
        is_empty = current.is_empty()
        set_visible(
            {
                self.pair.view.switch: current is self.pair and (self.pair.view.is_reviewing or not is_empty),
                self.rules_bar.basic: current.shows_basic_rules(),
                self.example: is_empty,
                self.export: not is_empty,
            }
        )
        self.recent_files.show_files(is_empty)
        self.menus.update_items()
        self.banner.show_problems([*keeper.problems(), *self._startup_problems])
        self.footer.show_state(
            keeper.storage_text, str(current.hints()), current.project.rules, offers_saving=keeper.is_save_offered
        )
        name = keeper.path and wording.printable(keeper.path.name)
        self.setWindowTitle(f"{name} – {APPLICATION_NAME}" if name else APPLICATION_NAME)

    def _splitters(self) -> dict[str, QSplitter]:
        return {
            splitter.objectName(): splitter
            for splitter in self.findChildren(QSplitter)
            if splitter.objectName() and splitter.window() is self
        }

    def _restore_layout(self) -> None:
        if not self.restoreGeometry(self.preferences.saved_layout("window")):
            room = self.screen().availableGeometry()
            self.resize(min(1280, room.width()), min(800, room.height() - 32))
            if is_short_window(self):
                self.setWindowState(Qt.WindowState.WindowMaximized)
        for name, splitter in self._splitters().items():
            splitter.restoreState(self.preferences.saved_layout(name))

    def _follow_system_theme(self) -> None:
        if self.preferences.value.theme == "system":
            QTimer.singleShot(0, self, self._restyle)

    def _restyle(self) -> None:
        apply_appearance(self.preferences)
        restyle(self)
        self._refresh()
