"""From the command line to a running window."""

import argparse
import contextlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from cpcer_desktop.gui.look.theme import GUI_FOLDER, install_fonts
from cpcer_desktop.gui.shell.faults import FaultReporter
from cpcer_desktop.gui.shell.window import MainWindow
from cpcer_desktop.gui.state.preferences import PreferenceStore
from cpcer_desktop.gui.widgets.composition import CompositionTracker
from cpcer_desktop.gui.widgets.dialogs import APPLICATION_NAME, message_box
from cpcer_desktop.i18n import LANGUAGES, set_language, system_language, tr
from cpcer_desktop.system.argument_lines import translate_argparse
from cpcer_desktop.version import __version__


def start(argv: Sequence[str] | None) -> int:
    set_language(_language_asked_for(sys.argv[1:] if argv is None else argv))
    translate_argparse()
    said = io.StringIO()
    try:
        with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
            arguments = _parser().parse_args(argv)
    except SystemExit as stop:
        tell(said.getvalue(), is_failure=bool(stop.code))
        return int(stop.code or 0)
    if arguments.self_test:
        from cpcer_desktop.gui.shell.self_test import self_test

        if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        make_application()
        lines, has_passed = self_test(arguments.reference)
        if sys.stdout or not has_passed:
            tell("".join(f"{line}\n" for line in lines), is_failure=False)
        return 0 if has_passed else 1
    application = make_application()
    FaultReporter(application).install()
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppConfigLocation)
    preferences = PreferenceStore(Path(folder) / "settings.json")
    preferences.language_override = arguments.lang
    window = MainWindow(preferences)
    window.show()
    window.first_painted.connect(window.warm_up, Qt.ConnectionType.QueuedConnection)
    window.opener.open_arguments([path for path in (arguments.reference, arguments.hypothesis) if path])
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        return application.exec()
    finally:
        window.stop_work()


def make_application() -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        application = running
    else:
        application = QApplication([APPLICATION_NAME])
    application.setApplicationName(APPLICATION_NAME)
    application.setDesktopFileName(APPLICATION_NAME)
    application.setWindowIcon(QIcon(str(GUI_FOLDER / "icon.svg")))
    application.setStyle("Fusion")
    # Qt's file chooser would otherwise write the folders that it visits into Qt's own settings file.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
    install_fonts()
    if not application.findChild(CompositionTracker):
        CompositionTracker(application)
    return application


def tell(text: str, is_failure: bool) -> None:
    """On the console; in a box when there is none, as in the windowed executable on Windows."""
    if stream := sys.stderr if is_failure else sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        print(text, end="", file=stream, flush=True)
    else:
        make_application()
        message_box(None, QMessageBox.Icon.Warning if is_failure else QMessageBox.Icon.Information, text).exec()


def _language_asked_for(argv: Sequence[str]) -> str:
    """Needed before the arguments are parsed, for their help and their errors."""
    joined = f" {' '.join(argv)} ".replace("--lang=", "--lang ")
    return next((language for language in LANGUAGES if f" --lang {language} " in joined), system_language())


def _parser() -> argparse.ArgumentParser:
    description = tr("Score speech transcripts: CER, cpCER and the cost of wrong speakers.")
    parser = argparse.ArgumentParser(prog=APPLICATION_NAME, description=description, allow_abbrev=False)
    first = tr("a file or folder of references, a test set, or a work file (.cpcer)")
    parser.add_argument("reference", metavar="REF", type=Path, nargs="?", help=first)
    parser.add_argument("hypothesis", metavar="HYP", type=Path, nargs="?", help=tr("a file or folder of results"))
    parser.add_argument("--lang", choices=LANGUAGES, help=tr("the language for this run"))
    parser.add_argument("--self-test", action="store_true", help=tr("check that this installation works, and exit"))
    parser.add_argument("--version", action="version", version=f"{APPLICATION_NAME} {__version__}")
    return parser
