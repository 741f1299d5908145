"""Decide from checked segments whether a delivery's error rate is within a limit.

The method is a betting confidence sequence for sampling without replacement (Waudby-Smith and Ramdas, arXiv
2010.09686). One bettor wagers that the delivery meets the limit, and another that it does not. While a bettor is
wrong, each wager is at best fair, so the chance that their wealth ever grows twentyfold is at most 5%.

The error rate is a ratio of two sums, neither of which is known. So the wager is on each segment's *surplus*,
`limit * reference length - errors`, whose sum is at least zero exactly when the delivery meets the limit. Segments are
drawn in proportion to their size, which makes surplus over size an unbiased reading of the unchecked remainder.

A wager must know the most that it can lose. That is taken to be a segment in which every token is wrong, at the
greatest density of tokens or errors seen so far, and in a recording at least that of fast speech. A worse segment is
charged in full and raises the bound. No sample can guard against rare segments that are far worse than that, such as
pages left out at one point of a transcript. That is why segments cover the recording where there is one.
"""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

RISK = 0.05
GOOD_SHARE_OF_LIMIT = 0.4
"""A good delivery has this share of the errors that it may have, as 98% has against 95%."""

# Each row is a share of wealth to stake, and its weight. High stakes pass an even delivery soonest, and low ones
# survive lost passages.
_PASS_STAKES = np.array([(0.02, 0.02), (0.1, 0.03), (0.3, 0.06), (0.6, 0.12), (0.9, 0.12), (0.99, 0.65)])
_FAIL_STAKES = np.array([(0.02, 0.15), (0.1, 0.25), (0.3, 0.25), (0.6, 0.2), (0.9, 0.15)])
_LOSS_MARGIN = 1.05
"""A lost passage can be somewhat longer than the text that was delivered in its place."""
_TINY = 1e-12
_GRID_POINTS, _GRID_ROUNDS = 10, 5
_LONGEST_FORECAST = 3000


class Observation(NamedTuple):
    """The counts of one checked segment, and the size in proportion to which it was drawn."""

    errors: int
    ref_length: int
    hyp_length: int
    size: float


class Population(NamedTuple):
    """The summed size of all segments, the size of a usual one, and the tokens that a unit of size usually holds.

    A lost segment may hold `headroom` times as many, even if no delivered one does.
    """

    size: float
    segment_size: float
    density: float = 1.0
    headroom: float = 1.0


class Inference(NamedTuple):
    """What a sample shows. `more` estimates how many further segments would decide.

    The result is `pass` when all of the interval is within the limit, and `fail` when none of it is.
    """

    result: Literal["pass", "fail", "undecided"]
    interval: tuple[float, float]
    more: int | None


def infer(observations: Sequence[Observation], population: Population, limit: float | None) -> Inference:
    """Return the result for the segments checked so far, in the order of the draw. Rates are fractions."""
    table = np.array(observations, dtype=np.float64).reshape(-1, len(Observation._fields))
    errors, length, _, size = map(float, table.sum(axis=0))
    rate = errors / max(length, 1)
    if observations and size >= population.size * (1 - _TINY):
        if limit is None:
            return Inference("undecided", (rate, rate), None)
        return Inference("pass" if rate <= limit and (length or not errors) else "fail", (rate, rate), 0)

    def passes(limits: Floats) -> Flags:
        return np.asarray(has_passed(table, population, limits).any(axis=-1))

    def fails(limits: Floats) -> Flags:
        return np.asarray(has_failed(table, population, limits).any(axis=-1))

    # A rejection stands however the wagers go later, unless the sample's own figure comes to contradict it.
    highest = max(1.0, rate, 2 * (limit or 0))
    low, high = _last_rejected(fails, 0.0, rate), _last_rejected(passes, highest, rate)
    if limit is None:
        return Inference("undecided", (low, high), None)
    # The search is only as fine as its grid, so the test at the limit itself settles on which side each end lies.
    just_over = min(float(np.nextafter(limit, np.inf)) + _TINY, highest)
    if rate <= limit and passes(np.array([limit]))[0]:
        return Inference("pass", (low, min(high, limit)), 0)
    if rate > limit and fails(np.array([limit]))[0]:
        return Inference("fail", (max(low, min(just_over, rate)), high), 0)
    return Inference("undecided", (min(low, limit), max(high, just_over)), _forecast(table, population, limit))


