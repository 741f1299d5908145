"""Read the user's small files: pairing lists, equivalents, and tables of labels, terms or verdicts."""

from collections import Counter
from itertools import islice
from pathlib import Path

from cpcer_desktop.formats import Source, clean_text, decode, load_source
from cpcer_desktop.formats.document import file_too_large_error
from cpcer_desktop.formats.tables.cells import candidate_separators, split_rows
from cpcer_desktop.formats.tables.table_detection import split_sheets
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_FILE_BYTES, InputError

NumberedRows = list[tuple[int, list[str]]]

_SAMPLE_ROWS = 200
_CODE_FENCE = "```"


def read_user_text(path: Path) -> str:
    """Return the text of one of the user's files. Raises an `InputError` that names the file."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError("too_large", file_too_large_error().text)
        return decode(path.read_bytes())[0].removeprefix("\ufeff")
    except OSError as error:
        raise error_with_file_name(
            path, InputError("unreadable", Message("It cannot be opened: {cause}", cause=error.strerror))
        ) from None
    except InputError as error:
        raise error_with_file_name(path, error) from None


def read_rows(path: Path, separators: str | None = None) -> dict[str | None, NumberedRows]:
    """Return each sheet's non-empty rows as a row number and trimmed cells. A lone sheet has no name.

    The separator is the one that divides the rows most evenly. Pass `separators=""` for a list with one entry on each
    line.
    """
    return _split_rows(_load(path), separators)


def read_table_rows(path: Path, *, fills_down: bool = False) -> list[NumberedRows]:
    """Return each sheet's rows. A workbook's cells stay whole, whereas a transcript's are split at speaker labels."""
    source = _load(path)
    if source.container != "xlsx":
        return list(_split_rows(source, None).values())
    from cpcer_desktop.formats.office.excel import filled_down, read_cells

    data = path.read_bytes()
    return list(read_cells(filled_down(data) if fills_down else data).values())


def _load(path: Path) -> Source:
    try:
        return load_source(path)
    except InputError as error:
        raise error_with_file_name(path, error) from None


def _split_rows(source: Source, separators: str | None) -> dict[str | None, NumberedRows]:
    sheets = {}
    for sheet in split_sheets(source.text):
        text = sheet.text.removeprefix("\n") if sheet.name else sheet.text
        choices = "\t" if source.container else candidate_separators(text) if separators is None else separators
        separator = max(choices or "\t", key=lambda separator: _count_equal_width_rows(text, separator))
        sheets[sheet.name] = [row for row in split_rows(text, separator) if not row[1][0].startswith(_CODE_FENCE)]
    return sheets


def _count_equal_width_rows(text: str, separator: str) -> int:
    """Return how many rows have the commonest number of cells, ignoring rows with one cell."""
    widths = Counter(len(cells) for _, cells in islice(split_rows(text, separator), _SAMPLE_ROWS) if len(cells) > 1)
    return max(widths.values(), default=0)


def error_with_file_name(path: Path, error: InputError) -> InputError:
    """Return the same error with the file's name and the line in its message."""
    text = error.text if error.line is None else Message("Line {line}: {message}", line=error.line, message=error.text)
    return InputError(error.code, Message("{file}: {message}", file=path.name, message=text), side=error.side)


def read_equivalents(path: Path) -> tuple[tuple[str, ...], ...]:
    """Return the groups of equivalent spellings in a file. Raises `InputError` if it lists none."""
    from cpcer_desktop.scoring.notation.equivalents import parse_equivalents

    text = clean_text(read_user_text(path))
    try:
        if groups := parse_equivalents(text):
            return groups
        raise InputError("no_equivalents", Message("The file lists no spellings."))
    except InputError as error:
        raise error_with_file_name(path, error) from None
