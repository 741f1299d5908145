"""Decide whether text is a table, and find its separator, its header and the role of each column."""

import re
from collections import Counter
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from cpcer_desktop.formats.document import AmbiguousColumnsError, ReadOptions
from cpcer_desktop.formats.parse_context import Line, numbered_lines
from cpcer_desktop.formats.research.id_lists import looks_like_id
from cpcer_desktop.formats.speaker_labels import has_turns, parse_lines
from cpcer_desktop.formats.speaker_names import could_be_name
from cpcer_desktop.formats.tables.cells import (
    CellRow,
    SheetText,
    are_names,
    are_numbers_or_times,
    candidate_separators,
    column_values,
    find_column,
    is_large_majority,
    is_number_or_time,
)
from cpcer_desktop.formats.tables.headers import MAX_HEADER_LENGTH, header_role, normalize_header
from cpcer_desktop.formats.times import parse_time
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex

SHEET_LINE = "=== Sheet: {} ==="
_SHEET_LINE = regex(f"^{SHEET_LINE.format('(.+)')}$", re.MULTILINE)
_TYPED_START = regex(r"(?:\[[\d:. >-]++\] ?)?\w[\w ]{0,30}: \S")
_SAMPLE_ROWS = 200
"""The number of rows that are examined. It exceeds the length of any cover page."""
_MAX_COLUMNS = 256
_ENOUGH_ROWS = 3
_HEADER_WORDS = 2


class DetectedTable(NamedTuple):
    """Where a table starts in a sheet, what separates its cells, and whether it has a header."""

    sheet: SheetText
    separator: str
    first_line: int
    """The line number of the header, or of the first row if there is no header."""
    has_header: bool


def split_sheets(text: str) -> list[SheetText]:
    """Split a workbook's text at its sheet title lines. Any other text is one sheet without a name."""
    titles = list(_SHEET_LINE.finditer(text)) if text.lstrip().startswith("===") else []
    if not titles or text[: titles[0].start()].strip():
        return [SheetText(None, text)]
    sheets, line = [], text.count("\n", 0, titles[0].start()) + 1
    for title, end in zip(titles, [*(title.start() for title in titles[1:]), len(text)], strict=True):
        sheets.append(SheetText(title[1], text[title.end() : end], line, title.end()))
        line += sheets[-1].text.count("\n")
    return sheets


def find_table(sheet: SheetText, options: ReadOptions) -> DetectedTable | None:
    """Return the table of speech in a sheet, or `None` if the sheet is not a table."""
    forced = options.format == "table"
    if not forced and _is_typed_throughout(sheet):
        return None
    chosen = {normalize_header(column) for _, column in options.columns if column and not column.isdecimal()}
    samples = {
        separator: [row for row in islice(sheet.rows(separator), _SAMPLE_ROWS) if len(row.cells) <= _MAX_COLUMNS]
        for separator in candidate_separators(sheet.text) or ("\t" if forced else "")
    }
    headed = [
        DetectedTable(sheet, separator, header.line, has_header=True)
        for separator, rows in samples.items()
        if (header := _find_header(sheet, rows, separator, chosen, forced))
    ]
    if headed:
        return min(headed, key=lambda table: table.first_line)
    for separator, sample in samples.items():
        rows = _regular_rows(sample)
        if rows and (forced or _values_show_a_table(sheet, rows, separator, numbered=bool(options.columns))):
            return DetectedTable(sheet, separator, rows[0].line, _is_unknown_header(rows[0], rows[1:]))
    return None


def _is_typed_throughout(sheet: SheetText) -> bool:
    """Return whether every line starts with a label and none has a tab, which quickly rules out a table."""
    lines = sheet.text.split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    return "\t" not in sheet.text and all(map(_TYPED_START.match, filter(None, lines)))


def _find_header(
    sheet: SheetText, rows: list[CellRow], separator: str, chosen: set[str], forced: bool
) -> CellRow | None:
    """Return the header row, or `None`. A row that names the speech and another role is preferred."""
    candidates = []
    for index, row in enumerate(rows):
        values = row.values
        if (len(values) < 2 and not forced) or max(map(len, values)) > MAX_HEADER_LENGTH * 2:
            continue
        roles = ["text" if normalize_header(value) in chosen else header_role(value) for value in values if value]
        if {"text", "speaker"}.isdisjoint(roles) and not {"start", "end"} <= set(roles):
            continue
        # “내용 | 예산 심의” on a cover page is no header. A header's cells are known, or stand over regular rows.
        known = len(roles) - roles.count(None)
        sure = "text" in roles and known > 1
        if forced or _is_header_of(sheet, row, rows[index + 1 :], separator, sure=sure or known == len(roles)):
            candidates.append((not sure, not {"speaker", "start"} & set(roles), "speaker" not in roles, index))
    return rows[min(candidates)[-1]] if candidates else None