def has_passed(table: Floats, population: Population, limit: float | Floats) -> Flags:
    """Return whether the wager on a pass stands at twenty times its start, after each segment.

    The last two axes of `table` are the segments and the fields of `Observation`. An array of limits, or leading axes
    of the table, give leading axes of the result.
    """
    errors, ref_length, hyp_length, size = np.moveaxis(table, -1, 0)
    surplus = np.asarray(limit)[..., None] * ref_length - errors
    densities = np.maximum(hyp_length, errors) / size
    worst_loss = _LOSS_MARGIN * _running_bound(densities, population.density * population.headroom)
    return _has_won(surplus, size, worst_loss, population.size, _PASS_STAKES)


def has_failed(table: Floats, population: Population, limit: float | Floats) -> Flags:
    """Return whether the wager on a failure stands at twenty times its start. See `has_passed`."""
    errors, ref_length, hyp_length, size = np.moveaxis(table, -1, 0)
    limits = np.asarray(limit)[..., None]
    # Each token that the reference has beyond the delivered ones is an error, so a flawless segment loses the most.
    worst_loss = limits * _running_bound(hyp_length / size, population.density)
    return _has_won(errors - limits * ref_length, size, worst_loss, population.size, _FAIL_STAKES)


def _running_bound(densities: Floats, least: float) -> Floats:
    """Return the greatest density before each segment, since a stake is set before its segment is seen."""
    first = np.full((*densities.shape[:-1], 1), least)
    return np.maximum.accumulate(np.concatenate([first, densities], axis=-1), axis=-1)[..., :-1]


def _has_won(gains: Floats, size: Floats, worst_loss: Floats, total_size: float, stakes: Floats) -> Flags:
    """Wager against the claim that the gains of all segments sum to no more than zero."""
    unchecked_size = np.maximum(total_size - np.cumsum(size, axis=-1) + size, size)
    # If the claim holds, the unchecked segments must give back what the checked ones gained.
    claimed_mean = (gains - np.cumsum(gains, axis=-1)) / unchecked_size
    returns = (gains / size - claimed_mean) / np.maximum(worst_loss + claimed_mean, _TINY)
    wealth = np.zeros_like(returns)
    for stake, weight in stakes:
        growth = np.cumsum(np.log(np.maximum(1 + stake * returns, _TINY)), axis=-1)
        wealth += weight * np.exp(np.minimum(growth, 50))
    return wealth >= 1 / RISK


def _last_rejected(is_rejected: Callable[[Floats], Flags], far: float, near: float) -> float:
    """Return the limit nearest to `near` up to which every limit from `far` on is rejected."""
    for _ in range(_GRID_ROUNDS):
        limits = np.linspace(far, near, _GRID_POINTS + 1)
        standing = np.flatnonzero(~is_rejected(limits))
        if not len(standing):
            return near
        if standing[0] == 0:
            break
        far, near = float(limits[standing[0] - 1]), float(limits[standing[0]])
    return far


def _forecast(table: Floats, population: Population, limit: float) -> int:
    """Return how many more segments would decide if they were like those so far, or else like a good delivery's."""
    unchecked_size = population.size - table[:, 3].sum()
    length = population.segment_size * population.density
    good = np.array([[GOOD_SHARE_OF_LIMIT * limit * length, length, length, population.segment_size]])
    pattern = table if table[:, :2].any() else good
    unchecked = max(ceil(unchecked_size / pattern[:, 3].mean() - _TINY), 1)
    future = np.concatenate([table, np.resize(pattern, (min(unchecked, _LONGEST_FORECAST), table.shape[1]))])
    is_decided = (has_passed(future, population, limit) | has_failed(future, population, limit))[len(table) :]
    return int(is_decided.argmax()) + 1 if is_decided.any() else unchecked
