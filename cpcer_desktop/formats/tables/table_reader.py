"""Turn the sheets and rows of a table into utterances."""

from collections import Counter, defaultdict
from itertools import pairwise

from cpcer_desktop.formats.document import AmbiguousColumnsError, Document, all_utterances
from cpcer_desktop.formats.parse_context import HEADER, NOTE, Line, ParseContext, numbered_lines
from cpcer_desktop.formats.plain_text import add_typed_lines
from cpcer_desktop.formats.research.id_lists import clip_ids
from cpcer_desktop.formats.speaker_labels import has_turns, parse_lines
from cpcer_desktop.formats.speaker_names import is_numbered_speaker, is_surely_a_person
from cpcer_desktop.formats.tables.cells import (
    FORM_FIELD,
    MISSING_VALUES,
    Cell,
    CellRow,
    SheetText,
    cell_lines,
    cell_span,
    column_values,
    extra_cells_error,
    is_number_or_time,
    omit_outside_table,
    refuse_excel_errors,
)
from cpcer_desktop.formats.tables.headers import header_role, header_says_milliseconds
from cpcer_desktop.formats.tables.table_detection import ColumnFinder, DetectedTable, find_table, split_sheets
from cpcer_desktop.formats.times import (
    MAX_PACE_IN_DAYS,
    MIN_PACE_IN_MILLISECONDS,
    parse_time_range,
    speech_pace,
    written_date,
)
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.lazy_regex import regex
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Spans, Utterance, concatenate, source_range

_TIME_ROLES = ("start", "end")
_BARE_NUMBER = regex(r"[\d.,．\u202f ]++(?:[eE][-+]?\d++)?")
_THOUSANDS = regex(r"\d{1,3}(?:,\d{3})*")
_SECONDS_PER_DAY = 86_400
_WHOLE_MINUTES = regex(r"(\d{1,3}):\d\d:00")
_A_DAY_OR_MORE = regex(r"(?:2[4-9]|[3-9]\d|\d{3}):\d\d:")


class TimeColumnParser:
    """Parses the times in a table, inferring the unit of bare numbers from the header or the pace of speech."""

    def __init__(self, header: CellRow | None, rows: list[CellRow], roles: dict[str, int]) -> None:
        starts, ends = (column_values(rows, roles[role]) if role in roles else [] for role in _TIME_ROLES)
        self._has_thousands_commas = _uses_thousands_commas(starts, ends)
        self._typed_as_minutes = _times_typed_as_minutes(
            [row.value(roles.get(role)) for row in rows for role in _TIME_ROLES]
        )
        self._first_date = min(filter(None, map(written_date, starts)), default=None)
        self._seconds_per_unit = 1.0
        if header and header_says_milliseconds(header.value(roles.get("start"))):
            self._seconds_per_unit = 0.001
        elif (pace := self._pace(rows, roles)) is not None:
            if pace > MIN_PACE_IN_MILLISECONDS and all(map(self._is_whole, starts + ends)):
                self._seconds_per_unit = 0.001
            elif pace < MAX_PACE_IN_DAYS:
                self._seconds_per_unit = _SECONDS_PER_DAY

    def parse(self, written: str) -> tuple[float | None, float | None]:
        """Return a cell's start and end in seconds. The end is `None` unless the cell holds a range."""
        if self._first_date and (date := written_date(written)) and (time := parse_time_range(written)[0]) is not None:
            return time + (date - self._first_date).days * _SECONDS_PER_DAY, None  # A talk may go on past midnight.
        if not _BARE_NUMBER.fullmatch(written):
            return parse_time_range(written.removesuffix(":00") if written in self._typed_as_minutes else written)
        number = parse_time_range(written.replace(",", "") if self._has_thousands_commas else written)[0]
        return None if number is None else round(number * self._seconds_per_unit, 6), None

    def _is_whole(self, written: str) -> bool:
        return not _BARE_NUMBER.fullmatch(written) or (self.parse(written)[0] or 0.0).is_integer()

    def _pace(self, rows: list[CellRow], roles: dict[str, int]) -> float | None:
        """Return the median number of time units per character, or `None` if there are no bare numbers."""
        spans = []
        for row, following in pairwise([*rows, CellRow(0, [])]):
            written = row.value(roles.get("start")), row.value(roles.get("end")) or following.value(roles.get("start"))
            if all(map(_BARE_NUMBER.fullmatch, written)) and (text := row.value(roles["text"])):
                start, end = (self.parse(time)[0] or 0 for time in written)
                spans.append((end - start, len(text)))
        return speech_pace(spans)


