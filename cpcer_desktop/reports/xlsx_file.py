"""Write a report as an Excel workbook with real numbers.

XlsxWriter is used because it streams rows several times as fast as openpyxl.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import chain, count, islice
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter

from cpcer_desktop.i18n import tr
from cpcer_desktop.project.user_tables import FORMULA_STARTS
from cpcer_desktop.reports.content import GENERATOR, Fact, Report, Sheet
from cpcer_desktop.reports.first_page import title_with_row_count
from cpcer_desktop.reports.table import Column, Table, TableProgress
from cpcer_desktop.reports.wording import printable
from cpcer_desktop.scoring.error_rates import ProgressCallback

MAX_SHEET_ROWS = 1_048_576
_MAX_CELL_UTF16_UNITS = 32_767
_MAX_ROW_HEIGHT = 409
_A4 = 9


class XlsxStyle(NamedTuple):
    """A cell format, with XlsxWriter's property names.

    `quote_prefix` keeps text from becoming a formula when somebody edits the cell.
    """

    num_format: str = "General"
    bold: bool = False
    font_size: int = 11
    font_color: str = "#000000"
    bg_color: str | None = None
    align: str | None = None
    quote_prefix: bool = False
    text_wrap: bool = False
    valign: str | None = None


class Worksheet:
    """A worksheet that is written one row at a time, and prints on A4 in landscape. A width of 0 hides a column."""

    def __init__(self, book: Any, name: str, widths: Sequence[float]) -> None:
        self.rows, self._widths = 0, widths
        self._sheet = sheet = book.add_worksheet(name)
        self._format = cache(
            lambda style: book.add_format({name: value for name, value in style._asdict().items() if value})
        )
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width or None, None, {"hidden": not width})
        sheet.set_paper(_A4)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)

    def add_row(self, values: Iterable[Any], styles: Iterable[XlsxStyle]) -> None:
        """Append a row. A string is always written as text, never as a formula."""
        sheet, row, format_of = self._sheet, self.rows, self._format
        for column, (value, style) in enumerate(zip(values, styles, strict=True)):
            if value is None or value == "":
                sheet.write_blank(row, column, None, format_of(style))
            elif isinstance(value, str):
                text_style = style._replace(quote_prefix=True) if value.startswith(FORMULA_STARTS) else style
                sheet.write_string(row, column, _cell_text(value), format_of(text_style))
            else:
                sheet.write_number(row, column, value, format_of(style))
        self.rows += 1

    def add_paragraph(self, text: str, style: XlsxStyle) -> None:
        """Append a row whose text wraps across all the columns."""
        first, last = next(index for index, width in enumerate(self._widths) if width), len(self._widths) - 1
        room = 0.9 * sum(self._widths) * _TEXT.font_size / style.font_size
        lines = sum(ceil(_display_width(line) / room) or 1 for line in text.split("\n"))
        cell_format = self._format(style._replace(text_wrap=True, valign="top", num_format="@"))
        self._sheet.set_row(self.rows, min(1.5 * style.font_size * lines, _MAX_ROW_HEIGHT))
        self._sheet.merge_range(self.rows, first, self.rows, last, "", cell_format)
        self._sheet.write_string(self.rows, first, _cell_text(text), cell_format)
        self.rows += 1

    def add_filter_and_dropdowns(self, choices: Sequence[Sequence[str]], header: int = 0) -> None:
        """Add a filter over the rows from the header on, and give each column with choices a drop-down list."""
        if not header:
            self._sheet.freeze_panes(1, 1)
        self._sheet.repeat_rows(header)
        self._sheet.autofilter(header, 0, self.rows - 1, len(choices) - 1)
        for column, column_choices in enumerate(choices):
            if column_choices and self.rows > header + 1:
                self._sheet.data_validation(
                    header + 1, column, self.rows - 1, column, {"validate": "list", "source": [*column_choices]}
                )


@contextmanager
def new_workbook(path: Path, creator: str) -> Iterator[Any]:
    """Open a streaming workbook, and save it when the block ends without an error."""
    # Sheets are spooled to temporary files. Those hold transcript text, so they stay beside the draft.
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    book.set_properties({"author": creator})
    try:
        yield book
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    finally:
        for sheet in book.worksheets():  # Windows cannot remove a file that is open.
            sheet.row_data_fh.close()


def _cell_text(text: str) -> str:
    if len(text) > _MAX_CELL_UTF16_UNITS // 2:  # Excel counts UTF-16 units.
        units = text.encode("utf-16-le", "replace")
        if len(units) > 2 * _MAX_CELL_UTF16_UNITS:
            text = units[: 2 * _MAX_CELL_UTF16_UNITS - 2].decode("utf-16-le", "ignore") + "…"
    if not text.isprintable():
        text = "\n".join(map(printable, text.split("\n")))
    return f"{text} " if text.endswith("</r>") else text  # XlsxWriter would take <r>…</r> for its own markup.


# Text cells are formatted as text, so that what is typed into them stays as typed.
_NUMBER_FORMATS = {
    "text": "@",
    "count": "#,##0",
    "rate": "0.00%",
    "points": '[>=0.00005]+0.00%"p";[<=-0.00005]-0.00%"p";"0.00%p"',
    "seconds": "#,##0.00",
    "p_value": "0.0000",
    "time": "[h]:mm:ss",
}
_TONE_COLOURS = {"good": "#14713A", "warning": "#6F5C00", "error": "#B42318"}
_HEADER_FILL = "#E6EDFB"
_SECONDS_PER_DAY = 86_400
_MEASURED_ROWS, _MAX_COLUMN_WIDTH, _WIDTH_PER_WEIGHT = 200, 50, 14
_TEXT, _BOLD = XlsxStyle(), XlsxStyle(bold=True)


def write_xlsx(report: Report, path: Path, progress: ProgressCallback) -> None:
    """Write a report as a workbook with a summary sheet and a sheet for each table."""
    if report.sheet:
        with new_workbook(path, GENERATOR) as book:
            _write_sheet(book, report.sheet(), progress)
        return
    tables = report.tables_except()
    table_progress = TableProgress(tables, progress)
    with new_workbook(path, GENERATOR) as book:
        _write_summary(Worksheet(book, tr("Summary"), [26, *[16] * 12]), report)
        for table in tables:
            _write_table(book, table, table_progress.items(table))


def _write_summary(sheet: Worksheet, report: Report) -> None:
    def line(*cells: tuple[str, XlsxStyle]) -> None:
        sheet.add_row([text for text, _ in cells], [style for _, style in cells])

    def facts(entries: Iterable[Fact]) -> None:
        line()
        for fact in entries:
            line((fact.label, _BOLD), (fact.text, _TEXT))

    page = report.page
    line((page.title, XlsxStyle(bold=True, font_size=14)))
    line(
        (
            page.conclusion.text,
            XlsxStyle(bold=True, font_size=12, font_color=_TONE_COLOURS.get(page.conclusion.tone, _TEXT.font_color)),
        )
    )
    for reason in page.reasons:
        line((reason, _TEXT))
    if report.partial_list_warning:
        line((report.partial_list_warning, XlsxStyle(font_color=_TONE_COLOURS["warning"])))
    facts(page.facts)
    for table in (*report.overviews(), *page.tables):
        line()
        items = list(table.items())
        line((title_with_row_count(table, len(items)), _BOLD))
        _add_header(sheet, table.columns)
        add_row = _row_writer(sheet, table.columns)
        for item in items:
            add_row(item)
    facts(page.meanings)
    facts([*report.provenance, *(fact for fact in page.signature if fact.key != "date")])


def _write_table(book: Any, table: Table, items: Iterator[Any]) -> None:
    """Write a table to a sheet, continuing on further sheets if it has more rows than one can hold."""
    widths, first = _column_widths(table), next(items)
    for number in count(1):
        sheet = Worksheet(book, table.title + f" ({number})" * (number > 1), widths)
        _add_header(sheet, table.columns)
        add_row = _row_writer(sheet, table.columns)
        for item in chain([first], islice(items, MAX_SHEET_ROWS - 3)):
            add_row(item)
        sheet.add_filter_and_dropdowns([column.choices for column in table.columns])
        if (first := next(items, None)) is None:
            if table.total is not None:
                _row_writer(sheet, table.columns, is_bold=True)(table.total)
            return


def _write_sheet(book: Any, content: Sheet, progress: ProgressCallback) -> None:
    """Write a transcriber's sheet. Only rows that one worksheet cannot hold go on to another."""
    table, columns = content.table, content.table.columns
    widths = [
        width * (not column.spreadsheet_only) for column, width in zip(columns, _column_widths(table), strict=True)
    ]
    sheet, items = Worksheet(book, table.title, widths), TableProgress([table], progress).items(table)
    sheet.add_paragraph(content.title, XlsxStyle(bold=True, font_size=14))
    for line in content.lines:
        sheet.add_paragraph(line, _TEXT)
    sheet.add_paragraph(content.totals_text, _BOLD)
    sheet.add_row([], [])
    header, add_row = sheet.rows, _row_writer(sheet, columns, wraps=True)
    _add_header(sheet, columns)
    for item in islice(items, MAX_SHEET_ROWS - sheet.rows):
        add_row(item)
    sheet.add_filter_and_dropdowns([column.choices for column in columns], header)
    if (following := next(items, None)) is not None:
        _write_table(book, replace(table, title=f"{table.title} +"), chain([following], items))


