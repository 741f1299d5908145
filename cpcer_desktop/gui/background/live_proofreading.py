"""Work out in the scoring process what the proofreading view shows: the transcript, its findings and its word times."""

from typing import NamedTuple

from cpcer_desktop.gui.background.live_scoring import inspect_cached
from cpcer_desktop.project.inspection import Inspection
from cpcer_desktop.project.scoring_job import ScoringJob
from cpcer_desktop.review.draft import Line, Position
from cpcer_desktop.review.findings import Finding, TextRange
from cpcer_desktop.review.proofreading import TimedWord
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
        keys = [(f.kind, f.hypothesis, f.suggestion, f.suggested_speaker) for f in (self.finding, other.finding)]
        return keys[0] == keys[1] and self.words == other.words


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
    findings = sorted((_placed(finding, inspection) for finding in inspection.findings), key=lambda item: item.start)
    return ProofreadDetails(inspection.text.delivered, job.proofreading.edits, findings, inspection.timeline.words)


def _placed(finding: Finding, inspection: Inspection) -> PlacedFinding:
    assert inspection.text
    corrected, timeline, place = inspection.text.corrected, inspection.timeline, finding.place or TextRange(0, 0, 0)
    start = corrected.position(place.utterance, place.start)
    end = max(corrected.position(place.utterance, place.end, is_end=True), start)
    first, last = timeline.time_at(corrected.draft, start), timeline.time_at(corrected.draft, end, is_end=end > start)
    if finding.start is not None and (first is None or finding.time_basis == "word"):
        first, last = finding.start, finding.end
    seconds = None if first is None else (first, max(last or first, first))
    return PlacedFinding(finding, start, end, corrected.draft.text_between(start, end), seconds)
