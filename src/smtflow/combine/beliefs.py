"""The probability that an n-gram of the systems' outputs is in the reference.

    p(item) = sigmoid(Σ weight of each system that holds it + weights · other evidence)

There is a logistic regression for each order. The other evidence is that of `votes.py`, the probabilities of
the item's two shorter n-grams, and the references' habit: how much more often they had these very words than
the votes promised. Each n-gram is an example, so a thousand lines are enough to weigh many systems.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.combine.votes import OrderVotes, Votes
from smtflow.decide.calibration import fit_logistic, sigmoid
from smtflow.tune.lists import weighted_sum

_NEWTON_STEPS = 6
_PULL_TO_ZERO, _PULL_TO_EQUAL_SYSTEMS = 0.1, 10.0
_PSEUDO_COUNT = 2.0
_HABIT_BLOCKS = 16
_LEAST_PROBABILITY = 1e-6


def _log_ratio(found: np.ndarray, promised: np.ndarray) -> np.ndarray:
    return np.log((found + _PSEUDO_COUNT) / (promised + _PSEUDO_COUNT))


class _Habits(NamedTuple):
    keys: np.ndarray
    """Sorted."""
    log_ratios: np.ndarray

    def of(self, keys: np.ndarray) -> np.ndarray:
        """0 for an n-gram that was not seen."""
        places = self.keys.searchsorted(keys)
        is_known = self.keys.searchsorted(keys, "right") > places
        ratios = np.zeros(len(keys))
        ratios[is_known] = self.log_ratios[places[is_known]]
        return ratios


def _learn_habits(votes: OrderVotes) -> tuple[_Habits, np.ndarray]:
    """Also each item's habit by the lines outside its own block, as new text would find it."""
    keys, ngrams = np.unique(votes.keys, return_inverse=True)
    ranks = np.unique(votes.sentences, return_inverse=True)[1]
    blocks = ranks * _HABIT_BLOCKS // (ranks.max(initial=0) + 1)
    cells = np.unique(ngrams * _HABIT_BLOCKS + blocks, return_inverse=True)[1]
    counts = votes.is_right * 1.0, votes.shares * votes.is_right.sum() / max(votes.shares.sum(), 1)
    totals = [np.bincount(ngrams, own) for own in counts]
    outside = [
        total[ngrams] - np.bincount(cells, own)[cells] for total, own in zip(totals, counts, strict=True)
    ]
    return _Habits(keys, _log_ratio(*totals)), _log_ratio(*outside)


def _design(votes: OrderVotes, habits: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    parts = probabilities[votes.parts].clip(_LEAST_PROBABILITY)
    joint = parts.prod(axis=0)
    shorter = (joint, np.log(joint), np.log(parts.min(axis=0))) if len(parts) else ()
    return np.column_stack((votes.columns, habits, *shorter))


def _of_sentences(votes: OrderVotes, is_used: np.ndarray) -> OrderVotes:
    rows = np.flatnonzero(is_used[votes.sentences])
    return OrderVotes(*(values[:, rows] if values is votes.parts else values[rows] for values in votes))


@dataclass(frozen=True, eq=False)
class BeliefModel:
    habits: list[_Habits]
    weights: list[np.ndarray]
    """For each order; the systems' come first."""
    precisions: list[float]
    """Of the mean system's n-grams."""

    @classmethod
    def fit(cls, votes: Votes, systems: int, is_used: np.ndarray) -> Self:
        """From votes with references; `is_used` marks the sentences to learn from."""
        model, probabilities = cls([], [], []), np.zeros(votes.items.first_items.max())
        for own in (_of_sentences(each, is_used) for each in votes.orders):
            habits, outside = _learn_habits(own)
            design = _design(own, outside, probabilities)
            prior = _PULL_TO_ZERO * np.eye(design.shape[1])
            prior[:systems, :systems] += _PULL_TO_EQUAL_SYSTEMS * (np.eye(systems) - 1 / systems)
            weights = fit_logistic(design, own.is_right, prior, _NEWTON_STEPS)
            probabilities[own.items] = sigmoid(weighted_sum(design, weights))
            model.habits.append(habits)
            model.weights.append(weights)
            model.precisions.append((own.shares[own.is_right].sum() + 1) / (own.shares.sum() + 2))
        return model

    def beliefs(self, votes: Votes) -> np.ndarray:
        """[orders, tokens]: the probability of the n-gram that starts at each token, or 0 if none does."""
        probabilities = np.zeros(votes.items.first_items.max())
        for own, habits, weights in zip(votes.orders, self.habits, self.weights, strict=True):
            design = _design(own, habits.of(own.keys), probabilities)
            probabilities[own.items] = sigmoid(weighted_sum(design, weights))
        return probabilities[votes.items.items]
