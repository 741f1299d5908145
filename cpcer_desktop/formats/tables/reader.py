"""A table's rows to utterances."""

from collections import Counter, defaultdict

from cpcer_desktop.core.problems import InputError
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.formats.document import AmbiguousColumnsError
from cpcer_desktop.formats.labels import has_turns, split_heads
from cpcer_desktop.formats.names import is_numbered
from cpcer_desktop.formats.patterns import regex
from cpcer_desktop.formats.plain import add_typed_lines
from cpcer_desktop.formats.reading import HEADER, NOTE, Line, Reading, split_lines
from cpcer_desktop.formats.research.id_lists import clip_ids
from cpcer_desktop.formats.tables.clock import Clock
from cpcer_desktop.formats.tables.columns import ColumnFinder
from cpcer_desktop.formats.tables.finding import Table, find_table, split_sheets
from cpcer_desktop.formats.tables.headers import role_of
from cpcer_desktop.formats.tables.rows import FORM_FIELD, UNCALCULATED, Row, Sheet, column_values
from cpcer_desktop.i18n import Message

_EXCEL_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", UNCALCULATED}
_NO_VALUE = {"", "-", "〃", '"', "상동", "nan", "NaN", "None", "null"}
_LETTER = regex(r"[^\W\d_]")
_LABEL_DECORATION = regex(r"\[+([^\[\]]+)\]+\s*[:：]?|(.+?)\s*[:：]")


def is_table(reading: Reading) -> bool:
    sheets = split_sheets(reading.text)
    return sheets[0].name is not None or find_table(sheets[0], reading.options) is not None


def resembles_table(reading: Reading) -> bool:
    return len(reading.lines) > 1 and all("\t" in line.text for line in reading.lines)


def read_table(reading: Reading) -> None:
    """Each sheet that holds a transcript is a recording."""
    sheets = split_sheets(reading.text)
    tables = {sheet: table for sheet in sheets if (table := find_table(sheet, reading.options))}
    typed = [sheet for sheet in sheets if sheet.name and sheet not in tables and has_turns(_lines(sheet))]
    if len(tables) > 1 or typed:
        tables = {sheet: table for sheet, table in tables.items() if _holds_speech(reading, table)} or tables
    if not tables and not typed:
        text = Message("No table of speech was found. Give the table a header row, such as “speaker, start, text”.")
        raise InputError("no_table", text)
    for sheet in sheets:
        reading.recording = sheet.name if len(tables) + len(typed) > 1 else None
        if sheet in tables:
            _read_sheet(reading, tables[sheet])
        elif sheet in typed:
            add_typed_lines(reading, _lines(sheet))
        else:
            reading.omit(_lines(sheet), NOTE)
            text = Message("The sheet “{name}” has no table of speech and is not scored.", name=sheet.name)
            reading.notice("sheet_left_out", text, sheet.line)


def _lines(sheet: Sheet) -> list[Line]:
    return split_lines(sheet.text.split("\n"), sheet.line)


def _holds_speech(reading: Reading, table: Table) -> bool:
    """Beside a transcript, a workbook may have a cover or a list of speakers."""
    header, rows = _sections(table)[0]
    if header and "text" in map(role_of, header.values):
        return not {"speaker", "start", "name"}.isdisjoint(map(role_of, header.values))
    try:
        roles = ColumnFinder(header, rows, reading.options.columns).find(speakers=True)
    except AmbiguousColumnsError:
        return False
    return (
        len(set(speakers := column_values(rows, roles["speaker"]))) < len(speakers)
        if "speaker" in roles
        else "start" in roles
    )


def _sections(table: Table) -> list[tuple[Row | None, list[Row]]]:
    """The rows under each header. Printed tables repeat their header, and a document may hold several tables."""
    rows = [row for row in table.sheet.rows(table.separator) if row.line >= table.first_line]
    header = rows[0] if table.has_header else None
    sections: list[tuple[Row | None, list[Row]]] = [(header, [])]
    for row in rows[table.has_header :]:
        values = row.values
        if header and len(values) > 1 and (values == header.values or _is_another_header(values)):
            sections.append((row, []))
        else:
            sections[-1][1].append(row)
    return sections


def _is_another_header(values: list[str]) -> bool:
    return (
        all(map(role_of, values))
        and {"text", "speaker"} <= set(map(role_of, values))
        and not any(map(is_numbered, values))
    )


