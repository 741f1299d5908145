"""Read tables and term lists that users make, wherever in the file their header stands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Generic, NamedTuple, TypeVar

from cpcer_desktop.formats import AUDIO_SUFFIXES, SUFFIXES
from cpcer_desktop.formats.safe_write import protect_inputs
from cpcer_desktop.formats.user_files import NumberedRows, error_with_file_name, read_rows, read_table_rows
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_names import (
    copy_numbers,
    folder_keys,
    folders_agree,
    key_without_folders,
    key_without_revision,
    name_and_role,
    name_key,
)
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_KNOWN_SUFFIXES = (*SUFFIXES, *AUDIO_SUFFIXES, ".pcm", ".raw", ".xml", ".doc")

Value = TypeVar("Value")


class UserTable(NamedTuple):
    """A header and the rows below it. Each row has its line number and is at least as long as the header."""

    header: list[str]
    rows: list[tuple[int, list[str]]]


def read_tables(path: Path, is_header: Callable[[list[str]], bool], *, fills_down: bool = False) -> Iterator[UserTable]:
    """Yield a table for each sheet with a row that `is_header` accepts, skipping repeats of that header."""
    protect_inputs([path])
    return tables_in(read_table_rows(path, fills_down=fills_down), is_header)


def tables_in(sheets: Iterable[NumberedRows], is_header: Callable[[list[str]], bool]) -> Iterator[UserTable]:
    for rows in sheets:
        if (index := next((index for index, (_, cells) in enumerate(rows) if is_header(cells)), None)) is not None:
            header = rows[index][1]
            below = ((line, cells + [""] * (len(header) - len(cells))) for line, cells in rows[index + 1 :])
            yield UserTable(header, [(line, cells) for line, cells in below if cells != header])


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith((*FORMULA_STARTS, "'")) else text


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` added."""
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
        key = key_without_folders(name)
        number = key.lstrip("0") if key.isdigit() else key  # Excel keeps a typed 007 as 7.
        return cls(
            name_key(written), folder_keys(written), (key, number, f"{key_without_revision(name)}/{copy_numbers(name)}")
        )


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


_TERMS_HEADER = regex(r"(?:핵심|주요|전문|key)?(?:용어|terms?|키워드|keywords?)(?:명|목록|집|list)?")
_TERMS_TITLE = regex(r".*(?:용어|키워드|terms?|keywords?)(?:목록|집|리스트|list)(?:\W.*)?")
_LIKE_A_TITLE = regex(r"\w \w|\d{4}|용어|키워드|목록")
_LIST_MARK = regex(r"^(?:\d{1,4}[.)]|[-•·*]) ")
_HEADER_REACH = 5
_GROUPED_DIGITS = regex(r"\d,\d{3}(?!\d)")


def read_terms(path: Path) -> tuple[str, ...]:
    """Read terms from a file with one on each line, or from a table's column. Lines starting with # are skipped."""
    sheets = zip(read_rows(path).values(), read_rows(path, "").values(), strict=True)
    try:
        terms = [term for rows, lines in sheets for term in _terms_in_sheet(_with_numbers_whole(rows, lines))]
        if not terms:
            raise InputError("no_terms", Message("The file lists no terms."))
    except InputError as error:
        raise error_with_file_name(path, error) from None
    return tuple(dict.fromkeys(terms))


def _with_numbers_whole(rows: NumberedRows, lines: NumberedRows) -> NumberedRows:
    whole = {line: cells for line, cells in lines if _GROUPED_DIGITS.search(cells[0]) and '"' not in cells[0]}
    return [(line, whole.get(line, cells)) for line, cells in rows if not cells[0].startswith("#")]


def _terms_in_sheet(rows: NumberedRows) -> list[str]:
    headers = [
        (index, column)
        for index, (_, cells) in enumerate(rows[:_HEADER_REACH])
        for column, cell in enumerate(cells)
        if _TERMS_HEADER.fullmatch(name_key(cell)) or _TERMS_TITLE.fullmatch(name_key(cell))
    ]
    index, column = headers[-1] if headers else (-1, 0)
    if headers and sum(map(bool, rows[index][1])) > 1:
        return [cell for _, cells in rows[index + 1 :] for cell in cells[column:][:1] if cell]
    below = rows[_terms_header_row(rows, [index for index, _ in headers]) + 1 :]
    wide = [line for line, cells in below if sum(map(bool, cells)) > 1]
    if wide and len(below) > 1:
        text = Message("This row has several cells. Write one term a line, or head the terms’ column “용어” or “term”.")
        raise InputError("ambiguous_terms", text, wide[0])
    terms = [cell for _, cells in below for cell in cells if cell]
    return [_LIST_MARK.sub("", term) for term in terms] if all(map(_LIST_MARK.match, terms)) else terms


def _terms_header_row(rows: NumberedRows, candidates: list[int]) -> int:
    """Return the index of a one-column list's header, or -1.

    Only titles may stand above it, since a term that is skipped would never be checked.
    """
    header = -1
    for index in candidates:
        between = ["".join(cells) for _, cells in rows[header + 1 : index]]
        if header >= 0 and between:
            break
        if not all(map(_LIKE_A_TITLE.search, between)):
            text = Message(
                "This line looks like a header, but the lines above it look like terms. "
                "Put “용어” or “term” on the first line, or # before a title."
            )
            raise InputError("ambiguous_terms", text, rows[index][0])
        header = index
    return header
