"""Build the tables of scores (totals, files, groups, speakers, sentences and terms) and of inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from cpcer_desktop.formats import Document
from cpcer_desktop.i18n import tr
from cpcer_desktop.project.file_result import FileResult, ScoreSummary
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.project.short_paths import short_paths
from cpcer_desktop.project.totals import GroupTotal, Totals
from cpcer_desktop.reports import statements, wording
from cpcer_desktop.reports.metrics import (
    COUNT_PARTS,
    VARIANTS,
    leading_metric,
    metric_columns,
    metrics_in_use,
    summary_of,
)
from cpcer_desktop.reports.statements import Status
from cpcer_desktop.reports.table import Column, Table, ValueKind, muted_style
from cpcer_desktop.review.verdicts import VERDICT_NAMES
from cpcer_desktop.review.written_text import text_maps
from cpcer_desktop.scoring.problems import SIDES
from cpcer_desktop.scoring.result import Score, SentenceScore
from cpcer_desktop.scoring.settings import Settings

ScoreGetter = Callable[[FileResult], Score]


class FileRow(NamedTuple):
    """One row of the table of files, for a file or for the total."""

    name: str
    results: ScoreSummary | None
    status: Status
    remark: str
    counts: Any
    file_result: FileResult | None = None


class SentenceRow(NamedTuple):
    """One sentence of a test set, with its two texts if they may be quoted."""

    sentence: SentenceScore
    reference: str | None = None
    hypothesis: str | None = None


def counts_columns(settings: Settings) -> list[Column]:
    """Return the columns for items that are `Counts`."""
    titles = {"length": wording.unit_name(settings)}
    columns = [
        Column(part.key, titles.get(part.key) or str(part.title), attrgetter(part.key), part.kind)
        for part in COUNT_PARTS
    ]
    return [*columns, Column("rate", tr("Rate"), attrgetter("rate"), "rate")]


def per_file_table(
    totals: Totals, key: str, title: str, columns: Iterable[Column], items: Callable[[FileResult], Iterable[Any]]
) -> Table:
    """Return a table of the items of every scored file, each preceded by the file's name."""

    def named() -> Iterator[tuple[str, Any]]:
        for file_result in totals.file_results:
            if file_result.summary:
                name = file_result.job.name
                yield from [(name, item) for item in items(file_result)]

    name = Column("name", tr("Name"), itemgetter(0), weight=1, spreadsheet_only=len(totals.file_results) == 1)
    return Table(
        key, title, [name, *(column.via(itemgetter(1)) for column in columns)], named, size=len(totals.file_results)
    )


def totals_table(totals: Totals) -> Table:
    """Return a table with a row for each metric and for each of its variants."""
    rules, results = totals.rules, totals.summary
    items = []
    for metric in metrics_in_use(rules, results):
        label = metric.label(rules.settings)
        variants = [
            (variant.title(label), variant.values_from(results))
            for variant in VARIANTS
            if metric.key in variant.metrics
        ]
        for title, values in [(label, results), *variants]:
            if values and (counts := metric.get(values)) is not None:
                items.append((title, metric, values, counts if metric.parts is COUNT_PARTS else None))

    def value(kind: str) -> Callable[[Any], float | None]:
        return lambda item: item[1].number(item[2]) if item[1].kind == kind else None

    columns = [
        Column("metric", tr("Metric"), itemgetter(0), weight=1),
        *(column.via(itemgetter(3)) for column in counts_columns(rules.settings) if column.key != "rate"),
        Column("rate", tr("Percentage"), value("rate"), "rate"),
        Column("points", tr("Difference"), value("points"), "points"),
    ]
    return Table("metrics", tr("Total"), columns, lambda: items)


