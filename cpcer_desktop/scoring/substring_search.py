"""Find the parts of a long text, in order and without overlap, that best match some shorter texts.

The search uses Myers's algorithm, which keeps a row of the edit-distance table as the bits of two integers. This module
loads numpy.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

Codes = NDArray[np.int32]
Costs = NDArray[np.int64]

_ROWS_AT_ONCE = 512


class CostRow(NamedTuple):
    """Part of a row of the edit-distance table.

    `costs[k]` is the least cost of a path that ends before token `first + k`. Neighbours differ by at most one.
    """

    first: int
    costs: Costs

    @property
    def last(self) -> int:
        return self.first + len(self.costs) - 1

    def within(self, first: int, last: int, slope: int) -> "CostRow":
        """Return the columns from `first` to `last`, extending the row past its end by `slope` a column."""
        beyond = self.costs[-1] + slope * np.arange(1, last - self.last + 1)
        return CostRow(first, np.concatenate([self.costs, beyond])[first - self.first : last - self.first + 1])


def zero_row(first: int, last: int) -> CostRow:
    """Return a first row in which a match may start at any of these columns at no cost."""
    return CostRow(first, np.zeros(last - first + 1, np.int64))


def encode_tokens(*texts: Iterable[str]) -> list[Codes]:
    """Return each token sequence as an array of integers, with equal tokens numbered alike."""
    numbers: dict[str, int] = {}
    return [
        np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
        if isinstance(text, str)
        else np.array([numbers.setdefault(word, len(numbers)) for word in text], np.int32)
        for text in texts
    ]


def advance_row(row: CostRow, needle: Codes, haystack: Codes, limit: int | None = None) -> CostRow:
    """Return the row after all of `needle`.

    Columns that cannot stay within `limit` may be dropped or come out too high.
    """
    for done in range(0, len(needle), _ROWS_AT_ONCE):
        tokens = needle[done : done + _ROWS_AT_ONCE]
        if limit is not None:
            row = _prune_row(row, limit, len(haystack) - (len(needle) - done))
        # Costs never fall along a diagonal, so the last living column moves on by at most one a row.
        row = row.within(row.first, min(row.last + len(tokens), len(haystack)), slope=1)
        row = CostRow(row.first, _advance_all(row.costs, tokens, haystack[row.first : row.last]))
    return row


def _prune_row(row: CostRow, limit: int, last_with_room: int) -> CostRow:
    lacking = np.maximum(np.arange(row.first, row.last + 1) - last_with_room, 0)
    alive = np.flatnonzero(row.costs + lacking <= limit)
    return CostRow(row.first + int(alive[0]), row.costs[alive[0] : alive[-1] + 1])


def _advance_all(costs: Costs, tokens: Codes, haystack: Codes) -> Costs:
    """Return the costs after these tokens, by Myers's bit-parallel steps.

    `up` and `down` have a bit for each column whose cost is one more, or one less, than that on its left.
    """
    steps, ones = np.diff(costs), (1 << len(haystack)) - 1
    up, down = _as_bits(steps > 0), _as_bits(steps < 0)
    places: dict[int, int] = {}
    for token in tokens.tolist():
        if token not in places:
            places[token] = _as_bits(haystack == token)
        equal = places[token] | down
        level = ((equal & up) + up ^ up) | equal
        rose = (down | (level | up) ^ ones) << 1 | 1
        down = rose & level & ones
        up = ((level & up) << 1 | (rose | level) ^ ones) & ones
    steps = _from_bits(up, len(haystack)) - _from_bits(down, len(haystack))
    return np.cumsum(np.concatenate([[costs[0] + len(tokens)], steps]), dtype=np.int64)


def _as_bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _from_bits(bits: int, count: int) -> Costs:
    packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").astype(np.int64)


# With fewer cells than this, the whole table is quicker than finding a limit for it.
_SMALL_TABLE = 10**9
_PROBE = 200


class SegmentQuery(NamedTuple):
    """A segment's tokens, the range of the hypothesis to search, and where its times say that it ends."""

    tokens: Codes
    first: int
    last: int
    expected_end: int | None = None


