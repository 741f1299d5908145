"""Describe the findings of transcripts that have no reference, as tables, as a first page and as JSON."""

from collections import Counter
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.totals import GroupTotal, Totals
from cpcer_desktop.reports import finding_tables, first_page, json_data, proofreading, score_tables, statements, wording
from cpcer_desktop.reports.content import Fact, FirstPage, JsonData, ReportOptions, Statement
from cpcer_desktop.reports.finding_tables import FindingRow, finding_rows
from cpcer_desktop.reports.table import CellStyle, Column, Table, Tone, muted_style
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.review.differences import shortened
from cpcer_desktop.review.findings import SEVERITY_NAMES, Severity
from cpcer_desktop.review.proofreading import ProofreadProgress

SEVERITY_TONES: dict[Severity, Tone] = {"error": "error", "warning": "warning", "hint": "muted"}
_COUNT_TITLES: dict[Severity, Message] = {
    "error": Message("Errors"),
    "warning": Message("Warnings"),
    "hint": Message("Hints"),
}
_SEVERITY_MEANINGS: dict[Severity, Message] = {
    "error": Message("The file fails until this is corrected or dismissed."),
    "warning": Message("Listed and counted. It fails a file only if the rules name its kind."),
    "hint": Message("Worth listening to. It never fails a file."),
}
_FAILED_FILES = 30


class KindCount(NamedTuple):
    """How many open findings have one kind and severity, and in how many files."""

    kind: str
    severity: Severity
    findings: int
    files: int


def count_by_kind(totals: Totals) -> list[KindCount]:
    """Return the counts of the open findings, the gravest first and then the commonest."""
    files = Counter(key for file_result in totals.file_results for key in file_result.open_findings)
    counts = [KindCount(*key, count, files[key]) for key, count in totals.open_findings.items()]
    return sorted(counts, key=lambda count: (list(SEVERITY_NAMES).index(count.severity), -count.findings, count.kind))


def count_of(subject: FileResult | Totals, severity: Severity) -> int:
    """Return how many open findings of a file or a total have this severity."""
    return sum(count for (_, found), count in subject.open_findings.items() if found == severity)


def kinds_text(subject: FileResult | Totals) -> str:
    """Return the open findings' kinds with their counts as one line, the gravest first."""
    counts: Counter[str] = Counter()
    for severity in SEVERITY_NAMES:
        counts.update({kind: n for (kind, found), n in subject.open_findings.items() if found == severity})
    return " · ".join(f"{CHECKS[kind].label} {count:,}" for kind, count in counts.items())


def coverage_text(totals: Totals) -> str:
    """Return text that says how many files were checked, and how many of them fail."""
    return tr(
        "{checked:,} of {total:,} checked · Fail {failed:,}",
        checked=len(totals.inspected),
        total=len(totals.file_results),
        failed=totals.failed,
    )


def conclusion(totals: Totals) -> tuple[Statement, list[str]]:
    """Return the result of the checks as a sentence, and further sentences with reasons and cautions."""
    reasons = [statements.reason_text(reason, totals) for reason in totals.reasons if reason.cause != "rate"]
    caution = tr("Accuracy was not measured, since there is no reference.")
    if progress := totals.proofread:
        caution = f"{proofreading.progress_line(progress, totals.rules)}."
        if progress.masked_places:
            masking = Message("Places that were delivered unmasked, and were masked during the inspection: {count:,}.")
            caution += f" {tr(masking.template, count=progress.masked_places)}"
        if not totals.rules.is_within_limit(progress.whole):
            reasons.insert(0, tr("The errors found exceed the limit for the whole length."))
        elif not progress.is_complete and totals.rules.threshold is not None:
            reasons.append(tr("Not all of it has been heard."))
        elif not reasons and totals.rules.threshold is not None:
            return Statement(tr("Pass. All of it was checked, and the errors are within the limit."), "good"), [caution]
    if totals.result == "fail":
        return Statement(tr("Fail. {reason}", reason=reasons[0]), "error"), [*reasons[1:], caution]
    if reasons:
        return Statement(tr("Not decided yet. {reason}", reason=reasons[0]), "warning"), [*reasons[1:], caution]
    warnings = count_of(totals, "warning")
    text = tr("The checks found nothing that fails a file.")
    text += f" {tr('Warnings: {count:,}.', count=warnings)}" if warnings else ""
    if totals.result == "undecided":
        return Statement(text, "warning"), [tr("Whether the limit is met is not decided."), caution]
    return Statement(text, "good"), [caution]


