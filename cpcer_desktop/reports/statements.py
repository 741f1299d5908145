"""Describe results in words: each file's status, the pass or fail result, and what was checked."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.project.acceptance import Cause, Result
from cpcer_desktop.project.file_names import key_without_folders
from cpcer_desktop.project.file_result import FileResult
from cpcer_desktop.project.options import OPTIONS
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.rules import ReportMetadata
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.project.short_paths import subfolders
from cpcer_desktop.project.storage.paths import is_digest
from cpcer_desktop.project.totals import FailureReason, Totals
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.content import Statement
from cpcer_desktop.reports.metrics import METRICS, REVIEWED, deciding_metric, leading_metric
from cpcer_desktop.reports.table import CellStyle, Tone
from cpcer_desktop.review.detectors import CHECKS
from cpcer_desktop.review.verdicts import VERDICT_NAMES, Verdict
from cpcer_desktop.scoring.notice_codes import NOTICES
from cpcer_desktop.scoring.problems import SIDES, Side, first_few

_STATUSES: dict[str, tuple[Message, Tone]] = {
    "scored": (Message("Scored"), "text"),
    "pass": (Message("Pass"), "good"),
    "fail": (Message("Fail"), "error"),
    "undecided": (Message("Not decided"), "muted"),
    "waiting": (Message("Waiting"), "muted"),
    "unchecked": (Message("Sample not checked"), "warning"),
    "unreadable": (Message("Unreadable"), "error"),
    "conflict": (Message("Name conflict"), "warning"),
    "no_hypothesis": (Message("No hypothesis"), "warning"),
    "no_reference": (Message("No reference"), "warning"),
}
ALERT_NAMES = {
    **OPTIONS["fail_on"].choices,
    **{code: notice.alert for code, notice in NOTICES.items() if notice.alert},
}
"""The names of the alerts: faults that can fail a file, and notices that matter even if its rate passes."""


class Status(NamedTuple):
    """The state of a file or a total as it is shown, such as pass, fail or unreadable."""

    key: str
    text: str
    tone: Tone

    @property
    def look(self) -> CellStyle:
        return CellStyle(self.tone, is_bold=self.tone in ("error", "warning"))


def _status(key: str) -> Status:
    return Status(key, str(_STATUSES[key][0]), _STATUSES[key][1])


def passing_status(result: Result | None) -> Status:
    """Return the status for a pass, a fail, or a score without an acceptance rule (`None`)."""
    return _status(result or "scored")


def checks_passed_status(result: Result | None) -> Status:
    """Return the status of files that no check fails. It is not called a pass, since nobody has measured them."""
    return Status(result or "pass", tr("Checks passed"), "good")


def file_status(file_result: FileResult) -> Status:
    """Return the status of a file's result."""
    if file_result.job.match and file_result.job.match.untranscribed_recording:
        return Status("no_hypothesis", tr("No transcript"), "error")
    # An outdated pass may be from before the recording was analyzed.
    is_waiting = "waiting" in file_result.reasons or (file_result.is_pending and file_result.passed)
    if file_result.status == "checked" and is_waiting:
        return _status("waiting")
    progress, has_limit = file_result.proofread, file_result.job.rules.threshold is not None
    is_proofread = progress is not None and (progress.is_started if has_limit else progress.is_complete)
    if file_result.status == "checked" and file_result.result != "fail" and not is_proofread:
        return checks_passed_status(file_result.result)
    if file_result.is_inspected:
        status = passing_status(file_result.result)
        if not file_result.counted_as_empty:
            return status
        tone: Tone = "error" if status.key == "fail" else "warning"
        return status._replace(text=f"{status.text} · {tr('counted as empty')}", tone=tone)
    if file_result.status == "unchecked":
        return _status("unchecked")
    if file_result.error or file_result.is_pending:
        return _status("unreadable" if file_result.error else "waiting")
    if file_result.job.basis == "conflict":
        return _status("conflict")
    return _status("no_reference" if file_result.job.reference.is_blank else "no_hypothesis")


