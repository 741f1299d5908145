"""Divide differing words where a turn ends, so that no error holds the words of two turns.

The shortest alignment is a poor guide here. It pairs the ending of 확정되었습니다 with that of an added turn,
질문 있습니다, because this saves one edit. So each cut is chosen among nearby word edges, and it may lie off the path.
"""

import math
import sys
from bisect import bisect_right
from functools import cached_property, partial
from itertools import compress, pairwise
from operator import add

from rapidfuzz.distance import Levenshtein

from cpcer_desktop.review.written_text import SOLID, WORD_EDGE, TokenTextMap, text_maps
from cpcer_desktop.review.wrong_speakers import mapped_speaker_test
from cpcer_desktop.scoring.alignment import Point
from cpcer_desktop.scoring.result import Score
from cpcer_desktop.scoring.tokens import Span

# How many edits a cut must save to be worth each of these flaws.
_INSIDE_WORD, _WRONG_SPEAKER, _INSIDE_LINE = 2.5, 2.0, 0.25
_TIES_ONLY, _FORBIDDEN = 0.1, 1e6
_REACH = 60
_NEVER = sys.maxsize
_IS_WORD_EDGE = bytes(gap == WORD_EDGE for gap in range(256))


class TurnCutter:
    """Finds the cuts. A change of speaker always divides an error, and a line end does if both sides have it.

    If it `keeps_speakers`, no saving of edits is worth pairing the words of different speakers.
    """

    def __init__(self, score: Score, *, keeps_speakers: bool = False) -> None:
        self._wrong_speaker = _FORBIDDEN if keeps_speakers else _WRONG_SPEAKER
        self._sides, self._alignment = text_maps(score), score.alignments.joined.alignment
        self.are_mapped = mapped_speaker_test(score)
        self._tokens = self._sides[0].stream.tokens, self._sides[1].stream.tokens
        self._counts_spaces = self._sides[0].normalizer.counts_spaces
        self._line_starts = [[*side.stream.offsets, _NEVER] for side in self._sides]

    @cached_property
    def _turn_starts(self) -> list[list[int]]:
        return [[*_turn_starts(side), _NEVER] for side in self._sides]

    def crosses_lines(self, tokens: tuple[Span, Span]) -> bool:
        """Return whether these tokens belong to several utterances on either side."""
        (ref_start, ref_end), (hyp_start, hyp_end) = tokens
        return _next_starts(self._line_starts, (ref_start, hyp_start), (ref_end, hyp_end)) != (ref_end, hyp_end)

    def cuts(self, start: Point, end: Point, *, ties_only: bool) -> list[Point]:
        """Return the cuts in order, with both ends. With `ties_only`, a neater cut is never worth an extra edit."""
        weight = _TIES_ONLY if ties_only else 1.0
        turns = [start]
        while candidates := self._candidates(turns[-1], end):
            turns.append(self._best(turns[-1], candidates, end, weight))
        return [start, *(cut for part in pairwise([*turns, end]) for cut in self._line_cuts(*part, weight))]

    def on_path(self, cut: Point) -> Point:
        """Return the point of the alignment's path that stands for a cut."""
        if self._alignment.passes_through(cut):
            return cut
        return min(self._crossing(0, cut[0]), self._crossing(1, cut[1]))

    def distance(self, start: Point, end: Point) -> int:
        """Return the number of edits between the two sides' tokens from `start` to `end`."""
        ref, hyp = self._tokens
        if not self._counts_spaces:
            return Levenshtein.distance(ref[start[0] : end[0]], hyp[start[1] : end[1]])
        ref = ref[slice(*self._sides[0].without_spaces(start[0], end[0]))]
        hyp = hyp[slice(*self._sides[1].without_spaces(start[1], end[1]))]
        # Words that only one side has bring a space with them.
        return Levenshtein.distance(ref, hyp) + (bool(ref) != bool(hyp))

    def _crossing(self, axis: int, position: int) -> Point:
        if axis:
            return self._alignment.ref_position(position), position
        return position, self._alignment.hyp_position(position)

    def _candidates(self, start: Point, end: Point) -> list[Point]:
        """Return each side's next change of speaker, paired with places where the other side could be cut."""
        if (limits := _next_starts(self._turn_starts, start, end)) == end:
            return []
        for axis, other in (0, 1), (1, 0):
            is_passage = end[axis] - limits[axis] > 4 * _REACH and self._sides[other].gaps[start[other]] == WORD_EDGE
            if is_passage and self._crossing(axis, start[axis])[other] == self._crossing(axis, limits[axis])[other]:
                # The other side has nothing of this turn, and a missing passage may hold hundreds like it.
                return [(start[0], limits[1]) if axis else (limits[0], start[1])]
        cuts: list[Point] = []
        for axis, other in (0, 1), (1, 0):
            if limits[axis] == end[axis]:
                continue
            side, low, high = self._sides[other], start[other], limits[other]
            opposite = min(max(self._crossing(axis, limits[axis])[other], low), high)
            nearby = range(max(low + 1, opposite - _REACH), min(high, opposite + _REACH))
            edges = compress(nearby, side.gaps[nearby.start : nearby.stop].translate(_IS_WORD_EDGE))
            places = {low, high, *(filter(partial(_is_no_space, side), edges) if self._counts_spaces else edges)}
            if side.gaps[opposite] != SOLID and not side.normalizer.counts_spaces:
                places.add(opposite)
            cuts += [(at, limits[1]) for at in places] if axis else [(limits[0], at) for at in places]
        return cuts

    def _best(self, start: Point, candidates: list[Point], end: Point, weight: float) -> Point:
        # Where long texts differ throughout, comparing the remainders for each cut would take cubic time.
        if min(end[0] - start[0], end[1] - start[1]) > 4 * _REACH:
            befores, afters = list(map(self._detour, candidates)), [0] * len(candidates)
        else:
            befores, afters = self._distances_around(start, candidates, end)
        opens_wrongly = self._pairs_wrong_speakers(start, end)
        best = math.inf, 0, candidates[0]
        for edits, before, after, cut in sorted(
            zip(map(add, befores, afters), befores, afters, candidates, strict=True)
        ):
            if edits > best[0]:  # Flaws only add to the cost, and take longest to find.
                break
            pairs_wrongly = opens_wrongly and start[0] < cut[0] and start[1] < cut[1]
            flaws = self._wrong_speaker * pairs_wrongly + self._flaws(cut, end)
            if (cost := before + weight * flaws + after) <= best[0]:
                best = min(best, (cost, self._detour(cut), cut))
        return best[2]

    def _distances_around(self, start: Point, cuts: list[Point], end: Point) -> tuple[list[int], list[int]]:
        """Return the number of edits before each cut, and the number after each."""
        if self._counts_spaces:
            return [self.distance(start, cut) for cut in cuts], [self.distance(cut, end) for cut in cuts]
        (ref, hyp), (ref_start, hyp_start), (ref_end, hyp_end), distance = (
            self._tokens,
            start,
            end,
            Levenshtein.distance,
        )
        return (
            [distance(ref[ref_start:ref_cut], hyp[hyp_start:hyp_cut]) for ref_cut, hyp_cut in cuts],
            [distance(ref[ref_cut:ref_end], hyp[hyp_cut:hyp_end]) for ref_cut, hyp_cut in cuts],
        )

    def _detour(self, cut: Point) -> int:
        """Return how far a cut lies from the alignment's path."""
        path = self._alignment
        return min(abs(cut[1] - path.hyp_position(cut[0])), abs(cut[0] - path.ref_position(cut[1])))

    def _flaws(self, cut: Point, end: Point) -> float:
        """Return the flaws of a cut itself and of the part after it."""
        flaws = 0.0
        if self._pairs_wrong_speakers(cut, end):
            # If more turns follow, the first may be one that the other side lacks.
            flaws += self._wrong_speaker if _next_starts(self._turn_starts, cut, end) == end else _INSIDE_LINE / 2
        for side, at in zip(self._sides, cut, strict=True):
            flaws += _INSIDE_WORD * (side.gaps[at] != WORD_EDGE) + _INSIDE_LINE * (not _begins_line(side, at))
        return flaws

    def _pairs_wrong_speakers(self, start: Point, end: Point) -> bool:
        ref, hyp = self._sides
        has_both = start[0] < end[0] and start[1] < end[1]
        return has_both and not self.are_mapped(ref.speaker_at(start[0]), hyp.speaker_at(start[1]))

    def _line_cuts(self, start: Point, end: Point, weight: float) -> list[Point]:
        """Return the cuts within one turn at which both sides begin a line, and then `end`.

        Lines that only one side has stay together, so that a missing passage of one speaker remains one error.
        """
        cuts = [start]
        while 0 < min(end[0] - start[0], end[1] - start[1]) <= 4 * _REACH:
            ref_end, hyp_end = _next_starts(self._line_starts, start, end)
            costs = {
                cut: self.distance(start, cut) + self.distance(cut, end)
                for cut in ((ref_end, hyp_end), (ref_end, start[1]), (start[0], hyp_end))
                if (start[0] < cut[0] < end[0] or start[1] < cut[1] < end[1])
                and all(map(_begins_line, self._sides, cut))
            }
            if not costs:
                break
            edits = self.distance(start, end)
            if min(costs.values()) > edits + weight * min(edits / 5, _WRONG_SPEAKER):
                break
            start = min(costs, key=costs.__getitem__)
            if len(cuts) > 1 and (start[0] == cuts[-2][0] or start[1] == cuts[-2][1]):
                cuts.pop()
            cuts.append(start)
        return [*cuts[1:], end]


def _turn_starts(side: TokenTextMap) -> list[int]:
    speakers = [side.utterances[index].speaker for index in side.stream.indexes]
    changes = zip(side.stream.offsets[1:], pairwise(speakers), strict=False)
    return [offset for offset, (before, after) in changes if before != after]


def _next_starts(starts: list[list[int]], start: Point, end: Point) -> Point:
    """Return the first of each side's sorted `starts` after a point, or that side's `end` if it comes sooner."""
    ref_starts, hyp_starts = starts
    ref, hyp = ref_starts[bisect_right(ref_starts, start[0])], hyp_starts[bisect_right(hyp_starts, start[1])]
    return ref if ref < end[0] else end[0], hyp if hyp < end[1] else end[1]


def _is_no_space(side: TokenTextMap, at: int) -> bool:
    return side.without_spaces(at, at)[0] == at


def _begins_line(side: TokenTextMap, at: int) -> bool:
    return side.opens_utterance(side.without_spaces(at, at)[0] if side.normalizer.counts_spaces else at)
