import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.align.lexicon import FLOOR, Lexicon, model1_scores
from smtflow.align.maximisation import SMALLEST_KEPT
from smtflow.align.training import align_words
from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.settings.align import AlignSettings

SOURCE = st.lists(st.sampled_from(["s0", "S1", "s2", "s29", "new"]), max_size=4).map(" ".join)
TARGET = st.lists(st.sampled_from(["t0", "t1", "T2", "t7", "um", "neu"]), max_size=4).map(" ".join)


def table_of(direction, givens, words):
    pairs = zip(direction.given.values, direction.given.row_of_each_value(), strict=True)
    table = {(givens[e], words[f]): t for (e, f), t in zip(pairs, direction.translation, strict=True)}
    return table | {(None, f): t for f, t in zip(words, direction.null_translation, strict=True)}


@pytest.fixture(scope="module")
def trained(bitext, tmp_path_factory):
    aligner, folder = (
        align_words(bitext, AlignSettings(models="ibm1,ibm2")).aligner,
        tmp_path_factory.mktemp("lexicon"),
    )
    save_model(Lexicon.from_aligner(aligner), folder)
    sources, targets = aligner.source_vocab.words, aligner.target_vocab.words
    forward, reverse = (
        table_of(aligner.forward, sources, targets),
        table_of(aligner.reverse, targets, sources),
    )
    pruned = [(e, f) for e, f in forward if e and max(forward[e, f], reverse[f, e]) < SMALLEST_KEPT]
    assert pruned
    for e, f in pruned:
        del forward[e, f], reverse[f, e]
    return load_model(Lexicon, folder), forward, reverse


def slow_score(table, given, generated):
    givens = [None, *given.lower().split()]
    means = (sum(table.get((e, f), 0) for e in givens) / len(givens) for f in generated.lower().split())
    return sum(math.log(max(mean, FLOOR)) for mean in means)


@given(st.lists(st.tuples(SOURCE, st.lists(TARGET, max_size=4)), max_size=4), st.sampled_from([1, 20]))
def test_scores_equal_the_formula(trained, lists, repeats):
    lexicon, forward, reverse = trained
    lists = lists * repeats
    sources, candidates = (
        Text.from_lines(e for e, _ in lists),
        Text.from_lines(f for _, fs in lists for f in fs),
    )
    scores = model1_scores(lexicon, sources, candidates, offsets_of([len(fs) for _, fs in lists]))
    expected = [(slow_score(forward, e, f), slow_score(reverse, f, e)) for e, fs in lists for f in fs]
    np.testing.assert_allclose(scores, np.reshape(expected, (-1, 2)), rtol=1e-5)


def test_an_empty_lexicon_gives_the_floor():
    lexicon = Lexicon.from_aligner(
        align_words(Bitext.from_lines([], []), AlignSettings(models="ibm1,ibm2")).aligner
    )
    scores = model1_scores(lexicon, Text.from_lines(["a"]), Text.from_lines(["b c"]), np.array([0, 1]))
    assert scores[0] == pytest.approx([2 * math.log(FLOOR), math.log(FLOOR)])


@pytest.mark.parametrize("offsets", [[0, 2], [0, 1, 3], [0, 3, 2], [1, 1, 2]])
def test_wrong_offsets_are_refused(trained, offsets):
    text = Text.from_lines(["a", "b"])
    with pytest.raises(InputError, match="one list of candidates for each"):
        model1_scores(trained[0], text, text, np.array(offsets))
