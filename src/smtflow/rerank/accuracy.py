"""Exact match, five-best match and word accuracy of rankings (Velldal and Oepen 2005).

Candidates with equal scores count as shuffled, and each figure is its expectation. So lists that happen to
begin with their gold earn nothing by it, and equal scores throughout give the chance baseline.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.ragged import offsets_of
from smtflow.core.text import Text
from smtflow.metrics.edit_distance import edit_distances
from smtflow.metrics.references import References
from smtflow.rerank.gold import equal_to_a_reference


class Accuracy(NamedTuple):
    """Means over lists, in percent."""

    exact_match: float
    five_best: float
    word_accuracy: float


def _word_accuracies(lists: Sequence[Sequence[str]], answers: Sequence[Sequence[str]]) -> np.ndarray:
    """1 - word edit distance / the answer's length, at least 0, for the nearest answer."""
    groups = [[*right, *candidates] for right, candidates in zip(answers, lists, strict=True)]
    words = Text.from_lines(" ".join(line.split()) for line in chain.from_iterable(groups)).sentences
    accuracies = []
    for right, bounds in zip(answers, pairwise(offsets_of(list(map(len, groups))).tolist()), strict=True):
        group, count = words.slice(*bounds), len(right)
        errors = edit_distances(group, np.arange(count))[:, count:] / np.maximum(
            group.lengths[:count, None], 1
        )
        accuracies.append(1 - errors.min(axis=0, initial=1))
    return np.concatenate(accuracies)


def _chance_of_gold(scores: np.ndarray, is_gold: np.ndarray, places: int) -> float:
    """The probability that a gold candidate is among the first `places`."""
    if not is_gold.any():
        return 0.0
    best = scores[is_gold].max()
    tied, others = int((scores == best).sum()), int((scores[~is_gold] == best).sum())
    drawn = min(max(places - int((scores > best).sum()), 0), tied)
    return 1 - math.comb(others, drawn) / math.comb(tied, drawn)


@dataclass(frozen=True, eq=False)
class Answers:
    """How right each candidate is. A list without any gold counts as wrong."""

    offsets: np.ndarray
    is_gold: np.ndarray
    word_accuracies: np.ndarray

    @classmethod
    def from_references(cls, rendered: Sequence[str], offsets: np.ndarray, references: References) -> Self:
        is_gold = equal_to_a_reference(rendered, offsets, references)
        lists = [rendered[start:end] for start, end in pairwise(offsets.tolist())]
        return cls(offsets, is_gold, _word_accuracies(lists, list(zip(*references, strict=True))))

    @classmethod
    def from_marks(cls, rendered: Sequence[str], offsets: np.ndarray, is_gold: np.ndarray) -> Self:
        rows = [range(*bounds) for bounds in pairwise(offsets.tolist())]
        answers = [[rendered[row] for row in each if is_gold[row]] for each in rows]
        return cls(offsets, is_gold, _word_accuracies([rendered[r.start : r.stop] for r in rows], answers))

    def accuracy(self, scores: np.ndarray) -> Accuracy:
        lists = zip(
            *(np.split(v, self.offsets[1:-1]) for v in (scores, self.is_gold, self.word_accuracies)),
            strict=True,
        )
        rows = [
            (_chance_of_gold(own, gold, 1), _chance_of_gold(own, gold, 5), words[own == own.max()].mean())
            for own, gold, words in lists
        ]
        return Accuracy(*(100 * np.mean(rows, axis=0)).tolist())

    def table(self, first: np.ndarray, reranked: np.ndarray) -> dict[str, Accuracy]:
        """From the scores before and after, both in the order of these candidates."""
        rankings = {
            "chance": np.zeros(len(first)),
            "first": first,
            "reranked": reranked,
            "oracle": self.is_gold + self.word_accuracies,
        }
        return {name: self.accuracy(scores) for name, scores in rankings.items()}
