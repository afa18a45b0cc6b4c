import json
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

from smtflow.core.errors import InputError
from smtflow.core.lines import write_lines
from smtflow.core.nbest import NBest, weight_vector
from smtflow.core.nbest_format import nbest_lines
from smtflow.core.ragged import span_positions
from smtflow.core.text import Text
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.chrf import Chrf
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.tune import FitSettings, RoundSettings, TuneSettings
from smtflow.tune.decoder import tune_decoder
from smtflow.tune.expected_bleu import ExpectedScore
from smtflow.tune.lists import best_rows, score_spread
from smtflow.tune.pool import Pool, PoolBuilder
from smtflow.tune.tuning import fit_weights, implied_weights, tune

SENTENCES, CANDIDATES, WORDS = 300, 40, 10
INITIAL = {"Errors": [-0.1], "Noise": [1.0], "Unknown": [1.0], "Constant": [0.5]}
REFERENCES = [[" ".join(f"w{place}" for place in range(WORDS))] * SENTENCES]


@pytest.fixture(scope="module")
def space():
    """All that a toy decoder can say. `Errors` tells how good a candidate is, and `Noise` nothing."""
    random, rows = np.random.default_rng(0), SENTENCES * CANDIDATES
    wrong = random.random((rows, WORDS)) < 0.3
    lines = [" ".join("x" if bad else f"w{place}" for place, bad in enumerate(row)) for row in wrong]
    unknown = -100.0 * (np.arange(rows) % 2000 == 1)
    features = np.column_stack((wrong.sum(axis=1), random.normal(size=rows), unknown, np.full(rows, 0.1)))
    offsets, layout = np.arange(0, rows + 1, CANDIDATES), dict.fromkeys(INITIAL, 1)
    return NBest(Text.from_lines(lines), offsets, layout, features.astype(np.float32), np.zeros(rows))


def decode(space, weights, size=8):
    ranked = space.rescored(space.features @ weight_vector(space.layout, weights))
    rows = span_positions(space.offsets[:-1], np.full(SENTENCES, size))
    return ranked.take_candidates(rows, np.arange(SENTENCES + 1) * size)


def statistics(nbest):
    return Bleu().statistics(nbest.candidates.lines(), nbest.offsets, REFERENCES)


def test_tuning_finds_the_telling_feature_and_leaves_rare_ones_alone(space):
    result = tune(lambda weights: decode(space, weights), INITIAL, REFERENCES)
    ideal = decode(space, {**INITIAL, "Noise": [0.0]}, size=1)
    assert max(entry["bleu"] for entry in result.history) > Bleu().score(statistics(ideal).sum(axis=0)) - 1
    assert result.weights["Errors"][0] < -5 * abs(result.weights["Noise"][0])
    assert (result.weights["Unknown"], result.weights["Constant"]) == ([1.0], [0.5])
    assert len(result.history) < RoundSettings().max_rounds
    assert json.loads(json.dumps(result.history))[0]["pool_size"] == SENTENCES * 8


def test_weights_that_decode_worse_are_not_returned(space):
    def treacherous(weights):
        nbest = decode(space, weights)
        return (
            nbest if weights == INITIAL else replace(nbest, candidates=nbest.candidates.map_words(str.upper))
        )

    result = tune(treacherous, INITIAL, REFERENCES, settings=RoundSettings(max_rounds=2))
    assert (result.weights, result.history[1]["bleu"]) == (INITIAL, 0)


def step_size(space, old, new):
    nbest = decode(space, old)
    change = weight_vector(space.layout, new) - weight_vector(space.layout, old)
    return score_spread(nbest.features @ change, nbest.offsets) / score_spread(nbest.scores, nbest.offsets)


def test_steps_are_limited_and_halved_after_an_overshoot(space):
    tried = []

    def second_round_fails(weights):
        tried.append(weights)
        nbest = decode(space, weights)
        return replace(nbest, candidates=nbest.candidates.map_words(str.upper)) if len(tried) == 2 else nbest

    tune(second_round_fails, INITIAL, REFERENCES, settings=RoundSettings(max_step=0.4, max_rounds=3))
    assert [step_size(space, INITIAL, weights) for weights in tried[1:]] == pytest.approx([0.4, 0.2], 1e-4)


def test_a_single_fit_is_limited_only_on_request(space):
    lists = [decode(space, INITIAL)]
    free, limited = (fit_weights(lists, REFERENCES, settings=FitSettings(max_step=s)) for s in (None, 0.3))
    assert step_size(space, INITIAL, free) > 1
    assert step_size(space, INITIAL, limited) == pytest.approx(0.3, rel=1e-3)


