"""Tokenised text whose tokens carry factors, and perhaps dependency heads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.text import Text

NO_HEAD = -1


@dataclass(frozen=True, eq=False)
class Annotated:
    words: Text
    factors: dict[str, Text] = field(default_factory=dict)
    """By name, such as `lemma` or `tag`. Each has a token for each word."""
    heads: np.ndarray | None = None
    """int32 [tokens]: the position of each word's head in its sentence, or `NO_HEAD`."""

    def __len__(self) -> int:
        return len(self.words)

    def _mapped(self, words: Text, change: Callable[[Text], Text], heads: np.ndarray | None) -> Self:
        return type(self)(words, {name: change(text) for name, text in self.factors.items()}, heads)

    def take(self, rows: np.ndarray) -> Self:
        offsets = self.words.sentences.offsets
        heads = None if self.heads is None else Ragged(self.heads, offsets).take(rows).values
        return self._mapped(self.words.take(rows).compact(), lambda text: text.take(rows), heads)

    def rearranged(self, words: Text, origins: np.ndarray) -> Self:
        """The same sentences, cut or ordered anew. `origins` has each new token's position in the old one.

        The pieces of a word all have its factors and its head. A head that was cut is its first piece.
        """
        old, new = self.words.sentences, words.sentences
        starts = np.repeat(old.offsets[:-1], new.lengths)
        tokens, heads = starts + origins, None
        if self.heads is not None:
            places = np.full(len(old.values), np.iinfo(np.int32).max)
            np.minimum.at(places, tokens, new.position_of_each_value())
            heads = self.heads[tokens]
            heads = np.where(heads == NO_HEAD, NO_HEAD, places[starts + heads.clip(0)]).astype(np.int32)

        def gathered(text: Text) -> Text:
            return Text(text.vocab, Ragged(text.sentences.values[tokens], new.offsets))

        return self._mapped(words, gathered, heads)
