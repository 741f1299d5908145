"""How often the statistics are wrong, on simulated engines whose truth is known."""

from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.tables import header, line
from cpcer_desktop.project.ranking import SIGNIFICANCE
from cpcer_desktop.scoring.statistics import EngineCounts, holm_correction, permutation_p_value

_TRIALS = 2_000


def _errors(generator: np.random.Generator, lengths: list[int], rates: list[float]) -> list[int]:
    """Each engine has good and bad recordings of its own."""
    luck = generator.gamma(25, 1 / 25, len(lengths))
    return generator.poisson(np.multiply(lengths, rates) * luck).tolist()  # type: ignore[no-any-return]


def _recordings(generator: np.random.Generator, count: int, rate: float) -> tuple[list[int], list[float]]:
    lengths = generator.lognormal(7.5, 0.6, count).astype(int) + 1
    return lengths.tolist(), generator.gamma(4, rate / 4, count).tolist()


def _called_clear(recordings: int, qualities: list[float]) -> str:
    generator, clear = np.random.default_rng(recordings), 0
    for _ in range(_TRIALS):
        lengths, rates = _recordings(generator, recordings, 0.1)
        engines = [
            EngineCounts(_errors(generator, lengths, [rate * quality for rate in rates]), lengths)
            for quality in qualities
        ]
        clear += min(holm_correction([permutation_p_value(a, b) for a, b in combinations(engines, 2)])) < SIGNIFICANCE
    return f"{clear / _TRIALS:.1%}"


def significance(folder: Path) -> None:
    header(
        "Recordings", "Two equal engines: called clear", "Three equal: any called clear", "A fifth more errors: found"
    )
    for recordings in 6, 10, 20:
        line(recordings, *(_called_clear(recordings, qualities) for qualities in ([1.0] * 2, [1.0] * 3, [1.0, 1.2])))
