"""Build the one plain sheet that tells a transcriber what to put right, however their work was inspected."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_codes import FileCode, file_code
from cpcer_desktop.project.file_result import DetailLevel, FileResult
from cpcer_desktop.project.inspection import Inspector
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.project.verdict_table import COLUMN_NAMES
from cpcer_desktop.reports import finding_tables, proofreading, statements, wording
from cpcer_desktop.reports.content import Report, ReportOptions, Sheet
from cpcer_desktop.reports.finding_tables import FindingRow
from cpcer_desktop.reports.masked_names import masked
from cpcer_desktop.reports.report import delivery_report, pair_or_delivery_report
from cpcer_desktop.reports.table import Column, Table, muted_style
from cpcer_desktop.review.categories import CATEGORY_LABELS, Category
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.review.draft import Change
from cpcer_desktop.review.verdicts import VERDICTS
from cpcer_desktop.scoring.problems import SIDES, InputError


class SheetRow(NamedTuple):
    """One thing to put right. A row that comes from a `finding` can be sent back with a verdict."""

    name: str
    seconds: float | None
    line: int | None
    speaker: str | None
    typed: str
    right: str
    category: Message | None
    note: str = ""
    finding: FindingRow | None = None
    code: FileCode | None = None

    @property
    def category_key(self) -> Category | None:
        return next((key for key, label in CATEGORY_LABELS.items() if label == self.category), None)


def transcriber_report(totals: Totals, options: ReportOptions, group: str | None = None) -> Report:
    """Return a report that is saved as the transcriber's sheet. The totals must have every file's findings."""
    report = pair_or_delivery_report(totals, options) if group is None else delivery_report(totals, options, group)
    return replace(report, sheet=cache(lambda: masked(_sheet(report, options.with_text, group), report.mask)))


def _sheet(report: Report, with_text: bool, group: str | None) -> Sheet:
    totals = report.subject  # The report has masked it.
    assert isinstance(totals, Totals)
    rows = _rows(totals)
    is_single = len(totals.file_results) == 1 and group is None
    name = wording.group_name(group) if group is not None else totals.file_results[0].job.name if is_single else ""
    title = tr("Things to correct")
    lines = [report.page.conclusion.text, *report.page.reasons]
    if (progress := totals.proofread) and progress.is_started and not totals.is_sampled:
        accuracy = proofreading.progress_line(progress, totals.rules)
        if not any(accuracy in line for line in lines):
            lines.append(accuracy)
    if not is_single and (failed := [result.job.name for result in totals.file_results if totals.fails(result)]):
        lines.append(f"{tr('Failed files')}: {', '.join(failed)}")
    if totals.is_sampled:
        lines.append(tr("Only a sample was heard. Check the whole of every file for errors like these."))
    signature = {tr("Reviewer"): totals.about.reviewer, tr("Reviewer’s comment"): totals.about.comment}
    lines += [f"{label}: {text}" for label, text in signature.items() if text]
    counts = Counter(row.category for row in rows if row.category)
    labels = [*CATEGORY_LABELS.values(), *(check.label for check in CHECKS.values())]
    by_category = [(tr("Total"), counts.total()), *((str(label), counts[label]) for label in labels if counts[label])]
    columns = _columns(totals, with_text, is_single, has_findings=any(row.finding for row in rows))
    return Sheet(
        wording.printable(f"{title}: {name}" if name else title),
        list(filter(None, lines)),
        by_category,
        Table("sheet", title, columns, lambda: rows, size=len(rows)),
    )


def _columns(totals: Totals, with_text: bool, is_single: bool, has_findings: bool) -> list[Column]:
    """Return the columns. The hidden ones let the sheet come back as a table of verdicts."""
    listed = {column.key: column.via(attrgetter("finding")) for column in finding_tables.errors_table(totals).columns}
    texts = [
        Column("speaker", tr("Speaker"), attrgetter("speaker")),
        Column("typed", tr("As typed"), attrgetter("typed"), weight=2),
        Column("right", tr("Should be"), attrgetter("right"), weight=2),
    ]
    return [
        Column("name", str(COLUMN_NAMES["name"]), attrgetter("name"), spreadsheet_only=is_single),
        Column("time", tr("Time"), attrgetter("seconds"), "time", look=muted_style),
        Column("line", tr("Line"), attrgetter("line"), "count"),
        *texts * with_text,
        listed["category"]._replace(value=lambda row: str(row.category or ""), spreadsheet_only=False),
        *[Column("note", tr("Note"), attrgetter("note"), weight=2)] * with_text,
        *([listed["round"]] if "round" in listed else []),
        listed["verdict"]._replace(spreadsheet_only=not has_findings),
        listed["id"],
        listed["code"]._replace(
            value=lambda row: (
                row.code and row.code.written(row.finding.automatic_category if row.finding else row.category_key)
            )
        ),
    ]


def _rows(totals: Totals) -> list[SheetRow]:
    sampled: dict[str, list[SheetRow]] = {}
    if totals.is_sampled:
        for row in _sample_rows(totals):
            sampled.setdefault(row.name, []).append(row)
    rows = []
    for result in totals.file_results:
        name = result.job.name
        if not (result.is_inspected or result.is_pending):
            problem = wording.problem_text(result.error, totals.about) if result.error else ""
            rows.append(SheetRow(name, None, None, None, "", problem or statements.file_status(result).text, None))
        corrected = [
            _correction_row(name, item.change, item.seconds, item.line, item.is_masking) for item in result.corrections
        ]
        of_file = [*corrected, *sampled.get(name, ()), *_edited_rows(result), *_finding_rows(result)]
        code = file_code(result) if of_file else None
        rows += [row._replace(code=code) for row in sorted(of_file, key=lambda row: (row.line or 0, row.seconds or 0))]
    return rows


def _sample_rows(totals: Totals) -> Iterator[SheetRow]:
    from cpcer_desktop.project.sample.assessment import SampledTotals
    from cpcer_desktop.reports.sample_report import correction_rows, file_rows

    assert isinstance(totals, SampledTotals)
    for file in file_rows(totals):
        for row in correction_rows(file):
            yield _correction_row(row.segment.name, row.change, row.start, row.line, row.is_masking)


def _correction_row(name: str, change: Change, seconds: float | None, line: int | None, is_masking: bool) -> SheetRow:
    right = proofreading.change_text(change) if change.kind in ("split", "join") else change.right
    category = CHECKS["personal_data"].label if is_masking else CATEGORY_LABELS[change.category]
    return SheetRow(name, seconds, line, change.speaker, change.typed, right, category, change.note)


def _finding_rows(result: FileResult) -> Iterator[SheetRow]:
    return map(_finding_row, filter(_is_to_be_corrected, finding_tables.finding_rows(result)))


def _finding_row(row: FindingRow) -> SheetRow:
    finding = row.finding
    if row.category:
        (typed, right), label = _wordings(row), CATEGORY_LABELS[row.category]
    else:
        typed, right, label = finding.excerpt or finding.hypothesis, str(finding.message), CHECKS[finding.kind].label
        if (suggestion := finding.suggestion or finding.suggested_speaker) and suggestion not in right:
            right = f"{right} → {suggestion}"
    speaker = finding.hypothesis_speaker or finding.reference_speaker
    place = row.name, finding.start, finding.hypothesis_line
    return SheetRow(*place, speaker, typed, right, label, row.decision.note, row)


def _edited_rows(result: FileResult) -> list[SheetRow]:
    """Return the errors that the reviewer has put right in the text itself, which are no findings any more."""
    job, rules = result.job, result.job.rules
    delivered = job.hypothesis.text_before_corrections
    if not result.is_inspected or delivered is None or delivered == job.hypothesis.text:
        return []
    rules = replace(
        rules,
        settings=replace(rules.settings, excerpt=False, timed=False),
        no_speakers=frozenset(SIDES if "hyp" in rules.no_speakers else ()),
        # With a reference, personal data is masked only if a check asks for it.
        fail_on=rules.fail_on | {"personal_data"} if job.reference.is_blank else rules.fail_on,
        list_unscored=True,
    )
    comparison = ScoringJob(job.name, job.hypothesis, replace(job.hypothesis, edited=delivered), rules)
    try:
        rows = finding_tables.finding_rows(Inspector().inspect(comparison).to_result(DetailLevel.ERRORS))
    except InputError:  # The edits were what made the text readable, so there is nothing to compare with.
        return []
    return [_finding_row(row)._replace(finding=None) for row in rows if row.finding.has_counterpart]


def _is_to_be_corrected(row: FindingRow) -> bool:
    """Leave out hints, and whatever a verdict has found not to be the transcriber's fault."""
    effect = VERDICTS[row.decision.verdict].effect if row.decision.verdict else "postpones"
    if row.finding.kind == "unscored":
        return effect == "counts"
    return row.finding.severity != "hint" and effect in ("counts", "postpones")


def _wordings(row: FindingRow) -> tuple[str, str]:
    """Return the typed words and the right ones, each after its speaker's name if the speaker is wrong."""
    finding = row.finding
    if not finding.has_wrong_speaker(row.speakers):
        return finding.hypothesis, finding.reference
    mapped = next((pair.hypothesis for pair in row.speakers if pair.reference == finding.reference_speaker), None)
    typed, right = map(wording.speaker_name, (finding.hypothesis_speaker, mapped or finding.reference_speaker))
    return f"{typed}: {finding.hypothesis}", f"{right}: {finding.reference}"
