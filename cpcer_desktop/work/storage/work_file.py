"""A piece of work that keeps itself in a file, change by change."""

import os
import sqlite3
import threading
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.i18n import Message
from cpcer_desktop.system.saving import protect, save
from cpcer_desktop.work.base import load_sources
from cpcer_desktop.work.delivery import Delivery
from cpcer_desktop.work.history import Step
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.storage import database
from cpcer_desktop.work.storage.loading import Loader
from cpcer_desktop.work.storage.writing import Scribe, Writes, merge

_GATHER_SECONDS, _RETRY_SECONDS = 0.1, 2.0
_BAD_CONTENT = (database.DamagedError, sqlite3.Error, OSError, ValueError, TypeError, LookupError, RecursionError)


def read_work(path: Path) -> Pair | Delivery:
    """Without keeping it up to date."""
    return _load(path)[0]


def write_work(work: Pair | Delivery, path: Path, *, may_drop_verdicts: bool = True) -> tuple[Scribe, str]:
    """The whole file, or nothing. It replaces no input, and no work file that a window has open."""
    work.hold(load_sources(work.unloaded()))
    scribe, revision = Scribe(work, path.absolute().parent), uuid.uuid4().hex

    def write(draft: Path) -> None:
        with closing(database.create(draft)) as connection:
            _commit(connection, scribe.everything(), revision)
        # One left by a killed program would be played back into the new file.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)

    is_work_file = path.exists() and _check_replaceable(path, None if may_drop_verdicts else work)
    try:
        save(path, write, own=path if is_work_file else None)
    except sqlite3.Error as error:
        raise database.writing_failure(path, error) from None
    protect([path])
    return scribe, revision


