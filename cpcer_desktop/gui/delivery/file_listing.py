"""Compute what the delivery tab displays: the table's rows and columns, and the summary above them.

This goes through every pair, so it uses no widgets and can run in a thread.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Literal, NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.delivery import Delivery
from cpcer_desktop.project.file_names import name_key
from cpcer_desktop.project.file_result import FileResult, PreviousRound, ScoreSummary
from cpcer_desktop.project.pair import Pair
from cpcer_desktop.project.pairing import first_folders
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.totals import FOLDER, Grouping, Histogram, Totals, histogram
from cpcer_desktop.reports import check_report, sample_statements, statements, wording
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import (
    REVIEWED,
    Figure,
    deciding_metric,
    is_unused_speaker_column,
    metric_columns,
    totals_figures,
)
from cpcer_desktop.reports.score_tables import round_columns, totals_status
from cpcer_desktop.reports.statements import Status
from cpcer_desktop.reports.table import MUTED_STYLE, PLAIN_STYLE, CellStyle, Column, Table
from cpcer_desktop.scoring.problems import SIDES, Notice, Side


class DeliveryRow(NamedTuple):
    """A row of the delivery's table: one file, or, without a `pair`, the heading of the group named `key`.

    `checked` has the findings of a file or a group without references. A stale row keeps its last figures.
    """

    key: object
    name: str
    results: ScoreSummary | None
    previous: PreviousRound | None
    status: Status
    judged: int
    errors: int | None
    is_stale: bool
    remark: str = ""
    pair: Pair | None = None
    file_result: FileResult | None = None
    flags: Sequence[str] = ()
    checked: FileResult | Totals | None = None

    @property
    def is_unjudged(self) -> bool:
        return self.judged < (self.errors or 0)

    def matches_search(self, key: str) -> bool:
        sides = self.file_result.job.sides if self.file_result else ()
        return key in name_key("/".join([self.name, *(side.label for side in sides)]))


def file_row(pair: Pair, result: FileResult) -> DeliveryRow:
    """Return the table row for one pair."""
    last = pair.result if result.is_pending and not result.is_inspected else None
    shown, status = last or result, statements.file_status(result)
    if last:
        status = status._replace(text=tr("Outdated"))
    progress = pair.progress if shown.is_inspected and pair.decisions else None
    return DeliveryRow(
        key=pair,
        name=result.job.name,
        results=shown.summary,
        previous=shown.summary.previous if shown.summary else None,
        status=status,
        judged=progress.judged if progress else 0,
        errors=shown.finding_count,
        is_stale=result.is_pending,
        pair=pair,
        file_result=result,
        flags=statements.alert_keys(result),
        checked=shown if shown.status == "checked" else None,
    )


def group_row(name: str, totals: Totals, rows: Sequence[DeliveryRow]) -> DeliveryRow:
    """Return the heading row for a group, with the group's totals."""
    counted = [row for row in rows if row.errors is not None]
    remarks = [tr("Failed files: {count:,}", count=totals.failed)] if totals.failed else []
    if left_out := len(rows) - len(totals.inspected):
        remarks.append(tr("Not in the total: {count:,}", count=left_out))
    return DeliveryRow(
        key=name,
        name=f"{wording.group_name(name)} ({len(rows):,})",
        results=totals.summary,
        previous=totals.previous,
        status=totals_status(totals),
        judged=sum(row.judged for row in counted),
        errors=sum(row.errors or 0 for row in counted) if counted else None,
        is_stale=any(row.is_stale for row in rows),
        remark=" · ".join(remarks),
        checked=totals if totals.is_check else None,
    )


def _needs_attention(row: DeliveryRow) -> bool:
    result = row.file_result
    assert result
    is_remarkable = bool(row.flags or result.notices)
    return row.status.tone in ("error", "warning") or result.job.is_doubtful or is_remarkable


def _lacks_a_side(job: ScoringJob) -> bool:
    return job.hypothesis.is_blank or not job.can_inspect


def _has_status(*keys: str) -> Callable[[DeliveryRow], bool]:
    return lambda row: row.status.key in keys


def _has_flag(key: str) -> Callable[[DeliveryRow], bool]:
    return lambda row: key in row.flags


ROW_FILTERS: dict[str, tuple[Message, Callable[[DeliveryRow], bool]]] = {
    "all": (Message("All rows"), lambda row: True),
    "attention": (Message("Needs a look"), _needs_attention),
    "fail": (Message("Fail"), _has_status("fail")),
    "pass": (Message("Pass"), _has_status("pass")),
    "undecided": (Message("Not decided"), _has_status("undecided")),
    "unjudged": (Message("Errors left to judge"), lambda row: row.is_unjudged),
    "unchecked": (Message("Sample not checked"), _has_status("unchecked")),
    **{key: (name, _has_flag(key)) for key, name in statements.ALERT_NAMES.items()},
    "unpaired": (
        Message("Unpaired"),
        lambda row: row.file_result is not None and _lacks_a_side(row.file_result.job),
    ),
    "unreadable": (Message("Unreadable"), _has_status("unreadable")),
    "pending": (Message("Not scored yet"), lambda row: row.is_stale),
}


