"""The permutation test, its correction and the intervals."""

import random

import numpy as np
import pytest
from scipy import stats

from cpcer_desktop.scoring.statistics import EngineCounts, bootstrap_intervals, holm_correction, permutation_p_value


def engines(rng, units, lengths_differ=False):
    lengths = [rng.randint(20, 200) for _ in range(units)]
    return [
        EngineCounts([rng.randint(0, most) for _ in lengths], [n + lengths_differ * rng.randrange(9) for n in lengths])
        for most in (9, 11)
    ]


def scipy_p(a, b, resamples):
    """scipy exchanges row numbers, which stand for a row's errors and length together."""
    errors, lengths = np.array([*a.errors, *b.errors]), np.array([*a.lengths, *b.lengths])

    def difference(*sides, axis):
        first, second = (errors[side.astype(int)].sum(axis) / lengths[side.astype(int)].sum(axis) for side in sides)
        return np.round(first - second, 13)

    rows = np.arange(len(errors)).reshape(2, -1)
    options = {"permutation_type": "samples", "vectorized": True, "n_resamples": resamples, "random_state": 1}
    return stats.permutation_test(tuple(rows), difference, **options).pvalue


@pytest.mark.parametrize("lengths_differ", [False, True])
def test_few_recordings_give_scipys_exact_p_value(lengths_differ):
    rng = random.Random(1)
    for units in (2, 3, 5, 6, 8, 10, 11):
        a, b = engines(rng, units, lengths_differ)
        assert permutation_p_value(a, b) == permutation_p_value(b, a) == pytest.approx(scipy_p(a, b, np.inf))


@pytest.mark.parametrize("lengths_differ", [False, True])
@pytest.mark.parametrize("units", [25, 80])
def test_many_give_scipys_within_the_sampling_error(units, lengths_differ):
    a, b = engines(random.Random(units), units, lengths_differ)
    assert permutation_p_value(a, b) == pytest.approx(scipy_p(a, b, 9_999), abs=0.02)


def test_rows_that_do_not_differ_take_no_part():
    lengths = [10] * 1_000
    assert permutation_p_value(EngineCounts([1] * 1_000, lengths), EngineCounts([1] * 1_000, lengths)) == 1
    assert permutation_p_value(EngineCounts([1] * 1_000, lengths), EngineCounts([2] * 6 + [1] * 994, lengths)) == 2 / 64


def test_holm():
    assert holm_correction([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm_correction([0.7, 0.6]) == [1, 1]


def test_intervals_agree_with_scipys_bootstrap():
    a, b = engines(random.Random(2), 60)

    def difference(first, second, lengths, axis):
        return (first.sum(axis) - second.sum(axis)) / lengths.sum(axis)

    columns = a.errors, b.errors, a.lengths
    theirs = stats.bootstrap(columns, difference, paired=True, method="percentile", random_state=1)
    assert bootstrap_intervals([a, b])[0, 1] == pytest.approx(tuple(theirs.confidence_interval), abs=0.001)
