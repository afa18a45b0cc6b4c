"""Sentences as the stems that lexical evidence is counted over. No rule here knows the language."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import regex

from smtflow.core.text import Text
from smtflow.text.marks import RESERVED, UNSPACED

STEM_LENGTH = 5
_LIKENESS_LENGTH = 4
# An ideograph is a word. In other unspaced scripts a letter says too little, so each two neighbours are one.
_LETTER = rf"[{UNSPACED}&&[\p{{L}}\p{{M}}]--\p{{Han}}]"
_pieces = regex.compile(
    rf"(?V1)(\d+|\p{{Han}})|({_LETTER}+)|([[\p{{L}}\p{{M}}\u200c\u200d]--{UNSPACED}]+|\S)"
).findall
_without_accents = regex.compile(r"[\u0300-\u036f]+").sub
_VARIANTS = str.maketrans("ı。、«»“”„「」『』‘’–—", 'i.,"""""""""\'\'--')
_SOUNDS = str.maketrans("kzyjw", "cciiv")


@lru_cache(maxsize=1 << 17)
def stems(word: str) -> str:
    """The stems of what stands between two spaces, with spaces between them."""
    if word.isascii():
        word = word.lower()
        if word.isalpha():
            return word[:STEM_LENGTH]
    else:
        word = _without_accents("", unicodedata.normalize("NFKD", word.strip(RESERVED)))
        word = unicodedata.normalize("NFC", word).casefold().translate(_VARIANTS)
    found = []
    for whole, unspaced, spaced in _pieces(word):
        if unspaced:
            found += [unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1))]
        elif whole.isdecimal():
            found.append("".join(str(int(digit)) for digit in whole))
        else:
            found.append(whole or spaced[:STEM_LENGTH])
    return " ".join(found)


def stemmed(sentences: Iterable[str]) -> Text:
    return Text.from_lines(sentence.replace("\n", " ") for sentence in sentences).map_words(stems)


def likeness_key(stem: str) -> str:
    """Words of two languages look alike if their keys are equal."""
    return stem if stem.isdecimal() else stem[:_LIKENESS_LENGTH].translate(_SOUNDS)