def round_columns(totals: Totals) -> list[Column]:
    """Return the columns that compare with the previous round, for items that have a `previous`."""
    if totals.previous is None:
        return []
    metric = leading_metric(totals.rules, totals.summary)
    before = tr("Last round {value}", value=metric.label(totals.rules.settings))
    columns = [
        Column("previous", before, lambda previous: metric.number(ScoreSummary(previous.metrics)), "rate"),
        Column("fixed", tr("Fixed"), attrgetter("fixed"), "count"),
        Column("remaining", tr("Remaining"), attrgetter("remaining"), "count"),
        Column("introduced", tr("New errors"), attrgetter("introduced"), "count"),
    ]
    return [column.via(attrgetter("previous")) for column in columns]


def _verdict_columns(totals: Totals) -> list[Column]:
    def column(key: str, title: str) -> Column:
        return Column(f"verdicts.{key}", title, lambda item: item.verdicts.get(key, 0), "count", spreadsheet_only=True)

    return [column(key, str(name)) for key, name in VERDICT_NAMES.items()] if totals.verdicts else []


def file_row(file_result: FileResult, metadata: ReportMetadata) -> FileRow:
    """Return a file's row for the table of files."""
    remarks, summary = statements.pairing_remarks(file_result, metadata), file_result.summary
    remarks += [tr("Notices: {count:,}", count=len(file_result.notices))] if file_result.notices else []
    status = statements.file_status(file_result)
    return FileRow(file_result.job.name, file_result.summary, status, " ".join(remarks), summary, file_result)


def files_table(totals: Totals) -> Table:
    """Return the table of files, with each file's metrics, status and remarks, and a total."""
    metadata, grouping, results = totals.about, totals.grouping, totals.summary
    file_columns = [
        Column(side, metadata.side_name(side), attrgetter(f"job.{key}.label"), spreadsheet_only=True)
        for side, key in zip(SIDES, ("reference", "hypothesis"), strict=True)
    ]
    if grouping and not grouping.of_sentences:
        group = Column("group", tr("Group"), lambda file_result: wording.group_name(totals.group_of(file_result)))
        file_columns.append(group._replace(spreadsheet_only=grouping.is_by_folder))  # The name then begins with it.
    number_columns = metric_columns(totals.rules, results, attrgetter("results"))
    alerts = Column(
        "marks",
        tr("Look at"),
        statements.alerts_text,
        weight=2,
        look=statements.alerts_style,
    )
    places = Column(
        "wrong_speakers", tr("Wrong speakers"), attrgetter("wrong_speaker_places"), "count", spreadsheet_only=True
    )
    columns = [
        Column("name", tr("Name"), attrgetter("name"), weight=2),
        *(column.via(attrgetter("file_result")) for column in file_columns),
        *(column for column in number_columns if not column.spreadsheet_only),
        Column("status", tr("Status"), attrgetter("status.text"), look=attrgetter("status.look")),
        alerts.via(attrgetter("file_result")),
        Column("remark", tr("Remark"), attrgetter("remark"), weight=4, look=muted_style),
        *(column for column in number_columns if column.spreadsheet_only),
        *(column.via(lambda row: row.counts and (row.file_result or totals)) for column in _verdict_columns(totals)),
        *(column.via(attrgetter("counts"))._replace(spreadsheet_only=True) for column in round_columns(totals)),
        places.via(attrgetter("results")),
        Column("changed_numbers", tr("Changed numbers"), _changed_numbers, "count", spreadsheet_only=True),
    ]
    remark = " · ".join(filter(None, (statements.coverage_text(totals), statements.passing_text(totals))))
    total = FileRow(tr("Total"), results, totals_status(totals), remark, totals)
    file_results = totals.file_results
    return Table(
        "files",
        tr("Files"),
        columns,
        lambda: (file_row(result, metadata) for result in file_results),
        total,
        3 * len(file_results),
    )


def rounds_table(totals: Totals) -> Table:
    """Return a table of the rates before and after, for each file that has an earlier round."""
    if not (columns := round_columns(totals)):
        return Table("rounds", "", [], tuple)
    metric = leading_metric(totals.rules, totals.summary)
    now = Column(
        "now", metric.label(totals.rules.settings), lambda summary: metric.number(ScoreSummary(summary.metrics)), "rate"
    )
    columns = [
        *(column for column in columns if column.kind == "rate"),
        now,
        *(other for other in columns if other.kind != "rate"),
    ]
    return per_file_table(totals, "rounds", tr("Since last round"), columns, _summary_if_redone)


