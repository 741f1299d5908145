"""Parse the command line, start the window, and report unexpected exceptions in a dialog."""

import argparse
import contextlib
import io
import os
import platform
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Qt, Signal, qVersion
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from cpcer_desktop.argparse_messages import translate_argparse
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.widgets.composition import CompositionTracker
from cpcer_desktop.gui.widgets.dialogs import APPLICATION_NAME, message_box
from cpcer_desktop.gui.widgets.theme import GUI_FOLDER, install_fonts
from cpcer_desktop.i18n import LANGUAGES, set_language, system_language, tr
from cpcer_desktop.tasks.diagnostics import RecentLog, describe_fault
from cpcer_desktop.version import __version__


class ExceptionReporter(QObject):
    """Show an unexpected exception in a dialog, and let the window carry on with what was typed."""

    _caught = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.box: QMessageBox | None = None
        self._seen: set[str] = set()
        self._log = RecentLog()
        # The connection is queued, because the exception may come from another thread or from the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        self._log.install()
        sys.excepthook = lambda kind, error, trace: self.catch(error)
        threading.excepthook = lambda raised: self.catch(raised.exc_value or raised.exc_type())

    def catch(self, error: BaseException) -> None:
        self._caught.emit(describe_fault(error))

    def _show(self, fault: str) -> None:
        # A fault in painting recurs at every repaint, and must not keep the user from saving.
        if (fault in self._seen and "paint" in fault) or (self.box and self.box.isVisible()):
            return
        self._seen.add(fault)
        details = f"{APPLICATION_NAME} {__version__}, Qt {qVersion()}, {platform.platform()}\n{fault}"
        details = f"{details}\n\n{self._log.text()}".strip()
        text = tr(
            "Something went wrong in the program. What you typed is still there: save it before you go on.\n\n"
            "The details hold no transcript text, so you can send them to whoever supports this program."
        )
        self.box = message_box(QApplication.activeWindow(), QMessageBox.Icon.Critical, text)
        self.box.setDetailedText(details)
        copy = self.box.addButton(tr("Copy details"), QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
        self.box.setEscapeButton(self.box.addButton(QMessageBox.StandardButton.Close))
        self.box.finished.connect(lambda: setattr(self, "box", None))
        self.box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.box.open()


def start(argv: Sequence[str] | None) -> int:
    """Run the window, or the self-test, and return the exit status."""
    set_language(_requested_language(sys.argv[1:] if argv is None else argv))
    translate_argparse()
    parser_output = io.StringIO()
    try:
        with contextlib.redirect_stdout(parser_output), contextlib.redirect_stderr(parser_output):
            arguments = _parser().parse_args(argv)
    except SystemExit as stop:
        print_or_show(parser_output.getvalue(), is_failure=bool(stop.code))
        return int(stop.code or 0)
    if arguments.self_test:
        from cpcer_desktop.gui.shell.self_test import run_self_test

        if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        make_application()
        lines, has_passed = run_self_test(arguments.reference)
        if sys.stdout or not has_passed:
            print_or_show("".join(f"{line}\n" for line in lines), is_failure=False)
        return 0 if has_passed else 1
    application = make_application()
    ExceptionReporter(application).install()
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
        window.stop_background_tasks()


def make_application() -> QApplication:
    """Return the Qt application, creating it if necessary, with its name, icon, style and fonts set."""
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


def print_or_show(text: str, is_failure: bool) -> None:
    """Print text, or show it in a message box if there is no console, as in the windowed executable on Windows."""
    if stream := sys.stderr if is_failure else sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        print(text, end="", file=stream, flush=True)
    else:
        make_application()
        message_box(None, QMessageBox.Icon.Warning if is_failure else QMessageBox.Icon.Information, text).exec()


def _requested_language(argv: Sequence[str]) -> str:
    """Return the `--lang` value or the system's language, which the parser needs for its own messages."""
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