_FIRST_COLUMNS_TO_DROP = "covered", "attribution_cost", "length"
_MAX_COLUMNS = 11


def delivery_columns(totals: Totals, rows: Sequence[DeliveryRow]) -> list[Column]:
    """Return the columns of a delivery's table, leaving out those with nothing to show."""
    has_references = any(row.pair and row.pair.ref.path for row in rows)
    has_numbers, has_checks = any(row.results for row in rows), any(row.checked for row in rows)
    files = [_file_column(totals, side) for side in SIDES] if has_references else []
    of_checks = [*check_report.accuracy_columns(totals), *check_report.severity_columns(totals)]
    columns = [
        Column("name", tr("Name"), attrgetter("name"), weight=2, look=_name_look),
        *files,
        *(_number_columns(totals, rows) if has_numbers else ()),
        *(column.via(attrgetter("checked")) for column in (of_checks if has_checks else ())),
        *round_columns(totals),
        *[Column("judged", tr("Judged"), _progress_text, look=_progress_look)] * has_numbers,
        Column("status", tr("Status"), attrgetter("status.text"), look=_status_look),
        Column(
            "remark",
            tr("Look at"),
            lambda row: _remark_text(row, totals),
            weight=4,
            look=lambda row: _remark_look(row, totals),
        ),
    ]
    dropped = [key for key in _FIRST_COLUMNS_TO_DROP if any(candidate.key == key for candidate in columns)][
        : max(len(columns) - _MAX_COLUMNS, 0)
    ]
    return [column for column in columns if column.key not in dropped]


def _name_look(row: DeliveryRow) -> CellStyle:
    sides = row.file_result.job.sides if row.file_result else ()
    return CellStyle(tooltip="\n".join(str(side.path) for side in sides if side.path))


def _file_column(totals: Totals, side: Side) -> Column:
    def name(row: DeliveryRow) -> str:
        return (row.file_result.job.side(side).label or tr("(choose…)")) if row.file_result else ""

    def look(row: DeliveryRow) -> CellStyle:
        if row.file_result is None:
            return PLAIN_STYLE
        job, pair_side = row.file_result.job, row.file_result.job.side(side)
        is_doubtful = pair_side.is_blank or job.is_doubtful or job.basis == "conflict"
        return CellStyle("warning" if is_doubtful else "text", tooltip=str(pair_side.path or ""))

    return Column(side, totals.about.side_name(side), name, weight=2, look=look)


def _number_columns(totals: Totals, rows: Sequence[DeliveryRow]) -> list[Column]:
    """Return the metric columns. The rate that decides pass or fail gets a colour and a bar."""
    rules, results = totals.rules, totals.summary
    columns = metric_columns(rules, results, attrgetter("results"))
    columns = [
        candidate
        for candidate in columns
        if not (candidate.spreadsheet_only or is_unused_speaker_column(candidate.key, results))
    ]
    key = deciding_metric(rules, results).key
    if not any(row.results and row.results.metrics.attribution_cost for row in rows):
        columns = [column for column in columns if column.key != "attribution_cost"]
    by_key = {column.key: column for column in columns}
    strict, judged = by_key[key], by_key.get(f"reviewed.{key}") or by_key[key]

    def final(row: DeliveryRow) -> float | None:
        """Return the reviewed rate, or the unreviewed rate for a file without verdicts."""
        rate: float | None = strict.value(row) if (reviewed := judged.value(row)) is None else reviewed
        return rate

    highest = min(max((final(row) or 0 for row in rows), default=0) or 1, 1)

    def look(row: DeliveryRow) -> CellStyle:
        return (
            CellStyle("faint", is_struck=row.pair is not None and row.results is not None)
            if row.is_stale
            else PLAIN_STYLE
        )

    def judged_look(row: DeliveryRow) -> CellStyle:
        if row.is_stale or row.results is None:
            return look(row)
        is_over = not rules.is_within_limit(row.results.reviewed or row.results.metrics)
        return CellStyle("error" if is_over else "accent", is_bold=True, bar=(final(row) or 0) / highest)

    return [
        candidate._replace(value=final, look=judged_look, weight=1)
        if candidate is judged
        else candidate._replace(look=look)
        for candidate in columns
    ]


