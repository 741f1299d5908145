"""Write a file completely or not at all, and never over one of the inputs."""

import errno
import os
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

_UNFIT_FOR_NAMES = regex(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
_RENAME_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8)
_ABANDONED_AFTER_SECONDS = 3600
_STAGING_NAME = regex(r"\..*\.\d+-[0-9a-f]{12}\.partial")
_STAMP_STEP_NS, _STAMP_PERIOD_NS = 100, 100_000_000  # NTFS keeps times in steps of 100 ns.

_protected: set[Path] = set()
_protected_by_name: set[Path] = set()


def as_file_name(text: str) -> str:
    """Return the text as a file or folder name that is valid on every system and is not hidden."""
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


def protect_inputs(paths: Iterable[Path]) -> None:
    """Register input paths so that nothing this process saves can overwrite them."""
    _protected.update(path.absolute() for path in paths)


def protect_inputs_by_name(paths: Iterable[Path]) -> None:
    """Register input paths by name alone, for files where even a look would make a network connection."""
    _protected_by_name.update(paths)


def forget_protected_inputs() -> None:
    """Forget all registered inputs, for a command that starts afresh in a process that has run another."""
    _protected.clear()
    _protected_by_name.clear()


def check_destination(path: Path, may_replace: Path | None = None) -> None:
    """Raise `InputError` if writing to `path` would overwrite an input other than `may_replace`.

    A child process does not know what its parent has opened, so the parent calls this before it hands a write over.
    """
    identity = _file_identity(path)
    if identity is None or (may_replace and _file_identity(may_replace) == identity):
        return
    if path.absolute() in _protected_by_name or any(_file_identity(item) == identity for item in tuple(_protected)):
        text = Message(
            "“{name}” is one of the inputs and will not be overwritten. Choose another name.", name=path.name
        )
        raise InputError("overwrites_input", text)


def _file_identity(path: Path) -> object:
    """Return a value that is equal for all names of one file, even on drives without file numbers."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else real_path(path)


def write_safely(path: Path, write: Callable[[Path], object], may_replace: Path | None = None) -> None:
    """Have `write` fill a temporary file, then move that to `path`. If anything fails, an old file is kept.

    `may_replace` is the file that the content came from, which is the only input that may be overwritten.
    """
    check_destination(path, may_replace)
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
        raise InputError("write_failed", write_failure_message(path, error)) from None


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


def write_failure_message(path: Path, error: OSError) -> Message:
    """Return a message that says why a file was not saved and what to do."""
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
