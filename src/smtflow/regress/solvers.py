"""Two fits of Y ≈ X W, for sparse X [instances, source features] and Y [instances, target features].

    ridge       W = Xᵀ (X Xᵀ + λI)⁻¹ Y, the dual form, whose system has only a row for each instance
    stagewise   for each column of Y, move the weight most correlated with the residual by ε, until no
                correlation is above λ; this follows the lasso's path (Hastie et al. 2007)

A sentence needs only the rows of W for its own features, so each solver returns just the `wanted` ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import solve
from scipy.sparse import csr_array

from smtflow.core.jit import inner, kernel


def ridge(sources: csr_array, targets: csr_array, wanted: np.ndarray, strength: float) -> np.ndarray:
    """float64 [wanted, target features]"""
    products = (sources @ sources.T).toarray() + strength * np.eye(sources.shape[0])
    return (targets.T @ solve(products, sources[:, wanted].toarray(), assume_a="pos")).T


class _Rows(NamedTuple):
    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class _Problem(NamedTuple):
    by_feature: _Rows
    by_instance: _Rows
    """Both hold X, with columns of length 1."""
    targets: _Rows
    places: np.ndarray
    """Each source feature's column in the result."""


@inner
def _correlate(
    by_instance: _Rows, vectors: _Rows, vector: int, factor: float, correlations: np.ndarray
) -> None:
    """Add `factor` times Xᵀ v, where v is one row of `vectors`."""
    for entry in range(vectors.offsets[vector], vectors.offsets[vector + 1]):
        instance, value = vectors.columns[entry], factor * vectors.values[entry]
        for other in range(by_instance.offsets[instance], by_instance.offsets[instance + 1]):
            correlations[by_instance.columns[other]] += value * by_instance.values[other]


@kernel
def _take_steps(
    problem: _Problem, strength: float, step: float, correlations: np.ndarray, steps: np.ndarray
) -> None:
    for target in range(len(steps)):
        for feature in range(len(correlations)):
            correlations[feature] = 0.0
        _correlate(problem.by_instance, problem.targets, target, 1.0, correlations)
        while True:
            best, highest = -1, strength
            for feature in range(len(correlations)):
                if abs(correlations[feature]) > highest:
                    best, highest = feature, abs(correlations[feature])
            if best < 0:
                break
            sign = 1 if correlations[best] > 0 else -1
            steps[target, problem.places[best]] += sign
            _correlate(problem.by_instance, problem.by_feature, best, -sign * step, correlations)


def _rows(matrix: csr_array) -> _Rows:
    return _Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data)


def _distinct_columns(counts: csr_array) -> tuple[csr_array, np.ndarray]:
    """Each distinct column as a row, and for each column its row. Most n-grams occur in one instance only."""
    columns = counts.T.tocsr()
    keys = np.random.default_rng(0).integers(1 << 62, size=counts.shape[0], dtype=np.uint64)
    _, first, groups = np.unique(columns.astype(np.uint64) @ keys, return_index=True, return_inverse=True)
    return columns[first], groups


def stagewise(
    sources: csr_array, targets: csr_array, wanted: np.ndarray, strength: float, step: float
) -> np.ndarray:
    """float64 [wanted, target features], for matrices of counts with no empty column.

    Correlations and steps are those of columns scaled to length 1. Equal columns share their weight evenly.
    """
    features, feature_groups = _distinct_columns(sources)
    outputs, output_groups = _distinct_columns(targets)
    lengths = np.sqrt(features.power(2).sum(axis=1))
    features.data /= np.repeat(lengths, np.diff(features.indptr))
    groups = feature_groups[wanted]
    # The steps of features that are not wanted all go to a last, spare column.
    places = np.full(len(lengths), len(wanted))
    places[groups] = np.arange(len(wanted))
    problem = _Problem(_rows(features), _rows(features.T.tocsr()), _rows(outputs), places)
    steps = np.zeros((outputs.shape[0], len(wanted) + 1), np.int32)
    # A step lowers the error only if the correlation is above half of it.
    _take_steps(problem, max(strength, 0.51 * step), step, np.empty(len(lengths)), steps)
    shares = step / (lengths * np.bincount(feature_groups))[groups]
    return (steps[:, places[groups]] * shares)[output_groups].T
