"""Convert results to JSON values. The keys are a public interface, listed in docs/reference.md."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from fractions import Fraction
from functools import partial
from pathlib import Path

from cpcer_desktop.formats import Document
from cpcer_desktop.project.file_result import REPORTED_ERRORS, FileResult, ScoreSummary
from cpcer_desktop.project.options import stated_options
from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.rules import ReportMetadata, Rules
from cpcer_desktop.project.short_paths import short_paths
from cpcer_desktop.project.totals import GroupTotal, Totals, frequent_errors
from cpcer_desktop.reports import engine_comparison, statements, wording
from cpcer_desktop.reports.content import JsonData, ReportOptions
from cpcer_desktop.reports.finding_tables import FindingRow, finding_rows
from cpcer_desktop.reports.metrics import METRICS, REVIEWED, VARIANTS, counts_data
from cpcer_desktop.review.analysis import ErrorBreakdown
from cpcer_desktop.review.differences import WordChange, edit_kind_of
from cpcer_desktop.review.verdicts import VERDICTS
from cpcer_desktop.scoring.alignment import DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.scoring.problems import SIDES, InputError, Notice
from cpcer_desktop.scoring.result import Metrics
from cpcer_desktop.scoring.statistics import SEED
from cpcer_desktop.version import __version__

SCHEMA = 1
_KINDS = {SUBSTITUTION: "substitution", DELETION: "deletion", INSERTION: "insertion"}
_ERROR_KEYS = (
    *("reference_line", "hypothesis_line", "reference_speaker", "hypothesis_speaker"),
    *("start", "end", "time_basis", "flags"),
)


def encode_json(data: JsonData) -> Iterator[str]:
    """Yield the JSON text of the data in pieces.

    A value that is an iterator is written with one item on each line, so that a large batch takes little time and
    memory.
    """
    dump = partial(json.dumps, ensure_ascii=False, allow_nan=False)
    in_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode
    for number, (key, value) in enumerate(data.items()):
        yield f'{"," if number else "{"}\n  "{key}": '
        if isinstance(value, Iterator):
            yield "["
            yield from (f"{',' if index else ''}\n    {in_one_line(item)}" for index, item in enumerate(value))
            yield "\n  ]"
        else:
            yield dump(value, indent=2).replace("\n", "\n  ")
    yield "\n}\n"


def header_data(rules: Rules, metadata: ReportMetadata | None = None, with_text: bool = True) -> JsonData:
    settings: JsonData = {}
    for option in stated_options(rules):
        value = option.get(rules)
        settings[option.key] = sorted(value) if option.kind == "choices" else _json_number(value)
    settings["no_speakers"] = "both" if len(rules.no_speakers) == len(SIDES) else next(iter(rules.no_speakers), None)
    settings |= {"threshold": _json_number(rules.threshold), "rules": rules.name or None}
    settings |= {} if with_text else {"terms": None, "layouts": None}
    if not with_text:
        settings |= {key: None for key in ("equivalents", "speakers", "spellings") if settings.get(key)}
    data = {"schema": SCHEMA, "version": __version__, "settings": settings}
    return data | ({"about": asdict(metadata)} if metadata and metadata != ReportMetadata() else {})


def _json_number(value: object) -> object:
    return float(value) if isinstance(value, Fraction) else value


def metrics_data(results: ScoreSummary, rules: Rules, keys: Iterable[str] = METRICS) -> JsonData:
    data: JsonData = {}
    for metric in map(METRICS.__getitem__, keys):
        if metric.is_on(rules):
            data[metric.key] = None if (counts := metric.get(results)) is None else metric.data(counts)
    if coverage := results.metrics.coverage:
        data["covered"] = coverage.share
    for variant in VARIANTS:
        if variant_results := variant.values_from(results):
            data[variant.key] = metrics_data(variant_results, rules, variant.metrics)
    return data


def _score_fields(item: FileResult | Totals, rules: Rules) -> JsonData:
    """Return the JSON fields that a pair and a total have in common."""
    data = metrics_data(item.summary or ScoreSummary(Metrics()), rules)
    figures = item.summary if isinstance(item, FileResult) else item
    if isinstance(figures, ScoreSummary) and figures.excerpt:
        keys = "first_line", "last_line", "start", "end"
        data["excerpts"] = [{key: getattr(segment, key) for key in keys} for segment in figures.excerpt.stretches]
    if item.verdicts:
        unjudged = None if item.finding_count is None else item.finding_count - sum(item.verdicts.values())
        data["verdicts"] = {verdict: item.verdicts.get(verdict, 0) for verdict in VERDICTS} | {"unjudged": unjudged}
    if previous := figures and figures.previous:
        changes = {"fixed": previous.fixed, "remaining": previous.remaining, "introduced": previous.introduced}
        data["previous"] = metrics_data(ScoreSummary(previous.metrics), rules, REVIEWED.metrics) | changes
    return data


def problem_data(problem: Notice | InputError) -> JsonData:
    return {"code": problem.code, "side": problem.side, "line": problem.line, "message": str(problem.text)}


def _change_data(change: WordChange, count: int, context: str) -> JsonData:
    kind = _KINDS[edit_kind_of(change)]
    return {"kind": kind, "reference": change[0], "hypothesis": change[1], "count": count, "context": context}


def error_data(row: FindingRow, with_text: bool) -> JsonData:
    error, (verdict, note, *_) = row.finding, row.decision
    words = (row.reference, row.hypothesis) if with_text else (None, None)
    data: JsonData = {"id": error.id, "kind": error.kind, "reference": words[0], "hypothesis": words[1]}
    data |= {"errors": error.edit_count} | {key: getattr(error, key) for key in _ERROR_KEYS}
    data |= {"verdict": verdict, "note": note or None}
    if error.message:
        data |= {"severity": error.severity, "message": str(error.message), "suggestion": error.suggestion}
    extra = {"category": row.category, "sentence": row.sentence, "new": row.is_new}
    return data | {key: value for key, value in extra.items() if value is not None}


def _pair_data(file_result: FileResult, summary: ScoreSummary, options: ReportOptions) -> JsonData:
    includes_breakdown = options.includes_breakdown(summary)
    findings = summary.breakdown if includes_breakdown else ErrorBreakdown([], {}, [], {}, [])
    data = _score_fields(file_result, file_result.job.rules) | {
        "result": file_result.result,
        "passed": file_result.passed,
        "reasons": file_result.reasons,
        "marks": statements.alert_keys(file_result),
        "speakers": [
            {"reference": pair.reference, "hypothesis": pair.hypothesis} | counts_data(pair.counts)
            for pair in summary.speakers
        ],
        "notices": [problem_data(notice) for notice in file_result.notices],
        "misattributed": [
            {
                "text": span.text if options.with_text else None,
                "reference_speaker": span.reference_speaker,
                "hypothesis_speaker": span.hypothesis_speaker,
                "start": span.start,
            }
            for span in findings.misattributed
        ],
    }
    if includes_breakdown:
        data["confusion"] = [
            {"reference": reference, "hypothesis": hypothesis, "count": count}
            for (reference, hypothesis), count in findings.confusion.items()
        ]
    if options.with_text and includes_breakdown:
        data["frequent_errors"] = [
            _change_data(error.change, error.total, error.context) for error in findings.frequent
        ]
        keys = "reference", "hypothesis", "start", "scored_as_equal"
        data["changed_numbers"] = [{key: getattr(number, key) for key in keys} for number in findings.changed_numbers]
    if options.with_errors:
        if summary.sentences:
            data["sentences"] = [{"id": sentence.id} | counts_data(sentence.counts) for sentence in summary.sentences]
        data["error_list"] = [error_data(row, options.with_text) for row in finding_rows(file_result)]
    return data


def reported_paths(file_results: Iterable[FileResult]) -> dict[Path, str]:
    return short_paths(file_result.job.sides for file_result in file_results)


def file_fields(file_result: FileResult, paths: dict[Path, str]) -> JsonData:
    reference, hypothesis = file_result.job.sides
    data = {
        "reference": reference.reported_path(paths),
        "hypothesis": hypothesis.reported_path(paths),
        "sha256": dict(zip(("reference", "hypothesis"), file_result.hashes, strict=True)),
    }
    return data | ({"column": hypothesis.column} if hypothesis.column else {})


def _file_result_data(
    file_result: FileResult, totals: Totals, options: ReportOptions, paths: dict[Path, str]
) -> JsonData:
    job = file_result.job
    data = {"name": job.name} | file_fields(file_result, paths) | {"status": file_result.status, "pairing": job.basis}
    if totals.grouping and not totals.grouping.of_sentences:
        data["group"] = totals.group_of(file_result)
    if file_result.summary:
        return (
            data
            | {"counted_as_empty": file_result.counted_as_empty}
            | _pair_data(file_result, file_result.summary, options)
        )
    if file_result.error:
        return data | {
            "error": wording.problem_text(file_result.error, totals.about),
            "error_code": file_result.error.code,
        }
    return data | {"error": statements.file_status(file_result).text, "error_code": file_result.status}


def _group_data(group: GroupTotal, rules: Rules) -> JsonData:
    data: JsonData = {"name": group.name, "pairs": group.size, "result": group.result, "passed": group.passed}
    if (totals := group.totals) is None:
        return data | {"total": metrics_data(ScoreSummary(group.total, group.reviewed), rules, REVIEWED.metrics)}
    reasons = [reason.cause for reason in totals.reasons]
    return data | {"total": _score_fields(totals, rules), "reasons": reasons}


def _group_and_acceptance_fields(totals: Totals) -> JsonData:
    """Return the JSON fields for the groups and for the pass or fail result of the whole."""
    rules = totals.rules
    data: JsonData = {"groups": [_group_data(group, rules) for group in totals.groups]} if totals.grouping else {}
    if totals.result is not None:
        conclusion, reasons = statements.acceptance_statement(totals)
        data["acceptance"] = {
            "result": totals.result,
            "passed": totals.passed,
            "decide_by": rules.decide_by,
            "metric": rules.judge,
            "limit": None if rules.threshold is None else float(rules.threshold / 100),
            "reasons": [reason.cause for reason in totals.reasons],
            "after_review": totals.reviewed is not None,
            "message": " ".join([conclusion.text, *reasons]),
        }
    return data


def score_data(totals: Totals, options: ReportOptions) -> JsonData:
    """Return the JSON data of one scored pair."""
    (file_result,), (summary,) = totals.file_results, totals.summaries
    data = header_data(totals.rules, totals.about, options.with_text)
    data |= file_fields(file_result, reported_paths([file_result])) | _pair_data(file_result, summary, options)
    data["notices"] += map(problem_data, totals.notices)
    long = {key: iter(data.pop(key)) for key in ("sentences", "error_list") if key in data}
    return data | _group_and_acceptance_fields(totals) | long


def batch_data(totals: Totals, options: ReportOptions) -> JsonData:
    """Return the JSON data of a delivery. Its `pairs` are an iterator, which `encode_json` streams."""
    data = header_data(totals.rules, totals.about, options.with_text) | {
        "total": _score_fields(totals, totals.rules),
        "mean": {"plain": totals.mean_plain, "cp": totals.mean_cp},
        "coverage": {
            "scored": len(totals.summaries),
            "pairs": len(totals.file_results),
            "counted_as_empty": totals.counted_as_empty,
            "timed": totals.timed,
            "over_threshold": totals.over_threshold,
            "message": statements.coverage_text(totals),
        },
        "notices": [problem_data(notice) for notice in totals.notices],
    }
    if totals.rules.settings.excerpt:
        # Excerpts are not a random sample, so they give no interval.
        data |= {"covered": (coverage := totals.total.coverage) and coverage.share, "interval": None}
    if totals.excerpt_draw:
        data["sample"] = asdict(totals.excerpt_draw)
    if options.with_text:
        data["frequent_errors"] = [
            _change_data(error.change, error.total, error.context)
            | {"pairs": [totals.file_results[index].job.name for index, _ in error.files]}
            for error in frequent_errors(totals, REPORTED_ERRORS)
        ]
    paths = reported_paths(totals.file_results)
    pairs = (_file_result_data(file_result, totals, options, paths) for file_result in totals.file_results)
    return data | _group_and_acceptance_fields(totals) | {"pairs": pairs}


def comparison_data(ranking: Ranking, options: ReportOptions) -> JsonData:
    """Return the JSON data of an engine comparison."""
    first = ranking.systems[0].totals
    best, second = (system.name for system in ranking.systems[:2])
    file_results = [file_result for system in ranking.systems for file_result in system.totals.file_results]
    paths = reported_paths([*file_results, *(item.file_result for item in ranking.left_out)])
    return header_data(first.rules, first.about, options.with_text) | {
        "recordings": ranking.recordings,
        "references": ranking.references,
        "units": len(ranking.units),
        "too_few": ranking.has_too_few,
        "bootstrap": {"seed": SEED, "resamples": ranking.resamples},
        "message": engine_comparison.recommendation(ranking).text,
        "notices": [problem_data(notice) for notice in first.remarks],
        "systems": [
            {"name": system.name, "total": _score_fields(system.totals, first.rules), "interval": system.interval}
            | _engine_fields(system.totals, paths)
            for system in ranking.systems
        ],
        "differences": [
            {
                "a": difference.a,
                "b": difference.b,
                "difference": difference.difference,
                "interval": difference.interval,
                "p_value": difference.p_value,
            }
            | {"clear": difference.is_clear, "message": engine_comparison.difference_text(difference, ranking)}
            for difference in ranking.differences
        ],
        "disagreements": [
            {
                "name": first.file_results[disagreement.unit.recording].job.name,
                "sentence": disagreement.unit.sentence,
                "length": disagreement.length,
            }
            | {"a_errors": disagreement.a_errors, "b_errors": disagreement.b_errors}
            for disagreement in ranking.disagreements(best, second, REPORTED_ERRORS)
        ],
        "left_out": [
            {"system": item.system} | _file_result_data(item.file_result, first, options, paths)
            for item in ranking.left_out
        ],
    }


def _engine_fields(totals: Totals, paths: dict[Path, str]) -> JsonData:
    pairs = [
        {"name": file_result.job.name, "pairing": file_result.job.basis}
        | file_fields(file_result, paths)
        | _score_fields(file_result, totals.rules)
        | {"notices": [problem_data(notice) for notice in file_result.notices]}
        for file_result in totals.file_results
    ]
    groups = {"groups": [_group_data(group, totals.rules) for group in totals.groups]} if totals.grouping else {}
    return {"timed": totals.timed} | groups | {"pairs": pairs}


def document_data(document: Document, notices: Iterable[Notice], rules: Rules) -> JsonData:
    """Return the JSON data that shows how a file was read."""
    keys = "speaker", "start", "end", "text", "line", "id"
    return header_data(rules) | {
        "format": document.format,
        "encoding": document.encoding,
        "container": document.container,
        "notices": [problem_data(notice) for notice in notices],
        "omitted": [{"line": item.line, "reason": str(item.reason), "text": item.text} for item in document.omitted],
        "recordings": [
            {
                "id": recording.id,
                "utterances": [{key: getattr(utterance, key) for key in keys} for utterance in recording.utterances],
            }
            for recording in document.recordings
        ],
    }
