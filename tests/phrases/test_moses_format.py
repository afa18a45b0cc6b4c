import gzip

import numpy as np
import pytest

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.text import Bitext
from smtflow.phrases import moses_fields, moses_lines
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.moses_format import read_phrase_table, write_phrase_table

TABLE = """\
das Haus ||| the home ||| 0.5 0.25 0.125 1e-05 ||| 0-0 1-1 ||| 2 8 1 ||| |||
klein ||| small ||| 1 1 1 0 ||| 0-0 ||| 3 3 3 ||| ||| {{Tree [A b]}}
das Haus ||| house ||| 1 0.5 0.875 0.5 ||| 1-0 ||| 7 8 7 ||| |||
"""
REORDERING = """\
klein ||| tiny ||| 0.1 0.1 0.8 0.1 0.1 0.8
das Haus ||| the home ||| 0.6 0.2 0.2 0.5 0.25 0.25
klein ||| house ||| 0.1 0.1 0.8 0.1 0.1 0.8
"""


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(moses_fields, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(moses_lines, "_CHUNK_ENTRIES", 2)


@pytest.fixture
def file(tmp_path):
    def write(content, name="table"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def phrases(table):
    return table.source_vocab.decode(table.sources.rows), table.target_vocab.decode(table.targets)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (TABLE, "table"),
        (gzip.compress(TABLE.encode()), "table.gz"),
        ("\ufeff" + TABLE.replace("\n", "\r\n\r\n").replace(" ", " \t").rstrip(), "table"),
    ],
    ids=["plain", "compressed", "untidy"],
)
def test_entries_are_grouped_and_likeliest_first(file, content, name):
    table = read_phrase_table(file(content, name), file(REORDERING, "reordering"))
    assert phrases(table) == (["das Haus", "klein"], ["house", "the home", "small"])
    assert (table.entry_offsets.tolist(), table.longest_source) == ([0, 2, 3], 2)
    assert table.scores[1] == pytest.approx(np.log([0.5, 0.25, 0.125, 1e-5]))
    assert table.scores[2].tolist() == [0, 0, 0, -100]
    assert table.links.tolist() == [[[1, 0]], [[0, 0], [1, 1]], [[0, 0]]]
    assert table.counts.tolist() == [[7, 8, 7], [2, 8, 1], [3, 3, 3]]
    assert table.reordering[1] == pytest.approx(np.log([0.6, 0.2, 0.2, 0.5, 0.25, 0.25]))
    assert not table.reordering[[0, 2]].any()


@pytest.mark.parametrize("scores", ["0.5", "0.5 1 0.25 1 2.718"])
def test_any_number_of_scores_without_links_or_counts(file, tmp_path, scores):
    table = read_phrase_table(file(f"a ||| x ||| {scores}\nb ||| ||| {scores} ||| ||| 1 1\n"))
    assert table.scores[1] == pytest.approx(np.log(np.array(scores.split(), float)))
    assert (table.counts, table.reordering, table.links.tolist()) == (None, None, [[], []])
    write_phrase_table(table, tmp_path / "copy")
    assert (tmp_path / "copy").read_text() == f"a ||| x ||| {scores} |||\nb ||| ||| {scores} |||\n"
    with pytest.raises(InputError, match="no reordering scores"):
        write_phrase_table(table, tmp_path / "copy", tmp_path / "reordering")


def test_an_empty_table(file, tmp_path):
    table = read_phrase_table(file("\n"), file("", "reordering"))
    assert (table.scores.shape, table.reordering.shape, len(table.sources)) == ((0, 4), (0, 6), 0)
    write_phrase_table(table, tmp_path / "copy")
    assert (tmp_path / "copy").read_text() == ""


def test_spellings_are_normalised(file):
    table = read_phrase_table(file("Tu\u0308r ||| door ||| 0.5\nTür ||| gate ||| 0.25\n"))
    assert phrases(table) == (["Tür"], ["door", "gate"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"a b c", "scores are missing"),
        (b"||| x ||| 1 1 1 1", "source phrase"),
        (b"a ||| x ||| 1 1 1", "does not have 4 scores"),
        (b"a ||| x ||| 1 1 one 1", "'one' is not a score"),
        (b"a ||| x ||| 1 1 -2.3 1", "'-2.3' is not a score"),
        (b"a ||| x ||| 1 1 inf 1", "'inf' is not a score"),
        (b"a ||| x ||| 1 1 1 1 ||| 0:0", "'0:0' is not a link"),
        (b"a ||| x ||| 1 1 1 1 ||| 0-0 0-1", "'0-1' points outside"),
        (b"a ||| x ||| 1 1 1 1 ||| 0-0 ||| 1 1 many", "'many' is not a count"),
        (b"T\xfcr ||| x ||| 1 1 1 1", "not UTF-8"),
        pytest.param(b"a " * 600_000, "over the limit", id="long"),
    ],
)
def test_a_bad_line_is_named(file, line, message):
    with pytest.raises(InputError, match=f"table, line 5: .*{message}"):
        read_phrase_table(file(TABLE.encode() + b"\n" + line))


def test_reordering_needs_six_scores(file):
    with pytest.raises(InputError, match=r"reordering, line 1: .*does not have 6 scores"):
        read_phrase_table(file(TABLE), file("klein ||| small ||| 0.6 0.2 0.2\n", "reordering"))


def test_awkward_words_survive_a_round_trip(tmp_path):
    words = ["||| <s> NULL &amp; [x] a|b &#x7c; घर", "||| घर"]
    links = Links.from_pairs([[(i, i) for i in range(8)], [(0, 1), (1, 0)]])
    table = extract_phrases(Bitext.from_lines(words, words), links)
    paths = tmp_path / "table.gz", tmp_path / "reordering.xz"
    write_phrase_table(table, *paths)
    copy = read_phrase_table(*paths)
    assert phrases(copy) == phrases(table)
    assert copy.links.tolist() == table.links.tolist()
    for name in ("entry_offsets", "scores", "reordering", "counts"):
        assert getattr(copy, name) == pytest.approx(getattr(table, name), abs=1e-5)


def test_the_two_tables_need_two_files(file, tmp_path):
    table = read_phrase_table(file(TABLE), file(REORDERING, "reordering"))
    with pytest.raises(InputError, match="its own file"):
        write_phrase_table(table, tmp_path / "copy", tmp_path / "copy")
    assert not (tmp_path / "copy").exists()
