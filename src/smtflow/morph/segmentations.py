"""What every segmenter answers, and the search that they share.

All words of one length have the same lattice but for its scores, so a model builds one `Shape` for
each length and scores those words together. An edge's label is the position of the cut that it makes,
or 0 for none. Paths with the same cuts spell the same string, which `k_best` lists once.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import kernel
from smtflow.core.lattice import Lattice, k_best
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.morph.words import MAX_LETTERS, code_points, fold

IMPOSSIBLE = -1e9
"""The score of an edge that a word lacks. Every word has a path without one."""

_CHUNK_WORDS = 500
_CUTS = Ragged.from_rows([[], *([position] for position in range(1, MAX_LETTERS))])


class Segmentation(NamedTuple):
    morphs: tuple[str, ...]
    """They always join to the word as it was given."""
    score: float
    """A natural logarithm; higher is better."""


class Shape(NamedTuple):
    """A `Lattice` without scores."""

    nodes: int
    tails: np.ndarray
    heads: np.ndarray
    labels: np.ndarray


class Segmenter(Protocol):
    def segment(
        self, words: Sequence[str], k: int = 1, threads: int | None = None
    ) -> list[list[Segmentation]]:
        """For each word, from one to `k` distinct segmentations, best first."""


class LatticeModel(Protocol):
    def lattices(self, letters: np.ndarray) -> tuple[Shape, np.ndarray]:
        """For folded code points [words, length]: their lattice, and its finite scores [words, edges]."""


def cut_at(word: str, cuts: Sequence[int]) -> tuple[str, ...]:
    return tuple(word[start:end] for start, end in pairwise((0, *cuts, len(word))))


@kernel
def _viterbi(shape: Shape, scores: np.ndarray, totals: np.ndarray, cuts: np.ndarray) -> None:
    """For each word and node, the best score and that path's cuts, a bit for each position."""
    for word in range(len(scores)):
        for edge in range(len(shape.tails)):
            tail, head = shape.tails[edge], shape.heads[edge]
            total = totals[word, tail] + scores[word, edge]
            if total > totals[word, head]:
                totals[word, head], cuts[word, head] = total, cuts[word, tail] | 1 << shape.labels[edge]


@lru_cache(maxsize=1 << 16)
def _slices(cuts: int, length: int) -> list[slice]:
    positions = [position for position in range(1, length) if cuts >> position & 1]
    return [slice(*bounds) for bounds in pairwise((0, *positions, length))]


def _best(words: list[str], shape: Shape, scores: np.ndarray) -> list[list[Segmentation]]:
    """One call searches all the words, so that threads do not wait on each other for every word."""
    totals, cuts = np.full((len(words), shape.nodes), -np.inf), np.zeros((len(words), shape.nodes), np.int64)
    totals[:, 0] = 0.0
    _viterbi(shape, scores, totals, cuts)
    return [
        [Segmentation(tuple(map(word.__getitem__, _slices(bits, len(word)))), total)]
        for word, bits, total in zip(words, cuts[:, -1].tolist(), totals[:, -1].tolist(), strict=True)
    ]


def _k_best(words: list[str], shape: Shape, scores: np.ndarray, k: int) -> list[list[Segmentation]]:
    labels, found = shape.labels.tolist(), []
    for word, row in zip(words, scores, strict=True):
        paths, totals = k_best(Lattice(*shape, row), _CUTS, min(k, 2 ** (len(word) - 1)))
        found.append(
            [
                Segmentation(cut_at(word, [labels[edge] for edge in path if labels[edge]]), total)
                for path, total in zip(paths.tolist(), totals.tolist(), strict=True)
                if total > IMPOSSIBLE / 2
            ]
        )
    return found


def best_segmentations(
    model: LatticeModel, words: Sequence[str], k: int, threads: int | None
) -> list[list[Segmentation]]:
    """A word that is empty or over `MAX_LETTERS` comes back whole, with a score of 0."""
    if k < 1:
        raise InputError(f"k is {k}. Ask for at least one segmentation.")

    def search(batch: list[str]) -> dict[str, list[Segmentation]]:
        letters = code_points([fold(word) for word in batch]).values
        shape, scores = model.lattices(letters.reshape(len(batch), -1))
        scores = np.ascontiguousarray(scores)
        found = _best(batch, shape, scores) if k == 1 else _k_best(batch, shape, scores, k)
        return dict(zip(batch, found, strict=True))

    by_length = defaultdict(list)
    for word in dict.fromkeys(words):
        if 0 < len(word) <= MAX_LETTERS:
            by_length[len(word)].append(word)
    batches = [
        same[start:end] for same in by_length.values() for start, end in chunks(len(same), _CHUNK_WORDS)
    ]
    answers: dict[str, list[Segmentation]] = {}
    for found in with_progress(map_threads(search, batches, threads), len(batches), "segmenting"):
        answers |= found
    return [answers.get(word) or [Segmentation((word,), 0.0)] for word in words]
