"""Estimate the times of words from the pauses alone.

Dynamic programming gives each run of speech about as many syllables as fit its length, and prefers to let a pause
fall where a sentence or a clause ends.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from cpcer_desktop.audio.analysis import TimeSpan

_SENTENCE_END = re.compile(r"(?:[.?!…]|니다|니까|[요죠]|[었았했한된있없이는]다)\W*$")
_CLAUSE_END = re.compile(r"(?:[,;:]|[고데서면며만]|때|때문에)\W*$")
_PHRASE_END = re.compile(r"[은는도가이에을를로]$")
_BAND = 100  # How many words a run may lie from its place in proportion to length.
_VARIANCE_PER_SYLLABLE = 0.27
_LEAST_VARIANCE = 0.45
_IMPOSSIBLE = 1e12
# In syllables: how much recent speech sets the pace, and how soon the pace returns to the average.
_PACE_MEMORY = 150
_PACE_RETURN = 500


def pause_affinity(word: str, ends_turn: bool) -> float:
    """Return how much more likely a pause is after this word than after any other, as a logarithm."""
    if ends_turn or _SENTENCE_END.search(word):
        return 3.9
    return 2.3 if _CLAUSE_END.search(word) else 1.0 if _PHRASE_END.search(word) else 0.0


def spread_over_runs(
    lengths: Sequence[float], affinities: Sequence[float], runs: Sequence[TimeSpan], sizes: Sequence[float]
) -> list[TimeSpan]:
    """Return a start and an end for each word, given its length in syllables and its `pause_affinity`.

    `sizes` are in proportion to the syllables that each run seems to hold.
    """
    edges = [0, *accumulate(lengths)]
    times: list[TimeSpan] = []
    first = 0
    for (start, end), stop in zip(runs, _last_words(lengths, affinities, runs, sizes), strict=True):
        if stop > first:
            step = (end - start) / (edges[stop] - edges[first])
            times += pairwise(start + (edge - edges[first]) * step for edge in edges[first : stop + 1])
        first = stop
    return times


def _last_words(
    lengths: Sequence[float], affinities: Sequence[float], runs: Sequence[TimeSpan], sizes: Sequence[float]
) -> list[int]:
    """Return, for each run, the number of words that have been said when it ends."""
    if len(runs) == 1 or not lengths:
        return [len(lengths)] * len(runs)
    edges = np.cumsum([0, *lengths])
    rewards = np.array([0, *affinities])
    starts, ends = np.array(runs).T
    expected = np.array(sizes) * edges[-1] / sum(sizes)
    centres = np.searchsorted(edges, np.cumsum(expected)).clip(max=len(lengths))
    pause_weights = np.minimum(0.3 + np.append(starts[1:] - ends[:-1], 0), 1)

    # Forward: how likely each number of words is at the end of each run, and by which steps it is reached.
    # Each number also keeps its recent pace, as a multiple of the whole text's, because speakers differ.
    costs, paces, low, previous_centre = np.zeros(1), np.ones(1), 0, 0
    steps = []
    for syllables, centre, pause_weight in zip(expected, centres.tolist(), pause_weights, strict=True):
        stops = np.arange(max(centre - _BAND, 0), min(centre + _BAND, len(lengths)) + 1)
        usual_count = centre - previous_centre
        counts = np.arange(max(usual_count - _BAND, 0), usual_count + min(usual_count + 6, _BAND))
        sources = stops[:, None] - counts - low
        is_reachable = (sources >= 0) & (sources < len(costs))
        sources = sources.clip(0, len(costs) - 1)
        surplus = edges[stops, None] - edges[sources + low] - syllables * paces[sources]
        totals = costs[sources] + np.square(surplus) / (2 * (_LEAST_VARIANCE + _VARIANCE_PER_SYLLABLE * syllables))
        totals -= pause_weight * rewards[stops, None] * (counts > 0)
        totals[~is_reachable] = _IMPOSSIBLE
        least = totals.min(axis=1)
        shares = np.exp(least[:, None] - totals)
        sums = shares.sum(axis=1)
        shares /= sums[:, None]
        paces = (shares * (paces[sources] + surplus / (_PACE_MEMORY + syllables))).sum(axis=1)
        paces = 1 + (paces - 1) * np.exp(-syllables / _PACE_RETURN)
        steps.append((low, len(costs), sources.astype(np.uint8), shares.astype(np.float16)))
        costs, low, previous_centre = least - np.log(sums), int(stops[0]), centre

    # Backward: the median number for each run misses by less than the single likeliest path does.
    chances = np.zeros(len(costs))
    chances[-1] = 1
    last_words = [len(lengths)]
    for low, size, sources, shares in reversed(steps[1:]):
        chances = np.asarray(np.bincount(sources.ravel(), (chances[:, None] * shares).ravel(), size), float)
        cumulative = np.cumsum(chances)
        last_words.append(min(low + int(np.searchsorted(cumulative, cumulative[-1] / 2)), last_words[-1]))
    return last_words[::-1]