def _summary_if_redone(file_result: FileResult) -> list[ScoreSummary]:
    return [file_result.summary] if file_result.summary and file_result.summary.previous else []


def _changed_numbers(row: FileRow) -> int | None:
    summaries = row.counts.summaries if isinstance(row.counts, Totals) else filter(None, [row.counts])
    return sum(summary.changed_numbers for summary in summaries) if row.results else None


def totals_status(totals: Totals) -> Status:
    """Return the status of a total: pass, fail, not decided, or blank if there is no acceptance rule."""
    if totals.result is None:
        return Status("scored", "", "text")
    if totals.is_check and not (totals.reasons or totals.proofread or totals.is_sampled):
        return statements.checks_passed_status(totals.result)
    status = statements.passing_status(totals.result)
    return status._replace(tone="warning") if totals.result == "undecided" else status


def group_status(group: GroupTotal) -> Status:
    return totals_status(group.totals) if group.totals else statements.passing_status(group.result)


def groups_table(totals: Totals) -> Table:
    """Return a table with the metrics and the status of each group."""
    is_of_files = not (totals.grouping and totals.grouping.of_sentences)
    results = {group.name: summary_of(group) for group in totals.groups}
    numbers = metric_columns(totals.rules, totals.summary, lambda group: results[group.name])
    columns = [
        Column("name", tr("Group"), lambda group: wording.group_name(group.name), weight=1),
        Column("size", tr("Files") if is_of_files else tr("Sentences"), attrgetter("size"), "count"),
        *(column for column in numbers if not column.spreadsheet_only),
    ]
    if totals.result is not None:
        failed = Column("failed", tr("Failed files"), attrgetter("failed"), "count").via(attrgetter("totals"))
        status = Column("status", tr("Status"), attrgetter("text"), look=attrgetter("look")).via(group_status)
        columns += [*[failed] * is_of_files, status]
    columns += [column for column in numbers if column.spreadsheet_only]
    columns += [column.via(attrgetter("totals"))._replace(spreadsheet_only=True) for column in round_columns(totals)]
    columns += [column.via(attrgetter("totals")) for column in _verdict_columns(totals)]
    return Table("groups", tr("Totals by group"), columns, lambda: totals.groups)


def speakers_table(totals: Totals) -> Table:
    """Return a table of each file's mapped speakers with their error counts."""
    columns = [
        Column("ref", totals.about.side_name("ref"), lambda pair: wording.speaker_name(pair.reference), weight=1),
        Column("hyp", totals.about.side_name("hyp"), lambda pair: wording.speaker_name(pair.hypothesis), weight=1),
        *(column.via(attrgetter("counts")) for column in counts_columns(totals.rules.settings)),
    ]
    return per_file_table(totals, "speakers", tr("Speaker pairs"), columns, attrgetter("summary.speakers"))


def sentence_rows(score: Score) -> Iterator[SentenceRow]:
    """Yield each sentence of a score with its reference and hypothesis text."""
    reference, hypothesis = text_maps(score)
    for sentence in score.sentences or ():
        start, end = sentence.span
        yield SentenceRow(sentence, reference.quote(start[0], end[0]), hypothesis.quote(start[1], end[1]))


def sentence_columns(settings: Settings, metadata: ReportMetadata, with_text: bool = True) -> list[Column]:
    """Return the columns for `SentenceRow` items."""
    counts = [
        column.via(attrgetter("sentence.counts"))._replace(
            spreadsheet_only=column.key not in ("length", "errors", "rate")
        )
        for column in counts_columns(settings)
    ]
    texts = [
        Column("ref", metadata.side_name("ref"), attrgetter("reference"), weight=3),
        Column("hyp", metadata.side_name("hyp"), attrgetter("hypothesis"), weight=3),
    ]
    return [Column("sentence", tr("Sentence"), attrgetter("sentence.id")), *counts, *texts * with_text]


