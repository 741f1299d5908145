"""How quickly the review view and the editor answer, in the real window. In CPU time, so other work adds none."""

import gc
import os
import time
from collections.abc import Callable, Iterator
from statistics import median

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest

from benchmarks.inputs import Language, as_text
from benchmarks.window import run_until
from cpcer_desktop.gui.pair.pair_tab import PairTab
from cpcer_desktop.gui.preferences import PreferenceStore
from cpcer_desktop.gui.shell.main_window import MainWindow
from cpcer_desktop.gui.shell.startup import make_application
from cpcer_desktop.tasks.runner import BackgroundTask

_VERDICTS = 40


def _stall(condition: Callable[[], object], action: Callable[[], object] = lambda: None) -> float:
    return run_until(condition, action, time.process_time)[1]


def _scorer_seconds(tab: PairTab) -> float:
    answers: list[float] = []
    _stall(lambda: answers, lambda: tab.scorer.submit(tab, BackgroundTask(time.process_time, answers.append, print)))
    return answers[0]


def _paste(tab: PairTab, texts: list[str]) -> float:
    stalls = []
    for pane, text in zip(tab.panes.values(), texts, strict=True):
        QGuiApplication.clipboard().setText(text)
        pane.editor.selectAll()
        stalls.append(_stall(lambda: not tab.is_busy, pane.editor.paste))
    return max(stalls)


def _verdict(window: MainWindow, key: str) -> tuple[float, float]:
    """Until the next error is painted, and until the reviewed score is."""
    tab, scorer = window.pair, _scorer_seconds(window.pair)
    start = time.process_time()
    QTest.keyClick(tab.review.errors.table, key)
    QGuiApplication.processEvents()
    moved = time.process_time() - start
    _stall(lambda: not tab.session.is_reviewed_score_stale)
    return moved, time.process_time() - start + _scorer_seconds(tab) - scorer


def _reviewing(window: MainWindow, language: Language) -> Iterator[tuple[str, float]]:
    tab = window.pair
    _paste(tab, [as_text(turns) for turns in language.meeting(40_000, 4)])
    tab.view.show_review()
    errors = tab.review.errors.all_errors
    for stage, judged in (("the first verdicts", []), ("with half judged", errors[: len(errors) // 2])):
        tab.project.set_verdict([error.id for error in judged], "accept")
        tab.review.next_unjudged()
        _stall(lambda: not tab.is_busy)
        moves, scores = zip(*(_verdict(window, "3241"[number % 4]) for number in range(_VERDICTS)), strict=True)
        yield f"A verdict moves on, 40,000 characters and {len(errors):,} errors, {stage}, median", median(moves)
        yield f"The same, slowest of {_VERDICTS}", max(moves)
        yield "Its reviewed score follows, median", median(scores)
        yield f"The same, slowest of {_VERDICTS}", max(scores)
    tab.project.remove_decisions(list(tab.project.decisions))
    tab.view.show_review(False)


def _one_line(tab: PairTab, language: Language) -> Iterator[tuple[str, float]]:
    texts = [" 3.5% ".join(text for _, text in turns) for turns in language.meeting(200_000, 1)]
    yield "Longest stall while pasting and scoring 200,000 on one line", _paste(tab, texts)
    editor, event = tab.panes["hyp"].editor, QInputMethodEvent()
    event.setCommitString("가")
    editor.select(100_000, 100_000)
    typing = _stall(lambda: not tab.is_busy, lambda: QGuiApplication.sendEvent(editor, event))
    yield "Longest stall after typing into it", typing
    steps = (_stall(lambda: True, lambda: QTest.keyClick(editor, Qt.Key.Key_F8)) for _ in range(10))
    yield "Longest stall while stepping through its errors", max(steps)


def measure(language: Language) -> Iterator[tuple[str, float]]:
    if "DISPLAY" not in os.environ:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    make_application()
    window = MainWindow(PreferenceStore(None))
    window.resize(1280, 800)
    window.show()
    gc.freeze()
    try:
        yield from _reviewing(window, language)
        yield from _one_line(window.pair, language)
    finally:
        window.stop_background_tasks()
