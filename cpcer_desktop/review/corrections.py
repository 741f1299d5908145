"""Turn verdicts and typed text into corrections to the transcripts themselves.

Every list of corrections is in text order and has no overlaps.
"""

from collections.abc import Sequence

from cpcer_desktop.i18n import tr
from cpcer_desktop.review.edit_planner import EditActions, EditPlanner
from cpcer_desktop.review.findings import Finding
from cpcer_desktop.review.review_list import list_errors
from cpcer_desktop.review.text_edits import NO_UTTERANCE, TextEdit
from cpcer_desktop.review.typed_words import Revision, TypedWords, unscored_edits
from cpcer_desktop.review.unscored_differences import rewriting
from cpcer_desktop.review.verdicts import Verdict, Verdicts, edit_actions_for, ids_with_effect
from cpcer_desktop.review.written_text import TokenTextMap, text_maps
from cpcer_desktop.scoring.problems import Side
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.transcript import Correction, Utterance

_UNREVISED = Revision(), Revision()


def corrections_from_verdicts(
    score: Score,
    findings: Sequence[Finding],
    verdicts: Verdicts,
    side: Side,
    revisions: tuple[Revision, Revision] = _UNREVISED,
    unscored: Sequence[Finding] | None = None,
) -> list[Correction]:
    """For the corrected transcripts: the hypothesis's `wrong` errors put right, or the reference's own.

    With `revisions`, the side also takes what the user typed into the other. `unscored` has the differences that
    are no errors, if those are being settled too.
    """
    verdicts, as_written, edits = _settle(score, findings, verdicts, side, revisions, unscored)
    taken = ids_with_effect(verdicts, "corrects_reference" if side == "ref" else "counts")
    planner = EditPlanner(
        score, findings, side, EditActions(taken, judged=verdicts.keys() - ids_with_effect(verdicts, "postpones"))
    )
    return _edits_as_corrections(planner.text_map, planner.edits("", as_written, edits))


def final_transcript_corrections(
    score: Score,
    findings: Sequence[Finding],
    verdicts: Verdicts,
    revisions: tuple[Revision, Revision] = _UNREVISED,
    unscored: Sequence[Finding] | None = None,
) -> list[Correction]:
    """Return the corrections that make the reference the final transcript of two transcribers' work.

    Unlike the reviewed copy, it loses nothing unseen: inaudible words are tagged, and those of an unknown speaker stay.
    """
    verdicts, as_written, edits = _settle(score, findings, verdicts, "ref", revisions, unscored)
    actions = edit_actions_for(verdicts, "ref")
    unheard = {finding.id for finding in findings if finding.kind == "text" and finding.id in actions.dropped}
    planner = EditPlanner(score, findings, "ref", actions._replace(dropped=unheard))
    return _edits_as_corrections(planner.text_map, planner.edits(tr("(inaudible)"), as_written, edits))


def count_undecided(
    score: Score, findings: Sequence[Finding], verdicts: Verdicts, revisions: tuple[Revision, Revision]
) -> int:
    """Count the differences that neither a verdict nor the user's typing has decided."""
    typed = [TypedWords(*pair) for pair in zip(text_maps(score), revisions, strict=True)]
    judged = verdicts.keys() - ids_with_effect(verdicts, "postpones")
    return sum(
        finding.id not in judged and not any(words.touches(finding, axis) for axis, words in enumerate(typed))
        for finding in findings
    )


def _settle(
    score: Score,
    findings: Sequence[Finding],
    verdicts: Verdicts,
    side: Side,
    revisions: tuple[Revision, Revision],
    unscored: Sequence[Finding] | None,
) -> tuple[Verdicts, set[str], list[TextEdit]]:
    """Return the verdicts, the errors that are taken exactly as written, and the edits outside errors."""
    verdicts, as_written, edits = _with_typed_words(score, findings, verdicts, side, revisions)
    if unscored is None:
        return verdicts, as_written, edits
    axis = int(side == "hyp")
    taken = ids_with_effect(verdicts, "counts" if axis else "corrects_reference")
    chosen = ids_with_effect(verdicts, "counts", "corrects_reference")
    judged = {finding.id: rewriting(score, finding, axis) for finding in unscored if finding.id in chosen}
    # A verdict is given on the words as they are now, so it overrules what was typed there.
    edits = [e for e in edits if not any(e.start < other.end and other.start < e.end for other in judged.values())]
    return verdicts, as_written | taken, edits + [edit for id_, edit in judged.items() if id_ in taken]


def _with_typed_words(
    score: Score, findings: Sequence[Finding], verdicts: Verdicts, side: Side, revisions: tuple[Revision, Revision]
) -> tuple[Verdicts, set[str], list[TextEdit]]:
    """Return the verdicts with those that typing implies, the errors with typed words, and the edits outside errors.

    Typing decides an error, unless the user typed on both sides or has since judged the typed words wrong.
    """
    axis = int(side == "hyp")
    if not revisions[1 - axis].before:
        return verdicts, set(), []
    typed = [TypedWords(*pair) for pair in zip(text_maps(score), revisions, strict=True)]
    as_typed = {finding.id for finding in findings if typed[1 - axis].touches(finding, 1 - axis)}
    decided = ids_with_effect(verdicts, "counts", "corrects_reference", "drops_words")
    decided |= {finding.id for finding in findings if typed[axis].touches(finding, axis)}
    verdict: Verdict = "wrong" if axis else "reference"
    implied = dict.fromkeys(as_typed - decided, verdict)
    return {**verdicts, **implied}, as_typed, list(unscored_edits(score, findings, axis, typed))


def corrections_to_match_other_side(
    score: Score, finding: Finding, side: Side, findings: Sequence[Finding] | None = None
) -> list[Correction]:
    """Return the corrections that give `side` the other side's words or speaker at one finding.

    Passing all the score's errors as `findings` saves listing them again.
    """
    if finding.kind == "unscored":
        return corrections_from_typed_text(score, finding, side, (finding.hypothesis, finding.reference)[side == "hyp"])
    planner = EditPlanner(score, findings or list_errors(score), side, EditActions({finding.id}))
    return _edits_as_corrections(planner.text_map, planner.edits())


def corrections_from_typed_text(
    score: Score, finding: Finding, side: Side, text: str, speaker: str | None = None
) -> list[Correction]:
    """Return the corrections that replace one side's words of a finding with `text` and, if given, `speaker`."""
    planner = EditPlanner(score, [], side, EditActions())
    if finding.kind == "unscored":
        edit = rewriting(score, finding, int(side == "hyp"), " ".join(text.split()))
        return _edits_as_corrections(planner.text_map, [edit._replace(speaker=speaker)])
    return _edits_as_corrections(
        planner.text_map, planner.edits_for_typed_text(finding, " ".join(text.split()), speaker)
    )


def _edits_as_corrections(side: TokenTextMap, edits: Sequence[TextEdit]) -> list[Correction]:
    made = []
    for index, start, end, text, speaker, id_, *_, turn_times in edits:
        if index == NO_UTTERANCE:
            made.append(Correction(side.utterances[0] if side.utterances else Utterance(""), 0, 0, text, speaker, id_))
        else:
            base = side.utterance_offsets[index]
            made.append(Correction(side.utterances[index], start - base, end - base, text, speaker, id_, *turn_times))
    return made