def _read_sheet(reading: Reading, table: Table) -> None:
    lines = {line.number: line for line in _lines(table.sheet)}
    above = [line for number, line in lines.items() if number < table.first_line and line.text.strip(',;|" ')]
    if has_turns(above):
        add_typed_lines(reading, above)
    else:
        reading.omit_title([line for line in above if not line.text.lower().lstrip('"').startswith("sep=")])
    merged: list[tuple[Row | None, list[Row]]] = []
    for header, rows in _sections(table):
        reading.omit([lines[header.line]] if header and header.line in lines else [], HEADER)
        if merged and header and (earlier := merged[-1][0]) and header.values == earlier.values:
            merged[-1][1].extend(rows)
        else:
            merged.append((header, rows))
    for header, rows in merged:
        _RowReader(reading, table, lines, header, rows).read()


class _RowReader:
    def __init__(
        self, reading: Reading, table: Table, lines: dict[int, Line], header: Row | None, rows: list[Row]
    ) -> None:
        self.reading = reading
        self.separator = table.separator
        self.lines = lines
        self.rows = rows
        self.width = len((header or rows[0]).cells)
        cells = [row for row in rows if len(row.cells) > 1] or rows
        finder = ColumnFinder(header, cells, reading.options.columns)
        self.roles = finder.find(speakers=reading.options.speakers)
        self.ends_with_text = not any((header or rows[0]).values[self.roles["text"] + 1 :])
        self.unheaded = [
            column
            for column in range(self.width)
            if header and not header.value(column) and column > max(self.roles.values())
        ]
        self.clock = Clock(header, cells, self.roles)
        self.speakers = Counter(self._name(row) for row in rows if row.value(self.roles["text"]))
        self.found: list[tuple[Utterance, str]] = []
        self.continuations: defaultdict[int, list[str]] = defaultdict(list)
        reading.columns = reading.columns or finder.names
        if finder.guessed:
            text = Message(
                "No header names the speech, so column “{name}” was taken for it. Check this in “View as read”.",
                name=finder.names[self.roles["text"]],
            )
            reading.notice("columns_guessed", text, table.first_line)

    def read(self) -> None:
        speaker, recording = None, ""
        loose: list[Row] = []
        for row in self.rows:
            if len(row.cells) == 1 < self.width and (
                self.roles["text"] or (self.separator == "\t" and len(self.roles) > 1)
            ):
                loose.append(row)
                continue
            self._read_loose(loose, between_rows=True)
            if FORM_FIELD.fullmatch(name := self._name(row) or "") and self.speakers[name] < 2:
                self._leave_out([Line(row.line, 0, " ".join(filter(None, row.values)))])
                continue
            # An empty cell, merged or not, goes on with the one above.
            speaker = self._name(row) or speaker
            recording = row.value(self.roles.get("recording")) or recording
            self._read_row(self._mended(row), speaker, recording)
        self._read_loose(loose, between_rows=False)
        self._add(self.found)

    def _read_loose(self, rows: list[Row], *, between_rows: bool) -> None:
        """Lines without a separator: speech that ran on to a new line, typed turns, or remarks round the table."""
        lines = [self.lines[row.line] for row in rows if row.line in self.lines and row.value(0) != "```"]
        rows.clear()
        if not lines:
            return
        heads = split_heads(lines, speakers=True)
        if has_turns(lines) or any(head.speaker and head.speaker in self.speakers for head in heads):
            typed = Reading(self.reading.source, self.reading.options)
            add_typed_lines(typed, lines)
            recording = self.found[-1][1] if self.found else ""
            self.found += [(utterance, recording) for utterance in typed.document("txt").transcript.utterances]
        elif self.found and self.ends_with_text and lines[0].number - 1 in self.lines:
            self._continue(" ".join(line.text for line in lines))
            if not between_rows:
                text = Message("This line has no columns and was joined to the row above.")
                self.reading.notice("line_without_columns", text, lines[0].number)
        else:
            self._leave_out(lines)

    def _mended(self, row: Row) -> Row:
        """The row with speech that an unquoted separator cut into cells put together again."""
        extra = len(row.cells) - self.width
        if extra <= 0 or not any(row.values[self.roles["text"] + 1 :]):
            return row
        column = self.roles["text"]
        if self.ends_with_text:
            pieces = row.cells[column : column + extra + 1]
            text = self.separator.join(piece.text for piece in pieces).rstrip(self.separator + " ")
            return Row(row.line, [*row.cells[:column], pieces[0]._replace(text=text), *row.cells[column + extra + 1 :]])
        if not any(row.values[self.width :]):
            return row
        message = Message("This row has more cells than the header. Put quotes round text that holds the separator.")
        raise InputError("extra_cells", message, row.line)

    def _read_row(self, row: Row, speaker: str | None, recording: str) -> None:
        text = row.value(self.roles["text"])
        if broken := _EXCEL_ERRORS.intersection((text, row.value(self.roles.get("speaker")))):
            message = Message(
                "This cell holds {value} instead of text. Correct it in Excel and save the file again.",
                value=broken.pop(),
            )
            raise InputError("cell_error", message, row.line)
        id = row.value(self.roles.get("id")) or None
        if not text and not id:
            used = {self.roles.get(role) for role in ("start", "end", "recording")}
            rest = [
                value for column, value in enumerate(row.values) if column not in used and value not in self.speakers
            ]
            if any(_LETTER.search(value) and not is_numbered(value) for value in rest):
                self._leave_out([Line(row.line, 0, " ".join(filter(None, row.values)))])
            return
        if stray := " ".join(filter(None, map(row.value, self.unheaded))):
            self._leave_out([Line(row.line, 0, stray)])
        cell = row.cells[min(self.roles["text"], len(row.cells) - 1)]
        line, column = self.reading.place(cell.offset)
        start, end = self._times(row)
        goes_on = "start" in self.roles and not row.value(self.roles["start"]) and not self._name(row)
        if goes_on and self.found and self.found[-1][1] == recording and "speaker" in self.roles:
            self._continue(text)
        else:
            if goes_on and self.found:
                start, end = self.found[-1][0].start, self.found[-1][0].end
            self.found.append((Utterance(text, speaker, start, end, line, column, id), recording))

    def _continue(self, text: str) -> None:
        self.continuations[len(self.found) - 1].append(text)

    def _leave_out(self, lines: list[Line]) -> None:
        self.reading.omit(lines, NOTE)
        text = Message("Text outside the table’s speech column is not scored. “View as read” lists it.")
        self.reading.notice("outside_table", text, lines[0].number)

    def _name(self, row: Row) -> str | None:
        name = " ".join(row.value(self.roles.get("speaker")).split("\n"))
        if label := _LABEL_DECORATION.fullmatch(name):
            name = (label[1] or label[2]).strip()
        return None if name in _NO_VALUE else name

    def _times(self, row: Row) -> tuple[float | None, float | None]:
        spans = {}
        for role in ("start", "end", "duration"):
            written = row.value(self.roles.get(role))
            spans[role] = (None, None) if written in _NO_VALUE else self.clock.span(written)
            if spans[role][0] is None and written not in _NO_VALUE:
                self.reading.notice_unreadable_time(written, row.line)
        start, end = spans["start"]
        if start is not None and (duration := spans["duration"][0]) is not None:
            end = round(start + duration, 6)
        return start, end if spans["end"][0] is None else spans["end"][0]

    def _add(self, found: list[tuple[Utterance, str]]) -> None:
        files = [recording for _, recording in found]
        utterances = [utterance for utterance, _ in found]
        for index, more in self.continuations.items():
            utterances[index] = utterances[index]._replace(text=" ".join([utterances[index].text, *more]))
        if "speaker" not in self.roles:
            utterances = self._with_labels(utterances)
        # A file name on each untimed row lists clips. Repeated file names are recordings.
        if len(set(files)) == len(files) > 1 and "start" not in self.roles:
            utterances = [u._replace(id=id) for u, id in zip(utterances, clip_ids(files), strict=True)]
            files = [""] * len(files)
        elif "id" in self.roles:
            ids = clip_ids([utterance.id or "" for utterance in utterances])
            utterances = [u._replace(id=id or None) for u, id in zip(utterances, ids, strict=True)]
        names = dict(zip(files, clip_ids(files), strict=True))
        for utterance, file in zip(utterances, files, strict=True):
            self.reading.add(utterance, names[file] if file else None)
        self.reading.notice_unnamed(utterances)

    def _with_labels(self, utterances: list[Utterance]) -> list[Utterance]:
        """Without a speaker column, the speech may begin with a label, as a subtitle's does."""
        lines = [Line(utterance.line, utterance.column, utterance.text) for utterance in utterances]
        if not self.reading.options.speakers or not has_turns(lines, share=0.5):
            return utterances
        labelled, speaker = [], None
        for utterance, head in zip(utterances, split_heads(lines, speakers=True), strict=True):
            speaker = utterance.speaker or head.speaker or speaker
            if head.speaker:
                start = head.start if utterance.start is None else utterance.start
                utterance = utterance._replace(text=head.speech.text, column=head.speech.column, start=start)
            labelled.append(utterance._replace(speaker=speaker))
        return labelled
