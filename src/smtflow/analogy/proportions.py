"""Solve and check proportions a : b :: c : d between strings. See pieces.py for the method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtflow.analogy.pieces import MAX_SYMBOLS, NEVER, count_pieces, find_solutions, room_for, tables_for
from smtflow.analogy.symbols import Symbols
from smtflow.core.errors import InputError
from smtflow.settings.analogy import SolveSettings, Unit


class Solution(NamedTuple):
    text: str
    pieces: int


def _encode(terms: Sequence[str], unit: Unit) -> tuple[Symbols, list[np.ndarray], int]:
    """Also returns the length of the longest term."""
    try:
        "".join(terms).encode()
    except UnicodeError:
        raise InputError("a term is not UTF-8 text. Convert it, as by `iconv -t utf-8`.") from None
    symbols = Symbols.of(terms, unit)
    rows = symbols.encode(terms)
    if (longest := int(rows.lengths.max())) > MAX_SYMBOLS:
        raise InputError(f"a term has {longest} {unit}, over the limit of {MAX_SYMBOLS}. Shorten it.")
    return symbols, list(rows), longest


def solve(a: str, b: str, c: str, settings: SolveSettings = SolveSettings()) -> list[Solution]:
    """The solutions of a : b :: c : ?, fewest pieces first, and alphabetically among equals."""
    symbols, (x, y, z), longest = _encode((a, b, c), settings.unit)
    found, most = room_for(settings.solutions, longest), len(y) + len(z) + 1
    count = find_solutions((x, y, z), tables_for(longest), most, most, found)
    length = len(y) + len(z) - len(x)
    return [Solution(symbols.decode(found.symbols[n, :length]), int(found.pieces[n])) for n in range(count)]


def check(a: str, b: str, c: str, d: str, unit: Unit = SolveSettings().unit) -> int | None:
    """The fewest pieces of a : b :: c : d, or None if it does not hold."""
    _, (x, y, z, t), longest = _encode((a, b, c, d), unit)
    pieces = count_pieces((x, y, z), t, tables_for(longest).layers, NEVER - 1)
    return None if pieces == NEVER else pieces
