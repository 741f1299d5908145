"""Background tasks that apply corrections to a pair's texts, each in the format that it came in.

A wrong word splits a wrongly attributed turn into several speaker errors. Correcting the word joins them, so their
verdict is carried over to the joined error.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cpcer_desktop.formats import read_source
from cpcer_desktop.formats.writers import source_editor
from cpcer_desktop.gui.background.live_scoring import inspect_cached
from cpcer_desktop.i18n import Message
from cpcer_desktop.project.corrected_files import CorrectedFile, CorrectedVersion, corrected_file, undecided_count
from cpcer_desktop.project.inspection import Inspection
from cpcer_desktop.project.pair_side import PairSide
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review import corrections as correcting
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.identity import anchors_of, decisions_of_joined_turns, find_again
from cpcer_desktop.review.suggestions import corrections_from_suggestions
from cpcer_desktop.review.typed_words import Revision, TypedWords
from cpcer_desktop.review.verdicts import Decision, Verdict
from cpcer_desktop.review.written_text import text_maps
from cpcer_desktop.scoring.problems import SIDES, InputError, Side
from cpcer_desktop.scoring.tokens import Span
from cpcer_desktop.scoring.transcript import Correction


class PlainTextConversion(NamedTuple):
    """The changed transcript as TXT, and the reason why its own format cannot hold the change.

    `uncorrected` is the transcript before any of the user's corrections, also as TXT.
    """

    text: str
    reason: Message
    uncorrected: str


EditedTexts = Mapping[Side, str | PlainTextConversion]


class SideWording(NamedTuple):
    """The words and speaker that one side has at an error, or should have."""

    text: str
    speaker: str | None


def replace_in_speech(side: Side, old: str, new: str, job: ScoringJob) -> tuple[EditedTexts, int]:
    """Replace words in one side's speech, and return the new text with the number of replacements."""
    source, options = job.side(side).current_source(), job.read_options(side)
    try:
        text, count = source_editor.replace_words(source, options, old, new)
    except InputError as error:
        corrections = source_editor.replacement_corrections(read_source(source, options), old, new)
        return {side: _convert_to_plain_text(error, job, side, corrections)}, len(corrections)
    return {side: text}, count


def rename_speaker_in_side(side: Side, old: str, new: str, job: ScoringJob) -> EditedTexts:
    """Rename a speaker throughout one side, and return the new text."""
    source, options = job.side(side).current_source(), job.read_options(side)
    try:
        return {side: source_editor.rename_speaker(source, options, old, new)}
    except InputError as error:
        return {
            side: _convert_to_plain_text(
                error, job, side, source_editor.renaming_corrections(read_source(source, options), old, new)
            )
        }


def copy_from_other_side(side: Side, errors: Sequence[Finding], job: ScoringJob) -> EditedTexts:
    """Give `side` the other side's words or speaker at each of these errors, and return the new text."""
    inspection = inspect_cached(job)
    current_errors = [_find_current_error(error, inspection.findings) for error in errors]
    if len(current_errors) == 1:
        corrections = correcting.corrections_to_match_other_side(
            inspection.score, current_errors[0], side, inspection.errors
        )
    else:
        verdict: Verdict = "reference" if side == "ref" else "wrong"
        verdicts = {error.id: verdict for error in current_errors}
        corrections = correcting.corrections_from_verdicts(inspection.score, inspection.errors, verdicts, side)
    return {side: _apply_corrections(job, side, corrections)}


def take_suggestions(findings: Sequence[Finding], job: ScoringJob) -> EditedTexts:
    """Correct the hypothesis as these findings of the checks suggest, and return the new text."""
    inspection = inspect_cached(job)
    current = [_find_current_error(finding, inspection.findings) for finding in findings]
    corrections = corrections_from_suggestions(inspection.review_list.context.transcript, current)
    return {"hyp": _apply_corrections(job, "hyp", list(corrections))}


def retype_error(wordings: Mapping[Side, SideWording], error: Finding, job: ScoringJob) -> EditedTexts:
    """Put the typed words and speakers in place of an error, and return the new texts."""
    score, error = inspect_cached(job).score, _find_current_error(error, inspect_cached(job).findings)
    texts = {}
    for side, (text, speaker) in wordings.items():
        corrections = correcting.corrections_from_typed_text(score, error, side, text, speaker)
        texts[side] = _apply_corrections(job, side, corrections)
    return texts


