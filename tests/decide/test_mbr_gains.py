import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from smtflow.decide.gains import built_in_gain

LINES = st.lists(st.sampled_from(["a", "ab", "b", "ü."]), max_size=7).map(" ".join)
_BLEU, _CHRF = BLEU(smooth_method="add-k"), CHRF()


def edit_gain(hypothesis, reference):
    words, others = (_BLEU.tokenizer(line).split() for line in (hypothesis, reference))
    row = list(range(len(others) + 1))
    for count, word in enumerate(words, 1):
        above, row = row, [count]
        for column, other in enumerate(others):
            row.append(min(row[-1] + 1, above[column + 1] + 1, above[column] + (word != other)))
    return 1 - row[-1] / max(len(words), len(others), 1)


TWINS = {
    "bleu": lambda hypothesis, reference: _BLEU.corpus_score([hypothesis], [[reference]]).score / 100,
    "chrf": lambda hypothesis, reference: _CHRF.corpus_score([hypothesis], [[reference]]).score / 100,
    "edit": edit_gain,
}


def gains_of(name, lines):
    return next(built_in_gain(name)(lines, np.array([0, len(lines)])))


@pytest.mark.parametrize("name", TWINS)
@given(st.lists(st.lists(LINES, min_size=1, max_size=4), min_size=1, max_size=2), st.integers(1, 2))
def test_gains_equal_their_slow_twins(name, lists, step):
    joined, offsets = [line for lines in lists for line in lines], np.cumsum([0, *map(len, lists)])
    for lines, gains in zip(lists, built_in_gain(name)(joined, offsets), strict=True):
        expected = [[TWINS[name](hypothesis, other) for other in lines] for hypothesis in lines[::step]]
        found = np.concatenate(list(gains.against_all(np.arange(0, len(lines), step))))
        np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("name", TWINS)
def test_long_sentences_in_a_list_of_several_blocks(name):
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(list("abcd"), size)) for size in [63, 64, 65, 128, 200, *[9] * 300]]
    blocks = list(gains_of(name, lines).against_all(np.arange(len(lines))))
    assert len(blocks) == 2
    rows = [0, 1, 2, 3, 4, 304]
    expected = [[TWINS[name](lines[row], lines[other]) for other in rows] for row in rows]
    np.testing.assert_allclose(np.concatenate(blocks)[np.ix_(rows, rows)], expected)


@pytest.mark.parametrize("name", TWINS)
@given(st.lists(LINES, min_size=1, max_size=4))
def test_the_estimate_is_exact_when_one_candidate_has_all_the_weight(name, lines):
    estimates = gains_of(name, lines).estimate(np.eye(len(lines))[0])
    np.testing.assert_allclose(estimates, [TWINS[name](line, lines[0]) for line in lines])


def test_chrf_equals_fastchrfs():
    fastchrf = pytest.importorskip("fastchrf")
    lines = ["Der Hund läuft.", "Ein Hund läuft heim.", "Hund", "狗跑", ""]
    (found,) = gains_of("chrf", lines).against_all(np.arange(len(lines)))
    np.testing.assert_allclose(100 * found, fastchrf.pairwise_chrf([lines], [lines])[0], atol=1e-9)
