from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.combine.combination import combine
from smtflow.combine.merging import LONGEST_MERGED, Outputs
from smtflow.combine.pieces import Pieces
from smtflow.combine.votes import Votes
from smtflow.core.errors import InputError
from smtflow.core.lines import read_lines, write_lines
from smtflow.settings.combine import CombineSettings
from smtflow.settings.evaluate import EvaluateSettings

KNOWN = 60
RANDOM = np.random.default_rng(0)
TRUTH = [" ".join(f"w{word}" for word in RANDOM.permutation(500)[:12]) + "." for _ in range(80)]
LINES = st.lists(st.sampled_from("abcd"), max_size=7).map(" ".join)


def spoilt(place, wrong):
    return [
        " ".join(f"{wrong}{word}" if n == place else word for n, word in enumerate(line.split()))
        for line in TRUTH
    ]


def as_outputs(lines):
    pieces = Pieces.cut(lines, EvaluateSettings())
    rows = pieces.text.sentences
    return Outputs(pieces, rows, len(lines), np.zeros((4, len(rows.values))), np.zeros(1))


def edits_of(lines):
    outputs = as_outputs(lines)
    return outputs.pieces.lines(outputs.edited(outputs.lines.slice(0, 1))[0])


def common_length(a, b):
    if not (a and b):
        return 0
    if a[0] == b[0]:
        return 1 + common_length(a[1:], b[1:])
    return max(common_length(a[1:], b), common_length(a, b[1:]))


@given(LINES, LINES)
def test_the_edits_together_make_the_other_line_by_a_longest_common_subsequence(line, other):
    unchanged, *edited = (text.split() for text in edits_of([line, other]))
    own, others = line.split(), other.split()
    assert unchanged == own
    assert sum(len(words) - len(own) for words in edited) == len(others) - len(own)
    assert sum(len(own) - common_length(own, words) for words in edited) <= len(own) - common_length(
        own, others
    )
    neighbours = {*pairwise(["", *own, ""]), *pairwise(["", *others, ""])}
    assert all(neighbours.issuperset(pairwise(["", *words, ""])) for words in edited)


def test_an_edit_brings_its_spacing():
    assert edits_of(["He left (+early), -so sad.", "She left early, -so sad"])[1:] == [
        "She left (+early), -so sad.",
        "He left early), -so sad.",
        "He left (+early, -so sad.",
        "He left (+early), -so sad",
    ]


@given(st.lists(LINES, min_size=3, max_size=3))
def test_votes_are_clipped_counts(lines):
    votes = Votes.count(as_outputs(lines).lines, systems=2, references=1)
    first, second, reference = (Counter(pairwise(line.split())) for line in lines)
    bigrams = votes.orders[1]
    assert bigrams.columns[:, :2].sum(axis=0).tolist() == [first.total(), second.total()]
    assert (bigrams.shares == 1).sum() == (first & second).total()
    assert bigrams.is_right.sum() == ((first | second) & reference).total()


def test_without_references_the_line_of_the_majority_comes_out_as_written():
    found = combine([["x y z", ""], ["a  b\tc ", ""], ["a b c", ""]])
    assert (found.lines, found.writers, found.weights) == (["a  b\tc ", ""], [[1], [0, 1, 2]], {})
    assert combine([[], []]).lines == []


def test_a_right_system_learns_to_outvote_two_wrong_ones():
    outputs = [spoilt(3, "x"), spoilt(3, "x"), [f"{line}  " for line in TRUTH]]
    found = combine(outputs, [TRUTH[:KNOWN]])
    assert combine(outputs).lines == outputs[0]
    assert found.lines == outputs[2]
    assert np.argmax(found.vote_weights) == 2


def test_merging_finds_a_line_that_no_system_wrote_at_any_thread_count():
    outputs = [spoilt(1, "x"), spoilt(5, "y"), spoilt(9, "z")]
    found = combine(outputs, [TRUTH[:KNOWN]], threads=1)
    assert (found.lines, found.merged) == (TRUTH, len(TRUTH))
    assert combine(outputs, [TRUTH[:KNOWN]], threads=3) == found
    assert combine(outputs, [TRUTH[:KNOWN]], settings=CombineSettings(merge=False)).merged == 0


def test_empty_long_and_odd_lines_come_through():
    odd = ["", "||| <s> NULL &amp;", "今天 ", " ".join(f"w{n}" for n in range(4 * LONGEST_MERGED))]
    outputs = [TRUTH[:10] + odd] * 2
    assert combine(outputs, [TRUTH[:10]]).lines == outputs[0]
    assert combine([[""] * 12] * 2, [TRUTH[:10]] * 2).lines == [""] * 12
    assert combine([["a"] * 12] * 2, [["a"] * 12]).lines == ["a"] * 12


@pytest.mark.parametrize(
    ("outputs", "references", "message"),
    [
        ([TRUTH], (), "two or more"),
        ([TRUTH, TRUTH[1:]], (), "system 2 has 79 lines"),
        ([TRUTH, TRUTH], [TRUTH * 2], "reference has 160 lines"),
        ([TRUTH, TRUTH], [TRUTH[:3]], "at least 10"),
        ([TRUTH, TRUTH], TRUTH, "list of lists"),
    ],
)
def test_wrong_shapes_are_errors(outputs, references, message):
    with pytest.raises(InputError, match=message):
        combine(outputs, references)


def unigram_arpa(lines):
    words = sorted({word for line in lines for word in line.replace(".", " .").split()})
    entries = ["-9\t<unk>", "-99\t<s>", "-1\t</s>", *(f"-3\t{word}" for word in words)]
    return ["\\data\\", f"ngram 1={len(entries)}", "", "\\1-grams:", *entries, "", "\\end\\"]


@pytest.mark.parametrize(("option", "model"), [("--lm-text", TRUTH), ("--lm", unigram_arpa(TRUTH))])
def test_command_lets_a_language_model_decide_between_equals(smtflow, tmp_path, option, model):
    wrong = spoilt(4, "x")
    files = {
        name: [(TRUTH, wrong)[(row + n) % 2][row] for row in range(len(TRUTH))] for n, name in enumerate("ab")
    }
    for name, lines in (files | {"known": [*TRUTH[:KNOWN], ""], "model": model}).items():
        write_lines(tmp_path / name, lines)
    smtflow("combine", "a", "b", "-o", "out", "--reference", "known", option, "model", cwd=tmp_path)
    assert read_lines(tmp_path / "out") == TRUTH
    refusal = smtflow("combine", "a", "b", option, "model", cwd=tmp_path, fails=True)
    assert "Give --reference" in refusal.stderr