def alert_keys(file_result: FileResult) -> list[str]:
    """Return the keys in `ALERT_NAMES` that apply to a file."""
    codes = {notice.code for notice in file_result.notices}.union(
        file_result.summary.faults if file_result.summary else (),
        (kind for kind, severity in file_result.open_findings if severity != "hint"),
    )
    return [key for key in ALERT_NAMES if key in codes] if codes else []


def alerts_text(file_result: FileResult) -> str:
    """Return the names of a file's alerts as one line."""
    return " · ".join([str(ALERT_NAMES[key]) for key in alert_keys(file_result)])


def alerts_style(file_result: FileResult) -> CellStyle:
    """Return the style of a file's alerts: an error if one of them fails the file, and otherwise a warning."""
    return CellStyle("error" if set(file_result.reasons) - {"rate"} else "warning")


def pairing_remarks(file_result: FileResult, metadata: ReportMetadata) -> list[str]:
    """Return a file's error or any doubt about its pairing, without its notices."""
    if file_result.error:
        return [wording.problem_text(file_result.error, metadata)]
    if file_result.job.basis == "conflict" and not file_result.is_inspected:
        return [tr("Several files have this name. Choose the partner or remove the others.")]
    if not file_result.job.is_doubtful:
        return []
    if key_without_folders(file_result.job.reference.name) == key_without_folders(file_result.job.hypothesis.name):
        return [tr("Paired by name, from different folders.")]
    return [tr("Paired by a guess from similar names.")]


def file_remarks(file_result: FileResult, metadata: ReportMetadata) -> list[str]:
    """Return a file's pairing remarks, followed by its notices."""
    notices = file_result.notices
    return [*pairing_remarks(file_result, metadata), *(wording.problem_text(notice, metadata) for notice in notices)]


_MAX_INPUTS_NAMED = 3


def folder_name(side: PairSide) -> str:
    """Return the name of the folder that the user chose, above any subfolders in the file's name."""
    name = "".join(side.path.parts[1 : -1 - len(subfolders(side))][-1:]) if side.path else ""
    return "" if is_digest(name) else name


def origin_text(totals: Totals, sides: Iterable[Side] = SIDES) -> str:
    """Return a line that names the files or folders that a report was made from."""
    texts = []
    for side in sides:
        files = {
            pair_side.path: pair_side
            for file_result in totals.file_results
            if (pair_side := file_result.job.side(side)).path
        }
        if len(files) == 1:
            (file,) = files.values()
            names = [file.label if len(totals.file_results) == 1 else file.label.partition(" · ")[0]]
        else:
            names = [tr("folder “{name}”", name=name) for name in _folder_names(files.values())]
        if names:
            listed = first_few(names, _MAX_INPUTS_NAMED)
            is_only_side = totals.is_check and not totals.about.hypothesis_name
            texts.append(listed if is_only_side else f"{totals.about.side_name(side)}: {listed}")
    return wording.printable(" · ".join(texts))


def _folder_names(sides: Iterable[PairSide]) -> list[str]:
    return list(filter(None, dict.fromkeys(map(folder_name, sides))))


_CAUSE_MESSAGES: dict[Cause, Message] = {
    "numbers": Message("Files with a changed number: {count:,}."),
    "terms": Message("Files with a missed term: {count:,}."),
    "names": Message("Files with swapped speaker names: {count:,}."),
    "unpaired": Message("Files without a partner: {count:,}."),
    "unreadable": Message("Files that could not be read: {count:,}."),
    "no_transcript": Message("Recordings without a transcript: {count:,}."),
    "unreadable_recording": Message("Files whose recording could not be read: {count:,}."),
    "unchecked": Message("Samples that have not been checked yet: {count:,}."),
    "redraw": Message("Files that have changed since the draw, so that they must be drawn again: {count:,}."),
    "waiting": Message("Files that have not been scored yet: {count:,}."),
}
_FAULT_MESSAGES: dict[Cause, Message] = {
    "numbers": Message("A number was changed."),
    "terms": Message("A term was missed."),
    "names": Message("Speaker names are swapped."),
}


