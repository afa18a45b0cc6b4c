"""What the learnt reorderer knows of a token: a row of its embedding table for each of a few features."""

import unicodedata
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.errors import InputError
from smtflow.core.ragged import offsets_of
from smtflow.core.vocab import Vocab
from smtflow.lm.classes import induce_classes
from smtflow.text.marks import JOINER

_CLASSES = 50
_LEAST_COUNT = 3
_MOST_WORDS = 50_000
_HASHED_ROWS = 1 << 12
_SPELLING_FEATURES = 3


def _spelling_rows(word: str) -> list[int]:
    """Its last two and three letters, and its script, case and joiners."""
    bare = word.strip(JOINER) or word
    script = unicodedata.name(bare[0], "").partition(" ")[0]
    shape = f"{script} {unicodedata.category(bare[0])} {word[0] == JOINER} {word[-1] == JOINER}"
    return [zlib.crc32(text.encode()) % _HASHED_ROWS for text in (f" {bare[-2:]}", bare[-3:], shape)]


@dataclass(frozen=True, eq=False)
class TokenFeatures:
    words: Vocab
    """Those that are common enough for a row of their own."""
    classes: np.ndarray
    """One more than each word's induced class, and last 0, which is what `ABSENT` finds."""
    tags: Vocab | None

    @classmethod
    def of(cls, source: Annotated) -> Self:
        text = source.words
        counts = np.bincount(text.sentences.values, minlength=len(text.vocab))
        common = np.argsort(-counts, kind="stable")[: min((counts >= _LEAST_COUNT).sum(), _MOST_WORDS)]
        classes = induce_classes(text, _CLASSES)[common] + 1 if len(common) else np.zeros(0, np.int32)
        tags = source.factors["tag"].compact().vocab if "tag" in source.factors else None
        return cls(text.vocab.subset(common), np.append(classes, 0), tags)

    @property
    def starts(self) -> np.ndarray:
        """Where the rows of words, classes, spellings and tags start, and where they end."""
        tags = 0 if self.tags is None else len(self.tags) + 1
        return offsets_of([len(self.words) + 1, _CLASSES + 1, _HASHED_ROWS, tags])

    def rows(self, source: Annotated) -> np.ndarray:
        """int32 [tokens, features]. The first is the word's, which is 0 for a word with no row of its own."""
        vocab, (_, classes, spellings, tags, _) = source.words.vocab, self.starts
        known = self.words.ids_of(vocab)
        spelt = np.array([_spelling_rows(word) for word in vocab.words]).reshape(-1, _SPELLING_FEATURES)
        by_word = np.column_stack([known + 1, classes + self.classes[known], spellings + spelt])
        rows = by_word.astype(np.int32)[source.words.sentences.values]
        if self.tags is None or not len(rows):
            return rows
        if "tag" not in source.factors:
            raise InputError("the reorderer learnt from tags, but this text has none. Give it tagged text.")
        tag_rows = tags + 1 + source.factors["tag"].in_vocab(self.tags).values
        return np.column_stack([rows, tag_rows.astype(np.int32)])
