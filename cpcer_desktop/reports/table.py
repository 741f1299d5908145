"""Define columns and tables once, for the window, the terminal and every report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from cpcer_desktop.reports import wording
from cpcer_desktop.scoring.error_rates import ProgressCallback

ValueKind = Literal["text", "count", "rate", "points", "seconds", "time", "p_value"]
Tone = Literal["text", "muted", "faint", "accent", "good", "warning", "error"]
"""The meaning of a colour. The window's theme and the report's style sheet define a colour for each."""
_ITEMS_PER_PROGRESS_UPDATE = 500


class CellStyle(NamedTuple):
    """How a cell is shown.

    `speaker` (a number) or `highlight` (a kind of edit) colours the cell in place of the tone. `bar` is the share of
    the cell that a bar fills, and `heat` is the strength of its fill; both run from 0 to 1.
    """

    tone: Tone = "text"
    is_bold: bool = False
    is_struck: bool = False
    is_pill: bool = False
    speaker: int | None = None
    highlight: str | None = None
    bar: float | None = None
    heat: float | None = None
    tooltip: str | None = None


PLAIN_STYLE, MUTED_STYLE = CellStyle(), CellStyle("muted")


def plain_style(item: Any) -> CellStyle:
    return PLAIN_STYLE


def muted_style(item: Any) -> CellStyle:
    return MUTED_STYLE


class Column(NamedTuple):
    """A table column: its title, and how to get, format and style the value of an item.

    Text columns share the spare width by `weight`; a column without a weight is as wide as its content. A
    `spreadsheet_only` column is left out of pages, terminals and the window. A spreadsheet offers `choices` as a
    drop-down list.
    """

    key: str
    title: str
    value: Callable[[Any], Any]
    kind: ValueKind = "text"
    weight: int = 0
    look: Callable[[Any], CellStyle] = plain_style
    spreadsheet_only: bool = False
    choices: tuple[str, ...] = ()

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "time")

    def text(self, item: Any) -> str:
        """Return an item's value formatted for display."""
        return format_value(self.value(item), self.kind)

    def via(self, part: Callable[[Any], Any]) -> "Column":
        """Return this column for outer items, from which `part` gets the item that the column expects.

        Where `part` returns `None`, the value is `None`.
        """
        value, look = self.value, self.look
        return self._replace(
            value=lambda item: None if (inner := part(item)) is None else value(inner),
            look=look
            if look is plain_style
            else lambda item: PLAIN_STYLE if (inner := part(item)) is None else look(inner),
        )


@dataclass(frozen=True)
class Table:
    """A titled table of columns over items. `total`, if set, is one more item for the last row.

    `items` is called for each rendering, so that a large table is never in memory all at once. A table that can be long
    gives its rough length in `size`, so that progress can be shown.
    """

    key: str
    title: str
    columns: Sequence[Column]
    items: Callable[[], Iterable[Any]]
    total: Any = None
    size: int = 0

    def for_display(self) -> "Table":
        """Return the table without its spreadsheet-only columns."""
        return replace(self, columns=[column for column in self.columns if not column.spreadsheet_only])

    def with_only_columns(self, *keys: str) -> "Table":
        return replace(self, columns=[column for column in self.columns if column.key in keys])

    def without_columns(self, *keys: str) -> "Table":
        return replace(self, columns=[column for column in self.columns if column.key not in keys])

    def without_blank_columns(self) -> "Table":
        """Return the table without columns that have no values. This loads all items, so use it on short tables."""
        items = list(self.items())
        used = [column for column in self.columns if any(column.value(item) not in (None, "") for item in items)]
        return replace(self, columns=used, items=lambda: items)

    def texts(self, item: Any) -> list[str]:
        """Return an item's formatted text for each column."""
        return [column.text(item) for column in self.columns]

    @property
    def is_empty(self) -> bool:
        return next(iter(self.items()), None) is None


class TableProgress:
    """Reports what share of the items of some tables has been written."""

    def __init__(self, tables: Iterable[Table], progress: ProgressCallback) -> None:
        self._size, self._done = max(sum(table.size for table in tables), 1), 0
        self._progress = progress

    def items(self, table: Table) -> Iterator[Any]:
        """Yield a table's items, reporting the progress along the way."""
        for number, item in enumerate(table.items()):
            if not number % _ITEMS_PER_PROGRESS_UPDATE:
                self._progress((self._done + min(number, table.size)) / self._size)
            yield item
        self._done += table.size


def format_value(value: Any, kind: ValueKind) -> str:
    """Return a value formatted for display according to its kind."""
    if kind == "text":
        return wording.printable(value or "")
    if kind == "time":
        return wording.clock_text(value)
    if value is None:
        return wording.DASH
    if kind == "rate":
        return wording.percent(value)
    if kind == "points":
        return wording.percentage_points(value)
    if kind == "p_value":
        return wording.p_value_text(value)
    return f"{value:,}" if kind == "count" else f"{value:,.2f}"
