"""Assemble the report of a sampled delivery: the manager's page, its tables and its JSON."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cpcer_desktop.i18n import tr
from cpcer_desktop.project.file_result import FileResult, ScoreSummary
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.sample.corrections import COLUMN_NAMES
from cpcer_desktop.project.sample.draw import Segment
from cpcer_desktop.project.totals import Totals
from cpcer_desktop.reports import (
    check_report,
    finding_tables,
    first_page,
    json_data,
    sample_statements,
    score_tables,
    statements,
    wording,
)
from cpcer_desktop.reports.content import Fact, FirstPage, JsonData, Report, ReportOptions
from cpcer_desktop.reports.metrics import Figure
from cpcer_desktop.reports.redaction import mask_totals, redact_totals
from cpcer_desktop.reports.table import PLAIN_STYLE, Column, Table, muted_style
from cpcer_desktop.review.categories import CATEGORY_LABELS
from cpcer_desktop.review.draft import Change
from cpcer_desktop.review.masked_words import hides_words, is_only_masking
from cpcer_desktop.review.masking import mask_except_tags
from cpcer_desktop.review.personal_data import mask_personal_data, mask_spans
from cpcer_desktop.scoring.result import Metrics


class CorrectionRow(NamedTuple):
    """One correction that the inspector made in a segment, with its line and time in the delivered file."""

    segment: Segment
    change: Change
    line: int | None
    start: float | None
    is_masking: bool


class FileRow(NamedTuple):
    """A file, with the summed counts of all its checked segments and the reasons for which it fails."""

    file_result: FileResult
    segments: list[Segment]
    metrics: Metrics
    reasons: list[str]


def sample_report(subject: Totals, options: ReportOptions, title: str, provenance: list[Fact]) -> Report:
    """Return the report. It names only the segments that were checked, since it may go to a transcriber."""
    with_text = options.with_text
    totals = mask_totals(subject) if with_text else redact_totals(subject)
    assert isinstance(totals, SampledTotals)
    return Report(
        subject=totals,
        rules=totals.rules,
        make_page=partial(_page, totals, wording.printable(title)),
        provenance=provenance,
        overview=partial(_results_table, totals),
        tables={
            "corrections": partial(_corrections_table, totals, with_text),
            "errors": partial(check_report.findings_table, totals, with_text),
            "files": partial(_files_table, totals),
            "rounds": partial(_revisions_table, totals),
            "segments": partial(_segments_table, totals),
            "notices": partial(finding_tables.notices_table, totals),
            "inputs": partial(score_tables.inputs_table, totals.file_results, totals.about),
        },
        csv_table_key="corrections" if options.with_errors else "files",
        data=partial(_data, totals, options),
    )


def _page(totals: SampledTotals, title: str) -> FirstPage:
    rules = totals.rules
    conclusion, reasons = sample_statements.conclusion(totals)
    counts = rules.judged_counts(totals.total)
    estimate = wording.percent(sample_statements.shown_rate(totals.estimate, rules))
    whole = tr("of {time}", time=sample_statements.duration_text(totals.seconds))
    figures = [
        Figure(sample_statements.figure_name(rules), estimate, (wording.errors_text(counts, rules.settings),)),
        Figure(tr("Heard"), sample_statements.duration_text(totals.heard_seconds), (whole,)),
    ]
    seed = sample_statements.seed_text(totals)
    facts = [
        Fact("origin", tr("Made from"), statements.origin_text(totals)),
        Fact("rule", tr("Rule"), " · ".join(wording.acceptance_rule_texts(rules)) or tr("No limit was set")),
        Fact("counting", tr("Scoring rules"), first_page.counting_text(rules)),
        Fact("interval", tr("Interval"), sample_statements.interval_text(totals)),
        Fact("checked", tr("Checked"), sample_statements.heard_text(totals)),
        Fact("seed", tr("Seed"), tr("{seed}. With it and the same files, anyone can repeat the draw.", seed=seed)),
        Fact("rounds", tr("Since last round"), sample_statements.revisions_text(totals)),
    ]
    meanings = [
        Fact("promise", tr("Risk"), sample_statements.promise_text(totals)),
        Fact("interval", tr("Interval"), tr("The figures for the whole delivery that the sample has not ruled out.")),
    ]
    tables = [_results_table(totals)] if totals.groups else []
    facts = [fact for fact in facts if fact.text]
    return FirstPage(title, conclusion, reasons, figures, facts, tables, meanings, first_page.signature(totals.about))


def _results_table(totals: SampledTotals) -> Table:
    rules = totals.rules
    rows = [
        (tr("Whole delivery"), totals),
        *((wording.group_name(name), part) for name, part in totals.group_totals.items()),
    ]
    columns = [
        Column("segments", tr("Segments"), lambda part: len(part.counted), "count"),
        Column("length", tr("Length"), lambda part: rules.judged_counts(part.total).length, "count"),
        Column("errors", tr("Errors"), lambda part: rules.judged_counts(part.total).errors, "count"),
        Column(
            "estimate",
            sample_statements.figure_name(rules),
            lambda part: sample_statements.shown_rate(part.estimate, rules),
            "rate",
        ),
        Column("interval", tr("Interval"), sample_statements.interval_text),
        Column(
            "status",
            tr("Result"),
            lambda part: part.result and statements.passing_status(part.result).text,
            look=lambda part: statements.passing_status(part.result).look,
        ),
    ]
    name = Column("name", tr("Name"), itemgetter(0), weight=1)
    return Table("results", tr("Result"), [name, *(column.via(itemgetter(1)) for column in columns)], lambda: rows)


def file_rows(totals: SampledTotals) -> Iterator[FileRow]:
    checked: dict[str, list[Segment]] = {}
    for segment in sorted(totals.segments, key=attrgetter("index")):
        if segment.is_checked:
            checked.setdefault(segment.name, []).append(segment)
    for file_result in totals.file_results:
        segments = checked.get(file_result.job.name, [])
        metrics = sum((totals.score_of(segment).metrics for segment in segments), Metrics())
        yield FileRow(file_result, segments, metrics, totals.reasons_of(file_result))


def _file_status(row: FileRow) -> statements.Status | None:
    if row.reasons:
        return statements.passing_status("fail")
    return (
        None if row.file_result.is_inspected or row.file_result.is_pending else statements.file_status(row.file_result)
    )


def _files_table(totals: SampledTotals) -> Table:
    judged = totals.rules.judged_counts
    group = Column("group", tr("Group"), lambda row: wording.group_name(totals.group_of(row.file_result)))
    columns = [
        Column("name", tr("Name"), attrgetter("file_result.job.name"), weight=1),
        *[group] * bool(totals.grouping),
        Column("segments", tr("Segments"), lambda row: len(row.segments), "count"),
        Column("length", tr("Length"), lambda row: judged(row.metrics).length, "count"),
        Column("errors", tr("Errors"), lambda row: judged(row.metrics).errors, "count"),
        Column(
            "status",
            tr("Result"),
            lambda row: (status := _file_status(row)) and status.text,
            look=lambda row: status.look if (status := _file_status(row)) else PLAIN_STYLE,
        ),
    ]
    return Table("files", tr("Files"), columns, partial(file_rows, totals), size=len(totals.file_results))


def _masked_in_context(segment: Segment, texts: list[str]) -> list[str]:
    """Mask the personal data in a segment's texts, also where a number begins or ends in a neighbouring segment."""
    assert segment.placement
    before, after = ([passage.text for passage in side] for side in (segment.placement.before, segment.placement.after))
    masked = mask_personal_data(" ".join([*before, *texts, *after]))
    starts = accumulate((len(text) + 1 for text in texts), initial=sum(len(text) + 1 for text in before))
    return [masked[start : start + len(text)] for start, text in zip(starts, texts, strict=False)]


