"""Files and folders to the recordings that they hold."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath

from cpcer_desktop.core.problems import SIDES, InputError, Side
from cpcer_desktop.formats import AUDIO_SUFFIXES, ReadOptions, Source
from cpcer_desktop.formats.document import DEFAULT_OPTIONS
from cpcer_desktop.formats.surveying import Survey, survey
from cpcer_desktop.i18n import Message
from cpcer_desktop.system.saving import real_path
from cpcer_desktop.work.pairing.keys import key_of, name_and_role, name_of, shorter_keys

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}


@dataclass(frozen=True)
class Input:
    """A file, one `recording` of a file that holds several, or one `column` of a test set.

    `sole_id` is the id inside a file with one recording. A file that `is_given` was named itself, not found in a
    folder. An input with a `source` needs no file.
    """

    path: Path
    name: str = field(compare=False)
    recording: str | None = None
    sole_id: str | None = field(default=None, compare=False)
    options: ReadOptions = field(default=DEFAULT_OPTIONS, compare=False)
    column: str | None = None
    is_given: bool = field(default=False, compare=False)
    source: Source | None = field(default=None, compare=False, repr=False)

    @cached_property
    def key(self) -> str:
        return key_of(self.name)

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (self.path.name, self.recording, self.column)))


Found = dict[Side, list[Input]]


def find_inputs(paths: Mapping[Side, Sequence[Path]], options: Mapping[Side, ReadOptions] | None = None) -> Found:
    """What the files and folders given for each side hold.

    A folder that is given for both sides is split by its role markers. So is one that plainly holds both sides, and
    if nothing is given for the other side, it fills that too.
    """
    given = {side: [_absolute(path) for path in paths.get(side, ())] for side in SIDES}
    reading = {side: (options or {}).get(side, DEFAULT_OPTIONS) for side in SIDES}
    found: Found = {side: [] for side in SIDES}
    for side, other in (SIDES, SIDES[::-1]):
        single = []
        for path in given[side]:
            if not path.exists():
                text = Message("There is no file or folder “{path}”.", path=str(path))
                raise InputError("not_found", text, side=side)
            if not path.is_dir():
                single.append((path, name_of(path)))
                continue
            is_shared = any(own.exists() and path.samefile(own) for own in given[other])
            for own, files in _folder_files(path, side, is_shared, is_alone=not given[other]).items():
                found[own] += _inputs_in(files, reading[own], is_given=False)
        found[side] += _inputs_in(single, reading[side], is_given=True)
    return found


def _inputs_in(files: Iterable[tuple[Path, str]], options: ReadOptions, is_given: bool) -> list[Input]:
    """This program's own reports, and the files that another takes its words from, are no transcripts."""
    surveys = [(file, name or file.stem, survey(file, options)) for file, name in files]
    side_files = {file for _, _, found in surveys for file in found.side_files}
    return [
        item
        for file, name, found in surveys
        if file not in side_files and (is_given or not found.is_report)
        for item in _recordings(Input(file, name, options=options, is_given=is_given), found)
    ]


def recordings_of(path: Path, name: str, options: ReadOptions = DEFAULT_OPTIONS) -> list[Input]:
    return _recordings(Input(path, name, options=options), survey(path, options))


def _recordings(whole: Input, found: Survey) -> list[Input]:
    if len(found.recordings) > 1:
        return [replace(whole, name=own or whole.name, recording=own or "") for own in found.recordings]
    return [replace(whole, sole_id=found.recordings[0]) if found.recordings else whole]


def recordings_by_file(items: Iterable[Input]) -> dict[Path, list[Input]]:
    """What the items' files hold when read with the items' own options."""
    files = {item.path: item for item in items}
    return {
        path: recordings_of(path, item.name if item.recording is None else name_of(path), item.options)
        for path, item in files.items()
    }


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _folder_files(folder: Path, side: Side, is_shared: bool, is_alone: bool) -> dict[Side, list[tuple[Path, str]]]:
    files = {file: PurePath(*file.parts[len(folder.parts) :]) for file in _walk(folder)}
    marked = {file: name_and_role(relative, roles_in_folders=True) for file, relative in files.items()}
    roles = {role for _, role in marked.values()}
    if not (is_shared or roles.issuperset(SIDES) or (is_alone and _has_unmarked_partner(marked.values()))):
        return {side: [(file, name_and_role(relative)[0]) for file, relative in files.items()]}
    unmarked_side = "hyp" if "ref" in roles and "hyp" not in roles else "ref"
    return {
        own: [(file, name) for file, (name, role) in marked.items() if (role or unmarked_side) == own]
        for own in (SIDES if is_alone else (side,))
    }


def _has_unmarked_partner(marked: Collection[tuple[str, Side | None]]) -> bool:
    """As `S01.txt` is to `S01.hyp.txt`."""
    unmarked = {key_of(name) for name, role in marked if role is None}
    return bool(unmarked) and any(role and unmarked & {key_of(name), *shorter_keys(name)} for name, role in marked)


def _walk(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if (real := real_path(folder)) in ancestors:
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
