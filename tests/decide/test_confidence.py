import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm

from smtflow.decide.calibration import Calibrated
from smtflow.decide.coverage import measure_coverage
from smtflow.metrics.score import Scorer


def examples(count, seed):
    """Inputs on unlike scales, with a constant and a copy; outcomes; and each one's chance to reach 50."""
    generator = np.random.default_rng(seed)
    inputs = generator.normal(size=(count, 10))
    means = 45 + 12 * inputs[:, 0] - 6 * inputs[:, 1]
    inputs = np.column_stack((inputs * np.logspace(-3, 3, 10) + 7, np.ones(count), inputs[:, 0]))
    return inputs, means + generator.normal(0, 10, count), norm.sf(50, means, 10)


def test_the_true_probabilities_are_found():
    model, (inputs, _, chances) = Calibrated.fit(*examples(2000, 0)[:2], 50), examples(2000, 1)
    assert np.abs(model.probabilities(inputs) - chances).mean() < 0.025


def test_many_inputs_that_say_nothing_give_no_false_certainty():
    generator = np.random.default_rng(0)
    model = Calibrated.fit(generator.normal(size=(60, 80)), generator.normal(size=60), 0)
    assert np.abs(model.probabilities(generator.normal(size=(500, 80))) - 0.5).mean() < 0.15


@pytest.mark.parametrize(
    ("outcomes", "expected"), [([], 1 / 2), ([60], 2 / 3), ([60, 10, 10], 2 / 5), ([100] * 30, 31 / 32)]
)
def test_little_evidence_gives_the_smoothed_share(outcomes, expected):
    model = Calibrated.fit(examples(len(outcomes), 0)[0], np.array(outcomes, float), 50)
    assert model.probabilities(examples(3, 1)[0]) == pytest.approx([expected] * 3)


@given(arrays(float, (25, 4), elements=st.integers(-9, 9)), st.floats(-10, 10))
def test_no_data_make_it_fail_or_certain(data, level):
    inputs, outcomes = data[:, 1:], data[:, 0]
    model = Calibrated.fit(inputs, outcomes, level)
    probabilities = model.probabilities(np.vstack((inputs, inputs * 1e9)))
    assert ((probabilities > 0) & (probabilities < 1)).all()


def test_coverage_by_hand():
    right, wrong = "the boat goes down the river", "no"
    outputs, scorer = [right, wrong, right, wrong], Scorer([[right] * 4])
    scores, statistics = scorer.measure(outputs)
    statistics = {metric: np.array(rows) for metric, rows in statistics.items()}
    coverage = measure_coverage(np.array([0.9, 0.6, 0.6, 0.1]), statistics, 50)
    assert coverage.calibration_error == pytest.approx((0.1 + 2 * 0.1 + 0.1) / 4)
    assert [(point.threshold, point.share, point.good_share) for point in coverage.curve] == [
        (0.1, 1, 1 / 2),
        (0.6, 3 / 4, 2 / 3),
        (0.9, 1 / 4, 1),
    ]
    everything, _, best = coverage.curve
    assert (everything.bleu, everything.chrf, best.bleu) == pytest.approx((scores.bleu, scores.chrf, 100))
    assert measure_coverage(np.empty(0), statistics, 50) is None
