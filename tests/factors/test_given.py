import numpy as np
from hypothesis import given as for_all
from hypothesis import strategies as st

from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.core.text import Text
from smtflow.factors.given import Given
from smtflow.text.tokenizer import tokenize


def annotation(words, tags, heads=None):
    heads = None if heads is None else np.array(heads, np.int32)
    return Given(Annotated(Text.from_lines(words), {"tag": Text.from_lines(tags)}, heads))


GIVEN = annotation(
    ["I can not go .", "Stop ! Dr. Işık said so", "Yes"],
    ["P V N V2 .", "V ! T N V A", "I"],
    [3, 3, 3, -1, 3, 4, 0, 3, 4, -1, 4, -1],
)


def looked_up(*lines):
    text, _ = GIVEN.lookup(Text.from_lines(lines), ["tag", "lemma"])
    return text.factors["tag"].lines(), text.heads.tolist()


def test_tokens_case_and_marks_may_differ():
    assert looked_up("i cannot go ￭.") == (["P V V2 ."], [2, 2, -1, 2])
    assert looked_up("STOP ￭! Dr ￭. ▁ ışı ￭k said so") == (
        ["V ! T T _ N N V A"],
        [7, 0, 5, 5, -1, 7, 7, -1, 7],
    )


def test_a_line_may_be_several_sentences_or_part_of_one():
    assert looked_up("I cannot go . Stop !") == (["P V V2 . V !"], [2, 2, -1, 2, -1, 4])
    assert looked_up("Dr. Işık said so", "yes") == (["T N V A", "I"], [1, 2, -1, 2, -1])


def test_other_lines_are_not_covered():
    lines = ["I can", "said so", "", "Yes we can", "Yes"]
    assert looked_up(*lines)[0] == ["_ _", "_ _", "", "_ _ _", "I"]
    assert GIVEN.covered(Text.from_lines(lines)) == 1
    assert Given.read([]).covered(Text.from_lines(lines)) == GIVEN.covered(Text.from_lines([])) == 0


def test_reserved_marks_and_unspaced_scripts():
    given = annotation(["猫 です ￭ a▁b"], ["N V S X"])
    tags = given.lookup(tokenize(["猫です￭a b"]), ["tag"])[0].factors["tag"].lines()[0].split()
    assert (tags[:3], tags[-2:]) == (["N", "V", "V"], ["X", "X"])


def test_lines_that_open_alike_are_told_apart():
    opening = "word " * 100
    given = annotation([f"{opening}{n} . end" for n in range(20)], [f"t{n} " * 103 for n in range(20)])
    text, _ = given.lookup(Text.from_lines([f"{opening}17 ."]), ["tag"])
    assert text.factors["tag"].lines()[0].split() == ["t17"] * 102


@for_all(st.permutations(range(6)), st.sets(st.integers(1, 11)), st.randoms())
def test_any_cuts_leave_a_forest(order, cuts, random):
    heads = [NO_HEAD] * 6
    for place, word in enumerate(order[1:], 1):
        heads[word] = random.choice(order[:place])
    line = "".join(" " * (place in cuts) + letter for place, letter in enumerate("abcdefghijkl"))
    mapped = annotation(["ab cd ef gh ij kl"], ["x " * 6], heads).lookup(Text.from_lines([line]), [])[0].heads
    words = np.arange(len(mapped))
    for _ in mapped:
        words = mapped[words][mapped[words] != NO_HEAD]
    assert not len(words)
