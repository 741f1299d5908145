"""The edit distance of two speakers, when only tokens that are close in time may be paired.

Deleting and inserting everything costs both lengths. Pairing two tokens saves two errors if they are equal, and
one if not. So the least distance belongs to the chain of pairs that saves most, and tokens that are out of each
other's reach need never be looked at.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.counts import Counts
from cpcer_desktop.core.timing.token_times import Integers, TimedTokens

# A chain's gain is its errors saved, times this, plus its correct tokens. One maximum then finds the least
# distance, settles ties and holds the split, so no table has to be kept for tracing back.
_ERROR_SAVED = 1 << 32
_SUBSTITUTION_GAIN = _ERROR_SAVED
_CORRECT_GAIN = 2 * _ERROR_SAVED + 1

# Tuned for speed; no error total depends on them.
_BLOCK_CELLS = 20_000
_FEWEST_BLOCK_ROWS = 16
_WIDE_REACH = 300
_RAPIDFUZZ_SPEEDUP = 100
_FIRST_GUESS_OF_DISTANCE = 500


class _Reach:
    """Reference token `i` may be paired with the tokens `hypothesis.by_time[first[i]:stop[i]]`."""

    def __init__(self, reference: TimedTokens, hypothesis: TimedTokens, collar: float) -> None:
        middles = hypothesis.middles[hypothesis.by_time]
        self.first = np.searchsorted(middles + collar, reference.starts, side="right")
        self.stop = np.searchsorted(middles - collar, reference.ends, side="left")
        self.pairable = np.flatnonzero(self.first < self.stop)
        # With this much in reach, rapidfuzz covers all pairs of tokens sooner than numpy covers those in reach.
        self.is_wide = np.mean(self.stop - self.first) > max(_WIDE_REACH, len(hypothesis) / _RAPIDFUZZ_SPEEDUP)

    def allows(self, rows: Integers, ranks: Integers) -> NDArray[np.bool_]:
        return (self.first[rows] <= ranks) & (ranks < self.stop[rows])


def errors_at_least(reference: TimedTokens, hypothesis: TimedTokens, collar: float) -> int:
    """A lower bound that is much quicker than `count_errors`."""
    reach = _Reach(reference, hypothesis, collar)
    if reach.is_wide:
        return Levenshtein.distance(reference.text, hypothesis.text, score_hint=_FIRST_GUESS_OF_DISTANCE)
    return len(reference) + len(hypothesis) - 2 * min(len(reach.pairable), len(hypothesis))


def count_errors(reference: TimedTokens, hypothesis: TimedTokens, collar: float) -> Counts:
    reach = _Reach(reference, hypothesis, collar)
    gain = _untimed_gain(reference, hypothesis, reach) if reach.is_wide else None
    if gain is None:
        gain = _best_gain(reference, hypothesis, reach)
    saved, correct = divmod(gain, _ERROR_SAVED)
    paired = saved - correct
    return Counts(
        length=len(reference),
        substitutions=paired - correct,
        deletions=len(reference) - paired,
        insertions=len(hypothesis) - paired,
    )


def _untimed_gain(reference: TimedTokens, hypothesis: TimedTokens, reach: _Reach) -> int | None:
    """The gain of the ordinary alignment, if it happens to keep within reach: then none can be better."""
    ref_paired, hyp_paired = np.ones(len(reference), bool), np.ones(len(hypothesis), bool)
    edits = Levenshtein.editops(reference.text, hypothesis.text, score_hint=_FIRST_GUESS_OF_DISTANCE)
    ref_paired[[edit.src_pos for edit in edits if edit.tag == "delete"]] = False
    hyp_paired[[edit.dest_pos for edit in edits if edit.tag == "insert"]] = False
    rows, columns = np.flatnonzero(ref_paired), np.flatnonzero(hyp_paired)
    if not reach.allows(rows, hypothesis.ranks[columns]).all():
        return None
    return int(_gains(reference.codes[rows], hypothesis.codes[columns]).sum())


def _best_gain(reference: TimedTokens, hypothesis: TimedTokens, reach: _Reach) -> int:
    """Dynamic programming with a row for each reference token and a column for each hypothesis token.

    `best[j]` is the highest gain of the rows so far with the columns before `j`. A gain holds for all later
    columns too, but is carried forward from `carried_to` only when they are needed.
    """
    best = np.zeros(len(hypothesis) + 1, np.int64)
    carried_to = 0
    for rows, in_reach in _blocks(reach.pairable, reach):
        edges = _edges_of(hypothesis.by_time[in_reach])
        behind = best[carried_to : edges[-1] + 1]
        np.maximum.accumulate(behind, out=behind)

        rows, columns = rows[:, np.newaxis], edges[:-1]
        gains = _gains(reference.codes[rows], hypothesis.codes[columns])
        gains *= reach.allows(rows, hypothesis.ranks[columns])
        best[edges] = _advance(best[edges], gains)
        carried_to = edges[0]
    return int(best.max())


def _blocks(rows: Integers, reach: _Reach) -> Iterator[tuple[Integers, slice]]:
    """Runs of rows that are small enough to handle as one array, each with the ranks that it reaches."""
    if not len(rows):
        return
    first, stop = reach.first[rows].min(), reach.stop[rows].max()
    if len(rows) <= _FEWEST_BLOCK_ROWS or len(rows) * (stop - first) <= _BLOCK_CELLS:
        yield rows, slice(first, stop)
    else:
        yield from _blocks(rows[: len(rows) // 2], reach)
        yield from _blocks(rows[len(rows) // 2 :], reach)


def _edges_of(columns: Integers) -> Integers:
    """The places in `best` just before and just after each column, in order. Self-overlap leaves gaps in them."""
    edges = np.sort(np.concatenate((columns, columns + 1)))
    return np.compress(np.append(True, edges[1:] != edges[:-1]), edges)


def _gains(reference_codes: Integers, hypothesis_codes: Integers) -> Integers:
    return np.where(reference_codes == hypothesis_codes, _CORRECT_GAIN, _SUBSTITUTION_GAIN)


def _advance(best: Integers, gains: Integers) -> Integers:
    """Takes `best` down through the rows of `gains`, overwriting both."""
    before, after = best[:-1], best[1:]
    for row in gains:
        row += before
        np.maximum(row, after, out=row)
        np.maximum.accumulate(row, out=after)
    return best
