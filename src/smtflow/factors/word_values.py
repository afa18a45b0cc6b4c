"""A factor as a function of the word alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab


def count_pairs(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs and their counts: by key, and each key's commonest value first."""
    width = np.int64(values.max(initial=0)) + 1
    codes, counts = np.unique(keys * width + values, return_counts=True)
    order = np.lexsort((-counts, codes // width))
    return (codes[order] // width).astype(np.int32), (codes[order] % width).astype(np.int32), counts[order]


@dataclass(frozen=True, eq=False)
class WordValues:
    words: Vocab
    values: Vocab
    ids: np.ndarray
    """int32: each word's value. One more entry, `ABSENT`, stands for the words that are not here."""

    @classmethod
    def commonest(cls, words: Text, factor: Text, counted: np.ndarray | slice = slice(None)) -> Self:
        """Each word's commonest value among the `counted` tokens."""
        keys, values, _ = count_pairs(words.sentences.values[counted], factor.sentences.values[counted])
        seen, firsts = np.unique(keys, return_index=True)
        return cls(words.vocab.subset(seen), factor.vocab, np.append(values[firsts], np.int32(ABSENT)))

    @classmethod
    def from_pairs(cls, words: Sequence[str], values: Sequence[str]) -> Self:
        return cls.commonest(Text.from_lines(words), Text.from_lines(values))

    def of(self, words: Sequence[str]) -> list[str]:
        """Each word's value, or nothing."""
        ids = self.ids[self.words.encode(words).values]
        return self.values.decode(Ragged(ids[ids != ABSENT], np.append(0, np.cumsum(ids != ABSENT))))

    def ids_in(self, text: Text) -> Ragged:
        return Ragged(self.ids[self.words.ids_of(text.vocab)][text.sentences.values], text.sentences.offsets)
