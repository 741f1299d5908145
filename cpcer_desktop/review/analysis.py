"""Break a score down into frequent errors, wrong speakers and changed numbers. No count changes here."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from cpcer_desktop.review.chance_matches import without_chance_matches
from cpcer_desktop.review.changed_numbers import ChangedNumber, find_changed_numbers
from cpcer_desktop.review.differences import (
    Difference,
    WordChange,
    changes_of,
    context_of,
    find_differences,
    pairs_two_errors,
)
from cpcer_desktop.review.terms import TermCounts, TermOccurrence, count_terms, find_terms
from cpcer_desktop.review.written_text import IN_LONG_WORD, TextMaps, strip_punctuation, text_maps
from cpcer_desktop.review.wrong_speakers import (
    Misattribution,
    UtteranceOverlap,
    compares_speakers,
    find_misattributions,
    find_overlaps,
    speaker_confusion,
)
from cpcer_desktop.scoring.alignment import AlignmentRun, Point, RearrangedAlignment
from cpcer_desktop.scoring.result import Score

LISTED_ERRORS = 200


class FrequentError(NamedTuple):
    """One word change, with a quoted context and the alignment points at which it occurs."""

    change: WordChange
    context: str
    occurrences: tuple[Point, ...]

    @property
    def total(self) -> int:
        return len(self.occurrences)


class ErrorBreakdown(NamedTuple):
    """A score's errors by kind. `frequent` has the commonest in full, and `error_counts` counts them all."""

    misattributed: list[Misattribution]
    confusion: dict[tuple[str, str], int]
    frequent: list[FrequentError]
    error_counts: dict[WordChange, int]
    changed_numbers: list[ChangedNumber]


class Analysis:
    """Analyses one score's errors, computing each part on first use and only once."""

    def __init__(self, score: Score, terms: Sequence[str] = (), *, within_turns: bool = True) -> None:
        self.score, self._terms, self._within_turns = score, terms, within_turns

    def across_turns(self) -> "Analysis":
        """Return the analysis in which errors run on across turns, as those of release 1.1.0's stored verdicts do."""
        evidence = self.score.alignments
        if isinstance(path := evidence.joined.alignment, RearrangedAlignment):
            evidence = replace(evidence, joined=evidence.joined._replace(alignment=path.original))
        return Analysis(replace(self.score, alignments=evidence), within_turns=False)

    @cached_property
    def differences(self) -> list[Difference]:
        return self._text_and_speaker_errors[0]

    @cached_property
    def _overlaps(self) -> list[UtteranceOverlap]:
        """Return the utterance overlaps, which both `misattributed` and `confusion` need."""
        return find_overlaps(self.score.alignments) if compares_speakers(self.score) else []

    @cached_property
    def misattributed(self) -> list[Misattribution]:
        return self._text_and_speaker_errors[1] if self._crossed_words else []

    @cached_property
    def _crossed_words(self) -> list[Misattribution]:
        return find_misattributions(self.score, self._overlaps)

    @cached_property
    def _text_and_speaker_errors(self) -> tuple[list[Difference], list[Misattribution]]:
        differences = find_differences(self.score, within_turns=self._within_turns)
        if not (self._within_turns and self._crossed_words):
            return differences, self._crossed_words
        crossed = [span for span in self._crossed_words if not self._is_chance(span.run, differences)]
        return without_chance_matches(self.score, differences, crossed)

    def _is_chance(self, run: AlignmentRun, differences: Sequence[Difference]) -> bool:
        """Return whether two turns' errors merely share these letters, and no turn was ended in the wrong place."""
        ref, hyp = text_maps(self.score)
        moves_break = (ref.opens_utterance(run.ref_end) and hyp.opens_utterance(run.hyp_start)) or (
            ref.opens_utterance(run.ref_start) and hyp.opens_utterance(run.hyp_end)
        )
        return not moves_break and pairs_two_errors(differences, (run.ref_start, run.hyp_start))

    @cached_property
    def confusion(self) -> dict[tuple[str, str], int]:
        return speaker_confusion(self.score, self._overlaps)

    @cached_property
    def changed_numbers(self) -> list[ChangedNumber]:
        return find_changed_numbers(self.score, lambda: self.differences)

    @cached_property
    def term_occurrences(self) -> list[TermOccurrence]:
        return find_terms(self.score, self._terms)

    @cached_property
    def term_counts(self) -> TermCounts | None:
        return count_terms(self.term_occurrences, self._terms) if self._terms else None

    @cached_property
    def _changes(self) -> tuple[list[WordChange], list[Difference]]:
        return changes_of(self.differences, text_maps(self.score))

    @cached_property
    def error_counts(self) -> dict[WordChange, int]:
        """Return how often each word change occurs, commonest first and ties in order of appearance."""
        return dict(Counter(self._changes[0]).most_common())

    def frequent(self, listed: int = LISTED_ERRORS, also: WordChange | None = None) -> list[FrequentError]:
        """Return the `listed` commonest errors, and `also` wherever it ranks."""
        reference = text_maps(self.score)[0]
        groups: dict[WordChange, list[Difference]] = {change: [] for change in islice(self.error_counts, listed)}
        if also in self.error_counts:
            groups[also] = []
        for change, difference in zip(*self._changes, strict=True):
            if change in groups:
                groups[change].append(difference)
        return [
            FrequentError(change, context_of(group[0], reference), tuple([occurrence.span[0] for occurrence in group]))
            for change, group in groups.items()
        ]

    def breakdown(self, listed: int = LISTED_ERRORS, also: WordChange | None = None) -> ErrorBreakdown:
        frequent = self.frequent(listed, also)
        return ErrorBreakdown(self.misattributed, self.confusion, frequent, self.error_counts, self.changed_numbers)


def unscored_numbers(analysis: Analysis) -> list[Difference]:
    """Return changed numbers that cost no edit, such as 35% for 3.5%, as differences of whole words.

    Whatever lies inside an existing difference is left to that one.
    """
    sides, others = text_maps(analysis.score), analysis.differences
    spans: list[tuple[Point, Point]] = []
    floors = [(0, 0), *(difference.span[1] for difference in others)]
    ceilings = [*(difference.span[0] for difference in others), analysis.score.alignments.joined.alignment.end]
    for number in analysis.changed_numbers:
        for gap in range(bisect_right(ceilings, number.point), bisect_left(floors, number.end)):
            start = _word_edge(sides, max(number.point, floors[gap]), floors[gap], -1)
            end = _word_edge(sides, min(number.end, ceilings[gap]), ceilings[gap], 1)
            is_whole = floors[gap] <= number.point and number.end <= ceilings[gap]
            ref, hyp = (strip_punctuation(side.quote(start[axis], end[axis])) for axis, side in enumerate(sides))
            if is_whole or ref != hyp:
                spans.append((spans.pop()[0] if spans and start < spans[-1][1] else start, end))
    return [Difference((start, end), ((start[0], end[0]), (start[1], end[1])), errors=0) for start, end in spans]


def _word_edge(sides: TextMaps, point: Point, limit: Point, step: int) -> Point:
    """Move `point` to a word boundary. No edit lies before `limit`, so both sides move together."""
    while point != limit and min(sides[0].gaps[point[0]], sides[1].gaps[point[1]]) < IN_LONG_WORD:
        point = point[0] + step, point[1] + step
    return point
