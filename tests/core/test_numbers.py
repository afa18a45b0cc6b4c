import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.numbers import format_rows, parse_floats
from smtflow.core.ragged import offsets_of


def parse(*spellings):
    offsets = offsets_of([len(spelling) for spelling in spellings])
    text = np.frombuffer(bytearray("".join(spellings), "ascii"), np.uint8)
    return parse_floats(text, offsets[:-1], offsets[1:]).tolist()


def test_short_numbers_are_read_exactly():
    spellings = ["0", "-99", "+1.5", ".5", "5.", "-4.3219281", "2E-7", "1e+05", "-inf", "Infinity", "1e999"]
    assert parse(*spellings) == [float(spelling) for spelling in spellings]


@given(st.floats(allow_nan=False), st.sampled_from(["{!r}", "{:.6g}", "{:.30f}", "{:.25E}"]))
def test_any_float_is_read_closely(value, style):
    spelling = style.format(value)
    assert parse(spelling)[0] == pytest.approx(float(spelling), rel=1e-15, abs=1e-322)


def test_what_is_no_number_is_nan():
    spellings = ["", "-", ".", "e5", "1e", "1e-", "1.2.3", "1,5", "--1", "1 ", "nan", "infi", "1e5x", ".inf"]
    assert all(map(math.isnan, parse(*spellings)))


@pytest.mark.parametrize("digits", [1, 6, 7, 9])
def test_writing_equals_percent_g(digits):
    random = np.random.default_rng(0)
    spread = random.normal(size=4000) * 10.0 ** random.integers(-12, 12, 4000)
    edges = [0, 1, -99, 100000, 999999.7, 1e-4, 9.9999999e-5, 1e100, 5e-324, 1.7e308, -math.inf, math.nan]
    matrix = np.concatenate((spread, edges)).reshape(-1, 4)
    assert format_rows(matrix, digits) == [" ".join(f"{x:.{digits}g}" for x in row) for row in matrix]


def test_empty_matrices():
    assert format_rows(np.empty((0, 3))) == []
    assert format_rows(np.empty((2, 0), np.float32)) == ["", ""]
