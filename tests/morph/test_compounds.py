from math import log

import pytest

from smtflow.morph.compounds import train_compound_splitter

PARTS = dict.fromkeys(["Arbeit", "Platz", "Zeit", "Haus", "Garten", "Markt", "Blume", "Stadt"], 50)
COMPOUNDS = "Arbeitsplatz Arbeitszeit Arbeitsmarkt Gartenhaus Marktplatz Stadthaus Stadtgarten Blumenmarkt"


@pytest.fixture(scope="module")
def splitter():
    return train_compound_splitter(PARTS | dict.fromkeys(COMPOUNDS.split(), 2) | {"Hauszeit": 99})


def test_links_are_learnt_from_more_than_one_word(splitter):
    assert splitter.links == {"": 1, "s": 3 / 4}


def test_splits_score_their_mean_log_count(splitter):
    assert splitter.segment(["Arbeitsmarktplatz"], 9)[0] == [
        (("Arbeits", "markt", "platz"), pytest.approx(log(50) + log(3 / 4) / 3)),
        (("Arbeitsmarkt", "platz"), pytest.approx(log(2 * 50) / 2)),
        (("Arbeits", "marktplatz"), pytest.approx(log(50 * 2 * 3 / 4) / 2)),
        (("Arbeitsmarktplatz",), pytest.approx(log(0.1))),
    ]


@pytest.mark.parametrize("word", ["Hauszeit", "Gartenzaun", "Stadtarbeits", "ab", "", "Haus" * 20])
def test_frequent_words_and_those_with_unknown_parts_stay_whole(splitter, word):
    assert splitter.segment([word])[0][0].morphs == (word,)


def test_links_can_be_dropped(splitter):
    assert splitter.without_links(("Arbeits", "haus", "platz")) == ("Arbeit", "haus", "platz")
