"""Notice that the reference and the hypothesis were given the wrong way round, and swap them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from cpcer_desktop.i18n import Message
from cpcer_desktop.project.file_names import look_swapped
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.scoring.problems import SIDES, Notice

if TYPE_CHECKING:
    from cpcer_desktop.project.pair import Pair

SWAPPED_FILES = "swapped_files"


def swapped_files_notices(job: ScoringJob) -> tuple[Notice, ...]:
    """Return a notice if the names of a job's files say that each belongs on the other side."""
    reference, hypothesis = job.reference.path, job.hypothesis.path
    if not (reference and hypothesis and look_swapped(reference, hypothesis)):
        return ()
    text = Message(
        "By their names, the sides seem to be swapped: “{reference}” is used as the reference for “{hypothesis}”.",
        reference=f"{reference.parent.name}/{reference.name}" if reference.name == hypothesis.name else reference.name,
        hypothesis=f"{hypothesis.parent.name}/{hypothesis.name}"
        if reference.name == hypothesis.name
        else hypothesis.name,
    )
    return (Notice(SWAPPED_FILES, text),)


def can_swap_sides(pair: "Pair") -> bool:
    """Return whether a pair has texts to swap. Earlier rounds and proofreading tie the hypothesis to its side."""
    is_tied = pair.match or pair.earlier or pair.proofreading.is_started
    return not (is_tied or (pair.ref.is_blank and pair.hyp.is_blank))


def swap_sides(pair: "Pair") -> None:
    """Swap a pair's transcripts as one undo step, each with its edits, name, lock and way of being read."""
    reference, hypothesis, rules, about, listening = pair.ref, pair.hyp, pair.shared.rules, pair.about, pair.listening
    with pair.history.step():
        for side, pair_side in zip(SIDES, (hypothesis, reference), strict=True):
            pair.lock(side, False)
            pair.open(side, pair_side)
        if len(rules.no_speakers) == 1:
            pair.amend_rules(replace(rules, no_speakers=frozenset(SIDES) - rules.no_speakers))
        if about.reference_name or about.hypothesis_name:
            pair.set_metadata(reference_name=about.hypothesis_name, hypothesis_name=about.reference_name)
        if listening.sync_points:
            points = tuple(point._replace(axis=1 - point.axis) for point in listening.sync_points)
            pair.set_listening(replace(listening, sync_points=points))