def _apply_corrections(job: ScoringJob, side: Side, corrections: Sequence[Correction]) -> str | PlainTextConversion:
    try:
        return source_editor.apply_corrections(job.side(side).current_source(), job.read_options(side), corrections)
    except InputError as error:
        return _convert_to_plain_text(error, job, side, corrections)


def _convert_to_plain_text(
    error: InputError, job: ScoringJob, side: Side, corrections: Sequence[Correction]
) -> PlainTextConversion:
    """Return the corrected side as plain text, or raise `error` again if a conversion would not help."""
    pair_side = job.side(side)
    if error.code != "not_writable" or pair_side.recording or pair_side.column:
        raise error
    source, options = pair_side.current_source(), job.read_options(side)
    text = source_editor.corrected_txt(source, options, corrections)
    try:
        before = source_editor.corrected_txt(
            replace(source, text=pair_side.text_before_corrections or source.text), options, []
        )
    except InputError:  # Earlier edits were what made the text readable.
        before = source_editor.corrected_txt(source, options, [])
    return PlainTextConversion(text, error.text, before)


def _find_current_error(error: Finding, findings: Sequence[Finding]) -> Finding:
    """Return the error as the current `findings` have it, or raise `InputError` if it is gone."""
    if (current := find_again(error, findings)) is None:
        raise InputError("error_gone", Message("That error is no longer there, so nothing was changed."))
    return current


def build_corrected_file(version: CorrectedVersion, job: ScoringJob) -> tuple[CorrectedFile, int]:
    """Return one version of the transcript with the verdicts applied, and how many differences are undecided."""
    inspection = inspect_cached(job)
    return corrected_file([inspection], version), undecided_count(inspection)


class CorrectionResult(NamedTuple):
    """The corrected texts, the decisions carried over to their new errors, and the old ids to forget."""

    texts: EditedTexts
    decisions: dict[str, Decision]
    replaced_ids: set[str]


def correct_keeping_verdicts(
    correct: Callable[[ScoringJob], EditedTexts], ref_span: Span, job: ScoringJob, *, settles: bool = False
) -> CorrectionResult:
    """Apply a correction, and carry verdicts over to the speaker errors that it joins.

    `ref_span` is the range of reference tokens at the correction. If it `settles` two versions, the side that was
    typed into is right wherever the typed words differ from the other side's.
    """
    carried, before = CorrectionResult(correct(job), {}, set()), inspect_cached(job)
    if not settles and not any(error.kind == "speaker" and error.id in before.matched.keys for error in before.errors):
        return carried
    try:
        after = inspect_cached(_job_with_texts(job, carried.texts))
    except InputError:  # The pane reports the error once it has the new text.
        return carried
    growth = after.score.plain.length - before.score.plain.length
    decisions, replaced_ids = decisions_of_joined_turns(
        (before.review_list, before.matched), (after.review_list, after.matched), job.decisions, ref_span, growth
    )
    if settles and len(carried.texts) == 1:
        decisions |= _decisions_for_typed_words(before, after, *carried.texts)
    return CorrectionResult(carried.texts, decisions, replaced_ids)


def _decisions_for_typed_words(before: Inspection, after: Inspection, side: Side) -> dict[str, Decision]:
    def wording(finding: Finding) -> object:
        return finding.equality_key, finding.reference_line

    axis, known = SIDES.index(side), set(map(wording, before.findings))
    revision = Revision(*(inspection.reads[axis].transcript.in_scoring_order() for inspection in (before, after)))
    typed = TypedWords(text_maps(after.score)[axis], revision)
    return {
        finding.id: Decision("reference" if axis else "wrong", anchors=anchors_of(after.review_list.index, finding.id))
        for finding in after.findings
        if finding.has_counterpart and wording(finding) not in known and typed.touches(finding, axis)
    }


def _job_with_texts(job: ScoringJob, texts: EditedTexts) -> ScoringJob:
    sides = {
        side: PairSide(edited=text.text)
        if isinstance(text, PlainTextConversion)
        else replace(job.side(side), edited=text)
        for side, text in texts.items()
    }
    return replace(job, reference=sides.get("ref", job.reference), hypothesis=sides.get("hyp", job.hypothesis))
