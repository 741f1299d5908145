"""The user's own small files: pairing lists, equivalent spellings, and tables of labels, terms or verdicts."""

from collections import Counter
from itertools import islice
from pathlib import Path

from cpcer_desktop.core.limits import MAX_FILE_BYTES, MEGABYTE
from cpcer_desktop.core.problems import InputError
from cpcer_desktop.formats import Source, clean_text, decode, load
from cpcer_desktop.formats.delimited import separators_of, split_rows
from cpcer_desktop.formats.tables.finding import split_sheets
from cpcer_desktop.i18n import Message

Rows = list[tuple[int, list[str]]]

_SAMPLE_ROWS = 200
_CODE_FENCE = "```"


def read_user_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES // MEGABYTE
            raise InputError("too_large", Message("The file is larger than the limit of {limit} MB.", limit=limit))
        return decode(path.read_bytes())[0].removeprefix("\ufeff")
    except OSError as error:
        raise in_file(
            path, InputError("unreadable", Message("It cannot be opened: {cause}", cause=error.strerror))
        ) from None
    except InputError as error:
        raise in_file(path, error) from None


def read_rows(path: Path, separators: str | None = None) -> dict[str | None, Rows]:
    """Each sheet's rows that are not empty, as a row number and trimmed cells. A lone sheet has no name.

    The separator is the one that divides the rows most evenly. A list with one entry a line passes `separators=""`.
    """
    return _split_rows(_load(path), separators)


def read_table_rows(path: Path, *, fills_down: bool = False) -> list[Rows]:
    """Return each sheet's rows. A workbook's cells stay whole, whereas a transcript's are split at speaker labels."""
    source = _load(path)
    if source.container != "xlsx":
        return list(_split_rows(source, None).values())
    from cpcer_desktop.formats.office.workbook import filled_down, read_cells

    data = path.read_bytes()
    return list(read_cells(filled_down(data) if fills_down else data).values())


def _load(path: Path) -> Source:
    try:
        return load(path)
    except InputError as error:
        raise in_file(path, error) from None


def _split_rows(source: Source, separators: str | None) -> dict[str | None, Rows]:
    sheets = {}
    for sheet in split_sheets(source.text):
        text = sheet.text.removeprefix("\n") if sheet.name else sheet.text
        choices = "\t" if source.container else separators_of(text) if separators is None else separators
        separator = max(choices or "\t", key=lambda separator: _evenness(text, separator))
        sheets[sheet.name] = [row for row in split_rows(text, separator) if not row[1][0].startswith(_CODE_FENCE)]
    return sheets


def _evenness(text: str, separator: str) -> int:
    """How many rows have the same number of cells, if that is more than one."""
    widths = Counter(len(cells) for _, cells in islice(split_rows(text, separator), _SAMPLE_ROWS) if len(cells) > 1)
    return max(widths.values(), default=0)


def in_file(path: Path, error: InputError) -> InputError:
    """The same error, naming its file."""
    text = error.text if error.line is None else Message("Line {line}: {message}", line=error.line, message=error.text)
    return InputError(error.code, Message("{file}: {message}", file=path.name, message=text), side=error.side)


def read_equivalents(path: Path) -> tuple[tuple[str, ...], ...]:
    from cpcer_desktop.core.notation import parse_equivalents

    text = clean_text(read_user_text(path))
    try:
        if groups := parse_equivalents(text):
            return groups
        raise InputError("no_equivalents", Message("The file lists no spellings."))
    except InputError as error:
        raise in_file(path, error) from None
