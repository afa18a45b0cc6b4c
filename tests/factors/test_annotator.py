import pytest

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Text
from smtflow.factors.annotator import Annotator, train_annotator
from smtflow.factors.given import Given
from smtflow.settings.factors import INDUCED

TAGGED = "cities|city|N walk|walk|V\nwe|we|P walk|walk|V\na|a|D walk|walk|N 7|seven|NUM\nkindly|kindly|A\n"
LINES = ["cities walk", "we walk", "a walk 7", "kindly"]


def factors(annotator, lines, given=None):
    text = annotator.annotate(Text.from_lines(lines), given)
    return {name: factor.lines() for name, factor in text.factors.items()}


@pytest.fixture
def tagged(tmp_path):
    (tmp_path / "tagged").write_text(TAGGED)
    return tmp_path / "tagged"


def test_given_values_win_and_other_sentences_get_usual_ones(tagged, tmp_path):
    given = Given.read([tagged])
    save_model(train_annotator(Text.from_lines(LINES), ["word", "lemma", "tag"], "en", given), tmp_path / "m")
    annotator = load_model(Annotator, tmp_path / "m")
    assert annotator.lexicon is annotator.lemma_language is None
    assert factors(annotator, ["A walk 7", "parties walk slowly"], given) == {
        "lemma": ["a walk 7", "party walk slowly"],
        "tag": ["D N NUM", "N V A"],
    }
    assert factors(annotator, ["a walk 7"])["tag"] == ["D V NUM"]


def test_stems_and_suffixes_of_seen_and_unseen_words():
    stems = [first + vowel + last + "ot" for first in "bdgkmp" for vowel in "aiu" for last in "fvz"]
    words = [stem + suffix for stem in stems for suffix in ("", "ler", "den", "si")]
    words.remove("bafotden")
    annotator = train_annotator(Text.from_lines(words), ["lemma", "stem", "suffix"], "xx")
    assert factors(annotator, ["Kivotler bafotden ￭muzot"]) == {
        "lemma": ["kivot bafot muzot"],
        "stem": ["kivot bafot muzot"],
        "suffix": ["-ler -den -"],
    }


def test_simplemma_gives_lemmas():
    annotator = train_annotator(Text.from_lines(["the mice"]), ["lemma"], "en-GB")
    assert factors(annotator, ["The mice went"]) == {"lemma": ["the mouse go"]}


@pytest.mark.parametrize("training", [LINES, ["12 ."], []])
def test_numbers_placeholders_and_tags_are_their_own_value(training):
    annotator = train_annotator(Text.from_lines(training), INDUCED, None)
    lines = ["7 1,000 %s <b>￭ {name}", ""]
    assert factors(annotator, lines) == dict.fromkeys(INDUCED, lines)
    assert factors(annotator, []) == {name: [] for name in INDUCED}
    assert all(len(own[0].split()) == 2 for own in factors(annotator, ["new |||"]).values())


def test_factors_that_cannot_be_had(tagged):
    with pytest.raises(InputError, match="no annotated file gives the factor `relation`"):
        train_annotator(Text.from_lines(LINES), ["relation"], "en", Given.read([tagged]))
    with pytest.raises(InputError, match="'pos' is not a factor"):
        train_annotator(Text.from_lines(LINES), ["pos"], "en")


def test_command(smtflow, tagged):
    done = smtflow("factors", "--annotations", tagged, stdin="Cities walk\n\n| parties\n")
    assert done.stdout == "Cities|city|N walk|walk|V\n\n&#x7c;|&#x7c;|N parties|party|N\n"
    assert "hold no sentence" in smtflow("factors", "--annotations", tagged, stdin="no\n", fails=True).stderr
