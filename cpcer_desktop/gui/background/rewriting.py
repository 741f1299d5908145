"""Changes to a pair's texts, written in the format that each came in."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cpcer_desktop.core.correction import Correction
from cpcer_desktop.core.problems import InputError, Side
from cpcer_desktop.core.review import correcting
from cpcer_desktop.core.review.errors import ListedError
from cpcer_desktop.core.review.verdicts import Verdict
from cpcer_desktop.formats import editing, read_source
from cpcer_desktop.gui.background.live import inspect
from cpcer_desktop.i18n import Message
from cpcer_desktop.work.corrected import CorrectedFile, Version, corrected_file
from cpcer_desktop.work.job import Job


class Converted(NamedTuple):
    """The changed transcript as TXT, and the reason why its own format cannot hold the change.

    `uncorrected` is the transcript before any of the user's corrections, also as TXT.
    """

    text: str
    reason: Message
    uncorrected: str


Texts = Mapping[Side, str | Converted]


class Wording(NamedTuple):
    """What one side has at an error, or should have."""

    text: str
    speaker: str | None


def replaced(side: Side, old: str, new: str, job: Job) -> tuple[Texts, int]:
    source, options = job.side(side).current_source(), job.read_options(side)
    try:
        text, count = editing.replace_words(source, options, old, new)
    except InputError as error:
        corrections = editing.replacements(read_source(source, options), old, new)
        return {side: _converted(error, job, side, corrections)}, len(corrections)
    return {side: text}, count


def renamed(side: Side, old: str, new: str, job: Job) -> Texts:
    source, options = job.side(side).current_source(), job.read_options(side)
    try:
        return {side: editing.rename_speaker(source, options, old, new)}
    except InputError as error:
        return {side: _converted(error, job, side, editing.renamings(read_source(source, options), old, new))}


def taken(side: Side, errors: Sequence[ListedError], job: Job) -> Texts:
    """That side takes the other's words, or its speaker."""
    inspection, found = inspect(job), [_found_again(error, job) for error in errors]
    if len(found) == 1:
        corrections = correcting.taking(inspection.score, found[0], side, inspection.errors)
    else:
        verdict: Verdict = "reference" if side == "ref" else "wrong"
        verdicts = {error.id: verdict for error in found}
        corrections = correcting.corrections(inspection.score, inspection.errors, verdicts, side)
    return {side: _rewritten(job, side, corrections)}


def retyped(wordings: Mapping[Side, Wording], error: ListedError, job: Job) -> Texts:
    score, error = inspect(job).score, _found_again(error, job)
    texts = {}
    for side, (text, speaker) in wordings.items():
        corrections = correcting.retyped(score, error, side, text, speaker)
        texts[side] = _rewritten(job, side, corrections)
    return texts


def _rewritten(job: Job, side: Side, corrections: Sequence[Correction]) -> str | Converted:
    try:
        return editing.rewrite(job.side(side).current_source(), job.read_options(side), corrections)
    except InputError as error:
        return _converted(error, job, side, corrections)


def _converted(error: InputError, job: Job, side: Side, corrections: Sequence[Correction]) -> Converted:
    given = job.side(side)
    if error.code != "not_writable" or given.recording or given.column:
        raise error
    source, options = given.current_source(), job.read_options(side)
    text = editing.corrected_txt(source, options, corrections)
    try:
        before = editing.corrected_txt(replace(source, text=given.text_before_corrections or source.text), options, [])
    except InputError:  # Earlier edits were what made the text readable.
        before = editing.corrected_txt(source, options, [])
    return Converted(text, error.text, before)


def _found_again(error: ListedError, job: Job) -> ListedError:
    """A correction made a moment ago may have changed its id, but not its surroundings in the other text."""
    errors = inspect(job).errors
    found = [own for own in errors if own.id == error.id] or [
        own for own in errors if own.likeness == error.likeness and set(own.neighbours) & set(error.neighbours)
    ]
    if len(found) != 1:
        raise InputError("error_gone", Message("That error is no longer there, so nothing was changed."))
    return found[0]


def corrected(version: Version, job: Job) -> CorrectedFile:
    return corrected_file([inspect(job)], version)