class WorkFile:
    """Writes in a thread of its own, since a USB stick can take longer than a keystroke.

    `problem` says why changes are not reaching the file; they are tried again until they do. `on_change` is called,
    from that thread, when it or `is_saved` may have changed.
    """

    def __init__(self, path: Path, work: Pair | Delivery, scribe: Scribe, revision: str) -> None:
        self.path, self.work = path, work
        self.problem: InputError | None = None
        self.on_change: Callable[[], object] = lambda: None
        self._scribe, self._revision = scribe, revision
        self._connection: sqlite3.Connection | None = None
        self._waiting: Writes = {}
        self._guard, self._writing = threading.Lock(), threading.Lock()
        self._woken, self._closed = threading.Event(), threading.Event()
        work.shared.is_stored = True
        self.flush()
        self._stop_listening = work.listen(self._hear)
        self._thread = threading.Thread(target=self._keep, daemon=True)
        self._thread.start()

    @classmethod
    def create(cls, path: Path, work: Pair | Delivery, *, may_drop_verdicts: bool = True) -> "WorkFile":
        """Slow unless the work already holds its texts: see `Work.unloaded`."""
        return cls(path, work, *write_work(work, path, may_drop_verdicts=may_drop_verdicts))

    @classmethod
    def open(cls, path: Path) -> "WorkFile":
        work, ids, revision = _load(path)
        return cls(path, work, Scribe(work, path.absolute().parent, ids), revision)

    @property
    def is_saved(self) -> bool:
        return not self._waiting

    def flush(self) -> bool:
        """Writes what is waiting, and says whether that worked."""
        with self._writing:
            with self._guard:
                writes = dict(self._waiting)
            try:
                self._write(writes)
            except (InputError, *_BAD_CONTENT) as error:
                is_explained = isinstance(error, InputError) and error.code == "work_file_in_use"
                self.problem = (
                    database.in_use(self.path) if is_explained else database.writing_failure(self.path, error)
                )
                self._disconnect()
            else:
                self.problem = None
                with self._guard:
                    self._waiting = {key: own for key, own in self._waiting.items() if writes.get(key) is not own}
        self.on_change()
        return self.problem is None

    def close(self) -> None:
        """After a last try at what is waiting."""
        if not self._closed.is_set():
            self._stop_listening()
            self._closed.set()
            self._woken.set()
            self._thread.join()
            if self._waiting:
                self.flush()
            self._disconnect()

    def _hear(self, step: Step) -> None:
        if writes := self._scribe.changes(step):
            with self._guard:
                merge(self._waiting, writes)
            self._woken.set()

    def _keep(self) -> None:
        while True:
            self._woken.wait(_RETRY_SECONDS if self.problem else None)
            if self._closed.wait(_GATHER_SECONDS):
                return
            self._woken.clear()
            # A second window that only looks must not take the file from the first in a moment's gap.
            if self._waiting or (self.problem and self.problem.code != "work_file_in_use"):
                self.flush()
            if self._closed.is_set():
                return

    def _write(self, writes: Writes) -> None:
        if self._connection is None:
            self._connection = database.connect(self.path)
            if not (os.access(self.path, os.W_OK) and os.access(self.path.absolute().parent, os.W_OK)):
                raise PermissionError
            self._claim(self._connection)
        if writes:
            revision = uuid.uuid4().hex
            _commit(self._connection, writes, revision)
            self._revision = revision
            self._claim(self._connection)

    def _claim(self, connection: sqlite3.Connection) -> None:
        """The revision tells of another writer even where locks do not work, as on some shared drives."""
        database.claim(connection)
        if _revision_of(connection) != self._revision:
            raise database.in_use(self.path)

    def _disconnect(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None


def _load(path: Path) -> tuple[Pair | Delivery, dict[Pair, int], str]:
    try:
        with closing(database.connect(path)) as connection:
            connection.execute("BEGIN")
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise database.DamagedError
            work, ids = Loader(connection, path.absolute().parent).load()
            revision = _revision_of(connection)
    except _BAD_CONTENT as error:
        raise database.opening_failure(path, error) from None
    except InputError as error:
        raise error if error.line is None else database.opening_failure(path, error) from None
    protect([path])
    work.shared.is_stored = True
    return work, ids, revision


def _revision_of(connection: sqlite3.Connection) -> str:
    return str(connection.execute("SELECT value FROM work WHERE key = 'revision'").fetchone()[0])


def _commit(connection: sqlite3.Connection, writes: Writes, revision: str) -> None:
    for write in writes.values():
        write(connection)
    # Figures that release 1.1.0 stored would now be out of date, and may quote text that has been removed.
    connection.execute("DELETE FROM results")
    connection.execute("REPLACE INTO work VALUES ('revision', ?)", (revision,))
    connection.execute("COMMIT")


def _check_replaceable(path: Path, successor: Pair | Delivery | None) -> bool:
    """Whether it is a work file. With a `successor`, nobody was asked, so nothing may be lost."""
    try:
        with closing(database.connect(path)) as connection:
            database.claim(connection)
            held = _inspectors_work(Loader(connection, path.absolute().parent).load()[0]) if successor else Counter()
    except (InputError, *_BAD_CONTENT) as error:
        if database.writing_failure(path, error).code == "work_file_in_use":
            raise database.in_use(path) from None
        if successor:
            raise error if isinstance(error, InputError) else database.opening_failure(path, error) from None
        return False
    if successor and held - _inspectors_work(successor):
        text = Message(
            "“{name}” holds verdicts or corrections that would be lost. Choose another name.", name=path.name
        )
        raise InputError("holds_verdicts", text)
    return True


def _inspectors_work(work: Pair | Delivery) -> Counter[object]:
    """What scoring the files again would not bring back. Equal errors of several files have one id."""
    found: Counter[object] = Counter(filter(None, [work.about.comment]))
    for pair in work.known.values() if isinstance(work, Delivery) else work.pairs:
        found.update((key, own.verdict, own.note) for key, own in pair.judgements.items())
        found.update(pair.listening.marks)
        found.update(side.text for side in pair.earlier)
        typed = (side for side in pair.all_sides if side.is_typed and not side.is_unchecked)
        found.update(side.text for side in (*typed, *(side for side in pair.all_sides if side.is_edited)))
    return found
