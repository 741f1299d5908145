"""Which engine to pick, by how much and how surely."""

from collections import Counter

from cpcer_desktop.core.problems import Side
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import METRICS, ranked_metric, results_of
from cpcer_desktop.reports.statements import reason_text
from cpcer_desktop.work.ranking import ENOUGH_RECORDINGS, Difference, Ranking, System


def recommendation(ranking: Ranking) -> Statement:
    """The best against the next best, unless the ranking does not tell the whole story."""
    first = ranking.systems[0]
    by_words = min(ranking.systems, key=lambda own: own.totals.total.plain.rate or 0.0)
    if by_words is not first and by_words.totals.with_notice("one_sided_speakers"):
        text = tr(
            "{a} ranks first, but {b} gets more words right ({metric} {rate}), and only one side of its pairs has "
            "speakers. If speakers do not matter, compare without them.",
            a=_engine_text(first),
            b=wording.printable(by_words.name),
            metric=wording.metric_name(first.totals.rules.settings),
            rate=wording.percent(by_words.totals.total.plain.rate),
        )
        return Statement(text, "warning")
    lead = _lead(ranking)
    missing = Counter(own.system for own in ranking.left_out if not own.outcome.job.reference.is_blank)
    if missing[first.name] <= missing[ranking.systems[1].name]:
        return lead
    caution = tr(
        "However, {engine} has no usable result for {count:,} of the {total:,} recordings, which were left out.",
        engine=wording.printable(first.name),
        count=missing[first.name],
        total=ranking.references,
    )
    return Statement(f"{lead.text} {caution}", "warning")


def _lead(ranking: Ranking) -> Statement:
    best, second = ranking.systems[:2]
    difference = next(own for own in ranking.differences if (own.a, own.b) == (best.name, second.name))
    words = {"a": _engine_text(best), "b": _engine_text(second), "gap": _gap(difference), "p": _p_text(difference)}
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


def difference_text(difference: Difference, ranking: Ranking) -> str:
    a, b, gap = wording.printable(difference.a), wording.printable(difference.b), _gap(difference)
    if difference.is_clear:
        return tr("{a} is clearly better than {b}, by {gap}.", a=a, b=b, gap=gap)
    if not difference.difference:
        return tr("{a} and {b} have the same total.", a=a, b=b)
    if ranking.has_too_few:
        return tr("{a} leads {b} by {gap}, but there are too few recordings to tell.", a=a, b=b, gap=gap)
    return tr("{a} leads {b} by {gap}, but the difference is not clear: it could be chance.", a=a, b=b, gap=gap)


def scope_lines(ranking: Ranking) -> list[str]:
    """What was compared, and then any cautions."""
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
    if any(system.totals.with_notice("one_sided_speakers") for system in ranking.systems):
        cp, plain = (METRICS[key].label(totals.rules.settings) for key in ("cp", "plain"))
        text = tr(
            "Engines are ranked by {cp}, which is high where only one side has speakers: see {plain} too.",
            cp=cp,
            plain=plain,
        )
        lines.append(text)
    return [*lines, *filter(None, (_contract_text(ranking), _terms_text(ranking), _edited_text(ranking)))]


def _contract_text(ranking: Ranking) -> str:
    """The best engine may still not be good enough."""
    if not (rule := " · ".join(wording.contract_parts(ranking.systems[0].totals.rules))):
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
    """Engines are ranked by their rate alone."""
    best = max(ranking.systems, key=lambda own: (own.totals.terms and own.totals.terms.recall) or 0)
    if best is ranking.systems[0]:
        return ""
    recall = METRICS["terms"].text(results_of(best.totals))
    return tr("{engine} gets the most terms right: {recall}.", engine=wording.printable(best.name), recall=recall)


def _edited_text(ranking: Ranking) -> str:
    def is_edited(system: System, side: Side) -> bool:
        return any(outcome.job.side(side).is_edited for outcome in system.totals.outcomes)

    first = ranking.systems[0]
    names = [first.totals.about.side_name("ref")] * is_edited(first, "ref")
    names += [wording.printable(system.name) for system in ranking.systems if is_edited(system, "hyp")]
    return tr("Compared after edits made here, to: {names}.", names=", ".join(names)) if names else ""


def _engine_text(system: System) -> str:
    rules, results = system.totals.rules, results_of(system.totals)
    metrics = [metric for key in (ranked_metric([system.totals]).key, "terms") if (metric := METRICS[key]).is_on(rules)]
    figures = ", ".join(f"{metric.label(rules.settings)} {metric.text(results)}" for metric in metrics)
    return tr("{engine} ({figures})", engine=wording.printable(system.name), figures=figures)


def _gap(difference: Difference) -> str:
    return wording.points(abs(difference.difference)).lstrip("+")


def _p_text(difference: Difference) -> str:
    text = wording.p_value_text(difference.p_value)
    return (f"p {text}" if text.startswith("<") else f"p = {text}").replace(" ", "\N{NO-BREAK SPACE}")
