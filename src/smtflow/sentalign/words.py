"""Sentences as the stems that lexical evidence is counted over. No rule here knows the language."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import regex

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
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


@dataclass(frozen=True, eq=False)
class Stems:
    """One side of a document. A `Text` would keep a hash table that outweighs a short document many times."""

    words: list[str]
    sentences: Ragged
    """int32 places in `words`."""

    @classmethod
    def of(cls, sentences: Iterable[str]) -> Self:
        text = stemmed(sentences)
        return cls(text.vocab.words, text.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.sentences.values, minlength=len(self.words))


def join_stems(parts: Sequence[Stems]) -> Text:
    vocab, ids = Vocab.build(" ".join(part.words) for part in parts)
    rows = [
        Ragged(new[part.sentences.values], part.sentences.offsets)
        for part, new in zip(parts, ids, strict=True)
    ]
    return Text(vocab, Ragged.concatenate(rows))


def stemmed(sentences: Iterable[str]) -> Text:
    return Text.from_lines(sentence.replace("\n", " ") for sentence in sentences).map_words(stems)


@lru_cache(maxsize=1 << 17)
def likeness_key(stem: str) -> str:
    """Words of two languages look alike if their keys are equal."""
    return stem if stem.isdecimal() else stem[:_LIKENESS_LENGTH].translate(_SOUNDS)
