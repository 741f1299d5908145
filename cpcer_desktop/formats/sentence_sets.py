"""Read test sets: tables or JSON manifests with a reference and engines' results for each sentence."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice, pairwise, repeat
from typing import Literal

from cpcer_desktop.formats.document import (
    AUDIO_SUFFIXES,
    DEFAULT_OPTIONS,
    SENTENCES_FORMAT,
    AmbiguousColumnsError,
    ReadOptions,
    Source,
)
from cpcer_desktop.formats.json_files import json_parser
from cpcer_desktop.formats.json_files.json_parser import MEMBER_PREFIX, JsonItems, ParsedJson, is_json
from cpcer_desktop.formats.json_files.json_reader import clip_ids_with_offsets
from cpcer_desktop.formats.json_files.vendors import top_level_rows
from cpcer_desktop.formats.parse_context import HEADER, Line, ParseContext
from cpcer_desktop.formats.research.id_lists import clip_ids
from cpcer_desktop.formats.tables.cells import (
    MISSING_VALUES,
    Cell,
    CellRow,
    SheetText,
    are_numbers_or_times,
    candidate_separators,
    cell_lines,
    extra_cells_error,
    find_column,
    omit_outside_table,
    refuse_excel_errors,
)
from cpcer_desktop.formats.tables.headers import column_kind, reference_columns
from cpcer_desktop.formats.tables.table_detection import column_names, split_sheets
from cpcer_desktop.formats.text_encoding import clean_text, compose_unicode
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Places, utterances_from_columns

ColumnSpeech = tuple[list[str], list[int], list[Places]]
"""The texts of a column, their line numbers and their places."""

_HEADER_SEARCH_ROWS = 50
_FENCE = "```"
_TOTAL = regex(r"(?i:total|sum|mean|average|avg|overall)|합\s?계|총\s?계|평\s?균|전\s?체")
_UNIT = regex(r"[(\[][^()\[\]]{1,8}[)\]]|s|sec|ms|%")


class SentenceGrid(ABC):
    """The cells of a test set, whether they come from a table or from a JSON manifest."""

    names: tuple[str, ...]
    lines: list[int]
    """The line number of each row."""

    @abstractmethod
    def column(self, index: int) -> list[str]:
        """Return the trimmed values of a column."""
        ...

    @abstractmethod
    def speech(self, context: ParseContext, index: int) -> ColumnSpeech:
        """Return a column's texts with their positions, and set the context's escaping."""
        ...

    def columns_of_kind(self, kind: str) -> list[int]:
        return [index for index, name in enumerate(self.names) if column_kind(name) == kind]

    @cached_property
    def audio_column(self) -> int | None:
        """The index of the column that holds the paths of the audio clips, or `None`."""
        firsts = (next(filter(None, self.column(index)), "") for index in range(len(self.names)))
        return next((index for index, path in enumerate(firsts) if path.lower().endswith(AUDIO_SUFFIXES)), None)

    @cached_property
    def ids(self) -> list[str]:
        """Each row's id: the written one, or its clip's name, or its number. Repeated ids get a counter."""
        written = [""] * len(self.lines)
        columns = [
            *self.columns_of_kind("id"),
            self.audio_column,
            *self.columns_of_kind("audio"),
            *self.columns_of_kind("number"),
        ]
        if (
            index := next(
                (candidate for candidate in columns if candidate is not None and any(self.column(candidate))), None
            )
        ) is not None:
            written = self.column(index)
            if index == self.audio_column and "offset" in self.names:
                written = clip_ids_with_offsets(
                    [*written], [offset or None for offset in self.column(self.names.index("offset"))]
                )
            elif index == self.audio_column:
                written = clip_ids(written)
        ids = [id or str(number) for number, id in enumerate(written, 1)]
        return ids if len(set(map(str.casefold, ids))) == len(ids) else _make_unique(ids)


def _make_unique(ids: list[str]) -> list[str]:
    taken = set(map(str.casefold, ids))
    seen: Counter[str] = Counter()
    distinct = []
    for id in ids:
        key = id.casefold()
        seen[key] += 1
        while seen[key] > 1 and f"{key} ({seen[key]})" in taken:
            seen[key] += 1
        distinct.append(id if seen[key] == 1 else f"{id} ({seen[key]})")
    return distinct


class TableGrid(SentenceGrid):
    """The cells of a test set in delimited text or a spreadsheet."""

    def __init__(self, sheet: SheetText, separator: str, header: CellRow) -> None:
        self.separator = separator
        self.header = header
        self.names = column_names(header, [])
        first = header.cells[0].text
        self._reference = reference_columns(header.values)[0]
        self.above = sheet.offset, header.cells[0].offset - header.cells[0].is_quoted
        self._rows: list[CellRow] = []
        self.remarks: list[CellRow] = []
        for row in sheet.rows(separator):
            if row.line > header.line and (row.cells[0].text != first or row.values != header.values):
                (self.remarks if self._is_remark(row) else self._rows).append(row)
        self.lines = [row.line for row in self._rows]
        self._columns: dict[int, list[str]] = {}
        for row in self._rows:
            if len(row.cells) > len(self.names) and any(row.values[len(self.names) :]):
                raise extra_cells_error(row.line)

    def _is_remark(self, row: CellRow) -> bool:
        """Return whether a row is a total, a row of units or a footnote, as opposed to a sentence with empty cells."""
        if row.value(self._reference):
            return len(row.cells) == 1 and row.value(0) == _FENCE
        values = list(filter(None, row.values))
        is_footnote = len(values) == 1 and (" " in row.value(0) or row.value(0) == _FENCE)
        return (
            is_footnote
            or _TOTAL.fullmatch(row.value(0)) is not None
            or (not self._rows and all(map(_UNIT.fullmatch, values)))
        )

    def _cells(self, index: int) -> list[Cell]:
        return [row.cells[index] if index < len(row.cells) else Cell("", row.cells[-1].end) for row in self._rows]

    def column(self, index: int) -> list[str]:
        if index not in self._columns:
            self._columns[index] = [cell.text.strip() for cell in self._cells(index)]
        return self._columns[index]

    def speech(self, context: ParseContext, index: int) -> ColumnSpeech:
        context.escaping, context.separator = "cells", self.separator
        cells, texts = self._cells(index), list(self.column(index))
        starts = [cell.offset for cell in cells]
        lines, lengths = context.line_numbers(starts), list(map(len, texts))
        places: list[Places] = list(
            zip(repeat(0), lengths, starts, map(int.__add__, starts, lengths), lines, repeat(0))
        )
        for row, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            if text.startswith("#"):
                refuse_excel_errors([text], lines[row])
            if text and (len(text) < len(cell.text) or '"' in text or "\n" in text):
                utterance = context.make_utterance(cell_lines(context, cell))
                texts[row], lines[row], places[row] = utterance.text, utterance.line, utterance.places
        return texts, lines, places


class ManifestGrid(SentenceGrid):
    """The cells of a test set in JSON or JSON Lines, which has one object for each sentence."""

    def __init__(self, parsed: ParsedJson, items: JsonItems) -> None:
        self._parsed = parsed
        self._items = items
        keys: dict[str, str] = {}
        for node in {frozenset(node): node for node in items.nodes}.values():
            keys = keys | parsed.written_keys(node)
        self._keys, self.names = list(keys), tuple(map(compose_unicode, keys.values()))
        starts = list(map(parsed.position, items.nodes))
        self.lines = [1 + parsed.text.count("\n", 0, starts[0])]
        for start, end in pairwise(starts):
            self.lines.append(self.lines[-1] + parsed.text.count("\n", start, end))

    def _texts(self, index: int) -> list[str]:
        """Return a column's texts, with an empty one for the null or NaN that scripts write for no result."""
        written = [node.get(self._keys[index]) for node in self._items.nodes]
        return [
            text or "" for text in json_parser.scalar_texts([None if value != value else value for value in written])
        ]

    def column(self, index: int) -> list[str]:
        return list(map(str.strip, self._texts(index)))

    def speech(self, context: ParseContext, index: int) -> ColumnSpeech:
        context.escaping = "json"
        key, nodes = self._keys[index], self._items.nodes
        for node, line in zip(nodes, self.lines, strict=True):
            if isinstance(node.get(key), dict | list):
                raise InputError("unknown_json", Message("“{name}” is not a text here.", name=self.names[index]), line)
        members = [node.get(MEMBER_PREFIX + key) for node in nodes]
        texts, lines, places = json_parser.texts_with_places(context, self._parsed, self._texts(index), members)
        for row, member in enumerate(members):
            if member is None:
                lines[row], places[row] = self.lines[row], ()
        return texts, lines, places


