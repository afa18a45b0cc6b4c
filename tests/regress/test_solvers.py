import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array

from smtflow.regress.solvers import ridge, stagewise


def counts(seed, rows, columns, highest=4):
    random = np.random.default_rng(seed)
    matrix = random.integers(1, highest, (rows, columns)) * (random.random((rows, columns)) < 0.4)
    return matrix[:, matrix.any(axis=0)].astype(float)


@pytest.mark.parametrize("seed", range(3))
def test_ridge_equals_the_primal_solution(seed):
    x, y, wanted = counts(seed, 12, 30), counts(seed + 9, 12, 20), np.array([0, 3, 17])
    primal = np.linalg.solve(x.T @ x + 2 * np.eye(x.shape[1]), x.T @ y)
    np.testing.assert_allclose(ridge(csr_array(x), csr_array(y), wanted, 2), primal[wanted], atol=1e-10)


def plain_stagewise(x, y, strength, step):
    lengths = np.linalg.norm(x, axis=0)
    weights = np.zeros(x.shape[1])
    while np.abs(correlations := x.T @ (y - x @ weights) / lengths).max() > strength:
        best = np.abs(correlations).argmax()
        weights[best] += step * np.sign(correlations[best]) / lengths[best]
    return weights


@pytest.mark.parametrize("seed", range(3))
def test_stagewise_equals_its_plain_twin(seed):
    x, y, wanted = counts(seed, 20, 30, 50), counts(seed + 9, 20, 6), np.arange(0, 30, 2)
    y = np.column_stack((y, y[:, 0]))
    expected = np.column_stack([plain_stagewise(x, column, 0.2, 0.05) for column in y.T])
    assert expected.min() < 0 < expected.max()
    found = stagewise(csr_array(x), csr_array(y), wanted, 0.2, 0.05)
    np.testing.assert_allclose(found, expected[wanted], atol=1e-10)


def test_small_steps_reach_the_lasso():
    x = counts(0, 60, 6)
    y, lengths = x[:, :1] + 2 * x[:, 1:2] + counts(1, 60, 1), np.linalg.norm(x, axis=0)

    def loss(parts):
        return 0.5 * np.square(y[:, 0] - x @ (parts[:6] - parts[6:])).sum() + 3 * np.tile(lengths, 2) @ parts

    parts = minimize(loss, np.zeros(12), bounds=[(0, None)] * 12, tol=1e-12).x
    found = stagewise(csr_array(x), csr_array(y), np.arange(6), 3, 0.001)
    np.testing.assert_allclose(found[:, 0], parts[:6] - parts[6:], atol=2e-3)


def test_equal_columns_share_their_weight_and_a_long_step_ends():
    x, y = csr_array([[1.0, 1, 0], [0, 0, 1]]), csr_array([[1.0], [0]])
    np.testing.assert_allclose(stagewise(x, y, np.arange(3), 0.001, 0.4)[:, 0], [0.4, 0.4, 0])
