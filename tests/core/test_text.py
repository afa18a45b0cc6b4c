import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.escaping import escape, unescape
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Bitext, Text

WORDS = st.sampled_from(["a", "b", "ab", "é", "語", "<s>", "|||", "NULL"])
LINES = st.lists(st.lists(WORDS, max_size=6).map(" ".join), max_size=8)


@given(LINES)
def test_words_are_numbered_as_a_dict_would_number_them(lines):
    ids = {}
    expected = [[ids.setdefault(word, len(ids)) for word in line.split()] for line in lines]
    text = Text.from_lines(lines)
    assert (text.sentences.tolist(), text.vocab.words, text.lines()) == (expected, list(ids), lines)


@given(LINES, LINES)
def test_texts_join_and_translate_between_vocabularies(first, second):
    one, other = Text.from_lines(first), Text.from_lines(second)
    assert Text.concatenate([one, other]).lines() == first + second
    known = {word: number for number, word in enumerate(one.vocab.words)}
    expected = [[known.get(word, ABSENT) for word in line.split()] for line in second]
    assert other.in_vocab(one.vocab).tolist() == one.vocab.encode(second).tolist() == expected


def test_a_word_can_become_none_or_several():
    text = Text.from_lines(["a b c", "b", ""]).map_words({"a": "x y", "b": "", "c": "x"}.get)
    assert text.lines() == ["x y x", "", ""]


def test_a_set_keeps_its_numbers_as_it_grows():
    values = np.random.default_rng(0).integers(0, 9, 400_000, dtype=np.int32)
    starts = np.arange(len(values) - 6)
    found, ids = SequenceSet.from_spans(values, starts, starts + 6)
    numbers = {}
    assert ids.tolist() == [numbers.setdefault(values[s : s + 6].tobytes(), len(numbers)) for s in starts]
    assert np.array_equal(found.find(values, starts, starts + 6), ids)


def test_rows_are_taken_and_sliced():
    rows = Ragged.from_rows([[1, 2], [], [3], [4, 5, 6]])
    assert rows.take(np.array([3, 1, 0])).tolist() == [[4, 5, 6], [], [1, 2]]
    assert rows.slice(1, 3).tolist() == [[], [3]]


def test_unequal_sides_are_refused():
    with pytest.raises(InputError, match=r"2 sentences .* has 1"):
        Bitext.from_lines(["a", "b"], ["a"])


@given(st.lists(st.sampled_from(["|", "&", "#x7c;", "#x26;", "<s>", "</s>", "<unk>", "[", "]", " ", "a"])))
def test_escaping_hides_all_syntax_and_is_undone(pieces):
    words = "".join(pieces)
    assert unescape(escape(words)) == words
    assert "|" not in escape(words)
    assert not {"<s>", "</s>", "<unk>"} & set(escape(words).split())


def test_what_moses_escaped_is_left_alone():
    assert escape("&apos;s &#124; &amp;") == "&apos;s &#124; &amp;"


def test_links_round_trip_and_name_a_bad_line():
    assert Links.from_lines(["0-0 12-3", "", "1-1"]).lines() == ["0-0 12-3", "", "1-1"]
    with pytest.raises(InputError, match="file, line 3: '1:1' is not a link"):
        Links.from_lines(["0-0", "", "0-0 1:1"], "file")
