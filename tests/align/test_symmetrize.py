from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.align.error_rate import GoldLinks, alignment_error_rate
from smtflow.align.symmetrize import symmetrize
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.settings.align import Heuristic, SymmetrizeSettings

LINKS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12)


def slow_symmetrize(forward, reverse, method):
    kept, union = set(forward) & set(reverse), sorted({*forward, *reverse})
    if method in ("intersection", "union"):
        return sorted(kept) if method == "intersection" else union

    def free_words(i, j):
        return all(i != a for a, _ in kept) + all(j != b for _, b in kept)

    before = None
    while before != kept:
        before = set(kept)
        for i, j in union:
            reach = 2 if "diag" in method else 1
            if free_words(i, j) and any((i - a) ** 2 + (j - b) ** 2 <= reach for a, b in kept):
                kept.add((i, j))
    for link in sorted(forward) + sorted(reverse):
        if "final" in method and free_words(*link) >= (2 if method.endswith("and") else 1):
            kept.add(link)
    return sorted(kept)


@pytest.mark.parametrize("method", get_args(Heuristic))
@given(st.lists(st.tuples(LINKS, LINKS), max_size=4))
def test_equals_the_definition(method, pairs):
    forward, reverse = Links.from_pairs(f for f, _ in pairs), Links.from_pairs(r for _, r in pairs)
    merged = symmetrize(forward, reverse, SymmetrizeSettings(method=method))
    assert merged.tolist() == [list(map(list, slow_symmetrize(*pair, method))) for pair in pairs]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("intersection", "0-0"),
        ("grow", "0-0 0-1"),
        ("grow-diag", "0-0 0-1 1-2"),
        ("grow-diag-final-and", "0-0 0-1 1-2 4-4"),
        ("grow-diag-final", "0-0 0-1 1-2 4-4 6-0"),
        ("union", "0-0 0-1 1-2 4-0 4-4 6-0"),
    ],
)
def test_a_worked_example_over_several_chunks(method, expected):
    forward, reverse = (Links.from_lines([line, ""] * 3000) for line in ("0-0 0-1 1-2 4-4", "0-0 4-0 6-0"))
    assert symmetrize(forward, reverse, SymmetrizeSettings(method=method)).lines() == [expected, ""] * 3000


def test_bad_links_are_refused():
    one = Links.from_pairs([[(0, 0)]])
    with pytest.raises(InputError, match="1 sentences but reverse links for 2"):
        symmetrize(one, Links.from_pairs([[], []]), SymmetrizeSettings())
    with pytest.raises(InputError, match="reverse links, line 1: the link -1-0"):
        symmetrize(one, Links.from_pairs([[(-1, 0)]]), SymmetrizeSettings())


def test_error_rate():
    gold = GoldLinks.from_lines(["0-0 1?1 2-2", "0-1"])
    links = Links.from_lines(["0-0 1-1 1-2", "0-1", "5-5"])
    assert alignment_error_rate(links, gold) == pytest.approx(100 * (1 - (2 + 3) / (4 + 3)))
    with pytest.raises(InputError, match="links for only 1"):
        alignment_error_rate(links.slice(0, 1), gold)
