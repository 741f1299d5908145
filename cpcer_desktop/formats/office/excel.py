"""Convert an Excel workbook to tab-separated text."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from cpcer_desktop.formats.document import Source
from cpcer_desktop.formats.office.blocks import CellsByColumn, DocumentTable, table_text, unpacked_too_large_error
from cpcer_desktop.formats.tables.cells import FORM_FIELD, UNCALCULATED
from cpcer_desktop.formats.tables.headers import column_kind, header_role
from cpcer_desktop.formats.tables.table_detection import SHEET_LINE
from cpcer_desktop.formats.text_encoding import clean_text
from cpcer_desktop.formats.times import format_clock
from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import MAX_UNPACKED_BYTES, Notice, first_few

_ESCAPED_CONTROL = re.compile(r"_x00([01][0-9A-F])_")
_EXCEL_EPOCH = datetime(1899, 12, 31)
_FIRST_REAL_YEAR = 1905
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(spreadsheetml|officeDocument|drawingml)/")
_TRANSITIONAL_NAMESPACE = rb"http://schemas.openxmlformats.org/\1/2006/"
_HEADER_ROWS = 30
_MAX_CELLS_NAMED = 5


class _DateText(str):
    """The text of a cell that holds a date."""

    __slots__ = ()


def read_workbook(data: bytes) -> Source:
    """Return the visible sheets of a workbook as tab-separated text, with a title line for each of several."""
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, never about values
        sheets, hidden = _read_sheets(_to_transitional(data))
    texts = {name: text for name, rows in sheets.items() if (text := _sheet_text(rows)).strip()}
    if len(texts) > 1:
        texts = {name: f"{SHEET_LINE.format(name)}\n{text}\n" for name, text in texts.items()}
    message = Message("Hidden sheets were not read: {names}", names=", ".join(hidden))
    notices = [Notice("hidden_sheets", message)] if hidden else []
    if dates := [
        f"{name}!{cell}" if len(texts) > 1 else cell for name in texts for cell in _dates_in_speech_column(sheets[name])
    ]:
        message = Message(
            "Excel turned speech into a date, as it does with “3-4”. "
            "Format these cells as text and type them again: {cells}",
            cells=first_few(dates, _MAX_CELLS_NAMED),
        )
        notices.append(Notice("speech_as_date", message))
    return Source("\n".join(texts.values()), None, "xlsx", notices=tuple(notices))


def read_cells(data: bytes) -> dict[str, list[tuple[int, list[str]]]]:
    """Return each visible sheet's rows that are not empty, as a row number and trimmed cells with their line breaks."""
    with warnings.catch_warnings(action="ignore"):
        sheets, _ = _read_sheets(_to_transitional(data))
    return {
        name: [
            (number, [clean_text(row.get(column, "")).strip() for column in range(max(row) + 1)])
            for number, row in enumerate(rows, 1)
            if any(cell.strip() for cell in row.values())
        ]
        for name, rows in sheets.items()
    }


def filled_down(data: bytes) -> bytes:
    """Return the workbook with a merged cell's value in each of its rows, as an assignment sheet means it."""
    with warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(BytesIO(_to_transitional(data)), data_only=True)
    for sheet in workbook.worksheets:
        for left, top, right, bottom in [merged.bounds for merged in sheet.merged_cells.ranges]:
            sheet.unmerge_cells(start_row=top, start_column=left, end_row=bottom, end_column=right)
            for row in range(top + 1, bottom + 1):
                sheet.cell(row, left, sheet.cell(top, left).value)
    workbook.save(filled := BytesIO())
    return filled.getvalue()


def _to_transitional(data: bytes) -> bytes:
    """Convert a Strict workbook to the transitional namespaces, which are the only ones that openpyxl knows."""
    with ZipFile(BytesIO(data)) as archive:
        if not _STRICT_NAMESPACE.search(archive.read("xl/workbook.xml")):
            return data
        with ZipFile(copy := BytesIO(), "w") as converted:
            for name in archive.namelist():
                converted.writestr(name, _STRICT_NAMESPACE.sub(_TRANSITIONAL_NAMESPACE, archive.read(name)))
    return copy.getvalue()


