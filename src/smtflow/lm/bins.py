"""A distribution sort in two passes: threads deal rows into bins, and later each collects one bin.

A row is one item of a plain void type, which NumPy copies several times as fast as a record or a short axis.
The bins depend only on the number of rows, so neither memory nor threads change a result.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtflow.core.ragged import offsets_of
from smtflow.core.scratch import Kept, Scratch, fetch

# Every bin is read in as many pieces as there are bins, so more of them would cost more than they save.
_MAX_BINS = 128
_LEAST_ROWS = 1 << 16


class Pile(NamedTuple):
    """One thread's rows, sorted by bin."""

    rows: Kept
    offsets: list[int]


def bin_count(rows: int) -> int:
    return min(max(rows // _LEAST_ROWS, 1), _MAX_BINS)


def deal(rows: np.ndarray, bins: np.ndarray, count: int, scratch: Scratch) -> Pile:
    """`bins` is uint8, for which a stable sort takes linear time. A row in bin `count` is dropped."""
    offsets = offsets_of(np.bincount(bins, minlength=count)[:count])
    order = np.argsort(bins, kind="stable")[: offsets[-1]]
    return Pile(scratch.keep(rows[order]), offsets.tolist())


def collect(piles: Sequence[Pile], number: int) -> np.ndarray:
    """The rows of one bin, in the order of the piles. There must be at least one pile."""
    return np.concatenate([fetch(rows, offsets[number], offsets[number + 1]) for rows, offsets in piles])
