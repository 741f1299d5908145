"""Define the verdicts that a reviewer can give a finding, and calculate the reviewed score from them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from cpcer_desktop.i18n import Message
from cpcer_desktop.scoring.problems import SIDES, Side
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.scorer import Scorer
from cpcer_desktop.scoring.transcript import Utterance

if TYPE_CHECKING:
    from cpcer_desktop.review.edit_planner import EditActions
    from cpcer_desktop.review.findings import Finding

Verdict = Literal["wrong", "reference", "accept", "inaudible", "hold"]
Verdicts = Mapping[str, Verdict]
"""The verdicts by finding id. An id that no finding has changes nothing."""

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
VERDICT_NAMES: dict[Verdict, Message] = {
    "wrong": Message("Real error"),
    "reference": Message("Reference is wrong"),
    "accept": Message("Acceptable"),
    "inaudible": Message("Inaudible"),
    "hold": Message("On hold"),
}


class Decision(NamedTuple):
    """A reviewer's verdict and note on one finding. `anchors` recover it if the finding's id changes."""

    verdict: Verdict | None = None
    note: str = ""
    anchors: str = ""


NO_DECISION = Decision()


def ids_with_verdict(verdicts: Verdicts, *wanted: Verdict) -> set[str]:
    return {id_ for id_, verdict in verdicts.items() if verdict in wanted}


def reviewed_score(
    score: Score, errors: "Sequence[Finding]", verdicts: Verdicts, scorer: Scorer | None = None
) -> Score:
    """Return the ordinary score of both sides' reviewed copies. `errors` is the score's whole findings list."""
    if ids_with_verdict(verdicts, "reference", "accept", "inaudible").isdisjoint([error.id for error in errors]):
        return score
    copies = (reviewed_copy(score, errors, verdicts, side) for side in SIDES)
    return (scorer or Scorer()).score_copies(score, *copies)


def reviewed_copy(score: Score, errors: "Sequence[Finding]", verdicts: Verdicts, side: Side) -> list[Utterance]:
    """Return one side's utterances, changed so that only the errors that the verdicts uphold remain."""
    # These are imported late, since every run needs this module and few have a verdict.
    from cpcer_desktop.review.edit_planner import EditPlanner
    from cpcer_desktop.review.text_edits import apply_edits

    actions = edit_actions_for(verdicts, side)
    if not (actions.taken or actions.dropped):
        return list((score.alignments.reference if side == "ref" else score.alignments.hypothesis).utterances)
    planner = EditPlanner(score, errors, side, actions)
    return apply_edits(planner.text_map, planner.edits())


def edit_actions_for(verdicts: Verdicts, side: Side) -> "EditActions":
    """Translate verdicts into what must be done on one side."""
    from cpcer_desktop.review.edit_planner import EditActions

    reference_wrong, accepted = ids_with_verdict(verdicts, "reference"), ids_with_verdict(verdicts, "accept")
    taken, ceded = (reference_wrong, accepted) if side == "ref" else (accepted, reference_wrong)
    return EditActions(
        taken, ceded, ids_with_verdict(verdicts, "inaudible"), ceded | ids_with_verdict(verdicts, "wrong")
    )
