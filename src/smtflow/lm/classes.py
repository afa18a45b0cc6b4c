"""Word classes by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that most raises the likelihood of a class bigram model,

    Σ f(N(c, d)) - 2 Σ f(N(c)),    f(x) = x log x

with N counting pairs of neighbouring classes and single classes.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, lean_kernel
from smtflow.core.parallel import with_progress
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Text

_MAX_PASSES = 8
_TABLED_COUNTS = 1 << 16


class _Neighbours(NamedTuple):
    """For each word, the words on one side of it and how often, without the word itself."""

    offsets: np.ndarray
    words: np.ndarray
    counts: np.ndarray


class _Clustering(NamedTuple):
    """The sentence boundary is the last word, alone in the last class."""

    classes: np.ndarray
    word_counts: np.ndarray
    repeats: np.ndarray
    """How often each word follows itself."""
    class_counts: np.ndarray
    pairs: np.ndarray
    """[2, classes, classes]: N(c, d) as [0, d, c] and as [1, c, d], so that both sides read rows."""
    around: np.ndarray
    """[2, classes]: how often each class follows, and precedes, the word being moved."""
    gains: np.ndarray
    x_log_x: np.ndarray


@inner
def _f(state: _Clustering, count: int) -> float:
    return state.x_log_x[count] if count < _TABLED_COUNTS else count * np.log(count)


@inner
def _count_word(state: _Clustering, word: int, sign: int) -> None:
    own = state.classes[word]
    state.class_counts[own] += sign * state.word_counts[word]
    for side in range(2):
        state.pairs[side, own, own] += sign * state.repeats[word]
        for other in range(len(state.class_counts)):
            count = sign * state.around[side, other]
            if count:
                state.pairs[side, other, own] += count
                state.pairs[1 - side, own, other] += count


@inner
def _best_class(state: _Clustering, word: int) -> int:
    gains, around = state.gains, state.around
    for own in range(len(gains)):
        size, inside = state.class_counts[own], state.pairs[0, own, own]
        after, before = inside + around[0, own], inside + around[1, own]
        # The loop below counts each side's pairs inside the class apart; they share one cell.
        gains[own] = _f(state, after + before - inside + state.repeats[word]) + _f(state, inside)
        gains[own] -= _f(state, after) + _f(state, before)
        gains[own] -= 2 * (_f(state, size + state.word_counts[word]) - _f(state, size))
    for side in range(2):
        for other in range(len(state.class_counts)):
            count, row = around[side, other], state.pairs[side, other]
            if count:
                for own in range(len(gains)):
                    gains[own] += _f(state, row[own] + count) - _f(state, row[own])
    best = state.classes[word]
    for own in range(len(gains)):
        if gains[own] > gains[best] + 1e-6:
            best = own
    return best


@lean_kernel
def _exchange(state: _Clustering, sides: tuple[_Neighbours, _Neighbours], order: np.ndarray) -> int:
    """One pass over the words. Returns how many moved."""
    moved = 0
    for word in order:
        for side in range(2):
            offsets, words, counts = sides[side]
            for other in range(len(state.class_counts)):
                state.around[side, other] = 0
            for position in range(offsets[word], offsets[word + 1]):
                state.around[side, state.classes[words[position]]] += counts[position]
        _count_word(state, word, -1)
        best = _best_class(state, word)
        moved += best != state.classes[word]
        state.classes[word] = best
        _count_word(state, word, 1)
    return moved


def _bigrams(text: Text) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct pair of neighbours, sorted, and its count."""
    boundary = len(text.vocab)
    tokens = np.insert(text.sentences.values, text.sentences.offsets, boundary)
    keys, counts = np.unique(tokens[:-1] * np.int64(boundary + 1) + tokens[1:], return_counts=True)
    return *np.divmod(keys, boundary + 1), counts


def _neighbours(words: np.ndarray, others: np.ndarray, counts: np.ndarray, size: int) -> _Neighbours:
    order = np.flatnonzero(words != others)
    order = order[np.argsort(words[order], kind="stable")]
    return _Neighbours(offsets_of(np.bincount(words[order], minlength=size)), others[order], counts[order])


def induce_classes(text: Text, count: int) -> np.ndarray:
    """An int32 class below `count` for each word of the vocabulary."""
    size = len(text.vocab) + 1
    first, second, counts = _bigrams(text)
    word_counts = np.bincount(first, counts, size).astype(np.int64)
    order = np.argsort(-word_counts[:-1], kind="stable")
    # The commonest words start alone, and all the rest together.
    classes = np.full(size, count, np.int32)
    classes[order] = np.minimum(np.arange(size - 1), count - 1)
    pairs = np.zeros((2, count + 1, count + 1), np.int64)
    np.add.at(pairs[1], (classes[first], classes[second]), counts)
    pairs[0] = pairs[1].T
    tabled = np.arange(_TABLED_COUNTS)
    state = _Clustering(
        classes,
        word_counts,
        np.bincount(first, counts * (first == second), size).astype(np.int64),
        pairs[1].sum(axis=1),
        pairs,
        np.empty((2, count + 1), np.int64),
        np.empty(count),
        tabled * np.log(np.maximum(tabled, 1)),
    )
    sides = _neighbours(first, second, counts, size), _neighbours(second, first, counts, size)
    for _ in with_progress(range(_MAX_PASSES), _MAX_PASSES, "inducing word classes"):
        if not _exchange(state, sides, order):
            break
    return classes[:-1]
