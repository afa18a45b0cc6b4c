import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.lattice import Lattice, k_best
from smtflow.core.lattice_sums import sum_paths
from smtflow.core.ragged import Ragged

WORDS = [[], [1], [2], [1, 1], [1, 2], [2, 1]]


def build(edges):
    tails, heads, labels, scores = zip(*sorted(edges, key=lambda edge: edge[1]), strict=True)
    columns = (np.array(column, np.int32) for column in (tails, heads, labels))
    return Lattice(max(heads) + 1, *columns, np.array(scores, np.float64))


@st.composite
def lattices(draw):
    return build(
        (draw(st.integers(0, head - 1)), head, draw(st.integers(0, 5)), draw(st.integers(-40, 40)) / 8)
        for head in range(1, draw(st.integers(2, 8)))
        for _ in range(draw(st.integers(1, 4)))
    )


def best_score_of_each_string(lattice):
    strings = [{(): 0.0}] + [{} for _ in range(lattice.nodes - 1)]
    for tail, head, label, score in zip(*lattice[1:], strict=True):
        for prefix, so_far in strings[tail].items():
            string = (*prefix, *WORDS[label])
            strings[head][string] = max(strings[head].get(string, -np.inf), so_far + score)
    return strings[-1]


@given(lattices(), st.integers(1, 40))
def test_k_best_equals_enumeration(lattice, k):
    expected = best_score_of_each_string(lattice)
    paths, scores = k_best(lattice, Ragged.from_rows(WORDS), k)
    strings = [tuple(word for edge in path for word in WORDS[lattice.labels[edge]]) for path in paths]
    assert scores.tolist() == sorted(expected.values(), reverse=True)[:k]
    assert [expected[string] for string in strings] == scores.tolist()
    assert [lattice.scores[path].sum() for path in paths] == scores.tolist()
    assert len(set(strings)) == len(strings)


def test_countless_derivations_of_the_best_string_do_not_hide_the_second():
    chain = [(node, node + 1, 1, score) for node in range(300) for score in (0.0, -0.001)]
    _, scores = k_best(build([*chain, (0, 1, 2, -50.0)]), Ragged.from_rows(WORDS), 5)
    assert scores.tolist() == pytest.approx([0, -50])


def every_path(lattice, node=0):
    """The words and the score of each path from `node` to the end."""
    if node == lattice.nodes - 1:
        yield (), 0.0
    for edge in np.flatnonzero(lattice.tails == node):
        for words, score in every_path(lattice, lattice.heads[edge]):
            yield (*WORDS[lattice.labels[edge]], *words), lattice.scores[edge] + score


@given(lattices(), st.integers(1, 40), st.sampled_from([0.1, 1.0, 500.0]))
def test_sums_equal_enumeration(lattice, k, scale):
    words, everything = Ragged.from_rows(WORDS), list(every_path(lattice))
    paths, _ = k_best(lattice, words, k)
    strings = [tuple(word for edge in path for word in WORDS[lattice.labels[edge]]) for path in paths]
    expected = [np.logaddexp.reduce([scale * s for w, s in everything if w == each]) for each in strings]
    assert (scale * sum_paths(lattice, words, paths, scale)).tolist() == pytest.approx(expected, abs=1e-9)


def test_countless_derivations_are_summed_without_being_listed():
    # Each of 300 steps may say the word or not, so 300 choose 3 paths say it three times.
    edges = [(node, node + 1, label, -9.0) for node in range(300) for label in (0, 1)]
    three_times = Ragged.from_rows([[2 * node + (node < 3) for node in range(300)]])
    [total] = sum_paths(build(edges), Ragged.from_rows(WORDS), three_times, 1.0)
    assert total == pytest.approx(np.log(300 * 299 * 298 / 6) - 2700, abs=1e-9)
