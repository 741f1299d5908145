"""Estimate confidence intervals of error rates, and test the difference between two engines."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

Interval = tuple[float, float]

SEED = 2025
RESAMPLES = 10_000
_MANY_UNITS, _RESAMPLES_OF_MANY = 10_000, 2_000
_MOST_ENUMERATED = 16
_CELLS_AT_ONCE = 500_000
_TAILS = (0.025, 0.975)


class EngineCounts(NamedTuple):
    """One engine's counts, with a row for each recording or sentence. Every engine has the same rows."""

    errors: Sequence[int]
    lengths: Sequence[int]


def resamples_for(units: int) -> int:
    """Return how many bootstrap resamples are drawn for this many recordings or sentences."""
    return RESAMPLES if units <= _MANY_UNITS else _RESAMPLES_OF_MANY


def bootstrap_intervals(engines: Sequence[EngineCounts]) -> dict[tuple[int, int | None], Interval]:
    """Return 95% percentile intervals of each engine's rate, at `(a, None)`, and each difference, at `(a, b)`.

    Every engine is summed over the same resampled rows, which makes the differences paired.
    """
    import numpy as np

    table = np.array([column for engine in engines for column in engine], dtype=np.float64)
    # RandomState's stream is frozen, so the same inputs give the same intervals with every numpy.
    generator, units = np.random.RandomState(SEED), table.shape[1]
    sums = np.empty((resamples_for(units), len(table)))
    for drawn in sums:
        times_picked = np.bincount(generator.randint(units, size=units, dtype=np.int32), minlength=units)
        np.einsum("ij,j->i", table, times_picked.astype(np.float64), out=drawn)
    sums = sums[sums[:, 1::2].all(axis=1)]
    rates = (sums[:, ::2] / sums[:, 1::2]).T
    samples: dict[tuple[int, int | None], Any] = {(a, None): rates[a] for a in range(len(engines))}
    samples |= {(a, b): rates[a] - rates[b] for a, b in combinations(range(len(engines)), 2)}
    bounds = {key: np.quantile(sample, _TAILS) for key, sample in samples.items()}
    return {key: (float(low), float(high)) for key, (low, high) in bounds.items()}


def permutation_p_value(a: EngineCounts, b: EngineCounts) -> float:
    """Return the two-sided p value of a paired permutation test of the difference in rate.

    It is exact when few rows differ. Otherwise rows that differ alike are exchanged together, by drawing how many.
    """
    import numpy as np

    rows = zip(a.errors, b.errors, a.lengths, b.lengths, strict=True)
    alike = Counter((b_errors - a_errors, b_length - a_length) for a_errors, b_errors, a_length, b_length in rows)
    del alike[0, 0]
    if not alike:
        return 1.0
    a_total, b_total = (np.array([sum(engine.errors), sum(engine.lengths)]) for engine in (a, b))

    def gaps(moved: Any) -> Any:
        first, second = a_total + moved, b_total - moved
        return abs(first[..., 0] / np.maximum(first[..., 1], 1) - second[..., 0] / np.maximum(second[..., 1], 1))

    # Equal gaps must not be told apart by rounding.
    observed = gaps(np.zeros(2)) - 1e-13
    if alike.total() <= _MOST_ENUMERATED:
        exchanged = np.arange(1 << alike.total())[:, None] >> np.arange(alike.total()) & 1
        return float(np.mean(gaps(exchanged @ np.array(list(alike.elements()))) >= observed))
    changes, sizes = map(np.array, zip(*sorted(alike.items()), strict=True))
    generator, step, as_large = np.random.RandomState(SEED), max(_CELLS_AT_ONCE // len(sizes), 1), 0
    for done in range(0, RESAMPLES, step):
        exchanged = generator.binomial(sizes.astype(np.int32), 0.5, (min(step, RESAMPLES - done), len(sizes)))
        as_large += int(np.sum(gaps(exchanged @ changes) >= observed))
    return (as_large + 1) / (RESAMPLES + 1)


def holm_correction(p_values: Sequence[float]) -> list[float]:
    """Correct p values for multiple comparisons by Holm's method."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for smaller, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - smaller) * p_values[index])
        corrected[index] = min(highest, 1.0)
    return corrected
