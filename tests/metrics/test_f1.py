import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.text import Text
from smtflow.decode.offers import offered_ngrams
from smtflow.metrics.f1 import F1Scores, NgramF1, ngram_set, offer_statistics
from smtflow.phrases.moses_format import read_phrase_table
from smtflow.settings.f1 import F1Settings, OfferSettings

LINES = st.lists(st.sampled_from("abc"), max_size=7).map(" ".join)


def counts(line, order):
    words = line.split()
    return Counter(tuple(words[i : i + n]) for n in range(1, order + 1) for i in range(len(words) - n + 1))


def slow_statistics(line, references, order):
    own = counts(line, order)
    others = [counts(reference, order) for reference in references]
    rows = [[own.total(), other.total(), (own & other).total()] for other in others]
    return max(rows, key=lambda row: 200 * row[2] / max(row[0] + row[1], 1))


@given(
    st.lists(st.tuples(st.lists(LINES, min_size=1, max_size=3), LINES, LINES), min_size=1), st.integers(1, 4)
)
def test_statistics_are_the_clipped_counts_against_the_best_reference(sentences, order):
    lists, *references = zip(*sentences, strict=True)
    offsets = np.cumsum([0, *map(len, lists)])
    lines = [line for lines in lists for line in lines]
    expected = [slow_statistics(line, own, order) for lines, *own in sentences for line in lines]
    assert NgramF1(F1Settings(order=order)).statistics(lines, offsets, references).tolist() == expected


def test_a_translation_is_split_into_the_tokens_of_bleu():
    scores = NgramF1(F1Settings(order=2))(["A cat."], [["A black cat."]])
    assert scores == pytest.approx(F1Scores(100 * 8 / 12, 80, 100 * 4 / 7))


def test_an_offer_is_held_against_the_distinct_ngrams_of_the_best_reference():
    offers = [ngram_set("a b", 2) | {"c"}, set()]
    assert offer_statistics(offers, [["x", "y"], ["a b a b", ""]], 2).tolist() == [[4, 4, 3], [0, 1, 0]]


def test_a_table_is_scored_by_the_likeliest_translations_that_it_offers(smtflow, tmp_path):
    entries = [("das", "the", 0.6), ("das", "that", 0.4), ("das haus", "the house", 1), ("boot", "boat", 1)]
    (tmp_path / "table").write_text("".join(f"{s} ||| {t} ||| 1 1 {p} 1\n" for s, t, p in entries))
    (tmp_path / "source").write_text("das haus\n\nneu\n")
    (tmp_path / "reference").write_text("that house\n\nnew\n")
    command = ("score", "source", "reference", "--table", "table", "--table-limit", 2, "--json")
    found = json.loads(smtflow(*command, cwd=tmp_path).stdout)
    assert found == {"f1": 50, "f1_precision": 50, "f1_recall": 50, "f1_order": 4}
    first = offered_ngrams(
        read_phrase_table(tmp_path / "table"), Text.from_lines(["das"]), OfferSettings(table_limit=1)
    )
    assert list(first) == [{"the"}]
