"""Connect task runners to Qt's event loop, so that they call back on the window's thread."""

import atexit
import threading
from collections.abc import Callable, Sequence
from functools import cache

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, Signal
from shiboken6 import isValid

from cpcer_desktop.project.base import Project
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.tasks.runner import Place, TaskRunner

MANY_PAIRS = 300
"""With fewer pairs than this, going through all of them is quick enough for the window's thread."""


class _Dispatcher(QObject):
    """The only Qt object that a background thread touches.

    It has no parent, so it outlives every widget, and it stops taking calls before Qt is torn down at exit.
    """

    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._lock, self._is_open = threading.Lock(), True
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        atexit.register(self._close)

    def post(self, callback: Callable[[], object]) -> None:
        with self._lock:
            if self._is_open:
                self._posted.emit(callback)

    def _call(self, callback: Callable[[], object]) -> None:
        callback()

    def _close(self) -> None:
        with self._lock:
            self._is_open = False


_dispatcher = cache(_Dispatcher)


def call_on_window_thread(parent: QObject, callback: Callable[[], object]) -> Callable[[], None]:
    """Return a function that any thread may call to have `callback` run on the window's thread, if `parent` lives."""
    post = _dispatcher().post
    return lambda: post(lambda: isValid(parent) and callback())


def make_runner(parent: QObject, place: Place) -> TaskRunner:
    """Return a runner that calls back on the window's thread, and closes down when `parent` is deleted."""
    runner = TaskRunner(_dispatcher().post, place)
    parent.destroyed.connect(lambda: runner.close_down())
    return runner


def change_pairs_in_batches(project: Project, pairs: Sequence[Pair], change: Callable[[Pair], object]) -> None:
    """Apply a change to each pair, letting the window paint between batches but take no input.

    Use it only for changes that are not undoable, since each batch is a separate history step.
    """
    for first in range(0, len(pairs), MANY_PAIRS):
        if first:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        with project.history.step():
            for pair in pairs[first : first + MANY_PAIRS]:
                change(pair)
