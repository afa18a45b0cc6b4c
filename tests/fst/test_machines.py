import math

import pytest

from smtflow.core.errors import InputError
from smtflow.fst.carmel import read_carmel, write_carmel
from smtflow.fst.machine import Arc, Machine
from smtflow.fst.search import Cascade


def test_carmel_forms_are_read_and_survive_writing(tmp_path):
    path = tmp_path / "machine"
    path.write_text(
        '% a comment\nF\n(S (F "a" *e* 0.5!) (S "(\\"" e^-200)\n (F "never" 0))\n'
        '(F S x "*e*" -2log)\n(F (F ("1") ("b" "c" -1ln!3)) (S))\n'
    )
    expected = [
        (0, 1, "a", "", math.log(0.5)),
        (0, 0, '("', '("', -200),
        (1, 0, "x", "*e*", math.log(0.01)),
        (1, 1, "1", "1", 0),
        (1, 1, "b", "c", -1),
        (1, 0, "", "", 0),
    ]
    for _ in range(2):
        machine = read_carmel(path)
        assert machine.final == 1
        assert [tuple(arc) for arc in machine.arcs] == [pytest.approx(arc) for arc in expected]
        write_carmel(machine, path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "final state is missing"),
        ('F\n(F (F "a" 1)', "line 2: a bracket is not closed"),
        ('F\n(F (F "a 1))', "line 2: a bracket or a quote"),
        ('F\n(F (F "a" 0,5))', "line 2: 0,5 is not a weight"),
        ('F\n(F (F "a" -1))', "line 2: the weight -1"),
        ('G\n(F (F "a"))', "no arc has the final state G"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "machine").write_text(text)
    with pytest.raises(InputError, match=message):
        read_carmel(tmp_path / "machine")


def test_each_output_comes_once_with_its_best_path():
    first = Machine.from_table([("a", "x", -1), ("a", "xy", -2), ("b", "y", -4), ("b", "", -8)])
    second = Machine.from_table([("x", "p", -0.5), ("y", "q", -0.25)])
    cascade = Cascade([first, second])
    assert cascade.best(["a", "b"], 9) == [(["p", "q"], -5.75), (["p", "q", "q"], -7), (["p"], -9.5)]
    assert cascade.best(["x"], 1) == cascade.best(["?"], 1) == []
    assert cascade.best([], 2) == [([], 0)]


def test_an_endless_cascade_is_refused():
    with pytest.raises(InputError, match="can loop"):
        Cascade([Machine((Arc(0, 1, "a", "a", 0), Arc(1, 1, "", "b", -1)), 1)]).best(["a"], 2)
