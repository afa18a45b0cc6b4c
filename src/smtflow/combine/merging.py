"""New lines from parts of the systems' lines: hill climbing on expected BLEU (González-Rubio et al. 2011).

A line is aligned with each system's by their longest common subsequence. An edit takes the system's words
for one stretch where the two differ. The best edit is made until none helps. A stretch lies between shared
words, so every two neighbouring words of a merged line are neighbours in some system's.

A line's gain is linear BLEU (Tromble et al. 2008), its share of the logarithm of the corpus score:

    gain = Σ_n (beliefs in its n-grams) / (4 precision_n) - word cost · length - 0.15 |length - expected|
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.combine.pieces import Pieces
from smtflow.core.jit import kernel
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.metrics.ngrams import NgramItems
from smtflow.metrics.sums import ORDERS
from smtflow.tune.lists import best_rows

LONGEST_MERGED = 250
"""Tokens. Time grows with the cube of a line's length."""

_LENGTH_PULL = 0.15
_LEAST_GAIN = 1e-9


@kernel
def _find_edits(words: np.ndarray, pairs: np.ndarray, common: np.ndarray, edits: np.ndarray) -> int:
    """A pair is the start and end in `words` of a line and of another. An edit is its pair, and a stretch of
    each. The stretches take in the shared word after them, which brings its space along."""
    count = 0
    for pair in range(len(pairs)):
        start, other = pairs[pair, 0], pairs[pair, 2]
        size, other_size = pairs[pair, 1] - start, pairs[pair, 3] - other
        for i in range(size, -1, -1):
            for j in range(other_size, -1, -1):
                if i == size or j == other_size:
                    common[i, j] = 0
                elif words[start + i] == words[other + j]:
                    common[i, j] = common[i + 1, j + 1] + 1
                else:
                    common[i, j] = max(common[i + 1, j], common[i, j + 1])
        i = j = 0
        while i < size or j < other_size:
            first, other_first = i, j
            while common[i, j] and words[start + i] != words[other + j]:
                if common[i + 1, j] >= common[i, j + 1]:
                    i += 1
                else:
                    j += 1
            is_last = common[i, j] == 0
            differs = is_last or i > first or j > other_first
            i, j = (size, other_size) if is_last else (i + 1, j + 1)
            if differs:
                edits[count, 0], edits[count, 1], edits[count, 2] = pair, start + first, start + i
                edits[count, 3], edits[count, 4] = other + other_first, other + j
                count += 1
    return count


@dataclass(frozen=True, eq=False)
class Outputs:
    """The systems' lines for some sentences, a sentence's together, with the worth of their n-grams."""

    pieces: Pieces
    lines: Ragged
    systems: int
    worths: np.ndarray
    """[orders, tokens]: what the n-gram that starts at each token adds to the gain."""
    lengths: np.ndarray
    """Of each sentence's reference, as expected."""

    def take(self, sentences: np.ndarray) -> Self:
        bounds = self.lines.offsets[:: self.systems]
        tokens = span_positions(bounds[sentences], np.diff(bounds)[sentences])
        rows = (sentences[:, None] * self.systems + np.arange(self.systems)).ravel()
        lines, worths = self.lines.take(rows), self.worths[:, tokens]
        return type(self)(self.pieces, lines, self.systems, worths, self.lengths[sentences])

    def gains(self, candidates: Ragged, sizes: np.ndarray, word_cost: float) -> np.ndarray:
        """Each sentence has `sizes` of the candidates."""
        sentences = np.arange(len(sizes))
        owners = np.concatenate((np.repeat(sentences, self.systems), np.repeat(sentences, sizes)))
        rows = np.argsort(owners, kind="stable")
        words = self.pieces.words(Ragged.concatenate([self.lines, candidates]).take(rows))
        items = NgramItems.number(words, offsets_of(sizes + self.systems), ORDERS)
        is_candidate, values = rows >= len(self.lines), np.zeros(items.first_items.max())
        values[items.items[:, np.repeat(~is_candidate, words.lengths)]] = self.worths
        lengths = candidates.lengths
        costs = word_cost * lengths + _LENGTH_PULL * np.abs(lengths - np.repeat(self.lengths, sizes))
        return items.sentence_sums(values)[is_candidate].sum(axis=1) - costs

    def edited(self, current: Ragged) -> tuple[Ragged, np.ndarray]:
        """For each sentence, its current line and then each one that is an edit away; and their number."""
        pool = Ragged.concatenate([current, self.lines])
        spans = np.column_stack((pool.offsets[:-1], pool.offsets[1:]))
        own = spans[: len(current)]
        pairs = np.hstack((np.repeat(own, self.systems, axis=0), spans[len(current) :]))
        edits = np.empty((len(self.lines.values) + len(pairs), 5), np.int64)
        common = np.empty((pool.lengths.max() + 1,) * 2, np.int32)
        edits = edits[: _find_edits(self.pieces.words(pool).values, pairs, common, edits)]

        unchanged = np.column_stack((np.arange(0, len(pairs), self.systems), own[:, [0, 0, 0, 0]]))
        edits = np.vstack((unchanged, edits))
        pair, start, end, other_start, other_end = edits[np.argsort(edits[:, 0], kind="stable")].T
        starts = np.column_stack((pairs[pair, 0], other_start, end))
        sizes = np.column_stack((start, other_end, pairs[pair, 1])) - starts
        values = pool.values[span_positions(starts.ravel(), sizes.ravel())]
        return Ragged(values, offsets_of(sizes.sum(axis=1))), np.bincount(pair // self.systems)


def climb(outputs: Outputs, start: Ragged, word_cost: float) -> Ragged:
    """From a line for each sentence, to one that no edit improves."""
    longest = outputs.lines.lengths.reshape(len(start), -1).max(axis=1)
    active, current = np.flatnonzero(longest <= LONGEST_MERGED), start
    while len(active):
        own = outputs.take(active)
        candidates, sizes = own.edited(current.take(active))
        gains, offsets = own.gains(candidates, sizes, word_cost), offsets_of(sizes)
        best = best_rows(gains, offsets)
        is_better = gains[best] > gains[offsets[:-1]] + _LEAST_GAIN
        active, rows = active[is_better], np.arange(len(current))
        rows[active] = len(current) + np.arange(len(active))
        current = Ragged.concatenate([current, candidates.take(best[is_better])]).take(rows)
    return current