def _times_typed_as_minutes(times: list[str]) -> set[str]:
    """Return the times that were typed as minutes and seconds, but that Excel stored as hours and minutes.

    Excel stores a typed 24:10 as 24:10:00, and no recording is that long. Smaller times in that notation are minutes
    too if they come earlier; later ones were typed with their hours.
    """
    long = [time for time in times if _A_DAY_OR_MORE.match(time)]
    if not long or not all(map(_WHOLE_MINUTES.fullmatch, long)):
        return set()
    earlier = [time for time in times[: times.index(long[0])] if time.count(":") == 2]
    return {*long, *(earlier if all(map(_WHOLE_MINUTES.fullmatch, earlier)) else ())}


def _uses_thousands_commas(starts: list[str], ends: list[str]) -> bool:
    """Return whether commas group digits, as in “500” then “1,200”. In “1,200” then “5” the comma is decimal."""
    if not all(map(_THOUSANDS.fullmatch, starts + ends)):
        return False
    return not any("," in earlier and "," not in later for earlier, later in pairwise(starts))


_NO_VALUE = {"", "〃", '"', "상동", *MISSING_VALUES}
_LETTER = regex(r"[^\W\d_]")
_LABEL_DECORATION = regex(r"\[+([^\[\]]+)\]+\s*[:：]?|(.+?)\s*[:：]")


