"""Merge the links of two directions (Och and Ney 2003; Koehn, Och and Marcu 2003).

Posterior decoding keeps the links whose probability reaches a threshold. The growing heuristics start
from the intersection and add links of the union, in sorted order:

    grow        one beside a kept link, if one of its words has no link yet; until none is left
    -diag       diagonal neighbours count too
    -final      then any link of which one word has no link yet, the forward ones first
    -final-and  the same, if neither word has a link yet
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.align.indexed_corpus import MAX_SENTENCE_TOKENS
from smtflow.align.link_keys import CHUNK_SENTENCES, keys_of, links_of
from smtflow.align.scored_links import ScoredLinks
from smtflow.core.errors import InputError
from smtflow.core.jit import inner, kernel
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, map_threads
from smtflow.settings.align import SymmetrizeSettings

_FORWARD, _REVERSE, _KEPT = 1, 2, 3


class _Growth(NamedTuple):
    diagonal: bool
    final_free_words: int
    """How many of a link's two words must be free for the final step to add it; 3 is never."""


_GROWTH = {
    "grow": _Growth(False, 3),
    "grow-diag": _Growth(True, 3),
    "grow-diag-final": _Growth(True, 1),
    "grow-diag-final-and": _Growth(True, 2),
}


@inner
def _mark(grid: np.ndarray, i: int, j: int, value: int) -> None:
    """Link i-j is cell [i + 2, j + 2]. Column and row 0 say which words are linked; 1 is a blank margin."""
    grid[i, j] = grid[i, 0] = grid[0, j] = value


@kernel
def _grow(
    cells: np.ndarray, offsets: np.ndarray, states: np.ndarray, growth: _Growth, grid: np.ndarray
) -> None:
    """Set `states` to `_KEPT` for the links of the union that the heuristic adds."""
    for sentence in range(len(offsets) - 1):
        links = range(offsets[sentence], offsets[sentence + 1])
        for link in links:
            if states[link] == _KEPT:
                _mark(grid, cells[link, 0], cells[link, 1], 1)
        growing = True
        while growing:
            growing = False
            for link in links:
                i, j = cells[link, 0], cells[link, 1]
                if grid[i, 0] & grid[0, j]:
                    continue
                beside = grid[i - 1, j] | grid[i + 1, j] | grid[i, j - 1] | grid[i, j + 1]
                across = grid[i - 1, j - 1] | grid[i - 1, j + 1] | grid[i + 1, j - 1] | grid[i + 1, j + 1]
                if beside or (growth.diagonal and across):
                    _mark(grid, i, j, 1)
                    states[link], growing = _KEPT, True
        for direction in range(_FORWARD, _REVERSE + 1):
            for link in links:
                i, j = cells[link, 0], cells[link, 1]
                if states[link] == direction and grid[i, 0] + grid[0, j] + growth.final_free_words <= 2:
                    _mark(grid, i, j, 1)
                    states[link] = _KEPT
        for link in links:
            _mark(grid, cells[link, 0], cells[link, 1], 0)


def _merge(forward: Links, reverse: Links, method: str | None) -> Links:
    tagged = [
        keys_of(links.row_of_each_value(), *links.values.T) << 2 | direction
        for links, direction in ((forward, _FORWARD), (reverse, _REVERSE))
    ]
    # A stable sort merges runs that are in order already, as these usually are.
    both = np.sort(np.concatenate(tagged), kind="stable")
    bounds = np.flatnonzero(np.diff(both >> 2, prepend=-1, append=-1))
    firsts, lasts = both[bounds[:-1]], both[bounds[1:] - 1]
    keys, states = firsts >> 2, (firsts | lasts) & _KEPT
    if method in _GROWTH:
        union = links_of(keys, len(forward))
        grid = np.zeros([union.values[:, side].max(initial=0) + 4 for side in (0, 1)], np.uint8)
        _grow(union.values + 2, union.offsets, states, _GROWTH[method], grid)
    return links_of(keys if method == "union" else keys[states == _KEPT], len(forward))


def check_positions(links: Links, name: str | Path) -> None:
    if links.values.min(initial=0) < 0 or links.values.max(initial=0) >= MAX_SENTENCE_TOKENS:
        link = np.argmax(((links.values < 0) | (links.values >= MAX_SENTENCE_TOKENS)).any(axis=1))
        source, target = links.values[link]
        raise InputError(
            f"the link {source}-{target} is outside positions 0 to {MAX_SENTENCE_TOKENS - 1}. "
            "Count the words of each sentence from 0, and split longer sentences.",
            name,
            int(np.searchsorted(links.offsets, link, side="right")),
        )


def symmetrize(
    forward: Links,
    reverse: Links,
    settings: SymmetrizeSettings = SymmetrizeSettings(),
    threads: int | None = None,
    scored: ScoredLinks | None = None,
) -> Links:
    """Both directions are source-target, in any order within a sentence. The result is sorted."""
    method = settings.resolved(after_hmm=False).method
    if method == "posterior":
        if scored is not None:
            return scored.above(settings.threshold)
        raise InputError(
            "posterior decoding needs links with probabilities. "
            "Give the one file that `align-words --probabilities` writes."
        )
    if len(forward) != len(reverse):
        raise InputError(
            f"there are forward links for {len(forward)} sentences but reverse links for {len(reverse)}. "
            "Align the same text in both directions."
        )
    check_positions(forward, "forward links")
    check_positions(reverse, "reverse links")

    def merge(bounds: tuple[int, int]) -> Links:
        return _merge(forward.slice(*bounds), reverse.slice(*bounds), method)

    pieces = chunks(len(forward), CHUNK_SENTENCES) or [(0, 0)]
    return Links.concatenate(list(map_threads(merge, pieces, threads)))
