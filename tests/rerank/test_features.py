from collections import Counter
from dataclasses import replace
from itertools import chain, combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core import plugins
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.model_files import HEADER, load_model, save_model
from smtflow.core.nbest import COPIED, GIVEN
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text
from smtflow.lm.kneser_ney import train_lm
from smtflow.rerank.candidate_links import candidate_links
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.model_training import train_rerank_models
from smtflow.rerank.reranker import Reranker, train_reranker
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.rerank import RerankSettings

TEXT = ["the dog runs", "a cat sleeps", "the cat runs home", "a dog sleeps", ""]


def only(*features):
    return RerankSettings(features=features)


def derivations(rows):
    return Ragged(np.array(list(chain(*rows)), np.int32).reshape(-1, 4), offsets_of(list(map(len, rows))))


def test_links_of_listed_copied_and_given_phrases():
    table = Links.from_pairs([[(0, 1), (1, 0)], []])
    rows = [[(2, 3, 1, COPIED), (0, 2, 2, 0)], [], [(0, 1, 2, 1), (1, 3, 2, GIVEN)]]
    expected = ["2-0 0-2 1-1", "", "1-2 1-3 2-2 2-3"]
    assert candidate_links(derivations(rows), table).lines() == expected


@given(st.lists(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 3))).map(list), min_size=1, max_size=4))
def test_word_order(make_nbest, rows):
    phrases = derivations([[(0, 5, 4, entry)] for entry in range(len(rows))])
    nbest = replace(make_nbest([["a b c d"] * len(rows)]), derivations=phrases)
    sources, table = Text.from_lines(["A B C D E"]), Links.from_pairs(rows)
    found = add_features(nbest, sources, settings=only("word_order"), table_links=table)
    for links, values in zip(rows, found.features[:, 1:].tolist(), strict=True):
        origins = [min(i for i, j in links if j == target) for target in sorted({j for _, j in links})]
        steps = [b - a for a, b in pairwise([-1, *origins])]
        crossings = sum((i - k) * (j - m) < 0 for (i, j), (k, m) in combinations(links, 2))
        jumps = [sum(s > 1 for s in steps), sum(s < 0 for s in steps), max(map(abs, steps), default=0)]
        assert values == [crossings, *jumps, 5 - len({i for i, _ in links}), 4 - len(origins)]


def test_language_models(make_nbest):
    settings, lines = only("backward_lm", "coarse_lm"), ["the dog sleeps", "runs a cat", ""]
    models = train_rerank_models(Text.from_lines(TEXT), settings.features)
    found = add_features(make_nbest([lines]), None, models, settings).features

    def scores(order, step):
        train, test = (Text.from_lines(" ".join(s.split()[::step]) for s in each) for each in (TEXT, lines))
        return train_lm(train, LanguageModelSettings(order=order), warn=False).score(test)

    np.testing.assert_allclose(found[:, 1], scores(3, -1), rtol=1e-5)
    # With more classes than words, each word keeps a class to itself.
    np.testing.assert_allclose(found[:, 2:].T, [scores(5, 1)] * 3, rtol=1e-5)


def test_sparse_words_are_counted_whatever_the_vocabulary(make_nbest):
    def counts(lines, **inputs):
        nbest = replace(make_nbest([lines]), derivations=derivations([[(0, 2, 2, 0)]] * len(lines)))
        lists = add_features(nbest, Text.from_lines(["A B"]), settings=only("sparse_words"), **inputs)
        return [Counter(row["key"].tolist()) for row in lists.sparse]

    forward, backward, double = counts(["a b", "b a", "a a"])
    assert (len(forward), (forward & backward).total(), sorted(double.values())) == (5, 2, [1, 1, 1, 2])
    assert counts(["b a"]) == [backward]
    (linked,) = counts(["a b"], table_links=Links.from_pairs([[(0, 0)]]))
    assert len(linked - forward) == 3


def test_sparse_features_learn_a_choice_of_words(make_nbest):
    lists, settings = (
        [["x" + str(n) + " big", "x" + str(n) + " fat"] for n in range(40)],
        only("sparse_words"),
    )
    nbest, right = add_features(make_nbest(lists), settings=settings), [each[1] for each in lists]
    reranker, out_of_fold = train_reranker(
        nbest, nbest.candidates.lines(), [right], RerankSettings(features=settings.features, learner="maxent")
    )
    assert out_of_fold.first() == right
    assert reranker.apply(reranker.add_features(make_nbest([["y big", "y fat"]]))).first() == ["y fat"]


def test_a_stored_model_runs_only_code_that_the_user_names(make_nbest, tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(
        "def vowels(e):\n    return [s.count('a') for s in e.nbest.candidates.lines()]\n"
    )
    name, nbest = f"{tmp_path}/mine.py:vowels", make_nbest([["b b b b", "a a a a"]] * 20)
    featured = add_features(nbest, settings=only(name))
    assert (featured.layout, featured.features[:2, 1].tolist()) == ({"Model": 1, "vowels": 1}, [0, 4])
    trained, _ = train_reranker(featured, nbest.candidates.lines(), [["a a a a"] * 20], only(name))
    save_model(trained, tmp_path / "model")

    monkeypatch.setattr(plugins, "_allowed", {})
    reranker = load_model(Reranker, tmp_path / "model")
    with pytest.raises(InputError, match="plugin `vowels`"):
        reranker.add_features(nbest)
    plugins.Plugin.named(name)
    assert reranker.apply(reranker.add_features(nbest)).first() == ["a a a a"] * 20

    header = tmp_path / "model" / HEADER
    header.write_text(header.read_text().replace('"features": []', f'"features": ["{name}"]'))
    with pytest.raises(InputError, match="name code to run"):
        load_model(Reranker, tmp_path / "model")


@pytest.mark.parametrize(
    ("body", "message"),
    [("[1]", "2 candidates"), ("[1, float('nan')]", "finite"), ("['a', 'b']", "finite"), ("1 / 0", "line 2")],
)
def test_a_faulty_feature_is_named(make_nbest, tmp_path, body, message):
    (tmp_path / "mine.py").write_text(f"def mine(evidence):\n    return {body}\n")
    with pytest.raises(InputError, match=message):
        add_features(make_nbest([["a", "b"]]), settings=only(f"{tmp_path}/mine.py:mine"))