def accuracy_columns(totals: Totals) -> list[Column]:
    """Return the columns of proofreading, if any file has been proofread, for items that are file results or totals."""

    def progress_of(subject: FileResult | Totals) -> ProofreadProgress | None:
        return subject.proofread if subject.proofread and subject.proofread.is_started else None

    columns = [
        Column("accuracy", tr("Accuracy"), lambda progress: proofreading.accuracy_cell(progress, totals.rules)),
        Column("corrections", tr("Corrections"), attrgetter("corrections"), "count"),
    ]
    return [column.via(progress_of) for column in columns if totals.proofread]


def severity_columns(totals: Totals) -> list[Column]:
    """Return a count column for errors, warnings and any hints, for items that are file results or totals."""

    def column(severity: Severity) -> Column:
        def count(subject: FileResult | Totals) -> int | None:
            is_known = subject.is_inspected if isinstance(subject, FileResult) else subject.inspected
            return count_of(subject, severity) if is_known else None

        def look(subject: FileResult | Totals) -> CellStyle:
            return CellStyle(SEVERITY_TONES[severity], is_bold=True) if count(subject) else CellStyle("faint")

        return Column(severity, str(_COUNT_TITLES[severity]), count, "count", look=look)

    return [column(severity) for severity in SEVERITY_NAMES if severity != "hint" or count_of(totals, "hint")]


def kinds_table(totals: Totals) -> Table:
    """Return a table of the open findings by kind."""
    columns = [
        Column("kind", tr("Kind"), lambda count: str(CHECKS[count.kind].label), weight=1),
        _severity_column(),
        Column("count", tr("Count"), attrgetter("findings"), "count"),
        Column("files", tr("Files"), attrgetter("files"), "count"),
    ]
    return Table("kinds", tr("Findings by kind"), columns, count_by_kind(totals).copy)


def groups_table(totals: Totals) -> Table:
    """Return a table of each group's findings and result."""
    of_totals = [
        *accuracy_columns(totals),
        *severity_columns(totals),
        Column("failed", tr("Failed files"), attrgetter("failed"), "count"),
        Column("status", tr("Status"), attrgetter("text"), look=attrgetter("look")).via(score_tables.totals_status),
        Column("kinds", tr("Findings"), kinds_text, weight=3, look=muted_style),
    ]
    columns = [
        Column("name", tr("Group"), lambda group: wording.group_name(group.name), weight=1),
        Column("size", tr("Files"), attrgetter("size"), "count"),
        *(column.via(attrgetter("totals")) for column in of_totals),
    ]
    return Table("groups", tr("Totals by group"), columns, lambda: totals.groups)


def files_table(totals: Totals) -> Table:
    """Return a table of each file's findings and result."""

    def remark(file_result: FileResult) -> str:
        notices = [tr("Notices: {count:,}", count=len(file_result.notices))] * bool(file_result.notices)
        return " · ".join(
            filter(None, [kinds_text(file_result), *statements.pairing_remarks(file_result, totals.about), *notices])
        )

    group = Column("group", tr("Group"), lambda file_result: wording.group_name(totals.group_of(file_result)))
    columns = [
        Column("name", tr("Name"), attrgetter("job.name"), weight=2),
        *([group._replace(spreadsheet_only=totals.grouping.is_by_folder)] if totals.grouping else ()),
        *accuracy_columns(totals),
        *severity_columns(totals),
        Column("status", tr("Status"), attrgetter("text"), look=attrgetter("look")).via(statements.file_status),
        Column("kinds", tr("Findings"), remark, weight=4, look=muted_style),
    ]
    return Table("files", tr("Files"), columns, lambda: totals.file_results, size=len(totals.file_results))


def findings_table(totals: Totals, with_text: bool = True) -> Table:
    """Return the list of findings, which a transcriber receives and can send back with verdicts."""
    shared = {column.key: column for column in finding_tables.errors_table(totals).columns}
    texts = [
        Column("flagged", tr("Flagged text"), lambda row: shortened(row.finding.hypothesis), weight=1),
        Column("text", tr("Context"), attrgetter("finding.excerpt"), weight=3),
        Column("suggestion", tr("Suggestion"), lambda row: row.finding.suggestion or row.finding.suggested_speaker),
    ]
    columns = [
        shared["name"],
        Column("hyp_line", tr("Line"), attrgetter("finding.hypothesis_line"), "count"),
        shared["time"],
        Column("speaker", tr("Speaker"), attrgetter("finding.hypothesis_speaker")),
        _severity_column().via(attrgetter("finding")),
        shared["kind"],
        *texts * with_text,
        Column("message", tr("What was found"), lambda row: str(row.finding.message), weight=3),
        *(shared[key] for key in ("verdict", "note", "id", "code")),
    ]
    return Table(
        "errors",
        tr("Findings"),
        columns,
        lambda: finding_tables.returnable_rows(totals),
        size=totals.finding_count or 0,
    )


def _severity_column() -> Column:
    return Column(
        "severity",
        tr("Severity"),
        lambda item: str(SEVERITY_NAMES[item.severity]),
        look=lambda item: CellStyle(SEVERITY_TONES[item.severity]),
    )


