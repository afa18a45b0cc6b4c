"""Equal phrases begin with equal words, so batches by first words can be counted apart, each in cache."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smtflow.core.parallel import shard_bounds, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.phrases.fingerprints import group_rows

BATCH_SIZE = 1 << 12


class Batch(NamedTuple):
    """The source spans that start at some positions and have `shortest` to `longest` words."""

    starts: np.ndarray
    shortest: int
    longest: int


def _by_first_word(words: np.ndarray) -> Ragged:
    """A word that overfills its group is followed by empty ones, so equal runs of groups hold equal work."""
    group_of_word = (offsets_of(np.bincount(words))[:-1] // BATCH_SIZE).astype(np.int32)
    return group_rows(group_of_word[words], len(words) // BATCH_SIZE + 1)


def _split(words: np.ndarray, starts: np.ndarray, longest: int) -> Iterator[Batch]:
    """A common word starts too many phrases for one batch, so the longer ones go by their second word."""
    pieces = len(starts) // BATCH_SIZE
    if pieces < 2 or longest == 1:
        yield Batch(starts, 1, longest)
        return
    yield Batch(starts, 1, 1)
    for rows in group_rows(words.take(starts + 1, mode="clip") % pieces, pieces):
        yield Batch(starts[rows], 2, longest)


def batches_of(words: np.ndarray, longest: int, shard: int, shards: int) -> Iterator[Batch]:
    """A shard's batches. They depend on the text alone, and even an empty text has one."""
    groups = _by_first_word(words)
    if shard == len(words) == 0:
        yield Batch(groups.values, 1, longest)
    groups = groups.slice(*shard_bounds(len(groups), shard, shards))
    for starts in with_progress(groups, len(groups), "extracting phrases"):
        if len(starts):
            yield from _split(words, starts, longest)
