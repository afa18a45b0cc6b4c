import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from smtflow.metrics.bootstrap import Bootstrap
from smtflow.metrics.score import Scorer
from smtflow.metrics.sums import SCORE_OF_SUMS

WORDS = "the a small old boat left came harbour river at dawn dusk".split()  # noqa: SIM905
REFERENCE = [" ".join(random.Random(line).choices(WORDS, k=5 + line % 9)) for line in range(61)]
LINES = st.text("ab .", max_size=14)


def noisy(share, seed):
    generator = random.Random(seed)
    return [" ".join("x" if generator.random() < share else w for w in line.split()) for line in REFERENCE]


def estimate(hypotheses, metric):
    statistics = Scorer([REFERENCE]).measure(hypotheses)[1][metric]
    return Bootstrap(len(REFERENCE)).estimate(metric, np.array(statistics))


@given(st.lists(st.tuples(LINES, LINES, LINES), min_size=1, max_size=3))
def test_scores_of_sums_are_sacrebleus(rows):
    hypotheses, *references = map(list, zip(*rows, strict=True))
    scores, statistics = Scorer(references).measure(hypotheses)
    for metric, score in SCORE_OF_SUMS.items():
        assert score(np.sum(statistics[metric], axis=0)) == pytest.approx(getattr(scores, metric))


@pytest.mark.parametrize(("metric", "peer"), [("bleu", BLEU), ("chrf", CHRF)])
def test_intervals_and_p_values_are_sacrebleus(metric, peer, monkeypatch):
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)
    systems = {"baseline": noisy(0.2, 0), "close": noisy(0.19, 1), "far": noisy(0.4, 2)}
    results = PairedTest(list(systems.items()), {metric: peer(references=[REFERENCE])}, None, "bs")()[1]
    _, expected = results.values()
    ours = [estimate(hypotheses, metric) for hypotheses in systems.values()]
    assert [each.score for each in ours] == pytest.approx([each.score for each in expected])
    assert [each.margin for each in ours] == pytest.approx([each.ci for each in expected], abs=1e-3)
    close, far = (each.against(ours[0]) for each in ours[1:])
    assert [close.p_value, far.p_value] == pytest.approx([each.p_value for each in expected[1:]])
    assert (close.is_clear, far.is_clear) == (False, True)
    assert far.low < far.gain < far.high < 0


def test_a_system_does_not_differ_from_itself():
    difference = estimate(noisy(0.2, 0), "bleu").against(estimate(noisy(0.2, 0), "bleu"))
    assert (difference.gain, difference.p_value, difference.is_clear) == (0, 1, False)