def test_rounds_are_judged_by_the_chosen_metric(space):
    settings = RoundSettings(method="mira", metric="chrf", max_rounds=2)
    first, second = tune(
        lambda weights: decode(space, weights), INITIAL, REFERENCES, settings=settings
    ).history
    best = decode(space, second["weights"], size=1)
    for key, metric in (("score", Chrf()), ("bleu", Bleu())):
        sums = metric.statistics(best.first(), best.offsets, REFERENCES).sum(axis=0)
        assert first[key] < second[key] == metric.score(sums)


def test_the_decoder_is_tuned_with_a_share_of_its_search(space):
    searches = []

    @dataclass
    class ToyDecoder:
        weights: dict
        settings: DecodeSettings

        def decode(self, sources, threads, terms):
            searches.append(self.settings)
            return decode(space, self.weights)

    decoder = ToyDecoder(INITIAL, DecodeSettings(pops=50, beam=1, nbest=8))
    settings = TuneSettings(search_share=0.5, max_list=6, max_rounds=2)
    result = tune_decoder(decoder, Text.from_lines([]), REFERENCES, settings=settings)
    assert searches == [DecodeSettings(pops=25, beam=1, nbest=6)] * 2
    assert result.weights["Errors"][0] < INITIAL["Errors"][0]


def test_the_rendered_text_is_what_counts(space):
    def render(nbest):
        return REFERENCES[0][:1] * len(nbest.scores)

    result = tune(lambda weights: decode(space, weights), INITIAL, REFERENCES, render)
    assert [entry["bleu"] for entry in result.history] == [100]


def test_the_pool_holds_each_candidate_once(space):
    builder, short, long = PoolBuilder(), decode(space, INITIAL, 3), decode(space, INITIAL, 5)
    for nbest in (short, long, short):
        pool = builder.add(nbest, statistics(nbest))
    assert pool.offsets.tolist() == long.offsets.tolist()
    assert pool.features.tolist() == long.features.tolist()
    assert pool.statistics.tolist() == statistics(long).tolist()


def test_expected_score_and_its_gradient(space):
    pool, weights = Pool(space.offsets, space.features, statistics(space)), np.array([-0.3, 0.7, 0.01, 2])
    pool.statistics[:, 0] += space.features[:, 1] > 1
    pool.statistics[:, 1] += space.features[:, 1] < 0

    def obvious(weights):
        probabilities = softmax((pool.features @ weights).reshape(SENTENCES, CANDIDATES), axis=1)
        return Bleu().smooth_log_score(probabilities.ravel() @ pool.statistics)[0]

    value, gradient = ExpectedScore(pool, Bleu())(weights)
    assert value == pytest.approx(obvious(weights))
    np.testing.assert_allclose(gradient, approx_fprime(weights, obvious), atol=1e-5)


def test_the_first_of_equal_scores_is_best():
    assert best_rows(np.array([1.0, 3, 3, 0, -1, -1]), np.array([0, 3, 4, 6])).tolist() == [1, 3, 4]


def test_weights_are_recovered_from_totals(space):
    np.testing.assert_allclose(implied_weights(decode(space, INITIAL, CANDIDATES)), [-0.1, 1, 1, 0.5], 1e-4)


def test_lists_of_different_systems_or_without_features_are_refused(space):
    with pytest.raises(InputError, match="no features"):
        fit_weights([replace(space, layout={}, features=space.features[:, :0])], REFERENCES)
    with pytest.raises(InputError, match="list 1 has the features"):
        fit_weights([replace(space, layout={"Other": 4}), space], REFERENCES)


def test_command(space, smtflow, tmp_path):
    lists = [decode(space, {**INITIAL, "Errors": [-1.0]}), decode(space, INITIAL)]
    for name, nbest in zip(("one", "two.gz"), lists, strict=True):
        write_lines(tmp_path / name, nbest_lines(nbest))
    write_lines(tmp_path / "ref", REFERENCES[0])
    options = ("--method", "pro", "--metric", "chrf", "--seed", 3)
    smtflow("tune", "one", "two.gz", "--reference", "ref", "ref", "-o", "weights", *options, cwd=tmp_path)
    written = dict(line.split("= ") for line in (tmp_path / "weights").read_text().splitlines())
    fitted = fit_weights(lists, REFERENCES, settings=FitSettings(method="pro", metric="chrf", seed=3))
    expected = {name: weight for name, (weight,) in fitted.items()}
    assert {name: float(weight) for name, weight in written.items()} == pytest.approx(expected, abs=0.01)
    write_lines(tmp_path / "ref", ["short"])
    failed = smtflow("tune", "one", "--reference", "ref", cwd=tmp_path, fails=True)
    assert "ref: there are 1 lines for 300 n-best lists" in failed.stderr
    failed = smtflow("tune", "one", "--reference", "ref", *options, "--tokenizer", "zh", fails=True)
    assert "chrF has no tokeniser" in failed.stderr
