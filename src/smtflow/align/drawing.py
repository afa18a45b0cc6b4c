"""A pair's links as a matrix, shaded by probability: source words down, target words across."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

from smtflow.align.scored_links import ScoredLinks
from smtflow.core.links import Links
from smtflow.core.text import Bitext

_SHADES = "░▒▓█"
LEGEND = "░ under 25%  ▒ under 50%  ▓ under 75%  █ the rest  [ ] a chosen link"
_UNSAFE_CATEGORIES = ("Cc", "Cf", "Cn", "Cs", "Zl", "Zp")
# Persian, the Indic scripts and emoji are spelt with these.
_JOINERS = "\u200c\u200d"
_CELL, _LETTER, _MARGIN = 20, 8, 12


def _visible(word: str) -> str:
    """Control characters as escapes, and a base for a combining mark that has none."""
    shown = "".join(
        ascii(letter)[1:-1]
        if unicodedata.category(letter) in _UNSAFE_CATEGORIES and letter not in _JOINERS
        else letter
        for letter in word
    )
    return f"◌{shown}" if unicodedata.category(shown[0]).startswith("M") else shown


@dataclass(frozen=True)
class Matrix:
    title: str
    source: list[str]
    target: list[str]
    percents: dict[tuple[int, int], int]
    chosen: set[tuple[int, int]]

    @classmethod
    def of(cls, bitext: Bitext, links: Links, scored: ScoredLinks, row: int = 0, title: str = "") -> Self:
        source, target = (
            [text.vocab[word] for word in text.sentences[row]] for text in (bitext.source, bitext.target)
        )
        own = scored.slice(row, row + 1)
        percents = dict(zip(map(tuple, own.links.values.tolist()), own.percents.tolist(), strict=True))
        chosen = set(map(tuple, links[row].tolist()))
        return cls(title or f"line {row + 1}", source, target, percents, chosen)


def _text_cell(matrix: Matrix, link: tuple[int, int]) -> str:
    shade = _SHADES[min(matrix.percents[link] // 25, 3)] if link in matrix.percents else "·"
    return f"[{shade}]" if link in matrix.chosen else f" {shade} "


def draw_text(matrix: Matrix) -> Iterator[str]:
    """Each word ends its line, so the grid is straight however wide a terminal draws the word."""
    yield matrix.title
    for j, word in enumerate(matrix.target):
        yield f"{' │ ' * j} ┌ {j} {_visible(word)}"
    for i, word in enumerate(matrix.source):
        cells = "".join(_text_cell(matrix, (i, j)) for j in range(len(matrix.target)))
        yield f"{cells} {i} {_visible(word)}"


def _room(words: Sequence[str]) -> int:
    """Pixels for the longest word, in a font of fixed width."""
    widths = (sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in _visible(word)) for word in words)
    return _LETTER * max(widths, default=0) + _MARGIN


def _svg_matrix(matrix: Matrix) -> Iterator[str]:
    """The grid's top left corner is the origin."""
    source, target = ([escape(_visible(word)) for word in side] for side in (matrix.source, matrix.target))
    for i, word in enumerate(source):
        yield f'<text x="-6" y="{i * _CELL + 14}" text-anchor="end">{word}</text>'
    for j, word in enumerate(target):
        yield f'<text transform="translate({j * _CELL + 14} -6) rotate(-90)">{word}</text>'
    rules = [f"M0 {i * _CELL}h{len(target) * _CELL}" for i in range(len(source) + 1)]
    rules += [f"M{j * _CELL} 0v{len(source) * _CELL}" for j in range(len(target) + 1)]
    yield f'<path d="{"".join(rules)}" stroke="#d5dae0"/>'
    for i, j in sorted(matrix.percents.keys() | matrix.chosen):
        percent = matrix.percents.get((i, j), 0)
        outline = ' stroke="black" stroke-width="2"' if (i, j) in matrix.chosen else ""
        yield (
            f'<rect x="{j * _CELL + 1}" y="{i * _CELL + 1}" width="{_CELL - 2}" height="{_CELL - 2}" '
            f'fill="#2b6cb0" fill-opacity="{percent / 100}"{outline}>'
            f"<title>{source[i]} – {target[j]}: {percent}%</title></rect>"
        )


def draw_svg(matrices: Sequence[Matrix]) -> list[str]:
    """The lines of one picture, with the matrices one below another. Chosen links have an outline."""
    body: list[str] = []
    width = height = _MARGIN
    for matrix in matrices:
        left, top = _MARGIN + _room(matrix.source), height + _CELL + _room(matrix.target)
        title = escape(_visible(matrix.title))
        body += [f'<text x="{_MARGIN}" y="{height + 14}" font-weight="bold">{title}</text>']
        body += [f'<g transform="translate({left} {top})">', *_svg_matrix(matrix), "</g>"]
        width = max(width, left + len(matrix.target) * _CELL + _MARGIN, _MARGIN + _room([matrix.title]))
        height = top + (len(matrix.source) + 1) * _CELL
    return [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        *body,
        "</svg>",
    ]
