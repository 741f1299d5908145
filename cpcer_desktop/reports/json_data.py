"""Results as JSON values. The keys are a promise: see docs/reference.md."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from fractions import Fraction
from functools import partial
from pathlib import Path

from cpcer_desktop.core.alignment import DELETION, INSERTION, SUBSTITUTION
from cpcer_desktop.core.analysis.findings import Findings
from cpcer_desktop.core.analysis.frequent import Change, kind_of
from cpcer_desktop.core.problems import SIDES, InputError, Notice
from cpcer_desktop.core.result import Metrics
from cpcer_desktop.core.review.verdicts import VERDICTS
from cpcer_desktop.core.statistics import SEED
from cpcer_desktop.formats import Document
from cpcer_desktop.reports import comparison_statements, statements, statuses, wording
from cpcer_desktop.reports.content import Data
from cpcer_desktop.reports.error_table import ErrorRow, error_rows
from cpcer_desktop.reports.extent import Extent
from cpcer_desktop.reports.metrics import METRICS, REVIEWED, VARIANTS, Results, counts_data, results_of
from cpcer_desktop.version import __version__
from cpcer_desktop.work.about import About
from cpcer_desktop.work.options import OPTIONS
from cpcer_desktop.work.outcome import REPORTED_ERRORS, Outcome, Summary
from cpcer_desktop.work.ranking import Ranking
from cpcer_desktop.work.rules import Rules
from cpcer_desktop.work.short_paths import short_paths
from cpcer_desktop.work.tallies import frequent_errors
from cpcer_desktop.work.totals import Group, Totals

SCHEMA = 1
_KINDS = {SUBSTITUTION: "substitution", DELETION: "deletion", INSERTION: "insertion"}
_ERROR_KEYS = (
    *("errors", "reference_line", "hypothesis_line", "reference_speaker", "hypothesis_speaker"),
    *("start", "end", "time_basis", "flags"),
)


def encode(data: Data) -> Iterator[str]:
    """A value that is an iterator is written an item a line, so that a large batch takes little time and memory."""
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


def _header(rules: Rules, about: About | None = None, with_text: bool = True) -> Data:
    settings: Data = {}
    for key, option in OPTIONS.items():
        value = option.get(rules)
        settings[key] = sorted(value) if option.kind == "choices" else _number(value)
    settings["no_speakers"] = "both" if len(rules.no_speakers) == len(SIDES) else next(iter(rules.no_speakers), None)
    settings |= {"threshold": _number(rules.threshold), "rules": rules.name or None}
    settings |= {} if with_text else {"terms": None, "layouts": None}
    if not with_text and rules.settings.equivalents:
        settings["equivalents"] = None
    data = {"schema": SCHEMA, "version": __version__, "settings": settings}
    return data | ({"about": asdict(about)} if about and about != About() else {})


def _number(value: object) -> object:
    return float(value) if isinstance(value, Fraction) else value


def _results(results: Results, rules: Rules, keys: Iterable[str] = METRICS) -> Data:
    data: Data = {}
    for metric in map(METRICS.__getitem__, keys):
        if metric.is_on(rules):
            data[metric.key] = None if (counts := metric.get(results)) is None else metric.data(counts)
    if coverage := results.metrics.coverage:
        data["covered"] = coverage.share
    for variant in VARIANTS:
        if own := variant.of(results):
            data[variant.key] = _results(own, rules, variant.metrics)
    return data


def _scored(item: Summary | Totals, rules: Rules) -> Data:
    """What a pair and a total have in common."""
    data = _results(results_of(item) or Results(Metrics()), rules)
    if isinstance(item, Summary) and item.excerpt:
        keys = "first_line", "last_line", "start", "end"
        data["excerpts"] = [{key: getattr(own, key) for key in keys} for own in item.excerpt.stretches]
    if item.verdicts:
        unjudged = None if item.error_count is None else item.error_count - sum(item.verdicts.values())
        data["verdicts"] = {verdict: item.verdicts.get(verdict, 0) for verdict in VERDICTS} | {"unjudged": unjudged}
    if previous := item.previous:
        changes = {"fixed": previous.fixed, "remaining": previous.remaining, "introduced": previous.introduced}
        data["previous"] = _results(Results(previous.metrics), rules, REVIEWED.metrics) | changes
    return data


def _problem(problem: Notice | InputError) -> Data:
    return {"code": problem.code, "side": problem.side, "line": problem.line, "message": str(problem.text)}


def _change(change: Change, count: int, context: str) -> Data:
    kind = _KINDS[kind_of(change)]
    return {"kind": kind, "reference": change[0], "hypothesis": change[1], "count": count, "context": context}


def _error(row: ErrorRow, with_text: bool) -> Data:
    error, (verdict, note, *_) = row.error, row.judgement
    words = (row.reference, row.hypothesis) if with_text else (None, None)
    data = {"id": error.id, "kind": error.kind, "reference": words[0], "hypothesis": words[1]}
    data |= {key: getattr(error, key) for key in _ERROR_KEYS} | {"verdict": verdict, "note": note or None}
    extra = {"sentence": row.sentence, "new": row.is_new}
    return data | {key: value for key, value in extra.items() if value is not None}


def _pair(outcome: Outcome, summary: Summary, extent: Extent) -> Data:
    has_findings = extent.has_findings(summary)
    findings = summary.findings if has_findings else Findings([], {}, [], {}, [])
    data = _scored(summary, outcome.job.rules) | {
        "result": outcome.result,
        "passed": outcome.passed,
        "reasons": outcome.reasons,
        "marks": statuses.marks_of(summary),
        "speakers": [
            {"reference": p.reference, "hypothesis": p.hypothesis} | counts_data(p.counts) for p in summary.speakers
        ],
        "notices": [_problem(notice) for notice in summary.notices],
        "misattributed": [
            {
                "text": span.text if extent.with_text else None,
                "reference_speaker": span.reference_speaker,
                "hypothesis_speaker": span.hypothesis_speaker,
                "start": span.start,
            }
            for span in findings.misattributed
        ],
    }
    if has_findings:
        data["confusion"] = [
            {"reference": reference, "hypothesis": hypothesis, "count": count}
            for (reference, hypothesis), count in findings.confusion.items()
        ]
    if extent.with_text and has_findings:
        data["frequent_errors"] = [_change(e.change, e.total, e.context) for e in findings.frequent]
        keys = "reference", "hypothesis", "start", "scored_as_equal"
        data["changed_numbers"] = [{key: getattr(own, key) for key in keys} for own in findings.changed_numbers]
    if extent.with_errors:
        if summary.sentences:
            data["sentences"] = [{"id": own.id} | counts_data(own.counts) for own in summary.sentences]
        data["error_list"] = [_error(row, extent.with_text) for row in error_rows(outcome)]
    return data


def _paths(outcomes: Iterable[Outcome]) -> dict[Path, str]:
    return short_paths(outcome.job.sides for outcome in outcomes)


def _files(outcome: Outcome, paths: dict[Path, str]) -> Data:
    reference, hypothesis = outcome.job.sides
    data = {
        "reference": reference.reported_path(paths),
        "hypothesis": hypothesis.reported_path(paths),
        "sha256": dict(zip(("reference", "hypothesis"), outcome.hashes, strict=True)),
    }
    return data | ({"column": hypothesis.column} if hypothesis.column else {})


def _outcome(outcome: Outcome, totals: Totals, extent: Extent, paths: dict[Path, str]) -> Data:
    job = outcome.job
    data = {"name": job.name} | _files(outcome, paths) | {"status": outcome.status, "pairing": job.basis}
    if totals.grouping and not totals.grouping.of_sentences:
        data["group"] = totals.group_of(outcome)
    if outcome.summary:
        return data | {"counted_as_empty": outcome.counted_as_empty} | _pair(outcome, outcome.summary, extent)
    if outcome.error:
        return data | {"error": wording.problem_text(outcome.error, totals.about), "error_code": outcome.error.code}
    return data | {"error": statuses.status_of(outcome).text, "error_code": outcome.status}


def _group(group: Group, rules: Rules) -> Data:
    data: Data = {"name": group.name, "pairs": group.size, "result": group.result, "passed": group.passed}
    if (totals := group.totals) is None:
        return data | {"total": _results(Results(group.total, group.reviewed), rules, REVIEWED.metrics)}
    reasons = [reason.cause for reason in totals.reasons]
    return data | {"total": _scored(totals, rules), "reasons": reasons}


def _judged(totals: Totals) -> Data:
    """What is said of the whole."""
    rules = totals.rules
    data: Data = {"groups": [_group(group, rules) for group in totals.groups]} if totals.grouping else {}
    if rules.has_contract:
        verdict, reasons = statements.acceptance(totals)
        data["acceptance"] = {
            "result": totals.result,
            "passed": totals.passed,
            "decide_by": rules.decide_by,
            "metric": rules.judge,
            "limit": None if rules.threshold is None else float(rules.threshold / 100),
            "reasons": [reason.cause for reason in totals.reasons],
            "after_review": totals.reviewed is not None,
            "message": " ".join([verdict.text, *reasons]),
        }
    return data


def score_data(totals: Totals, extent: Extent) -> Data:
    (outcome,), (summary,) = totals.outcomes, totals.summaries
    data = _header(totals.rules, totals.about, extent.with_text)
    data |= _files(outcome, _paths([outcome])) | _pair(outcome, summary, extent)
    data["notices"] += map(_problem, totals.notices)
    long = {key: iter(data.pop(key)) for key in ("sentences", "error_list") if key in data}
    return data | _judged(totals) | long


def batch_data(totals: Totals, extent: Extent) -> Data:
    data = _header(totals.rules, totals.about, extent.with_text) | {
        "total": _scored(totals, totals.rules),
        "mean": {"plain": totals.mean_plain, "cp": totals.mean_cp},
        "coverage": {
            "scored": len(totals.summaries),
            "pairs": len(totals.outcomes),
            "counted_as_empty": totals.counted_as_empty,
            "timed": totals.timed,
            "over_threshold": totals.over_threshold,
            "message": statements.coverage_text(totals),
        },
        "notices": [_problem(notice) for notice in totals.notices],
    }
    if totals.rules.settings.excerpt:
        # Excerpts are not a random sample, so they give no interval.
        data |= {"covered": (own := totals.total.coverage) and own.share, "interval": None}
    if totals.sample:
        data["sample"] = asdict(totals.sample)
    if extent.with_text:
        data["frequent_errors"] = [
            _change(error.change, error.total, error.context)
            | {"pairs": [totals.outcomes[index].job.name for index, _ in error.files]}
            for error in frequent_errors(totals, REPORTED_ERRORS)
        ]
    paths = _paths(totals.outcomes)
    pairs = (_outcome(outcome, totals, extent, paths) for outcome in totals.outcomes)
    return data | _judged(totals) | {"pairs": pairs}


def comparison_data(ranking: Ranking, extent: Extent) -> Data:
    first = ranking.systems[0].totals
    best, second = (system.name for system in ranking.systems[:2])
    outcomes = [outcome for system in ranking.systems for outcome in system.totals.outcomes]
    paths = _paths([*outcomes, *(item.outcome for item in ranking.left_out)])
    return _header(first.rules, first.about, extent.with_text) | {
        "recordings": ranking.recordings,
        "references": ranking.references,
        "units": len(ranking.units),
        "too_few": ranking.has_too_few,
        "bootstrap": {"seed": SEED, "resamples": ranking.resamples},
        "message": comparison_statements.recommendation(ranking).text,
        "notices": [_problem(notice) for notice in first.remarks],
        "systems": [
            {"name": system.name, "total": _scored(system.totals, first.rules), "interval": system.interval}
            | _system(system.totals, paths)
            for system in ranking.systems
        ],
        "differences": [
            {"a": d.a, "b": d.b, "difference": d.difference, "interval": d.interval, "p_value": d.p_value}
            | {"clear": d.is_clear, "message": comparison_statements.difference_text(d, ranking)}
            for d in ranking.differences
        ],
        "disagreements": [
            {"name": first.outcomes[own.unit.recording].job.name, "sentence": own.unit.sentence, "length": own.length}
            | {"a_errors": own.a_errors, "b_errors": own.b_errors}
            for own in ranking.disagreements(best, second, REPORTED_ERRORS)
        ],
        "left_out": [
            {"system": item.system} | _outcome(item.outcome, first, extent, paths) for item in ranking.left_out
        ],
    }


def _system(totals: Totals, paths: dict[Path, str]) -> Data:
    pairs = [
        {"name": outcome.job.name, "pairing": outcome.job.basis}
        | _files(outcome, paths)
        | _scored(summary, totals.rules)
        | {"notices": [_problem(notice) for notice in summary.notices]}
        for outcome, summary in zip(totals.outcomes, totals.summaries, strict=True)
    ]
    groups = {"groups": [_group(group, totals.rules) for group in totals.groups]} if totals.grouping else {}
    return {"timed": totals.timed} | groups | {"pairs": pairs}


def read_data(document: Document, notices: Iterable[Notice], rules: Rules) -> Data:
    keys = "speaker", "start", "end", "text", "line", "id"
    return _header(rules) | {
        "format": document.format,
        "encoding": document.encoding,
        "container": document.container,
        "notices": [_problem(notice) for notice in notices],
        "omitted": [{"line": item.line, "reason": str(item.reason), "text": item.text} for item in document.omitted],
        "recordings": [
            {"id": recording.id, "utterances": [{key: getattr(u, key) for key in keys} for u in recording.utterances]}
            for recording in document.recordings
        ],
    }
