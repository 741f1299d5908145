"""Declare every metric once, and present the metrics as table columns and headline figures.

The window's cards, the tables, the terminal, JSON and the reports all iterate over `METRICS`.
"""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import Any, NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.file_result import FileResult, ScoreSummary
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.totals import GroupTotal, Totals
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.table import Column, ValueKind, format_value
from cpcer_desktop.review.terms import TermCounts
from cpcer_desktop.scoring.counts import Counts
from cpcer_desktop.scoring.result import Metrics
from cpcer_desktop.scoring.settings import Settings


def summary_of(item: FileResult | Totals | GroupTotal | None) -> ScoreSummary | None:
    """Return the figures of a file, a group or a total, or `None` if nothing has been scored."""
    if isinstance(item, GroupTotal):
        return item.totals.summary if item.totals else ScoreSummary(item.total, item.reviewed)
    return item.summary if item else None


class MetricPart(NamedTuple):
    """An attribute of a metric's counts that has its own column in spreadsheets."""

    key: str
    title: Message
    kind: ValueKind = "count"


@dataclass(frozen=True, kw_only=True)
class Metric:
    """The declaration of one metric: how it is read, labelled, formatted and explained.

    `get` returns the metric's counts or `None`; `value` turns the counts into the figure, and `data` into JSON. `hint`
    is shown on an empty card, and `meaning` explains the metric to a newcomer.
    """

    key: str
    label: Callable[[Settings], str]
    get: Callable[[ScoreSummary], Any]
    value: Callable[[Any], float | None] = attrgetter("rate")
    kind: ValueKind = "rate"
    higher_is_worse: bool = True
    is_on: Callable[[Rules], bool] = lambda rules: True
    data: Callable[[Any], Any]
    details: Callable[[ScoreSummary, Settings], tuple[str, ...]]
    parts: tuple[MetricPart, ...] = ()
    needs_times: bool = False
    compares_speakers: bool = False
    hint: Message
    meaning: Message

    def number(self, results: ScoreSummary | None) -> float | None:
        """Return the metric's figure, or `None` if it has none."""
        counts = self.get(results) if results else None
        return None if counts is None else self.value(counts)

    def text(self, results: ScoreSummary | None) -> str:
        """Return the metric's figure formatted for display."""
        return format_value(self.number(results), self.kind)


class ScoreVariant(NamedTuple):
    """Another score of the same texts that is shown beside the main one, such as the strict score.

    `metrics` are the keys of the metrics that it has. A variant that is `spreadsheet_only` would mislead in a table
    that people skim.
    """

    key: str
    get: Callable[[ScoreSummary], Metrics | None]
    title: Callable[[str], str]
    is_on: Callable[[Rules], bool]
    metrics: tuple[str, ...] = ("cp", "plain", "attribution_cost")
    spreadsheet_only: bool = False

    def values_from(self, results: ScoreSummary | None) -> ScoreSummary | None:
        """Return the metric values of this variant, or `None` if there are none."""
        return ScoreSummary(metrics) if results and (metrics := self.get(results)) else None


def counts_data(counts: Counts) -> dict[str, Any]:
    """Return error counts as JSON data."""
    return {
        "errors": counts.errors,
        "length": counts.length,
        "rate": counts.rate,
        "substitutions": counts.substitutions,
        "deletions": counts.deletions,
        "insertions": counts.insertions,
    }


COUNT_PARTS = (
    MetricPart("length", Message("Length")),
    MetricPart("errors", Message("Errors")),
    MetricPart("substitutions", Message("Sub")),
    MetricPart("deletions", Message("Del")),
    MetricPart("insertions", Message("Ins")),
)


def _error_rate_metric(key: str, prefix: str, **declared: Any) -> Metric:
    get = attrgetter(f"metrics.{key}")
    return Metric(
        key=key,
        label=lambda settings: wording.metric_name(settings, prefix),
        get=get,
        data=counts_data,
        details=lambda results, settings: (
            wording.errors_text(get(results), settings),
            wording.edit_counts_text(get(results)),
        ),
        parts=COUNT_PARTS,
        **declared,
    )