def _progress_text(row: DeliveryRow) -> str:
    return f"{row.judged:,} / {row.errors:,}" if row.errors else ""


def _progress_look(row: DeliveryRow) -> CellStyle:
    if not (row.judged and row.errors):
        return MUTED_STYLE
    return CellStyle("text" if row.is_unjudged else "muted", bar=row.judged / row.errors)


def _status_look(row: DeliveryRow) -> CellStyle:
    return CellStyle(row.status.tone, is_pill=row.status.key not in ("scored", "waiting"))


def _remark_text(row: DeliveryRow, totals: Totals) -> str:
    if row.file_result is None:
        return row.remark
    others = [str(notice) for notice in row.file_result.notices if notice.code not in statements.ALERT_NAMES]
    alerts = statements.alerts_text(row.file_result)
    if row.checked:  # The kinds are given with their counts, and the notices in full.
        alerts, others = check_report.kinds_text(row.checked), list(map(str, row.file_result.notices))
    parts = alerts, *statements.pairing_remarks(row.file_result, totals.about), *others
    return " · ".join(filter(None, parts))


def _remark_look(row: DeliveryRow, totals: Totals) -> CellStyle:
    if row.file_result is None:
        return MUTED_STYLE
    lines = statements.alerts_text(row.file_result), *statements.file_remarks(row.file_result, totals.about)
    tone = "error" if row.file_result.error else statements.alerts_style(row.file_result).tone
    return CellStyle(tone, tooltip="\n".join(filter(None, lines)))


class FileListing(NamedTuple):
    """The contents of a delivery's table.

    `shown` holds the rows that pass the search and the filter, and `groups` holds the same rows under their headings.
    `counts` gives the number of rows for each filter.
    """

    totals: Totals
    rows: list[DeliveryRow]
    shown: list[DeliveryRow]
    groups: list[tuple[DeliveryRow, list[DeliveryRow]]]
    columns: list[Column]
    counts: dict[str, int]
    shown_total: str


def build_file_listing(delivery: Delivery, search: str, filter_key: str) -> FileListing:
    """Compute a delivery's table for a search text and a filter."""
    pairs = list(delivery.pairs)
    totals = delivery.totals(pairs)
    rows = list(map(file_row, pairs, totals.file_results))
    search_key, accepts = name_key(search), ROW_FILTERS[filter_key][1]
    shown = [row for row in rows if accepts(row) and (not search_key or row.matches_search(search_key))]
    part = (
        totals
        if len(shown) == len(rows)
        else replace(totals, file_results=[row.file_result for row in shown if row.file_result])
    )
    rows_by_result = {id(row.file_result): row for row in shown}
    groups = []
    for group in part.groups:
        if group.totals:
            group_rows = (rows_by_result[id(file_result)] for file_result in group.totals.file_results)
            members = [row._replace(name=row.name.removeprefix(f"{group.name}/")) for row in group_rows]
            heading = group_row(group.name, group.totals, members)
            # Pass or fail for only some of a group's files would be mistaken for the whole group's.
            blank = heading.status._replace(text="")
            groups.append((heading if part is totals else heading._replace(status=blank), members))
    counts = {key: sum(map(predicate, rows)) for key, (_, predicate) in ROW_FILTERS.items()}
    shown_total = "" if part is totals else _filtered_total_text(part, totals)
    return FileListing(totals, rows, shown, groups, delivery_columns(totals, rows), counts, shown_total)


def _filtered_total_text(part: Totals, whole: Totals) -> str:
    if whole.is_check:
        return " · ".join(filter(None, [check_report.coverage_text(part), check_report.kinds_text(part)]))
    rules = whole.rules
    metric = deciding_metric(rules, whole.summary)
    name = metric.label(rules.settings)
    part_rate, whole_rate = (wording.percent(getattr(totals.final, metric.key).rate) for totals in (part, whole))
    return tr(
        "Shown: {shown:,} · {metric} {part}      All {count:,} files: {whole}",
        shown=len(part.file_results),
        metric=REVIEWED.title(name) if whole.reviewed else name,
        part=part_rate,
        count=len(whole.file_results),
        whole=whole_rate,
    )


NextStep = Literal["sample", "listen", "check", "review", "resume"]


class DeliveryOverview(NamedTuple):
    """Everything that the delivery tab displays, including the next step to offer.

    `done` and `to_do` count checked samples while any sample is unchecked, and judged errors after that.
    Without references, `check_tables` count the findings by kind and by transcriber.
    """

    listing: FileListing
    figures: list[Figure]
    histogram: Histogram
    notices: list[Notice]
    statement: Statement
    reasons: list[str]
    coverage: str
    next_step: NextStep | None
    done: int
    to_do: int
    check_tables: tuple[Table, Table] | None


