"""All that the analyses find in one score."""

from dataclasses import dataclass

from cpcer_desktop.core.analysis.frequent import Change, Occurrence, context_of, word_errors
from cpcer_desktop.core.analysis.numbers import ChangedNumber, find_changed_numbers
from cpcer_desktop.core.analysis.words import Words
from cpcer_desktop.core.analysis.wrong_speakers import Misattribution, find_misattributions, speaker_confusion
from cpcer_desktop.core.result import Score

LISTED_ERRORS = 200


@dataclass(frozen=True)
class FrequentError:
    change: Change
    context: str
    occurrences: tuple[Occurrence, ...]

    @property
    def total(self) -> int:
        return len(self.occurrences)


@dataclass(frozen=True)
class Findings:
    """`frequent` has the commonest errors in full; `error_counts` counts them all."""

    misattributed: list[Misattribution]
    confusion: dict[tuple[str, str], int]
    frequent: list[FrequentError]
    error_counts: dict[Change, int]
    changed_numbers: list[ChangedNumber]


def analyse(score: Score, listed: int = LISTED_ERRORS, also: Change | None = None) -> Findings:
    """List the `listed` commonest errors, and `also` wherever it ranks."""
    evidence = score.evidence
    words = Words(evidence.reference, evidence.joined.reference), Words(evidence.hypothesis, evidence.joined.hypothesis)
    errors = word_errors(evidence.joined.alignment, words)
    return Findings(
        misattributed=find_misattributions(score, words),
        confusion=speaker_confusion(score),
        frequent=[
            FrequentError(change, context_of(places[0], words[0]), tuple(places))
            for rank, (change, places) in enumerate(errors.items())
            if rank < listed or change == also
        ],
        error_counts={change: len(places) for change, places in errors.items()},
        changed_numbers=find_changed_numbers(score, words),
    )
