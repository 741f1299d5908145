"""Remove from results all that quotes a transcript: words, notes, terms, messages and doubtful labels."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from cpcer_desktop.project.file_result import FileResult, ScoreSummary, pack
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.scoring.problems import InputError, Notice

_LABELS_MAY_BE_SPEECH = {"sentence_label", "many_speakers", "unread_structure"}
Name = TypeVar("Name", str, str | None)


def redact_totals(totals: Totals) -> Totals:
    """Return the totals without anything that quotes a transcript."""
    return replace(
        totals, outcomes=list(map(_redact_file_result, totals.outcomes)), remarks=_redact_notices(totals.remarks)
    )


def redact_ranking(ranking: Ranking) -> Ranking:
    """Return the ranking without anything that quotes a transcript."""
    return replace(
        ranking,
        systems=tuple(replace(system, totals=redact_totals(system.totals)) for system in ranking.systems),
        left_out=tuple(replace(item, outcome=_redact_file_result(item.outcome)) for item in ranking.left_out),
    )


def redact_input_error(error: InputError) -> InputError:
    """Return the error without the quotations in its message."""
    return InputError(error.code, error.text.redacted(), error.line, error.side)


def _redact_file_result(file_result: FileResult) -> FileResult:
    judgements = {key: judgement._replace(note="") for key, judgement in file_result.job.decisions.items()}
    return replace(
        file_result,
        job=replace(file_result.job, decisions=judgements),
        error=file_result.error and redact_input_error(file_result.error),
        summary=file_result.summary and _redact_summary(file_result.summary),
    )


def _redact_notices(notices: Iterable[Notice]) -> tuple[Notice, ...]:
    return tuple(replace(notice, text=notice.text.redacted()) for notice in notices)


def _redact_summary(summary: ScoreSummary) -> ScoreSummary:
    numbers: dict[str, str] = {}
    is_doubtful = any(notice.code in _LABELS_MAY_BE_SPEECH for notice in summary.notices)

    def rename(name: Name) -> Name:
        return numbers.setdefault(name, f"#{len(numbers) + 1}") if name and is_doubtful else name

    speakers = [
        replace(pair, reference=rename(pair.reference), hypothesis=rename(pair.hypothesis)) for pair in summary.speakers
    ]
    # Terms are often people's names, and their counts say that they were spoken.
    terms = [
        item._replace(term=f"#{number}") for number, item in enumerate(summary.terms.items if summary.terms else (), 1)
    ]
    return replace(
        summary,
        speakers=tuple(speakers),
        notices=_redact_notices(summary.notices),
        terms=summary.terms and TermCounts(tuple(terms)),
        packed_findings=summary.packed_findings and pack(_redact_breakdown(summary.breakdown, rename)),
        packed_errors=summary.packed_errors and pack([_redact_finding(error, rename) for error in summary.errors]),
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


def _redact_finding(error: Finding, rename: Callable[[str | None], str | None]) -> Finding:
    return replace(
        error,
        reference="",
        hypothesis="",
        change=("", ""),
        reference_speaker=rename(error.reference_speaker),
        hypothesis_speaker=rename(error.hypothesis_speaker),
    )
