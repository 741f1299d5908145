"""The tables of scores: totals, files, groups, speakers, sentences, terms and inputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from cpcer_desktop.core.analysis.written import written_sides
from cpcer_desktop.core.problems import SIDES
from cpcer_desktop.core.result import Score
from cpcer_desktop.core.review.verdicts import VERDICT_NAMES
from cpcer_desktop.core.sentences import Sentence
from cpcer_desktop.core.settings import Settings
from cpcer_desktop.i18n import tr
from cpcer_desktop.reports import statements, statuses, wording
from cpcer_desktop.reports.metric_columns import metric_columns
from cpcer_desktop.reports.metrics import COUNT_PARTS, VARIANTS, Results, leading_metric, metrics_in_use, results_of
from cpcer_desktop.reports.statuses import Status
from cpcer_desktop.reports.table import Column, Table, muted
from cpcer_desktop.work.about import About
from cpcer_desktop.work.outcome import Outcome, Summary
from cpcer_desktop.work.short_paths import short_paths
from cpcer_desktop.work.totals import Group, Totals

ScoreOf = Callable[[Outcome], Score]


class FileRow(NamedTuple):
    """A file's outcome, or the total."""

    name: str
    results: Results | None
    status: Status
    remark: str
    counts: Any
    outcome: Outcome | None = None


class SentenceRow(NamedTuple):
    sentence: Sentence
    reference: str | None = None
    hypothesis: str | None = None


def counts_columns(settings: Settings) -> list[Column]:
    """For items that are `Counts`."""
    titles = {"length": wording.unit_name(settings)}
    columns = [Column(p.key, titles.get(p.key) or str(p.title), attrgetter(p.key), p.kind) for p in COUNT_PARTS]
    return [*columns, Column("rate", tr("Rate"), attrgetter("rate"), "rate")]


def per_file(
    totals: Totals, key: str, title: str, columns: Iterable[Column], items: Callable[[Outcome], Iterable[Any]]
) -> Table:
    """Every scored file's own items, each with the file's name."""

    def named() -> Iterator[tuple[str, Any]]:
        for outcome in totals.outcomes:
            if outcome.summary:
                name = outcome.job.name
                yield from [(name, item) for item in items(outcome)]

    name = Column("name", tr("Name"), itemgetter(0), weight=1, for_record=len(totals.outcomes) == 1)
    return Table(
        key, title, [name, *(column.of(itemgetter(1)) for column in columns)], named, size=len(totals.outcomes)
    )


def totals_table(totals: Totals) -> Table:
    """A row for each metric and each score that stands beside it."""
    rules, results = totals.rules, results_of(totals)
    items = []
    for metric in metrics_in_use(rules, results):
        label = metric.label(rules.settings)
        beside = [(v.title(label), v.of(results)) for v in VARIANTS if metric.key in v.metrics]
        for title, own in [(label, results), *beside]:
            if own and (counts := metric.get(own)) is not None:
                items.append((title, metric, own, counts if metric.parts is COUNT_PARTS else None))

    def value(kind: str) -> Callable[[Any], float | None]:
        return lambda item: item[1].number(item[2]) if item[1].kind == kind else None

    columns = [
        Column("metric", tr("Metric"), itemgetter(0), weight=1),
        *(column.of(itemgetter(3)) for column in counts_columns(rules.settings) if column.key != "rate"),
        Column("rate", tr("Percentage"), value("rate"), "rate"),
        Column("points", tr("Difference"), value("points"), "points"),
    ]
    return Table("metrics", tr("Total"), columns, lambda: items)


def round_columns(totals: Totals) -> list[Column]:
    """For items that have a `previous`: summaries and totals."""
    if totals.previous is None:
        return []
    metric = leading_metric(totals.rules, results_of(totals))
    before = tr("Last round {value}", value=metric.label(totals.rules.settings))
    columns = [
        Column("previous", before, lambda previous: metric.number(Results(previous.metrics)), "rate"),
        Column("fixed", tr("Fixed"), attrgetter("fixed"), "count"),
        Column("remaining", tr("Remaining"), attrgetter("remaining"), "count"),
        Column("introduced", tr("New errors"), attrgetter("introduced"), "count"),
    ]
    return [column.of(attrgetter("previous")) for column in columns]


def _verdict_columns(totals: Totals) -> list[Column]:
    def column(key: str, title: str) -> Column:
        return Column(f"verdicts.{key}", title, lambda own: own.verdicts.get(key, 0), "count", for_record=True)

    return [column(key, str(name)) for key, name in VERDICT_NAMES.items()] if totals.verdicts else []