class SegmentMatch(NamedTuple):
    """The range of hypothesis tokens that matches a segment, and the edit distance between them."""

    start: int
    end: int
    cost: int


EdgeRank = Callable[[int, bool], int]
"""A function that rates a position as the start or, given true, the end of a match. Higher is better."""


def find_segments(queries: Sequence[SegmentQuery], haystack: Codes, edge_rank: EdgeRank) -> list[SegmentMatch]:
    """Return a match for each query, in order and without overlap, at the minimum summed distance.

    Skipping is free between segments, so each one's first row is the running minimum of the last row before it.
    """
    is_small = sum(len(query.tokens) * (query.last - query.first) for query in queries) < _SMALL_TABLE
    limit = None if is_small else _cost_upper_bound(queries, haystack)
    row = zero_row(0, 0)
    first_rows, last_rows = [], []
    for query in queries:
        first = max(query.first, row.first)
        last = max(query.last, first)
        first_rows.append(CostRow(row.first, np.minimum.accumulate(row.costs)).within(first, last, slope=0))
        last_rows.append(row := advance_row(first_rows[-1], query.tokens, haystack[:last], limit))

    matches = [SegmentMatch(len(haystack), len(haystack), 0)]
    for query, first_row, last_row in reversed(list(zip(queries, first_rows, last_rows, strict=True))):
        ends = last_row.costs[: matches[-1].start - last_row.first + 1]
        end = _choose_end(last_row.first + np.flatnonzero(ends == ends.min()), query, edge_rank)
        matches.append(_trace_back(query.tokens, haystack, first_row, end, int(ends.min()), edge_rank))
    return matches[:0:-1]


def best_match_end(needle: Codes, haystack: Codes, first: int = 0) -> tuple[int, int]:
    """Return where the best match from `first` on ends, and its cost."""
    costs = advance_row(zero_row(first, len(haystack)), needle, haystack).costs
    return first + int(costs.argmin()), int(costs.min())


def nearest_match_end(needle: Codes, haystack: Codes, expected_end: int, reach: int, most: int) -> int | None:
    """Return the end of the match nearest to `expected_end` among those that cost at most `most`."""
    first, last = max(expected_end - reach - 2 * len(needle), 0), min(expected_end + reach, len(haystack))
    row = advance_row(zero_row(first, last), needle, haystack[:last])
    ends = np.flatnonzero(row.costs <= most)
    if not len(ends):
        return None
    end, radius = int(ends[abs(first + ends - expected_end).argmin()]), len(needle) // 2
    low = max(end - radius, 0)
    return first + low + int(row.costs[low : end + radius + 1].argmin())


