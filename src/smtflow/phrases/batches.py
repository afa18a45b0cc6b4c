"""Equal phrases begin with equal words, so batches by first word can be counted apart, each in cache."""

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of

BATCH_SIZE = 1 << 13
# NumPy sorts 16-bit keys in linear time.
_MAX_BATCHES = np.iinfo(np.uint16).max


def batches_by_word(words: np.ndarray) -> Ragged:
    """The positions of `words`, in rising order within each batch. Equal words share a batch.

    A word that overfills its batch is followed by empty ones, so equal runs of batches hold equal work.
    """
    size = max(BATCH_SIZE, len(words) // _MAX_BATCHES + 1)
    batch_of_word = (offsets_of(np.bincount(words))[:-1] // size).astype(np.uint16)
    batches = batch_of_word[words]
    sizes = np.bincount(batches, minlength=len(words) // size + 1)
    return Ragged(np.argsort(batches, kind="stable"), offsets_of(sizes))