def file_row(outcome: Outcome, about: About) -> FileRow:
    remarks, summary = statuses.pairing_remarks(outcome, about), outcome.summary
    remarks += [tr("Notices: {count:,}", count=len(summary.notices))] if summary and summary.notices else []
    status = statuses.status_of(outcome)
    return FileRow(outcome.job.name, results_of(summary), status, " ".join(remarks), summary, outcome)


def files_table(totals: Totals) -> Table:
    about, grouping, results = totals.about, totals.grouping, results_of(totals)
    own = [
        Column(side, about.side_name(side), attrgetter(f"job.{key}.label"), for_record=True)
        for side, key in zip(SIDES, ("reference", "hypothesis"), strict=True)
    ]
    if grouping and not grouping.of_sentences:
        group = Column("group", tr("Group"), lambda outcome: wording.group_name(totals.group_of(outcome)))
        own.append(group._replace(for_record=grouping.is_by_folder))  # The name then begins with it.
    numbers = metric_columns(totals.rules, results, attrgetter("results"))
    marks = Column("marks", tr("Look at"), lambda o: statuses.marks_text(o.summary), weight=2, look=statuses.marks_look)
    places = Column(
        "wrong_speakers", tr("Wrong speakers"), attrgetter("wrong_speaker_places"), "count", for_record=True
    )
    columns = [
        Column("name", tr("Name"), attrgetter("name"), weight=2),
        *(column.of(attrgetter("outcome")) for column in own),
        *(column for column in numbers if not column.for_record),
        Column("status", tr("Status"), attrgetter("status.text"), look=attrgetter("status.look")),
        marks.of(attrgetter("outcome")),
        Column("remark", tr("Remark"), attrgetter("remark"), weight=4, look=muted),
        *(column for column in numbers if column.for_record),
        *(column.of(attrgetter("counts")) for column in _verdict_columns(totals)),
        *(column.of(attrgetter("counts"))._replace(for_record=True) for column in round_columns(totals)),
        places.of(attrgetter("results")),
        Column("changed_numbers", tr("Changed numbers"), _changed_numbers, "count", for_record=True),
    ]
    remark = " · ".join(filter(None, (statements.coverage_text(totals), statements.passing_text(totals))))
    total = FileRow(tr("Total"), results, totals_status(totals), remark, totals)
    outcomes = totals.outcomes
    return Table(
        "files", tr("Files"), columns, lambda: (file_row(o, about) for o in outcomes), total, 3 * len(outcomes)
    )


def rounds_table(totals: Totals) -> Table:
    """Before and after, for each file that has an earlier round."""
    if not (columns := round_columns(totals)):
        return Table("rounds", "", [], tuple)
    metric = leading_metric(totals.rules, results_of(totals))
    now = Column("now", metric.label(totals.rules.settings), lambda own: metric.number(results_of(own)), "rate")
    columns = [*(column for column in columns if column.kind == "rate"), now, *(c for c in columns if c.kind != "rate")]
    return per_file(totals, "rounds", tr("Since last round"), columns, _redone)


def _redone(outcome: Outcome) -> list[Summary]:
    return [outcome.summary] if outcome.summary and outcome.summary.previous else []


def _changed_numbers(row: FileRow) -> int | None:
    summaries = row.counts.summaries if isinstance(row.counts, Totals) else filter(None, [row.counts])
    return sum(summary.changed_numbers for summary in summaries) if row.results else None


def totals_status(totals: Totals) -> Status:
    if totals.result is None:
        return Status("scored", "", "text")
    status = statuses.passing_status(totals.result)
    return status._replace(tone="warning") if totals.result == "undecided" else status


def group_status(group: Group) -> Status:
    return totals_status(group.totals) if group.totals else statuses.passing_status(group.result)


def groups_table(totals: Totals) -> Table:
    """An item is a `Group`."""
    is_of_files = not (totals.grouping and totals.grouping.of_sentences)
    results = {group.name: results_of(group) for group in totals.groups}
    numbers = metric_columns(totals.rules, results_of(totals), lambda group: results[group.name])
    columns = [
        Column("name", tr("Group"), lambda group: wording.group_name(group.name), weight=1),
        Column("size", tr("Files") if is_of_files else tr("Sentences"), attrgetter("size"), "count"),
        *(column for column in numbers if not column.for_record),
    ]
    if totals.rules.has_contract:
        failed = Column("failed", tr("Failed files"), attrgetter("failed"), "count").of(attrgetter("totals"))
        status = Column("status", tr("Status"), attrgetter("text"), look=attrgetter("look")).of(group_status)
        columns += [*[failed] * is_of_files, status]
    columns += [column for column in numbers if column.for_record]
    columns += [column.of(attrgetter("totals"))._replace(for_record=True) for column in round_columns(totals)]
    columns += [column.of(attrgetter("totals")) for column in _verdict_columns(totals)]
    return Table("groups", tr("Totals by group"), columns, lambda: totals.groups)


