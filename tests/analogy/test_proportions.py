from functools import cache
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.analogy.proportions import check, solve
from smtflow.core.errors import InputError
from smtflow.settings.analogy import SolveSettings


@cache
def enumerated(x, y, z):
    """Each solution's fewest pieces, by trying every first piece."""
    best = {} if x or y or z else {"": 0}
    for i, j, k in product(range(len(x) + 1), range(len(y) + 1), range(len(z) + 1)):
        heads = [z[:k]] * (x[:i] == y[:j]) + [y[:j]] * (x[:i] == z[:k])
        for head in heads if i + j + k else ():
            for tail, pieces in enumerated(x[i:], y[j:], z[k:]).items():
                best[head + tail] = min(pieces + 1, best.get(head + tail, 99))
    return best


def ranked(x, y, z):
    solutions = [(text, max(pieces, 1)) for text, pieces in enumerated(x, y, z).items()]
    return sorted(solutions, key=lambda solution: solution[::-1])


def strings(longest):
    return ["".join(letters) for size in range(longest + 1) for letters in product("ab", repeat=size)]


def test_every_small_equation_against_enumeration():
    for x, y, z in product(strings(3), repeat=3):
        assert solve(x, y, z, SolveSettings(solutions=100)) == ranked(x, y, z)


def test_every_small_proportion_against_enumeration():
    for x, y, z, t in product(strings(2), strings(2), strings(2), strings(3)):
        assert check(x, y, z, t) == dict(ranked(x, y, z)).get(t)


@given(st.text("abç", max_size=4), st.text("abç", max_size=5), st.text("abç", max_size=5), st.integers(1, 30))
def test_the_best_solutions_over_letters_and_words(x, y, z, count):
    expected = ranked(x, y, z)[:count]
    assert solve(x, y, z, SolveSettings(solutions=count)) == expected
    over_words = solve(*map(" ".join, (x, y, z)), SolveSettings(unit="words", solutions=count))
    assert over_words == [(" ".join(text), pieces) for text, pieces in expected]
    assert [check(x, y, z, text) for text, _ in expected] == [pieces for _, pieces in expected]


@pytest.mark.parametrize(
    ("terms", "best"),
    [
        (("walk", "walked", "talk"), ("talked", 2)),
        (("reader", "unreadable", "doer"), ("undoable", 3)),
        (("sing", "sang", "ring"), ("rang", 2)),
        (("a" * 199, "a" * 199 + "b", "c" + "a" * 199), ("c" + "a" * 199 + "b", 2)),
    ],
)
def test_the_first_solution(terms, best):
    assert solve(*terms, SolveSettings(solutions=1)) == [best]


def test_equal_counts_are_not_enough():
    assert check("a", "a", "bc", "cb") is None


@pytest.mark.parametrize(("term", "cause"), [("a" * 201, "201 letters"), ("\udce9", "not UTF-8")])
def test_bad_terms(term, cause):
    with pytest.raises(InputError, match=cause):
        solve("a", "b", term)
