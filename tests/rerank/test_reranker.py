import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from smtflow.align.lexicon import Lexicon, model1_scores
from smtflow.align.training import align_words
from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest_format import nbest_lines, read_nbest
from smtflow.core.text import Bitext, Text
from smtflow.metrics.score import score
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.learners.registry import LEARNERS
from smtflow.rerank.models import RerankModels
from smtflow.rerank.reranker import Reranker, train_reranker
from smtflow.settings.align import AlignSettings
from smtflow.settings.rerank import RerankSettings

LINES = st.lists(st.sampled_from("ab"), max_size=7).map(" ".join)


@pytest.fixture(scope="module")
def lexicon(noisy_copies):
    references, _ = noisy_copies
    bitext = Bitext.from_lines(map(str.upper, references), references)
    return Lexicon.from_aligner(align_words(bitext, AlignSettings()).aligner)


def train(nbest, references, threads=None, **settings):
    return train_reranker(
        nbest, nbest.candidates.lines(), [references], RerankSettings(**settings), threads=threads
    )


def ngrams(line, order):
    words = line.split()
    return Counter(tuple(words[start : start + order]) for start in range(len(words) - order + 1))


@given(st.lists(st.lists(LINES, min_size=1, max_size=5), min_size=1, max_size=3))
def test_consensus_is_expected_clipped_precision(make_nbest, lists):
    expected = []
    for lines in lists:
        ranks = np.arange(len(lines))
        weights = softmax(-ranks / (ranks.std() or 1))
        for line in lines:
            matches = [[(ngrams(line, n) & ngrams(other, n)).total() for n in range(1, 5)] for other in lines]
            expected.append(weights @ matches / [ngrams(line, n).total() or 1 for n in range(1, 5)])
    nbest = add_features(make_nbest(lists), settings=RerankSettings(features=("consensus",)))
    np.testing.assert_allclose(nbest.features[:, 1:], expected, rtol=1e-5)


def test_features_of_the_source(make_nbest, lexicon):
    nbest, sources = make_nbest([["a b ü", ""]]), Text.from_lines(["A"])
    extended = add_features(nbest, sources, RerankModels(lexicon))
    ratios = np.log([[4 / 2, 6 / 2], [1 / 2, 1 / 2]])
    assert extended.layout == {"Model": 1, "model1": 2, "consensus": 4, "length": 4}
    model1 = model1_scores(lexicon, sources, nbest.candidates, nbest.offsets)
    np.testing.assert_allclose(extended.features[:, 1:3], model1, rtol=1e-6)
    np.testing.assert_allclose(extended.features[:, -4:], np.hstack((ratios, ratios**2)), rtol=1e-6)
    with pytest.raises(InputError, match="2 source sentences but 1 n-best lists"):
        add_features(nbest, Text.from_lines(["A", "B"]))


@pytest.mark.parametrize("learner", LEARNERS)
def test_reranking_gains_on_unseen_lists_and_survives_storage(make_nbest, noisy_copies, tmp_path, learner):
    references, lists = noisy_copies
    dev, test = add_features(make_nbest(lists[:200])), add_features(make_nbest(lists[200:]))
    reranker, _ = train(
        dev,
        references[:200],
        threads=1,
        learner=learner,
        folds=2,
        regularization=LEARNERS[learner].typical_strength,
    )
    save_model(reranker, tmp_path / "model")
    again, _ = train(
        dev,
        references[:200],
        threads=2,
        learner=learner,
        folds=2,
        regularization=LEARNERS[learner].typical_strength,
    )
    reranked = load_model(Reranker, tmp_path / "model").apply(test)
    assert reranked.scores.tolist() == again.apply(test).scores.tolist()
    assert (
        score(reranked.first(), [references[200:]]).bleu > score(test.first(), [references[200:]]).bleu + 20
    )
    alone = reranker.apply(add_features(make_nbest(lists[-1:])))
    assert alone.scores.tolist() == sorted(reranked.scores[-12:], reverse=True)
    with pytest.raises(InputError, match="trained on the features"):
        reranker.apply(make_nbest(lists))


def test_a_fold_never_sees_its_own_references(make_nbest, noisy_copies):
    references, lists = noisy_copies
    nbest = add_features(make_nbest(lists[:50]))
    _, out_of_fold = train(nbest, references[:50], regularization=1)
    _, changed = train(nbest, nbest.first()[:10] + references[10:50], regularization=1)
    assert (out_of_fold.scores == changed.scores).tolist() == [True] * 120 + [False] * 480


@pytest.mark.parametrize("lists", [[["a b", "c"]], [[""], [""]], [["a"], ["b"], ["c"]]])
@pytest.mark.parametrize("learner", LEARNERS)
def test_with_nothing_to_learn_the_order_stays(make_nbest, lists, learner):
    nbest = add_features(make_nbest(lists), settings=RerankSettings(features=("length", "sparse_words")))
    reranker, out_of_fold = train(nbest, nbest.first(), learner=learner)
    assert reranker.apply(nbest).first() == out_of_fold.first() == nbest.first()


def test_applying_a_model_imports_no_optimiser():
    modules = "smtflow.rerank.features.registry, smtflow.rerank.reranker, smtflow.decide.mbr"
    code = f"import sys, {modules}; print('scipy.optimize' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_command(smtflow, make_nbest, noisy_copies, lexicon, tmp_path):
    references, lists = noisy_copies
    write_lines(tmp_path / "lists", nbest_lines(make_nbest(lists)))
    write_lines(tmp_path / "ref", references)
    write_lines(tmp_path / "source", map(str.upper, references))
    save_model(lexicon, tmp_path / "lexicon")
    common = ("rerank", "lists", "--model", "model", "--source", "source", "--lexicon", "lexicon")
    smtflow(*common, "--reference", "ref", cwd=tmp_path)
    smtflow(*common, "-o", "best", "--nbest-file", "reranked", cwd=tmp_path)
    best = read_lines(tmp_path / "best")
    assert best == read_nbest(tmp_path / "reranked").first()
    assert np.mean([len(b) == max(map(len, lines)) for b, lines in zip(best, lists, strict=True)]) > 0.9
    assert "trained on the features" in smtflow(*common[:4], cwd=tmp_path, fails=True).stderr
    assert "its own settings" in smtflow(*common, "--folds", 3, cwd=tmp_path, fails=True).stderr
