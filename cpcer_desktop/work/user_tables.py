"""A user's table with a header row, wherever in the file it begins."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Generic, NamedTuple, TypeVar

from cpcer_desktop.formats import AUDIO_SUFFIXES, SUFFIXES
from cpcer_desktop.formats.user_files import Rows, read_table_rows
from cpcer_desktop.system.saving import protect
from cpcer_desktop.work.pairing.keys import (
    bare_key,
    copy_numbers,
    file_key,
    folder_keys,
    folders_agree,
    key_of,
    name_and_role,
)

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_KNOWN_SUFFIXES = (*SUFFIXES, *AUDIO_SUFFIXES, ".pcm", ".raw", ".xml", ".doc")

Value = TypeVar("Value")


class UserTable(NamedTuple):
    """Every row is at least as long as the header, and has its number."""

    header: list[str]
    rows: list[tuple[int, list[str]]]


def read_tables(path: Path, is_header: Callable[[list[str]], bool], *, fills_down: bool = False) -> Iterator[UserTable]:
    """One for each sheet that has such a header. A header that is repeated further down is no row."""
    protect([path])
    return tables_in(read_table_rows(path, fills_down=fills_down), is_header)


def tables_in(sheets: Iterable[Rows], is_header: Callable[[list[str]], bool]) -> Iterator[UserTable]:
    for rows in sheets:
        if (at := next((at for at, (_, cells) in enumerate(rows) if is_header(cells)), None)) is not None:
            header = rows[at][1]
            below = ((line, cells + [""] * (len(header) - len(cells))) for line, cells in rows[at + 1 :])
            yield UserTable(header, [(line, cells) for line, cells in below if cells != header])


def guarded(text: str) -> str:
    return f"'{text}" if text.startswith((*FORMULA_STARTS, "'")) else text


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@", "''")) else cell


class FileName(NamedTuple):
    """A file as somebody names it. `keys` are ever looser spellings of the name without its folders."""

    written: str
    folders: tuple[str, ...]
    keys: tuple[str, str, str]

    @classmethod
    def parse(cls, written: str) -> "FileName":
        written = written.replace("\\", "/").replace("₩", "/")
        # What follows the dot in `meeting.part1` is no extension.
        file = written if written.lower().endswith(_KNOWN_SUFFIXES) else f"{written}.txt"
        name = name_and_role(PurePosixPath(PurePosixPath(file).name))[0] or PurePosixPath(file).stem
        key = file_key(name)
        number = key.lstrip("0") if key.isdigit() else key  # Excel keeps a typed 007 as 7.
        return cls(key_of(written), folder_keys(written), (key, number, f"{bare_key(name)}/{copy_numbers(name)}"))


class NameIndex(Generic[Value]):
    """Finds a file as people name it: with or without its extension, outer folders, role marker or revision.

    A file in another folder, or with another number in brackets, is another file.
    """

    def __init__(self, entries: Iterable[tuple[str, Value]]) -> None:
        self._exact: dict[str, list[Value]] = {}
        self._by_key: dict[tuple[int, str], list[tuple[tuple[str, ...], Value]]] = {}
        for written, value in entries:
            name = FileName.parse(written)
            self._exact.setdefault(name.written, []).append(value)
            for key in enumerate(name.keys):
                self._by_key.setdefault(key, []).append((name.folders, value))

    def find(self, names: Sequence[str]) -> Value | None:
        """Return the closest match for any of one file's names, unless another is as close."""
        for values in self._candidates([FileName.parse(name) for name in names]):
            if values:
                return values[0] if len(set(values)) == 1 else None
        return None

    def _candidates(self, names: list[FileName]) -> Iterator[list[Value]]:
        """Yield the values that fit, from the closest to the loosest."""
        known_folders = [name.folders for name in names if name.folders] or [()]
        for level in range(len(names[0].keys) if names else 0):
            for name in names:
                if level == 0:
                    yield self._exact.get(name.written, [])
                entries = self._by_key.get((level, name.keys[level]), [])
                yield [value for folders, value in entries if folders == name.folders]
                yield [
                    value for folders, value in entries if any(folders_agree(folders, known) for known in known_folders)
                ]