def correction_rows(file: FileRow) -> Iterator[CorrectionRow]:
    """Yield the corrections in a file's checked segments, with personal data masked."""
    for segment in file.segments:
        if segment.edits:
            yield from _corrections_in(segment, file.file_result.job.rules.masking_tags)


def _corrections_in(segment: Segment, masking_tags: Sequence[str]) -> Iterator[CorrectionRow]:
    draft = segment.draft
    typed = _masked_in_context(segment, [passage.text for passage in segment.passages] or [""])
    right = _masked_in_context(segment, [line.text for line in draft.lines])
    for change in draft.changes:
        index = draft.lines[change.line].utterance
        times = segment.passages[index].times if segment.passages else ()
        starts = [start for offset, _, start, _ in times if offset <= change.delivered_span[0]]
        line = segment.passages[index].line if segment.passages else None
        words = change.typed, change.right
        masked = typed[index][slice(*change.delivered_span)].strip(), right[change.line][slice(*change.span)].strip()
        # A number with a slip in it is no longer recognized, but gives away as much as the right one.
        is_private = change.kind == "text" and masked != words
        mask = mask_except_tags if is_private else mask_personal_data
        shown = change._replace(
            typed=mask_except_tags(change.typed) if hides_words(change, masking_tags) else mask(change.typed),
            right=mask(change.right),
            speaker=change.speaker and mask_personal_data(change.speaker),
            note=mask_personal_data(change.note),
        )
        start = starts[-1] if starts else segment.times[0]
        yield CorrectionRow(segment, shown, line, start, is_only_masking(change, masking_tags))


