"""Writing a file whole or not at all, and never over an input."""

import errno
import os
import re
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.i18n import Message

_UNFIT_FOR_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
_RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)
_ABANDONED_AFTER_SECONDS = 3600
_STAGING_NAME = re.compile(r"\..*\.\d+-[0-9a-f]{12}\.partial")
_STAMP_STEP_NS, _STAMP_PERIOD_NS = 100, 100_000_000  # NTFS keeps times in steps of 100 ns.

_opened: set[Path] = set()
_named: set[Path] = set()


def as_file_name(text: str) -> str:
    """Fit for a file or a folder on any system, and not hidden."""
    return _UNFIT_FOR_NAMES.sub("_", text) or "_"


def real_path(path: Path) -> Path:
    """Return the absolute path, with links followed where the drive can tell where they lead."""
    try:
        return path.resolve()
    except OSError:  # WinError 1005 on virtual drives, such as those of rclone and Cryptomator
        return Path(os.path.normpath(path.absolute()))


def staging_folder(path: Path) -> Path:
    """Return a new name for the folder that holds a draft. It is beside the file, so that the last step is a rename."""
    target = real_path(path)
    return target.with_name(f"{_staging_prefix(target)}{os.urandom(6).hex()}.partial")


def remove_drafts(path: Path) -> None:
    """Remove the drafts of this file that a killed child process has left. Other programs' drafts stay."""
    target = real_path(path)
    for folder in _staging_folders(target.parent):
        if folder.name.startswith(_staging_prefix(target)):
            shutil.rmtree(folder, ignore_errors=True)


def _staging_prefix(target: Path) -> str:
    """A child process uses its parent's id, by which the parent finds its drafts."""
    multiprocessing = sys.modules.get("multiprocessing")  # Every child has it, and importing it slows start-up.
    parent = multiprocessing and multiprocessing.parent_process()
    return f".{target.name[-40:]}.{parent.pid if parent else os.getpid()}-"


def _staging_folders(folder: Path) -> list[Path]:
    try:
        return [entry for entry in folder.iterdir() if _STAGING_NAME.fullmatch(entry.name)]
    except OSError:
        return []


@cache
def _remove_abandoned_drafts(folder: Path) -> None:
    """Remove what killed programs left long ago, since it holds transcript text. Each folder is listed only once."""
    for staging in _staging_folders(folder):
        with suppress(OSError):
            if time.time() - staging.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(staging)


def protect(paths: Iterable[Path]) -> None:
    """Call for every file that is opened. From then on, nothing that this process saves can replace it."""
    _opened.update(path.absolute() for path in paths)


def protect_by_name(paths: Iterable[Path]) -> None:
    """For files that must not be looked at, since that would make a network connection."""
    _named.update(paths)


def release_all() -> None:
    """For a command that starts afresh in a process that has run another."""
    _opened.clear()
    _named.clear()


def check_destination(path: Path, own: Path | None = None) -> None:
    """`own` is the file that the content itself came from, the only input that it may replace.

    A child process does not know what its parent has opened, so the parent asks before it hands a write over.
    """
    identity = _identity(path)
    if identity is None or (own and _identity(own) == identity):
        return
    if path.absolute() in _named or any(_identity(item) == identity for item in tuple(_opened)):
        text = Message(
            "“{name}” is one of the inputs and will not be overwritten. Choose another name.", name=path.name
        )
        raise InputError("overwrites_input", text)


def _identity(path: Path) -> object:
    """Equal for all names of one file. Some network drives number no files."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else real_path(path)


def save(path: Path, write: Callable[[Path], object], own: Path | None = None) -> None:
    """Whatever fails, an existing file stays as it was."""
    check_destination(path, own)
    try:
        staging = staging_folder(path)
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        _remove_abandoned_drafts(staging.parent)
        staging.mkdir()
        try:
            draft = staging / "draft"
            write(draft)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            _rename(draft, real_path(path))
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise InputError("write_failed", write_failure(path, error)) from None


def _rename(draft: Path, target: Path) -> None:
    """Try for a moment, since antivirus and sync programs briefly hold files that they have just seen."""
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def mark_untouched(path: Path) -> None:
    """Put a checksum of the file into the last digits of its modification time, for `is_untouched` to find.

    A transcript has no room for such a mark, and a list beside it would be handed over with it.
    """
    with suppress(OSError):
        status = path.stat()
        rounded = status.st_mtime_ns - status.st_mtime_ns % _STAMP_PERIOD_NS
        os.utime(path, ns=(status.st_atime_ns, rounded + _stamp(path)))


def is_untouched(path: Path) -> bool:
    """Return whether the file is certainly as this program wrote it. On FAT, whose times are coarse, none is."""
    try:
        return path.stat().st_mtime_ns % _STAMP_PERIOD_NS == _stamp(path)
    except OSError:
        return False


def _stamp(path: Path) -> int:
    """The stamp is never zero, which is what every file has on a drive with coarse times."""
    return (zlib.crc32(path.read_bytes()) % (_STAMP_PERIOD_NS // _STAMP_STEP_NS - 1) + 1) * _STAMP_STEP_NS


def write_failure(path: Path, error: OSError) -> Message:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Message(
            "“{name}” was not saved: the disk is full. Free some space or choose another drive.", name=path.name
        )
    if isinstance(error, PermissionError):
        return Message(
            "“{name}” was not saved: it is open in another program, such as Excel, or it is read-only. "
            "Close it or choose another place.",
            name=path.name,
        )
    if isinstance(error, FileNotFoundError):
        return Message("“{name}” was not saved: its folder does not exist.", name=path.name)
    return Message("“{name}” was not saved: {cause}", name=path.name, cause=error.strerror or type(error).__name__)
