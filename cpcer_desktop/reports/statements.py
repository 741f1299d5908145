"""What a total comes to, in sentences: the verdict, its reasons, and what was and was not checked."""

from collections import Counter
from collections.abc import Mapping

from cpcer_desktop.core.problems import SIDES, first_few
from cpcer_desktop.core.review.verdicts import VERDICT_NAMES, Verdict
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import METRICS, REVIEWED, deciding_metric, leading_metric, results_of
from cpcer_desktop.reports.statuses import MARK_NAMES, marks_of, status_of
from cpcer_desktop.work.about import About
from cpcer_desktop.work.acceptance import Cause
from cpcer_desktop.work.job import Job
from cpcer_desktop.work.totals import Reason, Totals

_CAUSES: dict[Cause, Message] = {
    "numbers": Message("Files with a changed number: {count:,}."),
    "terms": Message("Files with a missed term: {count:,}."),
    "names": Message("Files with swapped speaker names: {count:,}."),
    "unpaired": Message("Files without a partner: {count:,}."),
    "unreadable": Message("Files that could not be read: {count:,}."),
    "unchecked": Message("Samples that have not been checked yet: {count:,}."),
    "waiting": Message("Files that have not been scored yet: {count:,}."),
}
_FAULTS: dict[Cause, Message] = {
    "numbers": Message("A number was changed."),
    "terms": Message("A term was missed."),
    "names": Message("Speaker names are swapped."),
}


def coverage_text(totals: Totals) -> str:
    text = tr("{scored:,} of {total:,} scored", scored=len(totals.summaries), total=len(totals.outcomes))
    if totals.counted_as_empty:
        return f"{text} · {tr('{count:,} missing, counted as empty', count=totals.counted_as_empty)}"
    return text


def passing_text(totals: Totals) -> str:
    """How many files pass, each on its own."""
    if not totals.rules.has_contract:
        return ""
    counts = totals.file_results
    if not counts["undecided"]:
        return tr("Pass {passed:,} · Fail {failed:,}", passed=counts["pass"], failed=counts["fail"])
    return tr(
        "Pass {passed:,} · Fail {failed:,} · Not decided {undecided:,}",
        passed=counts["pass"],
        failed=counts["fail"],
        undecided=counts["undecided"],
    )


def acceptance(totals: Totals) -> tuple[Statement, list[str]]:
    """The verdict in a sentence, and what more there is to say of it."""
    reasons = sorted(totals.reasons, key=lambda own: own.cause not in _FAULTS)
    rate, causes = rate_text(totals), [reason_text(own, totals) for own in reasons if own.cause != "rate"]
    if not totals.summaries:
        return Statement(tr("Nothing has been scored yet."), "warning"), causes
    if totals.result is None:
        return Statement(rate, "warning" if causes else "text"), [*causes, *_cautions(totals)]
    if not totals.reasons:
        if failing := [wording.group_name(group.name) for group in totals.groups if group.result == "fail"]:
            rate += " " + tr("Groups that are over the limit on their own: {names}.", names=first_few(failing))
        if totals.result == "undecided":
            advice = tr(
                "To decide, check the whole text. If the contract goes by the sample’s figure, choose that under "
                "“Decide by” in the rules (--decide-by estimate)."
            )
            verdict = tr("Not decided: only a part was checked. {reason}", reason=rate)
            return Statement(verdict, "warning"), [*_cautions(totals), advice]
        if totals.is_partial:
            return Statement(tr("Pass, by the sample’s own figure. {reason}", reason=rate), "good"), _cautions(totals)
        return Statement(tr("Pass. {reason}", reason=rate), "good"), _cautions(totals)
    if totals.result == "undecided":
        return Statement(tr("Not decided yet. {reason}", reason=rate), "warning"), [*causes, *_cautions(totals)]
    first, *rest = [*causes, rate] if totals.rules.is_within_limit(totals.final) else [rate, *causes]
    return Statement(tr("Fail. {reason}", reason=first), "error"), [*rest, *_cautions(totals)]


def reason_text(reason: Reason, totals: Totals) -> str:
    if reason.cause == "rate":
        return rate_text(totals)
    if len(totals.outcomes) == 1 and reason.cause in _FAULTS:
        return str(_FAULTS[reason.cause])
    return tr(_CAUSES[reason.cause].template, count=reason.files)


def rate_text(totals: Totals) -> str:
    rules = totals.rules
    metric = deciding_metric(rules, results_of(totals))
    counts, name = getattr(totals.final, metric.key), metric.label(rules.settings)
    name = REVIEWED.title(name) if totals.reviewed else name
    if counts.rate is None:
        return tr("There is no rate, since the reference has nothing to score.")
    if rules.threshold is None:
        return tr("The error rate ({metric}) is {rate}.", metric=name, rate=wording.percent(counts.rate))
    rate, limit = (1 - counts.rate, 100 - rules.threshold) if rules.as_accuracy else (counts.rate, rules.threshold)
    is_within = rules.is_within_limit(totals.final)
    shown, digits = wording.hundredths(rate), 2
    # Rounded, a rate can seem to be on the other side of the limit.
    while digits < 8 and is_within != (shown >= limit if rules.as_accuracy else shown <= limit):
        shown = wording.hundredths(rate, digits := digits + 1)
    sentences = {
        (False, True): Message("The error rate ({metric}) is {rate}, within the limit of {limit}."),
        (False, False): Message("The error rate ({metric}) is {rate}, over the limit of {limit}."),
        (True, True): Message("The accuracy (100% less {metric}) is {rate}, and {limit} is required."),
        (True, False): Message("The accuracy (100% less {metric}) is {rate}, below the required {limit}."),
    }
    template = sentences[rules.as_accuracy, is_within].template
    return tr(template, metric=name, rate=f"{shown}%", limit=wording.threshold_text(limit))


