"""Opens a work file in the real window and judges on until it is killed, printing each count that is called saved."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtTest import QTest

from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.storage.work_file import write_project

if __name__ == "__main__":
    folder, pair = Path(sys.argv[1]), Pair()
    pair.start_over(PairSide(folder / "r"), PairSide(folder / "h"))
    write_project(pair, folder / "work.cpcer")
    application = make_application()
    window = MainWindow(PreferenceStore(None))
    window.show()
    window.opener.open_arguments([folder / "work.cpcer"])
    window.pair.view.show_review(True)
    while window.pair.is_busy:
        application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    while True:
        QTest.keyClicks(window.focusWidget(), "11111")
        while not window.footer.storage.text().endswith("Saved"):
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        print(len(window.pair.project.decisions), flush=True)
