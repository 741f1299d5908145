"""Pair the syllables that the model heard with those that were typed, in time that grows linearly.

Each chunk is first located in the text by the three-syllable sequences that the two share. Those sequences anchor an
alignment with a fixed price for a gap of any length, so that an omitted passage stays in one piece.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

SyllablePair = tuple[int, int]
"""The position of a typed syllable, and that of the heard syllable that goes with it."""

_Path = tuple[float, "tuple[int, int, _Path] | None"]
"""An alignment's gain, and its last pair with the alignment before that pair."""

_GRAM = 3
_NEAREST_OCCURRENCES = 12
_NEARLY_AS_GOOD = 0.9
_LEAST_ANCHORED = 8
_LONGEST_STEP = 40
_LARGEST_DRIFT = 10
_GAP_PRICE = 1.2
_REACH = 60


@lru_cache(maxsize=100_000)
def similarity(typed: str, heard: str) -> float:
    """Return the share of jamo or letters that two syllables have in common, from 0 to 1."""
    return Levenshtein.normalized_similarity(typed, heard)


class TypedSyllables:
    """A transcript's syllables, indexed for finding heard speech in them."""

    def __init__(self, syllables: Sequence[str]) -> None:
        self.syllables = syllables
        self._occurrences: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for position, gram in enumerate(_grams(syllables)):
            self._occurrences[gram].append(position)

    def anchors(self, heard: Sequence[str], expected: float) -> list[SyllablePair]:
        """Return the pairs that are beyond doubt for one chunk, or none if the chunk is not in the text.

        Where the text repeats itself, the passage that starts nearest to the position `expected` is taken.
        """
        shared = []
        for heard_position, gram in enumerate(_grams(heard)):
            positions = self._occurrences.get(gram, [])
            middle = bisect_left(positions, expected + heard_position)
            nearest = positions[max(middle - _NEAREST_OCCURRENCES // 2, 0) : middle + _NEAREST_OCCURRENCES // 2]
            shared += [(position, heard_position) for position in nearest]
        if not shared:
            return []
        shared.sort()
        width = len(heard) * 5 // 4 + _LARGEST_DRIFT
        votes = [bisect_left(shared, (position + width, 0)) - index for index, (position, _) in enumerate(shared)]
        enough = max(votes) * _NEARLY_AS_GOOD
        first = min(
            (index for index, count in enumerate(votes) if count >= enough),
            key=lambda index: abs(shared[index][0] - shared[index][1] - expected),
        )
        start = shared[first][0]
        nearby = shared[bisect_left(shared, (start - width // 4, 0)) : bisect_left(shared, (start + width * 3 // 2, 0))]
        groups = _groups(rising_chain(nearby))
        pairs = sorted(
            {(typed + step, heard + step) for group in groups for typed, heard in group for step in range(_GRAM)}
        )
        return rising_chain(pairs)

    def complete(self, heard: Sequence[str], anchors: Sequence[SyllablePair]) -> list[SyllablePair]:
        """Return the anchors, and between them the best pairs of the remaining syllables."""
        pairs: list[SyllablePair] = []
        typed_start = heard_start = 0
        for anchor in (*anchors, (len(self.syllables), len(heard))):
            if anchor[0] > typed_start and anchor[1] > heard_start:
                rows, columns = _both_ends(typed_start, anchor[0]), _both_ends(heard_start, anchor[1])
                best = _best_pairs([self.syllables[row] for row in rows], [heard[column] for column in columns])
                pairs += [(rows[row], columns[column]) for row, column in best]
            pairs.append(anchor)
            typed_start, heard_start = anchor[0] + 1, anchor[1] + 1
        return pairs[:-1]


def rising_chain(pairs: Sequence[SyllablePair]) -> list[SyllablePair]:
    """Return the longest selection of the pairs in which both positions rise."""
    ordered = sorted(pairs, key=lambda pair: (pair[0], -pair[1]))
    lowest_ends: list[int] = []
    lengths = []
    for _, heard in ordered:
        length = bisect_right(lowest_ends, heard - 1)
        lowest_ends[length : length + 1] = [heard]
        lengths.append(length)
    # Of equally long chains, take the one whose steps are most alike on both sides.
    by_length = defaultdict(list)
    for pair, length in zip(ordered, lengths, strict=True):
        by_length[length].append(pair)
    chain = by_length[len(lowest_ends) - 1][:1]
    for length in reversed(range(len(lowest_ends) - 1)):
        typed, heard = chain[-1]
        options = [pair for pair in by_length[length] if pair[0] < typed and pair[1] < heard]
        chain.append(options[0] if len(options) == 1 else min(options, key=lambda pair: _drift(pair, chain[-1])))
    return chain[::-1]


def _grams(syllables: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(syllables[step:] for step in range(_GRAM)), strict=False)


def _drift(first: SyllablePair, second: SyllablePair) -> int:
    return abs(second[0] - first[0] - (second[1] - first[1]))


def _groups(chain: Sequence[SyllablePair]) -> list[list[SyllablePair]]:
    """Split a chain where it jumps, and drop the groups that are small enough to be chance, such as a verb ending."""
    groups: list[list[SyllablePair]] = []
    for pair in chain:
        if groups and pair[0] - groups[-1][-1][0] <= _LONGEST_STEP and _drift(groups[-1][-1], pair) <= _LARGEST_DRIFT:
            groups[-1].append(pair)
        else:
            groups.append([pair])
    return [
        group
        for group in groups
        if len({typed + step for typed, _ in group for step in range(_GRAM)}) >= _LEAST_ANCHORED
    ]


def _both_ends(start: int, stop: int) -> Sequence[int]:
    """Return the positions that are near enough to an anchor to be aligned."""
    if stop - start <= 2 * _REACH:
        return range(start, stop)
    return [*range(start, start + _REACH), *range(stop - _REACH, stop)]


def _best_pairs(typed: Sequence[str], heard: Sequence[str]) -> list[SyllablePair]:
    """Align two short sequences. A pair gains by its similarity, and every gap costs the same whatever its length."""
    empty: _Path = (0.0, None)
    paired: list[_Path | None] = [empty, *[None] * len(heard)]
    best = [empty] * (len(heard) + 1)
    for row, typed_syllable in enumerate(typed):
        next_paired: list[_Path | None] = [None]
        next_best = [empty]
        for column, heard_syllable in enumerate(heard):
            before, gain = best[column], best[column][0] - _GAP_PRICE
            if (adjacent := paired[column]) and adjacent[0] >= gain:
                before, gain = adjacent, adjacent[0]
            path = (gain + 1.6 * similarity(typed_syllable, heard_syllable) - 0.6, (row, column, before))
            next_paired.append(path)
            rival = max(next_best[-1], best[column + 1], key=lambda option: option[0])
            next_best.append(path if path[0] > rival[0] else rival)
        paired, best = next_paired, next_best
    last = paired[-1]
    link = (last if last and last[0] >= best[-1][0] - _GAP_PRICE else best[-1])[1]
    pairs = []
    while link:
        pairs.append(link[:2])
        link = link[2][1]
    return pairs[::-1]