def _add_header(sheet: Worksheet, columns: Sequence[Column]) -> None:
    styles = (
        XlsxStyle(bold=True, bg_color=_HEADER_FILL, align="center" if header.is_number else "left")
        for header in columns
    )
    sheet.add_row([column.title for column in columns], styles)


def _row_writer(
    sheet: Worksheet, columns: Sequence[Column], is_bold: bool = False, wraps: bool = False
) -> Callable[[Any], None]:
    def in_days(value: Callable[[Any], float | None]) -> Callable[[Any], float | None]:
        # As on a clock, the second is not rounded up.
        return lambda item: None if (seconds := value(item)) is None else int(seconds) / _SECONDS_PER_DAY

    styles = [XlsxStyle(_NUMBER_FORMATS[column.kind], is_bold) for column in columns]
    if wraps:
        styles = [style._replace(text_wrap=True, valign="top", align="left") for style in styles]
    values = [in_days(column.value) if column.kind == "time" else column.value for column in columns]
    return lambda item: sheet.add_row([value(item) for value in values], styles)


def _column_widths(table: Table) -> list[float]:
    items = [*islice(table.items(), _MEASURED_ROWS), *filter(None, [table.total])]
    widths: list[float] = []
    for column in table.columns:
        texts = {f"{column.title}  ", *column.choices, *(column.text(item)[:_MAX_COLUMN_WIDTH] for item in items)}
        widths.append(min(max(*map(_display_width, texts), _WIDTH_PER_WEIGHT * column.weight) + 3, _MAX_COLUMN_WIDTH))
    return widths


def _display_width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
