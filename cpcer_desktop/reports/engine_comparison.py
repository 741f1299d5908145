"""Build the sentences and tables that say which engine is best, by how much and how surely."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import attrgetter, itemgetter
from typing import NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_result import ScoreSummary
from cpcer_desktop.project.ranking import (
    ENOUGH_RECORDINGS,
    Disagreement,
    EngineDifference,
    RankedEngine,
    Ranking,
    ResamplingUnit,
)
from cpcer_desktop.reports import statements, wording
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import (
    METRICS,
    is_unused_speaker_column,
    metric_columns,
    ranking_metric,
    summary_of,
)
from cpcer_desktop.reports.score_tables import ScoreGetter, SentenceRow, sentence_rows
from cpcer_desktop.reports.statements import reason_text
from cpcer_desktop.reports.table import PLAIN_STYLE, CellStyle, Column, Table, ValueKind, muted_style
from cpcer_desktop.review.differences import shortened
from cpcer_desktop.scoring.problems import Side


def recommendation(ranking: Ranking) -> Statement:
    """Return the statement that compares the best engine with the next, or warns that the ranking may mislead."""
    first = ranking.systems[0]
    best_by_plain_rate = min(ranking.systems, key=lambda system: system.totals.total.plain.rate or 0.0)
    if best_by_plain_rate is not first and best_by_plain_rate.totals.count_with_notice("one_sided_speakers"):
        text = tr(
            "{a} ranks first, but {b} gets more words right ({metric} {rate}), and only one side of its pairs has "
            "speakers. If speakers do not matter, compare without them.",
            a=_engine_text(first),
            b=wording.printable(best_by_plain_rate.name),
            metric=wording.metric_name(first.totals.rules.settings),
            rate=wording.percent(best_by_plain_rate.totals.total.plain.rate),
        )
        return Statement(text, "warning")
    lead = _lead_statement(ranking)
    missing = Counter(item.system for item in ranking.left_out if not item.file_result.job.reference.is_blank)
    if missing[first.name] <= missing[ranking.systems[1].name]:
        return lead
    caution = tr(
        "However, {engine} has no usable result for {count:,} of the {total:,} recordings, which were left out.",
        engine=wording.printable(first.name),
        count=missing[first.name],
        total=ranking.references,
    )
    return Statement(f"{lead.text} {caution}", "warning")


def _lead_statement(ranking: Ranking) -> Statement:
    best, second = ranking.systems[:2]
    difference = next(
        candidate for candidate in ranking.differences if (candidate.a, candidate.b) == (best.name, second.name)
    )
    words = {"a": _engine_text(best), "b": _engine_text(second), "gap": _gap_text(difference), "p": _p_text(difference)}
    if difference.is_clear:
        return Statement(
            tr("Pick {a}: it is {gap} better than {b}, which is unlikely to be chance ({p}).", **words), "good"
        )
    if not difference.difference:
        return Statement(tr("{a} and {b} have the same total.", **words), "warning")
    if ranking.has_too_few:
        return Statement(tr("{a} leads {b} by {gap}, but there are too few recordings to tell.", **words), "warning")
    text = tr(
        "{a} leads {b} by {gap}, but that could be chance ({p}), so the rate does not decide between them.", **words
    )
    return Statement(text, "warning")


def difference_text(difference: EngineDifference, ranking: Ranking) -> str:
    """Return a sentence that says how far apart two engines are, and whether that could be chance."""
    a, b, gap = wording.printable(difference.a), wording.printable(difference.b), _gap_text(difference)
    if difference.is_clear:
        return tr("{a} is clearly better than {b}, by {gap}.", a=a, b=b, gap=gap)
    if not difference.difference:
        return tr("{a} and {b} have the same total.", a=a, b=b)
    if ranking.has_too_few:
        return tr("{a} leads {b} by {gap}, but there are too few recordings to tell.", a=a, b=b, gap=gap)
    return tr("{a} leads {b} by {gap}, but the difference is not clear: it could be chance.", a=a, b=b, gap=gap)


def scope_lines(ranking: Ranking) -> list[str]:
    """Return sentences that say what was compared, followed by any cautions."""
    totals, lines = ranking.systems[0].totals, []
    if ranking.by_utterance:
        lines.append(tr("Sentences compared: {count:,}.", count=len(ranking.units)))
    if not ranking.by_utterance or ranking.references > 1:
        counts = {"scored": ranking.recordings, "total": ranking.references}
        lines.append(tr("{scored:,} of {total:,} recordings compared: those scored for every engine.", **counts))
    if ranking.has_too_few:
        text = tr("Too few recordings for sound intervals: use at least {count}.", count=ENOUGH_RECORDINGS)
        lines.append(text)
    if coverage := totals.total.coverage:
        lines.append(tr("Only an excerpt was scored: {share} of the text.", share=wording.percent(coverage.share)))
    if any(system.totals.count_with_notice("one_sided_speakers") for system in ranking.systems):
        cp, plain = (METRICS[key].label(totals.rules.settings) for key in ("cp", "plain"))
        text = tr(
            "Engines are ranked by {cp}, which is high where only one side has speakers: see {plain} too.",
            cp=cp,
            plain=plain,
        )
        lines.append(text)
    return [*lines, *filter(None, (_contract_text(ranking), _terms_text(ranking), _edited_inputs_text(ranking)))]


def _contract_text(ranking: Ranking) -> str:
    """Return a sentence that says which engines meet the acceptance rule, which even the best one may fail."""
    if not (rule := " · ".join(wording.acceptance_rule_texts(ranking.systems[0].totals.rules))):
        return ""
    lines = []
    for result, sentence in (
        ("pass", Message("Engines that meet the rule “{rule}”: {names}.")),
        ("undecided", Message("Engines checked only in part, so that the rule “{rule}” is not decided: {names}.")),
    ):
        if names := [wording.printable(system.name) for system in ranking.systems if system.totals.result == result]:
            lines.append(tr(sentence.template, rule=rule, names=", ".join(names)))
    if lines:
        return " ".join(lines)
    text, first = tr("No engine meets the rule “{rule}”.", rule=rule), ranking.systems[0]
    causes = [reason_text(reason, first.totals) for reason in first.totals.reasons if reason.cause != "rate"]
    return " ".join([text, f"{wording.printable(first.name)}:", *causes]) if causes else text


def _terms_text(ranking: Ranking) -> str:
    """Return a sentence that names the engine with the best term recall, unless that engine ranks first."""
    best = max(ranking.systems, key=lambda system: (system.totals.terms and system.totals.terms.recall) or 0)
    if best is ranking.systems[0]:
        return ""
    recall = METRICS["terms"].text(summary_of(best.totals))
    return tr("{engine} gets the most terms right: {recall}.", engine=wording.printable(best.name), recall=recall)


def _edited_inputs_text(ranking: Ranking) -> str:
    def is_edited(system: RankedEngine, side: Side) -> bool:
        return any(file_result.job.side(side).is_edited for file_result in system.totals.file_results)

    first = ranking.systems[0]
    names = [first.totals.about.side_name("ref")] * is_edited(first, "ref")
    names += [wording.printable(system.name) for system in ranking.systems if is_edited(system, "hyp")]
    return tr("Compared after edits made here, to: {names}.", names=", ".join(names)) if names else ""


def _engine_text(system: RankedEngine) -> str:
    rules, results = system.totals.rules, summary_of(system.totals)
    metrics = [
        metric for key in (ranking_metric([system.totals]).key, "terms") if (metric := METRICS[key]).is_on(rules)
    ]
    figures = ", ".join(f"{metric.label(rules.settings)} {metric.text(results)}" for metric in metrics)
    return tr("{engine} ({figures})", engine=wording.printable(system.name), figures=figures)


def _gap_text(difference: EngineDifference) -> str:
    return wording.percentage_points(abs(difference.difference)).lstrip("+")


def _p_text(difference: EngineDifference) -> str:
    text = wording.p_value_text(difference.p_value)
    return (f"p {text}" if text.startswith("<") else f"p = {text}").replace(" ", "\N{NO-BREAK SPACE}")


_LISTED_DISAGREEMENTS = 50
_MAX_SENTENCE_LENGTH = 300


class RatesRow(NamedTuple):
    """Each engine's rate for one recording, sentence, group or term, or for the total."""

    name: str
    length: int
    rates: Mapping[str, float | None]
    unit: ResamplingUnit | None = None

    @property
    def gap(self) -> float | None:
        """The difference between the highest and the lowest rate."""
        known = [rate for rate in self.rates.values() if rate is not None]
        return max(known) - min(known) if known else None