class RowReader:
    """Converts the rows under one header to utterances."""

    def __init__(
        self,
        context: ParseContext,
        table: DetectedTable,
        lines: dict[int, Line],
        header: CellRow | None,
        rows: list[CellRow],
    ) -> None:
        self.context = context
        self.separator = table.separator
        self.lines = lines
        self.rows = rows
        self.width = len((header or rows[0]).cells)
        cells = [row for row in rows if len(row.cells) > 1] or rows
        finder = ColumnFinder(header, cells, context.options.columns)
        self.roles = finder.find(speakers=context.options.speakers)
        self.ends_with_text = not any((header or rows[0]).values[self.roles["text"] + 1 :])
        self.unheaded_columns = [
            column
            for column in range(self.width)
            if header and not header.value(column) and column > max(self.roles.values())
        ]
        self.time_parser = TimeColumnParser(header, cells, self.roles)
        self.speakers = Counter(self._name(row) for row in rows if row.value(self.roles["text"]))
        self.utterances_with_recording: list[tuple[Utterance, str]] = []
        self.continuations: defaultdict[int, list[Utterance]] = defaultdict(list)
        context.columns = context.columns or finder.names
        if finder.guessed:
            message = Message(
                "No header names the speech, so column “{name}” was taken for it. Check this in “View as read”.",
                name=finder.names[self.roles["text"]],
            )
            context.add_notice("columns_guessed", message, table.first_line)

    def read(self) -> None:
        """Add the rows' utterances to the context."""
        speaker, recording = None, ""
        loose: list[CellRow] = []
        for row in self.rows:
            if len(row.cells) == 1 < self.width and (
                self.roles["text"] or (self.separator == "\t" and len(self.roles) > 1)
            ):
                loose.append(row)
                continue
            self._read_lines_without_cells(loose, between_rows=True)
            if FORM_FIELD.fullmatch(name := self._name(row) or "") and self.speakers[name] < 2:
                omit_outside_table(self.context, [Line(row.line, 0, " ".join(filter(None, row.values)))])
                continue
            # An empty cell, merged or not, goes on with the one above.
            if speaker and not name:
                self._report_missing_name(row)
            speaker = name or speaker
            recording = row.value(self.roles.get("recording")) or recording
            self._read_row(self._rejoin_split_speech(row), speaker, recording)
        self._read_lines_without_cells(loose, between_rows=False)
        self._add(self.utterances_with_recording)

    def _report_missing_name(self, row: CellRow) -> None:
        written = row.value(self.roles.get("speaker"))
        if written.lower() in MISSING_VALUES and row.value(self.roles["text"]):
            message = Message(
                "A speaker’s cell holds “{value}”, so that speech was given to the speaker above. "
                "Write the name in if it is someone else’s.",
                value=written,
            )
            self.context.add_notice("speaker_from_above", message, row.line)

    def _read_lines_without_cells(self, rows: list[CellRow], *, between_rows: bool) -> None:
        """Handle lines without a separator, which may be wrapped speech, typed turns or remarks, and clear `rows`."""
        lines = [self.lines[row.line] for row in rows if row.line in self.lines and row.value(0) != "```"]
        rows.clear()
        if not lines:
            return
        parsed_lines = parse_lines(lines, speakers=True)
        if has_turns(lines) or any(parsed.speaker and parsed.speaker in self.speakers for parsed in parsed_lines):
            typed = ParseContext(self.context.source, self.context.options)
            add_typed_lines(typed, lines)
            recording = self.utterances_with_recording[-1][1] if self.utterances_with_recording else ""
            self.utterances_with_recording += [
                (utterance, recording) for utterance in typed.build_document("txt").transcript.utterances
            ]
        elif self.utterances_with_recording and self.ends_with_text and lines[0].number - 1 in self.lines:
            self._append_to_previous(lines)
            if not between_rows:
                message = Message("This line has no columns and was joined to the row above.")
                self.context.add_notice("line_without_columns", message, lines[0].number)
        else:
            omit_outside_table(self.context, lines)

    def _rejoin_split_speech(self, row: CellRow) -> CellRow:
        """Return the row with its speech in one cell again, if an unquoted separator split it."""
        extra = len(row.cells) - self.width
        if extra <= 0 or not any(row.values[self.roles["text"] + 1 :]):
            return row
        column = self.roles["text"]
        if self.ends_with_text:
            pieces = [piece for piece in row.cells[column : column + extra + 1] if piece.text.strip()]
            pieces = pieces or [row.cells[column]]
            start, end = pieces[0].offset - pieces[0].is_quoted, pieces[-1].end + pieces[-1].is_quoted
            whole = pieces[0] if len(pieces) == 1 else Cell(self.context.text[start:end], start)
            return CellRow(row.line, [*row.cells[:column], whole, *row.cells[column + extra + 1 :]])
        if not any(row.values[self.width :]):
            return row
        raise extra_cells_error(row.line)

    def _read_row(self, row: CellRow, speaker: str | None, recording: str) -> None:
        text = row.value(self.roles["text"])
        refuse_excel_errors((text, row.value(self.roles.get("speaker"))), row.line)
        id = row.value(self.roles.get("id")) or None
        if not text and not id:
            used = {self.roles.get(role) for role in ("start", "end", "recording")}
            rest = [
                value for column, value in enumerate(row.values) if column not in used and value not in self.speakers
            ]
            if any(_LETTER.search(value) and not is_numbered_speaker(value) for value in rest):
                omit_outside_table(self.context, [Line(row.line, 0, " ".join(filter(None, row.values)))])
            if (name := self._name(row)) and (name in self.speakers or is_surely_a_person(name)):
                self.context.add_empty_turn(Utterance("", name, line=row.line), recording)
            return
        if stray := " ".join(filter(None, map(row.value, self.unheaded_columns))):
            omit_outside_table(self.context, [Line(row.line, 0, stray)])
        cell = row.cells[min(self.roles["text"], len(row.cells) - 1)]
        lines = cell_lines(self.context, cell if text else Cell("", cell.offset if cell.text.isspace() else cell.end))
        start, end = self._times(row)
        is_continuation = "start" in self.roles and not row.value(self.roles["start"]) and not self._name(row)
        if (
            is_continuation
            and self.utterances_with_recording
            and self.utterances_with_recording[-1][1] == recording
            and "speaker" in self.roles
        ):
            self._append_to_previous(lines)
        else:
            if is_continuation and self.utterances_with_recording:
                start, end = self.utterances_with_recording[-1][0].start, self.utterances_with_recording[-1][0].end
            utterance = self.context.make_utterance(lines, speaker, start, end, id=id)
            self.utterances_with_recording.append(
                (utterance._replace(label_spans=self._label_span(row), time_spans=self._time_spans(row)), recording)
            )

    def _label_span(self, row: CellRow) -> Spans:
        """Return the span of the speaker's name or, in a cell without one, the span where it would be written."""
        column = self.roles.get("speaker", len(row.cells))
        return cell_span(row.cells[column], self._name(row) or row.value(column)) if column < len(row.cells) else ()

    def _time_spans(self, row: CellRow) -> Spans:
        columns = [self.roles[role] for role in ("start", "end", "duration") if row.value(self.roles.get(role))]
        return tuple(edge for column in columns for edge in cell_span(row.cells[column], row.value(column)))

    def _append_to_previous(self, lines: list[Line]) -> None:
        self.continuations[len(self.utterances_with_recording) - 1].append(self.context.make_utterance(lines))

    def _name(self, row: CellRow) -> str | None:
        name = " ".join(row.value(self.roles.get("speaker")).split("\n"))
        if label := _LABEL_DECORATION.fullmatch(name):
            name = (label[1] or label[2]).strip()
        return None if name.lower() in _NO_VALUE else name

    def _times(self, row: CellRow) -> tuple[float | None, float | None]:
        spans = {}
        for role in ("start", "end", "duration"):
            written = row.value(self.roles.get(role))
            is_empty = written.lower() in _NO_VALUE
            spans[role] = (None, None) if is_empty else self.time_parser.parse(written)
            if spans[role][0] is None and not is_empty:
                self.context.report_unreadable_time(written, row.line)
        start, end = spans["start"]
        if start is not None and (duration := spans["duration"][0]) is not None:
            end = round(start + duration, 6)
        return start, end if spans["end"][0] is None else spans["end"][0]

    def _add(self, entries: list[tuple[Utterance, str]]) -> None:
        files = [recording for _, recording in entries]
        utterances = [utterance for utterance, _ in entries]
        for index, more in self.continuations.items():
            utterances[index] = concatenate([utterances[index], *more])
        if "speaker" not in self.roles:
            utterances = self._split_off_labels(utterances)
        # A file name on each untimed row lists clips. Repeated file names are recordings.
        if len(set(files)) == len(files) > 1 and "start" not in self.roles:
            utterances = [clip._replace(id=id) for clip, id in zip(utterances, clip_ids(files), strict=True)]
            files = [""] * len(files)
        elif "id" in self.roles:
            ids = clip_ids([utterance.id or "" for utterance in utterances])
            utterances = [clip._replace(id=id or None) for clip, id in zip(utterances, ids, strict=True)]
        names = dict(zip(files, clip_ids(files), strict=True))
        for utterance, file in zip(utterances, files, strict=True):
            self.context.add(utterance, names[file] if file else None)
        self.context.report_missing_speakers(utterances)

    def _split_off_labels(self, utterances: list[Utterance]) -> list[Utterance]:
        """Take the speakers from labels at the start of the speech, for a table without a speaker column."""
        lines = [Line(utterance.line, 0, utterance.text) for utterance in utterances]
        if not self.context.options.speakers or not has_turns(lines, share=0.5):
            return utterances
        labelled, speaker = [], None
        for utterance, parsed in zip(utterances, parse_lines(lines, speakers=True), strict=True):
            speaker = utterance.speaker or parsed.speaker or speaker
            if parsed.speaker:
                offset = utterance.text.find(parsed.speaker)
                name = utterance.sliced(offset, offset + len(parsed.speaker)).places if offset >= 0 else ()
                utterance = utterance.sliced(parsed.speech.column)._replace(
                    start=parsed.start if utterance.start is None else utterance.start,
                    label_spans=source_range(name) if name else (),
                )
            labelled.append(utterance._replace(speaker=speaker))
        return labelled


