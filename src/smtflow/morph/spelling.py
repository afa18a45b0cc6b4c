"""The probability of a morph that no lexicon holds: a letter bigram with a geometric length."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.morph.words import letter_ids

_STOP = 0.2
_UNIGRAM_WEIGHT = 10
_MAX_ALPHABET = 500
# Keeps the probability of the longest word within float64.
_LEAST_PROBABILITY = 1e-5


@cache
def spans(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of all spans of a word, ordered by start and then by end."""
    starts, ends = np.triu_indices(length + 1, 1)
    return starts.copy(), ends.copy()


def flat_spans(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Letters [words, length] as one row, with the starts and ends of every word's spans in it."""
    starts, ends = spans(letters.shape[1])
    firsts = np.arange(len(letters))[:, None] * letters.shape[1]
    return letters.ravel(), (firsts + starts).ravel(), (firsts + ends).ravel()


@dataclass(frozen=True, eq=False)
class Spelling:
    alphabet: np.ndarray
    """The commonest code points, sorted. All others share the next id."""
    log_first: np.ndarray
    log_next: np.ndarray
    """[previous letter, letter]."""

    @classmethod
    def train(cls, words: Ragged) -> Self:
        seen, counts = np.unique(words.values, return_counts=True)
        alphabet = np.sort(seen[np.argsort(-counts, kind="stable")[:_MAX_ALPHABET]])
        ids, size = letter_ids(alphabet, words.values), len(alphabet) + 1
        unigrams = np.bincount(ids, minlength=size) / len(ids)
        seconds = np.delete(np.arange(len(ids)), words.offsets[:-1])
        pairs = np.bincount(ids[seconds - 1] * size + ids[seconds], minlength=size * size).reshape(size, size)
        bigrams = (pairs + _UNIGRAM_WEIGHT * unigrams) / (pairs.sum(axis=1)[:, None] + _UNIGRAM_WEIGHT)
        sharers = np.append(np.ones(len(alphabet)), len(seen) - len(alphabet) + 1)
        first, following = (np.maximum(each / sharers, _LEAST_PROBABILITY) for each in (unigrams, bigrams))
        return cls(alphabet, np.log(first * _STOP), np.log(following * (1 - _STOP)))

    def probabilities(self, letters: np.ndarray) -> np.ndarray:
        """From code points [words, length] to [words, spans]."""
        ids = letter_ids(self.alphabet, letters)
        sums = np.zeros(letters.shape)
        sums[:, 1:] = self.log_next[ids[:, :-1], ids[:, 1:]].cumsum(axis=1)
        starts, ends = spans(letters.shape[1])
        return np.exp((self.log_first[ids] - sums).take(starts, axis=1) + sums.take(ends - 1, axis=1))
