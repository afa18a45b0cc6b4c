import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.annotated import Annotated
from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Text
from smtflow.reorder.order import permute
from smtflow.reorder.rules import OrderRules, read_rules

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "verb-final.rules"


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "own.rules"

    def read(text):
        path.write_text(text, encoding="utf-8")
        return read_rules(path)

    return read


def reordered(rules, *lines, heads=None, blocks=None):
    source = Annotated(Text.from_lines(lines), {}, None if heads is None else np.int32(heads))
    return permute(source.words, rules.orders(source, blocks=blocks).best).lines()


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "ab"]), st.sampled_from(["", "?", "*", "+"])),
        min_size=2,
        max_size=4,
    ),
    st.lists(st.text("abc", max_size=9), max_size=3),
)
def test_sequences_match_as_regular_expressions_do(rules, patterns, lines):
    numbers = [*range(2, len(patterns) + 1), 1]
    written = " ".join(f"[word={'|'.join(letters)}]{mark}" for letters, mark in patterns)
    regex = re.compile("".join(f"([{letters}]{mark})" for letters, mark in patterns))
    expected = [" ".join(regex.sub(lambda match: "".join(match.group(*numbers)), line)) for line in lines]
    rule = rules(f"sequence {written} -> {' '.join(map(str, numbers))}")
    assert reordered(rule, *map(" ".join, lines)) == expected


def test_conditions_and_storage(rules, tmp_path):
    text = '# a note\nsequence [word=*ing|un* word!=sing] [word=,|"]"|""""|"#"] -> 2 1  # another\n'
    save_model(rules(text), tmp_path / "rules")
    found = reordered(load_model(OrderRules, tmp_path / "rules"), 'going ￭, sing , undo ] ring " un #')
    assert found == ['￭, going sing , ] undo " ring # un']


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("... HEAD", "a b c d V"),
        ("HEAD ...", "V a b c d"),
        ("[word=c] HEAD", "a b c V d"),
        ("[word=d] ... HEAD [side=left] ...", "d V a b c"),
    ],
)
def test_dependents_take_their_places(rules, order, expected):
    assert reordered(rules(f"head [word=V] -> {order}"), "a b V c d", heads=[1, 2, -1, 2, 2]) == [expected]


@given(st.permutations(range(8)), st.lists(st.integers(0, 99), min_size=8, max_size=8))
def test_any_tree_gives_a_permutation(rules, words, draws):
    heads = np.empty(8, np.int32)
    heads[words] = [[-1, *words][draw % (place + 1)] for place, draw in enumerate(draws)]
    line = "0 1 2 3 4 5 6 7"
    assert reordered(rules("head [] -> HEAD"), line, heads=heads) == [line]
    assert sorted(reordered(rules("head [] -> ... HEAD"), line, heads=heads)[0].split()) == line.split()


def test_blocks_hold(rules):
    turn = rules(f"sequence {'[] ' * 6} -> 6 5 4 3 2 1")
    places = np.arange(6)
    assert reordered(turn, "a b W c d e", blocks=(places == 2, places == 4)) == ["b a W e c d"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("swap [] [] -> 2 1", "head or sequence"),
        ("sequence [] [] 2 1", "one ->"),
        ("sequence [] [] -> 2 2", "each number from 1 to 2"),
        ("sequence [tag=A [] -> 2 1", "both brackets"),
        ("sequence [pos=A] [] -> 2 1", "has no 'pos'"),
        ("sequence [NOUN] [] -> 2 1", "not a condition"),
        ("sequence [tag=A,B] [] -> 2 1", "unclear"),
        ("sequence [tag=*] [] -> 2 1", "unclear"),
        ("head [] -> [side=up] HEAD", "not a side"),
        ("# a note\rhead [] -> HEAD", "carriage return"),
        ("head [] -> []", "HEAD once"),
        ("head [] -> []+ HEAD", "Leave out the"),
        ("head [] -> ... ... HEAD", "too many"),
    ],
)
def test_a_bad_rule_is_named(rules, line, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        rules(f"\n{line}")


def test_missing_factors_are_named():
    assert read_rules(EXAMPLE).needs == {"heads", "relation", "tag"}
    with pytest.raises(InputError, match="lacks: heads, relation, tag"):
        reordered(read_rules(EXAMPLE), "a b")


def test_the_example_through_the_command(smtflow):
    rows = [
        "She PRON 3 nsubj",
        "has AUX 3 aux",
        "read VERB 0 root",
        "the DET 5 det",
        "book NOUN 3 obj",
        "of ADP 7 case",
        "Ravi PROPN 5 nmod",
        "in ADP 9 case",
        "Delhi PROPN 3 obl",
        ". PUNCT 3 punct",
    ]
    conllu = "".join(
        "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *row.split()) for n, row in enumerate(rows, 1)
    )
    done = smtflow("reorder", "apply", EXAMPLE, "--annotated", stdin=conllu)
    assert done.stdout == "She Delhi in Ravi of the book read has .\n"