def ranking_table(ranking: Ranking) -> Table:
    """Return the table of the engines in rank order, with their metrics and confidence intervals."""
    rules = ranking.systems[0].totals.rules
    results = {system.name: summary_of(system.totals) for system in ranking.systems}
    rates = [system.totals.total.cp.rate for system in ranking.systems]

    def comparable(column: Column) -> Column:
        """Hide a timed metric for an engine that lacks times in some recordings, since it is not comparable."""
        metric = METRICS.get(column.key.partition(".")[0])
        if metric and metric.needs_times:
            return column.via(lambda system: system if system.totals.timed == ranking.recordings else None)
        return column

    columns = [
        Column("rank", tr("Rank"), lambda system: rates.index(system.totals.total.cp.rate) + 1, "count"),
        Column("name", tr("Engine"), attrgetter("name"), weight=1),
    ]
    ranked = ranking_metric(system.totals for system in ranking.systems)
    total = None if ranked.key == "cp" else ScoreSummary(ranking.systems[0].totals.total, has_speakers=False)
    for column in metric_columns(rules, total, lambda system: results[system.name]):
        spreadsheet_only = (
            column.spreadsheet_only or column.key == "length" or is_unused_speaker_column(column.key, total)
        )
        columns.append(comparable(column)._replace(spreadsheet_only=spreadsheet_only))
        columns += _interval_columns("rate") if column.key == ranked.key else []
    return Table("ranking", tr("Ranking"), columns, lambda: ranking.systems)


