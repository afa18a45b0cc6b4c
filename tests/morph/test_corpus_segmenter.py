import pytest

from smtflow.core.text import Text
from smtflow.morph.corpus_segmenter import CorpusSegmenter
from smtflow.morph.growth import is_worth_cutting
from smtflow.text.morphs import as_words, rejoined

STEMS = ["walk", "jump", "talk", "paint", "climb", "kick", "pull", "push", "lift", "cook", "clean", "help"]
FORMS = [stem + suffix for stem in STEMS for suffix in ("", "s", "ed", "ing")]


@pytest.fixture(scope="module")
def segmenter():
    text = Text.from_lines([*FORMS, *["walked"] * 5, "play Marian Jo 12s"])
    return CorpusSegmenter.train(text, "morphs", 5, is_rejoined=False)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("jumped", "jump ⁀ed"),
        ("walked", "walked"),
        ("playing", "play ⁀ing"),
        ("barking", "barking"),
        ("Marians", "Marian ⁀s"),
        ("Jos", "Jos"),
        ("12s", "12s"),
        ("{jumped}", "{jumped}"),
    ],
)
def test_only_rare_words_are_cut_and_only_into_known_pieces(segmenter, word, expected):
    assert segmenter.apply(Text.from_lines([word, ""])).lines() == [expected, ""]


def test_a_new_word_may_also_go_on_whole(segmenter):
    (cuts,) = segmenter.alternatives(Text.from_lines(["playing"]).vocab, 3)
    assert cuts[0] == ("play ⁀ing", 0)
    assert "playing" in [cut.pieces for cut in cuts[1:]]


@pytest.mark.parametrize(("is_rejoined", "expected"), [(False, "Garten Haus"), (True, "Garten ⁀haus")])
def test_the_parts_of_a_sources_compound_are_free_words(is_rejoined, expected):
    text = Text.from_lines(["Garten Haus"] * 5 + ["Gartenhaus"])
    segmenter = CorpusSegmenter.train(text, "compounds", 3, is_rejoined=is_rejoined)
    assert segmenter.apply(text).lines()[-1] == expected


def test_text_with_no_words_is_not_segmented():
    assert CorpusSegmenter.train(Text.from_lines(["1 2"]), "morphs", 5, is_rejoined=True) is None


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ev ⁀ler ⁀de kal", "evlerde kal"),
        ("⁀ler ev", "ler ev"),
        ("$NAME ⁀ler 3 ⁀de ￭, ⁀de www.a.org ⁀de", "$NAME 3 ￭, www.a.org"),
        ("a ⁀ ⁀￭ b ⁀c", "a ⁀ ⁀￭ bc"),
    ],
)
def test_only_a_word_takes_an_ending(line, expected):
    assert rejoined(line) == expected


def test_each_morph_knows_its_word():
    assert as_words(["ev", "⁀ler", "3", "⁀de", "kal"]) == (["evler", "3", "kal"], [0, 0, 1, 1, 2])


def test_a_side_is_cut_if_its_vocabulary_grows_much_faster():
    rich, plain = (Text.from_lines(f"a b w{n % words}" for n in range(2000)) for words in (2000, 50))
    assert is_worth_cutting(rich, plain)
    assert not any(
        (is_worth_cutting(plain, rich), is_worth_cutting(rich, rich), is_worth_cutting(plain, plain))
    )
    assert not is_worth_cutting(rich.slice(0, 200), plain.slice(0, 200))
