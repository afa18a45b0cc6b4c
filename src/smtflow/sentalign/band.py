"""The cells that a search visits. Cell (row, column) follows `row` source and `column` target sentences.

A path is an int64 array [beads + 1, 2] of cells, from (0, 0) to the last one.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner
from smtflow.core.ragged import offsets_of

OUTSIDE = -1


class Band(NamedTuple):
    """Row `i` has the columns from `starts[i]` up to `ends[i]`. Its cells are numbered from `offsets[i]`."""

    starts: np.ndarray
    ends: np.ndarray
    offsets: np.ndarray


@inner
def cell_number(band: Band, row: int, column: int) -> int:
    if row < 0 or column < band.starts[row] or column >= band.ends[row]:
        return OUTSIDE
    return band.offsets[row] + column - band.starts[row]


def diagonal(rows: int, columns: int) -> np.ndarray:
    steps = max(rows, columns, 1)
    return np.outer(np.arange(steps + 1), (rows, columns)) // steps


def band_around(path: np.ndarray, radius: int) -> Band:
    """The cells within `radius` rows and `radius` columns of a path."""
    rows, columns = path.T
    every_row = np.arange(rows[-1] + 1)
    before = columns.take(np.searchsorted(rows, every_row - radius) - 1, mode="clip")
    after = columns.take(np.searchsorted(rows, every_row + radius, "right"), mode="clip")
    starts, ends = np.maximum(before - radius, 0), np.minimum(after + radius, columns[-1]) + 1
    return Band(starts, ends, offsets_of(ends - starts))


def holds(band: Band, path: np.ndarray) -> bool:
    rows, columns = path.T
    return bool(((band.starts[rows] <= columns) & (columns < band.ends[rows])).all())
