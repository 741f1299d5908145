"""Lower bounds on the edit distance of every pair of texts, from the tokens and n-grams they share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_BUCKET_BITS = 16
_MIX = np.uint32(2654435761)


def lower_bounds(references: Sequence[str], hypotheses: Sequence[str]) -> list[list[int]]:
    """One edit spoils at most `n` n-grams. Hashing can only overcount shared ones, so the bounds hold."""
    codes = [
        [np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32) for text in side]
        for side in (references, hypotheses)
    ]
    longer = np.maximum.outer([len(text) for text in references], [len(text) for text in hypotheses])
    bounds = np.zeros_like(longer)
    for size in (1, 2):
        ref_grams, hyp_grams = (np.stack([_histogram(text, size) for text in side]) for side in codes)
        shared = np.stack([_shared(grams, hyp_grams) for grams in ref_grams])
        unshared = longer - size + 1 - shared
        bounds = np.maximum(bounds, -(-unshared // size))
    return bounds.tolist()  # type: ignore[no-any-return]


def _histogram(codes: NDArray[np.uint32], size: int) -> NDArray[np.int32]:
    grams = codes if size == 1 else codes[:-1] * _MIX + codes[1:]
    buckets = (grams * _MIX) >> np.uint32(32 - _BUCKET_BITS)
    return np.bincount(buckets, minlength=1 << _BUCKET_BITS).astype(np.int32)


def _shared(grams: NDArray[np.int32], others: NDArray[np.int32]) -> NDArray[np.int64]:
    present = np.flatnonzero(grams)
    return np.minimum(others[:, present], grams[present]).sum(axis=1, dtype=np.int64)  # type: ignore[no-any-return]