def _corrections_table(totals: SampledTotals, with_text: bool) -> Table:
    rows = [row for file in file_rows(totals) for row in correction_rows(file)]
    texts = [
        Column("speaker", tr("Speaker"), attrgetter("change.speaker")),
        Column("typed", tr("As typed"), attrgetter("change.typed"), weight=2),
        Column("right", tr("Should be"), attrgetter("change.right"), weight=2),
    ]
    columns = [
        Column("name", tr("Name"), attrgetter("segment.name")),
        Column("time", tr("Time"), attrgetter("start"), "time", look=muted_style),
        Column("line", tr("Line"), attrgetter("line"), "count"),
        *texts * with_text,
        Column("category", tr("Category"), lambda row: str(CATEGORY_LABELS[row.change.category])),
        *[Column("note", tr("Note"), attrgetter("change.note"), weight=2)] * with_text,
    ]
    return Table("corrections", tr("Corrections"), columns, lambda: rows, size=len(rows))


def _segments_table(totals: SampledTotals) -> Table:
    rows = [segment for segment in totals.segments if segment.is_checked]

    def count(field: str) -> Callable[[Segment], int]:
        return lambda segment: getattr(totals.rules.judged_counts(totals.score_of(segment).metrics), field)

    columns = [
        Column("id", str(COLUMN_NAMES["id"]), attrgetter("id"), look=muted_style),
        Column("name", tr("Name"), attrgetter("name"), weight=1),
        Column("time", tr("Time"), lambda segment: segment.times[0], "time"),
        Column("line", tr("Line"), attrgetter("line"), "count"),
        Column("length", tr("Length"), count("length"), "count"),
        Column("errors", tr("Errors"), count("errors"), "count"),
    ]
    return Table("segments", tr("Segments"), columns, lambda: rows, size=len(rows))


def _revisions_table(totals: SampledTotals) -> Table:
    titles = {
        "fixed": tr("Fixed"),
        "remaining": tr("Remaining"),
        "introduced": tr("New"),
        "words_changed_outside": tr("Words changed elsewhere"),
    }
    columns = [Column(key, title, attrgetter(key), "count") for key, title in titles.items()]
    name = Column("name", tr("Name"), attrgetter("name"), weight=1)
    return Table("rounds", tr("Since last round"), [name, *columns], lambda: totals.revisions)


def _result_data(totals: SampledTotals) -> JsonData:
    return {
        "result": totals.result,
        "passed": totals.passed,
        "reasons": [reason.cause for reason in totals.reasons],
        "segments": len(totals.counted),
        "estimate": totals.estimate,
        "interval": totals.interval,
        "more": totals.more,
    }


def _counts_data(metrics: Metrics, totals: SampledTotals) -> JsonData:
    return json_data.metrics_data(ScoreSummary(metrics), totals.rules, ("cp", "plain", "attribution_cost"))


def segment_data(segment: Segment, with_text: bool) -> JsonData:
    """Return a segment as JSON. Its text is not masked, because the inspector corrects it."""
    start, end = segment.times
    place = {"id": segment.id, "name": segment.name, "line": segment.line, "start": start, "end": end}
    text = segment.text if with_text and segment.placement else None
    return place | {"text": text, "checked": segment.is_checked}


