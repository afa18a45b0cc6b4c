"""How well a word's form fits its context, by noise-contrastive estimation (Gutmann and Hyvärinen 2010).

    fit(word, context) = (Σ vectors of the word's parts) · (Σ vectors of the context's slots)

Training tells each word of the corpus from rivals that have its stem or translate the same source word. So
the fit estimates log p(word | context) / p(word as a rival): the pointwise mutual information of form and
context, beyond what a phrase table knows. It needs no sum over the vocabulary.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from smtflow.core.hashing import table_size
from smtflow.core.parallel import chunks, with_progress
from smtflow.core.ragged import offsets_of
from smtflow.rerank.grammar.contexts import Contexts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WIDTH = 32
_FEWEST_ROWS, _MOST_ROWS = 1 << 13, 1 << 18
_RIVALS_OF_A_KIND = 2
_BATCH_WORDS = 1024
_PASSES = 2
_FEWEST_STEPS = 60
_RATE = 0.15
_FIRST_SPREAD = 0.01


def _selector(rows: np.ndarray, weights: np.ndarray, size: int) -> "csr_array":
    """The matrix that sums each line of `rows`, weighted. No sum's last bits depend on the other lines."""
    offsets = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    from scipy.sparse import csr_array  # SciPy would slow the start of every system.

    return csr_array((weights.astype(np.float32).ravel(), rows.ravel(), offsets), (len(rows), size))


def _rows(codes: np.ndarray, table: np.ndarray) -> np.ndarray:
    return (codes & np.uint32(len(table) - 1)).view(np.int32)


def _sums(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return _selector(_rows(codes, table), codes > 0, len(table)) @ table


@dataclass(frozen=True, eq=False)
class Agreement:
    parts: np.ndarray
    """float32 [a power of two, width], indexed by a code's low bits. The code 0 adds nothing."""
    slots: np.ndarray
    """The same for contexts."""

    def word_vectors(self, spellings: np.ndarray) -> np.ndarray:
        return _sums(self.parts, spellings)

    def fits(self, word_vectors: np.ndarray, contexts: Contexts) -> np.ndarray:
        """For each target token, given its vector."""
        around = _sums(self.slots, contexts.source)[contexts.origins] + _sums(self.slots, contexts.target)
        return (word_vectors * around).sum(axis=1)


class _Learner:
    """AdaGrad, with one rate for each row."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self.table = _FIRST_SPREAD * random.standard_normal((size, _WIDTH), np.float32)
        self._squares = np.ones(size, np.float32)

    def step(self, codes: np.ndarray, gradients: np.ndarray) -> None:
        """`gradients` has a row for the sum of each line of `codes`."""
        used, rows = _renumbered(_rows(codes, self.table), len(self.table))
        summed = _selector(rows, codes > 0, len(used)).T @ gradients
        self._squares[used] += np.einsum("ij,ij->i", summed, summed)
        summed *= (_RATE / np.sqrt(self._squares[used]))[:, None]
        self.table[used] += summed


def _renumbered(ids: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids, and each id's place among them, with no sorting."""
    is_used, places = np.zeros(size, np.bool_), np.empty(size, np.int32)
    is_used[ids] = True
    used = np.flatnonzero(is_used)
    places[used] = np.arange(len(used))
    return used, places[ids]


class _Rivals:
    """Draws words from the tokens that have the same key."""

    def __init__(self, keys: np.ndarray, words: np.ndarray) -> None:
        _, self._groups, self._sizes = np.unique(keys, return_inverse=True, return_counts=True)
        self._starts, self._words = offsets_of(self._sizes), words[np.argsort(keys, kind="stable")]

    def draw(self, tokens: np.ndarray, random: np.random.Generator) -> np.ndarray:
        groups = self._groups[tokens, None]
        shape = len(tokens), _RIVALS_OF_A_KIND
        return self._words[self._starts[groups] + random.integers(self._sizes[groups], size=shape)]


def train_agreement(
    words: np.ndarray, spellings: np.ndarray, stems: np.ndarray, contexts: Contexts
) -> Agreement:
    """`words` has each target token's row of `spellings` and of `stems`."""
    from scipy.special import expit

    random, size = np.random.default_rng(0), min(max(table_size(len(words)), _FEWEST_ROWS), _MOST_ROWS)
    parts, slots = _Learner(size, random), _Learner(size, random)
    kinds = _Rivals(stems[words], words), _Rivals(contexts.translated, words)
    order = np.concatenate([random.permutation(len(words)) for _ in range(_PASSES)])
    batches = chunks(len(order), min(len(order) // _FEWEST_STEPS + 1, _BATCH_WORDS))
    for start, end in with_progress(batches, len(batches), "learning agreement"):
        tokens = order[start:end]
        choices = np.column_stack((words[tokens], *(kind.draw(tokens, random) for kind in kinds)))
        used, choices = _renumbered(choices, len(spellings))
        codes = np.hstack((contexts.source[contexts.origins[tokens]], contexts.target[tokens]))
        around, vectors = _sums(slots.table, codes), _sums(parts.table, spellings[used])
        fits = np.einsum("ijk,ik->ij", vectors[choices], around)
        errors = -expit(fits - np.log(np.float32(choices.shape[1] - 1)))
        errors[:, 0] += 1
        weighted = _selector(choices, errors, len(used))
        slots.step(codes, weighted @ vectors)
        parts.step(spellings[used], weighted.T @ around)
    return Agreement(parts.table, slots.table)
