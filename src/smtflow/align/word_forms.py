"""Words as the aligner sees them. Folding case and cutting endings pools the counts of rare forms."""

import re
from collections.abc import Iterable

from smtflow.settings.align import AlignSettings
from smtflow.text.marks import JOINER

_DIGIT = re.compile(r"\d")


def folded(words: Iterable[str], settings: AlignSettings) -> list[str]:
    """Without the tokeniser's joiners, so that text from any tokeniser looks alike."""
    bare = (word.strip(JOINER) or word for word in words)
    if not settings.lowercase:
        return list(bare)
    # Turkish pairs I with ı and İ with i. With no language given, all four must be one letter.
    return [word.replace("İ", "i").replace("ı", "i").casefold() for word in bare]


def cut(words: list[str], length: int) -> list[str]:
    """Numbers stay whole, as do all words if `length` is 0."""
    if length == 0:
        return words
    return [word[:length] if word.isalpha() or not _DIGIT.search(word) else word for word in words]


def word_forms(words: Iterable[str], settings: AlignSettings) -> list[str]:
    """What Models 1 and 2 see: one form for each word, never empty and never with a space."""
    return cut(folded(words, settings), settings.stem_length)
