"""The cells that a search visits. Cell (row, column) follows `row` source and `column` target sentences.

A path is an int64 array [beads + 1, 2] of cells, from (0, 0) to the last one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner
from smtflow.core.ragged import offsets_of

OUTSIDE = -1
_LEAST_RADIUS, _UNSURE_RADIUS = 3, 16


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


class Guide(NamedTuple):
    """Where to look first."""

    path: np.ndarray
    radii: np.ndarray
    """int64 [rows]: how far from that path."""


def guide_through(cells: np.ndarray, offsets: Sequence[np.ndarray]) -> Guide:
    """Lines from each of some ascending cells to the next. A long line is less sure.

    They are straight in characters (`offsets`, for each side), which merged sentences do not skew.
    """
    lengths = np.maximum(np.diff(cells, axis=0).max(axis=1), 1)
    places, sides = offsets_of(lengths), []
    for corners, characters in zip(cells.T, offsets, strict=True):
        rising = characters + np.arange(len(characters))
        sides.append(np.searchsorted(rising, np.interp(np.arange(places[-1] + 1), places, rising[corners])))
    lines = np.searchsorted(cells[1:-1, 0], np.arange(cells[-1, 0] + 1), "right")
    return Guide(np.column_stack(sides), np.clip(lengths[lines] // 2, _LEAST_RADIUS, _UNSURE_RADIUS))


def guide_along(path: np.ndarray) -> Guide:
    return Guide(path, np.full(path[-1, 0] + 1, _UNSURE_RADIUS))


def band_around(path: np.ndarray, radius: int | np.ndarray) -> Band:
    """The cells within `radius` rows and columns of a path, and what it takes for both edges to ascend."""
    rows, columns = path.T
    every_row = np.arange(rows[-1] + 1)
    before = columns.take(np.searchsorted(rows, every_row - radius) - 1, mode="clip")
    after = columns.take(np.searchsorted(rows, every_row + radius, "right"), mode="clip")
    starts = np.maximum(np.minimum.accumulate((before - radius)[::-1])[::-1], 0)
    ends = np.minimum(np.maximum.accumulate(after + radius), columns[-1]) + 1
    return Band(starts, ends, offsets_of(ends - starts))


def rows_outside(band: Band, path: np.ndarray) -> np.ndarray:
    rows, columns = path.T
    return rows[(columns < band.starts[rows]) | (columns >= band.ends[rows])]