def speakers_table(totals: Totals) -> Table:
    columns = [
        Column("ref", totals.about.side_name("ref"), lambda pair: wording.speaker_name(pair.reference), weight=1),
        Column("hyp", totals.about.side_name("hyp"), lambda pair: wording.speaker_name(pair.hypothesis), weight=1),
        *(column.of(attrgetter("counts")) for column in counts_columns(totals.rules.settings)),
    ]
    return per_file(totals, "speakers", tr("Speaker pairs"), columns, attrgetter("summary.speakers"))


def sentence_rows(score: Score) -> Iterator[SentenceRow]:
    reference, hypothesis = written_sides(score)
    for sentence in score.sentences or ():
        start, end = sentence.span
        yield SentenceRow(sentence, reference.quote(start[0], end[0]), hypothesis.quote(start[1], end[1]))


def sentence_columns(settings: Settings, about: About, with_text: bool = True) -> list[Column]:
    """For `sentence_rows`."""
    counts = [
        column.of(attrgetter("sentence.counts"))._replace(for_record=column.key not in ("length", "errors", "rate"))
        for column in counts_columns(settings)
    ]
    texts = [
        Column("ref", about.side_name("ref"), attrgetter("reference"), weight=3),
        Column("hyp", about.side_name("hyp"), attrgetter("hypothesis"), weight=3),
    ]
    return [Column("sentence", tr("Sentence"), attrgetter("sentence.id")), *counts, *texts * with_text]


def sentences_table(totals: Totals, score_of: ScoreOf | None) -> Table:
    """Without `score_of`, it has no text."""

    def rows(outcome: Outcome) -> Iterable[SentenceRow]:
        sentences = outcome.summary and outcome.summary.sentences
        return sentence_rows(score_of(outcome)) if sentences and score_of else map(SentenceRow, sentences or ())

    columns = sentence_columns(totals.rules.settings, totals.about, score_of is not None)
    if totals.grouping and totals.grouping.of_sentences:
        labels = dict(totals.grouping.labels or ())
        columns.insert(1, Column("group", tr("Group"), lambda row: wording.group_name(labels.get(row.sentence.id, ""))))
    return per_file(totals, "sentences", tr("Sentences"), columns, rows)


def terms_table(totals: Totals) -> Table:
    """An item is a `TermCount`. The most missed come first, and those that neither side has are left out."""
    about = totals.about
    found = [item for item in (totals.terms.items if totals.terms else ()) if item.reference or item.hypothesis]
    items = sorted(found, key=lambda item: item.correct - item.reference)
    columns = [
        Column("term", tr("Term"), attrgetter("term"), weight=1),
        Column("ref", about.side_name("ref"), attrgetter("reference"), "count"),
        Column("correct", tr("Right"), attrgetter("correct"), "count"),
        Column("missed", tr("Missed"), lambda item: item.reference - item.correct, "count"),
        Column("hyp", about.side_name("hyp"), attrgetter("hypothesis"), "count"),
        Column("recall", tr("Term recall"), lambda own: own.correct / own.reference if own.reference else None, "rate"),
    ]
    return Table("terms", tr("Terms"), columns, lambda: items)


def inputs_table(outcomes: Sequence[Outcome], about: About) -> Table:
    paths = short_paths(outcome.job.sides for outcome in outcomes)
    files = {
        (about.side_name(side), path): sha256
        for outcome in outcomes
        for side, sha256 in zip(SIDES, outcome.hashes, strict=True)
        if (path := outcome.job.side(side).reported_path(paths))
    }
    items = [(*file, sha256) for file, sha256 in files.items()]
    columns = [
        Column("side", tr("Side"), itemgetter(0)),
        Column("file", tr("File"), itemgetter(1), weight=1),
        Column("sha256", "SHA-256", itemgetter(2), weight=1),
    ]
    return Table("inputs", tr("Inputs"), columns, lambda: items, size=len(items))
