"""Files and folders to the recordings that they hold."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cpcer_desktop.batch.keys import name_and_role
from cpcer_desktop.core.problems import InputError, Side
from cpcer_desktop.formats import AUDIO_SUFFIXES, ReadOptions, read_file
from cpcer_desktop.i18n import Message

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}
_HEAD_BYTES = 16_384
# Reading thousands of files just to pair them is slow, so only those that may name recordings are read.
# One that slips through is refused when it is scored.
_NAMES_RECORDINGS = re.compile(
    rb'(?i)session.?id|recording.?id|"document"|^\S+[ \t]+\S+[ \t]+(?:\S+[ \t]+)?\d[\d.,]*[ \t]+\d[\d.,]*\s',
    re.MULTILINE,
)


@dataclass(frozen=True)
class Input:
    """A file, or one recording of a file that holds several. `sole_id` is the id inside a file with one."""

    path: Path
    name: str = field(compare=False)
    recording: str | None = None
    sole_id: str | None = field(default=None, compare=False)
    options: ReadOptions = field(default_factory=ReadOptions, compare=False)

    @property
    def label(self) -> str:
        return self.path.name if self.recording is None else f"{self.path.name} · {self.recording}"


def collect(paths: Iterable[Path], side: Side, *, shared: bool = False) -> list[Input]:
    """One side's inputs. Of a folder that holds both sides (`shared`, or so marked), only this side's."""
    inputs = []
    for path in map(_absolute, paths):
        if path.is_dir():
            named = _folder_files(path, side, shared)
        elif path.exists():
            named = [(path, name_and_role(Path(path.name))[0])]
        else:
            raise InputError("not_found", Message("There is no file or folder “{path}”.", path=str(path)), side=side)
        inputs += [found for file, name in named for found in recordings_of(file, name or file.stem)]
    return inputs


def holds_both_sides(folder: Path) -> bool:
    roles = {name_and_role(file.relative_to(folder), roles_in_folders=True)[1] for file in _walk(folder)}
    return {"ref", "hyp"} <= roles


def recordings_of(path: Path, name: str) -> list[Input]:
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\0", b"")
        recordings = read_file(path).recordings if _NAMES_RECORDINGS.search(head) else ()
    except (OSError, InputError):
        recordings = ()  # Its row reports the cause when it is scored.
    if len(recordings) > 1:
        return [Input(path, recording.id or name, recording.id or "") for recording in recordings]
    return [Input(path, name, sole_id=recordings[0].id if recordings else None)]


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _folder_files(folder: Path, side: Side, shared: bool) -> list[tuple[Path, str]]:
    files = list(_walk(folder))
    marked = [name_and_role(file.relative_to(folder), roles_in_folders=True) for file in files]
    roles = {role for _, role in marked}
    if not shared and not {"ref", "hyp"} <= roles:
        return [(file, name_and_role(file.relative_to(folder))[0]) for file in files]
    unmarked_side = "hyp" if "ref" in roles and "hyp" not in roles else "ref"
    return [(file, name) for file, (name, role) in zip(files, marked, strict=True) if (role or unmarked_side) == side]


def _walk(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if (real := folder.resolve()) in ancestors:
        return  # a link back up the tree
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        text = Message("The folder “{path}” cannot be listed: {cause}", path=str(folder), cause=error.strerror)
        raise InputError("unreadable_folder", text) from None
    for entry in entries:
        if _is_passed_over(entry):
            continue
        if entry.is_dir():
            yield from _walk(Path(entry), ancestors | {real})
        elif (entry.is_file() or entry.is_symlink()) and Path(entry).suffix.lower() not in AUDIO_SUFFIXES:
            yield Path(entry)


def _is_passed_over(entry: os.DirEntry[str]) -> bool:
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    is_hidden = entry.name.startswith((".", "~$")) or bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)
    return is_hidden or entry.name.lower() in _SYSTEM_NAMES
