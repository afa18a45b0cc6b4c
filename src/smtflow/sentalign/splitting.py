"""Raw lines into sentences. sentencex finds the ends of sentences; this module undoes hard wrapping."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex
import sentencex

from smtflow.core.languages import base_language
from smtflow.text.marks import UNSPACED

_NARROWEST_WRAP = 20
_NEARLY_FULL = 0.85
_ends_sentence = regex.compile(r"(?r)[\p{Sentence_Terminal}:…][\p{Pe}\p{Pf}\p{Pi}\"']*$").search
_starts_item = regex.compile(r"(?:[-*•#]+|\d{1,2}[.)]) ").match
_is_unspaced = regex.compile(UNSPACED).match


class Sentences(NamedTuple):
    texts: list[str]
    """An empty one stands between paragraphs."""
    lines: list[int]
    """The line where each starts, counted from 1."""


def _gap(left: str, right: str) -> str:
    return "" if _is_unspaced(left[-1]) and _is_unspaced(right[0]) else " "


def join_text(parts: Sequence[str]) -> str:
    """Join parts that are not empty by spaces, except inside a script that is written without them."""
    return "".join([*parts[:1], *(_gap(left, right) + right for left, right in pairwise(parts))])


def _runs_on(lines: Sequence[str]) -> list[bool]:
    """For each line but the last, whether the next one continues it."""
    widths = sorted(filter(None, map(len, lines))) or [0]
    width = max(widths[len(widths) * 9 // 10], _NARROWEST_WRAP)
    full, cut = [], []
    for line, following in pairwise(lines):
        inside = bool(line and following)
        full.append(inside and len(line) + 1 + len(following.partition(" ")[0]) > _NEARLY_FULL * width)
        cut.append(inside and not _ends_sentence(line))
    # In wrapped text most lines of a paragraph are full and stop in the middle of a sentence.
    inner_lines = sum(bool(line and following) for line, following in pairwise(lines))
    wrapped = 2 * sum(is_full and is_cut for is_full, is_cut in zip(full, cut, strict=True)) > inner_lines
    # Where no punctuation ends a sentence, a line break is the only boundary there is.
    if not any(map(_ends_sentence, lines)):
        return [False] * len(full)
    cased = any(line[:1].isupper() for line in lines)
    return [
        (wrapped and is_full and not _starts_item(following)) or (cased and is_cut and following[0].islower())
        for is_full, is_cut, following in zip(full, cut, lines[1:], strict=True)
    ]


def _unwrapped(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Spans of lines that were one before wrapping."""
    starts = [number for number, runs_on in enumerate([False, *_runs_on(lines)]) if not runs_on]
    return pairwise([*starts, len(lines)]) if lines else iter(())


def split_sentences(lines: Sequence[str], language: str) -> Sentences:
    """The sentences of a document. A language that sentencex does not know gets its general rules."""
    lines, language = [line.strip() for line in lines], base_language(language)
    sentences = Sentences([], [])
    for start, end in _unwrapped(lines):
        parts = lines[start:end]
        text, position = join_text(parts), 0
        line_ends = list(accumulate(len(left + _gap(left, right)) for left, right in pairwise(parts)))
        for sentence in filter(None, map(str.strip, sentencex.segment(language, text))) if text else [""]:
            position = text.find(sentence, position)
            sentences.texts.append(sentence)
            sentences.lines.append(start + 1 + bisect_right(line_ends, position))
            position += len(sentence)
    return sentences
