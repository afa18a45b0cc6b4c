"""From a grid of link posteriors to sparse links: the plausible ones, and each word's best."""

from typing import NamedTuple

import numpy as np

from smtflow.align.grid import Cells, Grid
from smtflow.align.link_keys import keys_of, links_of
from smtflow.core.jit import kernel
from smtflow.core.links import Links
from smtflow.core.sequences import ABSENT

PLAUSIBLE = 0.1
"""The least sum of a link's two posteriors. Each word's add up to at most 1, which bounds the links."""


class Traits(NamedTuple):
    """For each token of one side of a batch; see `Words.letters` and `HmmSide.leans`."""

    letters: np.ndarray
    leans: np.ndarray


class Posteriors(NamedTuple):
    """What a model says of a batch of sentence pairs."""

    grid: Grid
    evidence: np.ndarray
    """For each pair: log p(side | other side) - log p(side by word frequencies), summed over both sides."""
    traits: tuple[Traits, Traits] | None
    """Of the source and of the target. Only the HMM has them."""


class Plausible(NamedTuple):
    """Sorted by sentence, source position and target position. Tokens count from the batch's first."""

    source_tokens: np.ndarray
    target_tokens: np.ndarray
    forward: np.ndarray
    reverse: np.ndarray


@kernel
def _collect(grid: Grid, found: Plausible) -> int:
    forward, reverse = grid
    size = 0
    for sentence in range(len(forward.starts) - 1):
        source, target = reverse.offsets[sentence], forward.offsets[sentence]
        sources, targets = reverse.offsets[sentence + 1] - source, forward.offsets[sentence + 1] - target
        start = forward.starts[sentence]
        for i in range(sources):
            for j in range(targets):
                one = forward.values[np.uint64(start + j * sources + i)]
                other = reverse.values[np.uint64(start + i * targets + j)]
                if one + other > np.float32(PLAUSIBLE):
                    found.source_tokens[size], found.target_tokens[size] = source + i, target + j
                    found.forward[size], found.reverse[size] = one, other
                    size += 1
    return size


def plausible_links(grid: Grid) -> Plausible:
    most = int((grid.forward.offsets[-1] + grid.reverse.offsets[-1] + 1) / PLAUSIBLE * 1.01)
    found = Plausible(*np.empty((2, most), np.int32), *np.empty((2, most), np.float32))
    size = _collect(grid, found)
    return Plausible(*(column[:size] for column in found))


@kernel
def _choose(cells: Cells, chosen: np.ndarray) -> None:
    for sentence in range(len(cells.starts) - 1):
        width, cell = (
            cells.given_offsets[sentence + 1] - cells.given_offsets[sentence],
            cells.starts[sentence],
        )
        for token in range(cells.offsets[sentence], cells.offsets[sentence + 1]):
            best, highest, null = ABSENT, np.float32(0), np.float32(1)
            for i in range(width):
                posterior = cells.values[np.uint64(cell + i)]
                null -= posterior
                if posterior > highest:
                    best, highest = i, posterior
            # A long sentence spreads the posterior so thin that the null word would beat any one link.
            # So it competes only if it has a third of it.
            chosen[token] = ABSENT if null >= highest and 3 * null >= 1 else best
            cell += width


def best_links(grid: Grid) -> tuple[Links, Links]:
    """For each direction, each generated word's likeliest link. Both are source-target and sorted."""

    def choose(cells: Cells, generates_target: bool) -> Links:
        chosen, count = np.empty(cells.offsets[-1], np.int32), len(cells.offsets) - 1
        _choose(cells, chosen)
        sentences, positions = cells.token_places()
        sides = (chosen, positions) if generates_target else (positions, chosen)
        return links_of(np.sort(keys_of(sentences, *sides)[chosen != ABSENT]), count)

    return choose(grid.forward, generates_target=True), choose(grid.reverse, generates_target=False)
