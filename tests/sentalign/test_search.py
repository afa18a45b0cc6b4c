import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_ndtr

from smtflow.core.ragged import offsets_of
from smtflow.sentalign.band import guide_along
from smtflow.sentalign.lengths import SHAPES, LengthModel, Lengths, tail_cost
from smtflow.sentalign.search import best_path, confidences

MODEL = LengthModel(1.1, 6.8)
SIDE = st.lists(st.just(0) | st.integers(0, 90), max_size=4)


def slow_cost(source, target):
    if not source or not target or source == target == [0]:
        return 0
    if 0 in source + target:
        return math.inf
    s, t = sum(source), sum(target)
    delta = (t - MODEL.ratio * s) / math.sqrt(MODEL.variance * (s + t / MODEL.ratio) / 2)
    return -math.log(2) - log_ndtr(-abs(delta))


def all_paths(source, target, path=((0, 0),), omitted=0, cost=0):
    i, j = path[-1]
    if (i, j) == (len(source), len(target)):
        yield path, cost
    for (a, b), priors in zip(SHAPES.sizes.tolist(), SHAPES.prior_costs, strict=True):
        if i + a <= len(source) and j + b <= len(target):
            more = priors[omitted] + slow_cost(source[i : i + a], target[j : j + b])
            if a * b == 0 and source[i : i + a] + target[j : j + b] == [0]:
                other, place = (target, j) if a else (source, i)
                more += 2 * all([0, *other, 0][place : place + 2])
            yield from all_paths(source, target, (*path, (i + a, j + b)), int(a * b == 0), cost + more)


def beads_of(path):
    return [(range(i, k), range(j, m)) for (i, j), (k, m) in pairwise(path)]


@given(SIDE, SIDE)
def test_search_and_posteriors_equal_brute_force(source, target):
    costs = MODEL.bead_costs(Lengths(offsets_of(source), offsets_of(target)), SHAPES)
    path, cost = best_path(guide_along(np.array([(0, 0), (len(source), len(target))])), SHAPES, costs)
    paths = dict(all_paths(source, target))
    assert cost == pytest.approx(min(paths.values()), abs=1e-3)
    assert cost == pytest.approx(paths[tuple(map(tuple, path.tolist()))], abs=1e-3)

    total, posteriors = sum(math.exp(-cost) for cost in paths.values()), Counter()
    for other, cost in paths.items():
        for bead in beads_of(other):  # empty ranges are equal, so an omission counts wherever it stands
            posteriors[bead] += math.exp(-cost) / total
    expected = [posteriors[bead] for bead in beads_of(path.tolist())]
    assert confidences(path, SHAPES, costs, radius=4) == pytest.approx(expected, abs=1e-3)


def test_the_tail_never_underflows():
    for delta in [*np.linspace(0, 20, 333), 40, 1000]:
        assert tail_cost(delta) == pytest.approx(-math.log(2) - log_ndtr(-delta), rel=1e-4, abs=1e-4)