def _is_header_of(sheet: SheetText, header: CellRow, below: list[CellRow], separator: str, *, sure: bool) -> bool:
    roles = [header_role(value) for value in header.values]
    above = numbered_lines(sheet.text.split("\n", header.line - sheet.line)[:-1])
    if separator != "\t" and roles[0] is None and _are_typed_lines(sheet, [header]):
        return False  # “화자1: 네, 이름, 내용”
    if not below:
        return sure and not above and None not in roles
    spoken = [column for column, role in enumerate(roles) if role == "text"]
    keyed = sum(
        row.values != header.values
        and any(row.value(text_column) == header.value(text_column) for text_column in spoken)
        for row in below
    )
    if keyed * 2 > len(below):
        return False  # Every row has that word, as a key or a tag: <|Speech|>
    width = len(header.cells)
    fitting = [row for row in below if len(row.cells) > 1]
    spaced = separator != "\t" and any(cell.text.startswith(" ") for cell in header.cells)
    if not sure and (spaced or not is_large_majority(sum(len(row.cells) == width for row in below), len(below))):
        return False
    if not sure and (has_turns(above) or _are_typed_lines(sheet, below)):
        return False
    if separator != "\t" and (spaced or has_turns(above)) and _are_typed_lines(sheet, below):
        return False
    if spaced and not _rows_match_header(roles, below):
        return False  # a sentence such as “이름, 내용, 시간을 적어 주세요”
    if "speaker" in roles:
        return bool(fitting)
    # An agenda (시간 | 내용) may stand above or below a transcript that is typed in paragraphs.
    outside = [Line(row.line, 0, row.value(0)) for row in below if len(row.cells) == 1 and row.value(0)]
    is_list = separator == "\t" or len(fitting) * 2 > len(below)
    if separator == "\t" and len(roles) == 2 and not header.value(1) and not fitting:
        return not above  # a single column
    return is_list and bool(fitting) and not has_turns([*above, *outside])


def _rows_match_header(roles: list[str | None], rows: list[CellRow]) -> bool:
    """Return whether most headers are known, and the rows have that width and names and times where expected."""
    unknown = roles.count(None)
    if unknown * 2 >= len(roles) or (unknown and any(len(row.cells) != len(roles) for row in rows)):
        return False
    for column, role in enumerate(roles):
        values = column_values(rows, column)
        if role in ("speaker", "name") and sum(map(could_be_name, values)) * 2 < len(values):
            return False
        if role in ("start", "end") and values and not any(map(is_number_or_time, values)):
            return False
    return True


def _regular_rows(rows: list[CellRow]) -> list[CellRow]:
    """Return the rows from the first one of the commonest width on, if most of them have that width."""
    widths = Counter(len(row.cells) for row in rows if sum(map(bool, row.values)) > 1)
    if not widths:
        return []
    width = widths.most_common(1)[0][0]
    first = next(index for index, row in enumerate(rows) if len(row.cells) == width and sum(map(bool, row.values)) > 1)
    rows_below = rows[first:]
    regular = sum(len(row.cells) >= width for row in rows_below)
    return rows_below if is_large_majority(regular, len(rows_below)) and first <= max(regular, 1) else []


def _values_show_a_table(sheet: SheetText, rows: list[CellRow], separator: str, *, numbered: bool) -> bool:
    """Return whether the values alone show that rows without a known header are a table."""
    if _are_typed_lines(sheet, rows):
        return False
    body = rows[1:] if _is_unknown_header(rows[0], rows[1:]) else rows
    columns = [values for column in range(len(rows[0].cells)) if (values := column_values(body, column))]
    if not columns or (len(columns) == 2 and all(map(looks_like_id, columns[0]))):
        return False  # Kaldi text
    timed = any(
        are_numbers_or_times(values) and all(":" in value or "." in value.rstrip(".") for value in values)
        for values in columns
    )
    if separator == "\t":
        return (
            timed
            or numbered
            or are_names(columns[0], in_table=len(rows) > 1)
            or any(map(are_names, columns))
            or len(rows) >= _ENOUGH_ROWS
        )
    # In prose a space follows a comma, and a number goes on after one.
    in_prose = separator != "|" and any(row.cells[1].text.startswith(" ") for row in rows[:5] if len(row.cells) > 1)
    named = any(
        are_names(values) and not any(value[-1].isdigit() and " " in value for value in values)
        for values in columns[:-1]
    )
    if in_prose:
        return len(rows) > 1 and timed and named
    return len(rows) > 1 and (timed or named or numbered) and not all(map(are_numbers_or_times, columns))


