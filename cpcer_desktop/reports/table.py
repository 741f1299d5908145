"""A table of typed values, which each report format renders in its own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from cpcer_desktop.reports import wording

Kind = Literal["text", "count", "rate", "points", "seconds", "time"]


class Column(NamedTuple):
    """A `for_record` column is for spreadsheets; pages and terminals have no room for it."""

    title: str
    kind: Kind = "text"
    for_record: bool = False


@dataclass(frozen=True)
class Table:
    """`rows` is called for each rendering, so that a large batch's rows are never all in memory."""

    title: str
    columns: Sequence[Column]
    rows: Callable[[], Iterable[Sequence[Any]]]
    total: Sequence[Any] | None = None

    def for_reading(self) -> "Table":
        kept = [index for index, column in enumerate(self.columns) if not column.for_record]
        return Table(
            self.title,
            [self.columns[index] for index in kept],
            lambda: ([row[index] for index in kept] for row in self.rows()),
            self.total and [self.total[index] for index in kept],
        )

    def shown(self, row: Sequence[Any]) -> list[str]:
        return [display(value, column.kind) for value, column in zip(row, self.columns, strict=True)]

    @property
    def is_empty(self) -> bool:
        return next(iter(self.rows()), None) is None


def display(value: Any, kind: Kind) -> str:
    if kind == "text":
        return wording.printable(value or "")
    if kind == "time":
        return wording.clock(value)
    if value is None:
        return wording.DASH
    if kind == "rate":
        return wording.percent(value)
    if kind == "points":
        return wording.points(value)
    return f"{value:,}" if kind == "count" else f"{value:,.2f}"