def _interval_columns(kind: ValueKind) -> list[Column]:
    ends = ("low", tr("95% from"), itemgetter(0)), ("high", tr("95% to"), itemgetter(1))
    return [Column(key, title, end, kind, look=muted_style).via(attrgetter("interval")) for key, title, end in ends]


def differences_table(ranking: Ranking) -> Table:
    """Return the table of the differences between each two engines, with intervals and p values."""
    columns = [
        Column("a", "A", attrgetter("a"), weight=1),
        Column("b", "B", attrgetter("b"), weight=1),
        Column("difference", "A − B", attrgetter("difference"), "points"),
        *_interval_columns("points"),
        Column("p_value", tr("p value"), attrgetter("p_value"), "p_value"),
        Column(
            "clear",
            tr("Conclusion"),
            lambda difference: tr("Clear difference") if difference.is_clear else tr("Not clear"),
            look=lambda difference: CellStyle("good" if difference.is_clear else "muted"),
        ),
    ]
    return Table("differences", tr("Differences"), columns, lambda: ranking.differences)


def compared_unit_name(ranking: Ranking, unit: ResamplingUnit) -> str:
    """Return the name of a compared recording or sentence."""
    recording = ranking.systems[0].totals.file_results[unit.recording].job.name
    if unit.sentence is None:
        return recording
    return unit.sentence if ranking.recordings == 1 else f"{recording} · {unit.sentence}"


def _rates_columns(ranking: Ranking, name: str, length: str, metric: str = "cp") -> list[Column]:
    """Return the columns for `RatesRow` items. An engine's column has the key `engine:` followed by its name."""
    best = min if METRICS[metric].higher_is_worse else max

    def column(engine: str) -> Column:
        def look(row: RatesRow) -> CellStyle:
            is_best = row.gap and row.rates[engine] == best([rate for rate in row.rates.values() if rate is not None])
            return CellStyle("accent", is_bold=True) if is_best else PLAIN_STYLE

        return Column(f"engine:{engine}", engine, lambda row: row.rates[engine], "rate", 1, look)

    return [
        Column("name", name, attrgetter("name"), weight=1),
        Column("length", length, attrgetter("length"), "count"),
        *(column(system.name) for system in ranking.systems),
        Column("gap", tr("Widest gap"), attrgetter("gap"), "points"),
    ]


def recordings_table(ranking: Ranking) -> Table:
    """Return a table with a `RatesRow` of the engines' cp rates for each recording or sentence."""
    systems = ranking.systems

    def rate(system: RankedEngine, index: int) -> float | None:
        return system.columns.errors[index] / length if (length := system.columns.lengths[index]) else None

    def rows() -> Iterable[RatesRow]:
        for index, unit in enumerate(ranking.units):
            rates = {system.name: rate(system, index) for system in systems}
            yield RatesRow(compared_unit_name(ranking, unit), systems[0].columns.lengths[index], rates, unit)

    rates = {system.name: system.totals.total.cp.rate for system in systems}
    total = RatesRow(tr("Total"), systems[0].totals.total.cp.length, rates)
    title = tr("Sentences") if ranking.by_utterance else tr("Recordings")
    return Table(
        "recordings", title, _rates_columns(ranking, tr("Name"), tr("Length")), rows, total, len(ranking.units)
    )


def group_rates_table(ranking: Ranking) -> Table:
    """Return a table with a `RatesRow` of the engines' cp rates for each group."""
    rates: dict[str, dict[str, float | None]] = {}
    lengths = {}
    for system in ranking.systems:
        for group in system.totals.groups:
            group_rates = rates.setdefault(group.name, dict.fromkeys(other.name for other in ranking.systems))
            group_rates[system.name], lengths[group.name] = group.total.cp.rate, group.total.cp.length
    rows = [RatesRow(wording.group_name(name), lengths[name], group_rates) for name, group_rates in rates.items()]
    return Table("groups", tr("Totals by group"), _rates_columns(ranking, tr("Group"), tr("Length")), lambda: rows)


