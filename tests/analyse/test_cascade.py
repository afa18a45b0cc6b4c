"""Lists merged over analyses, against decoding each analysis alone."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from smtflow.analyse.analyses import ORDER, Analyses
from smtflow.analyse.segmenting import segmented
from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import ANALYSIS, weight_vector
from smtflow.core.text import Bitext, Text
from smtflow.decide.rules import first_rows, stagewise_rows
from smtflow.decode.cascade import decode_analyses
from smtflow.decode.models import Models
from smtflow.lm.kneser_ney import train_lm
from smtflow.morph.corpus_segmenter import Cut
from smtflow.phrases.extract import extract_phrases
from smtflow.rerank.features.registry import add_features
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.rerank import RerankSettings

INPUTS, STAGE_SCORES = ["b a c", "a b c", "a c b", "c", ""], np.array([0, -1.0, -3.0, 0, 0])
ANALYSES = Analyses(
    Text.from_lines(["a b c", "c", ""]),
    Annotated(Text.from_lines(INPUTS)),
    np.array([1, 0, 2, 0, 1, 2, 0, 2, 1, 0]),
    np.array([0, 3, 4, 5]),
    {ORDER: STAGE_SCORES},
)


@pytest.fixture(scope="module")
def decoder():
    bitext = Bitext.from_lines(["a b c"] * 3, ["x y z", "x y z", "x w z"])
    table = extract_phrases(bitext, Links.from_lines(["0-0 1-1 2-2"] * 3))
    models = Models(table, train_lm(bitext.target, LanguageModelSettings(order=3), warn=False))
    decoder = models.decoder(settings=DecodeSettings(distortion_limit=2))
    return replace(decoder, with_sums=True, weights=decoder.weights | {ORDER: [0.5]})


def test_each_string_has_its_best_path_and_the_sum_of_all(decoder):
    alone, paths = decoder.decode(Text.from_lines(INPUTS[:3])), {}
    owners = alone.sentence_of_each_candidate()
    for line, score, summed, n in zip(
        alone.candidates.lines(), alone.scores, alone.summed_scores, owners, strict=True
    ):
        paths.setdefault(line, []).append((score + 0.5 * STAGE_SCORES[n], summed + 0.5 * STAGE_SCORES[n], n))
    lists = decode_analyses(decoder, ANALYSES)
    assert lists.sizes.tolist() == [len(paths), 1, 1]
    assert max(map(len, paths.values())) > 1
    spread = lists.scores[: len(paths)].std()
    for row, line in enumerate(lists.candidates.lines()[: len(paths)]):
        score, _, analysis = max(paths[line])
        assert (lists.scores[row], lists.paths[row, ANALYSIS]) == (pytest.approx(score), analysis)
        total = sum(math.exp(summed / spread) for _, summed, _ in paths[line])
        assert lists.summed_scores[row] == pytest.approx(spread * math.log(total))
    assert lists.features @ weight_vector(lists.layout, decoder.weights) == pytest.approx(
        lists.scores, abs=1e-4
    )


def test_the_best_at_each_stage_is_kept_though_another_path_is_better(decoder):
    narrow = replace(decoder, settings=DecodeSettings(distortion_limit=0, nbest=1))
    lists = decode_analyses(narrow, ANALYSES)
    assert lists.candidates.take(first_rows(lists)).lines() == ["x y z", "z", ""]
    assert lists.candidates.take(stagewise_rows(lists)).lines() == ["y x z", "z", ""]
    assert len(decode_analyses(narrow, ANALYSES.head(0))) == 0


def test_reranking_reads_each_candidate_against_its_own_analysis(decoder):
    lists = decode_analyses(replace(decoder, settings=DecodeSettings(distortion_limit=0)), ANALYSES)
    settings = RerankSettings(features=("consensus", "word_order"))
    found = add_features(lists, ANALYSES, settings=settings, table_links=decoder.table.links)
    assert found.candidates.lines() == lists.candidates.lines()
    assert not found.features[:, -6:-3].any(), "a monotone search has no crossings and no jumps"
    alone = add_features(lists, settings=RerankSettings(features=("consensus",)))
    assert np.array_equal(found.features[:, :-6], alone.features)


def test_sentences_get_the_best_combinations_of_their_words_cuts(tmp_path):
    cuts = {"ab": [Cut("a b", 0), Cut("ab", -1)], "c": [Cut("c", 0)], "de": [Cut("de", 0), Cut("d e", -0.4)]}

    class Segmenter:
        def alternatives(self, words, k, threads):
            return [cuts[word][:k] for word in words.words]

    words = Text.from_lines(["ab c de ab", "", "c"])
    save_model(segmented(Segmenter(), words, np.array([0, 0, 0, 1, 0], bool), 3), tmp_path / "analyses")
    found = load_model(Analyses, tmp_path / "analyses")
    every = sorted(product(cuts["ab"], cuts["de"]), key=lambda pair: -pair[0].score - pair[1].score)[:3]
    assert found.inputs.words.lines() == [*(f"{a.pieces} c {b.pieces} ab" for a, b in every), "", "c"]
    assert found.scores["Segmentation0"] == pytest.approx([0, -0.4, -1, 0, 0], abs=1e-4)
    assert found.origin_rows[1].tolist() == [0, 0, 1, 2, 2, 3]
