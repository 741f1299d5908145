"""Run background tasks in a child process or a thread, and deliver their results on the window's thread."""

import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal

from cpcer_desktop.project.base import Project
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.processes import PROCESS_DIED, ChildProcess, Reply

# Killing the process loses its caches, so an outdated task gets this long to finish.
_GRACE_SECONDS = 3.0


@dataclass(frozen=True, eq=False)
class BackgroundTask:
    """A function to run in the child process, with the callbacks for its result, error and progress.

    `function` must be picklable: a module-level function, or a `partial` of one.
    """

    function: Callable[[], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[InputError], object]
    on_progress: Callable[[float], object] = lambda share: None


class ProcessRunner(QObject):
    """Run tasks one at a time in a long-lived child process, calling back on the window's thread.

    Each owner has at most one task. A newer task replaces the older one, whose result is dropped.
    """

    restarted = Signal()
    _replied = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.child: ChildProcess | None = None
        self._tasks: dict[object, BackgroundTask] = {}
        self._running: tuple[object, BackgroundTask] | None = None
        self._thread: threading.Thread | None = None
        self._cleanup_threads: list[threading.Thread] = []
        self._started = 0.0
        self._grace_timer = QTimer(self, singleShot=True)
        self._grace_timer.timeout.connect(self._kill_child)
        self._replied.connect(self._deliver)

    def warm_up(self) -> ChildProcess:
        """Return the child process, starting it if it is not running."""
        if self.child and self._running is None and not self.child.is_alive:
            self.child.close()
            self.child = None
            self.restarted.emit()
        self.child = self.child or ChildProcess()
        return self.child

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def is_working_for(self, owner: object) -> bool:
        return owner in self._tasks

    def submit(self, owner: object, task: BackgroundTask) -> None:
        """Queue a task, replacing the owner's earlier one."""
        self.forget(owner)
        self._tasks[owner] = task
        self._start_next()

    def forget(self, owner: object) -> None:
        """Drop the owner's task. If it is running, it gets a short time to finish before the process is killed."""
        if self._is_running(owner, self._tasks.pop(owner, None)):
            self._grace_timer.start(max(0, round(1000 * (self._started + _GRACE_SECONDS - time.monotonic()))))

    def cancel(self, owner: object, clean_up: Callable[[], object] = lambda: None) -> None:
        """Drop the owner's task, killing the process if the task is running. This never blocks.

        `clean_up` is called once the task has stopped, possibly on another thread.
        """
        self._tasks.pop(owner, None)
        if self._running and self._running[0] is owner:
            self._kill_child(clean_up)
        else:
            clean_up()

    def close_down(self) -> None:
        """Drop all tasks, kill the child process and wait until it has gone."""
        self._tasks.clear()
        self._kill_child()
        for thread in self._cleanup_threads:
            thread.join()

    def _is_running(self, owner: object, task: BackgroundTask | None) -> bool:
        return self._running == (owner, task)

    def _kill_child(self, clean_up: Callable[[], object] = lambda: None) -> None:
        if self.child:
            self.child.kill()
            cleanup_thread = threading.Thread(target=_close_killed_child, args=(self.child, self._thread, clean_up))
            cleanup_thread.start()
            self._cleanup_threads = [*filter(threading.Thread.is_alive, self._cleanup_threads), cleanup_thread]
        self.child = self._running = None
        self._grace_timer.stop()
        self._start_next()

    def _start_next(self) -> None:
        if self._running is None and self._tasks:
            child = self.warm_up()
            self._running, self._started = next(iter(self._tasks.items())), time.monotonic()
            self._thread = threading.Thread(target=self._run_in_child, args=(child, *self._running), daemon=True)
            self._thread.start()

    def _run_in_child(self, child: ChildProcess, owner: object, task: BackgroundTask) -> None:
        child.call(task.function)
        while True:
            reply = child.receive()
            self._replied.emit((owner, task, reply))
            if reply.kind != "progress":
                return

    def _deliver(self, answer: tuple[object, BackgroundTask, Reply]) -> None:
        owner, task, reply = answer
        if not self._is_running(owner, task):
            return
        is_wanted = self._tasks.get(owner) is task
        if reply.kind != "progress":
            if is_wanted:
                del self._tasks[owner]
            if reply.kind == "error" and reply.value.code == PROCESS_DIED:
                self._kill_child()
            else:
                self._running = None
                self._grace_timer.stop()
                self._start_next()
        if is_wanted:
            {"progress": task.on_progress, "result": task.on_result, "error": task.on_error}[reply.kind](reply.value)


def _close_killed_child(child: ChildProcess, receiver: threading.Thread | None, clean_up: Callable[[], object]) -> None:
    if receiver:
        receiver.join()
    child.close()
    clean_up()


MANY_PAIRS = 300
"""With fewer pairs than this, going through all of them is quick enough for the window's thread."""
# Qt takes the interpreter lock for each cell that it paints, and waits this long whenever a thread holds it.
SWITCH_SECONDS = 0.0002


class ThreadRunner(QObject):
    """Run one function at a time in a thread, calling back on the window's thread.

    Use it for slow Python over data that would be costly to send to another process. A newer function replaces a
    waiting one, and only the newest result is delivered.
    """

    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._task: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._thread: threading.Thread | None = None
        self._finished.connect(self._deliver)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def submit(self, function: Callable[[], Any], on_result: Callable[[Any], object], is_quick: bool = False) -> None:
        """Run `function` in the thread and pass its result to `on_result`. If `is_quick`, run it at once instead."""
        self._task = None if is_quick else (function, on_result)
        if is_quick:
            on_result(function())
        elif self._thread is None:
            self._start()

    def forget(self) -> None:
        """Drop the current function's result."""
        self._task = None

    def close_down(self) -> None:
        self.forget()
        if self._thread:
            self._thread.join()

    def _start(self) -> None:
        sys.setswitchinterval(SWITCH_SECONDS)
        self._thread = threading.Thread(target=self._run_in_thread, args=(self._task,), daemon=True)
        self._thread.start()

    def _run_in_thread(self, task: tuple[Callable[[], Any], object]) -> None:
        results = []
        try:
            results.append(task[0]())
        finally:
            self._finished.emit((task, results))

    def _deliver(self, answer: tuple[object, list[Any]]) -> None:
        task, results = answer
        self._thread = None
        if self._task and task is self._task:
            on_result, self._task = self._task[1], None
            for result in results:
                on_result(result)
        elif self._task:
            self._start()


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
