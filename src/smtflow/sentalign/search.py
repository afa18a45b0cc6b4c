"""Dynamic programming over beads in a band: the cheapest path, and the posterior of each of its beads.

The search knows nothing of sentences. Bead shapes are data, and costs (negative logarithms) come
from a function, a block of rows at a time. A shape's prior depends on whether the bead before it
was an omission (a bead with an empty side), so that a missing chapter is one event and not hundreds.
Each cell therefore has two states: 0 after a bead with two sides, and 1 after an omission.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import with_progress
from smtflow.core.ragged import span_positions
from smtflow.sentalign.band import OUTSIDE, Band, Guide, band_around, cell_number, rows_outside

MAX_PASSES = 16
_MAX_RADIUS = 256
_REACH = 8
_BLOCK_CELLS = 1 << 17
_NEGLIGIBLE = 20.0


class Shapes(NamedTuple):
    sizes: np.ndarray
    """int64 [shapes, 2]: source and target sentences. The omissions are (1, 0) and (0, 1)."""
    prior_costs: np.ndarray
    """float64 [shapes, 2]: after a bead with two sides, and after an omission."""


BeadCosts = Callable[[Band, int, int], np.ndarray]
"""For a band's rows from `start` up to `end`: float32 [cells, shapes], the cost of the bead ending there."""


@inner
def _is_omission(shapes: Shapes, shape: int) -> int:
    return int(shapes.sizes[shape, 0] == 0 or shapes.sizes[shape, 1] == 0)


@kernel
def _viterbi(
    band: Band, rows: tuple[int, int], shapes: Shapes, costs: np.ndarray, best: np.ndarray, steps: np.ndarray
) -> None:
    """`best` is a ring [cells, state] of the latest cells. A step is 2 * shape + the state before."""
    ring = len(best) - 1
    for row in range(rows[0], rows[1]):
        for column in range(band.starts[row], band.ends[row]):
            cell = cell_number(band, row, column)
            best[cell & ring, 0], best[cell & ring, 1] = math.inf if cell else 0.0, math.inf
            for shape in range(len(shapes.sizes)):
                origin = cell_number(band, row - shapes.sizes[shape, 0], column - shapes.sizes[shape, 1])
                if origin == OUTSIDE:
                    continue
                after_pair = best[origin & ring, 0] + shapes.prior_costs[shape, 0]
                after_omission = best[origin & ring, 1] + shapes.prior_costs[shape, 1]
                cost = min(after_pair, after_omission) + costs[cell - band.offsets[rows[0]], shape]
                state = _is_omission(shapes, shape)
                if cost < best[cell & ring, state]:
                    best[cell & ring, state] = cost
                    steps[cell, state] = 2 * shape + (after_omission < after_pair)


