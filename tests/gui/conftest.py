import os
import sys

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFileDialog

from benchmarks.inputs import Language
from cpcer_desktop.audio import model_folder
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.gui.widgets import controls, dialogs, theme
from tests.gui.driving import paste, press
from tests.helpers import HYP, REF

# The window waits this long for the user's next key, or for more results. The tests need not wait with it.
_PAUSES = [
    "delivery.batch_tab._DEBOUNCE_MS",
    "delivery.batch_tab._COLLECT_EVERY_MS",
    "delivery.batch_tab._WHILE_BUSY_MS",
    "delivery.recording_checks._UPDATE_MS",
    "pair.session._TYPING_PAUSE_MS",
    "pair.session._CORRECTION_PAUSE_MS",
    "proofread.proofread_page._LIST_DELAY_MS",
]


class User:
    """Answers the file choosers and questions that would otherwise wait for a person."""

    def __init__(self):
        self.paths, self.answers, self.questions, self.warnings = [], [], [], []

    def choose(self, *arguments, **options):
        return str(self.paths.pop(0))

    def ask(self, parent, question, *answers):
        self.questions.append(question)
        return self.answers.pop(0)


@pytest.fixture
def user(monkeypatch):
    user = User()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", user.choose)
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *arguments, **options: (user.choose(), ""))
    for name in ("ask", "ask_choice"):
        monkeypatch.setattr(dialogs, name, user.ask)
    monkeypatch.setattr(dialogs, "ask_text", lambda parent, title, question, text: user.ask(parent, str(question)))
    monkeypatch.setattr(dialogs, "warn", lambda parent, text: user.warnings.append(str(text)))
    return user


@pytest.fixture(scope="session")
def application(qapp):
    return make_application()


@pytest.fixture(params=["NanumGothic", "Noto Sans CJK KR"])
def each_font(request, application, monkeypatch):
    """Runs a test with each of the Korean fonts of Linux desktops. Ask for it before the window."""
    if not QFontDatabase.hasFamily(request.param):
        assert not (os.environ.get("CI") and sys.platform == "linux"), "CI installs both fonts"
        pytest.skip(f"{request.param} is not installed")
    usual_font = application.font()
    monkeypatch.setattr(theme, "_KOREAN_FAMILIES", (request.param,))
    theme.install_fonts()
    yield request.param
    application.setFont(usual_font)


def delete_windows(application):
    """Deletes what any test has left, which Qt would otherwise restyle along with each new window."""
    for widget in application.topLevelWidgets():
        if widget.parent() is None:
            widget.deleteLater()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def window(application, qtbot, user, tmp_path, monkeypatch):
    monkeypatch.setattr(controls, "_MESSAGE_MS", 10**9)  # A slow machine must not miss a message.
    monkeypatch.setattr(model_folder, "DEFAULT_MODEL", tmp_path / "no model")  # Tests of the model choose it.
    for pause in _PAUSES:
        monkeypatch.setattr(f"cpcer_desktop.gui.{pause}", 10)
    preferences = PreferenceStore(tmp_path / "config" / "settings.json")
    delete_windows(application)
    application.setStyleSheet("")  # as at start-up
    window = MainWindow(preferences)
    window.resize(1280, 800)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield window
    window.stop_background_tasks()
    window.hide()
    delete_windows(application)


@pytest.fixture
def until(qtbot):
    """Waits for a condition, and returns its value."""

    def wait(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)
        return condition()

    return wait


@pytest.fixture
def small_laptop(each_font, window, until):
    """The window as it is maximized on 1366×768 at 125%."""
    window.resize(1093, 560)
    until(lambda: window.centralWidget().width() == 1093)
    return window


@pytest.fixture
def review(window):
    return window.pair.review


@pytest.fixture
def begin(window, figures):
    """Starts to review a pair."""

    def begin(reference=REF, hypothesis=HYP):
        window.pair.view.show_review(False)
        paste(window, reference, hypothesis)
        figures()
        press(window, "Review")

    return begin


@pytest.fixture
def settled(window, until):
    """Waits until a tab for many pairs has caught up, and returns it."""

    def wait(tab):
        until(lambda: not (tab.is_busy or window.services.task_runner.is_busy))
        return tab

    return wait


@pytest.fixture
def figures(window, until):
    """The pair tab's numbers, once it has caught up."""

    def is_finding_pauses():
        """The quick analysis of a recording changes the times when it arrives. Tests of the model wait for it."""
        return window.pair.view.playback.hearing.is_busy and window.services.analyzer.model is None

    def shown():
        until(lambda: not (window.pair.is_busy or is_finding_pauses()))
        assert not window.pair.result.is_stale
        return [card.value.text() for card in window.pair.result.cards.cards if not card.isHidden()]

    return shown


@pytest.fixture
def meeting():
    return Language().meeting(6_000, 3)