def build_delivery_overview(delivery: Delivery, search: str, filter_key: str) -> DeliveryOverview:
    """Compute a delivery's table and the summary above it."""
    listing = build_file_listing(delivery, search, filter_key)
    totals, rows, unchecked = listing.totals, listing.rows, listing.counts["unchecked"]
    statement, reasons = statements.acceptance_statement(totals)
    if totals.previous:
        reasons.append(f"{tr('Corrected delivery')}: {statements.rounds_text(totals)}")
    done, to_do = sum(row.judged for row in rows), sum(row.errors or 0 for row in rows)
    next_step: NextStep | None = None if done == to_do else "resume" if done else "review"
    if isinstance(totals, SampledTotals):
        # This also works out each group's result, so that the window's thread need not.
        next_step, (statement, reasons) = "listen", sample_statements.conclusion(totals)
    elif unchecked:
        next_step, to_do = "check", sum(file_result.job.reference.path is None for file_result in totals.file_results)
        done = to_do - unchecked
        if not totals.summaries:
            statement = Statement(tr("Listen to each sample, correct it, and mark it as checked."))
            reasons = [tr("Unchecked samples count in no total.")]
    elif totals.is_check:
        next_step, (statement, reasons) = "sample", check_report.conclusion(totals)
    elif rows and all(file_result.job.reference.is_blank for file_result in totals.file_results):
        next_step, statement = "sample", Statement(tr("Now add the references, or draw a sample."))
        reasons = [tr("About a hundred segments of ten seconds decide whether a delivery of any size passes.")]
    elif rows and not any(file_result.job.can_score for file_result in totals.file_results):
        has_results = any(not file_result.job.hypothesis.is_blank for file_result in totals.file_results)
        statement = Statement(
            tr("No names match. Click “(choose…)” in a row to pair its file.")
            if has_results
            else tr("Now add the results.")
        )
        reasons = []
    if any(row.is_stale and not (row.file_result and row.file_result.is_inspected) for row in rows):
        statement, reasons = Statement(tr("There is no verdict until every file is scored."), "muted"), []
    elif listing.counts["pending"]:
        statement = statement._replace(tone="muted")
    coverage = " · ".join(
        filter(None, (statements.coverage_text(totals), statements.passing_text(totals) * bool(totals.summaries)))
    )
    coverage = check_report.coverage_text(totals) if totals.is_check else coverage
    tables = _check_tables(delivery, totals) if totals.is_check else None
    figures = [figure for figure in totals_figures(totals) if not is_unused_speaker_column(figure.key, totals.summary)]
    notices = [*totals.notices, *_group_by_folder_notice(delivery)]
    return DeliveryOverview(
        listing, figures, histogram(totals), notices, statement, reasons, coverage, next_step, done, to_do, tables
    )


def _check_tables(delivery: Delivery, totals: Totals) -> tuple[Table, Table]:
    """Return the findings by kind and by group. Unless the user has chosen groups, each folder is a transcriber's."""
    if totals.grouping is None and len(hypothesis_folders(delivery)) > 1:
        totals = replace(totals, grouping=Grouping(FOLDER))
    groups = sorted(totals.groups, key=lambda group: group.result != "fail")
    by_group = check_report.groups_table(totals).without_columns("kinds", "failed")
    return check_report.kinds_table(totals), replace(by_group, items=groups.copy)


def hypothesis_folders(delivery: Delivery) -> list[str]:
    """Return the folders that “Group by folder” would turn into groups."""
    return list(filter(None, dict.fromkeys(first_folders(delivery.pairing.hypotheses).values())))


def _group_by_folder_notice(delivery: Delivery) -> list[Notice]:
    """Suggest grouping by folder if the hypotheses seem to lie in one folder for each transcriber."""
    if not (delivery.grouping or delivery.pairing.references) and (delivery.sample or delivery.excerpt_draw):
        folders = hypothesis_folders(delivery)
        text = Message(
            "The results lie in {count:,} folders, such as “{name}”. Grouped by them, each has its own total.",
            count=len(folders),
            name="".join(folders[:1]),
        )
        return [Notice("by_folder", text)] * (len(folders) > 1)
    guesses = (match for match in delivery.pairing.matches if match.basis == "guess")
    moved = [
        match.hypothesis.name.partition("/")[0]
        for match in guesses
        if match.reference and match.hypothesis and match.hypothesis.name.partition("/")[2] == match.reference.name
    ]
    folders = list(dict.fromkeys(moved))
    if delivery.grouping or len(folders) < 2:
        return []
    text = Message(
        "The results lie in {count:,} folders, such as “{name}”, and were paired by their file names alone.",
        count=len(folders),
        name=folders[0],
    )
    return [Notice("by_folder", text)]
