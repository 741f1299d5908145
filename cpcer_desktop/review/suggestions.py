"""Turn the certain suggestions of checks into corrections."""

from collections.abc import Iterable, Iterator

from cpcer_desktop.review.findings import Finding
from cpcer_desktop.scoring.transcript import Correction, Transcript

SuggestionKey = tuple[str | None, ...]

_CORRECTED_BY_ONE_RULE = ("personal_data", "dual_notation")
"""Findings of these kinds are alike whatever their words: every number is masked, and every pair is put in order."""


def suggestion_key(finding: Finding) -> SuggestionKey | None:
    """Return a key that is equal for findings that can be corrected together, or `None` if nothing is certain."""
    if finding.severity == "hint" or not (finding.suggestion or finding.suggested_speaker):
        return None
    if finding.kind in _CORRECTED_BY_ONE_RULE:
        return (finding.kind,)
    return finding.kind, finding.hypothesis, finding.suggestion, finding.suggested_speaker


def corrections_from_suggestions(transcript: Transcript, findings: Iterable[Finding]) -> Iterator[Correction]:
    """Yield the corrections that the findings of this transcript suggest."""
    utterances = transcript.utterances
    for finding in findings:
        assert finding.place
        index, start, end = finding.place
        if finding.suggested_speaker is None:
            yield Correction(utterances[index], start, end, finding.suggestion)
            continue
        # The lines below a label have no label themselves, and belong to the same turn.
        for utterance in utterances[index:]:
            is_continued = utterances[index].label_spans and not utterance.label_spans
            if utterance is not utterances[index] and not (is_continued and utterance.speaker == finding.hypothesis):
                break
            yield Correction(utterance, 0, len(utterance.text), None, finding.suggested_speaker)
