import os
import shutil
import sys

import pytest
from PySide6.QtWidgets import QDialog, QPlainTextEdit

from benchmarks.null_sink import PROGRAMS, null_sink
from benchmarks.pitch_recordings import RIGHT_LEAD, sweep, write_wav
from cpcer_desktop.gui.sound.player_bar import PlayerBar
from cpcer_desktop.gui.widgets.actions import add_commands
from cpcer_desktop.gui.widgets.box_layouts import column


@pytest.fixture(scope="session")
def needs():
    """Skips without these programs, except in CI on Linux, which installs them."""

    def check(*programs):
        if sys.platform != "linux":
            pytest.skip("the null sink and strace are Linux's")
        if missing := [program for program in programs if not shutil.which(program)]:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"not installed: {', '.join(missing)}")

    return check


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "sink" in getattr(item, "fixturenames", ()):
            item.add_marker("real_time")


@pytest.fixture(autouse=True)
def no_device(monkeypatch, tmp_path):
    """Tests must not sound through the desktop's own server."""
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/none")
    monkeypatch.setenv("PIPEWIRE_REMOTE", str(tmp_path / "none"))


@pytest.fixture(scope="module")
def server(needs):
    needs(*PROGRAMS)
    with null_sink() as sink:
        yield sink


@pytest.fixture
def sink(server, no_device, monkeypatch):
    monkeypatch.setenv("PULSE_SERVER", server.address)
    server.forget()
    return server


@pytest.fixture(scope="session")
def call(tmp_path_factory):
    return write_wav(tmp_path_factory.mktemp("녹음") / "상담 #1.wav", sweep(24), sweep(24, lead=RIGHT_LEAD))


@pytest.fixture
def bar(qtbot):
    """Under an editor that has the focus, as in the window."""
    dialog, editor, bar = QDialog(), QPlainTextEdit(), PlayerBar()
    dialog.setLayout(column(editor, bar, grows=editor))
    dialog.resize(1000, 300)
    add_commands(dialog, bar.commands())
    qtbot.addWidget(dialog)
    with qtbot.waitActive(dialog):
        dialog.show()
        dialog.activateWindow()
    editor.setFocus()
    yield bar
    bar.player.process.close()


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


@pytest.fixture
def opened(bar, until):
    def open_whole(path):
        bar.open(path)
        until(lambda: not bar.player.is_decoding)
        return [str(problem.text) for problem in bar.banner.problems]

    return open_whole
