"""Describe one side of a pair (its file, options and edits), and notice when that file changes on disk."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpcer_desktop.formats import ReadOptions, Source, load_source
from cpcer_desktop.formats.document import DEFAULT_OPTIONS
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.scoring.problems import InputError

if TYPE_CHECKING:
    from cpcer_desktop.project.inputs import Input

_EDGE_CHARACTERS, _FEWEST_WORDS = 50, 8


class FileOrigin(NamedTuple):
    """A path and an encoding, which together decide what text a file gives."""

    path: Path
    encoding: str | None

    def load(self, *, counts_characters: bool = False) -> Source:
        return load_source(self.path, ReadOptions(encoding=self.encoding), counts_characters=counts_characters)


@dataclass(frozen=True)
class PairSide:
    """Typed text has no `path`. A file that has no `source` yet is read when it is scored.

    `name` is the file's name within its delivery, with its subfolders. `recording` picks one of several in the file,
    and `column` one of a test set. A side that `is_withheld` lies where the user has not agreed to look.
    `uncorrected` is the text before the user corrected it, where `source` does not hold that.
    """

    path: Path | None = None
    name: str = ""
    recording: str | None = None
    column: str | None = None
    options: ReadOptions = DEFAULT_OPTIONS
    source: Source | None = None
    edited: str | None = None
    is_locked: bool = False
    is_unchecked: bool = False
    is_withheld: bool = False
    uncorrected: str | None = None

    @classmethod
    def from_input(cls, item: "Input | None") -> "PairSide":
        if item is None or item.is_missing_transcript:
            return BLANK_SIDE
        return cls(item.path, item.name, item.recording, item.column, item.options, item.source)

    @property
    def text(self) -> str:
        return self.text_as_read if self.edited is None else self.edited

    @property
    def text_as_read(self) -> str:
        return self.source.text if self.source else ""

    @property
    def is_edited(self) -> bool:
        return self.edited is not None and self.edited != self.text_as_read

    @property
    def has_edits_to_save(self) -> bool:
        return self.is_edited and not self.is_blank

    @property
    def text_before_corrections(self) -> str | None:
        """The text that the user has corrected, or `None` if there is no correction."""
        before = self.uncorrected or self.text_as_read
        return before if before and before != self.text else None

    @property
    def is_blank(self) -> bool:
        """Return whether there is neither a file nor typed text. An empty file is an empty transcript, not blank."""
        return self.path is None and (not self.text or self.text.isspace())

    @property
    def is_typed(self) -> bool:
        """Return whether the text is in no file. As a delivery's reference, such text is a drawn sample."""
        return self.path is None and not self.is_blank

    @property
    def needs_loading(self) -> bool:
        return self.path is not None and self.source is None

    @property
    def origin(self) -> FileOrigin | None:
        return FileOrigin(self.path, self.options.encoding) if self.path else None

    @property
    def identity(self) -> object:
        """Return a value that is equal for the same recording of the same file."""
        return (self.path, self.recording, self.column) if self.path else self.name

    @property
    def label(self) -> str:
        if self.path is None:
            return "" if self.is_blank else self.name or tr("Typed text")
        return " · ".join(filter(None, (self.path.name, self.recording, self.column)))

    def reported_path(self, short_paths: Mapping[Path, str]) -> str | None:
        """Return what a report calls this input, noting when edits make it differ from the file on disk."""
        if self.path is None:
            return self.label or None
        path = short_paths[self.path]
        return tr("{name} (edited)", name=path) if self.is_edited else path

    def has_same_content(self, other: "PairSide") -> bool:
        """Return whether both sides give the same transcript and hash, provided that no file has changed."""
        if self is other:
            return True
        same_file = (self.path, self.recording, self.options) == (other.path, other.recording, other.options)
        if self.needs_loading or other.needs_loading:
            return same_file and self.is_withheld == other.is_withheld and not (self.is_edited or other.is_edited)
        return same_file and self.text == other.text and self._file_hash == other._file_hash

    def current_source(self, *, counts_characters: bool = False) -> Source:
        """Return the text to score with its hash: the file's, or that of typed or edited text as UTF-8."""
        if self.source is None and (origin := self.origin):
            if self.is_withheld:
                text = Message("The work file names a place elsewhere, which is not opened until you agree.")
                raise InputError("withheld", text)
            try:
                source = origin.load(counts_characters=counts_characters and self.edited is None)
            except InputError as error:
                if error.code != "missing_file" or not self.name:
                    raise
                # A delivery's reports repeat this message, so it must not hold the whole path.
                raise InputError(error.code, Message(error.text.template, path=origin.path.name)) from None
            return source if self.edited is None else replace(self, source=source).current_source()
        if self.source and self._file_hash:
            return self.source
        sha256 = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()
        return replace(self.source or Source(""), text=self.text, sha256=sha256)

    @property
    def _file_hash(self) -> str | None:
        return self.source.sha256 if self.source and not self.is_edited else None


BLANK_SIDE = PairSide()


def is_another_text(before: str, after: str) -> bool:
    """Whether an edit put in a different transcript, which keeps under a third of the words."""
    if before[:_EDGE_CHARACTERS] == after[:_EDGE_CHARACTERS] or before[-_EDGE_CHARACTERS:] == after[-_EDGE_CHARACTERS:]:
        return False
    old, new = set(before.split()), set(after.split())
    return min(len(old), len(new)) >= _FEWEST_WORDS and 3 * len(old & new) < len(old)


FileState = Literal["same", "changed", "missing"]
FileStamps = tuple[tuple[Path, tuple[int, int] | None], ...]


class WatchedFile(NamedTuple):
    """A file as it was read. `stamps` covers it and its side files, from when `state` was last checked."""

    origin: FileOrigin
    sha256: str | None
    stamps: FileStamps = ()
    state: FileState = "same"

    @property
    def key(self) -> tuple[FileOrigin, str | None]:
        return self.origin, self.sha256


def file_stamps(paths: Iterable[Path]) -> FileStamps:
    """Return each file's modification time and size, or `None` for a file that cannot be reached."""

    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            status = path.stat()
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_size

    return tuple((path, stamp(path)) for path in paths)


def recheck_files(watches: Iterable[WatchedFile]) -> list[WatchedFile]:
    """Return updated entries for the files whose stamps have changed.

    Only those files are read again, and their hash decides: a copy has a new stamp but the same text.
    """
    return [
        _read_again(watch)
        for watch in watches
        if not watch.stamps or watch.stamps != file_stamps(p for p, _ in watch.stamps)
    ]


def _read_again(watch: WatchedFile) -> WatchedFile:
    stamps = file_stamps([path for path, _ in watch.stamps] or [watch.origin.path])
    try:
        source = watch.origin.load()
    except InputError:
        return watch._replace(stamps=stamps, state="changed" if stamps[0][1] else "missing")
    state: FileState = "same" if source.sha256 == watch.sha256 else "changed"
    return watch._replace(stamps=stamps[:1] + file_stamps(source.side_files), state=state)
