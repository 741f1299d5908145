"""Work out in the scoring process what the proofreading view shows: the transcript, its findings and its word times."""

from collections.abc import Iterable
from typing import NamedTuple

from cpcer_desktop.gui.background.live_scoring import inspect_cached
from cpcer_desktop.project.inspection import Inspection
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.draft import Draft, Line, Position
from cpcer_desktop.review.findings import Finding, TextRange
from cpcer_desktop.review.proofreading import TimedWord
from cpcer_desktop.review.suggestions import suggestion_key
from cpcer_desktop.scoring.problems import InputError
from cpcer_desktop.scoring.transcript import Transcript


class PlacedFinding(NamedTuple):
    """A finding with its range in a draft, the words that stood there, and when the recording has them."""

    finding: Finding
    start: Position
    end: Position
    words: str
    seconds: tuple[float, float] | None

    @property
    def can_be_taken(self) -> bool:
        return self.finding.suggestion is not None or self.finding.suggested_speaker is not None

    def is_like(self, other: "PlacedFinding") -> bool:
        """Tell whether both can be corrected in one step. What the model heard holds for one place only."""
        key = suggestion_key(self.finding)
        return key is not None and key == suggestion_key(other.finding)


def with_suggestions(draft: Draft, findings: Iterable[PlacedFinding]) -> Draft:
    """Return the draft with the suggestions of findings whose ranges are those of this draft."""
    # From the end, so that each replacement leaves the earlier positions as they are.
    for finding, start, end, *_ in sorted(findings, key=lambda item: (item.start, item.end), reverse=True):
        if finding.suggested_speaker:
            draft = draft.assign(start.line, finding.suggested_speaker)
        else:
            draft = draft.replace(start, end, finding.suggestion or "")
    return draft


class ProofreadDetails(NamedTuple):
    """The delivered transcript, and the findings and word times of the draft that `edits` make of it."""

    transcript: Transcript
    edits: tuple[Line, ...]
    findings: list[PlacedFinding]
    words: list[TimedWord]


def compute_proofread_details(job: ScoringJob) -> ProofreadDetails | None:
    """Return the details, or `None` if the pair has got a reference or become unreadable since they were asked for."""
    try:
        inspection = inspect_cached(job) if job.can_proofread else None
    except InputError:
        return None
    if inspection is None or inspection.text is None:
        return None
    findings = sorted(
        (place_finding(finding, inspection) for finding in inspection.findings), key=lambda item: item.start
    )
    return ProofreadDetails(inspection.text.delivered, job.proofreading.edits, findings, inspection.timeline.words)


def place_finding(finding: Finding, inspection: Inspection) -> PlacedFinding:
    """Return a finding of a transcript without a reference, with its range in the inspection's draft."""
    assert inspection.text
    corrected, place = inspection.text.corrected, finding.place or TextRange(0, 0, 0)
    start = corrected.position(place.utterance, place.start)
    end = max(corrected.position(place.utterance, place.end, is_end=True), start)
    seconds = None if finding.start is None else (finding.start, max(finding.end or 0.0, finding.start))
    return PlacedFinding(finding, start, end, corrected.draft.text_between(start, end), seconds)