@lru_cache(maxsize=1)  # Each column of a test set is read by itself.
def find_grid(text: str) -> SentenceGrid | None:
    """Return the cells under a header that has a reference column, or `None` if there is no such header."""
    if is_json(text):
        return _find_manifest_grid(text)
    candidates = [(sheet, *header) for sheet in split_sheets(text) if (header := _find_header(sheet))]
    if len(candidates) > 1:
        message = Message(
            "Several sheets hold a test set: {names}. Save the one to score as a file of its own.",
            names=", ".join(sheet.name or "" for sheet, _, _ in candidates),
        )
        raise InputError("several_test_sets", message)
    return TableGrid(*candidates[0]) if candidates else None


def _find_manifest_grid(text: str) -> SentenceGrid | None:
    parsed = ParsedJson(text)
    rows = [row for row in top_level_rows(parsed) if row is not None]
    if (
        len(rows) == 1
        and isinstance(rows[0], dict)
        and not reference_columns(list(parsed.written_keys(rows[0]).values()))
    ):
        lists = [
            value for value in rows[0].values() if isinstance(value, list) and value and isinstance(value[0], dict)
        ]
        rows = lists[0] if len(lists) == 1 else []
    if set(map(type, rows)) != {dict}:
        return None
    items = JsonItems(rows)
    has_reference = reference_columns([key for key in items.keys if not key.startswith(MEMBER_PREFIX)])
    return ManifestGrid(parsed, items) if has_reference else None


