"""Corrections to the transcripts themselves. Each list is in text order, without overlaps."""

from collections.abc import Sequence

from cpcer_desktop.core.analysis.written import Written, written_sides
from cpcer_desktop.core.correction import Correction
from cpcer_desktop.core.problems import Side
from cpcer_desktop.core.result import Score
from cpcer_desktop.core.review.errors import ListedError, list_errors
from cpcer_desktop.core.review.rewording import NOWHERE, Edit
from cpcer_desktop.core.review.taking import Taker
from cpcer_desktop.core.review.turns import Decisions
from cpcer_desktop.core.review.typed_words import Revision, TypedWords, unscored_edits
from cpcer_desktop.core.review.verdicts import Verdict, Verdicts, decisions_for, ids_with
from cpcer_desktop.core.transcript import Utterance
from cpcer_desktop.i18n import tr

_UNREVISED = Revision(), Revision()


def corrections(
    score: Score,
    errors: Sequence[ListedError],
    verdicts: Verdicts,
    side: Side,
    revisions: tuple[Revision, Revision] = _UNREVISED,
) -> list[Correction]:
    """For the corrected transcripts: the hypothesis's `wrong` errors put right, or the reference's own.

    With `revisions`, the side also takes what the user typed into the other.
    """
    verdicts, as_typed, unscored = _with_typed_words(score, errors, verdicts, side, revisions)
    taken = ids_with(verdicts, "reference" if side == "ref" else "wrong")
    taker = Taker(score, errors, side, Decisions(taken, judged=verdicts.keys() - ids_with(verdicts, "hold")))
    return _corrections(taker.own, taker.edits("", as_typed, unscored))


def settled(
    score: Score, errors: Sequence[ListedError], verdicts: Verdicts, revisions: tuple[Revision, Revision] = _UNREVISED
) -> list[Correction]:
    """What makes the reference the one final transcript of two transcribers' work.

    Unlike the reviewed copy it loses nothing unseen: inaudible words are marked, and those of an unknown speaker stay.
    """
    verdicts, as_typed, unscored = _with_typed_words(score, errors, verdicts, "ref", revisions)
    decisions = decisions_for(verdicts, "ref")
    unheard = {error.id for error in errors if error.kind == "text" and error.id in decisions.dropped}
    taker = Taker(score, errors, "ref", decisions._replace(dropped=unheard))
    return _corrections(taker.own, taker.edits(tr("(inaudible)"), as_typed, unscored))


def _with_typed_words(
    score: Score, errors: Sequence[ListedError], verdicts: Verdicts, side: Side, revisions: tuple[Revision, Revision]
) -> tuple[Verdicts, set[str], list[Edit]]:
    """Return the verdicts with those that typing implies, the errors with typed words, and the edits outside errors.

    Typing decides an error, unless the user typed on both sides or has since judged the typed words wrong.
    """
    axis = int(side == "hyp")
    if not revisions[1 - axis].before:
        return verdicts, set(), []
    typed = [TypedWords(*pair) for pair in zip(written_sides(score), revisions, strict=True)]
    as_typed = {error.id for error in errors if typed[1 - axis].touches(error, 1 - axis)}
    decided = ids_with(verdicts, "wrong", "reference", "inaudible")
    decided |= {error.id for error in errors if typed[axis].touches(error, axis)}
    verdict: Verdict = "wrong" if axis else "reference"
    implied = dict.fromkeys(as_typed - decided, verdict)
    return {**verdicts, **implied}, as_typed, list(unscored_edits(score, errors, axis, typed))


def taking(
    score: Score, error: ListedError, side: Side, errors: Sequence[ListedError] | None = None
) -> list[Correction]:
    """That side takes the other's words or speaker. Passing the score's whole list saves making it again."""
    taker = Taker(score, errors or list_errors(score), side, Decisions({error.id}))
    return _corrections(taker.own, taker.edits())


def retyped(score: Score, error: ListedError, side: Side, text: str, speaker: str | None = None) -> list[Correction]:
    """That side's words of the error, as they are quoted in full, become `text`, and go to `speaker` if given."""
    taker = Taker(score, [], side, Decisions())
    return _corrections(taker.own, taker.retyping(error, " ".join(text.split()), speaker))


def _corrections(side: Written, edits: Sequence[Edit]) -> list[Correction]:
    made = []
    for index, start, end, text, speaker, id_, *_, said in edits:
        if index == NOWHERE:
            made.append(Correction(side.utterances[0] if side.utterances else Utterance(""), 0, 0, text, speaker, id_))
        else:
            base = side.bases[index]
            made.append(Correction(side.utterances[index], start - base, end - base, text, speaker, id_, *said))
    return made
