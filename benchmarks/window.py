"""How quickly the real window answers. Without a display it runs offscreen."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest

from benchmarks.inputs import Language, Turns, as_text, write_pair
from cpcer_desktop.formats import Source
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.project.pair_side import PairSide


def run_until(
    condition: Callable[[], object],
    action: Callable[[], object] = lambda: None,
    clock: Callable[[], float] = time.perf_counter,
) -> tuple[float, float]:
    """The time that it took, and the longest that the event loop was kept waiting."""
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer, interval=2)
    ticks = [clock()]

    def tick() -> None:
        ticks.append(clock())
        if len(ticks) > 3 and condition():
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def stall(action: Callable[[], object]) -> float:
    return run_until(lambda: True, action)[1]


def pause(seconds: float) -> None:
    end = time.perf_counter() + seconds
    run_until(lambda: time.perf_counter() > end)


def _paste(window: MainWindow, sides: tuple[Turns, Turns]) -> float:
    stalls = []
    window.pair.project.start_over()
    for pane, turns in zip(window.pair.panes.values(), sides, strict=True):
        QGuiApplication.clipboard().setText(as_text(turns))
        stalls.append(run_until(lambda: not window.pair.is_busy, pane.editor.paste)[1])
    return max(*stalls, stall(window.update))


def _keystroke(window: MainWindow, line: int) -> float:
    editor, event = window.pair.panes["hyp"].editor, QInputMethodEvent()
    editor.go_to(line, len("speaker_0: "))
    event.setCommitString("가")
    seconds, _ = run_until(lambda: not window.pair.result.is_stale, lambda: QGuiApplication.sendEvent(editor, event))
    run_until(lambda: not window.pair.is_busy)
    return seconds


def measure(language: Language, folder: Path) -> Iterator[tuple[str, float]]:
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    small, large, huge = language.meeting(40_000, 4), language.meeting(200_000, 8), language.meeting(900_000, 8)
    make_application()
    preferences = PreferenceStore(None)
    window = MainWindow(preferences)
    window.resize(1280, 800)
    window.show()
    gc.freeze()
    _paste(window, small)
    latencies = [_keystroke(window, line) for line in range(50, 950, 100)]
    yield "Last keystroke to new numbers, 40,000 characters, median", median(latencies)
    yield "The same, slowest of nine", max(latencies)
    yield "Longest stall while pasting and scoring 200,000", _paste(window, large)
    view = window.pair.result.alignment.view
    jumps = [stall(lambda n=n: view.scroll_bar.setValue(view.scroll_bar.maximum() * n // 50)) for n in range(51)]
    pages = [stall(lambda: QTest.keyClick(view, Qt.Key.Key_PageUp)) for _ in range(50)]
    yield "Longest stall while scrolling it", max(jumps + pages)
    yield (
        "Longest stall while resizing",
        max(stall(lambda n=n: window.resize(1100 + 9 * n, 800 - 5 * n)) for n in range(20)),
    )
    window.pair.project.start_over(*(PairSide(source=Source(as_text(turns))) for turns in huge))
    pause(3)
    yield (
        "Cancel a pair of 900,000",
        run_until(lambda: not window.pair.is_busy, window.pair.view.cancel_button.click)[0],
    )
    for name in "abc":
        write_pair(folder, name, huge)
    window.opener.open_many({"ref": [folder], "hyp": [folder]})
    run_until(lambda: window.delivery.scorer.is_running)
    pause(3)
    yield (
        "Cancel a batch of such pairs",
        run_until(lambda: not window.delivery.scorer.is_running, window.delivery.bar.cancel.click)[0],
    )
    window.stop_background_tasks()
