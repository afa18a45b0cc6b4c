"""Word classes by the exchange algorithm (Kneser and Ney 1993).

Each word in turn moves to the class that most raises the likelihood of a class bigram model,

    Σ f(N(c, d)) - 2 Σ f(N(c)),    f(x) = x log x

with N counting pairs of neighbouring classes and single classes.

A large text is worked in rounds, after Uszkoreit and Brants (2008): a few shards of words move at once, each
blind to the moves of the others until the round ends.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Text
from smtflow.lm.counting import count_bigrams

_MAX_PASSES = 8
_TABLED_COUNTS = 1 << 16
_UNDECIDED = -1
_SHARDS = 2
_ROUNDS = 24
_LEAST_BIGRAMS_TO_SHARD = 1 << 18


class _Neighbours(NamedTuple):
    """For each word, the words on one side of it and how often, without the word itself."""

    offsets: np.ndarray
    words: np.ndarray
    counts: np.ndarray


class _Words(NamedTuple):
    """The sentence boundary is the last word."""

    counts: np.ndarray
    repeats: np.ndarray
    """How often each word follows itself."""
    sides: tuple[_Neighbours, _Neighbours]
    """What follows each word, and what precedes it."""


class _Clustering(NamedTuple):
    """The sentence boundary is alone in the last class."""

    classes: np.ndarray
    class_counts: np.ndarray
    pairs: np.ndarray
    """[2, classes, classes]: N(c, d) as [0, d, c] and as [1, c, d], so that both sides read rows."""
    values: np.ndarray
    """f(N) for each of `pairs`."""
    rises: np.ndarray
    """f(N + 1) - f(N). Most words meet most of their neighbouring classes once."""
    around: np.ndarray
    """[2, classes]: how often each class follows, and precedes, the word being moved."""
    costs: np.ndarray
    """What the second sum loses if that word joins each class. Words of one count share it."""
    gains: np.ndarray


@inner
def _f(x_log_x: np.ndarray, count: int) -> float:
    return x_log_x[np.uint64(count)] if count < _TABLED_COUNTS else count * np.log(count)


@inner
def _set_cost(state: _Clustering, x_log_x: np.ndarray, own: int, word_count: int) -> None:
    size = state.class_counts[own]
    state.costs[own] = 2 * (_f(x_log_x, size + word_count) - _f(x_log_x, size))


@inner
def _count_word(state: _Clustering, words: _Words, x_log_x: np.ndarray, word: int, sign: int) -> None:
    own = state.classes[word]
    state.class_counts[own] += sign * words.counts[word]
    _set_cost(state, x_log_x, own, words.counts[word])
    for side in range(2):
        for other in range(len(state.class_counts)):
            count = state.around[side, other] + (words.repeats[word] if other == own and side else 0)
            if count:
                total = state.pairs[side, other, own] + sign * count
                value = _f(x_log_x, total)
                rise = _f(x_log_x, total + 1) - value
                state.pairs[side, other, own] = state.pairs[1 - side, own, other] = total
                state.values[side, other, own] = state.values[1 - side, own, other] = value
                state.rises[side, other, own] = state.rises[1 - side, own, other] = rise


@inner
def _best_class(state: _Clustering, x_log_x: np.ndarray, best: int, repeats: int) -> int:
    """For the word that has just left the class `best`."""
    gains, around = state.gains, state.around
    for own in range(len(gains)):
        gains[own] = -state.costs[own]
        if repeats or around[0, own] * around[1, own]:
            # The loop below counts each side's pairs inside the class apart; they share one cell.
            inside = state.pairs[0, own, own]
            after, before = inside + around[0, own], inside + around[1, own]
            gains[own] += _f(x_log_x, after + before - inside + repeats) + state.values[0, own, own]
            gains[own] -= _f(x_log_x, after) + _f(x_log_x, before)
    for side in range(2):
        for other in range(len(state.class_counts)):
            count = around[side, other]
            if count == 1:
                rises = state.rises[side, other]
                for own in range(len(gains)):
                    gains[own] += rises[own]
            elif count:
                pairs, values = state.pairs[side, other], state.values[side, other]
                for own in range(len(gains)):
                    gains[own] += _f(x_log_x, pairs[own] + count) - values[own]
    to_beat = gains[best] + 1e-6
    for own in range(len(gains)):
        if gains[own] > to_beat:
            best, to_beat = own, gains[own] + 1e-6
    return best


@kernel
def _exchange(
    state: _Clustering, words: _Words, x_log_x: np.ndarray, order: np.ndarray, choices: np.ndarray
) -> None:
    """Move each word of `order` to its choice of class, or to the best if that is `_UNDECIDED`."""
    word_count = -1
    for place in range(len(order)):
        word = order[place]
        if choices[place] == state.classes[word]:
            continue
        for side in range(2):
            offsets, neighbours, counts = words.sides[side]
            for other in range(len(state.class_counts)):
                state.around[side, other] = 0
            for position in range(offsets[word], offsets[word + 1]):
                state.around[side, state.classes[neighbours[position]]] += counts[position]
        if words.counts[word] != word_count:
            word_count = words.counts[word]
            for own in range(len(state.costs)):
                _set_cost(state, x_log_x, own, word_count)
        for sign in (-1, 1):
            _count_word(state, words, x_log_x, word, sign)
            if choices[place] == _UNDECIDED:
                choices[place] = _best_class(state, x_log_x, state.classes[word], words.repeats[word])
            state.classes[word] = choices[place]


def _neighbours(words: np.ndarray, others: np.ndarray, counts: np.ndarray, size: int) -> _Neighbours:
    order = np.flatnonzero(words != others)
    offsets = offsets_of(np.bincount(words[order], minlength=size))
    # Sorting word and place as one number is several times as fast as `argsort`.
    order = np.sort(words[order].astype(np.int64) << 32 | order) & 0xFFFFFFFF
    return _Neighbours(offsets, others[order], counts[order])


def _x_log_x(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))


def _start(text: Text, count: int, threads: int | None) -> tuple[_Words, np.ndarray, _Clustering]:
    """Also returns the words by falling count. The commonest start alone, and all the rest together."""
    size = len(text.vocab) + 1
    first, second, counts = count_bigrams(text.sentences, len(text.vocab), threads)
    after, before = map_threads(
        lambda side: _neighbours(side[0], side[1], counts, size), [(first, second), (second, first)], threads
    )
    repeats, is_repeat = np.zeros(size, np.int64), first == second
    repeats[first[is_repeat]] = counts[is_repeat]
    words = _Words(np.bincount(first, counts, size).astype(np.int64), repeats, (after, before))
    order = np.argsort(-words.counts[:-1], kind="stable")
    classes = np.full(size, count, np.int32)
    classes[order] = np.minimum(np.arange(size - 1), count - 1)
    cells = np.bincount(classes[first] * (count + 1) + classes[second], counts, (count + 1) ** 2)
    forward = cells.astype(np.int64).reshape(count + 1, count + 1)
    pairs = np.array([forward.T, forward])
    values, rises = _x_log_x(pairs), _x_log_x(pairs + 1) - _x_log_x(pairs)
    work = np.empty((2, count + 1), np.int64), np.empty(count), np.empty(count)
    return words, order, _Clustering(classes, forward.sum(axis=1), pairs, values, rises, *work)


def _rounds(words: _Words, order: np.ndarray, count: int) -> list[list[np.ndarray]]:
    """The words of each shard of each round. The rounds take about equally long."""
    if len(words.sides[0].words) < _LEAST_BIGRAMS_TO_SHARD:
        return [[order]]
    work = np.cumsum(1 + np.minimum(np.diff(words.sides[0].offsets)[order], count))
    ends = np.searchsorted(work, work[-1] * np.arange(_ROUNDS + 1) // _ROUNDS, side="right")
    return [
        [order[start:end][shard::_SHARDS].copy() for shard in range(_SHARDS)] for start, end in pairwise(ends)
    ]


def induce_classes(text: Text, count: int, threads: int | None = None) -> np.ndarray:
    """An int32 class below `count` for each word of the vocabulary."""
    words, order, state = _start(text, count, threads)
    x_log_x, rounds = _x_log_x(np.arange(_TABLED_COUNTS)), _rounds(words, order, count)

    def choose(work: tuple[_Clustering, np.ndarray]) -> np.ndarray:
        choices = np.full(len(work[1]), _UNDECIDED, np.int32)
        _exchange(work[0], words, x_log_x, work[1], choices)
        return choices

    for _ in with_progress(range(_MAX_PASSES), _MAX_PASSES, "inducing word classes"):
        before = state.classes.copy()
        for shards in rounds:
            views = [state, *(_Clustering(*map(np.copy, state)) for _ in shards[1:])]
            chosen = list(map_threads(choose, zip(views, shards, strict=True), threads))
            for shard, choices in zip(shards[1:], chosen[1:], strict=True):
                _exchange(state, words, x_log_x, shard, choices)
        if np.array_equal(before, state.classes):
            break
    return state.classes[:-1]
