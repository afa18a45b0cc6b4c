"""Segmenting running text, and rejoining it exactly.

Each morph but a word's first starts with `MARK`, so a stem is spelt as the free word is. A word that
itself starts with `MARK` or `ESCAPE` gets an `ESCAPE` in front.
"""

import regex

from smtflow.core.text import Text
from smtflow.morph.segmentations import Segmenter

MARK = "⁀"
ESCAPE = "⁔"

_marks = regex.compile(f"(?:^| ){MARK}|(?:^|(?<= )){ESCAPE}")
_is_word = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’-]*").fullmatch


def _marked(morphs: tuple[str, ...]) -> str:
    return ESCAPE * morphs[0].startswith((MARK, ESCAPE)) + f" {MARK}".join(morphs)


def segment_text(segmenter: Segmenter, text: Text, threads: int | None = None) -> Text:
    """Cut each word of letters at its best segmentation. Numbers, placeholders and the like stay whole."""
    words = [word for word in text.vocab.words if _is_word(word)]
    best = {
        word: found[0].morphs for word, found in zip(words, segmenter.segment(words, 1, threads), strict=True)
    }
    return text.map_words(lambda word: _marked(best.get(word, (word,))))


def rejoin_line(line: str) -> str:
    """A marked morph that opens the line, as a decoder may leave one, becomes a word."""
    return _marks.sub("", line)


def rejoin_text(text: Text) -> Text:
    return Text.from_lines(map(rejoin_line, text.lines()))
