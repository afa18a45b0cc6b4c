import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.align.scored_links import ScoredLinks
from smtflow.core.errors import InputError
from smtflow.core.text import Bitext
from smtflow.projection.bio import Scheme, marks_spans, scheme_of, spans_of, tags_of
from smtflow.projection.project import Span, _best_run, project_spans, project_tags

PAIR = Bitext.from_lines(["a b c d e f"], ["u v w x y z"])


def linked(line):
    return PAIR, ScoredLinks.from_lines([" ".join(w if ":" in w else f"{w}:1" for w in line.split())])


def test_tags_vote_by_probability():
    links = linked("0-0:0.9 1-0:0.5 2-0:0.5 0-1:0.6 1-1:0.6 3-2:0.1 4-3")
    projection = project_tags([list("ABBCDE")], *links, unlinked="X")
    assert projection.sentences == [list("BAXDXX")]
    assert projection.counts == {"words": 6, "unlinked": 3, "with_conflicting_tags": 2}


@pytest.mark.parametrize(
    ("spans", "links", "expected", "faults"),
    [
        ([(0, 2, "A")], "0-3 1-1", [(1, 4, "A")], []),
        ([(0, 2, "A")], "0-3 1-1 4-2", [(1, 4, "A")], []),
        ([(0, 2, "A")], "0-0 1-1 1-5 3-2 4-3", [(0, 2, "A")], ["with_links_left_outside"]),
        ([(0, 1, "A"), (1, 2, "B")], "0-4 1-3", [(3, 4, "B"), (4, 5, "A")], []),
        ([(0, 1, "A")], "0-0:0.2 1-1", [], ["lost_for_lack_of_links"]),
        ([(0, 1, "A"), (1, 2, "B")], "0-0:0.5 1-0", [(0, 1, "B")], ["lost_to_a_conflict"]),
        (
            [(0, 1, "A"), (1, 2, "B")],
            "0-0 0-1 1-1:0.5 1-2:0.5",
            [(0, 2, "A"), (2, 3, "B")],
            ["changed_by_a_conflict", "with_links_left_outside"],
        ),
        ([(0, 3, "A"), (2, 3, "B")], "0-2 1-1 2-0", [(0, 3, "A"), (0, 1, "B")], []),
    ],
)
def test_spans(spans, links, expected, faults):
    projection = project_spans([[Span(*span) for span in spans]], *linked(links))
    assert projection.sentences == [expected]
    assert +Counter(projection.counts) == {"spans": len(spans)} | dict.fromkeys(faults, 1)


@given(st.dictionaries(st.integers(0, 9), st.integers(1, 100), min_size=1), st.sets(st.integers(0, 9)))
def test_the_run_is_the_best_of_all(gains, taken):
    runs = (range(a, b) for a, b in itertools.combinations(range(11), 2))
    best = max((sum(gains.get(j, -20) for j in run) for run in runs if taken.isdisjoint(run)), default=0)
    found = _best_run(gains, Counter(gains), taken)
    assert (found.gain if found else 0) == max(best, 0)


@given(
    st.lists(st.sampled_from(["O", "B-A", "I-A", "B-Z", "I-Z"]), min_size=6, max_size=6),
    st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5))),
    st.sampled_from([Scheme(), Scheme("E", "S"), Scheme("L", "U")]),
)
def test_projected_spans_survive_as_tags(tags, links, scheme):
    projection = project_spans([spans_of(tags)], *linked(" ".join(f"{i}-{j}" for i, j in links)))
    [spans], counts = projection.sentences, projection.counts
    assert spans_of(tags_of(spans, 6, scheme)) == spans
    assert len(spans) == counts["spans"] - counts["lost_for_lack_of_links"] - counts["lost_to_a_conflict"]


def test_schemes():
    assert spans_of(["I-A", "I-A", "B-A", "I-Z", "O"]) == [(0, 2, "A"), (2, 3, "A"), (3, 4, "Z")]
    assert tags_of([Span(0, 1, "A"), Span(1, 4, "")], 5, scheme_of(["U-A"])) == ["U-A", "B", "I", "L", "O"]
    assert [marks_spans(set(tags.split())) for tags in ("B-A 0", "O S-A", "NN -LRB- O")] == [
        True,
        True,
        False,
    ]


def test_annotations_must_fit_the_text():
    with pytest.raises(InputError, match="outside the sentence's 6 words"):
        project_spans([[Span(5, 7, "A")]], *linked(""))
    with pytest.raises(InputError, match="1 tags for 6 words"):
        project_tags([["A"]], *linked(""))