def check_page(totals: Totals, title: str) -> FirstPage:
    """Return the first page of the report of a check."""
    statement, reasons = conclusion(totals)
    facts = first_page.non_empty_facts(
        ("origin", tr("Made from"), statements.origin_text(totals, ["hyp"])),
        ("rule", tr("Rule"), wording.check_rules_text(totals.rules)),
        ("checked", tr("Checked"), coverage_text(totals)),
        ("verdicts", tr("Verdicts"), statements.verdicts_text(totals.verdicts, totals.finding_count)),
    )
    failed = [file_result for file_result in totals.file_results if file_result.result == "fail" or file_result.error]
    failed.sort(key=lambda file_result: -count_of(file_result, "error"))
    groups = sorted(totals.groups, key=lambda group: group.result != "fail")
    tables = [
        kinds_table(totals),
        replace(groups_table(totals).without_columns("kinds"), items=lambda: groups),
        replace(
            files_table(totals).for_display().without_columns("kinds"),
            title=tr("Failed files"),
            items=lambda: failed[:_FAILED_FILES],
            size=len(failed),
        ),
    ]
    meanings = [
        Fact(severity, str(SEVERITY_NAMES[severity]), str(meaning))
        for severity, meaning in _SEVERITY_MEANINGS.items()
        if severity != "hint" or count_of(totals, "hint")
    ]
    scope = tr(
        "Resident registration, phone and card numbers and e-mail addresses are looked for, and masked in this report. "
        "Names and postal addresses are not detected."
    )
    meanings.append(Fact("personal_data", str(CHECKS["personal_data"].label), scope))
    tables = [table for table in tables if not table.is_empty]
    return FirstPage(title, statement, reasons, [], facts, tables, meanings, first_page.signature(totals.about))


def check_data(totals: Totals, options: ReportOptions) -> JsonData:
    """Return the JSON data of a check. Its `files` are an iterator, which `encode_json` streams."""
    statement, reasons = conclusion(totals)
    data = json_data.header_data(totals.rules, totals.about, options.with_text) | _result_fields(totals)
    data["message"] = " ".join([statement.text, *reasons])
    data["notices"] = list(map(json_data.problem_data, totals.notices))
    if totals.grouping:
        data["groups"] = list(map(_group_data, totals.groups))
    paths = json_data.reported_paths(totals.file_results)
    files = (
        {"name": file_result.job.name, "path": file_result.job.hypothesis.reported_path(paths)}
        | _file_fields(file_result, totals, options)
        for file_result in totals.file_results
    )
    return data | {"files": files}


def _result_fields(totals: Totals) -> JsonData:
    return proofreading.progress_data(totals.proofread, totals.rules) | {
        "result": totals.result,
        "passed": totals.passed,
        "reasons": [reason.cause for reason in totals.reasons],
        "kinds": [
            {"kind": kind, "severity": severity, "count": count, "files": files}
            for kind, severity, count, files in count_by_kind(totals)
        ],
    }


def _group_data(group: GroupTotal) -> JsonData:
    return {"name": group.name, "files": group.size} | (_result_fields(group.totals) if group.totals else {})


def _file_fields(file_result: FileResult, totals: Totals, options: ReportOptions) -> JsonData:
    recording = file_result.job.recording_path
    data: JsonData = {
        "sha256": file_result.hashes[1],
        "recording": recording and recording.name,
        "status": file_result.status,
    }
    if totals.grouping:
        data["group"] = totals.group_of(file_result)
    if error := file_result.error:
        data |= {"error": wording.problem_text(error, totals.about), "error_code": error.code}
    if proofread := proofreading.progress_data(file_result.proofread, totals.rules):
        corrections = [proofreading.correction_data(listed, options.with_text) for listed in file_result.corrections]
        data |= proofread | {"corrections": corrections}
    return data | {
        "result": file_result.result,
        "passed": file_result.passed,
        "reasons": file_result.reasons,
        "notices": list(map(json_data.problem_data, file_result.notices)),
        "findings": [_finding_data(row, options.with_text) for row in finding_rows(file_result)],
    }


def _finding_data(row: FindingRow, with_text: bool) -> JsonData:
    finding = row.finding
    return {
        "id": finding.id,
        "kind": finding.kind,
        "severity": finding.severity,
        "line": finding.hypothesis_line,
        "start": finding.start,
        "end": finding.end,
        "text": finding.hypothesis if with_text else None,
        "suggestion": finding.suggested_speaker if finding.suggestion is None else finding.suggestion,
        "message": str(finding.message),
        "verdict": row.decision.verdict,
        "note": row.decision.note or None,
    } | ({} if finding.rank is None else {"rank": finding.rank})
