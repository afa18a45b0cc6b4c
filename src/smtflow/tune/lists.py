"""Arithmetic within candidate lists. List `s` is rows `offsets[s]:offsets[s + 1]`, and is never empty."""

import numpy as np


def _for_each_row(list_values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return np.repeat(list_values, np.diff(offsets), axis=0)


def weighted_sum(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`features @ weights`, but a row's last bits depend on neither its neighbours nor BLAS's threads."""
    return np.einsum("ij,j->i", features, weights)


def below_best(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each score less the highest of its list."""
    return scores - _for_each_row(np.maximum.reduceat(scores, offsets[:-1]), offsets)


def best_rows(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The first row of each list that has its highest score."""
    highest = np.flatnonzero(below_best(scores, offsets) == 0)
    return highest[np.searchsorted(highest, offsets[:-1])]


def posteriors(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """exp(score), normalised within each list."""
    weights = np.exp(below_best(scores, offsets))
    return weights / _for_each_row(np.add.reduceat(weights, offsets[:-1]), offsets)


def centred(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """[rows, columns] less the mean of each list. A column that is constant in a list is exactly 0 there."""
    values = values - _for_each_row(values[offsets[:-1]], offsets)
    sizes = np.diff(offsets).astype(values.dtype)
    values -= _for_each_row(np.add.reduceat(values, offsets[:-1]) / sizes[:, None], offsets)
    return values


def spreads(centred_values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each column's median standard deviation over the lists in which it varies, or 1 if there are none.

    Counting the other lists would make a rare feature seem tiny, and so let its weight grow without bound.
    """
    variances = np.add.reduceat(np.square(centred_values), offsets[:-1]) / np.diff(offsets)[:, None]
    return np.sqrt([np.median(column[column > 0]) if column.any() else 1.0 for column in variances.T])


def score_spread(scores: np.ndarray, offsets: np.ndarray) -> float:
    return float(spreads(centred(scores[:, None], offsets), offsets)[0])


def standardised(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Scores in standard deviations from the mean of their own list."""
    scores = centred(scores[:, None], offsets)[:, 0]
    deviations = np.sqrt(np.add.reduceat(scores**2, offsets[:-1]) / np.diff(offsets))
    return scores / _for_each_row(np.where(deviations > 0, deviations, 1), offsets)
