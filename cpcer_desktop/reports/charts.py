"""Compute the scales of the two charts that the window and the HTML report draw."""

from math import ceil

from cpcer_desktop.project.ranking import Ranking
from cpcer_desktop.project.totals import Histogram

_TICK_PERCENTS = (0.5, 1, 2, 5, 10, 20, 50, 100)
_MAX_TICKS = 6


def histogram_labels(histogram: Histogram) -> list[str]:
    """Return the lower edge of each bin as its label, adding “+” to a last bin that has no upper edge."""
    labels = [f"{index * histogram.step}" for index in range(len(histogram.bins))]
    return [*labels[:-1], f"{labels[-1]}+"] if histogram.overflows else labels


def axis_ticks(comparison: Ranking) -> list[float]:
    """Return round percentages from zero to beyond the highest rate or confidence interval."""
    ends = [
        rate for system in comparison.systems for rate in (system.totals.total.cp.rate or 0, *(system.interval or ()))
    ]
    highest = 100 * max(ends) or 1
    step = next((step for step in _TICK_PERCENTS if highest <= step * _MAX_TICKS), 100 * ceil(highest / 500))
    return [index * step for index in range(ceil(highest / step) + 1)]