def _reported_text(segment: Segment, masking_tags: Sequence[str]) -> str:
    """Return a segment's delivered words, with personal data masked as it is in the segment's corrections."""
    texts = _masked_in_context(segment, [passage.text for passage in segment.passages])
    if segment.edits:
        draft = segment.draft
        for change, row in zip(draft.changes, _corrections_in(segment, masking_tags), strict=True):
            if change.kind == "text" and row.change.typed != change.typed:
                index = draft.lines[change.line].utterance
                texts[index] = mask_spans(texts[index], [change.delivered_span])
    return " ".join(" ".join(texts).split())


def _reported_segments(totals: SampledTotals, with_text: bool) -> list[JsonData]:
    tags = totals.rules.masking_tags
    return [
        segment_data(segment, False) | {"text": _reported_text(segment, tags) if with_text else None}
        for segment in totals.segments
        if segment.is_checked
    ]


def _correction_data(row: CorrectionRow, with_text: bool) -> JsonData:
    change = row.change
    words = {"reference": change.right, "hypothesis": change.typed, "note": change.note or None}
    data = {"segment": row.segment.id, "line": row.line, "start": row.start, "category": change.category}
    return data | (words if with_text else dict.fromkeys(words))


def _data(totals: SampledTotals, options: ReportOptions) -> JsonData:
    rules, sample, with_text = totals.rules, totals.sample, options.with_text
    paths = json_data.reported_paths(totals.file_results)

    def file_data(row: FileRow) -> JsonData:
        file_result = row.file_result
        data = {"name": file_result.job.name} | json_data.file_fields(file_result, paths)
        data |= {"status": "waiting" if file_result.is_pending else file_result.status, "segments": len(row.segments)}
        data |= {"group": totals.group_of(file_result)} if totals.grouping else {}
        data |= {"result": "fail", "passed": False} if row.reasons else {"result": None, "passed": None}
        data |= {"reasons": row.reasons, "notices": list(map(json_data.problem_data, file_result.notices))}
        if file_result.error:
            data |= {
                "error": wording.problem_text(file_result.error, totals.about),
                "error_code": file_result.error.code,
            }
        if row.segments:
            data |= _counts_data(row.metrics, totals)
            data["corrections"] = [_correction_data(item, with_text) for item in correction_rows(row)]
        if options.with_errors:
            data["error_list"] = [
                json_data.error_data(item, with_text) for item in finding_tables.finding_rows(file_result)
            ]
        return data

    data: JsonData = json_data.header_data(rules, totals.about, with_text) | {
        "total": _counts_data(totals.total, totals),
        "covered": totals.heard_seconds / totals.seconds if totals.seconds else None,
        "interval": totals.interval,
        "notices": list(map(json_data.problem_data, totals.notices)),
        "sample": {
            "amount": sample.amount or len(sample.segments),
            "unit": sample.unit,
            "seed": sample.seed,
            "covers": "text" if totals.files_without_recording else "recordings",
            "seconds": round(totals.seconds, 1),
            "heard_seconds": round(totals.heard_seconds, 1),
            "segments": _reported_segments(totals, with_text),
        },
    }
    if totals.revisions:
        keys = "fixed", "remaining", "introduced", "words_changed_outside"
        data["total"]["previous"] = {key: sum(getattr(item, key) for item in totals.revisions) for key in keys}
    if totals.grouping:
        data["groups"] = [
            {"name": name, "pairs": len(part.file_results), "seed": next(iter(part.seeds), None)}
            | _result_data(part)
            | {"total": _counts_data(part.total, totals)}
            for name, part in totals.group_totals.items()
        ]
    if totals.result:
        conclusion, reasons = sample_statements.conclusion(totals)
        data["acceptance"] = _result_data(totals) | {
            "decide_by": rules.decide_by,
            "metric": rules.judge,
            "limit": None if rules.threshold is None else float(rules.threshold / 100),
            "after_review": False,
            "message": " ".join([conclusion.text, *reasons]),
        }
    return data | {"pairs": map(file_data, file_rows(totals))}