def _find_header(sheet: SheetText) -> tuple[str, CellRow] | None:
    """Return the separator and the first row that names a reference and has rows with cells below it."""
    candidates = []
    for separator in candidate_separators(sheet.text):
        rows = list(islice(sheet.rows(separator), _HEADER_SEARCH_ROWS))
        for index, row in enumerate(rows):
            below = rows[index + 1 :]
            if len(row.cells) > 1 and below and reference_columns(row.values):
                if sum(len(other.cells) > 1 for other in below) * 2 >= len(below):
                    candidates.append((row.line, -len(row.cells), separator, row))
                break
    return min(candidates)[2:] if candidates else None


_NO_TITLE = regex(r'(?i)"?sep=|```')


def read_sentences(context: ParseContext) -> None:
    """Read the chosen column of a test set, or else the reference, with one utterance for each row.

    Whatever a cell holds is speech, and an empty cell keeps its id.
    """
    if not (grid := find_grid(context.text)):
        text = Message(
            "No test set was found. It needs a column called “reference” or “정답”, and one for each result."
        )
        raise InputError("no_test_set", text)
    context.columns = grid.names
    column = chosen_column(grid, dict(context.options.columns).get("text"))
    texts, lines, places = grid.speech(context, column)
    none, nothing = repeat(None), repeat(())
    context.extend(
        utterances_from_columns(texts, none, none, none, lines, repeat(0), grid.ids, nothing, places, nothing, nothing)
    )
    if isinstance(grid, TableGrid):
        _omit_non_sentence_rows(context, grid)
    # Empty columns are reported only once, with the reference.
    is_a_result = column_kind(grid.names[column]) in (None, "result", "outcome")
    if not is_a_result and (empty := _empty_result_columns(grid)):
        message = Message(
            "These columns are empty and are not scored: {names}. If they should hold results, fill them in.",
            names=", ".join(empty),
        )
        context.add_notice("empty_column", message)
    if missing := MISSING_VALUES.intersection(map(str.lower, texts)) - {"-"}:
        row = next(row for row, text in enumerate(texts) if text.lower() in missing)
        message = Message(
            "A cell holds “{value}”, which is scored as speech. Empty it if nothing was said.", value=texts[row]
        )
        context.add_notice("missing_value", message, lines[row])


def _empty_result_columns(grid: SentenceGrid) -> list[str]:
    """Return the names of the empty columns that might have been meant for an engine's results.

    Engines can have any name. A number as the name means that the column has no header.
    """
    return [
        name
        for column, name in enumerate(grid.names)
        if column_kind(name) in (None, "outcome")
        and not name.isdecimal()
        and all(not value or value.lower() in MISSING_VALUES for value in grid.column(column))
    ]


def _omit_non_sentence_rows(context: ParseContext, grid: TableGrid) -> None:
    def lines(row: CellRow) -> list[Line]:
        return context.lines_between(row.cells[0].offset, row.cells[-1].end)

    above = context.lines_between(*grid.above)
    context.omit_title([line for line in above if line.text.strip(',;|" ') and not _NO_TITLE.match(line.text)])
    context.omit(lines(grid.header), HEADER)
    omit_outside_table(context, [line for row in grid.remarks for line in lines(row) if not _NO_TITLE.match(line.text)])