def is_table(context: ParseContext) -> bool:
    sheets = split_sheets(context.text)
    return sheets[0].name is not None or find_table(sheets[0], context.options) is not None


def resembles_table(context: ParseContext) -> bool:
    """Return whether there are several lines and each contains a tab."""
    return len(context.lines) > 1 and all("\t" in line.text for line in context.lines)


def refuse_table_without_speech(context: ParseContext, document: Document) -> None:
    """Raise `InputError` for a workbook with only names and times, which without a header looks like typed labels."""
    rows = [line.number for line in context.lines if "\t" in line.text]
    texts = (utterance.text for utterance in all_utterances(document) if utterance.line >= rows[0])
    if rows and all(map(is_number_or_time, texts)):
        message = Message("The table has names and times, but its column for the speech is empty or missing.")
        raise InputError("no_table", message, rows[0])


def read_table(context: ParseContext) -> None:
    """Read the tables of speech. If several sheets hold a transcript, each becomes a recording."""
    sheets = split_sheets(context.text)
    tables = {sheet: table for sheet in sheets if (table := find_table(sheet, context.options))}
    typed = [sheet for sheet in sheets if sheet.name and sheet not in tables and has_turns(_sheet_lines(sheet))]
    if len(tables) > 1 or typed:
        tables = {sheet: table for sheet, table in tables.items() if _holds_speech(context, table)} or tables
    if not tables and not typed:
        message = Message("No table of speech was found. Give the table a header row, such as “speaker, start, text”.")
        raise InputError("no_table", message)
    for sheet in sheets:
        context.recording = sheet.name if len(tables) + len(typed) > 1 else None
        if sheet in tables:
            _read_sheet(context, tables[sheet])
        elif sheet in typed:
            add_typed_lines(context, _sheet_lines(sheet))
        else:
            context.omit(_sheet_lines(sheet), NOTE)
            message = Message("The sheet “{name}” has no table of speech and is not scored.", name=sheet.name)
            context.add_notice("sheet_left_out", message, sheet.line)


