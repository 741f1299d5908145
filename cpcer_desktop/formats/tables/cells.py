"""Split delimited text into rows and cells, and classify the values in them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from cpcer_desktop.formats.document import AmbiguousColumnsError
from cpcer_desktop.formats.parse_context import DOUBLED_QUOTE, NOTE, Line, ParseContext
from cpcer_desktop.formats.speaker_names import could_be_name, is_likely_a_person, is_numbered_speaker
from cpcer_desktop.formats.tables.headers import normalize_header
from cpcer_desktop.formats.times import parse_time_range
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError

SEPARATORS = "\t,;|"

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


class Cell(NamedTuple):
    """One untrimmed cell of delimited text, with the offset at which its text begins."""

    text: str
    offset: int
    is_quoted: bool = False

    @property
    def end(self) -> int:
        """The offset after the cell's text in the source, where a quoted cell has its quotes doubled."""
        return self.offset + len(self.text) + (self.text.count('"') if self.is_quoted else 0)


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    end = rf"(?P<end>{re.escape(separator)}|\n|\Z)"
    # Programs write tab-separated text without quoting, so there a quote does not reach into the next row's cells.
    inside = r'(?:[^"\n]++|""|\n(?![^"\n]*\t))' if separator == "\t" else r'(?:[^"]++|"")'
    return re.compile(
        rf'(?: *+"(?P<quoted>{inside}*+)" *+(?={re.escape(separator)}|\n|\Z)|[^{re.escape(separator)}\n]*+){end}'
    )


def split_cells(text: str, separator: str) -> Iterator[tuple[int, list[Cell]]]:
    """Yield each non-empty row as its first line's number and its untrimmed cells.

    The csv module would let one stray quote swallow the rows below it; here such a quote is text.
    """
    hint = _EXCEL_HINT.match(text)
    line, position = (2, hint.end()) if hint else (1, 0)
    while position < len(text):
        end = text.find("\n", position)
        line_text = text[position : None if end < 0 else end]
        if '"' in line_text:
            row, next_position = _split_quoted_row(text, separator, position)
            is_filled, line_count = any(cell.text.strip() for cell in row), text.count("\n", position, next_position)
        else:
            values, next_position, line_count = line_text.split(separator), position + len(line_text) + 1, 1
            row, is_filled = [], bool(line_text.replace(separator, "").strip())
            for value in values:
                row.append(tuple.__new__(Cell, (value, position, False)))  # several times faster than Cell(…)
                position += len(value) + 1
        if is_filled:
            yield line, row
        line, position = line + line_count, next_position


def _split_quoted_row(text: str, separator: str, position: int) -> tuple[list[Cell], int]:
    """Return the cells of the row that starts at `position`, and the position of the next row."""
    row = []
    for cell in _cell_pattern(separator).finditer(text, position):
        if (quoted := cell["quoted"]) is None:
            row.append(Cell(text[cell.start() : cell.start("end")], cell.start()))
        else:
            row.append(Cell(quoted.replace('""', '"'), cell.start("quoted"), is_quoted=True))
        if cell["end"] != separator:
            return row, cell.end()
    return row, len(text)


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each non-empty row as a line number and trimmed cells, skipping Excel's `sep=` line."""
    for line, cells in split_cells(text, separator):
        yield line, [cell.text.strip() for cell in cells]


def candidate_separators(text: str) -> str:
    """Return the separator that Excel's `sep=` line names, or else those that occur in the text."""
    hint = _EXCEL_HINT.match(text)
    return hint[1] if hint else "".join(separator for separator in SEPARATORS if separator in text)


UNCALCULATED = "#FORMULA!"
"""The text that stands for a formula that was saved without its value."""
MISSING_VALUES = {"-", "nan", "none", "null", "n/a", "<na>"}
"""What scripts and people write in a cell that has no value, in lower case."""

_EXCEL_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", UNCALCULATED}
_MARKDOWN_RULE = regex(r"\s*+(?::?-{3,}+:?\s*+)?")
_LONGEST_NAME = 30
_OPENS_A_SENTENCE = regex(
    r"[네예응음어아자뭐그저]|아니[요오]?|그[래러럼리런렇]\w*|하지만|(?i:yes|no|well|so|oh|ok|okay)"
)
FORM_FIELD = regex(
    r"(?:녹[음취]|회의|작성)?\s?(?:일\s*시|일\s*자|장\s*소)|작성[자일]|확인자?|검수자|속기사|의뢰인|제\s*목"
)
"""Matches the field names that a cover or a closing table has where a transcript has its speakers."""
_LARGE_MAJORITY = 0.8


