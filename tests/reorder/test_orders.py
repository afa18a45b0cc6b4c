from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.reorder.crossings import OrderMeasures, measure_order
from smtflow.reorder.order import find_units, permute, permute_links
from smtflow.reorder.search import best_orders


def test_text_and_links_move_together():
    positions = Ragged.from_rows([[2, 0, 1], [], [1, 0]])
    assert permute(Text.from_lines(["a b c", "", "d e"]), positions).lines() == ["c a b", "", "e d"]
    links = Links.from_lines(["0-1 2-3 2-0", "", "0-1 1-0"])
    assert permute_links(links, positions).lines() == ["0-0 0-3 1-1", "", "0-0 1-1"]
    with pytest.raises(InputError, match="line 3: the link 2-0"):
        permute_links(Links.from_lines(["", "", "2-0"]), positions)
    with pytest.raises(InputError, match="do not fit"):
        permute(Text.from_lines(["a b", "c", "d e"]), positions)


def test_measures():
    links = Links.from_lines(["0-0 1-2 2-1", "", "0-0 0-1 1-1"])
    assert measure_order(links) == OrderMeasures(1 / 4, 1 / 3, (1 / 3 + 1) / 2, 2 / 3)
    assert measure_order(Links.from_lines([])) == OrderMeasures(0, 0, 1, 0)
    targets = np.random.default_rng(0).permutation(30)
    tau = measure_order(Links.from_pairs([list(enumerate(targets))])).kendall_tau
    assert tau == pytest.approx(kendalltau(range(30), targets).statistic)


def fewest_swaps(order, span):
    """Infinite if nested swaps no wider than `span` cannot make the order."""
    costs = [np.inf if len(order) > 1 else 0]
    for cut in range(1, len(order)):
        left, right = order[:cut], order[cut:]
        swaps = min(left) > max(right) and len(order) <= span
        if swaps or max(left) < min(right):
            costs.append(fewest_swaps(left, span) + fewest_swaps(right, span) + swaps)
    return min(costs)


def keeps_blocks(order, walls, glued):
    return all(
        order.index(word) == order.index(word - 1) + 1 for word in order if word and glued[word]
    ) and not any(
        first > second and (walls[first] or walls[second]) for first, second in combinations(order, 2)
    )


@given(
    st.lists(st.integers(0, 5), max_size=3),
    st.integers(1, 30),
    st.integers(2, 6),
    st.booleans(),
    st.integers(0, 99),
)
def test_search_finds_the_k_best_of_all_orders(lengths, k, span, blocked, seed):
    random, span = np.random.default_rng(seed), 6 if blocked else span
    sentences = Ragged.from_rows([range(length) for length in lengths])
    gains = random.normal(size=(sum(lengths), span)).astype(np.float32)
    gains[sentences.values[:, None] + np.arange(span) >= np.repeat(lengths, lengths)[:, None]] = 0
    walls, glued = random.random((2, sum(lengths))) < 0.2 * blocked
    orders = best_orders(gains, find_units(sentences, (walls, glued)), 0.3, k)
    assert len(orders) == len(lengths)
    for row, (start, length) in enumerate(zip(sentences.offsets, lengths, strict=False)):
        scores = {
            order: sum(gains[start + b, a - b] for a, b in combinations(order, 2) if a > b) - 0.3 * swaps
            for order in permutations(range(length))
            if keeps_blocks(order, walls[start:], glued[start:])
            and (swaps := fewest_swaps(order, span)) < np.inf
        }
        best, own = sorted(scores, key=scores.get, reverse=True)[:k], orders.offsets[row : row + 2]
        assert list(map(tuple, orders.positions.slice(*own).tolist())) == best
        assert orders.scores[slice(*own)] == pytest.approx(
            [scores[o] - scores[best[0]] for o in best], abs=1e-5
        )
