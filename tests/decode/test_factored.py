from dataclasses import replace
from math import log

import numpy as np
import pytest

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import COMPOSED, TABLE_ENTRY, weight_vector
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.decode.factored.model import FactoredModel, train_factored
from smtflow.decode.models import Models
from smtflow.decode.options import collect_options
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.extract import extract_phrases
from smtflow.settings.factors import FactorSettings
from smtflow.settings.lm import LanguageModelSettings
from smtflow.text.glossary import Term

# `evler` translates only `homes`, and `houses` never occurs.
PAIRS = [
    ("house-", "ev-"),
    ("house-", "ev-"),
    ("home-s", "ev-ler"),
    ("big- house-", "büyük- ev-"),
    ("big- cat-s", "büyük- kedi-ler"),
    ("cat-", "kedi-"),
    ("cat-s", "kedi-ler"),
    ("2- cat-s", "2- kedi-ler"),
]
BY_LEMMA = ["translate: lemma -> lemma", "generate: lemma -> word"]
BY_BOTH = ["translate: lemma -> lemma", "translate: suffix -> suffix", "generate: lemma+suffix -> word"]


def annotated(lines):
    text = Text.from_lines(lines)
    return Annotated(
        text.map_words(lambda word: word.replace("-", "")),
        {
            "lemma": text.map_words(lambda word: word.split("-")[0]),
            "suffix": text.map_words(lambda word: "-" + word.split("-")[1]),
        },
    )


SOURCE, TARGET = map(annotated, zip(*PAIRS, strict=True))
LINKS = Links.from_pairs([(n, n) for n in range(length)] for length in SOURCE.words.sentences.lengths)


def trained(**settings):
    nothing = {"paths": [], "smoothing": [], "language_models": {}}
    return train_factored(SOURCE, TARGET, LINKS, FactorSettings(**nothing | settings))


def offered(line, *paths, **settings):
    """For the whole line: each target's values."""
    (feature,) = trained(paths=paths, **settings).features()
    proposals = feature.propose(annotated([line]), None)
    group = proposals.spans[0, len(line.split()) - 1]
    rows = range(*offsets_of(proposals.sizes)[group : group + 2]) if group >= 0 else ()
    return {proposals.targets.lines()[row]: proposals.values[row] for row in rows}


@pytest.fixture(scope="module")
def plain():
    table = extract_phrases(Bitext(SOURCE.words, TARGET.words), LINKS)
    return Models(table, train_lm(TARGET.words, LanguageModelSettings(order=2), warn=False))


def test_a_form_that_never_occurred_with_its_source_word(plain, tmp_path):
    save_model(trained(paths=[BY_BOTH], smoothing="word -> lemma"), tmp_path / "model")
    features, decoder = load_model(FactoredModel, tmp_path / "model").features(), plain.decoder()
    sources = annotated(["big- house-s", "3- house-s", "", "dog-s"])
    assert decoder.decode(sources).first()[0] == "büyük houses"
    weights = decoder.weights | {feature.name: list(feature.initial_weights) for feature in features}
    decoder = replace(decoder, features=[*decoder.features, *features], weights=weights)
    nbest = decoder.decode(sources)
    assert nbest.first() == ["büyük evler", "3 evler", "", "dogs"]
    assert nbest.derivations[0][-1, TABLE_ENTRY] == COMPOSED
    assert nbest.features @ weight_vector(nbest.layout, weights) == pytest.approx(nbest.scores, abs=1e-3)
    fixed = decoder.decode(sources, terms=[Term(0, 1, 2, "konak")])
    assert fixed.first()[:2] == ["büyük konak", "3 evler"]
    assert decoder.decode(annotated([""])).first() == [""]
    assert len(decoder.decode(annotated([])).scores) == 0


def test_generation_scores_are_relative_frequencies():
    found = offered("big- house-s", BY_LEMMA)
    assert list(found) == ["büyük ev", "büyük evler"]
    assert [values[-2:].tolist() for values in found.values()] == [
        pytest.approx([0, log(3 / 4)]),
        pytest.approx([0, log(1 / 4)]),
    ]
    assert list(offered("big- house-s", BY_LEMMA, option_limit=1)) == ["büyük ev"]


def test_a_translation_step_chooses_the_suffix():
    assert list(offered("big- house-s", BY_BOTH)) == ["büyük evler"]


def test_steps_may_read_and_write_several_factors():
    path = ["translate: lemma+suffix -> suffix+lemma", "generate: lemma -> word"]
    assert list(offered("cat-", path)) == ["kediler"]
    path = ["translate: lemma -> lemma", "generate: lemma -> suffix", "generate: suffix+lemma -> word"]
    assert list(offered("house-s", path)) == ["ev", "evler"]


def test_back_off_waits_until_earlier_tables_have_too_little():
    # The word table saw `house` three times, always as `ev`.
    assert list(offered("house-", BY_LEMMA)) == ["evler"]
    assert list(offered("house-", {"steps": BY_LEMMA, "backoff": 4})) == ["evler"]
    assert not offered("house-", {"steps": BY_LEMMA, "backoff": 3})
    last_resort = {"steps": BY_LEMMA, "backoff": 1}
    assert list(offered("house-s", last_resort)) == ["ev", "evler"]
    assert list(offered("house-s", BY_BOTH, last_resort)) == ["evler"]


def test_smoothing_moves_a_score_to_the_factor_tables(plain):
    model = trained(smoothing="lemma -> lemma")
    options = collect_options(plain.table, Text.from_lines(["homes unknown"]), 20, None, ())
    values = model.features()[0].values(options)
    # p(homes | evler) is 1, and p(home | ev) is 1/4.
    assert values[:, 1] == pytest.approx([log(1 / 4), 0], abs=1e-5)


def test_a_language_model_reads_words_as_their_factor():
    model = trained(language_models={"lemma": 3})
    (feature,), twin = model.features(), train_lm(TARGET.factors["lemma"], LanguageModelSettings(order=3))
    ids = feature.model.word_ids(Text.from_lines(["ev evler kediler unknown"]).vocab)
    assert ids.tolist() == [*twin.vocab.encode(["ev ev kedi"]).values, twin.unknown_word]
    assert np.array_equal(feature.model.ngrams.transitions, twin.transitions)
    weights = model.rebalanced({"LM0": [0.4], "WordPenalty0": [-1.0]})
    assert weights == {"LM0": [pytest.approx(0.28)], "WordPenalty0": [pytest.approx(-1.2)]}


def test_text_without_links_composes_nothing():
    model = train_factored(
        SOURCE, TARGET, Links.from_pairs([[]] * len(PAIRS)), FactorSettings(paths=[BY_BOTH])
    )
    assert not len(model.features()[-1].propose(annotated(["big- house-s"]), None).targets)