def term_recall_table(ranking: Ranking) -> Table:
    """Return a table of each engine's recall for each term that occurs in the references."""
    counts = {system.name: system.totals.terms.items for system in ranking.systems if system.totals.terms}
    rows = []
    for items in zip(*counts.values(), strict=True):
        if items[0].reference:
            recalls = [item.correct / item.reference if item.reference else None for item in items]
            rows.append(RatesRow(items[0].term, items[0].reference, dict(zip(counts, recalls, strict=True))))
    return Table("terms", tr("Term recall"), _rates_columns(ranking, tr("Term"), tr("Count"), "terms"), lambda: rows)


def disagreements_table(ranking: Ranking, a: str = "", b: str = "", score_of: ScoreGetter | None = None) -> Table:
    """Return a table of the recordings or sentences in which two engines, by default the best two, differ most.

    With `score_of`, the sentences are quoted.
    """
    a, b = a or ranking.systems[0].name, b or ranking.systems[1].name
    items = ranking.disagreements(a, b, _LISTED_DISAGREEMENTS)
    columns = [
        Column("name", tr("Name"), lambda disagreement: compared_unit_name(ranking, disagreement.unit), weight=1),
        Column("length", tr("Length"), attrgetter("length"), "count"),
        Column("a_errors", tr("Errors ({engine})", engine=a), attrgetter("a_errors"), "count"),
        Column("b_errors", tr("Errors ({engine})", engine=b), attrgetter("b_errors"), "count"),
        Column("better", tr("Better"), lambda disagreement: a if disagreement.a_errors < disagreement.b_errors else b),
    ]
    if score_of and ranking.by_utterance:
        sentence = _sentence_finder(ranking, items, score_of)

        def quoted(key: str, title: str, engine: str, side: str) -> Column:
            column = Column(key, title, lambda row: shortened(getattr(row, side), _MAX_SENTENCE_LENGTH), weight=3)
            return column.via(lambda disagreement: sentence(engine, disagreement.unit))

        reference = ranking.systems[0].totals.about.side_name("ref")
        columns += [quoted("ref", reference, a, "reference")]
        columns += [quoted("a", a, a, "hypothesis"), quoted("b", b, b, "hypothesis")]
    return Table("disagreements", tr("Where engines differ most"), columns, lambda: items)


def _sentence_finder(
    ranking: Ranking, items: Iterable[Disagreement], score_of: ScoreGetter
) -> Callable[[str, ResamplingUnit], SentenceRow | None]:
    file_results = {system.name: system.totals.file_results for system in ranking.systems}
    wanted = {disagreement.unit for disagreement in items}

    @cache
    def sentences(engine: str, recording: int) -> dict[str | None, SentenceRow]:
        rows = sentence_rows(score_of(file_results[engine][recording]))
        return {row.sentence.id: row for row in rows if ResamplingUnit(recording, row.sentence.id) in wanted}

    return lambda engine, unit: sentences(engine, unit.recording).get(unit.sentence)


def left_out_table(ranking: Ranking) -> Table:
    """Return a table of the recordings that were left out of the comparison, with the reasons."""
    metadata = ranking.systems[0].totals.about
    status = Column("status", tr("Status"), attrgetter("text"), look=attrgetter("look"))
    columns = [
        Column("name", tr("Name"), attrgetter("file_result.job.name"), weight=1),
        Column("engine", tr("Engine"), attrgetter("system")),
        status.via(lambda item: statements.file_status(item.file_result)),
        Column(
            "remark", tr("Remark"), lambda item: " ".join(statements.file_remarks(item.file_result, metadata)), weight=3
        ),
    ]
    return Table("left_out", tr("Left out"), columns, lambda: ranking.left_out)


def comparison_notices_table(ranking: Ranking) -> Table:
    """Return a table of the notices and pairing remarks that may have affected the compared scores."""
    items = [
        (file_result.job.name, system.name, remark)
        for system in ranking.systems
        for file_result in system.totals.file_results
        for remark in statements.file_remarks(file_result, system.totals.about)
    ]
    columns = [
        Column("name", tr("Name"), itemgetter(0), weight=1),
        Column("engine", tr("Engine"), itemgetter(1)),
        Column("notice", tr("Notice"), itemgetter(2), weight=4),
    ]
    return Table("notices", tr("Notices"), columns, lambda: items)