class CellRow(NamedTuple):
    """A table row: its line number and its cells."""

    line: int
    cells: list[Cell]
    """The cells, whose offsets refer to the whole source."""

    def value(self, column: int | None) -> str:
        """Return a cell's trimmed text, or an empty string if there is no such column."""
        return self.cells[column].text.strip() if column is not None and column < len(self.cells) else ""

    @property
    def values(self) -> list[str]:
        return [cell.text.strip() for cell in self.cells]


class SheetText(NamedTuple):
    """A part of the source that may hold a table: one sheet of a workbook, or else the whole text."""

    name: str | None
    text: str
    line: int = 1
    offset: int = 0

    def rows(self, separator: str) -> Iterator[CellRow]:
        """Yield the sheet's non-empty rows."""
        for line, cells in split_cells(self.text, separator):
            if separator == "|" and all(_MARKDOWN_RULE.fullmatch(cell.text) for cell in cells):
                continue  # the rule under a Markdown header
            if self.offset:
                cells = [Cell(cell.text, cell.offset + self.offset, cell.is_quoted) for cell in cells]
            yield CellRow(line + self.line - 1, cells)


def cell_lines(context: ParseContext, cell: Cell) -> list[Line]:
    """Return the lines of a cell. An empty cell has one empty line."""
    lines = context.lines_between(cell.offset, cell.end) or [Line(*context.line_and_column(cell.offset), "")]
    return [line.sub(DOUBLED_QUOTE, '"') for line in lines] if cell.is_quoted else lines


def cell_span(cell: Cell, part: str) -> tuple[int, int]:
    """Return the source span of a part of a cell's text, or of the whole cell if the part cannot be located."""
    start = cell.text.find(part) if '"' not in cell.text else -1
    return (cell.offset, cell.end) if start < 0 else (cell.offset + start, cell.offset + start + len(part))


def refuse_excel_errors(values: Iterable[str], line: int) -> None:
    """Raise `InputError` if a value is an Excel error such as `#NAME?`."""
    if broken := _EXCEL_ERRORS.intersection(values):
        message = Message(
            "This cell holds {value} instead of text. Correct it in Excel and save the file again.", value=min(broken)
        )
        raise InputError("cell_error", message, line)


def omit_outside_table(context: ParseContext, lines: list[Line]) -> None:
    """Leave out text that stands beside a table's speech, with a notice."""
    if lines:
        context.omit(lines, NOTE)
        message = Message("Text outside the table’s speech column is not scored. “View as read” lists it.")
        context.add_notice("outside_table", message, lines[0].number)


def find_column(names: tuple[str, ...], choice: str, line: int | None = None) -> int:
    """Return the index of the column with this name or number. Raises `AmbiguousColumnsError` if there is none."""
    numbers = [str(number) for number in range(1, len(names) + 1)]
    for known, wanted in (
        (list(names), choice),
        (numbers, choice),
        (list(map(normalize_header, names)), normalize_header(choice)),
    ):
        if known.count(wanted) == 1:
            return known.index(wanted)
    raise AmbiguousColumnsError.for_columns(names, Message("There is no column “{name}”.", name=choice), line)


def extra_cells_error(line: int) -> InputError:
    message = Message("This row has more cells than the header. Put quotes round text that holds the separator.")
    return InputError("extra_cells", message, line)


def is_large_majority(fitting: int, total: int) -> bool:
    """Return whether `fitting` is at least four fifths of a total that is not zero."""
    return fitting >= _LARGE_MAJORITY * total > 0


def column_values(rows: list[CellRow], column: int) -> list[str]:
    """Return the non-empty values of a column."""
    return [value for row in rows if (value := row.value(column))]


def is_number_or_time(value: str) -> bool:
    return parse_time_range(value)[0] is not None


def are_numbers_or_times(values: list[str]) -> bool:
    """Return whether a large majority of the values are numbers or times."""
    return is_large_majority(sum(map(is_number_or_time, values)), len(values))


def are_names(values: list[str], *, in_table: bool = False) -> bool:
    """Return whether values are speakers' names: short, and recurring or numbered.

    With `in_table`, the text is known to be a table, and personal names need not recur.
    """
    names = {value.strip("[]:： ") for value in values}
    if not names or not all(len(name) <= _LONGEST_NAME and (len(name) == 1 or could_be_name(name)) for name in names):
        return False
    if all(is_numbered_speaker(name) or (len(name) == 1 and name.isupper()) for name in names):
        return True
    if (in_table or len(names) < len(values)) and all(map(is_likely_a_person, names)):
        return True
    return 1 < len(names) <= len(values) * 2 / 3 and not any(map(_OPENS_A_SENTENCE.fullmatch, names))
