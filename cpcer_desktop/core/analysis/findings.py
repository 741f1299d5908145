"""All that the analyses find in one score."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cpcer_desktop.core.alignment import Point, Rearranged, Run
from cpcer_desktop.core.analysis.differences import Difference, find_differences, pairs_two_errors
from cpcer_desktop.core.analysis.frequent import Change, changes_of, context_of
from cpcer_desktop.core.analysis.numbers import ChangedNumber, find_changed_numbers
from cpcer_desktop.core.analysis.written import written_sides
from cpcer_desktop.core.analysis.wrong_speakers import (
    Misattribution,
    Overlap,
    compares_speakers,
    find_misattributions,
    overlaps,
    speaker_confusion,
)
from cpcer_desktop.core.result import Score

LISTED_ERRORS = 200


class FrequentError(NamedTuple):
    """`occurrences` are the points at which it begins."""

    change: Change
    context: str
    occurrences: tuple[Point, ...]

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


class Analysis:
    """Works out each finding when it is first asked for, and only once."""

    def __init__(self, score: Score, *, within_turns: bool = True) -> None:
        self.score, self._within_turns = score, within_turns

    def across_turns(self) -> "Analysis":
        """Return the analysis in which errors run on across turns, as those of release 1.1.0's stored verdicts do."""
        evidence = self.score.evidence
        if isinstance(path := evidence.joined.alignment, Rearranged):
            evidence = replace(evidence, joined=replace(evidence.joined, alignment=path.original))
        return Analysis(replace(self.score, evidence=evidence), within_turns=False)

    @cached_property
    def differences(self) -> list[Difference]:
        return find_differences(self.score, within_turns=self._within_turns)

    @cached_property
    def _overlaps(self) -> list[Overlap]:
        """Shared where two findings need them."""
        return overlaps(self.score.evidence) if compares_speakers(self.score) else []

    @cached_property
    def misattributed(self) -> list[Misattribution]:
        found = find_misattributions(self.score, self._overlaps)
        return [span for span in found if not self._is_chance(span.run)] if self._within_turns else found

    def _is_chance(self, run: Run) -> bool:
        """Return whether two turns' errors merely share these letters, and no turn was ended in the wrong place."""
        ref, hyp = written_sides(self.score)
        moves_break = (ref.opens_utterance(run.ref_end) and hyp.opens_utterance(run.hyp_start)) or (
            ref.opens_utterance(run.ref_start) and hyp.opens_utterance(run.hyp_end)
        )
        return not moves_break and pairs_two_errors(self.differences, (run.ref_start, run.hyp_start))

    @cached_property
    def confusion(self) -> dict[tuple[str, str], int]:
        return speaker_confusion(self.score, self._overlaps)

    @cached_property
    def changed_numbers(self) -> list[ChangedNumber]:
        return find_changed_numbers(self.score, lambda: self.differences)

    @cached_property
    def _changes(self) -> tuple[list[Change], list[Difference]]:
        return changes_of(self.differences, written_sides(self.score))

    @cached_property
    def error_counts(self) -> dict[Change, int]:
        """The commonest first; ties in order of appearance."""
        return dict(Counter(self._changes[0]).most_common())

    def frequent(self, listed: int = LISTED_ERRORS, also: Change | None = None) -> list[FrequentError]:
        """The `listed` commonest errors, and `also` wherever it ranks."""
        reference = written_sides(self.score)[0]
        groups: dict[Change, list[Difference]] = {change: [] for change in islice(self.error_counts, listed)}
        if also in self.error_counts:
            groups[also] = []
        for change, difference in zip(*self._changes, strict=True):
            if change in groups:
                groups[change].append(difference)
        return [
            FrequentError(change, context_of(group[0], reference), tuple([one.span[0] for one in group]))
            for change, group in groups.items()
        ]

    def findings(self, listed: int = LISTED_ERRORS, also: Change | None = None) -> Findings:
        frequent = self.frequent(listed, also)
        return Findings(self.misattributed, self.confusion, frequent, self.error_counts, self.changed_numbers)
