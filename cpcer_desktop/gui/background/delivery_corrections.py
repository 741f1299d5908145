"""Work out in the background how the files of a delivery read once one kind of suggestion is taken everywhere."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from cpcer_desktop.formats.writers import source_editor
from cpcer_desktop.gui.background.live_proofreading import place_finding, with_suggestions
from cpcer_desktop.project.batch_scoring import inspect_job
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.draft import Line
from cpcer_desktop.review.suggestions import SuggestionKey, corrections_from_suggestions, suggestion_key
from cpcer_desktop.review.verdicts import ids_with_effect
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.tasks.processes import send_progress
from cpcer_desktop.tasks.workers import run_in_workers


class FileCorrection(NamedTuple):
    """The number of places corrected in a file, and its new text or, if it has no reference, its corrected lines."""

    places: int
    corrected: str | tuple[Line, ...]


def plan_corrections(key: SuggestionKey, jobs: Sequence[ScoringJob]) -> dict[int, FileCorrection | InputError]:
    """Return by job index the correction of each file that has such a finding, or why it cannot be made."""
    planned = {}
    for done, (index, correction) in enumerate(run_in_workers(partial(_plan, key), jobs), 1):
        send_progress(done / len(jobs))
        if correction is not None:
            planned[index] = correction
    return dict(sorted(planned.items()))


def _plan(key: SuggestionKey, job: ScoringJob) -> FileCorrection | None:
    inspection = inspect_job(job)
    dismissed = ids_with_effect(inspection.verdicts, "dismisses")
    checked = inspection.review_list.checked
    findings = [finding for finding in checked if suggestion_key(finding) == key and finding.id not in dismissed]
    if not findings:
        return None
    if inspection.text:
        draft = with_suggestions(inspection.text.draft, [place_finding(finding, inspection) for finding in findings])
        return FileCorrection(len(findings), draft.edits)
    corrections = list(corrections_from_suggestions(inspection.review_list.context.transcript, findings))
    text = source_editor.apply_corrections(inspection.reads[1].source, job.read_options("hyp"), corrections)
    return FileCorrection(len(findings), text)