def _choose_end(ends: Costs, query: SegmentQuery, edge_rank: EdgeRank) -> int:
    """Choose among equally good ends: the expected occurrence, then its best edge, then the longer match."""
    near = ends[0] if query.expected_end is None else ends[abs(ends - query.expected_end).argmin()]
    nearby: list[int] = ends[abs(ends - near) <= (len(query.tokens) + 1) // 2].tolist()
    return max(nearby, key=lambda end: (edge_rank(end, True), end))


def _trace_back(
    tokens: Codes, haystack: Codes, first_row: CostRow, end: int, total: int, edge_rank: EdgeRank
) -> SegmentMatch:
    """Find where a match starts. Searching backwards from `end` gives the cost of every start at once."""
    before = first_row.costs[: end - first_row.first + 1][::-1]
    most = min(total - int(before[0]), len(tokens))
    backwards = haystack[max(end - len(tokens) - most, first_row.first) : end][::-1]
    row = advance_row(CostRow(0, np.arange(len(backwards) + 1)), tokens[::-1], backwards, most)
    sizes: list[int] = (row.first + np.flatnonzero(row.costs + before[row.first : row.last + 1] == total)).tolist()
    size = max(sizes, key=lambda size: (size > 0, edge_rank(end - size, False), size))
    return SegmentMatch(end - size, end, int(row.costs[size - row.first]))


def _cost_upper_bound(queries: Sequence[SegmentQuery], haystack: Codes) -> int:
    """Return the cost of a quick guess, which bounds the best cost from above.

    The guess runs each segment from the best match of its first tokens to that of its last.
    """
    cost = end = 0
    for tokens, first, last, _ in queries:
        first = max(first, end)
        if first > last:
            return sum(len(query.tokens) for query in queries)
        start = max(best_match_end(tokens[:_PROBE], haystack[:last], first)[0] - _PROBE, first)
        end = best_match_end(tokens[-_PROBE:], haystack[: min(start + 2 * len(tokens), last)], start)[0]
        cost += Levenshtein.distance(tokens.tolist(), haystack[start:end].tolist(), score_hint=len(tokens) // 8)
    return min(cost, sum(len(query.tokens) for query in queries))


_LONGEST_PROBE = 48
# Evidence is counted in matched syllables. Three Latin letters tell about as much as one, as their UTF-8 sizes do.
_SYLLABLE_BYTES, _FEWEST_SYLLABLES = 3, 7
# A match of n syllables may lie this many times n² syllables away, since a far match is likelier to be chance.
_REACH = 8


def anchor_runs(
    stretches: Sequence[SegmentQuery], runs: Sequence[SegmentMatch], haystack: Codes, token_bytes: Sequence[float]
) -> list[SegmentMatch]:
    """Return the runs, each extended as far as its neighbours allow. `token_bytes` has each stretch's mean size."""
    anchored: list[SegmentMatch] = []
    size = len(haystack)
    for number, (stretch, run, mean_bytes) in enumerate(zip(stretches, runs, token_bytes, strict=True)):
        floor = max(stretch.first, anchored[-1].end if anchored else 0)
        ceiling = min(stretch.last, runs[number + 1].start if number + 1 < len(runs) else size)
        weight = mean_bytes / _SYLLABLE_BYTES
        start = _anchored_start(stretch.tokens, haystack, run.start, floor, weight)
        end = size - _anchored_start(stretch.tokens[::-1], haystack[::-1], size - run.end, size - ceiling, weight)
        # The cost stays that of the cheapest run, which says whether the stretch was found at all.
        anchored.append(run._replace(start=start, end=end) if run.start < run.end else run)
    return anchored


def _anchored_start(tokens: Codes, haystack: Codes, start: int, floor: int, weight: float) -> int:
    """Return where the first tokens stand, if they match one place alone and that lies between `floor` and `start`."""
    probe = tokens[: min(round(_LONGEST_PROBE / weight), len(tokens) - 1)]
    shortest = int(np.ceil(_FEWEST_SYLLABLES / weight))
    if start <= floor or len(probe) < shortest or np.array_equal(probe[:shortest], haystack[start : start + shortest]):
        return start
    row = advance_row(zero_row(0, len(haystack)), probe[: shortest - 1], haystack)
    best, best_evidence = start, 0.0
    for length in range(shortest, len(probe) + 1):
        row = advance_row(row, probe[length - 1 : length], haystack)
        end, cost = int(row.costs.argmin()), int(row.costs.min())
        evidence = (length - 2 * cost) * weight
        if 4 * cost > length or evidence < _FEWEST_SYLLABLES or evidence <= best_evidence:
            continue
        rivals = np.flatnonzero(row.costs <= cost + length // 8)
        if rivals[-1] - rivals[0] >= length:
            continue
        first = _match_start(probe[:length], haystack, end, cost)
        is_missed = 3 * best_match_end(probe[:length], haystack[: start + 2 * length], start)[1] > length
        is_near = (start - end) * weight <= _REACH * evidence**2
        if floor <= first < start and is_missed and is_near:
            best, best_evidence = first, evidence
    return best


def _match_start(probe: Codes, haystack: Codes, end: int, cost: int) -> int:
    """Return the start of the closest match that ends at `end`, preferring one as long as the probe."""
    expected = end - len(probe)
    starts = range(max(expected - cost, 0), expected + cost + 1)
    return min(
        starts, key=lambda at: (Levenshtein.distance(probe.tolist(), haystack[at:end].tolist()), abs(at - expected))
    )