def _dates_in_speech_column(rows: list[CellsByColumn]) -> Iterator[str]:
    """Yield the addresses of dates in a speech column, which is known by its header or by having most text."""
    dated = [
        (number, column) for number, row in enumerate(rows) for column in row if isinstance(row[column], _DateText)
    ]
    if not dated:
        return
    headers = {
        column: number
        for number, row in enumerate(rows[:_HEADER_ROWS])
        for column, cell in row.items()
        if "text" in (header_role(cell), column_kind(cell)) or column_kind(cell) in ("reference", "result")
    }
    if not headers:
        lengths: Counter[int] = Counter()
        for row in rows:
            lengths.update({column: len(cell) for column, cell in row.items() if not isinstance(cell, _DateText)})
        headers = {column: -1 for column, _ in lengths.most_common(1)}
    for number, column in dated:
        if number > headers.get(column, number) and not any(map(FORM_FIELD.match, rows[number].values())):
            yield f"{get_column_letter(column + 1)}{number + 1}"


def _sheet_text(rows: list[CellsByColumn]) -> str:
    text = table_text(DocumentTable(rows)).rstrip("\n")
    first, _, rest = text.lstrip("\n").partition("\n")
    # Only a tab tells the header of a single column from a first line of prose.
    return f"{first}\t\n{rest}" if "\t" not in text and header_role(first) == "text" else text


def _read_sheets(data: bytes) -> tuple[dict[str, list[CellsByColumn]], list[str]]:
    """Return the rows of the visible sheets, and the names of the hidden sheets."""
    with (
        closing(load_workbook(BytesIO(data), read_only=True)) as formulas,
        closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as values,
    ):
        sheets = {
            sheet.title: _rows(sheet, values[sheet.title])
            for sheet in formulas.worksheets
            if sheet.sheet_state == "visible"
        }
        return sheets, [sheet.title for sheet in formulas.worksheets if sheet.title not in sheets]


def _rows(sheet: Any, calculated: Any) -> list[CellsByColumn]:
    rows: list[CellsByColumn] = []
    formulas = set()
    size = 0
    sheet.reset_dimensions()  # Other programs often state a sheet's size wrongly.
    for number, cells in enumerate(sheet.iter_rows()):
        rows.append({column: _displayed_text(cell) for column, cell in enumerate(cells) if cell.value is not None})
        formulas |= {(number, column) for column in rows[-1] if cells[column].data_type == "f"}
        # One long string can be shared by any number of cells.
        if (size := size + sum(map(len, rows[-1].values()))) > MAX_UNPACKED_BYTES:
            raise unpacked_too_large_error()
    if formulas:
        calculated.reset_dimensions()
        for number, cells in enumerate(calculated.iter_rows()):
            for column in rows[number]:
                if (number, column) in formulas:
                    cell = cells[column]
                    rows[number][column] = (
                        UNCALCULATED if (cell.value, cell.data_type) == (None, "n") else _displayed_text(cell)
                    )
    return rows


def _displayed_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.year < _FIRST_REAL_YEAR:  # a time of more than 24 hours
        value = value - _EXCEL_EPOCH
    if isinstance(value, time):
        value = datetime.combine(_EXCEL_EPOCH, value) - _EXCEL_EPOCH
    if isinstance(value, timedelta):
        return _format_duration(value.total_seconds(), cell.number_format)
    if isinstance(value, date):
        return _DateText(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.15g}%" if cell.number_format.endswith("%") else f"{value:.15g}"
    return "" if value is None else _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), str(value))


def _format_duration(seconds: float, number_format: str) -> str:
    clock = format_clock(abs(seconds)).removesuffix(".000")
    # Excel takes a typed 1:05 for an hour and five minutes. Written as it is shown, it reads as it was meant.
    return "-" * (seconds < 0) + (clock if "s" in number_format.lower() else clock.removesuffix(":00"))
