"""A maximum entropy model of the sparse features, with a strength of its own.

Its score becomes one dense column. In training that column is out of fold, so the learner of the dense
features trusts it only as far as it holds on new sentences (stacking; Wolpert 1992).
"""

from dataclasses import dataclass

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.metrics.metric import Metric
from smtflow.rerank.cross_validation import Trainer
from smtflow.rerank.learners.gains import Shortfalls
from smtflow.rerank.learners.maxent import Columns, fit_distribution
from smtflow.tune.lists import centred, score_spread
from smtflow.tune.pool import Pool
from smtflow.tune.scaled import PRIOR_WEIGHT

_TYPICAL_STRENGTH = 4.0


@dataclass(frozen=True, eq=False)
class SparseModel:
    keys: np.ndarray
    """uint64, ascending."""
    weights: np.ndarray
    """One for each key, and a last 0 for any other."""

    def scores(self, sparse: Ragged) -> np.ndarray:
        places = np.searchsorted(self.keys, sparse.values["key"])
        places[np.append(self.keys, np.uint64(0))[places] != sparse.values["key"]] = len(self.keys)
        return np.bincount(
            sparse.row_of_each_value(), self.weights[places] * sparse.values["value"], len(sparse)
        )


def sparse_trainer(
    sparse: Ragged, pool: Pool, prior_scores: np.ndarray, metric: Metric
) -> Trainer[SparseModel]:
    from scipy.sparse import csr_array, hstack  # Applying a model needs no SciPy.

    keys, numbers = np.unique(sparse.values["key"], return_inverse=True)
    values = sparse.values["value"].astype(np.float64)
    matrix = csr_array((values, numbers, np.array(sparse.offsets)), shape=(len(sparse), len(keys)))
    matrix.sum_duplicates()
    # Most of a candidate is shared with the first of its list, and so cancels.
    matrix = matrix - matrix[np.repeat(pool.offsets[:-1], np.diff(pool.offsets))]
    # Each column's unit is the root mean square of its differences.
    counts = np.bincount(matrix.indices, minlength=len(keys))
    keys, matrix = keys[counts > 0], matrix[:, counts > 0]
    units = np.sqrt(np.bincount(matrix.indices, matrix.data**2, len(keys)) / counts[counts > 0])
    matrix.data /= units[matrix.indices]
    prior_unit = score_spread(prior_scores, pool.offsets)
    prior = csr_array(centred(prior_scores[:, None], pool.offsets) / prior_unit)
    columns = hstack((prior, matrix), format="csr")

    def fit(sentences: np.ndarray, strength: float) -> SparseModel:
        part, rows = pool.take(sentences)
        z, behind = columns[rows], Shortfalls(part, metric).given(prior_scores[rows])
        start = PRIOR_WEIGHT * (np.arange(z.shape[1]) == 0)
        fitted = fit_distribution(Columns(z.dot, z.T.dot), part.offsets, behind, start, strength)
        # On the scale of the prior's score, so that the two can be added.
        return SparseModel(keys, np.append(fitted[1:] / units * (prior_unit / fitted[0]), 0.0))

    def correct(model: SparseModel, sentences: np.ndarray) -> np.ndarray:
        return np.asarray(matrix[pool.take(sentences)[1]] @ (model.weights[:-1] * units))

    return Trainer(fit, correct, _TYPICAL_STRENGTH)
