import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.nbest_format import MAX_COLUMNS, read_sparse_nbest
from smtflow.rerank.accuracy import Answers
from smtflow.rerank.cross_validation import CrossValidation, Trainer
from smtflow.rerank.gold import GoldRate, gold_statistics, take_marks
from smtflow.rerank.learners.maxent import Columns, fit_distribution
from smtflow.rerank.learners.registry import LEARNERS
from smtflow.rerank.reranker import fit_reranker
from smtflow.settings.rerank import RerankSettings
from smtflow.tune.pool import Pool


def parses(count, seed, sparse=True):
    """Lists of four with equal totals and the gold first. It is the one with least depth or the good rule."""
    random, lines = np.random.default_rng(seed), []
    for sentence in range(count):
        for rank in range(4):
            depth = random.normal() + (0 if sparse else 5 * (rank > 0))
            rules = (
                f"rule{random.integers(5) + 5 * (rank > 0)}= 1 rare{seed}_{sentence}_{rank}= 1"
                if sparse
                else ""
            )
            lines.append(
                f"{sentence} ||| (S t{rank} ) ||| depth= {depth} {rules} {'gold= 1' * (rank == 0)} ||| 0"
            )
    return lines


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_gold_marks_train_every_learner(tmp_path, learner, sparse):
    write_lines(tmp_path / "lists", parses(100, 0, sparse))
    lists, marks = take_marks(read_sparse_nbest(tmp_path / "lists", ["gold"]), "gold")
    settings = RerankSettings(learner=learner, folds=2)
    reranker, out_of_fold = fit_reranker(lists, gold_statistics(marks), GoldRate(), settings, 1)
    answers = Answers.from_marks(lists.candidates.lines(), lists.offsets, marks)
    assert reranker.layout == {"depth": 1} | ({"sparse": 1} if sparse else {})
    assert answers.accuracy(out_of_fold.scores).exact_match > 90


def test_the_sparse_column_is_out_of_fold(tmp_path):
    write_lines(tmp_path / "lists", [f"{n // 2} ||| a ||| own{n}= 1 gold= {n % 2} ||| 0" for n in range(40)])
    lists, marks = take_marks(read_sparse_nbest(tmp_path / "lists"), "gold")
    reranker, out_of_fold = fit_reranker(lists, gold_statistics(marks), GoldRate())
    assert not out_of_fold.features.any()
    assert (reranker.sparse.scores(lists.sparse) > 0).tolist() == marks.tolist()


def test_sparse_features_follow_their_candidates_and_have_no_limit(tmp_path):
    many = " ".join(f"f{n}= 1" for n in range(MAX_COLUMNS + 1))
    write_lines(tmp_path / "lists", [f"0 ||| a ||| LM= 1 {many} ||| 0", "0 ||| b ||| pair= 7 8 LM= 2 ||| 1"])
    lists = read_sparse_nbest(tmp_path / "lists")
    assert (lists.first(), lists.layout, lists.features.tolist()) == (["b"], {"LM": 1}, [[2], [1]])
    assert (lists.sparse[0]["value"].tolist(), len(lists.sparse[1])) == ([7, 8], MAX_COLUMNS + 1)
    assert read_sparse_nbest(tmp_path / "lists", ["pair"], only=True).layout == {"pair": 2}
    for name, message in (("LM", "must be 1 for gold"), ("gold", "no feature `gold`")):
        with pytest.raises(InputError, match=message):
            take_marks(lists, name)


def test_maxent_matches_expectations():
    z, behind = np.random.default_rng(0).normal(size=(30, 3)), np.tile([0.0, 5, 5], 10)
    z[::3, 0] += 1
    weights = fit_distribution(Columns(z.dot, z.T.dot), np.arange(0, 31, 3), behind, np.ones(3), 2.0)
    expected = softmax((z @ weights).reshape(10, 3), axis=1).ravel() @ z
    np.testing.assert_allclose(z[::3].sum(axis=0) - expected, [0, 2, 2] * weights, atol=0.02)


@pytest.mark.parametrize(("best", "lead", "chosen"), [(1 / 16, 40, 1 / 16), (4, 40, 4), (4, 0.01, 1)])
def test_the_strength_moves_only_for_a_clear_gain(best, lead, chosen):
    is_gold = np.arange(800) % 2 == 1
    pool = Pool(np.arange(0, 801, 2), np.empty((800, 0)), gold_statistics(is_gold))

    def correct(strength, sentences):
        rows, right = pool.take(sentences)[1], 200 - lead * abs(np.log2(strength / best))
        return np.where(rows // 2 < right, is_gold[rows], ~is_gold[rows]).astype(float)

    validation = CrossValidation(pool, np.zeros(800), GoldRate(), 2, 1)
    trainer = Trainer(lambda _, strength: strength, correct, 1.0)
    assert validation.fit(trainer, None)[:2] == (chosen, chosen)
    assert validation.fit(trainer, 3.0).model == 3


@given(st.lists(st.tuples(st.integers(0, 1), st.booleans()), min_size=1, max_size=6))
def test_ties_count_as_shuffled(candidates):
    scores, marks = map(np.array, zip(*candidates, strict=True))
    orders = [sorted(order, key=lambda pair: -pair[0]) for order in permutations(candidates)]
    expected = [100 * np.mean([any(gold for _, gold in order[:n]) for order in orders]) for n in (1, 5)]
    answers = Answers.from_marks(["a"] * len(marks), np.array([0, len(marks)]), marks)
    assert answers.accuracy(scores)[:2] == pytest.approx(expected)


def test_word_accuracy_is_by_the_nearest_reference():
    lines = ["a b c x", "a  b", "p q r s t u v w x", ""]
    answers = Answers.from_references(lines, np.array([0, 3, 4]), [["a b c d", ""], ["a b", "z"]])
    assert answers.word_accuracies.tolist() == [0.75, 1, 0, 1]
    assert answers.is_gold.tolist() == [False, True, False, True]


def test_the_command_ranks_parses(smtflow, tmp_path):
    write_lines(tmp_path / "train", parses(60, 0))
    write_lines(tmp_path / "test", parses(10, 1))
    common = ("--gold", "gold", "--model", "model")
    smtflow("rerank", "train", *common, "--features", "none", cwd=tmp_path)
    smtflow("rerank", "test", *common, "--test", "--report", "report", cwd=tmp_path)
    table = json.loads(read_lines(tmp_path / "report")[0])
    assert table["first"] == table["chance"] == {"exact_match": 25, "five_best": 100, "word_accuracy": 75}
    assert table["reranked"] == table["oracle"] == dict.fromkeys(table["first"], 100)
