"""The SQLite file itself: its tables, who may write to it, and what can go wrong with it."""

import sqlite3
from pathlib import Path

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.i18n import Message

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"CPCR")
_TABLES = (
    "CREATE TABLE work (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE pairs (id INTEGER PRIMARY KEY, details TEXT NOT NULL)",
    "CREATE TABLE sides (pair INTEGER, slot INTEGER, source TEXT, details TEXT NOT NULL, edited TEXT, "
    "PRIMARY KEY (pair, slot))",
    "CREATE TABLE sources (id TEXT PRIMARY KEY, details TEXT NOT NULL, text TEXT NOT NULL, data BLOB)",
    "CREATE TABLE judgements (pair INTEGER, error TEXT, verdict TEXT, note TEXT NOT NULL, anchors TEXT NOT NULL, "
    "PRIMARY KEY (pair, error))",
    # Format 1 has this table. It stays empty, since figures that came in a file cannot be trusted.
    "CREATE TABLE results (pair INTEGER PRIMARY KEY, version TEXT NOT NULL, summary TEXT NOT NULL)",
)
_PATIENCE_SECONDS, _CLAIM_MS = 5, 200


class DamagedError(Exception):
    """The file is ours, but not as we wrote it."""


def create(path: Path) -> sqlite3.Connection:
    """With a transaction begun."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("BEGIN")
    for statement in (f"PRAGMA application_id = {_APPLICATION_ID}", f"PRAGMA user_version = {FORMAT}", *_TABLES):
        connection.execute(statement)
    return connection


def connect(path: Path) -> sqlite3.Connection:
    """To a work file of our format. Nothing in it can run: a file with a trigger or a view counts as damaged."""
    if not path.is_file():
        raise InputError("missing_file", Message("The file “{path}” does not exist.", path=str(path)))
    connection = sqlite3.connect(path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA trusted_schema = OFF")
        if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise _foreign(path)
        if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            text = Message(
                "“{name}” comes from a newer version of the program, which is needed to open it.", name=path.name
            )
            raise InputError("newer_work_file", text)
        if {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master") if sql} != set(_TABLES):
            raise DamagedError
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")
    except BaseException:
        connection.close()
        raise
    return connection


def claim(connection: sqlite3.Connection) -> None:
    """Begins a transaction that keeps other writers out, and lets readers in. It ends when the process does."""
    connection.execute(f"PRAGMA busy_timeout = {_CLAIM_MS}")
    try:
        connection.execute("BEGIN IMMEDIATE")
    finally:
        connection.execute(f"PRAGMA busy_timeout = {1000 * _PATIENCE_SECONDS}")


def opening_failure(path: Path, error: Exception) -> InputError:
    code = _code(error)
    if code == sqlite3.SQLITE_NOTADB:
        return _foreign(path)
    if isinstance(error, OSError) or code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY):
        text = Message("“{name}” could not be opened: {reason}", name=path.name, reason=str(error))
        return InputError("unreadable_file", text)
    text = Message(
        "“{name}” is damaged or was cut short, and has been left as it is. Open another copy.", name=path.name
    )
    return InputError("damaged_work_file", text)


def writing_failure(path: Path, error: Exception) -> InputError:
    code = _code(error)
    if code == sqlite3.SQLITE_BUSY:
        return in_use(path)
    if code == sqlite3.SQLITE_FULL:
        text = Message(
            "Changes are not being kept in “{name}”: the disk is full. Save the work elsewhere.", name=path.name
        )
        return InputError("disk_full", text)
    if (
        isinstance(error, PermissionError) or code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
    ) and path.exists():
        text = Message(
            "Changes are not being kept in “{name}”: it or its folder is read-only. Save the work elsewhere.",
            name=path.name,
        )
        return InputError("read_only", text)
    text = Message(
        "Changes are not being kept in “{name}”: it cannot be reached. Put the drive back, or save the work elsewhere.",
        name=path.name,
    )
    return InputError("write_failed", text)


def in_use(path: Path) -> InputError:
    text = Message(
        "“{name}” is in use in another window, so nothing is written to it here. Save the work under another name.",
        name=path.name,
    )
    return InputError("work_file_in_use", text)


def _foreign(path: Path) -> InputError:
    return InputError(
        "not_a_work_file", Message("“{name}” is not a work file, and has been left as it is.", name=path.name)
    )


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
