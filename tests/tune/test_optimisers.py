from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from smtflow.core.ragged import offsets_of
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.metric import metric_for
from smtflow.tune.mert import Objective, pieces
from smtflow.tune.methods import OPTIMISERS
from smtflow.tune.mira import GainLists, run_epoch
from smtflow.tune.pool import Pool
from smtflow.tune.pro import PAIRS_KEPT, fit_pairs, sample_pairs
from smtflow.tune.scaled import LEAST_PRIOR_WEIGHT, ScaledPool

WORDS = 10


def toy_pool(metric, sentences=150):
    """Lists of 1 to 12, and a poor prior. The columns are the number of errors, noise and a constant."""
    random = np.random.default_rng(0)
    offsets = offsets_of(random.integers(1, 13, sentences))
    wrong, noise = random.random((offsets[-1], WORDS)) < 0.3, random.normal(size=offsets[-1])
    lines = [" ".join("xx" if bad else f"w{place}" for place, bad in enumerate(row)) for row in wrong]
    references = [[" ".join(f"w{place}" for place in range(WORDS))] * sentences]
    features = np.column_stack((wrong.sum(axis=1), noise, np.ones(len(noise)))).astype(np.float32)
    return Pool(offsets, features, metric.statistics(lines, offsets, references)), features @ [-0.2, 1, 0]


@pytest.mark.parametrize("name", ["bleu", "chrf"])
@pytest.mark.parametrize("method", OPTIMISERS)
def test_each_method_nearly_reaches_the_ideal_weights(method, name):
    metric = metric_for(name)
    pool, prior = toy_pool(metric)
    weights = OPTIMISERS[method](pool, prior, 0.1, metric, 1, 0)
    before, after, ideal = (
        metric.score(pool.best_statistics(scores))
        for scores in (prior, prior + pool.features @ weights, -pool.features[:, 0])
    )
    assert after - before > 0.9 * (ideal - before) > 5
    assert weights[2] == 0


@pytest.mark.parametrize("fit", OPTIMISERS.values())
def test_each_method_heeds_seed_and_regularization_but_not_threads_or_units(fit):
    metric = Bleu()
    pool, prior = toy_pool(metric)
    weights, units = fit(pool, prior, 1, metric, 1, 0), np.float32([1024, 1 / 64, 1])
    assert fit(pool, prior, 1, metric, 2, 0).tolist() == weights.tolist()
    assert fit(pool, prior, 1, metric, 1, 1).tolist() != weights.tolist()
    assert np.abs(fit(pool, prior, 1e4, metric, 1, 0)).max() < 0.1 * np.abs(weights).max()
    rescaled = fit(replace(pool, features=pool.features * units), 8 * prior, 1, metric, 1, 0)
    np.testing.assert_allclose(rescaled * units / 8, weights)


@pytest.mark.parametrize("fit", OPTIMISERS.values())
def test_lists_with_nothing_to_choose_give_no_correction(fit):
    pool = Pool(np.arange(3), np.float32([[1, 2], [3, 4]]), np.zeros((2, 10), np.int32))
    assert fit(pool, np.zeros(2), 1, Bleu(), 1, 0).tolist() == [0, 0]


LINE = st.tuples(st.integers(-3, 3), st.integers(-3, 3))


@given(st.lists(st.lists(LINE, min_size=1, max_size=8), min_size=1, max_size=4))
def test_pieces_hold_the_choices_at_every_step(lists):
    """Small integers give equal and parallel lines, and many that meet at one point."""
    heights, slopes = np.array([line for lines in lists for line in lines], np.float64).T.copy()
    one_hot = np.eye(len(heights), dtype=np.int32)
    pool = Pool(offsets_of([len(lines) for lines in lists]), np.empty((len(heights), 0)), one_hot)
    bounds, sums = pieces(pool, heights, slopes)
    steps = np.arange(-7, 7, 1 / 60) + 0.001
    expected = np.array([pool.best_statistics(heights + step * slopes) for step in steps])
    assert sums[np.searchsorted(bounds, steps) - 1].tolist() == expected.tolist()
    assert len(sums) == len(np.unique(expected, axis=0))


@pytest.mark.parametrize("regularization", [1e-6, 0.1])
def test_line_search_against_a_dense_grid(regularization):
    objective = Objective(ScaledPool.of(*toy_pool(Bleu(), 20)), regularization, Bleu())
    weights, direction = np.array([2, 0.3, -1, 0]), np.array([0, 0.6, -0.8, 0])
    step, value = objective.line_search(weights, direction)
    assert value == pytest.approx(objective(weights + step * direction))
    grid = max(objective(weights + each * direction) for each in np.linspace(-20, 20, 2001))
    assert value == pytest.approx(grid, abs=0.05)
    assert value > grid - 0.01


def test_pro_keeps_the_widest_pairs_of_each_list():
    gains = np.array([0.2, 0.9, 0.5, 0.3, 0.3, 0.7, 0.1, 0.15])
    pairs = sample_pairs(np.array([0, 3, 5, 6, 8]), gains, seed=0)
    assert pairs.T.tolist() == [[1, 0]] * PAIRS_KEPT + [[7, 6]] * PAIRS_KEPT


def test_pro_against_newtons_method():
    pool, prior = toy_pool(Bleu())
    scaled = ScaledPool.of(pool, prior)
    pairs = sample_pairs(pool.offsets, Bleu().sentence_scores(pool.statistics), seed=0)
    differences = (scaled.pool.features[pairs[0]] - scaled.pool.features[pairs[1]]).astype(np.float64)
    weights, regularization = np.zeros(4), 3
    for _ in range(30):
        wrong = expit(-differences @ weights)
        gradient = regularization * (weights - scaled.start()) - wrong @ differences / PAIRS_KEPT
        curvature = (differences.T * wrong * (1 - wrong)) @ differences / PAIRS_KEPT
        weights -= np.linalg.solve(curvature + regularization * np.eye(4), gradient)
    np.testing.assert_allclose(fit_pairs(scaled, pairs, regularization), weights, atol=1e-3)


@pytest.mark.parametrize("cap", [0.01, 10.0])
def test_a_mira_epoch_against_its_formula(cap):
    pool, prior = toy_pool(Bleu())
    scaled, gains = ScaledPool.of(pool, prior), 10 * Bleu().sentence_scores(pool.statistics)
    order, spans = np.random.default_rng(0).permutation(len(pool)), list(pairwise(pool.offsets))
    visited = [scaled.start()]
    for sentence in order:
        rows, weights = slice(*spans[sentence]), visited[-1].copy()
        features, gain = scaled.pool.features[rows], gains[rows]
        hope, fear = np.argmax(features @ weights + gain), np.argmax(features @ weights - gain)
        difference = (features[hope] - features[fear]).astype(np.float64)
        if difference.any():
            loss = gain[hope] - gain[fear] - weights @ difference
            weights += np.clip(loss / (difference @ difference), 0, cap) * difference
            weights[0] = max(weights[0], LEAST_PRIOR_WEIGHT)
        visited.append(weights)
    weights, sums = scaled.start(), np.zeros(4)
    run_epoch(GainLists(pool.offsets, scaled.pool.features, gains), order, cap, weights, sums)
    np.testing.assert_allclose([weights, sums], [visited[-1], np.sum(visited[1:], axis=0)], rtol=1e-4)
