"""Lines cut into sentences for translation, and their translations put back line for line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import regex
import sentencex

from smtflow.core.languages import base_language
from smtflow.core.lines import normalise
from smtflow.text.splitting import SPANS_SPACES

# After these, the next sentence follows with no space.
_WIDE_END = re.compile("[。！？．｡][」』）”’]*$")
_has_inner_end = regex.compile(r"\p{Sentence_Terminal}.").search
_first_letter_or_digit = re.compile(r"[^\W_]").search


def _split_line(line: str, language: str, unbroken: Sequence[re.Pattern]) -> list[str]:
    """A doubtful cut is not made: two sentences translate well together, and half of one does not."""
    if not _has_inner_end(line):
        return [line]
    inside = {
        at for pattern in unbroken for m in pattern.finditer(line) for at in range(m.start() + 1, m.end())
    }
    cuts, position = [0], 0
    for sentence in filter(None, map(str.strip, sentencex.segment(language, line))):
        start = line.find(sentence, position)
        if start < 0:
            break
        first = _first_letter_or_digit(sentence)
        is_apart = line[start - 1] == " " or _WIDE_END.search(line[max(start - 4, 0) : start])
        if (
            start
            and is_apart
            and start not in inside
            and first
            and not (first[0].islower() or first[0].isdigit())
        ):
            cuts.append(start)
        position = start + len(sentence)
    return [line[start:end].strip() for start, end in pairwise([*cuts, len(line)])]


def join_sentences(sentences: Iterable[str]) -> str:
    return "".join(text if _WIDE_END.search(text[-4:]) else f"{text} " for text in sentences if text).rstrip(
        " "
    )


@dataclass(frozen=True)
class Paragraphs:
    sentences: list[str]
    offsets: list[int]
    """Line `n` is `sentences[offsets[n]:offsets[n + 1]]`, and has at least one, which may be empty."""

    @classmethod
    def split(cls, lines: Iterable[str], language: str, unbroken: Sequence[re.Pattern] = ()) -> Self:
        """No cut falls inside a tag, a template, or a match of a pattern in `unbroken`."""
        language, patterns = base_language(language), [SPANS_SPACES, *unbroken]
        split = [_split_line(normalise(line), language, patterns) for line in lines]
        return cls([sentence for line in split for sentence in line], [0, *accumulate(map(len, split))])

    def lines(self) -> list[range]:
        """The sentences of each line."""
        return [range(*bounds) for bounds in pairwise(self.offsets)]

    def join(self, translations: Sequence[str]) -> list[str]:
        """One translation for each sentence becomes one for each line."""
        return [join_sentences(translations[start:end]) for start, end in pairwise(self.offsets)]
