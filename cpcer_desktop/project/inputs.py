"""Find the transcripts that files, folders and test-set tables hold."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import NamedTuple

from cpcer_desktop.formats import ReadOptions, Source, is_audio, load_source
from cpcer_desktop.formats.document import DEFAULT_OPTIONS
from cpcer_desktop.formats.file_survey import FileSurvey, survey_file
from cpcer_desktop.formats.safe_write import real_path
from cpcer_desktop.formats.sentence_sets import find_test_set
from cpcer_desktop.formats.user_files import error_with_file_name
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_names import file_display_name, name_and_role, name_key, prefix_keys
from cpcer_desktop.scoring.problems import SIDES, InputError, Side

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx"}


@dataclass(frozen=True)
class Input:
    """A file, one `recording` of a file that holds several, or one `column` of a test set.

    `sole_id` is the id inside a file with one recording. A file that `is_given` was named by the user, not found in a
    folder. An input with a `source` needs no file. A recording is named by its id, so `file_name` has its file's name.
    """

    path: Path
    name: str = field(compare=False)
    recording: str | None = None
    sole_id: str | None = field(default=None, compare=False)
    options: ReadOptions = field(default=DEFAULT_OPTIONS, compare=False)
    column: str | None = None
    is_given: bool = field(default=False, compare=False)
    source: Source | None = field(default=None, compare=False, repr=False)
    file_name: str = field(default="", compare=False)
    key: str = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        # A cached property would give each of thousands of inputs a dictionary of its own.
        object.__setattr__(self, "key", name_key(self.name))

    @property
    def is_missing_transcript(self) -> bool:
        """Return whether this is an audio file that stands in a delivery for its undelivered transcript."""
        return not self.is_given and is_audio(self.path)

    @property
    def folders(self) -> list[str]:
        """Return the folders between the one that was given and the file."""
        return (self.file_name or self.name).split("/")[:-1]

    def named_within(self, folder: str) -> "Input":
        """Return the input as it is named when the folder above `folder` is given."""
        if self.recording is None:
            return replace(self, name=f"{folder}/{self.name}")
        return replace(self, file_name=f"{folder}/{self.file_name}")

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (self.path.name, self.recording, self.column)))


InputsBySide = dict[Side, list[Input]]


def find_inputs(
    paths: Mapping[Side, Sequence[Path]], options: Mapping[Side, ReadOptions] | None = None
) -> InputsBySide:
    """Return the inputs in the files and folders that are given for each side.

    A folder that is given for both sides is split by the side markers in its names, such as `.ref`. So is one that
    plainly holds both sides, and if nothing is given for the other side, it fills that too.
    """
    side_paths = {side: [_absolute(path) for path in paths.get(side, ())] for side in SIDES}
    reading = {side: (options or {}).get(side, DEFAULT_OPTIONS) for side in SIDES}
    inputs: InputsBySide = {side: [] for side in SIDES}
    for side, other in (SIDES, SIDES[::-1]):
        single = []
        for path in side_paths[side]:
            if not path.exists():
                text = Message("There is no file or folder “{path}”.", path=str(path))
                raise InputError("not_found", text, side=side)
            if not path.is_dir():
                single.append((path, file_display_name(path)))
                continue
            is_shared = any(other_path.exists() and path.samefile(other_path) for other_path in side_paths[other])
            for target_side, files in _folder_files(path, side, is_shared, is_alone=not side_paths[other]).items():
                inputs[target_side] += _inputs_in(files, reading[target_side], is_given=False)
        inputs[side] += _inputs_in(single, reading[side], is_given=True)
    return inputs


def _inputs_in(files: Iterable[tuple[Path, str]], options: ReadOptions, is_given: bool) -> list[Input]:
    """Return the inputs in these files, skipping our own reports and the side files of other transcripts."""
    surveys = [(file, name or file.stem, survey_file(file, options)) for file, name in files]
    side_files = {file for _, _, contents in surveys for file in contents.side_files}
    return [
        item
        for file, name, contents in surveys
        if file not in side_files and (is_given or not contents.is_report)
        for item in _recordings(Input(file, name, options=options, is_given=is_given), contents)
    ]


def recordings_of(path: Path, name: str, options: ReadOptions = DEFAULT_OPTIONS) -> list[Input]:
    """Return an input for each recording in a file."""
    return _recordings(Input(path, name, options=options), survey_file(path, options))


def _recordings(whole: Input, contents: FileSurvey) -> list[Input]:
    if len(contents.recordings) > 1:
        return [
            replace(whole, name=recording_id or whole.name, recording=recording_id or "", file_name=whole.name)
            for recording_id in contents.recordings
        ]
    return [replace(whole, sole_id=contents.recordings[0]) if contents.recordings else whole]


def recordings_by_file(items: Iterable[Input]) -> dict[Path, list[Input]]:
    """Return the inputs that each item's file holds when it is read with that item's options."""
    files = {item.path: item for item in items}
    return {path: recordings_of(path, _name_of_file(item), item.options) for path, item in files.items()}


def _name_of_file(item: Input) -> str:
    return item.name if item.recording is None else item.file_name or file_display_name(item.path)


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _folder_files(folder: Path, side: Side, is_shared: bool, is_alone: bool) -> dict[Side, list[tuple[Path, str]]]:
    files = {file: PurePath(*file.parts[len(folder.parts) :]) for file in _walk(folder)}
    marked = {file: name_and_role(relative, roles_in_folders=True) for file, relative in files.items()}
    roles = {role for _, role in marked.values()}
    if not (is_shared or roles.issuperset(SIDES) or (is_alone and _has_unmarked_counterpart(marked.values()))):
        return {side: [(file, name_and_role(relative)[0]) for file, relative in files.items()]}
    unmarked_side = "hyp" if "ref" in roles and "hyp" not in roles else "ref"
    return {
        target_side: [(file, name) for file, (name, role) in marked.items() if (role or unmarked_side) == target_side]
        for target_side in (SIDES if is_alone else (side,))
    }


def _has_unmarked_counterpart(marked: Collection[tuple[str, Side | None]]) -> bool:
    """Return whether a file with a side marker has a counterpart without, as `S01.hyp.txt` has in `S01.txt`."""
    unmarked = {name_key(name) for name, role in marked if role is None}
    return bool(unmarked) and any(role and unmarked & {name_key(name), *prefix_keys(name)} for name, role in marked)


def _walk(folder: Path, ancestors: frozenset[Path] = frozenset()) -> Iterator[Path]:
    if (real := real_path(folder)) in ancestors:
        return  # a link back up the tree
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        text = Message("The folder “{path}” cannot be listed: {cause}", path=str(folder), cause=error.strerror)
        raise InputError("unreadable_folder", text) from None
    for entry in entries:
        if _is_hidden_or_system(entry):
            continue
        path = folder / entry.name
        if entry.is_dir():
            yield from _walk(path, ancestors | {real})
        elif (entry.is_file() or entry.is_symlink()) and not is_audio(path):
            yield path


def _is_hidden_or_system(entry: os.DirEntry[str]) -> bool:
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    is_hidden = entry.name.startswith((".", "~$")) or bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)
    return is_hidden or entry.name.lower() in _SYSTEM_NAMES


class LoadedTestSet(NamedTuple):
    """A test-set table as inputs: its reference column and a column of results for each engine.

    `labels` has each other column's values by id, and `audio` has each id's clip path as it is written.
    """

    reference: Input
    results: dict[str, Input]
    labels: dict[str, dict[str, str]]
    audio: dict[str, str]


def open_test_set(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> LoadedTestSet:
    """Read a table with a reference column and engines' results, or raise `InputError` if it is not one."""
    try:
        source = load_source(path, options)
        if (table := find_test_set(source, options)) is None:
            text = Message(
                "A file on its own must be a table with a reference column (“reference” or “정답”) and a column of "
                "results. Otherwise give the reference and the hypothesis as two files."
            )
            raise InputError("no_test_set", text)
    except InputError as error:
        raise error_with_file_name(path, error) from None

    def column(reading: ReadOptions) -> Input:
        name = dict(reading.columns)["text"]
        return Input(path, file_display_name(path), options=reading, column=name, is_given=True, source=source)

    results = {name: column(reading) for name, reading in table.results.items()}
    return LoadedTestSet(column(table.reference), results, table.labels, table.audio)
