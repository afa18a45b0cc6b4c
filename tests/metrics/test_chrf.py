import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from scipy.optimize import approx_fprime

from smtflow.metrics.metric import metric_for
from smtflow.settings.evaluate import EvaluateSettings

LINES = st.text("aAbİ😀 \u00a0", max_size=12)
SENTENCES = st.tuples(st.lists(LINES, min_size=1, max_size=3), st.lists(LINES, min_size=3, max_size=3))


@given(st.lists(SENTENCES, min_size=1, max_size=3), st.integers(1, 3), st.booleans())
def test_statistics_and_scores_equal_sacrebleus(sentences, count, lowercase):
    metric, peer = metric_for("chrf", EvaluateSettings(lowercase=lowercase)), CHRF(lowercase=lowercase)
    lines = [line for candidates, _ in sentences for line in candidates]
    offsets = np.cumsum([0] + [len(candidates) for candidates, _ in sentences])
    references = [[own[n] for _, own in sentences] for n in range(count)]
    repeated = [[own[n] for candidates, own in sentences for _ in candidates] for n in range(count)]
    statistics = metric.statistics(lines, offsets, references)
    assert statistics.tolist() == peer._extract_corpus_statistics(lines, repeated)
    assert metric.score(statistics.sum(axis=0)) == peer.corpus_score(lines, repeated).score


@pytest.mark.parametrize(("name", "peer"), [("bleu", BLEU(smooth_method="add-k")), ("chrf", CHRF())])
def test_sentence_scores_equal_sacrebleus(name, peer):
    metric, reference = metric_for(name), "the dog runs home."
    lines = ["", "cat", "dog", "the dog runs", reference, "a dog runs home now, the dog"]
    scores = metric.sentence_scores(metric.statistics(lines, np.array([0, 6]), [[reference]]))
    assert 100 * scores == pytest.approx([peer.corpus_score([line], [[reference]]).score for line in lines])


def test_the_smooth_score_is_near_the_real_one_and_has_its_gradient():
    metric = metric_for("chrf")
    sums = 500.0 * metric.statistics(["the dog runs"], np.array([0, 1]), [["a dog runs home"]])[0]
    value, gradient = metric.smooth_log_score(sums)
    assert 100 * np.exp(value) == pytest.approx(metric.score(sums), abs=0.05)
    numeric = approx_fprime(sums, lambda point: metric.smooth_log_score(point)[0], 1e-3)
    assert gradient == pytest.approx(numeric, rel=1e-4)
