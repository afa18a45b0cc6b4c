import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest
from smtflow.core.nbest_format import nbest_lines, read_nbest
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Text

WORDS = st.sampled_from(["a", "|||", "|", "<s>", "[x]", "&amp;", "&#x7c;", "LM0=", "%s", "ü", "0"])
GOOD = "0 ||| a ||| LM0= -1 TM0= 1 2 ||| -1\n"


def read(folder, content):
    path = folder / "lists"
    path.write_text(content, encoding="utf-8")
    return read_nbest(path)


def test_reads_what_moses_writes(tmp_path):
    nbest = read(
        tmp_path,
        "0 ||| a man  ||| LM0= -35.5 TM0= -1 2e-1 ||| -106.25 ||| 0-0 1-1\r\n"
        "0 |||  ||| LM0= -3 TM0= 0 0 ||| -107\n"
        "1 ||| it &apos;s ||| LM0= 1 TM0= 2 3 ||| 4\n\n",
    )
    assert nbest.candidates.lines() == ["a man", "", "it &apos;s"]
    assert nbest.offsets.tolist() == [0, 2, 3]
    assert nbest.layout == {"LM0": 1, "TM0": 2}
    np.testing.assert_allclose(nbest.features, [[-35.5, -1, 0.2], [-3, 0, 0], [1, 2, 3]])
    assert nbest.scores.tolist() == [-106.25, -107, 4]


def test_lists_are_sorted_and_ties_keep_their_order(tmp_path):
    nbest = read(tmp_path, "0 ||| c ||| ||| 1\n0 ||| b ||| ||| 2\n0 ||| a ||| ||| 2\n")
    assert nbest.candidates.lines() == ["b", "a", "c"]
    assert nbest.features.shape == (3, 0)


def test_a_sparse_feature_may_first_appear_late(tmp_path):
    nbest = read(tmp_path, GOOD * 10_001 + "1 ||| b ||| rare= 5 LM0= 7 ||| 0\n")
    assert nbest.layout == {"LM0": 1, "TM0": 2, "rare": 1}
    assert nbest.features[[0, -1]].tolist() == [[-1, 1, 2, 0], [7, 0, 0, 5]]


def test_an_empty_file_has_no_sentences(tmp_path):
    nbest = read(tmp_path, "")
    assert len(nbest) == 0
    assert list(nbest_lines(nbest)) == []


@given(st.lists(st.lists(st.lists(WORDS, max_size=4).map(" ".join), min_size=1, max_size=3), min_size=1))
def test_round_trip(tmp_path_factory, lists):
    lines = [line for candidates in lists for line in candidates]
    features = np.random.default_rng(0).normal(size=(len(lines), 3)).astype(np.float32)
    offsets, scores = offsets_of([len(candidates) for candidates in lists]), -np.arange(len(lines)) / 8
    nbest = NBest(Text.from_lines(lines), offsets, {"A%": 2, "B": 1}, features, scores)
    again = read(tmp_path_factory.mktemp("lists"), "\n".join(nbest_lines(nbest)))
    assert again.candidates.lines() == lines
    assert (again.offsets.tolist(), again.layout) == (offsets.tolist(), nbest.layout)
    np.testing.assert_allclose(again.features, features, rtol=1e-6)
    assert again.scores.tolist() == scores.tolist()


def test_numbering_can_start_anywhere(tmp_path):
    assert list(nbest_lines(read(tmp_path, GOOD), 7)) == ["7 ||| a ||| LM0= -1 TM0= 1 2 ||| -1"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("just words", "not a candidate"),
        ("0 ||| a ||| LM0= -1 TM0= 1", "not a candidate"),
        ("0 ||| a ||| b ||| LM0= -1 TM0= 1 2 ||| 0", "not a candidate"),
        ("2 ||| a ||| LM0= -1 TM0= 1 2 ||| 0", "sentence 2 stands where 1 is due"),
        ("0 ||| a ||| LM0= -1 TM0= 1 2 ||| nan", "the total is nan"),
        ("0 ||| a ||| LM0= -inf TM0= 1 2 ||| 0", "`-inf` is not a finite value"),
        ("0 ||| a ||| LM0= 1,5 TM0= 1 2 ||| 0", "`1,5` is not a finite value"),
        ("0 ||| a ||| 3 TM0= 1 2 ||| 0", "`3` is not a finite value of a named feature"),
        ("0 ||| a ||| LM0= -1 TM0= 1 ||| 0", "TM0 has 1 values, not 2"),
        ("0 ||| a ||| LM0= -1 LM0= 1 ||| 0", "LM0 stands twice"),
    ],
)
def test_faults_name_their_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"lists, line 3: .*{message}"):
        read(tmp_path, f"{GOOD}\n{line}\n")


@pytest.mark.parametrize("line", [GOOD, GOOD.replace("\n", " ||| 0-0\n")])
@pytest.mark.parametrize("count", [2, 30_000])
def test_lone_carriage_returns_are_named(tmp_path, line, count):
    with pytest.raises(InputError, match="line 1: lines end in a lone carriage return"):
        read(tmp_path, line.replace("\n", "\r") * count)