def sentences_table(totals: Totals, score_of: ScoreGetter | None) -> Table:
    """Return a table of every sentence's counts. The texts are quoted only if `score_of` is given."""

    def rows(file_result: FileResult) -> Iterable[SentenceRow]:
        sentences = file_result.summary and file_result.summary.sentences
        return sentence_rows(score_of(file_result)) if sentences and score_of else map(SentenceRow, sentences or ())

    columns = sentence_columns(totals.rules.settings, totals.about, score_of is not None)
    if totals.grouping and totals.grouping.of_sentences:
        labels = dict(totals.grouping.labels or ())
        columns.insert(1, Column("group", tr("Group"), lambda row: wording.group_name(labels.get(row.sentence.id, ""))))
    return per_file_table(totals, "sentences", tr("Sentences"), columns, rows)


def terms_table(totals: Totals) -> Table:
    """Return a table of the terms, the most often missed first, without those that neither side has."""
    metadata = totals.about
    occurring = [item for item in (totals.terms.items if totals.terms else ()) if item.reference or item.hypothesis]
    items = sorted(occurring, key=lambda item: item.correct - item.reference)
    columns = [
        Column("term", tr("Term"), attrgetter("term"), weight=1),
        Column("ref", metadata.side_name("ref"), attrgetter("reference"), "count"),
        Column("correct", tr("Right"), attrgetter("correct"), "count"),
        Column("missed", tr("Missed"), lambda item: item.reference - item.correct, "count"),
        Column("hyp", metadata.side_name("hyp"), attrgetter("hypothesis"), "count"),
        Column(
            "recall", tr("Term recall"), lambda term: term.correct / term.reference if term.reference else None, "rate"
        ),
    ]
    return Table("terms", tr("Terms"), columns, lambda: items)


def inputs_table(file_results: Sequence[FileResult], metadata: ReportMetadata) -> Table:
    """Return a table of the input files with their SHA-256 checksums."""
    paths = short_paths(file_result.job.sides for file_result in file_results)
    files = {
        (metadata.side_name(side), path): sha256
        for file_result in file_results
        for side, sha256 in zip(SIDES, file_result.hashes, strict=True)
        if (path := file_result.job.side(side).reported_path(paths))
    }
    items = [(*file, sha256) for file, sha256 in files.items()]
    columns = [
        Column("side", tr("Side"), itemgetter(0)),
        Column("file", tr("File"), itemgetter(1), weight=1),
        Column("sha256", "SHA-256", itemgetter(2), weight=1),
    ]
    return Table("inputs", tr("Inputs"), columns, lambda: items, size=len(items))


def utterances_table(document: Document) -> Table:
    """Return a table of a document's utterances. Each item is a recording's id and an utterance."""
    items = [(recording.id, utterance) for recording in document.recordings for utterance in recording.utterances]

    def column(key: str, title: str, kind: ValueKind = "text", weight: int = 0) -> Column:
        value = attrgetter(key)
        is_unused = bool(items) and all(value(utterance) is None for _, utterance in items)
        return Column(key, title, value, kind, weight, spreadsheet_only=is_unused).via(itemgetter(1))

    columns = [
        Column("recording", tr("Recording"), itemgetter(0), spreadsheet_only=len(document.recordings) == 1),
        column("line", tr("Line"), "count"),
        column("id", "ID"),
        column("start", tr("Start"), "time"),
        column("end", tr("End"), "time"),
        column("speaker", tr("Speaker")),
        column("text", tr("Text"), weight=1),
    ]
    return Table("utterances", tr("Utterances"), columns, lambda: items)


def omitted_table(document: Document) -> Table:
    """Return a table of the text that was left out of a document, with the reasons."""
    columns = [
        Column("line", tr("Line"), attrgetter("line"), "count"),
        Column("reason", tr("Reason"), lambda item: str(item.reason), look=muted_style),
        Column("text", tr("Text"), lambda item: " ".join(item.text.split()), weight=1),
    ]
    return Table("omitted", tr("Left out"), columns, lambda: document.omitted)
