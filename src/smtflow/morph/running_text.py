"""Segmenting running text, and rejoining it exactly.

Each morph but a word's first starts with `MARK`, so a stem is spelt as the free word is. A word that would
pass for such a morph gets an `ESCAPE` in front. Our tokeniser makes no such word.
"""

import regex

from smtflow.core.text import Text
from smtflow.morph.segmentations import Segmenter
from smtflow.morph.words import MAX_LETTERS

MARK = "⁀"
ESCAPE = "⁔"

_INSIDE = r"[\p{L}\p{M}\p{Cf}'’-]"
_ESCAPED = f"{ESCAPE}*{MARK}{_INSIDE}"
_marks = regex.compile(f"(?:^| ){MARK}(?={_INSIDE})|(?:^|(?<= )){ESCAPE}(?={_ESCAPED})")
_needs_escape = regex.compile(_ESCAPED).match
is_later_morph = regex.compile(f"{MARK}{_INSIDE}").match
is_cuttable = regex.compile(rf"\p{{L}}{_INSIDE}{{0,{MAX_LETTERS - 1}}}").fullmatch


def marked(morphs: tuple[str, ...]) -> str:
    return ESCAPE * bool(_needs_escape(morphs[0])) + f" {MARK}".join(morphs)


def segment_text(segmenter: Segmenter, text: Text, threads: int | None = None) -> Text:
    """Cut each word of letters at its best segmentation. Numbers, placeholders and the like stay whole."""
    words = [word for word in text.vocab.words if is_cuttable(word)]
    best = {
        word: found[0].morphs for word, found in zip(words, segmenter.segment(words, 1, threads), strict=True)
    }
    return text.map_words(lambda word: marked(best.get(word, (word,))))


def rejoin_line(line: str) -> str:
    """A marked morph that opens the line, as a decoder may leave one, becomes a word."""
    return _marks.sub("", line)


def rejoin_text(text: Text) -> Text:
    return Text.from_lines(map(rejoin_line, text.lines()))
