"""A user's annotated text: CoNLL-U (universaldependencies.org/format), or `word|lemma|tag` lines."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.core.errors import InputError
from smtflow.core.escaping import unescape
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.core.text import Text
from smtflow.text.marks import SPACE

MISSING = "_"
"""The value of a factor that a file does not give for a word."""

_COLUMNS = 10
_ID, _FORM, _LEMMA, _UPOS, _XPOS, _FEATURES, _HEAD, _RELATION = range(8)
_is_row = re.compile(r"\s*[0-9]+([-.][0-9]+)?\s").match
_is_range = re.compile(r"([0-9]{1,9})-([0-9]{1,9})").fullmatch
_is_empty_node = re.compile(r"[0-9]+\.[0-9]+").fullmatch
_MOSES_ESCAPES = {
    "amp": "&",
    "lt": "<",
    "gt": ">",
    "apos": "'",
    "quot": '"',
    "#124": "|",
    "#91": "[",
    "#93": "]",
}
_MOSES_ESCAPE = re.compile(f"&({'|'.join(_MOSES_ESCAPES)});")
_BLOCK_SENTENCES = 5000

_Lines = Iterable[tuple[int, str]]
log = logging.getLogger(__name__)


class _Sentence(NamedTuple):
    rows: list[list[str]]
    heads: list[int]


def concatenate(parts: Sequence[Annotated]) -> Annotated:
    """One text after another. A factor that only some of them have is `MISSING` in the rest."""

    def factor(part: Annotated, name: str) -> Text:
        return part.factors[name] if name in part.factors else part.words.map_words(lambda _: MISSING)

    def heads(part: Annotated) -> np.ndarray:
        return (
            np.full(len(part.words.sentences.values), NO_HEAD, np.int32) if part.heads is None else part.heads
        )

    parts = [Annotated(Text.from_lines([])), *parts]
    names = dict.fromkeys(name for part in parts for name in part.factors)
    return Annotated(
        Text.concatenate([part.words for part in parts]),
        {name: Text.concatenate([factor(part, name) for part in parts]) for name in names},
        np.concatenate(list(map(heads, parts))) if any(part.heads is not None for part in parts) else None,
    )


def _depths(heads: list[int], numbers: list[int], path: str | Path) -> list[int]:
    depths = [0] * len(heads)
    for start in range(len(heads)):
        trail, word = [], start
        while word != NO_HEAD and not depths[word]:
            trail.append(word)
            if len(trail) > len(heads):
                problem = "this word's heads lead back to it. Give one word of the cycle the head 0."
                raise InputError(problem, path, numbers[word])
            word = heads[word]
        for depth, below in enumerate(reversed(trail), 1 if word == NO_HEAD else depths[word] + 1):
            depths[below] = depth
    return depths


def _fused(sentence: _Sentence, ranges: list[tuple[int, int, str]], depths: list[int]) -> _Sentence:
    """A token that its words do not spell, as `zum` for `zu dem`, is the one of them nearest the root."""
    rows, heads = sentence
    stand_ins = list(range(len(rows)))
    for start, end, form in ranges:
        if "".join(row[_FORM] for row in rows[start:end]) != form:
            top = min(range(start, end), key=depths.__getitem__)
            stand_ins[start:end] = [top] * (end - start)
            rows[top][_FORM] = form
    places = {word: place for place, word in enumerate(dict.fromkeys(stand_ins))}
    return _Sentence(
        [rows[word] for word in places],
        [NO_HEAD if heads[word] == NO_HEAD else places[stand_ins[heads[word]]] for word in places],
    )


def _sentence(lines: _Lines, path: str | Path) -> _Sentence:
    rows: list[list[str]] = []
    numbers, ranges, range_end, range_line = [], [], 0, 0
    for number, line in lines:
        cells = line.split("\t" if "\t" in line else None)
        if len(cells) != _COLUMNS:
            problem = f"there are {len(cells)} columns. Give CoNLL-U's {_COLUMNS}, with tabs between them."
            raise InputError(problem, path, number)
        name, expected = cells[_ID].strip(), len(rows) + 1
        if name == str(expected):
            rows.append(cells)
            numbers.append(number)
        elif (span := _is_range(name)) and range_end < expected == int(span[1]) <= int(span[2]):
            range_end, range_line = int(span[2]), number
            ranges.append((len(rows), range_end, cells[_FORM]))
        elif not _is_empty_node(name):
            raise InputError(
                f"expected word {expected} but found {name[:40]!r}. "
                "Number each sentence's words from 1, and leave a blank line between sentences.",
                path,
                number,
            )
    if range_end > len(rows):
        raise InputError("the sentence ends before this token's words do. Add them.", path, range_line)
    positions = {str(word + 1): word for word in range(len(rows))} | {"0": NO_HEAD, MISSING: NO_HEAD}
    heads = []
    for row, number in zip(rows, numbers, strict=True):
        if (head := positions.get(row[_HEAD].strip())) is None:
            problem = (
                f"the head is {row[_HEAD][:40]!r}. Give a word from 1 to {len(rows)}, 0 for the root, or _."
            )
            raise InputError(problem, path, number)
        heads.append(head)
    depths = _depths(heads, numbers, path)
    return _fused(_Sentence(rows, heads), ranges, depths) if ranges else _Sentence(rows, heads)


def _sentences(lines: _Lines, path: str | Path) -> Iterator[_Sentence]:
    stripped = ((number, line.strip()) for number, line in lines)
    for is_filled, block in groupby(stripped, lambda row: bool(row[1])):
        if is_filled and (sentence := _sentence((row for row in block if row[1][0] != "#"), path)).rows:
            yield sentence


def _as_token(cell: str) -> str:
    return normalise(cell.replace("\t", " ")).replace(" ", SPACE) or MISSING


def _column(sentences: list[_Sentence], column: int) -> Text:
    # No cell holds a tab, so one can stand for its spaces while the cells are numbered.
    lines = (" ".join([row[column].replace(" ", "\t") or MISSING for row in rows]) for rows, _ in sentences)
    return Text.from_lines(lines).map_words(_as_token)


def _read_conllu(lines: _Lines, path: str | Path) -> Annotated:
    columns = {"lemma": _LEMMA, "tag": _UPOS, "features": _FEATURES, "relation": _RELATION}
    sentences, parts = _sentences(lines, path), []
    while block := list(islice(sentences, _BLOCK_SENTENCES)):
        has_heads = False
        for row in chain.from_iterable(rows for rows, _ in block):
            has_heads = has_heads or row[_HEAD].strip() != MISSING
            if row[_UPOS].strip() in (MISSING, ""):
                row[_UPOS] = row[_XPOS]
        factors = {name: _column(block, column) for name, column in columns.items()}
        parts.append(
            Annotated(
                _column(block, _FORM),
                {name: text for name, text in factors.items() if text.vocab.words != [MISSING]},
                np.fromiter(chain.from_iterable(heads for _, heads in block), np.int32)
                if has_heads
                else None,
            )
        )
    return concatenate(parts)


def _is_lemma(words: Text, factor: Text) -> bool:
    """A lemma mostly starts as its word does, and a tag seldom."""

    def initials(text: Text) -> np.ndarray:
        return np.array([ord(word.casefold()[0]) for word in text.vocab.words])[text.sentences.values]

    return bool(np.mean(initials(words) == initials(factor)) > 0.5)


def _read_factored(lines: _Lines, path: str | Path) -> Annotated:
    tokens = Text.from_lines(normalise(line) for _, line in lines)
    parts = {token: token.split("|") for token in tokens.vocab.words}
    width = len(next(iter(parts.values())))
    for token_id, (token, own) in enumerate(parts.items()):
        if len(own) != width or width not in (2, 3) or not all(own):
            form = f"{width} parts, as the first token has" if width in (2, 3) else "word|lemma|tag"
            raise InputError(
                f"{token[:40]!r} is not {form}. Give CoNLL-U, or one or two factors after every word, "
                "with _ for one that is missing and &#124; for a | in the text.",
                path,
                tokens.first_line_with(token_id),
            )

    def column(place: int) -> Text:
        return tokens.map_words(
            lambda token: unescape(_MOSES_ESCAPE.sub(lambda m: _MOSES_ESCAPES[m[1]], parts[token][place]))
        )

    words, *factors = map(column, range(width))
    names = ["lemma", "tag"]
    if width == 2:
        names = ["lemma" if _is_lemma(words, factors[0]) else "tag"]
        log.info("%s has one factor, which looks like a %s and is read as that.", path, names[0])
    return Annotated(words, dict(zip(names, factors, strict=True)))


def _numbered_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter_raw_lines(path), 1):
        if "\r" in line:
            raise InputError("a lone carriage return ends a line. Save it with line feeds.", path, number)
        yield number, line


def read_annotated(path: str | Path) -> Annotated:
    """The factors are those of `lemma`, `tag`, `features` and `relation` that the file gives.

    Words are tokenised as the file has them, with `SPACE` for a space inside one.
    """
    lines, opening = _numbered_lines(path), []
    for number, line in lines:
        opening.append((number, line))
        first = next(iter(line.split()), "#")
        if "|" in first or not first.startswith("#"):
            read = _read_conllu if _is_row(line) else _read_factored
            return read(chain(opening, lines), path)
    return concatenate([])
