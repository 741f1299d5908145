"""Remove from results what a report must not show: hints, personal data, or all that quotes a transcript."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from cpcer_desktop.project.file_result import FileResult, ScoreSummary, pack
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.identity import build_findings_index
from cpcer_desktop.review.masking import mask_text
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.scoring.notice_codes import NOTICES
from cpcer_desktop.scoring.problems import InputError, Notice

_LABELS_MAY_BE_SPEECH = {code for code, notice in NOTICES.items() if notice.doubts_labels}
Name = TypeVar("Name", str, str | None)


def redact_totals(totals: Totals) -> Totals:
    """Return the totals without anything that quotes a transcript."""
    return replace(
        totals,
        file_results=list(map(_redact_file_result, totals.file_results)),
        remarks=_redact_notices(totals.remarks),
    )


def redact_ranking(ranking: Ranking) -> Ranking:
    """Return the ranking without anything that quotes a transcript."""
    return replace(
        ranking,
        systems=tuple(replace(system, totals=redact_totals(system.totals)) for system in ranking.systems),
        left_out=tuple(item._replace(file_result=_redact_file_result(item.file_result)) for item in ranking.left_out),
    )


def mask_totals(totals: Totals) -> Totals:
    """Return the totals with personal data masked in what no inspection has seen: notes, lists and reading errors."""
    rules = totals.rules
    if not (rules.chosen_guideline or totals.is_check):
        return totals
    equivalents = tuple(tuple(map(mask_text, group)) for group in rules.settings.equivalents)
    rules = replace(
        rules, terms=tuple(map(mask_text, rules.terms)), settings=replace(rules.settings, equivalents=equivalents)
    )
    return replace(
        totals,
        rules=rules,
        about=replace(totals.about, comment=mask_text(totals.about.comment)),
        file_results=list(map(_mask_file_result, totals.file_results)),
    )


def mask_ranking(ranking: Ranking) -> Ranking:
    """Return the ranking with the totals of each engine masked."""
    return replace(
        ranking, systems=tuple(replace(system, totals=mask_totals(system.totals)) for system in ranking.systems)
    )


def _mask_file_result(file_result: FileResult) -> FileResult:
    job, error = file_result.job, file_result.error
    if not (job.decisions or error):
        return file_result
    decisions = {
        key: decision._replace(note=mask_text(decision.note, file_result.secrets))
        for key, decision in job.decisions.items()
    }
    if error:
        error = InputError(error.code, error.text.with_quotations(mask_text), error.line, error.side)
    return replace(file_result, job=replace(job, decisions=decisions), error=error)


def without_hints(totals: Totals) -> Totals:
    """Return the totals as a transcriber gets them. A hint is only a guess, meant for whoever listens."""
    return replace(totals, file_results=list(map(_without_hints, totals.file_results)))


def _without_hints(file_result: FileResult) -> FileResult:
    findings = file_result.findings if file_result.summary is None else []
    if len(kept := [finding for finding in findings if finding.severity != "hint"]) == len(findings):
        return file_result
    return replace(
        file_result,
        packed_findings=pack(kept),
        index=build_findings_index(kept),
        open_findings={key: count for key, count in file_result.open_findings.items() if key[1] != "hint"},
        verdicts=Counter(verdict for finding in kept if (verdict := file_result.decision(finding.id).verdict)),
    )


def redact_input_error(error: InputError) -> InputError:
    """Return the error without the quotations in its message."""
    return InputError(error.code, error.text.redacted(), error.line, error.side)


def _redact_file_result(file_result: FileResult) -> FileResult:
    numbers: dict[str, str] = {}
    is_doubtful = any(notice.code in _LABELS_MAY_BE_SPEECH for notice in file_result.notices)

    def rename(name: Name) -> Name:
        return numbers.setdefault(name, f"#{len(numbers) + 1}") if name and is_doubtful else name

    decisions = {key: decision._replace(note="") for key, decision in file_result.job.decisions.items()}
    return replace(
        file_result,
        job=replace(file_result.job, decisions=decisions),
        error=file_result.error and redact_input_error(file_result.error),
        notices=_redact_notices(file_result.notices),
        summary=file_result.summary and _redact_summary(file_result.summary, rename),
        packed_findings=file_result.packed_findings
        and pack([_redact_finding(finding, rename) for finding in file_result.findings]),
    )


def _redact_notices(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(replace(notice, text=notice.text.redacted()) for notice in notices)


def _redact_summary(summary: ScoreSummary, rename: Callable[[str], str]) -> ScoreSummary:
    speakers = [
        replace(
            pair,
            reference=pair.reference and rename(pair.reference),
            hypothesis=pair.hypothesis and rename(pair.hypothesis),
        )
        for pair in summary.speakers
    ]
    # Terms are often people's names, and their counts say that they were spoken.
    terms = [
        item._replace(term=f"#{number}") for number, item in enumerate(summary.terms.items if summary.terms else (), 1)
    ]
    return replace(
        summary,
        speakers=tuple(speakers),
        terms=summary.terms and TermCounts(tuple(terms)),
        packed_breakdown=summary.packed_breakdown and pack(_redact_breakdown(summary.breakdown, rename)),
        packed_changes=b"",
    )


def _redact_breakdown(findings: ErrorBreakdown, rename: Callable[[str], str]) -> ErrorBreakdown:
    misattributed = [
        span._replace(
            text="",
            reference_speaker=rename(span.reference_speaker),
            hypothesis_speaker=rename(span.hypothesis_speaker),
        )
        for span in findings.misattributed
    ]
    confusion = {(rename(ref), rename(hyp)): count for (ref, hyp), count in findings.confusion.items()}
    return ErrorBreakdown(misattributed, confusion, frequent=[], error_counts={}, changed_numbers=[])


def _redact_finding(finding: Finding, rename: Callable[[str | None], str | None]) -> Finding:
    return finding._replace(
        hidden_category=finding.category,
        reference="",
        hypothesis="",
        change=("", ""),
        reference_speaker=rename(finding.reference_speaker),
        hypothesis_speaker=rename(finding.hypothesis_speaker),
        message=finding.message and finding.message.redacted(),
        excerpt="",
        suggestion=None,
        suggested_speaker=None,
    )
