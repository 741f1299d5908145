"""Describe a sampled delivery in words, for the window, the terminal and the manager's page."""

from math import ceil, floor

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.project.sample.assessment import SampledTotals
from cpcer_desktop.project.sample.segments import SEGMENT_SECONDS
from cpcer_desktop.reports import statements, wording
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.scoring.problems import first_few


def promise_text(totals: SampledTotals) -> str:
    """Return the risk that the result carries, for the person who signs it."""
    if totals.rules.decide_by == "estimate":
        return tr("The result goes by the sample’s own figure, so a delivery that misses its limit may well pass.")
    promise = tr(
        "A delivery that misses its limit passes this test at most 5% of the time, however its errors are spread and "
        "however often the result is looked at."
    )
    passages = (passage for segment in totals.counted for passage in segment.passages)
    if totals.rules.judge != "cp" or not any(passage.speaker for passage in passages):
        return promise
    condition = tr("This promise counts speech under the wrong speaker once, although the figure counts it twice.")
    return f"{promise} {condition}"


def shows_accuracy(rules: Rules) -> bool:
    return rules.as_accuracy or rules.threshold is None


def figure_name(rules: Rules) -> str:
    return tr("Estimated accuracy") if shows_accuracy(rules) else tr("Estimated error rate")


def shown_rate(error_rate: float | None, rules: Rules) -> float | None:
    """Return an error rate as the contract states it: as it is, or as an accuracy."""
    return 1 - error_rate if error_rate is not None and shows_accuracy(rules) else error_rate


def interval_text(totals: SampledTotals) -> str:
    """Return the interval, rounded outward so that it never seems to decide more than it does."""
    if totals.interval is None or totals.estimate is None:
        return ""
    low, high = sorted(round(10_000 * (shown_rate(end, totals.rules) or 0), 6) for end in totals.interval)
    if low == high:
        return wording.percent(low / 10_000)
    return wording.percent_range((floor(low) / 10_000, ceil(high) / 10_000))


def duration_text(seconds: float) -> str:
    hours, minutes = divmod(ceil(seconds / 60 - 0.5) or int(seconds > 0), 60)
    if hours:
        return tr("{hours:,} h {minutes} min", hours=hours, minutes=minutes)
    return tr("{minutes} min", minutes=minutes)


def heard_text(totals: SampledTotals, *, with_groups: bool = False) -> str:
    """Say how much the result rests on or, `with_groups`, also what was heard further for single groups."""
    parts = list(totals.group_totals.values()) if with_groups and totals.group_totals else [totals]
    heard, whole = duration_text(sum(part.heard_seconds for part in parts)), duration_text(totals.seconds)
    text = Message("Segments checked: {count:,} · {heard} of {whole}")
    if totals.files_without_recording:
        text = Message("Segments checked: {count:,} · about {heard} of {whole}")
    return tr(text.template, count=sum(len(part.counted) for part in parts), heard=heard, whole=whole)


def seed_text(totals: SampledTotals) -> str:
    return ", ".join(map(str, totals.seeds))


def more_text(totals: SampledTotals) -> str:
    if not totals.more or totals.outdated:
        return ""
    time = duration_text(totals.more * SEGMENT_SECONDS)
    return tr("About {count:,} more segments would decide it ({time} of sound).", count=totals.more, time=time)


def estimate_text(totals: SampledTotals) -> str:
    """Return sentences with the estimate, its interval and the limit."""
    rules = totals.rules
    if (rate := shown_rate(totals.estimate, rules)) is None:
        return tr("Not every group has been heard yet.") if totals.parts else tr("No speech has been checked yet.")
    text = f"{figure_name(rules)}: {wording.percent(rate)}"
    text += f" ({tr('interval {interval}', interval=interval)})." if (interval := interval_text(totals)) else "."
    return text if rules.threshold is None else f"{text} {tr('Required: {limit}.', limit=wording.limit_text(rules))}"


def conclusion(totals: SampledTotals) -> tuple[Statement, list[str]]:
    """Return the result as a sentence, and further sentences with its reasons and limits."""
    estimate = estimate_text(totals)
    causes = [statements.reason_text(reason, totals) for reason in totals.reasons if reason.cause != "rate"]
    details = [*causes, *cautions(totals)]
    by_estimate = totals.rules.decide_by == "estimate"
    if totals.result is None:
        return Statement(estimate), details
    if totals.result == "undecided":
        return Statement(tr("Not decided yet. {reason}", reason=estimate), "warning"), [
            *filter(None, [more_text(totals)]),
            *details,
        ]
    if totals.result == "pass":
        text = Message("Pass, by the sample’s own figure. {reason}") if by_estimate else Message("Pass. {reason}")
        return Statement(tr(text.template, reason=estimate), "good"), details
    if totals.rate_result != "fail":
        return Statement(tr("Fail. {reason}", reason=details[0]), "error"), [estimate, *details[1:]]
    text = Message("Fail, by the sample’s own figure. {reason}") if by_estimate else Message("Fail. {reason}")
    return Statement(tr(text.template, reason=estimate), "error"), details


def cautions(totals: SampledTotals) -> list[str]:
    """Return sentences on what the result rests on, and on what it does not cover."""
    lines = []
    if totals.parts:
        lines.append(tr("Corrected files were drawn again, so the delivery passes when every group does."))
    if (in_groups := sum(len(part.counted) for part in totals.group_totals.values())) > len(totals.counted):
        lines.append(
            tr(
                "Segments that were heard further for one group ({count:,}) are left out of the whole delivery’s "
                "figure, which they would bias.",
                count=in_groups - len(totals.counted),
            )
        )
    if failing := [wording.group_name(group.name) for group in totals.groups if group.result == "fail"]:
        lines.append(tr("Groups that fail on their own: {names}.", names=first_few(failing)))
    if (count := totals.files_without_recording) == len(totals.files):
        lines.append(tr("Without recordings, the result covers only the delivered text."))
    elif count:
        lines.append(
            tr("For files without a recording ({count:,}), the result covers only the delivered text.", count=count)
        )
    if totals.has_new_recordings:
        lines.append(tr("Recordings were attached after the draw. Draw again to cover them."))
    counted = {segment.id for part in (totals, *totals.group_totals.values()) for segment in part.counted}
    if waiting := sum(segment.is_checked and segment.id not in counted for segment in totals.segments):
        lines.append(tr("Checked segments that wait for an earlier one before they count: {count:,}.", count=waiting))
    return lines


def revisions_text(totals: SampledTotals) -> str:
    """Return text that says what the corrected files did in the earlier segments and outside them."""
    if not (revisions := totals.revisions):
        return ""
    counts = {key: sum(getattr(item, key) for item in revisions) for key in ("fixed", "remaining", "introduced")}
    outside = sum(revision.words_changed_outside for revision in revisions)
    inside = tr("Errors fixed {fixed:,} · remaining {remaining:,} · new {introduced:,}", **counts)
    return f"{inside} · {tr('Words changed outside the earlier segments: {count:,}', count=outside)}"