def coverage_text(totals: Totals) -> str:
    """Return text that says how many of the files were scored."""
    text = tr("{scored:,} of {total:,} scored", scored=len(totals.summaries), total=len(totals.file_results))
    if totals.counted_as_empty:
        return f"{text} · {tr('{count:,} missing, counted as empty', count=totals.counted_as_empty)}"
    return text


def passing_text(totals: Totals) -> str:
    """Return text that says how many files pass and fail individually."""
    if not totals.rules.has_pass_criteria:
        return ""
    counts = totals.result_counts
    if not counts["undecided"]:
        return tr("Pass {passed:,} · Fail {failed:,}", passed=counts["pass"], failed=counts["fail"])
    return tr(
        "Pass {passed:,} · Fail {failed:,} · Not decided {undecided:,}",
        passed=counts["pass"],
        failed=counts["fail"],
        undecided=counts["undecided"],
    )


def acceptance_statement(totals: Totals) -> tuple[Statement, list[str]]:
    """Return the pass or fail result as a sentence, and further sentences with reasons and cautions."""
    reasons = sorted(totals.reasons, key=lambda reason: reason.cause not in _FAULT_MESSAGES)
    rate, causes = rate_text(totals), [reason_text(reason, totals) for reason in reasons if reason.cause != "rate"]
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


def reason_text(reason: FailureReason, totals: Totals) -> str:
    """Return a sentence that gives one reason why a delivery or a pair does not pass."""
    if reason.cause == "rate":
        return rate_text(totals)
    if reason.cause in CHECKS:
        return tr("Files that fail for “{kind}”: {count:,}.", kind=CHECKS[reason.cause].label, count=reason.files)
    if len(totals.file_results) == 1 and reason.cause in _FAULT_MESSAGES:
        return str(_FAULT_MESSAGES[reason.cause])
    return tr(_CAUSE_MESSAGES[reason.cause].template, count=reason.files)


def rate_text(totals: Totals) -> str:
    """Return a sentence that gives the deciding rate and compares it with the limit."""
    rules = totals.rules
    metric = deciding_metric(rules, totals.summary)
    counts, name = getattr(totals.final, metric.key), metric.label(rules.settings)
    name = REVIEWED.title(name) if totals.reviewed else name
    if counts.rate is None:
        return tr("There is no rate, since the reference has nothing to score.")
    if rules.threshold is None:
        return tr("The error rate ({metric}) is {rate}.", metric=name, rate=wording.percent(counts.rate))
    rate, limit = (1 - counts.rate, 100 - rules.threshold) if rules.as_accuracy else (counts.rate, rules.threshold)
    is_within = rules.is_within_limit(totals.final)
    shown, digits = wording.rounded_percent(rate), 2
    # Rounded, a rate can seem to be on the other side of the limit.
    while digits < 8 and is_within != (shown >= limit if rules.as_accuracy else shown <= limit):
        shown = wording.rounded_percent(rate, digits := digits + 1)
    sentences = {
        (False, True): Message("The error rate ({metric}) is {rate}, within the limit of {limit}."),
        (False, False): Message("The error rate ({metric}) is {rate}, over the limit of {limit}."),
        (True, True): Message("The accuracy (100% less {metric}) is {rate}, and {limit} is required."),
        (True, False): Message("The accuracy (100% less {metric}) is {rate}, below the required {limit}."),
    }
    template = sentences[rules.as_accuracy, is_within].template
    return tr(template, metric=name, rate=f"{shown}%", limit=wording.threshold_text(limit))


def _cautions(totals: Totals) -> list[str]:
    rules, results, lines = totals.rules, totals.summary, []
    if (coverage := totals.total.coverage) and coverage.is_partial:
        lines.append(tr("Only an excerpt was scored: {share} of the text.", share=wording.percent(coverage.share)))
        lines[-1] += f" {known_excerpts_text(totals)}".rstrip()
    if totals.failed and not totals.reasons:
        lines.append(tr("Files that are over the limit on their own: {count:,}.", count=totals.failed))
    if results and results.has_one_sided_speakers:
        lines.append(one_sided_text(totals))
    if rules.threshold is not None and totals.reviewed:
        lines.append(tr("The limit is applied to the score after review."))
    edited = [
        text for result in totals.file_results if result.summary and (text := edited_text(result.job, totals.about))
    ]
    if edited and len(totals.file_results) > 1:
        edited = [tr("Files that were scored after edits made here: {count:,}.", count=len(edited))]
    return [*lines, *edited]


