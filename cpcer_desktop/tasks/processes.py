"""Run calls that hold the GIL in child processes, which end with their parent however it ends."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.context import get_spawning_popen
from pathlib import Path
from typing import Any, Literal, cast

from cpcer_desktop.i18n import Message, current_language, set_language
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.diagnostics import ProgramText, describe_fault
from cpcer_desktop.tasks.tuning import tune_for_scoring

PROCESS_DIED = "process_died"
_REPORT_EVERY_SECONDS = 0.03

_channel: Connection | None = None
_last_report = 0.0


@dataclass(frozen=True)
class Reply:
    """One message from a child. A call sends any number of progress reports, then one result or one error."""

    kind: Literal["progress", "result", "error"]
    value: Any
    fault: ProgramText | None = None
    """The stack of an unexpected exception, for the log."""


@dataclass(frozen=True)
class _InheritedConnection:
    """Wraps a pipe's end so that a starting child unpickles it as the connection itself.

    Passed plainly on Windows, a copy stays open in the parent until the child fetches it. If the child is ended before
    that, the pipe never closes, and whoever reads or writes it waits for ever.
    """

    connection: Any

    def __reduce__(self) -> tuple[Any, ...]:
        starting: Any = get_spawning_popen()
        return type(self.connection), (starting.duplicate_for_child(self.connection.fileno()),)


class ChildProcess:
    """A child process that runs one call at a time. One that cannot be started behaves as one that has died."""

    def __init__(self) -> None:
        forks = _can_fork()
        context = multiprocessing.get_context("fork") if forks else multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        their_end = theirs if forks else _InheritedConnection(theirs)
        self._process = context.Process(target=_serve, args=(their_end,), daemon=True)
        with suppress(OSError), _interrupts_held(forks):
            self._process.start()
        theirs.close()
        self._has_started = self._process.pid is not None
        if sys.platform == "win32" and self._has_started:
            _end_with_this_process(self._process.sentinel)

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Start `function(*arguments)` in the child. If the child has died, `receive` reports that."""
        with suppress(OSError):
            self.connection.send((current_language(), function, arguments))

    def receive(self) -> Reply:
        """Wait for the child's next reply. A dead child gives an error reply."""
        try:
            return cast(Reply, self.connection.recv())
        except (EOFError, OSError):
            text = Message("The scoring process stopped unexpectedly, perhaps for lack of memory.")
            if not self._has_started:
                text = Message("The system did not start the scoring process. Try again, or ask your IT staff.")
            return Reply("error", InputError(PROCESS_DIED, text))

    def kill(self) -> None:
        if self._has_started:
            self._process.kill()

    def close(self) -> None:
        if self._has_started:
            self._process.kill()
            self._process.join()
        self.connection.close()


def _can_fork() -> bool:
    """Return whether a child can start as a copy of this process, which saves it from loading the program again.

    A copy has only the calling thread, and would share Qt's connections, so only the command line on Linux qualifies.
    """
    if sys.platform == "linux" and "PySide6" not in sys.modules:
        with suppress(OSError):
            return len(list(Path("/proc/self/task").iterdir())) == 1
    return False


@contextmanager
def _interrupts_held(forks: bool) -> Iterator[None]:
    """Block Ctrl+C while a child starts, so that it cannot strike before the child begins to ignore it."""
    if sys.platform == "win32":
        yield
        return
    if not forks:
        resource_tracker.ensure_running()  # Spawning starts it, which would let the signal through again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def send_progress(share: float) -> None:
    """Report progress to the parent from inside a call. Reports in quick succession are dropped."""
    global _last_report
    if _channel and time.monotonic() > _last_report + _REPORT_EVERY_SECONDS:
        _last_report = time.monotonic()
        _channel.send(Reply("progress", share))


def send_partial_result(value: object) -> None:
    """Send part of a call's result to the parent, which takes it as progress. None is ever dropped."""
    parent_channel().send(Reply("progress", value))


def parent_channel() -> Connection:
    """Return the connection to the parent, for a call that keeps exchanging messages with it."""
    assert _channel is not None
    return _channel


def as_input_error(error: Exception) -> InputError:
    """Convert any exception into an `InputError` that can be shown to the user."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return InputError("out_of_memory", Message("There is not enough memory for this input."))
    kind, *places = describe_fault(error).splitlines()
    text = Message("A fault in the program stopped this work ({fault}).", fault=" ".join([kind, *places[-1:]]))
    return InputError("internal_error", text)


def error_reply(error: Exception) -> Reply:
    return Reply("error", as_input_error(error), None if isinstance(error, InputError) else describe_fault(error))


def _serve(connection: Connection) -> None:
    global _channel
    _channel = connection
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    multiprocessing.current_process().daemon = False  # An export hands its files to workers of its own.
    tune_for_scoring()
    _exit_with_parent()
    with suppress(EOFError, OSError):
        while True:
            language, function, arguments = connection.recv()
            set_language(language)
            try:
                reply = Reply("result", function(*arguments))
            except Exception as error:
                reply = error_reply(error)
            connection.send(reply)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform == "linux":
        import fcntl

        # A watching thread cannot run while rapidfuzz holds the GIL. This has the kernel end us with SIGIO
        # when the parent's end of the pipe closes.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if sys.platform == "win32":
    import ctypes

    @cache
    def _windows_job() -> ctypes.c_void_p:
        """Return the Windows job object whose processes are ended when this process ends and its handle closes."""
        create = ctypes.windll.kernel32.CreateJobObjectW
        create.restype = ctypes.c_void_p
        job = ctypes.c_void_p(create(None, None))
        limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, 64-bit
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        ctypes.windll.kernel32.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        return job

    def _end_with_this_process(handle: int) -> None:
        ctypes.windll.kernel32.AssignProcessToJobObject(_windows_job(), ctypes.c_void_p(handle))