def _are_typed_lines(sheet: SheetText, rows: list[CellRow]) -> bool:
    """Return whether rows are really `[time] speaker: text` or console lines, which may contain commas and tabs."""
    lines = sheet.text.split("\n", rows[-1].line - sheet.line + 1)
    typed = numbered_lines([lines[row.line - sheet.line] for row in rows])
    parsed_lines = parse_lines(typed, speakers=True)
    labelled = [
        parsed
        for parsed, line in zip(parsed_lines, typed, strict=True)
        if (
            parsed.speaker and not re.search(r"[\t|]|[,;](?! )", parsed.speaker) and not _is_a_cell(line, parsed.speech)
        )
        or (parsed.start is not None and line.text[0] in "[(" and not re.search(r"\t|^[,;|]", parsed.speech.text))
    ]
    return len(labelled) * 2 >= len(parsed_lines)


def _is_a_cell(line: Line, speech: Line) -> bool:
    """Return whether the text after a label is one of several cells."""
    label = line.text[: speech.column - line.column]
    if label.rstrip().endswith(";") and ";" in speech.text:
        return ":" in (last := speech.text.rpartition(";")[2]) and is_number_or_time(last)
    return "\t" in speech.text and label.endswith("\t")


def _is_unknown_header(first: CellRow, rest: list[CellRow]) -> bool:
    if not rest or any(map(is_number_or_time, first.values)):
        return False
    columns = [column_values(rest, column) for column in range(len(first.cells))]
    if any(value and are_numbers_or_times(values) for value, values in zip(first.values, columns, strict=True)):
        return True
    recurs = any(value in values for value, values in zip(first.values, columns, strict=True))
    brief = all(len(value.split()) <= _HEADER_WORDS for value in first.values)
    return (
        brief and not recurs and len(rest) > 1 and not any(are_names([value], in_table=True) for value in first.values)
    )


ColumnsByRole = dict[str, int]


def column_names(header: CellRow | None, rows: list[CellRow]) -> tuple[str, ...]:
    """Return the name by which each column is chosen: its header, or its number if that is missing or repeated."""
    names = header.values if header else [""] * len(rows[0].cells)
    return tuple(
        name if name and not name.isdecimal() and names.count(name) == 1 else str(number)
        for number, name in enumerate(names, 1)
    )


