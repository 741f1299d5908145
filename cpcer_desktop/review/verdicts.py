"""Define the verdicts that a reviewer can give a finding, and calculate the reviewed score from them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpcer_desktop.i18n import Message
from cpcer_desktop.review.categories import Category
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

Effect = Literal["counts", "corrects_reference", "dismisses", "drops_words", "postpones"]


class VerdictInfo(NamedTuple):
    """One verdict: how it is shown, the key that gives it in the window and in a table, and what it does."""

    key: Verdict
    label: Message
    help: Message
    tone: Literal["muted", "good", "warning", "error"]
    shortcut: str
    effect: Effect


_TABLE = (
    VerdictInfo(
        "wrong", Message("Real error"), Message("The hypothesis is wrong. The error counts."), "error", "1", "counts"
    ),
    VerdictInfo(
        "reference",
        Message("Reference is wrong"),
        Message("The reference is wrong. The reviewed score takes the hypothesis’s words."),
        "good",
        "2",
        "corrects_reference",
    ),
    VerdictInfo(
        "accept",
        Message("Acceptable"),
        Message("Either will do. The error no longer counts."),
        "good",
        "3",
        "dismisses",
    ),
    VerdictInfo(
        "inaudible",
        Message("Inaudible"),
        Message("Nobody can tell. Both sides lose these words."),
        "muted",
        "4",
        "drops_words",
    ),
    VerdictInfo(
        "hold", Message("On hold"), Message("Decide later. Until then the error counts."), "warning", "5", "postpones"
    ),
)
VERDICTS = {verdict.key: verdict for verdict in _TABLE}
VERDICT_NAMES = {verdict.key: verdict.label for verdict in _TABLE}


class Decision(NamedTuple):
    """A reviewer's verdict and note on one finding. `anchors` recover it if the finding's id changes.

    `category` is set only if the reviewer chose another than the one that the finding's shape suggests.
    """

    verdict: Verdict | None = None
    note: str = ""
    anchors: str = ""
    category: Category | None = None


NO_DECISION = Decision()


def ids_with_effect(verdicts: Verdicts, *effects: Effect) -> set[str]:
    wanted = {verdict.key for verdict in _TABLE if verdict.effect in effects}
    return {id_ for id_, verdict in verdicts.items() if verdict in wanted}


def reviewed_score(
    score: Score, findings: "Sequence[Finding]", verdicts: Verdicts, scorer: Scorer | None = None
) -> Score:
    """Return the ordinary score of both sides' reviewed copies. `findings` are all the score's errors."""
    if ids_with_effect(verdicts, "corrects_reference", "dismisses", "drops_words").isdisjoint(
        [finding.id for finding in findings]
    ):
        return score
    copies = (reviewed_copy(score, findings, verdicts, side) for side in SIDES)
    return (scorer or Scorer()).score_copies(score, *copies)


def reviewed_copy(score: Score, findings: "Sequence[Finding]", verdicts: Verdicts, side: Side) -> list[Utterance]:
    """Return one side's utterances, changed so that only the errors that the verdicts uphold remain."""
    # These are imported late, since every run needs this module and few have a verdict.
    from cpcer_desktop.review.edit_planner import EditPlanner
    from cpcer_desktop.review.text_edits import apply_edits

    actions = edit_actions_for(verdicts, side)
    if not (actions.taken or actions.dropped):
        return list((score.alignments.reference if side == "ref" else score.alignments.hypothesis).utterances)
    planner = EditPlanner(score, findings, side, actions)
    return apply_edits(planner.text_map, planner.edits())


def edit_actions_for(verdicts: Verdicts, side: Side) -> "EditActions":
    """Translate verdicts into what must be done on one side."""
    from cpcer_desktop.review.edit_planner import EditActions

    reference_wrong, accepted = ids_with_effect(verdicts, "corrects_reference"), ids_with_effect(verdicts, "dismisses")
    taken, ceded = (reference_wrong, accepted) if side == "ref" else (accepted, reference_wrong)
    return EditActions(
        taken, ceded, ids_with_effect(verdicts, "drops_words"), ceded | ids_with_effect(verdicts, "counts")
    )