def chosen_column(grid: SentenceGrid, choice: str | None) -> int:
    """Return the index of the chosen column, or else of the reference. Raises `AmbiguousColumnsError` if unclear."""
    if choice:
        return find_column(grid.names, choice)
    if len(columns := reference_columns(list(grid.names))) != 1:
        raise AmbiguousColumnsError.for_columns(grid.names, Message("Several columns could hold the reference."))
    return columns[0]


_SAMPLE_ROWS, _SAMPLE_LETTERS = 200, 500
_MIN_MEAN_SIMILARITY, _MIN_SENTENCE_SIMILARITY = 0.35, 0.8


@dataclass(frozen=True)
class TestSet:
    """The columns of a test set. Each of its `ReadOptions` reads one column as utterances with the same ids."""

    __test__ = False  # for pytest, which goes by the name

    reference: ReadOptions
    results: dict[str, ReadOptions]
    labels: dict[str, dict[str, str]]
    """The values of every other column, by column name and then by sentence id."""
    audio: dict[str, str]
    """The path of each sentence's audio clip as it is written, by sentence id."""


def find_test_set(source: Source, options: ReadOptions = DEFAULT_OPTIONS) -> TestSet | None:
    """Return the test set in a source, or `None`. A chosen text column is taken as the reference.

    Raises `InputError` if the test set has a damaged row.
    """
    try:
        grid = find_grid(clean_text(source.text))
    except InputError as error:
        if error.code in ("broken_json", "json_too_deep"):
            return None  # The reader reports the fault.
        raise
    if grid is None:
        return None
    reference = chosen_column(grid, dict(options.columns).get("text"))
    others = [column for column in range(len(grid.names)) if column != reference]
    evidence = {column: _result_column_evidence(grid, column, reference) for column in others}
    if "sure" not in evidence.values():
        return None
    results = [column for column in others if evidence[column]]

    def options_for(column: int) -> ReadOptions:
        return replace(options, format=SENTENCES_FORMAT, columns=(("text", grid.names[column]),), layout=None)

    def by_id(column: int) -> dict[str, str]:
        return dict(zip(grid.ids, grid.column(column), strict=True))

    return TestSet(
        options_for(reference),
        {grid.names[column]: options_for(column) for column in results},
        {grid.names[column]: by_id(column) for column in others if column not in results and any(grid.column(column))},
        {} if grid.audio_column is None else {id: path for id, path in by_id(grid.audio_column).items() if path},
    )


def _result_column_evidence(grid: SentenceGrid, column: int, reference: int) -> Literal["sure", "likely"] | None:
    """Return how sure it is that a column holds an engine's results, or `None` if it does not.

    Engines can have any name, so usually the values must resemble the reference.
    """
    from rapidfuzz.distance import Indel

    kind = column_kind(grid.names[column])
    if column == grid.audio_column or kind not in (None, "text", "result", "outcome"):
        return None
    rows = zip(grid.column(reference), grid.column(column), strict=True)
    filled = (row for row in rows if all(row) and row[1].lower() not in MISSING_VALUES)
    pairs = [(ref[:_SAMPLE_LETTERS], hyp[:_SAMPLE_LETTERS]) for ref, hyp in islice(filled, _SAMPLE_ROWS)]
    if not pairs:
        return "sure" if kind == "result" and any(grid.column(reference)) else None
    similarities = [Indel.normalized_similarity(*pair, processor=_letters) for pair in pairs]
    if sum(similarities) > _MIN_MEAN_SIMILARITY * len(pairs):
        return "sure"
    values = [value for _, value in pairs]
    if are_numbers_or_times(values):
        return None
    if kind == "result":
        return "sure"
    # An engine that got everything wrong still wrote a different sentence in each row.
    has_sentences = sum(" " in value for value in set(values)) * 2 > len(values)
    # An engine that mostly repeats a hallucination still gets a sentence right now and then.
    has_close_sentence = any(
        similarity > _MIN_SENTENCE_SIMILARITY and " " in value
        for similarity, value in zip(similarities, values, strict=True)
    )
    return "likely" if (has_sentences or has_close_sentence) and len(values) > 1 else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()