def edited_text(job: ScoringJob, metadata: ReportMetadata) -> str:
    """Return a sentence that names the edited sides, since the rate is then no longer that of the delivered file."""
    names = [metadata.side_name(side) for side in SIDES if job.side(side).path and job.side(side).is_edited]
    return tr("Scored after edits to “{side}”.", side=", ".join(names)) if names else ""


def one_sided_text(totals: Totals) -> str:
    """Return the caution that only one side has speakers, so that the plain rate should be used."""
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
    """Return text that says how much was scored, and how it was sampled."""
    rules, parts = totals.rules, [coverage_text(totals)] * (len(totals.file_results) > 1)
    parts.append(wording.length_text(rules.judged_counts(totals.total).length, rules.settings))
    if sample := totals.excerpt_draw:
        minutes = Message("A sample of {amount:g} min from each file (seed {seed})")
        percent = Message("A sample of {amount:g}% from each file (seed {seed})")
        text = minutes if sample.unit == "minutes" else percent
        parts.append(tr(text.template, amount=sample.amount, seed=sample.seed))
    return " · ".join(filter(None, [*parts, passing_text(totals) * (len(totals.file_results) > 1)]))


def unchecked_text(totals: Totals) -> str:
    """Return text that lists what was not scored or not reviewed."""
    left_out = Counter(file_status(file_result).text for file_result in totals.file_results if not file_result.summary)
    parts = [f"{status} {count:,}" for status, count in left_out.items()]
    if (coverage := totals.total.coverage) and coverage.share is not None and coverage.share < 1:
        parts.append(tr("The {share} of the text outside the excerpts", share=wording.percent(1 - coverage.share)))
    if not totals.verdicts and totals.total.cp.errors:
        parts.append(tr("Whether the reference itself is right: no error has a verdict"))
    elif unjudged := (totals.finding_count or 0) - totals.verdicts.total():
        parts.append(tr("Errors without a verdict, which count as errors: {count:,}", count=unjudged))
    return " · ".join(parts) or tr("Nothing was left out")


def verdicts_text(verdicts: Mapping[Verdict, int], errors: int | None) -> str:
    """Return text that says how many errors have each verdict."""
    counts = " · ".join(f"{name} {verdicts[key]:,}" for key, name in VERDICT_NAMES.items() if verdicts.get(key))
    if errors is None or not counts:
        return counts
    return tr(
        "{judged:,} of {errors:,} errors judged: {counts}", judged=sum(verdicts.values()), errors=errors, counts=counts
    )


def rounds_text(totals: Totals) -> str:
    """Return text that says how the rate and the errors changed since the previous round."""
    if (previous := totals.previous) is None:
        return ""
    metric = leading_metric(totals.rules, totals.summary)
    redone = [summary.metrics for summary in totals.summaries if summary.previous]
    now = sum(redone[1:], redone[0])
    before, after = (wording.percent(getattr(metrics, metric.key).rate) for metrics in (previous.metrics, now))
    parts = [tr("Files: {count:,}", count=len(redone))] * (len(totals.file_results) > 1)
    parts.append(f"{metric.label(totals.rules.settings)} {before} → {after}")
    changes = {"fixed": previous.fixed, "remaining": previous.remaining, "introduced": previous.introduced}
    return " · ".join([*parts, tr("Errors fixed {fixed:,} · remaining {remaining:,} · new {introduced:,}", **changes)])


def alerts_summary(totals: Totals) -> str:
    """Return text that lists the alerts and, for several files, how many files have each."""
    counts = Counter(alert for file_result in totals.file_results for alert in alert_keys(file_result))
    alerts = [(name, counts[key]) for key, name in ALERT_NAMES.items() if counts[key]]
    if len(totals.file_results) == 1:
        return " · ".join(str(name) for name, _ in alerts)
    return " · ".join(tr("{mark} (files: {count:,})", mark=name, count=count) for name, count in alerts)