def _sheet_lines(sheet: SheetText) -> list[Line]:
    return numbered_lines(sheet.text.split("\n"), sheet.line)


def _holds_speech(context: ParseContext, table: DetectedTable) -> bool:
    """Return whether a table is a transcript, as opposed to a workbook's cover or list of speakers."""
    header, rows = _sections(table)[0]
    if header and "text" in map(header_role, header.values):
        return not {"speaker", "start", "name"}.isdisjoint(map(header_role, header.values))
    try:
        roles = ColumnFinder(header, rows, context.options.columns).find(speakers=True)
    except AmbiguousColumnsError:
        return False
    return (
        len(set(speakers := column_values(rows, roles["speaker"]))) < len(speakers)
        if "speaker" in roles
        else "start" in roles
    )


def _sections(table: DetectedTable) -> list[tuple[CellRow | None, list[CellRow]]]:
    """Return each header with its rows. Printed tables repeat their header, and a document may have several."""
    rows = [row for row in table.sheet.rows(table.separator) if row.line >= table.first_line]
    header = rows[0] if table.has_header else None
    sections: list[tuple[CellRow | None, list[CellRow]]] = [(header, [])]
    for row in rows[table.has_header :]:
        values = row.values
        if header and len(values) > 1 and (values == header.values or _is_another_header(values)):
            sections.append((row, []))
        else:
            sections[-1][1].append(row)
    return sections


def _is_another_header(values: list[str]) -> bool:
    return (
        all(map(header_role, values))
        and {"text", "speaker"} <= set(map(header_role, values))
        and not any(map(is_numbered_speaker, values))
    )


def _read_sheet(context: ParseContext, table: DetectedTable) -> None:
    lines = {line.number: line for line in _sheet_lines(table.sheet)}
    context.escaping, context.separator = "cells", table.separator
    above = [line for number, line in lines.items() if number < table.first_line and line.text.strip(',;|" ')]
    if has_turns(above):
        add_typed_lines(context, above)
    else:
        context.omit_title([line for line in above if not line.text.lower().lstrip('"').startswith("sep=")])
    merged: list[tuple[CellRow | None, list[CellRow]]] = []
    for header, rows in _sections(table):
        context.omit([lines[header.line]] if header and header.line in lines else [], HEADER)
        if merged and header and (earlier := merged[-1][0]) and header.values == earlier.values:
            merged[-1][1].extend(rows)
        else:
            merged.append((header, rows))
    for header, rows in merged:
        RowReader(context, table, lines, header, rows).read()
