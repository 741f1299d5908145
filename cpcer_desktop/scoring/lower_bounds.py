"""Bound the edit distance of every pair of texts from below, using the n-grams that they share.

This module loads numpy, so it is imported only for large inputs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]

# Short n-grams give the best bounds for Hangul. A small alphabet, or a very long text, has all the short ones.
_NGRAM_SIZES = (1, 2, 3, 5)
_MIX = np.uint32(2654435761)
_SPARE_BITS, _MOST_BITS = 4, 22


class DistanceBounds(NamedTuple):
    """Two matrices with a row for each reference and a column for each hypothesis.

    `least` has the lower bounds. The `estimates` prove nothing, but show better which texts are close.
    """

    least: list[list[int]]
    estimates: list[list[int]]


def lower_bounds(references: Sequence[str], hypotheses: Sequence[str]) -> DistanceBounds:
    """Return a lower bound on the edit distance of every reference and hypothesis.

    One edit spoils at most `n` n-grams. Hashing can only overcount the shared ones, so the bounds hold.
    """
    longer = np.maximum.outer([len(text) for text in references], [len(text) for text in hypotheses])
    bits = min(int(longer.max()).bit_length() + _SPARE_BITS, _MOST_BITS)
    bounds = np.zeros_like(longer)
    for size, *grams in zip(
        _NGRAM_SIZES, *(_ngram_hashes(text, bits) for text in (*references, *hypotheses)), strict=True
    ):
        unshared = longer - size + 1 - _count_shared_ngrams(grams[: len(references)], grams[len(references) :], bits)
        bounds = np.maximum(bounds, -(-unshared // size))
    return DistanceBounds(bounds.tolist(), estimates=unshared.tolist())


def _ngram_hashes(text: str, bits: int) -> Iterator[Hashes]:
    """Yield, for each n-gram size, the hash of the n-gram at each position."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    hashes = codes * _MIX
    for size in range(1, _NGRAM_SIZES[-1] + 1):
        if size in _NGRAM_SIZES:
            yield hashes >> np.uint32(32 - bits)
        hashes = (hashes[:-1] + codes[size:]) * _MIX


def _count_shared_ngrams(references: Sequence[Hashes], hypotheses: Sequence[Hashes], bits: int) -> NDArray[np.int64]:
    """Count the n-grams that each reference shares with each hypothesis.

    `present` and `counts` hold the hypotheses' n-grams one text after another, each text after a count of 0.
    """
    tallies = [_tally(grams) for grams in hypotheses]
    present = np.concatenate([part for hashes, _ in tallies for part in ([0], hashes)]).astype(np.intp)
    counts = np.concatenate([part for _, hash_counts in tallies for part in ([0], hash_counts)]).astype(np.int32)
    starts = np.cumsum([0, *(len(hashes) + 1 for hashes, _ in tallies[:-1])])
    shared = np.zeros((len(references), len(hypotheses)), dtype=np.int64)
    in_reference = np.zeros(1 << bits, dtype=np.int32)
    for row, grams in enumerate(references):
        hashes, ref_counts = _tally(grams)
        in_reference[hashes] = ref_counts
        shared[row] = np.add.reduceat(np.minimum(in_reference.take(present), counts), starts)
        in_reference[hashes] = 0
    return shared


def _tally(grams: Hashes) -> tuple[Hashes, NDArray[np.intp]]:
    """Return the distinct hashes and how often each occurs."""
    ordered = np.sort(grams)
    is_edge = np.ones(len(ordered) + 1, dtype=np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    return ordered[edges[:-1]], edges[1:] - edges[:-1]
