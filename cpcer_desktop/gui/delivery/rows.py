"""The rows of a delivery's table, and the ways of filtering them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import statuses, wording
from cpcer_desktop.reports.metrics import Results, results_of
from cpcer_desktop.reports.score_tables import totals_status
from cpcer_desktop.reports.statuses import Status
from cpcer_desktop.work.outcome import Outcome, Previous
from cpcer_desktop.work.pair import Pair
from cpcer_desktop.work.pairing.keys import key_of
from cpcer_desktop.work.totals import Totals


class DeliveryRow(NamedTuple):
    """A file, or without a `pair` the heading of the group called `key`. A stale row has its last figures."""

    key: object
    name: str
    results: Results | None
    previous: Previous | None
    status: Status
    judged: int
    errors: int | None
    is_stale: bool
    remark: str = ""
    pair: Pair | None = None
    outcome: Outcome | None = None
    marks: Sequence[str] = ()

    @property
    def is_unjudged(self) -> bool:
        return self.judged < (self.errors or 0)

    def has_name(self, key: str) -> bool:
        sides = self.outcome.job.sides if self.outcome else ()
        return key in key_of("/".join([self.name, *(side.label for side in sides)]))


def file_row(pair: Pair, outcome: Outcome) -> DeliveryRow:
    last = pair.outcome if outcome.is_pending and not outcome.summary else None
    summary, status = (last or outcome).summary, statuses.status_of(outcome)
    if last:
        status = status._replace(text=tr("Outdated"))
    progress = pair.progress if summary and pair.judgements else None
    return DeliveryRow(
        key=pair,
        name=outcome.job.name,
        results=results_of(summary),
        previous=summary.previous if summary else None,
        status=status,
        judged=progress.judged if progress else 0,
        errors=summary.error_count if summary else None,
        is_stale=outcome.is_pending,
        pair=pair,
        outcome=outcome,
        marks=statuses.marks_of(outcome.summary),
    )


def group_row(name: str, totals: Totals, rows: Sequence[DeliveryRow]) -> DeliveryRow:
    counted = [row for row in rows if row.errors is not None]
    remarks = [tr("Failed files: {count:,}", count=totals.failed)] if totals.failed else []
    if left_out := len(rows) - len(totals.summaries):
        remarks.append(tr("Not in the total: {count:,}", count=left_out))
    return DeliveryRow(
        key=name,
        name=f"{wording.group_name(name)} ({len(rows):,})",
        results=results_of(totals),
        previous=totals.previous,
        status=totals_status(totals),
        judged=sum(row.judged for row in counted),
        errors=sum(row.errors or 0 for row in counted) if counted else None,
        is_stale=any(row.is_stale for row in rows),
        remark=" · ".join(remarks),
    )


def _needs_a_look(row: DeliveryRow) -> bool:
    outcome = row.outcome
    assert outcome
    is_remarkable = outcome.summary is not None and bool(outcome.summary.faults or outcome.summary.notices)
    return row.status.tone in ("error", "warning") or outcome.job.is_doubtful or is_remarkable


def _has_status(*keys: str) -> Callable[[DeliveryRow], bool]:
    return lambda row: row.status.key in keys


def _has_mark(key: str) -> Callable[[DeliveryRow], bool]:
    return lambda row: key in row.marks


FILTERS: dict[str, tuple[Message, Callable[[DeliveryRow], bool]]] = {
    "all": (Message("All rows"), lambda row: True),
    "attention": (Message("Needs a look"), _needs_a_look),
    "fail": (Message("Fail"), _has_status("fail")),
    "pass": (Message("Pass"), _has_status("pass")),
    "undecided": (Message("Not decided"), _has_status("undecided")),
    "unjudged": (Message("Errors left to judge"), lambda row: row.is_unjudged),
    "unchecked": (Message("Sample not checked"), _has_status("unchecked")),
    **{key: (name, _has_mark(key)) for key, name in statuses.MARK_NAMES.items()},
    "unpaired": (Message("Unpaired"), lambda row: row.outcome is not None and len(row.outcome.job.present) < 2),
    "unreadable": (Message("Unreadable"), _has_status("unreadable")),
    "pending": (Message("Not scored yet"), lambda row: row.is_stale),
}
