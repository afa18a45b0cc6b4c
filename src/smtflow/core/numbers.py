"""Decimal numbers in bulk, between UTF-8 bytes (uint8 arrays) and floats.

Reading equals `float` for up to 15 digits and powers of ten up to 22, and is within a few units of the
last bit otherwise. Writing equals `%.6g` or the like, except that a near tie may round the other way.
"""

import math

import numpy as np

from smtflow.core.jit import inner, kernel

MAX_FLOAT_BYTES = 24
"""Room enough for any number that `format_float` writes."""

_ZERO, _POINT, _PLUS, _MINUS, _LETTER_E, _SPACE, _NEWLINE = b"0.+-e \n"
_LOWER_CASE = 0x20
_INFINITY = np.frombuffer(b"infinity", np.uint8)
_NOT_A_NUMBER = np.frombuffer(b"nan", np.uint8)
_MAX_POWER = 308
_POWERS = np.array([float(f"1e{power}") for power in range(_MAX_POWER + 1)])
_FULL_MANTISSA = 10**17


@inner
def _scale(value: float, power: int) -> float:
    """`value * 10 ** power`. It divides for a negative power, since only positive ones are exact."""
    first = min(abs(power), _MAX_POWER)
    rest = min(abs(power) - first, _MAX_POWER)
    return value * _POWERS[first] * _POWERS[rest] if power >= 0 else value / _POWERS[first] / _POWERS[rest]


@inner
def parse_float(text: np.ndarray, start: int, end: int) -> float:
    """The number that `text[start:end]` spells (`-1.5`, `2E-7`, `.5`, `-inf`), or NaN if it spells none."""
    sign = -1.0 if start < end and text[start] == _MINUS else 1.0
    first = position = start + (start < end and (text[start] == _MINUS or text[start] == _PLUS))
    mantissa = power = digits = points = 0
    while position < end:
        digit = int(np.int64(text[position])) - _ZERO
        if 0 <= digit <= 9:
            digits += 1
            power -= points
            if mantissa < _FULL_MANTISSA:
                mantissa = 10 * mantissa + digit
            else:
                power += 1
        elif text[position] == _POINT and points == 0:
            points = 1
        else:
            break
        position += 1
    if digits == 0:
        letters = 0
        while letters < min(end - first, 8) and text[first + letters] | _LOWER_CASE == _INFINITY[letters]:
            letters += 1
        return sign * math.inf if letters == end - first and letters % 5 == 3 else math.nan  # inf(inity)
    if position + 1 < end and text[position] | _LOWER_CASE == _LETTER_E:
        negative = text[position + 1] == _MINUS
        position += 1 + (position + 2 < end and (negative or text[position + 1] == _PLUS))
        exponent = 0
        while position < end and _ZERO <= text[position] <= _ZERO + 9:
            exponent = min(10 * exponent + int(np.int64(text[position])) - _ZERO, 1_000_000_000)
            position += 1
        power += -exponent if negative else exponent
    return sign * _scale(float(mantissa), power) if position == end else math.nan


@inner
def _put_digits(number: int, count: int, point: int, text: np.ndarray, position: int) -> int:
    """Write `number` as `count` digits, with a decimal point after `point` of them if more follow."""
    text[position + point] = _POINT
    for place in range(count - 1, -1, -1):
        text[position + place + (place >= point)] = _ZERO + number % 10
        number //= 10
    return position + count + (count > point)


@inner
def format_float(value: float, digits: int, text: np.ndarray, position: int) -> int:
    """Write `value` with up to `digits` (1 to 15) significant digits at `position`. Returns where it ends.

    `text` needs `MAX_FLOAT_BYTES` of room there, and the byte after the number may be overwritten.
    """
    if value < 0:
        text[position] = _MINUS
        position += 1
    size = abs(float(np.float64(value)))
    if not size < math.inf:
        for letter in range(3):
            text[position + letter] = _INFINITY[letter] if size == math.inf else _NOT_A_NUMBER[letter]
        return position + 3
    exponent = math.floor(math.log10(size)) if size > 0 else 0
    mantissa = int(np.rint(_scale(size, digits - 1 - exponent)))
    if mantissa >= _POWERS[digits]:
        mantissa, exponent = mantissa // 10, exponent + 1
    plain = -4 <= exponent < digits
    point = max(exponent, 0) + 1 if plain else 1
    count = digits - min(exponent, 0) if plain else digits
    while count > point and mantissa % 10 == 0:
        mantissa, count = mantissa // 10, count - 1
    position = _put_digits(mantissa, count, point, text, position)
    if plain:
        return position
    text[position], text[position + 1] = _LETTER_E, _MINUS if exponent < 0 else _PLUS
    count = 2 + (abs(exponent) >= 100)
    return _put_digits(abs(exponent), count, count, text, position + 2)


@kernel
def _parse_spans(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, values: np.ndarray) -> None:
    for span in range(len(starts)):
        values[span] = parse_float(text, starts[span], ends[span])


@kernel
def _format_rows(matrix: np.ndarray, digits: int, text: np.ndarray) -> int:
    size = 0
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            text[size] = _SPACE
            size = format_float(matrix[row, column], digits, text, size + (column > 0))
        text[size] = _NEWLINE
        size += 1
    return size


def parse_floats(text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The float64 that each span of `text` spells, or NaN. `starts` and `ends` are int64 of one shape."""
    values = np.empty(starts.shape)
    _parse_spans(text, starts.ravel(), ends.ravel(), values.ravel())
    return values


def format_rows(matrix: np.ndarray, digits: int = 6) -> list[str]:
    """Each row of a matrix as a line of space-separated numbers."""
    text = np.empty(matrix.size * (MAX_FLOAT_BYTES + 1) + len(matrix), np.uint8)
    size = _format_rows(np.ascontiguousarray(matrix, np.float64), digits, text)
    return str(text[:size].data, "ascii").split("\n")[:-1]