@kernel
def _trace_back(band: Band, sizes: np.ndarray, steps: np.ndarray, state: int, path: np.ndarray) -> int:
    """Fill `path` from its end, which is set. Returns where it starts."""
    place = len(path) - 1
    while path[place, 0] + path[place, 1] > 0:
        step = steps[cell_number(band, path[place, 0], path[place, 1]), state]
        state = step % 2
        place -= 1
        for side in range(2):
            path[place, side] = path[place + 1, side] - sizes[step // 2, side]
    return place


def _best_in_band(band: Band, shapes: Shapes, bead_costs: BeadCosts) -> tuple[np.ndarray, float]:
    cells, rows = int(band.offsets[-1]), len(band.starts)
    reach = int((band.ends - band.starts).max() * (shapes.sizes[:, 0].max() + 1))
    best, steps = np.empty((1 << reach.bit_length(), 2)), np.zeros((cells, 2), np.uint8)
    starts = np.unique(np.searchsorted(band.offsets[:-1], range(0, cells, _BLOCK_CELLS))).tolist()
    for block in with_progress(zip(starts, [*starts[1:], rows], strict=True), len(starts), "aligning"):
        _viterbi(band, block, shapes, bead_costs(band, *block), best, steps)
    final = best[(cells - 1) % len(best)]
    path = np.empty((rows + band.ends[-1], 2), np.int64)
    path[-1] = rows - 1, band.ends[-1] - 1
    return path[_trace_back(band, shapes.sizes, steps, int(final.argmin()), path) :], float(final.min())


def best_path(
    guide: Guide, shapes: Shapes, bead_costs: BeadCosts, max_passes: int = MAX_PASSES
) -> tuple[np.ndarray, float]:
    """The cheapest path near `guide`, and its cost. The band follows and widens where the path strays."""
    centre, radii = guide
    widest, rows = radii, np.arange(len(radii))
    for _ in range(max_passes):
        path, cost = _best_in_band(band_around(centre, radii), shapes, bead_costs)
        # A path that wants to leave the band turns back well before the edge.
        strays = rows_outside(band_around(centre, radii // 2), path)
        if not len(strays):
            break
        reach = _REACH * widest
        near = np.searchsorted(strays, rows - reach) < np.searchsorted(strays, rows + reach)
        widest = np.where(near, np.minimum(2 * widest, _MAX_RADIUS), widest)
        centre, radii = path, np.where(near, widest, 0)
    return path, cost


@inner
def _either(first: float, second: float) -> float:
    """The cost of the sum of two probabilities."""
    gap = abs(first - second)
    return min(first, second) - (math.log1p(math.exp(-gap)) if gap < _NEGLIGIBLE else 0.0)


@kernel
def _forward(band: Band, shapes: Shapes, costs: np.ndarray, forward: np.ndarray) -> None:
    for row in range(len(band.starts)):
        for column in range(band.starts[row], band.ends[row]):
            cell = cell_number(band, row, column)
            for shape in range(len(shapes.sizes)):
                origin = cell_number(band, row - shapes.sizes[shape, 0], column - shapes.sizes[shape, 1])
                if origin != OUTSIDE:
                    state = _is_omission(shapes, shape)
                    for before in range(2):
                        cost = (
                            forward[origin, before] + shapes.prior_costs[shape, before] + costs[cell, shape]
                        )
                        forward[cell, state] = _either(forward[cell, state], cost)


@kernel
def _backward(band: Band, shapes: Shapes, costs: np.ndarray, forward: np.ndarray, shares: np.ndarray) -> None:
    """Hand each cell's posterior `shares` back along its beads, whose posteriors replace their `costs`."""
    for row in range(len(band.starts) - 1, -1, -1):
        for column in range(band.ends[row] - 1, band.starts[row] - 1, -1):
            cell = cell_number(band, row, column)
            for shape in range(len(shapes.sizes)):
                origin = cell_number(band, row - shapes.sizes[shape, 0], column - shapes.sizes[shape, 1])
                state, posterior = _is_omission(shapes, shape), 0.0
                if origin != OUTSIDE and shares[cell, state] > 1e-12:
                    for before in range(2):
                        cost = (
                            forward[origin, before] + shapes.prior_costs[shape, before] + costs[cell, shape]
                        )
                        share = shares[cell, state] * math.exp(forward[cell, state] - cost)
                        shares[origin, before] += share
                        posterior += share
                costs[cell, shape] = posterior


def shapes_of(path: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return (np.diff(path, axis=0)[:, None] == sizes).all(axis=2).argmax(axis=1)


def confidences(
    path: np.ndarray, shapes: Shapes, bead_costs: BeadCosts, temperature: float = 1, radius: int = 2
) -> np.ndarray:
    """The posterior of each bead among nearby paths. For an omission: that its sentence is omitted at all."""
    band = band_around(path, radius)
    costs = bead_costs(band, 0, len(band.starts))
    costs /= temperature
    shapes = Shapes(shapes.sizes, shapes.prior_costs / temperature)
    forward, shares = np.full((len(costs), 2), np.inf), np.zeros((len(costs), 2))
    forward[0, 0] = 0
    _forward(band, shapes, costs, forward)
    shares[-1] = np.exp(-forward[-1] - np.logaddexp(*-forward[-1]))
    _backward(band, shapes, costs, forward, shares)
    posteriors = costs

    rows, columns = path[1:].T
    used = shapes_of(path, shapes.sizes)
    result = posteriors[band.offsets[rows] + columns - band.starts[rows], used].astype(np.float64)
    for shape, size in enumerate(shapes.sizes.tolist()):
        if size == [1, 0]:
            by_row = np.add.reduceat(posteriors[:, shape], band.offsets[:-1])
            result[used == shape] = by_row[rows[used == shape]]
        elif size == [0, 1]:
            by_column = np.bincount(
                span_positions(band.starts, band.ends - band.starts), posteriors[:, shape]
            )
            result[used == shape] = by_column[columns[used == shape]]
    return np.minimum(result, 1)