def _cautions(totals: Totals) -> list[str]:
    rules, results, lines = totals.rules, results_of(totals), []
    if (coverage := totals.total.coverage) and coverage.is_partial:
        lines.append(tr("Only an excerpt was scored: {share} of the text.", share=wording.percent(coverage.share)))
        lines[-1] += f" {known_excerpts_text(totals)}".rstrip()
    if totals.failed and not totals.reasons:
        lines.append(tr("Files that are over the limit on their own: {count:,}.", count=totals.failed))
    if results and results.has_one_sided_speakers:
        lines.append(one_sided_text(totals))
    if rules.threshold is not None and totals.reviewed:
        lines.append(tr("The limit is applied to the score after review."))
    edited = [text for own in totals.outcomes if own.summary and (text := edited_text(own.job, totals.about))]
    if edited and len(totals.outcomes) > 1:
        edited = [tr("Files that were scored after edits made here: {count:,}.", count=len(edited))]
    return [*lines, *edited]


def edited_text(job: Job, about: About) -> str:
    """A correction lowers the rate, which is then no longer that of the file as it was delivered."""
    names = [about.side_name(side) for side in SIDES if job.side(side).path and job.side(side).is_edited]
    return tr("Scored after edits to “{side}”.", side=", ".join(names)) if names else ""


def one_sided_text(totals: Totals) -> str:
    cp, plain = (METRICS[key].label(totals.rules.settings) for key in ("cp", "plain"))
    text = tr("Only one side has speakers, so {plain} is the figure to go by, not {cp}.", cp=cp, plain=plain)
    if totals.rules.threshold is not None and totals.rules.judge == "cp":
        return f"{text} {tr('The limit is still set on {metric}.', metric=cp)}"
    return text


def known_excerpts_text(totals: Totals) -> str:
    """Warn that a corrected delivery was scored on passages whose errors the transcriber had been told."""
    if totals.is_partial and totals.previous:
        return tr("The same stretches were scored last time, so they do not show whether the rest was corrected.")
    return ""


def checked_text(totals: Totals) -> str:
    rules, parts = totals.rules, [coverage_text(totals)] * (len(totals.outcomes) > 1)
    parts.append(wording.length_text(rules.judged(totals.total).length, rules.settings))
    if sample := totals.sample:
        minutes = Message("A sample of {amount:g} min from each file (seed {seed})")
        percent = Message("A sample of {amount:g}% from each file (seed {seed})")
        text = minutes if sample.unit == "minutes" else percent
        parts.append(tr(text.template, amount=sample.amount, seed=sample.seed))
    return " · ".join(filter(None, [*parts, passing_text(totals) * (len(totals.outcomes) > 1)]))


def unchecked_text(totals: Totals) -> str:
    left_out = Counter(status_of(outcome).text for outcome in totals.outcomes if not outcome.summary)
    parts = [f"{status} {count:,}" for status, count in left_out.items()]
    if (coverage := totals.total.coverage) and coverage.share is not None and coverage.share < 1:
        parts.append(tr("The {share} of the text outside the excerpts", share=wording.percent(1 - coverage.share)))
    if not totals.verdicts and totals.total.cp.errors:
        parts.append(tr("Whether the reference itself is right: no error has a verdict"))
    elif unjudged := (totals.error_count or 0) - totals.verdicts.total():
        parts.append(tr("Errors without a verdict, which count as errors: {count:,}", count=unjudged))
    return " · ".join(parts) or tr("Nothing was left out")


def verdicts_text(verdicts: Mapping[Verdict, int], errors: int | None) -> str:
    counts = " · ".join(f"{name} {verdicts[key]:,}" for key, name in VERDICT_NAMES.items() if verdicts.get(key))
    if errors is None or not counts:
        return counts
    return tr(
        "{judged:,} of {errors:,} errors judged: {counts}", judged=sum(verdicts.values()), errors=errors, counts=counts
    )


def rounds_text(totals: Totals) -> str:
    if (previous := totals.previous) is None:
        return ""
    metric = leading_metric(totals.rules, results_of(totals))
    redone = [summary.metrics for summary in totals.summaries if summary.previous]
    now = sum(redone[1:], redone[0])
    before, after = (wording.percent(getattr(own, metric.key).rate) for own in (previous.metrics, now))
    parts = [tr("Files: {count:,}", count=len(redone))] * (len(totals.outcomes) > 1)
    parts.append(f"{metric.label(totals.rules.settings)} {before} → {after}")
    changes = {"fixed": previous.fixed, "remaining": previous.remaining, "introduced": previous.introduced}
    return " · ".join([*parts, tr("Errors fixed {fixed:,} · remaining {remaining:,} · new {introduced:,}", **changes)])


def marks_summary(totals: Totals) -> str:
    """With several files, how many have each mark."""
    counts = Counter(mark for summary in totals.summaries for mark in marks_of(summary))
    marks = [(name, counts[key]) for key, name in MARK_NAMES.items() if counts[key]]
    if len(totals.outcomes) == 1:
        return " · ".join(str(name) for name, _ in marks)
    return " · ".join(tr("{mark} (files: {count:,})", mark=name, count=count) for name, count in marks)
