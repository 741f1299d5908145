"""Run, replace and cancel background tasks, in a child process or in a thread.

A runner belongs to one thread, on which it is used and on which it calls back. Its other threads reach that one only
through the `post` function that it is given.
"""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, Literal

from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.diagnostics import ProgramText
from cpcer_desktop.tasks.processes import PROCESS_DIED, ChildProcess, Reply, error_reply

Place = Literal["process", "thread"]
"""Where tasks run. A thread suits slow Python over data that would be costly to send to another process."""

# Killing the process loses its caches, so an outdated task gets this long to finish.
_GRACE_SECONDS = 3.0
_LOGGED_FROM_SECONDS = 1.0
# Qt takes the interpreter lock for each cell that it paints, and waits this long whenever a thread holds it.
_SWITCH_SECONDS = 0.0002

_log = logging.getLogger(__name__)
_this_thread = threading.local()


def _raise(error: InputError) -> None:
    raise error


@dataclass(frozen=True, eq=False)
class BackgroundTask:
    """A function to run in the background, with the callbacks for its result, error and progress.

    For a process, `function` must be picklable: a module-level function, or a `partial` of one. Whatever is put into
    `messages` is passed on to it there, and it reads them from `parent_channel`. A task that `is_quick` is not worth
    sending anywhere, and runs at once.
    """

    function: Callable[[], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[InputError], object] = _raise
    on_progress: Callable[[Any], object] = lambda progress: None
    is_quick: bool = False
    messages: SimpleQueue[Any] | None = None

    @property
    def name(self) -> ProgramText:
        function = self.function.func if isinstance(self.function, partial) else self.function
        return ProgramText(getattr(function, "__qualname__", type(function).__name__))


def is_cancelled() -> bool:
    """Return whether the task on this thread has been cancelled. A thread cannot be killed, so a long task asks."""
    return hasattr(_this_thread, "cancelled") and bool(_this_thread.cancelled.is_set())


@dataclass(eq=False)
class _Run:
    owner: object
    task: BackgroundTask
    child: ChildProcess | None
    started: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    grace_timer: threading.Timer | None = None