class ColumnFinder:
    """Assigns roles to a table's columns, from the user's choices, then the headers, then the values."""

    def __init__(self, header: CellRow | None, rows: list[CellRow], choices: tuple[tuple[str, str], ...]) -> None:
        self.header = header
        self.rows = rows
        self.names = column_names(header, rows)
        self.values = [column_values(rows, column) for column in range(len(self.names))]
        self.header_roles = [header_role(header.value(column)) if header else None for column in range(len(self.names))]
        self.chosen_roles = {role for role, _ in choices}
        """The roles that the user has decided. One that was chosen as empty gets no column."""
        self.roles: ColumnsByRole = {
            role: find_column(self.names, column, (header or rows[0]).line) for role, column in choices if column
        }
        self.guessed = False

    def find(self, *, speakers: bool) -> ColumnsByRole:
        """Return the column of each role. Raises `AmbiguousColumnsError` if the user has to choose."""
        if not speakers:
            self.chosen_roles.add("speaker")
        self._assign_by_header()
        self._assign_by_values()
        if "text" not in self.roles:
            raise self._ambiguity_error(Message("It is not clear which column holds the speech."))
        if self.rows and not self.values[self.roles["text"]] and "text" not in self.chosen_roles:
            raise self._ambiguity_error(Message("The column for the speech is empty."))
        return self.roles

    def _unassigned(self, *header_roles: str | None) -> list[int]:
        return [
            column
            for column, role in enumerate(self.header_roles)
            if role in header_roles and column not in self.roles.values()
        ]

    def _assign(self, role: str, columns: list[int]) -> None:
        if columns and role not in self.chosen_roles:
            self.roles.setdefault(role, columns[0])

    def _non_empty(self, columns: list[int]) -> list[int]:
        return [column for column in columns if self.values[column]]

    def _assign_by_header(self) -> None:
        texts = self._non_empty(self._unassigned("text")) or self._unassigned("text")
        texts = [column for column in texts if not are_numbers_or_times(self.values[column])] or texts
        if len(texts) > 1 and "text" not in self.chosen_roles:
            raise self._ambiguity_error(Message("Several columns could hold the speech."))
        self._assign("text", texts)
        speakers = self._non_empty(self._unassigned("speaker")) or self._non_empty(self._unassigned("name"))
        if len({self._grouping(column) for column in speakers}) > 1 and "speaker" not in self.chosen_roles:
            raise self._ambiguity_error(Message("Several columns could hold the speaker."))
        self._assign("speaker", speakers)
        for role in ("start", "end", "duration", "recording"):
            self._assign(role, self._non_empty(self._unassigned(role)))
        if "start" not in self.roles:
            self._assign("id", [column for column in self._unassigned("id") if self._holds_ids(column)])

    def _assign_by_values(self) -> None:
        unknown = self._non_empty(self._unassigned(None))
        # A column with an empty header is considered only if no header names the speech.
        if "text" not in self.roles:
            unknown += [
                column for column in self._non_empty(self._unassigned("other")) if self.names[column].isdecimal()
            ]
        numbers = [column for column in unknown if are_numbers_or_times(self.values[column])]
        numbers = [column for column in numbers if not self._counts_rows(column)]
        worded = [column for column in unknown if not are_numbers_or_times(self.values[column])]
        ids = [column for column in worded if self._holds_ids(column)]
        names = [column for column in worded if are_names(self.values[column])]
        names = names or [column for column in worded[:-1] if are_names(self.values[column], in_table=True)]
        # Speakers may be numbers too: 0, 1, 0, 1.
        names += [column for column in numbers if self._holds_speaker_numbers(column)]
        if not self.header:
            numbers, names, worded = self._without_copies(numbers, names, worded)
        wanted = "speaker" not in self.roles and "speaker" not in self.chosen_roles
        if "text" in self.roles:
            if wanted and not self.chosen_roles and any(column in worded for column in names):
                raise self._ambiguity_error(Message("It is not clear which column holds the speaker."))
            if self.header:
                return
        texts = [column for column in worded if column not in names and column not in ids]
        if "text" not in self.roles and (len(texts) != 1 or (wanted and len(names) > 1)):
            return
        self.guessed = "text" not in self.roles
        times = [column for column in numbers if column not in names]
        self._assign("text", texts)
        self._assign("speaker", names)
        if rising := [column for column in times if "start" not in self.roles][:2]:
            self._assign("start", rising)
            self._assign("duration" if self._are_durations(*rising) else "end", rising[1:])
        elif "start" not in self.roles:
            self._assign("id", ids)

    def _without_copies(self, numbers: list[int], names: list[int], worded: list[int]) -> list[list[int]]:
        """Drop duplicate columns. ELAN exports the tier beside the participant, and each time in several notations."""
        copies = {
            later
            for earlier, later in combinations(numbers, 2)
            if all(self._is_same_time(row.value(earlier), row.value(later)) for row in self.rows)
        }
        named = [column for column in names if column in worded]
        copies |= {
            earlier
            for earlier, later in pairwise(named)
            if later < worded[-1] and self._grouping(earlier) == self._grouping(later)
        }
        return [[column for column in columns if column not in copies] for columns in (numbers, names, worded)]

    @staticmethod
    def _is_same_time(first: str, second: str) -> bool:
        time = parse_time(first)
        return first != second and time is not None and time in (parse_time(second), parse_time(second, 1000))

    def _are_durations(self, starts: int, others: int | None = None) -> bool:
        times = [(parse_time(row.value(starts)), parse_time(row.value(others))) for row in self.rows]
        return sum(other < start for start, other in times if start and other) * 2 >= len(times)

    def _grouping(self, column: int) -> tuple[int, ...]:
        """Return a key that is equal for two columns that identify the same people, such as an id and a name."""
        order: dict[str, int] = {}
        return tuple(order.setdefault(row.value(column), len(order)) for row in self.rows)

    def _holds_ids(self, column: int) -> bool:
        values = self.values[column]
        distinct = len(set(values)) == len(self.rows)
        return distinct and all(" " not in value and looks_like_id(value) for value in values)

    def _counts_rows(self, column: int) -> bool:
        values = [value.rstrip(".") for value in self.values[column]]
        return any(values == [str(number + first) for number in range(len(values))] for first in (0, 1))

    def _holds_speaker_numbers(self, column: int) -> bool:
        values = self.values[column]
        small = all(value.isdecimal() and len(value) <= 2 for value in values)
        return small and are_names(values) and values != sorted(values, key=int)

    def _ambiguity_error(self, cause: Message) -> AmbiguousColumnsError:
        return AmbiguousColumnsError.for_columns(self.names, cause, (self.header or self.rows[0]).line)
