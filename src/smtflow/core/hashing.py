"""Hashes for open-addressing tables. All unsigned arithmetic is here: uint64 + int64 is a float in Numba."""

import numpy as np

from smtflow.core.jit import inner

HASH_SEED = 0x2545F4914F6CDD1D
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@inner
def mix(digest: int, value: int) -> int:
    """Fold `value` into `digest`. The low bits are fit to index a table, as `mix(...) & (size - 1)`."""
    product = (np.uint64(digest) ^ np.uint64(value)) * _MULTIPLIER
    return np.int64(product ^ (product >> _HALF))  # type: ignore[return-value]


@inner
def hash_span(values: np.ndarray, start: int, end: int) -> int:
    digest = HASH_SEED
    for position in range(start, end):
        digest = mix(digest, values[position])
    return digest


@inner
def table_size(entries: int) -> int:
    """The least power of two that leaves a table of `entries` at most half full."""
    size = 2
    while size < 2 * entries:
        size *= 2
    return size