class TaskRunner:
    """Run tasks one at a time, in a long-lived child process or in a thread.

    Each owner has at most one task. A newer task replaces the older one, none of whose callbacks is called after that.
    `post` must be callable from any thread, and arrange for its argument to be called on the runner's thread.
    """

    def __init__(self, post: Callable[[Callable[[], object]], object], place: Place) -> None:
        self.child: ChildProcess | None = None
        self.on_restart: Callable[[], object] = lambda: None
        """Called when the child process is found to have died while it was idle."""
        self._post, self._place = post, place
        self._tasks: dict[object, BackgroundTask] = {}
        self._run: _Run | None = None
        self._cleanup_threads: list[threading.Thread] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def is_working_for(self, owner: object) -> bool:
        return owner in self._tasks

    def warm_up(self) -> ChildProcess:
        """Return the child process, starting it if it is not running."""
        if self.child and self._run is None and not self.child.is_alive:
            _log.info("An idle child process has died.")
            self.child.close()
            self.child = None
            self.on_restart()
        self.child = self.child or ChildProcess()
        return self.child

    def submit(self, owner: object, task: BackgroundTask) -> None:
        """Queue a task, replacing the owner's earlier one."""
        self.forget(owner)
        if task.is_quick:
            task.on_result(task.function())
        else:
            self._tasks[owner] = task
            self._start_next()

    def forget(self, owner: object) -> None:
        """Drop the owner's task. If it is running, it gets a short time to finish before it is stopped."""
        task, run = self._tasks.pop(owner, None), self._run
        if run and run.task is task and run.grace_timer is None:
            seconds = max(run.started + _GRACE_SECONDS - time.monotonic(), 0)
            run.grace_timer = threading.Timer(seconds, self._post, [partial(self._stop_if_running, run)])
            run.grace_timer.daemon = True
            run.grace_timer.start()

    def cancel(self, owner: object, clean_up: Callable[[], object] = lambda: None) -> None:
        """Drop the owner's task, and stop it now if it is running. This never blocks.

        `clean_up` is called once the task has stopped, possibly on another thread.
        """
        self._tasks.pop(owner, None)
        if self._run and self._run.owner is owner:
            _log.info("%s was cancelled.", self._run.task.name)
            self.stop_worker(clean_up)
        else:
            clean_up()

    def stop_worker(self, clean_up: Callable[[], object] = lambda: None) -> None:
        """End the child process, which frees its memory, without waiting. A task still wanted starts afresh."""
        run, child = self._end_run(), self.child
        self.child = None
        if run:
            run.cancelled.set()
        if child:
            child.kill()
        if run or child:
            thread = threading.Thread(target=_clean_up_after, args=(run and run.ended, child, clean_up))
            thread.start()
            self._cleanup_threads = [*filter(threading.Thread.is_alive, self._cleanup_threads), thread]
        self._start_next()

    def close_down(self) -> None:
        """Drop all tasks, stop the one that is running and wait until it has gone."""
        self._tasks.clear()
        self.stop_worker()
        for thread in self._cleanup_threads:
            thread.join()

    def _stop_if_running(self, run: _Run) -> None:
        if run is self._run:
            self.stop_worker()

    def _end_run(self) -> _Run | None:
        run, self._run = self._run, None
        if run and run.grace_timer:
            run.grace_timer.cancel()
            run.grace_timer = None
        return run

    def _start_next(self) -> None:
        if self._run is None and self._tasks:
            sys.setswitchinterval(_SWITCH_SECONDS)
            child = self.warm_up() if self._place == "process" else None
            self._run = run = _Run(*next(iter(self._tasks.items())), child)
            threading.Thread(target=self._execute, args=(run,), daemon=True).start()

    def _execute(self, run: _Run) -> None:
        def report(reply: Reply) -> None:
            self._post(partial(self._deliver, run, reply))

        _this_thread.cancelled = run.cancelled
        try:
            report(_call_in_child(run.child, run.task, report) if run.child else Reply("result", run.task.function()))
        except Exception as error:
            report(error_reply(error))
        finally:
            run.ended.set()

    def _deliver(self, run: _Run, reply: Reply) -> None:
        if run is not self._run:
            return
        task = run.task
        is_wanted = self._tasks.get(run.owner) is task
        if reply.kind != "progress":
            _log_end(run, reply)
            if is_wanted:
                del self._tasks[run.owner]
            if task.messages or (reply.kind == "error" and reply.value.code == PROCESS_DIED):
                self.stop_worker()
            else:
                self._end_run()
                self._start_next()
        if is_wanted:
            {"progress": task.on_progress, "result": task.on_result, "error": task.on_error}[reply.kind](reply.value)


def _call_in_child(child: ChildProcess, task: BackgroundTask, report: Callable[[Reply], None]) -> Reply:
    """Run a task in the child, reporting its progress, and return its last reply."""
    child.call(task.function)
    if task.messages:
        sender = threading.Thread(target=_pass_messages, args=(task.messages, child), daemon=True)
        sender.start()
    while (reply := child.receive()).kind == "progress":
        report(reply)
    if task.messages:
        child.kill()  # It would take an unread message for its next call.
        task.messages.put(None)
        sender.join()
    return reply


def _pass_messages(messages: SimpleQueue[Any], child: ChildProcess) -> None:
    with suppress(OSError):
        for message in iter(messages.get, None):
            child.connection.send(message)


def _clean_up_after(ended: threading.Event | None, child: ChildProcess | None, clean_up: Callable[[], object]) -> None:
    if ended:
        ended.wait()
    if child:
        child.close()
    clean_up()


def _log_end(run: _Run, reply: Reply) -> None:
    seconds = time.monotonic() - run.started
    if reply.kind == "error":
        _log.info("%s failed after %.1f s: %s", run.task.name, seconds, reply.fault or ProgramText(reply.value.code))
    elif seconds > _LOGGED_FROM_SECONDS:
        _log.info("%s took %.1f s.", run.task.name, seconds)