def _cost_details(results: ScoreSummary, settings: Settings) -> tuple[str, ...]:
    if results.has_one_sided_speakers:
        return (tr("Only one side has speakers"),)
    if results.wrong_speaker_places:
        return (tr("Wrong speakers: {count:,}", count=results.wrong_speaker_places),)
    return (f"{wording.metric_name(settings, 'cp')} − {wording.metric_name(settings)}",)


def _sentence_details(results: ScoreSummary, settings: Settings) -> tuple[str, ...]:
    counts = results.metrics.utterances
    return (tr("{wrong:,} of {count:,} have an error", wrong=counts.wrong, count=counts.count),) if counts else ()


def _term_details(results: ScoreSummary, settings: Settings) -> tuple[str, ...]:
    terms = results.terms or TermCounts()
    return (
        tr("{correct:,} of {count:,} right", correct=terms.correct, count=terms.reference),
        tr("Precision {value}", value=wording.percent(terms.precision)),
    )


def _terms_data(terms: TermCounts) -> dict[str, Any]:
    items = [item._asdict() for item in terms.items]
    return {"recall": terms.recall, "precision": terms.precision, "items": items}


METRICS = {
    metric.key: metric
    for metric in (
        _error_rate_metric(
            "cp",
            "cp",
            compares_speakers=True,
            hint=Message("Errors with speakers matched"),
            meaning=Message(
                "The share of the reference that is wrong, missing or added, where speech given to the wrong speaker "
                "is wrong too. Lower is better."
            ),
        ),
        _error_rate_metric(
            "plain",
            "",
            hint=Message("Errors ignoring speakers"),
            meaning=Message(
                "The share of the reference that is wrong, missing or added, whoever is said to speak. Lower is better."
            ),
        ),
        Metric(
            key="attribution_cost",
            label=lambda settings: tr("Attribution cost"),
            get=attrgetter("metrics.attribution_cost"),
            value=float,
            kind="points",
            data=float,
            details=_cost_details,
            compares_speakers=True,
            hint=Message("What wrong speakers add"),
            meaning=Message("How much the error rate rises because speech was given to the wrong speaker."),
        ),
        _error_rate_metric(
            "tcp",
            "tcp",
            is_on=attrgetter("settings.timed"),
            needs_times=True,
            compares_speakers=True,
            hint=Message("Errors with speakers and times matched"),
            meaning=Message("The error rate when speech must also be near its right time. Lower is better."),
        ),
        Metric(
            key="der",
            label=lambda settings: "DER",
            get=attrgetter("metrics.der"),
            is_on=attrgetter("settings.timed"),
            data=lambda der: {"rate": der.rate} | asdict(der),
            details=lambda results, _: wording.diarization_texts(results.metrics.der) if results.metrics.der else (),
            parts=(
                MetricPart("missed", Message("Missed speech"), "seconds"),
                MetricPart("false_alarm", Message("False alarm"), "seconds"),
                MetricPart("confusion", Message("Speaker confusion"), "seconds"),
                MetricPart("total", Message("Reference speech"), "seconds"),
            ),
            needs_times=True,
            compares_speakers=True,
            hint=Message("Time with the wrong speaker"),
            meaning=Message("The share of speaking time that is missed, added or given to the wrong speaker."),
        ),
        Metric(
            key="utterances",
            label=lambda settings: tr("Sentence error rate"),
            get=attrgetter("metrics.utterances"),
            is_on=attrgetter("settings.by_utterance"),
            data=lambda counts: {"count": counts.count, "wrong": counts.wrong, "rate": counts.rate},
            details=_sentence_details,
            parts=(MetricPart("count", Message("Sentences")), MetricPart("wrong", Message("With errors"))),
            hint=Message("Sentences with any error"),
            meaning=Message("The share of sentences that have at least one error. Lower is better."),
        ),
        Metric(
            key="terms",
            label=lambda settings: tr("Term recall"),
            get=attrgetter("terms"),
            value=attrgetter("recall"),
            higher_is_worse=False,
            is_on=lambda rules: bool(rules.terms),
            data=_terms_data,
            details=_term_details,
            hint=Message("Terms that are written right"),
            meaning=Message("The share of the listed terms in the reference that are written right. Higher is better."),
        ),
    )
}

