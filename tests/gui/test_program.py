"""The window as a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from PySide6.QtWidgets import QMessageBox

from cpcer_desktop.gui import main
from tests.helpers import HYP_FILE, REF_FILE, write_files

MARKER = "zq7marker"
WINDOW = [sys.executable, "-m", "cpcer_desktop"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    return folder


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the user's real settings would be used")


def test_the_self_test_passes_and_writes_no_settings(home):
    done = subprocess.run([*WINDOW, "--self-test"], capture_output=True, encoding="utf-8", timeout=300, check=False)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Self-test passed."), done.stdout
    assert list(home.rglob("settings.json")) == []


def test_the_self_test_names_what_failed(home, monkeypatch):
    monkeypatch.setenv("RAPIDFUZZ_IMPLEMENTATION", "python")
    code = "from cpcer_desktop.gui import main; from cpcer_desktop.gui.shell import self_test as s; "
    code += "s._CHECKS = dict(list(s._CHECKS.items())[:1]); raise SystemExit(main(['--self-test']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", timeout=300, check=False)
    assert (done.returncode, done.stdout.split(":")[0]) == (1, "FAILED rapidfuzz runs compiled")


def test_the_first_window_imports_nothing_that_is_not_on_it(home):
    code = (
        "import sys; from cpcer_desktop.gui.shell.startup import *; application = make_application(); "
        "window = MainWindow(PreferenceStore(None)); window.show(); window.grab(); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", timeout=300, check=True)
    modules = {name.removeprefix("cpcer_desktop.") for name in done.stdout.split()}
    later = {"gui.delivery", "gui.compare", "gui.review.review_page", "gui.rules.rules_dialog"}
    later |= {"gui.files.read_options_dialog", "gui.background.text_edits"}
    later |= {"formats.writers", "reports.export", "sqlite3", "numpy", "scipy", "openpyxl", "PySide6.QtMultimedia"}
    assert modules & {"gui.pair.pair_tab", *later} == {"gui.pair.pair_tab"}


@linux_only
def test_no_text_or_file_name_is_left_on_disk(home, tmp_path):
    folder = write_files(
        tmp_path / MARKER, {f"{MARKER}.{side}.txt": f"{MARKER}: {MARKER} {side}" for side in ("ref", "hyp")}
    )
    subprocess.run([sys.executable, Path(__file__).with_name("marked_use.py"), folder], timeout=120, check=True)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert "settings.json" in [path.name for path in files]
    spellings = [MARKER.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be")]
    assert [
        path for path in files if MARKER in str(path) or any(spelling in path.read_bytes() for spelling in spellings)
    ] == []
    assert len(list(folder.iterdir())) == 3


@linux_only
def test_killing_the_window_ends_its_busy_children(home, until):
    window = psutil.Popen([sys.executable, Path(__file__).with_name("endless.py"), REF_FILE, HYP_FILE])
    try:
        until(lambda: any(child.cpu_times().user > 2 for child in window.children()))
        children = window.children(recursive=True)
    finally:
        window.kill()
        window.wait()

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert until(lambda: not any(map(is_alive, children)))


@pytest.mark.parametrize(("flag", "status", "text"), [("--help", 0, "--self-test"), ("--wrong", 2, "--wrong")])
def test_without_a_console_messages_come_in_a_box(application, monkeypatch, flag, status, text):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: shown.append(box.text()))
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main([flag]) == status
    assert text in shown[0]


def test_the_argument_lines_are_in_the_language_asked_for(application, capsys):
    assert main(["--lang", "ko", "--wrong"]) == 2
    assert not {"usage", "unrecognized"} & set(capsys.readouterr().err.replace(":", " ").split())
