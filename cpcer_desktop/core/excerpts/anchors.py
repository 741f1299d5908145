"""Extending a cut to the places where the reference's first and last words clearly stand.

Skipping is free around a cut, so the cheapest one gives up a correct first line rather than pay for a longer
invented passage after it. That would hide most of the passage.
"""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from cpcer_desktop.core.excerpts.rows import Codes, advance, free_start
from cpcer_desktop.core.excerpts.search import Found, Wanted, best_end

_LONGEST_PROBE = 48
# Evidence is counted in matched syllables. Three Latin letters tell about as much as one, as their UTF-8 sizes do.
_SYLLABLE_BYTES, _FEWEST_SYLLABLES = 3, 7
# A match of n syllables may lie this many times n² syllables away, since a far match is likelier to be chance.
_REACH = 8


def anchor_runs(
    stretches: Sequence[Wanted], runs: Sequence[Found], haystack: Codes, token_bytes: Sequence[float]
) -> list[Found]:
    """Return the runs, each extended as far as its neighbours allow. `token_bytes` has each stretch's mean size."""
    anchored: list[Found] = []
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
    row = advance(free_start(0, len(haystack)), probe[: shortest - 1], haystack)
    best, best_evidence = start, 0.0
    for length in range(shortest, len(probe) + 1):
        row = advance(row, probe[length - 1 : length], haystack)
        end, cost = int(row.costs.argmin()), int(row.costs.min())
        evidence = (length - 2 * cost) * weight
        if 4 * cost > length or evidence < _FEWEST_SYLLABLES or evidence <= best_evidence:
            continue
        rivals = np.flatnonzero(row.costs <= cost + length // 8)
        if rivals[-1] - rivals[0] >= length:
            continue
        first = _match_start(probe[:length], haystack, end, cost)
        is_missed = 3 * best_end(probe[:length], haystack[: start + 2 * length], start)[1] > length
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