STRICT = ScoreVariant(
    "strict",
    attrgetter("metrics.strict"),
    lambda text: tr("Strict {metric}", metric=text),
    attrgetter("settings.has_strict"),
)
UNCUT = ScoreVariant(
    "uncut",
    attrgetter("metrics.uncut"),
    lambda text: tr("Uncut {metric}", metric=text),
    lambda rules: False,
    spreadsheet_only=True,
)
REVIEWED = ScoreVariant(
    "reviewed",
    attrgetter("reviewed"),
    lambda text: tr("Reviewed {metric}", metric=text),
    lambda rules: False,
    ("cp", "plain", "attribution_cost", "tcp", "der", "utterances"),
)
VARIANTS = (REVIEWED, STRICT, UNCUT)


def leading_metric(rules: Rules, results: ScoreSummary | None = None) -> Metric:
    """Return the metric to show first: the one that the rules judge by, or the plain rate if speakers are missing.

    Against a side without speakers, every turn of the other side looks misattributed, so the cp rate says little.
    """
    return METRICS["plain" if results and (results.has_one_sided_speakers or not results.has_speakers) else rules.judge]


def is_unused_speaker_column(column_key: str, results: ScoreSummary | None) -> bool:
    """Return whether a column is about speakers although the transcripts have none."""
    return bool(results and not results.has_speakers and {"cp", "attribution_cost"} & {*column_key.split(".")})


def deciding_metric(rules: Rules, results: ScoreSummary | None) -> Metric:
    """Return the metric that decides pass or fail.

    Without any speakers the two rates are equal, and the plain one is named.
    """
    is_as_named = rules.threshold is not None and (results is None or results.has_speakers)
    return METRICS[rules.judge] if is_as_named else leading_metric(rules, results)


def ranking_metric(systems: Iterable[Totals]) -> Metric:
    """Return the metric that ranks engines: the cp rate, or the plain rate if there are no speakers at all."""
    return METRICS[
        "cp" if any(values is None or values.has_speakers for values in map(summary_of, systems)) else "plain"
    ]


def metrics_in_use(rules: Rules, results: ScoreSummary | None = None) -> list[Metric]:
    """Return the metrics that the rules turn on, the leading one first."""
    leading = leading_metric(rules, results)
    return [leading, *(metric for metric in METRICS.values() if metric is not leading and metric.is_on(rules))]


def metric_columns(
    rules: Rules, total: ScoreSummary | None, get_values: Callable[[Any], ScoreSummary | None] = summary_of
) -> list[Column]:
    """Return columns for the metrics in use, for any table whose items have results.

    `total` decides which rate leads and whether reviewed rates are shown. The column keys are `length`, `covered`, each
    metric's key, and combinations such as `reviewed.cp` and `cp.errors`.
    """
    metrics = metrics_in_use(rules, total)
    leading, unit = metrics[0], wording.unit_name(rules.settings)
    columns = [Column("length", unit, attrgetter("length"), "count").via(leading.get)]
    variants = [variant for variant in VARIANTS if variant.is_on(rules) or variant.values_from(total)]
    for metric in metrics:
        title = metric.label(rules.settings)
        columns.append(Column(metric.key, title, metric.number, metric.kind))
        columns += [
            _variant_column(
                variant,
                metric,
                title,
                spreadsheet_only=variant.spreadsheet_only or metric.key not in (leading.key, rules.judge),
            )
            for variant in variants
            if metric.key in variant.metrics and metric.kind == "rate"
        ]
    if rules.settings.excerpt:
        share = Column("covered", tr("Share scored"), attrgetter("share"), "rate")
        columns.append(share.via(attrgetter("metrics.coverage")))
    for metric in metrics:
        for part in metric.parts:
            title = f"{metric.label(rules.settings)} {part.title}"
            column = Column(f"{metric.key}.{part.key}", title, attrgetter(part.key), part.kind, spreadsheet_only=True)
            columns.append(column.via(metric.get))
    return [column.via(get_values) for column in columns]


