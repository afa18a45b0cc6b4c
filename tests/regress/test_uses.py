import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from smtflow.core.lines import write_lines
from smtflow.core.nbest import weight_vector
from smtflow.core.nbest_format import read_nbest
from smtflow.core.text import Bitext, Text
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.moses_format import read_phrase_table, write_phrase_table
from smtflow.regress.distance import regression_scores
from smtflow.regress.graph_search import decode_graphs, initial_weights
from smtflow.regress.links import regression_links
from smtflow.regress.model import RegressionModel
from smtflow.regress.prediction import predict
from smtflow.regress.reference_set import ReferenceSet
from smtflow.regress.table import phrase_table
from smtflow.regress.translator import RegressionTranslator, tune_translator
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.models import RerankModels
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.regress import RegressionSettings
from smtflow.settings.rerank import RerankSettings


def translator_of(pairs, **settings):
    model = RegressionModel.build(pairs, RegressionSettings(**settings))
    return RegressionTranslator(model, train_lm(pairs.target, LanguageModelSettings(order=3), warn=False))


def phi(line, order):
    words = [None, *line.split(), None]
    longer = (tuple(words[i : i + n]) for n in range(2, order + 1) for i in range(len(words) - n + 1))
    return Counter([*((word,) for word in words[1:]), *longer])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_the_score_is_the_squared_distance_to_a_dense_prediction(toy, make_nbest, order):
    train, source = toy[0], "hund brot brot neu sieht"
    model = translator_of(train, solver="ridge", strength=2, order=order, instances=9).model
    rows, candidates = model.select(Text.from_lines([source]))[0], ["dog sees bread", "", "x y x dog dog"]

    def matrix(lines):
        counts = [phi(line, order) for line in lines]
        return np.array([[each[ngram] for ngram in sum(counts, Counter())] for each in counts])

    x = matrix([*train.source.take(rows).lines(), source])
    y = matrix([*train.target.take(rows).lines(), *candidates])
    weights = np.linalg.solve(x[:9].T @ x[:9] + 2 * np.eye(x.shape[1]), x[:9].T @ y[:9])
    settings = RerankSettings(features=("regression",))
    found = add_features(
        make_nbest([candidates]), Text.from_lines([source]), RerankModels(regression=model), settings
    )
    np.testing.assert_allclose(
        found.features[:, 1], -np.square(y[9:] - x[9] @ weights).sum(axis=1), rtol=1e-6
    )


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_walks_features_are_those_of_its_words(toy, order):
    translator, sources = translator_of(toy[0], solver="ridge", order=order), toy[1].source.slice(0, 1)
    predictions = predict(translator.model, sources)
    nbest = decode_graphs(predictions, translator.language_model, nbest=20)
    lines = nbest.candidates.lines()
    assert len(set(lines)) == 20
    distances = regression_scores(translator.model, sources, nbest.candidates, nbest.offsets)
    gains = distances + np.square(predictions.sentences[0].counts).sum()
    once = [len(set(line.split())) == len(line.split()) for line in lines]
    np.testing.assert_allclose(nbest.features[once, :order].sum(axis=1), gains[once], atol=1e-4)
    lengths = nbest.candidates.sentences.lengths
    others = [translator.language_model.score(nbest.candidates), -lengths, -abs(lengths - 3)]
    np.testing.assert_allclose(nbest.features[:, -3:].T, others, rtol=1e-5)
    weights = weight_vector(nbest.layout, initial_weights(order))
    np.testing.assert_allclose(nbest.features @ weights, nbest.scores, atol=1e-4)


@pytest.mark.parametrize("solver", ["ridge", "stagewise"])
def test_every_use_gets_unseen_sentences_right(toy, solver):
    (train, test), references = toy, [toy[1].target.lines()]
    dev = ReferenceSet(test.source, references, references)
    translator, trials = tune_translator(translator_of(train, solver=solver), dev)
    predictions = predict(translator.model, test.source)
    assert predictions.f1(references, translator.threshold).f1 == max(trial.f1 for trial in trials) > 80
    assert (predictions.nonzero_share < 0.2) == (solver == "stagewise")
    one, two = (translator.decode(predict(translator.model, test.source, n), "graph", n) for n in (1, 2))
    assert one.first() == references[0]
    assert one.scores.tolist() == two.scores.tolist()
    assert regression_links(translator.model, test).lines() == ["0-0 1-2 2-1"] * len(test)


def test_the_table_holds_the_translations_and_decodes(toy, tmp_path):
    translator, test = translator_of(toy[0]), toy[1]
    predictions = predict(translator.model, test.source)
    write_phrase_table(phrase_table(predictions), tmp_path / "table")
    table = read_phrase_table(tmp_path / "table")
    sources, targets = table.source_vocab.decode(table.sources.rows), table.target_vocab.decode(table.targets)
    best = dict(zip(sources, (targets[entry] for entry in table.entry_offsets[:-1]), strict=True))
    assert (best["hund"], best["sieht"], best["brot"]) == ("dog", "sees", "bread")
    np.testing.assert_allclose(np.add.reduceat(np.exp(table.scores[:, 2]), table.entry_offsets[:-1]), 1, 1e-3)
    assert translator.decode(predictions, "table").first() == test.target.lines()


@pytest.mark.parametrize("solver", ["ridge", "stagewise"])
def test_odd_text(solver):
    train = Bitext.from_lines(["||| <s>", "NULL", "leer", ""], ["&amp; </s>", "|||", "", "empty"])
    translator = translator_of(train, solver=solver, strength=0.1)
    translator = replace(translator, table_search=translator.table_search.model_copy(update={"nbest": 1}))
    for lines, graph, table in (
        ([], [], []),
        (["", "neu", "NULL"], ["", "", "|||"], ["", "neu", "|||"]),
        (["leer"], [""], ["leer"]),
    ):
        predictions = predict(translator.model, Text.from_lines(lines))
        assert [translator.decode(predictions, way).first() for way in ("graph", "table")] == [graph, table]
    long = predict(translator.model, Text.from_lines(["NULL " * 1000]))
    assert set(translator.decode(long, "graph").first()[0].split()) == {"|||"}
    pairs = Bitext.from_lines(["", "neu", "NULL", "NULL"], ["x", "x", "", "|||"])
    assert regression_links(translator.model, pairs).lines() == ["", "", "", "0-0"]


def test_the_command(toy, smtflow, tmp_path):
    for name, pairs in zip(("train", "dev"), toy, strict=True):
        write_lines(tmp_path / f"{name}.s", pairs.source.lines())
        write_lines(tmp_path / f"{name}.t", pairs.target.lines())

    def run(*arguments, **options):
        return smtflow("regress", "model", *arguments, stdin="hund brot sieht\n", cwd=tmp_path, **options)

    run("--train", "train.s", "train.t", "--dev", "dev.s", "dev.t")
    assert run("--use", "graph", "--nbest-file", "lists").stdout == "dog sees bread\n"
    assert read_nbest(tmp_path / "lists").first() == ["dog sees bread"]
    assert {"dog", "sees", "bread"} <= json.loads(run("--use", "ngrams").stdout).keys()
    assert "keeps its own settings" in run("--solver", "ridge", fails=True).stderr
