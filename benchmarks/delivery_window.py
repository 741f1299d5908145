"""The window with thousands of files: `python -m benchmarks.delivery_window [FILES]`.

A stall is the longest wait of the event loop. Its processor time is given too, which a busy machine does not inflate.
"""

import gc
import os
import sys
import tempfile
import time
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.inputs import Language, as_text, write
from benchmarks.tables import header, line, seconds
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.gui.widgets import dialogs
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.totals import Grouping


def _measure(name: str, action: Callable[[], object], is_done: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer, interval=5)
    ticks, acted, started = [(time.perf_counter(), time.thread_time())], [], time.process_time()

    def tick() -> None:
        ticks.append((time.perf_counter(), time.thread_time()))
        if acted and is_done():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, lambda: acted.append(action()))
    loop.exec()
    timer.stop()
    stalls = (max(later[at] - earlier[at] for earlier, later in pairwise(ticks)) for at in (0, 1))
    line(name, *map(seconds, (ticks[-1][0] - ticks[0][0], time.process_time() - started, *stalls)))


def _write_delivery(folder: Path, count: int, characters: int) -> list[Path]:
    language = Language()
    meetings = [[*map(as_text, language.meeting(characters, 2, seed))] for seed in range(20)]
    for number in range(count):
        for side, text in zip(("ref", "hyp"), meetings[number % len(meetings)], strict=True):
            write(folder / side / f"{'abcd'[number % 4]}_{number}.txt", f"{text} {number}")
    return [folder / "ref", folder / "hyp"]


def measure(folder: Path, count: int, characters: int) -> None:
    window = MainWindow(PreferenceStore(None))
    window.resize(1280, 800)
    window.show()
    gc.freeze()
    tab, stored = window.delivery, folder / "work.cpcer"
    for side in ("ref", "hyp"):
        (folder / side).mkdir()
    sides = _write_delivery(folder, count, characters)

    def is_shown() -> bool:
        return bool(tab.overview and len(tab.overview.listing.totals.summaries) == count)

    def is_idle() -> bool:
        return is_shown() and not tab.is_busy

    def search(text: str) -> None:
        tab.files.search.setText(text)
        tab.refresh()

    header(f"{count:,} pairs of {characters:,} characters", "Time", "Window's CPU", "Longest stall", "Its CPU")
    _measure("Add and score", lambda: window.opener.open_arguments(sides), is_idle)
    _measure("Set a limit", lambda: window.workspace.rules.set(OPTIONS["threshold"], Fraction(5)), is_idle)
    _measure(
        "Sort", lambda: tab.files.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder), is_idle
    )
    _measure("Search", lambda: search("1"), is_idle)
    _measure("Group", lambda: (search(""), tab.project.set_grouping(Grouping("name:1"))), is_idle)
    with patch.object(dialogs, "choose_destination", return_value=stored):
        _measure("Save the work", window.workspace.keeper.save_as, is_idle)
    _measure("Close it", window.workspace.start_new_project, lambda: not is_shown())
    _measure("Open it, until its table shows", lambda: window.opener.open_work_file(stored), is_shown)
    assert not tab.scorer.is_running and not tab.project.pending
    until = time.monotonic() + 5
    _measure(
        "Check its sources",
        lambda: None,
        lambda: time.monotonic() > until and not window.workspace.keeper.watcher.is_busy,
    )
    window.stop_background_tasks()
    window.hide()


if __name__ == "__main__":
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    make_application()
    for files in [*map(int, sys.argv[1:])] or (1000, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), files, 5000 if files <= 1000 else 200)
