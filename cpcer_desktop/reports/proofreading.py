"""Word the state of a proofread transcript or delivery, for the window, the terminal and the reports."""

from math import floor
from typing import NamedTuple

from cpcer_desktop.i18n import tr
from cpcer_desktop.project.proofread_text import ListedChange
from cpcer_desktop.project.rules import Rules
from cpcer_desktop.reports.content import JsonData
from cpcer_desktop.reports.wording import clock_text
from cpcer_desktop.review.draft import Change
from cpcer_desktop.review.proofreading import ProofreadProgress
from cpcer_desktop.scoring.counts import Counts


class AccuracyFigure(NamedTuple):
    """The accuracy that may be claimed, under a title and with a note that say what it rests on."""

    title: str
    value: str
    basis: str

    def __str__(self) -> str:
        return f"{self.title} {self.value} ({self.basis})"


def accuracy_figure(progress: ProofreadProgress | None, rules: Rules) -> AccuracyFigure:
    """Return the accuracy over what was heard or, where that would mislead, the highest that is still possible."""
    if progress is None or not progress.is_started:
        return AccuracyFigure(tr("Accuracy"), "–", tr("Listen, and correct what is wrong"))
    whole, heard = rules.judged_counts(progress.whole), rules.judged_counts(progress.heard)
    if progress.is_complete:
        return AccuracyFigure(
            tr("Accuracy"), _accuracy_text(whole), f"{tr('All of it')} · {_errors_text(whole, rules)}"
        )
    if progress.has_estimate:
        basis = f"{tr('Of what was heard')} · {_errors_text(heard, rules)}"
        return AccuracyFigure(tr("Accuracy"), _accuracy_text(heard), basis)
    reason = tr("Doubtful places were picked out") if progress.is_selective else tr("Not all of it is checked")
    return AccuracyFigure(tr("Accuracy at most"), _accuracy_text(whole), f"{_errors_text(whole, rules)} · {reason}")


def accuracy_cell(progress: ProofreadProgress, rules: Rules) -> str:
    """Return the accuracy for a table, with a few words on its basis unless all was heard."""
    value = accuracy_figure(progress, rules).value
    if progress.is_complete:
        return value
    return tr("{value} so far", value=value) if progress.has_estimate else tr("at most {value}", value=value)


def _accuracy_text(counts: Counts) -> str:
    """Round down, so that a file with an error never shows 100% and one just under its limit never shows the limit."""
    if not counts.length:
        return "–"
    return f"{floor(max(counts.length - counts.errors, 0) * 1000 / counts.length) / 10:.1f}%"


def _errors_text(counts: Counts, rules: Rules) -> str:
    if rules.settings.unit == "word":
        return tr("errors in {length:,} words: {errors:,}", errors=counts.errors, length=counts.length)
    return tr("errors in {length:,} characters: {errors:,}", errors=counts.errors, length=counts.length)


def heard_text(seconds: float, duration: float) -> str:
    return tr("Heard {heard} / {duration}", heard=clock_text(seconds), duration=clock_text(duration))


def progress_line(progress: ProofreadProgress, rules: Rules) -> str:
    """Return the accuracy, how much was heard and the number of corrections as one line."""
    heard = [heard_text(progress.heard_seconds, progress.duration)] if progress.duration else []
    corrections = tr("Corrected {count:,}", count=progress.corrections)
    return " · ".join([str(accuracy_figure(progress, rules)), *heard, corrections])


def change_text(change: Change) -> str:
    if change.kind == "split":
        return tr("A new turn begins here")
    if change.kind == "join":
        return tr("Joined to the turn above")
    if change.kind == "speaker" or (change.typed and change.right):
        return f"{change.typed or '?'} → {change.right or '?'}"
    return f"+ {change.right}" if change.right else f"− {change.typed}"


def progress_data(progress: ProofreadProgress | None, rules: Rules) -> JsonData:
    """Return the JSON key `proofreading`, or nothing if no proofreading was done.

    `accuracy` is over what was heard, and is `None` where only doubtful places were.
    """
    if progress is None or not progress.is_started:
        return {}
    whole, heard = rules.judged_counts(progress.whole), rules.judged_counts(progress.heard)
    data = {
        "complete": progress.is_complete,
        "heard_seconds": round(progress.heard_seconds, 2),
        "duration": round(progress.duration, 2) or None,
        "accuracy": 1 - heard.rate if progress.has_estimate and heard.rate is not None else None,
        "highest_accuracy": None if whole.rate is None else 1 - whole.rate,
        "errors": whole.errors,
        "length": whole.length,
        "heard_errors": heard.errors,
        "heard_length": heard.length,
    }
    return {"proofreading": data}


def correction_data(listed: ListedChange, with_text: bool) -> JsonData:
    change = listed.change
    return {
        "kind": change.kind,
        "category": change.category,
        "line": listed.line,
        "start": None if listed.seconds is None else round(listed.seconds, 3),
        "speaker": change.speaker if with_text else None,
        "typed": change.typed if with_text else None,
        "right": change.right if with_text else None,
        "note": change.note or None if with_text else None,
    }
