"""A whole use of the real program, with its real file chooser, on the files in the folder given."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from cpcer_desktop.gui import main
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.project.options import OPTIONS


def wait(condition):
    while not condition():
        loop = QEventLoop()  # QTest.qWait would keep the interpreter from the window's threads.
        QTimer.singleShot(10, loop.quit)
        loop.exec()


def fail(*raised):
    sys.__excepthook__(*raised)
    QApplication.exit(1)


def answer_chooser(path):
    def answer():
        chooser = QApplication.activeModalWidget()
        assert isinstance(chooser, QFileDialog)
        chooser.setDirectory(str(path.parent))
        chooser.findChild(QLineEdit).setText(path.name)
        chooser.accept()

    QTimer.singleShot(0, answer)


def use(folder):
    sys.excepthook = fail  # in place of the window's dialog, which would wait for a person
    window = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow))
    for pane, file in zip(window.pair.panes.values(), sorted(folder.iterdir()), strict=True):
        answer_chooser(file)
        pane.file.choose()
    wait(lambda: window.pair.session.details)
    window.workspace.rules.set(OPTIONS["unit"], "word")
    window.workspace.rules.set(OPTIONS["terms"], (folder.name,))
    window.opener.open_many({"ref": [folder]})
    wait(lambda: window.delivery.project.pairs and not window.delivery.is_busy)
    answer_chooser(folder / "report.xlsx")
    next(action for action in window.export.menu().actions() if "XLSX" in action.text()).trigger()
    wait((folder / "report.xlsx").exists)
    wait(lambda: not QApplication.activeModalWidget())
    window.pair.project.history.undo()  # or closing would ask about the terms
    window.close()


if __name__ == "__main__":
    make_application()
    QTimer.singleShot(0, lambda: use(Path(sys.argv[1])))
    raise SystemExit(main([]))
