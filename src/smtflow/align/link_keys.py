"""Links as sortable integers: the sentence, the source position and the target position, 16 bits apart."""

import numpy as np

from smtflow.core.links import Links

CHUNK_SENTENCES = 4_096
"""Keys are made for this many sentences at a time, which keeps them in the cache."""


def keys_of(sentences: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return sentences << 32 | sources.astype(np.int64) << 16 | targets


def links_of(keys: np.ndarray, sentences: int) -> Links:
    """`keys` must ascend."""
    pairs = np.empty((len(keys), 2), np.int32)
    pairs[:, 0], pairs[:, 1] = keys >> 16 & 0xFFFF, keys & 0xFFFF
    return Links(pairs, np.searchsorted(keys, np.arange(sentences + 1) << 32))