def _variant_column(variant: ScoreVariant, metric: Metric, title: str, spreadsheet_only: bool) -> Column:
    key = f"{variant.key}.{metric.key}"
    return Column(key, variant.title(title), metric.number, metric.kind, spreadsheet_only=spreadsheet_only).via(
        variant.values_from
    )


class Figure(NamedTuple):
    """A headline number, as shown on a card in the window and at the top of a report.

    `side_note` stands beside the value, and `details` below it, the most important first. `reviewed` is the value after
    the verdicts, and `scope` says what share of the text an excerpt covers. A figure `is_misleading` if it
    compares speakers although only one side has any.
    """

    title: str
    value: str = wording.DASH
    details: tuple[str, ...] = ()
    side_note: str = ""
    key: str = ""
    reviewed: str = ""
    scope: str = ""
    is_misleading: bool = False


def headline_figures(results: ScoreSummary | None, rules: Rules) -> list[Figure]:
    """Return a figure for each metric in use, the leading one first.

    Without results, the figures are blank and say what they will show.
    """
    metrics = metrics_in_use(rules, results)
    if results is None:
        return [Figure(metric.label(rules.settings), details=(str(metric.hint),), key=metric.key) for metric in metrics]
    # A rate that an option asks for may be impossible, as without times; a notice then says so.
    return [
        _figure(candidate, results, rules)
        for candidate in metrics
        if candidate.get(results) is not None or candidate.kind == "points"
    ]


def _figure(metric: Metric, results: ScoreSummary, rules: Rules) -> Figure:
    def value(variant: ScoreVariant) -> str:
        variant_results = variant.values_from(results)
        return metric.text(variant_results) if variant_results and metric.key in variant.metrics else ""

    details, coverage = metric.details(results, rules.settings), results.metrics.coverage
    return Figure(
        title=metric.label(rules.settings),
        value=metric.text(results),
        details=(*details, UNCUT.title(uncut)) if metric.kind == "rate" and (uncut := value(UNCUT)) else details,
        side_note=tr("strict {value}", value=strict) if (strict := value(STRICT)) else "",
        key=metric.key,
        reviewed=value(REVIEWED),
        scope=tr("Share scored: {share}", share=wording.percent(coverage.share)) if coverage else "",
        is_misleading=results.has_one_sided_speakers and metric.compares_speakers,
    )


def totals_figures(totals: Totals) -> list[Figure]:
    """Return the figures of a total, adding the plain mean, the previous round and the number of timed files."""
    figures = headline_figures(summary_of(totals), totals.rules)
    scored, means = len(totals.summaries), {"cp": totals.mean_cp, "plain": totals.mean_plain}
    is_all_redone = all(summary.previous for summary in totals.summaries)

    def completed(figure: Figure) -> Figure:
        metric, notes = METRICS[figure.key], []
        if metric.needs_times and totals.timed < scored:
            return figure._replace(
                side_note=tr("{timed:,} of {scored:,} have times", timed=totals.timed, scored=scored)
            )
        if figure.key in means and is_all_redone and (before := totals.previous):
            notes.append(tr("Last round {value}", value=metric.text(ScoreSummary(before.metrics))))
        if figure.key in means and scored > 1:
            notes.append(tr("Plain mean {value}", value=wording.percent(means[figure.key])))
        side_note, *rest = [*filter(None, [figure.side_note]), *notes] or [""]
        return figure._replace(side_note=side_note, details=(*figure.details, *rest))

    return list(map(completed, figures)) if scored else figures


def figure_line(figure: Figure) -> str:
    """Return a figure as one line of text."""
    value = f"{figure.value} → {REVIEWED.title(figure.reviewed)}" if figure.reviewed else figure.value
    notes = " · ".join(filter(None, (figure.scope, *figure.details, figure.side_note)))
    return f"{figure.title} {value}" + f" ({notes})" * bool(notes)
