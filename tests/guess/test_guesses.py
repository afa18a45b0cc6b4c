"""Unknown words through the decoder, on a corpus whose links are known."""

from dataclasses import replace

import pytest

from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import weight_vector
from smtflow.core.text import Bitext, Text
from smtflow.decode.models import Models
from smtflow.guess.analogies import remember
from smtflow.guess.guesser import Guesser
from smtflow.guess.known import KnownWords
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import train_operation_model
from smtflow.settings.guess import GuessSettings
from smtflow.settings.lm import LanguageModelSettings, OperationModelSettings
from smtflow.settings.translit import AnswerSettings, JointSettings
from smtflow.text.glossary import Term
from smtflow.translit.joint import train_joint

NOUNS = {"Garten": "garden", "Haus": "house", "Stein": "stone", "Eis": "ice", "Berg": "hill", "Gold": "gold"}
NOUNS |= {"Tisch": "table", "Tische": "table", "Boot": "boat", "Boote": "boat", "Brot": "bread"}
NOUNS |= {"Brote": "bread", "Pferd": "horse", "Name": "Goldberg", "Speise": "pudding"}
SMALL = {"ein": "a", "klein": "small", "kleine": "small", "schnell": "fast", "leise": "quiet"}
SMALL |= {"unleise": "not quiet", "laut": "loud", "unlaut": "not loud", "brav": "good", "nie": "not good"}


def train(words, methods=("compounds", "stems")):
    bitext = Bitext.from_lines((f"da {word}" for word in words), (f"there {t}" for t in words.values()))
    links = Links.from_pairs([(0, 0), *((1, j + 1) for j in range(len(t.split())))] for t in words.values())
    return Models(
        extract_phrases(bitext, links),
        train_lm(bitext.target, LanguageModelSettings(), warn=False),
        operation_model=train_operation_model(bitext, links, OperationModelSettings()),
        guesser=Guesser.train(bitext, links, GuessSettings(methods=methods)),
    )


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    models, folder = train(NOUNS | SMALL), tmp_path_factory.mktemp("guesser") / "model"
    save_model(replace(models.guesser, memory=remember(models.guesser.known)), folder)
    return replace(models, guesser=load_model(Guesser, folder))


def translate(models, line, terms=()):
    return models.decoder().decode(Text.from_lines([line]), 1, terms).first()[0]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Gartenhaus", "garden house"),
        ("Eisberg", "ice hill"),
        ("Steingartentisch", "stone garden table"),
        ("Pferde", "horse"),
        ("schnelle", "fast"),
        ("Gartenpferde", "garden horse"),
        ("Brotpudding", "bread pudding"),
        ("unbrav", "not good"),
    ],
)
def test_an_unknown_word_is_guessed(models, word, expected):
    assert translate(models, f"da {word}") == f"there {expected}"
    assert translate(replace(models, guesser=None), f"da {word}") == f"there {word}"


@pytest.mark.parametrize(
    "kept",
    [
        "{Gartenhaus}",
        "$Gartenhaus",
        "%(Pferde)s",
        "www.gartenhaus.de",
        "garten_haus",
        "GartenHaus",
        "Pferde2",
        "Einstein",
        "Goldberg",
        "Anna Eisberg",
        "Unbrav",
        "Pferdinand",
    ],
)
def test_names_and_placeholders_are_copied(models, kept):
    lists = models.decoder().decode(Text.from_lines([f"da {kept}"]), 1)
    assert {tuple(sorted(line.split())) for line in lists.candidates.lines()} == {
        tuple(sorted(f"there {kept}".split()))
    }


def test_where_nouns_are_small_a_capital_inside_a_sentence_is_a_name():
    models = train({word.lower(): translation for word, translation in NOUNS.items()})
    assert translate(models, "da Eisberg Gartenhaus") == "there Eisberg Gartenhaus"
    assert translate(models, "da Gartenhaus") == "there Gartenhaus"
    assert translate(models, "Gartenhaus") == translate(models, "gartenhaus") == "garden house"


def test_a_term_is_not_guessed(models):
    assert translate(models, "da Gartenhaus", [Term(0, 1, 2, "shed")]) == "there shed"


def test_a_method_that_is_left_out_does_not_fire():
    assert translate(train(NOUNS, ["stems"]), "Gartenhaus da Pferde") == "Gartenhaus there horse"
    assert translate(train(NOUNS, ["compounds"]), "Gartenhaus da Pferde") == "garden house there Pferde"


def test_each_method_has_its_own_weights_which_explain_the_score(models):
    decoder = models.decoder()
    lists = decoder.decode(Text.from_lines(["da Gartenhaus schnelle unbrav", "", "da"]), 1)
    assert lists.features @ weight_vector(lists.layout, decoder.weights) == pytest.approx(
        lists.scores, abs=1e-3
    )
    shy = replace(decoder, weights=decoder.weights | {"Guess-compounds": [-50.0, 0.0]})
    assert shy.decode(Text.from_lines(["Gartenhaus da schnelle"]), 1).first() == ["Gartenhaus there fast"]


def test_a_name_in_the_sources_script_is_transliterated_and_the_language_model_chooses():
    names = {"ана": "Ana", "нина": "Nina", "кита": "Kita", "тина": "Tina", "кана": "Cana", "ката": "Cata"}
    names |= {"кина": "Kina", "ника": "Nica", "така": "Taka", "тата": "Tata"}
    joint = train_joint(list(names.items()), JointSettings(order=2, epochs=0))
    first, second = joint.transliterate(["кати"], AnswerSettings(nbest=2))[0]
    for seen, expected in (("him", first.text), (second.text, second.text)):
        models = train(names | dict.fromkeys(("его", "ему", "им"), seen), ["transliteration"])
        models = replace(models, guesser=replace(models.guesser, transliterator=joint))
        assert translate(models, "da кати") == f"there {expected}"
    assert translate(models, "da Tana") == "there Tana"


def test_known_words_count_what_they_are_linked_to():
    bitext = Bitext.from_lines(
        ["Haus %s", "haus", "Haus 3", "Tür"], ["the house %s", "home", "the house 3", "3"]
    )
    links = Links.from_lines(["0-0 0-1 1-2", "0-0", "0-0 0-1 1-2", "0-0"])
    known = KnownWords.build(bitext, links)
    assert (known.words.words, known.counts.tolist(), known.has_capital.tolist()) == (["haus"], [3], [True])
    found = [(guess.target, 2.718281828**guess.direct) for guess in known.guesses(0)]
    assert found == [("the house", pytest.approx(2 / 4)), ("home", pytest.approx(1 / 4))]


def test_a_corpus_with_no_words_guesses_nothing():
    models = train({"1": "1"})
    bitext = Bitext.from_lines(["1"], ["1"])
    guesser = Guesser.train(bitext, Links.from_lines([""]))
    assert remember(guesser.known) is None
    assert translate(replace(models, guesser=guesser), "Gartenhaus") == "Gartenhaus"


def test_an_ending_with_no_translation_is_not_copied(models):
    assert translate(models, "da Haus ⁀ler") == "there house"
