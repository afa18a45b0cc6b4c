import pytest

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.tokenizer import tokenize

PAIRS = [
    ("Der Hund sieht Anna.", "The dog sees Anna."),
    ("Anna sieht, wie der Hund läuft.", "Anna sees how the dog runs."),
    ("Hund und Katze", "Dog and cat"),
    ("der Rest", "the rest"),
    ("3 Hunde, nicht drei", "Three dogs, not three"),
]


def train(pairs, **options):
    return Preprocessor.train(Bitext(*map(tokenize, zip(*pairs, strict=True))), **options)


@pytest.fixture(scope="module")
def preprocessor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text") / "preprocessor"
    save_model(train(PAIRS)[0], folder)
    return load_model(Preprocessor, folder)


def test_first_words_take_their_usual_form(preprocessor):
    prepared = train(PAIRS)[1]
    assert [line.split()[0] for line in prepared.source.lines()] == ["der", "Anna", "Hund", "der", "3"]
    assert [line.split()[0] for line in prepared.target.lines()] == ["the", "Anna", "dog", "the", "three"]
    sources, targets = zip(*PAIRS, strict=True)
    assert preprocessor.prepare_source(sources).lines() == prepared.source.lines()
    assert preprocessor.prepare_target(targets).lines() == prepared.target.lines()
    assert preprocessor.restore(prepared.target.lines(), sources) == list(targets)


def test_raw_input_is_normalised_and_recased(preprocessor):
    raw = [' "Der\u00a0 Hund\nla\u0308uft', "", "<b>Der</b> HUND", "Zebra", "..."]
    tokens = ['"￭ der Hund läuft', "", "<b>￭ der ￭</b> Hund", "Zebra", "..."]
    assert preprocessor.prepare_source(raw).lines() == tokens
    assert preprocessor.prepare_source([]).lines() == preprocessor.restore([], []) == []


def test_capitals_after_a_full_stop_or_a_quote_are_no_evidence():
    _, prepared = train([("x", 'We go. We stay. He says "We won", and we did.')])
    assert prepared.target.lines()[0].startswith("we go ￭. We stay")


@pytest.mark.parametrize(
    ("output", "source", "restored"),
    [
        ("the dog ￭.", "Der Hund.", "The dog."),
        ("the dog ￭.", "der Hund.", "the dog."),
        ("two dogs", "2 Hunde", "Two dogs"),
        ('"￭ the dog ￭"', "„Der Hund“", '"The dog"'),
        ('<a▁b="c">￭ the ￭</a>', '<a b="c">Der</a>', '<a b="c">The</a>'),
        ("l'￭ eau", "Wasser", "L'eau"),
        ("iPhone", "Das iPhone", "iPhone"),
        ("www.a.org", "Auf www.a.org", "www.a.org"),
        ("%s dogs", "Hunde: %s", "%s dogs"),
        ("in 京 都 now", "In 京都", "In 京都 now"),
        ("", "", ""),
    ],
)
def test_restore(preprocessor, output, source, restored):
    assert preprocessor.restore([output], [source]) == [restored]


def test_the_target_may_have_its_own_habit():
    preprocessor, _ = train([("Der Hund", "the dog"), ("Die Katze", "the cat")])
    assert preprocessor.restore(["the cat"], ["Die Katze"]) == ["the cat"]


def test_turkish_dotted_and_dotless_i():
    preprocessor, prepared = train([("Light", "Işık iyi"), ("Good", "İyi bir ışık")])
    assert prepared.target.lines() == ["ışık iyi", "iyi bir ışık"]
    assert preprocessor.restore(["ışık", "iyi"], ["Light", "Good"]) == ["Işık", "İyi"]


def test_a_copied_word_brings_no_spaces_into_japanese():
    preprocessor, _ = train([("It is a cat.", "猫です。")])
    assert preprocessor.restore(["猫 は Tom で す 。"], ["The cat is Tom."]) == ["猫はTomです。"]


def test_without_truecasing_case_is_left_alone():
    preprocessor, prepared = train(PAIRS, truecase=False)
    assert prepared.source.lines()[0] == "Der Hund sieht Anna ￭."
    assert preprocessor.restore(["the dog ￭."], ["Der Hund."]) == ["the dog."]


def test_each_output_needs_a_source(preprocessor):
    with pytest.raises(InputError, match="2 outputs but 1 sources"):
        preprocessor.restore(["a", "b"], ["a"])
