"""Read and write work files, and keep an open one up to date with every change to its project."""

import os
import sqlite3
import threading
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from cpcer_desktop.formats.safe_write import protect_inputs, write_safely
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.base import load_sources
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.history import Step
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.storage import database
from cpcer_desktop.project.storage.database import ProjectLoader, ProjectWriter, Writes, merge_writes
from cpcer_desktop.scoring.problems import InputError

_GATHER_SECONDS, _RETRY_SECONDS = 0.1, 2.0
_BAD_CONTENT = (database.DamagedError, sqlite3.Error, OSError, ValueError, TypeError, LookupError, RecursionError)


def read_project(path: Path) -> Pair | Delivery:
    """Load a project from a work file, without keeping the file up to date."""
    return _load(path)[0]


def write_project(project: Pair | Delivery, path: Path, *, may_drop_verdicts: bool = True) -> tuple[ProjectWriter, str]:
    """Write a whole work file or nothing, and return its writer and revision.

    It replaces no input, and no work file that a window has open.
    """
    project.cache_sources(load_sources(project.unloaded_files()))
    writer, revision = ProjectWriter(project, path.absolute().parent), uuid.uuid4().hex

    def write(draft: Path) -> None:
        with closing(database.create_database(draft)) as connection:
            _commit(connection, writer.everything(), revision)
        # One left by a killed program would be played back into the new file.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)

    is_work_file = path.exists() and _check_replaceable(path, None if may_drop_verdicts else project)
    try:
        write_safely(path, write, may_replace=path if is_work_file else None)
    except sqlite3.Error as error:
        raise database.writing_failure(path, error) from None
    protect_inputs([path])
    return writer, revision


class WorkFile:
    """An open work file that stores every change to its project.

    It writes in a thread of its own, since a USB stick can take longer than a keystroke. `problem` says why changes are
    not reaching the file; they are tried again until they do. `on_change` is called from that thread when `problem` or
    `is_saved` may have changed.
    """

    def __init__(self, path: Path, project: Pair | Delivery, writer: ProjectWriter, revision: str) -> None:
        self.path, self.project = path, project
        self.problem: InputError | None = None
        self.on_change: Callable[[], object] = lambda: None
        self._writer, self._revision = writer, revision
        self._connection: sqlite3.Connection | None = None
        self._waiting: Writes = {}
        self._guard, self._writing = threading.Lock(), threading.Lock()
        self._woken, self._closed = threading.Event(), threading.Event()
        project.shared.is_stored = True
        self.flush()
        self._stop_listening = project.listen(self._on_step)
        self._thread = threading.Thread(target=self._write_loop, daemon=True)
        self._thread.start()

    @classmethod
    def create(cls, path: Path, project: Pair | Delivery, *, may_drop_verdicts: bool = True) -> "WorkFile":
        """Write a new work file and keep it open. This is slow unless the project's texts are already cached."""
        return cls(path, project, *write_project(project, path, may_drop_verdicts=may_drop_verdicts))

    @classmethod
    def open(cls, path: Path) -> "WorkFile":
        return cls(path, *_load(path))

    @property
    def is_saved(self) -> bool:
        return not self._waiting

    def flush(self) -> bool:
        """Write the pending changes, and return whether that worked."""
        with self._writing:
            with self._guard:
                writes = dict(self._waiting)
            try:
                self._write(writes)
            except (InputError, *_BAD_CONTENT) as error:
                is_explained = isinstance(error, InputError) and error.code == "work_file_in_use"
                self.problem = (
                    database.in_use_error(self.path) if is_explained else database.writing_failure(self.path, error)
                )
                self._disconnect()
            else:
                self.problem = None
                with self._guard:
                    self._waiting = {key: write for key, write in self._waiting.items() if writes.get(key) is not write}
        self.on_change()
        return self.problem is None

    def close(self) -> None:
        """Stop following the project and close the file, after a last try at the pending changes."""
        if not self._closed.is_set():
            self._stop_listening()
            self._closed.set()
            self._woken.set()
            self._thread.join()
            if self._waiting:
                self.flush()
            self._disconnect()

    def _on_step(self, step: Step) -> None:
        if writes := self._writer.changes(step):
            with self._guard:
                merge_writes(self._waiting, writes)
            self._woken.set()

    def _write_loop(self) -> None:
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
        """Lock the file and check its revision, which reveals another writer even where locks do not work."""
        database.lock_for_writing(connection)
        if _revision_of(connection) != self._revision:
            raise database.in_use_error(self.path)

    def _disconnect(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.close()
        self._connection = None


def _load(path: Path) -> tuple[Pair | Delivery, ProjectWriter, str]:
    try:
        with closing(database.connect(path)) as connection:
            connection.execute("BEGIN")
            if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise database.DamagedError
            project, ids = ProjectLoader(connection, path.absolute().parent).load()
            revision, is_outdated = _revision_of(connection), database.format_of(connection) < database.FORMAT
    except _BAD_CONTENT as error:
        raise database.opening_failure(path, error) from None
    except InputError as error:
        raise error if error.line is None else database.opening_failure(path, error) from None
    protect_inputs([path])
    project.shared.is_stored = True
    return project, ProjectWriter(project, path.absolute().parent, ids, is_outdated=is_outdated), revision


def _revision_of(connection: sqlite3.Connection) -> str:
    return str(connection.execute("SELECT value FROM work WHERE key = 'revision'").fetchone()[0])


def _commit(connection: sqlite3.Connection, writes: Writes, revision: str) -> None:
    for write in writes.values():
        write(connection)
    connection.execute("REPLACE INTO work VALUES ('revision', ?)", (revision,))
    connection.execute("COMMIT")


def _check_replaceable(path: Path, successor: Pair | Delivery | None) -> bool:
    """Return whether the existing file is a work file, and raise `InputError` if it is in use.

    With a `successor` the user was not asked, so it also raises if any review work would be lost.
    """
    try:
        with closing(database.connect(path)) as connection:
            database.lock_for_writing(connection)
            held = _review_work(ProjectLoader(connection, path.absolute().parent).load()[0]) if successor else Counter()
    except (InputError, *_BAD_CONTENT) as error:
        if database.writing_failure(path, error).code == "work_file_in_use":
            raise database.in_use_error(path) from None
        if successor:
            raise error if isinstance(error, InputError) else database.opening_failure(path, error) from None
        return False
    if successor and held - _review_work(successor):
        text = Message(
            "“{name}” holds verdicts or corrections that would be lost. Choose another name.", name=path.name
        )
        raise InputError("holds_verdicts", text)
    return True


def _review_work(project: Pair | Delivery) -> Counter[object]:
    """Count what scoring the files again would not bring back. Equal findings in several files share an id."""
    items: Counter[object] = Counter(filter(None, [project.about.comment]))
    if isinstance(project, Delivery) and (sample := project.sample):
        earlier = (segment for revision in sample.revisions for segment in revision.segments)
        items.update((item.id, item.edits) for item in (*sample.segments, *earlier) if item.is_checked or item.edits)
    for pair in project.known_pairs.values() if isinstance(project, Delivery) else project.pairs:
        items.update(
            (key, decision.verdict, decision.note, decision.category) for key, decision in pair.decisions.items()
        )
        items.update(pair.listening.sync_points)
        items.update((*pair.proofreading.edits, *pair.proofreading.heard))
        items["declared heard"] += pair.proofreading.is_declared_heard
        items.update(side.text for side in pair.earlier)
        typed = (side for side in pair.all_sides if side.is_typed and not side.is_unchecked)
        items.update(side.text for side in (*typed, *(side for side in pair.all_sides if side.is_edited)))
    return items
