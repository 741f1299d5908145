"""What state a file is in, and why it needs a look."""

from typing import NamedTuple

from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.i18n import Message, tr
from cpcer_desktop.reports import wording
from cpcer_desktop.reports.table import Look, Tone
from cpcer_desktop.work.about import About
from cpcer_desktop.work.acceptance import Result
from cpcer_desktop.work.options import OPTIONS
from cpcer_desktop.work.outcome import Outcome, Summary
from cpcer_desktop.work.pairing.keys import file_key

VERDICT_TONES: dict[Verdict, Tone] = {
    "wrong": "error",
    "reference": "accent",
    "accept": "good",
    "inaudible": "muted",
    "hold": "warning",
}
_STATUSES: dict[str, tuple[Message, Tone]] = {
    "scored": (Message("Scored"), "good"),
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
MARK_NAMES = {
    **OPTIONS["fail_on"].choices,
    "unread_structure": Message("Layout in doubt"),
    "unrelated": Message("Another recording?"),
    "excerpt": Message("Only a sample?"),
    "incomplete": Message("Passage missing"),
    "repetition": Message("Repetition"),
}
"""The faults that can fail a file, and the notices that must be seen even when its rate passes."""


class Status(NamedTuple):
    key: str
    text: str
    tone: Tone

    @property
    def look(self) -> Look:
        return Look(self.tone, is_bold=self.tone in ("error", "warning"))


def _status(key: str) -> Status:
    return Status(key, str(_STATUSES[key][0]), _STATUSES[key][1])


def passing_status(result: Result | None) -> Status:
    return _status(result or "scored")


def status_of(outcome: Outcome) -> Status:
    if outcome.summary:
        status = passing_status(outcome.result)
        if not outcome.counted_as_empty:
            return status
        tone: Tone = "error" if status.key == "fail" else "warning"
        return status._replace(text=f"{status.text} · {tr('counted as empty')}", tone=tone)
    if outcome.status == "unchecked":
        return _status("unchecked")
    if outcome.error or outcome.is_pending:
        return _status("unreadable" if outcome.error else "waiting")
    if outcome.job.basis == "conflict":
        return _status("conflict")
    return _status("no_reference" if outcome.job.reference.is_blank else "no_hypothesis")


def marks_of(summary: Summary | None) -> list[str]:
    """Keys of `MARK_NAMES`."""
    if summary is None or not (summary.faults or summary.notices):
        return []
    found = {*summary.faults, *(notice.code for notice in summary.notices)}
    return [key for key in MARK_NAMES if key in found]


def marks_text(summary: Summary | None) -> str:
    return " · ".join([str(MARK_NAMES[key]) for key in marks_of(summary)])


def marks_look(outcome: Outcome) -> Look:
    return Look("error" if set(outcome.reasons) - {"rate"} else "warning")


def pairing_remarks(outcome: Outcome, about: About) -> list[str]:
    """What is to be said of a row, its notices apart."""
    if outcome.error:
        return [wording.problem_text(outcome.error, about)]
    if outcome.job.basis == "conflict":
        return [tr("Several files have this name. Choose the partner or remove the others.")]
    if not outcome.job.is_doubtful:
        return []
    if file_key(outcome.job.reference.name) == file_key(outcome.job.hypothesis.name):
        return [tr("Paired by name, from different folders.")]
    return [tr("Paired by a guess from similar names.")]


def remarks_of(outcome: Outcome, about: About) -> list[str]:
    notices = outcome.summary.notices if outcome.summary else ()
    return [*pairing_remarks(outcome, about), *(wording.problem_text(notice, about) for notice in notices)]
