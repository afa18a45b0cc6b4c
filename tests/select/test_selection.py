import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Bitext, Text
from smtflow.select.baselines import tfidf_ranking
from smtflow.select.coverage import ngram_coverage
from smtflow.select.index import SelectionIndex, select_for_each
from smtflow.select.search import search_decay
from smtflow.select.selection import select_rows
from smtflow.settings.select import DecaySettings, SelectOptions, SelectSettings

METHODS = ("fda", "per-sentence", "active", "tfidf", "random")
sentences = st.lists(st.sampled_from(["a", "b", "c", "d", "|||", "<s>"]), max_size=7).map(" ".join)
texts = st.lists(sentences, min_size=1, max_size=15).filter(any)
parameters = st.fixed_dictionaries(
    {
        "order": st.integers(1, 4),
        "idf_exponent": st.sampled_from([0, 1, 2.5]),
        "ngram_length_exponent": st.sampled_from([-1, 0, 1.5]),
        "decay_factor": st.sampled_from([0.3, 1]),
        "decay_exponent": st.sampled_from([0, 1.5]),
        "sentence_length_exponent": st.sampled_from([0, 0.9]),
    }
)


def ngrams(lines, lengths):
    rows = [line.split() for line in lines]
    return {tuple(row[at : at + n]) for row in rows for n in lengths for at in range(len(row) - n + 1)}


def assert_greedy(rows, pool, text, settings, is_open):
    """By the formula, each row is the best of those that `is_open(row, rows taken so far)` allows."""
    lengths = range(1, settings.order + 1)
    held = [ngrams([line], lengths) & ngrams(text, lengths) for line in pool]
    in_pool, words = Counter(ngram for each in held for ngram in each), len(" ".join(pool).split())
    taken = Counter()

    def score(row):
        values = (
            math.log(words / in_pool[ngram]) ** settings.idf_exponent
            * len(ngram) ** settings.ngram_length_exponent
            * (1 + taken[ngram]) ** -settings.decay_exponent
            * settings.decay_factor ** taken[ngram]
            for ngram in held[row]
        )
        return sum(values) / len(pool[row].split()) ** settings.sentence_length_exponent

    for step, row in enumerate([*rows, None]):
        others = [
            other for other in range(len(pool)) if other not in rows[:step] and is_open(other, rows[:step])
        ]
        if row is None:
            assert not others
        else:
            assert row in others
            assert score(row) == pytest.approx(max(map(score, others)), rel=1e-6)
            taken.update(held[row])


@given(texts, texts, parameters, st.integers(7, 60), st.sampled_from(["fda", "active"]))
def test_the_lazy_queue_takes_the_best_row_that_fits(pool, text, values, words, method):
    settings = SelectSettings(method=method, words=words, **values)
    rows = select_rows(Text.from_lines(pool), Text.from_lines(text), settings).tolist()
    lengths = [len(line.split()) for line in pool]

    def fits(row, before):
        return 0 < lengths[row] <= words - sum(lengths[each] for each in before)

    assert_greedy(rows, pool, text if method == "fda" else pool, settings, fits)


@given(texts, texts, parameters)
def test_each_sentence_gets_its_own_best_rows(pool, text, values):
    settings = DecaySettings(**values)
    index, left_out = SelectionIndex.build(Text.from_lines(pool), settings), np.zeros(len(text), np.int64)
    for line, rows in zip(
        text, select_for_each(index, Text.from_lines(text), 4, left_out).tolist(), strict=True
    ):

        def is_open(row, before, line=line):
            return row != 0 and len(before) < 4 and set(line.split()) & set(pool[row].split())

        assert_greedy(rows, pool, [line], settings, is_open)


def test_a_stored_index_lists_the_shortest_rows_of_each_ngram(tmp_path):
    pool = Text.from_lines(["the old red door", "the cat", "the old cat", "the", "a very old rare bird"])
    save_model(SelectionIndex.build(pool, rows_per_ngram=2), tmp_path / "index")
    lists = select_for_each(
        load_model(SelectionIndex, tmp_path / "index"), Text.from_lines(["the bird", "", "x"]), 9
    )
    assert [sorted(rows) for rows in lists.tolist()] == [[1, 3, 4], [], []]


def test_sentences_take_turns():
    pool, text = Text.from_lines(["x y", "a b", "a b", "c z", "a z"]), Text.from_lines(["a b", "c d"])
    assert select_rows(pool, text, SelectSettings(method="per-sentence")).tolist() == [1, 3, 2, 4, 0]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_fills_the_same_budget_at_any_thread_count(method):
    random = np.random.default_rng(0)
    lines = [" ".join(map(str, random.zipf(1.5, random.integers(6)))) for _ in range(21_000)]
    pool, text, settings = (
        Text.from_lines(lines),
        Text.from_lines(lines[:9]),
        SelectSettings(method=method, share=0.1),
    )
    rows = select_rows(pool, text, settings, threads=1)
    assert pool.sentences.lengths[rows].sum() == round(0.1 * len(pool.sentences.values))
    assert len(set(rows)) == len(rows)
    assert rows.tolist() == select_rows(pool, text, settings, threads=3).tolist()


@given(texts, texts)
def test_tfidf_ranks_by_cosine(pool, text):
    words = sorted(set(" ".join(pool).split()))
    counts = np.array([[line.split().count(word) for word in words] for line in [*pool, " ".join(text)]])
    *vectors, query = counts * np.log(len(pool) / (counts[:-1] > 0).sum(axis=0))
    cosines = np.array([vector @ query / (np.linalg.norm(vector) or 1) for vector in vectors])
    ranking = tfidf_ranking(Text.from_lines(pool), Text.from_lines(text))
    assert cosines[ranking] == pytest.approx(sorted(cosines, reverse=True))


@given(st.lists(sentences, max_size=5), texts)
def test_coverage_counts_types(selected, text):
    wanted = [ngrams(text, [n]) for n in (1, 2, 3)]
    expected = [len(each & ngrams(selected, (1, 2, 3))) / max(len(each), 1) for each in wanted]
    assert ngram_coverage(Text.from_lines(selected), Text.from_lines(text), 3) == expected


def test_the_search_finds_the_decay_that_stops_repeats():
    pool = Bitext.from_lines(["a b", "a b", "c z", "c z"], ["A B", "A B", "C Z", "C Z"])
    dev, start = (
        Bitext.from_lines(["a b c"], ["A B C Z"]),
        SelectSettings(words=4, decay_factor=0.5, decay_exponent=0),
    )
    assert select_rows(pool.source, dev.source, start).tolist() == [0, 1]
    assert select_rows(pool.source, dev.source, search_decay(pool, dev, 4, start)).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("pool", "text", "message"),
    [
        ([], ["a"], "pool has no words"),
        (["a"], [""], "has none"),
        (["a b c"], ["a"], "shortest sentence has 3"),
    ],
)
def test_nothing_to_select_is_an_error(pool, text, message):
    with pytest.raises(InputError, match=message):
        select_rows(Text.from_lines(pool), Text.from_lines(text), SelectSettings(words=2))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({}, "needs a budget"),
        ({"words": 5, "share": 0.5}, "two budgets"),
        ({"words": 5, "method": "random", "order": 2}, "`order` is a parameter"),
        ({"words": 5, "method": "active", "search": True}, "is for the method fda"),
    ],
)
def test_no_setting_is_ignored(values, message):
    with pytest.raises(ValueError, match=message):
        SelectOptions(**values)
