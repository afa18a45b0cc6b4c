"""Files of word pairs, and words as sequences of symbols."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.settings.translit import Symbols

# Spaces part the symbols, so a space that is a letter becomes one that `normalise` never leaves.
_SPACE_LETTER = "\u00a0"
_log = logging.getLogger(__name__)


class Answer(NamedTuple):
    text: str
    score: float
    """On the scale of a natural log probability; higher is better."""


def _iter_columns(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(iter_raw_lines(path), 1):
        if "\r" in line:
            raise InputError("a carriage return is inside the line. End lines with line feeds.", path, number)
        yield number, [normalise(column) for column in line.split("\t")]


def iter_rows(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the columns of each line that is not blank. Two words come first."""
    for number, columns in _iter_columns(path):
        if any(columns):
            if len(columns) < 2 or not all(columns[:2]):
                raise InputError("a word is missing. Write two words with a tab between them.", path, number)
            if all(len(word) > 2 and word[0] == word[-1] == '"' for word in columns[:2]):
                raise InputError("the words are in quotes. Save the file without quoting.", path, number)
            yield number, columns


def read_pairs(path: str | Path) -> list[tuple[str, str]]:
    """The first two columns of a tab-separated file."""
    pairs = [(columns[0], columns[1]) for _, columns in iter_rows(path)]
    if not pairs:
        raise InputError("there are no pairs here. Write two words a line, with a tab between them.", path)
    return pairs


def read_words(path: str | Path) -> list[str]:
    """The first column of each line, so a file of pairs will do."""
    return [columns[0] for _, columns in _iter_columns(path)]


def answer_lines(words: Sequence[str], answers: Sequence[list[Answer]], scores: bool) -> Iterator[str]:
    """A line for each answer. A word with none gets one line, with an empty answer."""
    if missed := [word for word, found in zip(words, answers, strict=True) if word and not found]:
        _log.warning(
            "no answer for %d of %d words, such as %r: they are too long, or the model cannot spell them",
            len(missed),
            len(words),
            missed[0][:40],
        )
    for word, found in zip(words, answers, strict=True):
        for text, score in found or [Answer("", float("-inf"))]:
            yield (f"{word}\t{text}" + (f"\t{score:.4f}" if scores else "")) if word else ""


def is_spaced(words: Sequence[str], symbols: Symbols) -> bool:
    return 2 * sum(" " in word for word in words) > len(words) if symbols == "auto" else symbols == "spaced"


def split_symbols(word: str, spaced: bool) -> list[str]:
    word = normalise(word)
    return word.split() if spaced else list(word.replace(" ", _SPACE_LETTER))


def join_symbols(line: str, spaced: bool) -> str:
    """The word whose symbols `line` holds, with spaces between them."""
    return line if spaced else line.replace(" ", "").replace(_SPACE_LETTER, " ")
