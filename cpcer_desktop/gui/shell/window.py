"""The main window: the tabs, the rules above them and the state of the work below."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QSplitter

from cpcer_desktop.gui.background.calls import Background
from cpcer_desktop.gui.look.captions import restyle
from cpcer_desktop.gui.look.theme import has_hangul_font
from cpcer_desktop.gui.pair.tab import PairTab
from cpcer_desktop.gui.rules.bar import RulesBar
from cpcer_desktop.gui.shell.collector import Collector
from cpcer_desktop.gui.shell.commands import WindowCommands
from cpcer_desktop.gui.shell.footer import Footer
from cpcer_desktop.gui.shell.look import apply_look
from cpcer_desktop.gui.shell.menus import Menus
from cpcer_desktop.gui.shell.opening import Opener
from cpcer_desktop.gui.shell.workspace import Workspace
from cpcer_desktop.gui.state.preferences import PreferenceStore
from cpcer_desktop.gui.state.services import Services
from cpcer_desktop.gui.widgets.banner import Banner, Problem
from cpcer_desktop.gui.widgets.controls import button
from cpcer_desktop.gui.widgets.dialogs import APPLICATION_NAME, local_paths
from cpcer_desktop.gui.widgets.layouts import column, holder, is_low, row
from cpcer_desktop.i18n import Message
from cpcer_desktop.reports import wording

if TYPE_CHECKING:
    from cpcer_desktop.gui.compare.tab import CompareTab
    from cpcer_desktop.gui.delivery.tab import DeliveryTab

_MARGIN, _TURN_MS = 16, 150
# In pieces that are each too short to notice.
_NEEDED_SOON = "background.errands", "delivery.files_panel", "delivery.tab", "compare.tab"
_NO_HANGUL_FONT = (
    "No Korean font is installed, so Hangul shows as boxes. Scores are not affected. "
    "Install one, such as NanumGothic (Debian: fonts-nanum)."
)


class MainWindow(QMainWindow):
    first_painted = Signal()

    def __init__(self, preferences: PreferenceStore) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.preferences, self._collector = preferences, Collector(self)
        self.footer, self._was_painted = Footer(), False
        self.services = services = Services(
            preferences,
            Background(self),
            self.footer.say,
            open_many=lambda paths: self.opener.open_many(paths),
            open_paths=lambda paths: self.opener.open_dropped(paths),
            storage_text=lambda: self.workspace.keeper.text,
            save_work=lambda: self.workspace.keeper.save(),
            start_work=lambda work: self.workspace.start_work(work),
            edit_rules=lambda key: self.rules_bar.open_panel(key),
            is_save_offered=lambda: self.workspace.keeper.is_save_offered,
            decline_save=lambda: self.workspace.keeper.decline_save(),
            next_pair_rules=lambda: self.workspace.keepers[self.pair].rules_for_next_work(),
        )
        self.workspace = workspace = Workspace(self, services)
        self.opener = Opener(self, services, workspace)
        self.rules_bar = RulesBar(services, workspace.rules, lambda: workspace.keeper.switched_off_lists)
        self.menus = Menus(self.menuBar())
        self.commands = WindowCommands(self, services, workspace, self.opener, self.menus)
        self.example = button(Message("Load example"), workspace.load_example)
        self.export = button(Message("Export"), role="menu")
        self.export.setMenu(self.menus.menus["export"])
        self.banner = Banner((0, 0, 0, 8))
        top = row(
            workspace.tabs,
            4,
            self.pair.view.switch,
            None,
            self.rules_bar,
            self.example,
            self.export,
            margins=(0, 5, 0, 9),
        )
        parts = top, self.banner, workspace.pages, self.footer
        self.setCentralWidget(holder(column(*parts, margins=(_MARGIN, 0, _MARGIN, 0), grows=workspace.pages)))
        problems = [preferences.load_problem, None if has_hangul_font() else _NO_HANGUL_FONT]
        self._own_problems = [Problem(problem) for problem in problems if problem]
        workspace.changed.connect(self._show)
        workspace.tabs.currentChanged.connect(lambda: self.menus.show_for(workspace.tab))
        preferences.look_changed.connect(self._restyle)
        preferences.save_failed.connect(self.footer.say)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._restyle()  # Last, because widgets are put together far more slowly under a style sheet.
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
        """Get ready for the first texts, while the user looks for them."""
        self.services.errands.warm_up()
        self.pair.warm_up()
        for turn, module in enumerate(_NEEDED_SOON, 1):
            QTimer.singleShot(turn * _TURN_MS, self, partial(import_module, f"cpcer_desktop.gui.{module}"))

    def stop_work(self) -> None:
        self.workspace.close_down()
        self.services.errands.close_down()
        self._collector.close_down()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._was_painted:
            self._was_painted = True
            self.first_painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        # Later, since a question asked now would freeze the program that the files were dragged from.
        QTimer.singleShot(0, self, partial(self.opener.open_dropped, local_paths(event.mimeData())))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.workspace.may_close():
            event.ignore()
            return
        states = {name: own.saveState() for name, own in self._splitters().items()} | {"window": self.saveGeometry()}
        texts = {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}
        self.preferences.change(layout=self.preferences.value.layout | texts)
        self.stop_work()

    def _show(self) -> None:
        current, keeper = self.workspace.tab, self.workspace.keeper
        self.pair.view.switch.setVisible(current is self.pair)
        is_empty = current.is_empty()
        self.rules_bar.basic.setVisible(current.shows_basic_rules())
        self.example.setVisible(is_empty)
        self.export.setVisible(not is_empty)
        self.banner.show_problems([*keeper.problems(), *self._own_problems])
        self.footer.show_state(keeper.text, str(current.hints()), current.work.rules)
        name = keeper.path and wording.printable(keeper.path.name)
        self.setWindowTitle(f"{name} – {APPLICATION_NAME}" if name else APPLICATION_NAME)

    def _splitters(self) -> dict[str, QSplitter]:
        return {
            own.objectName(): own for own in self.findChildren(QSplitter) if own.objectName() and own.window() is self
        }

    def _restore_layout(self) -> None:
        if not self.restoreGeometry(self.preferences.state_of("window")):
            room = self.screen().availableGeometry()
            self.resize(min(1280, room.width()), min(800, room.height() - 32))
            if is_low(self):
                self.setWindowState(Qt.WindowState.WindowMaximized)
        for name, own in self._splitters().items():
            own.restoreState(self.preferences.state_of(name))

    def _follow_system_theme(self) -> None:
        if self.preferences.value.theme == "system":
            QTimer.singleShot(0, self, self._restyle)

    def _restyle(self) -> None:
        apply_look(self.preferences)
        restyle(self)
        self._show()
