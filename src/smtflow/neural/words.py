"""A word as the network sees it: the sum of three vectors, for the word, its beginning and its ending.

So a rare or unknown word still shows its stem and its inflection.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab

PIECES = 3
_BEGINNING, _ENDING = 5, 3
# Pieces seen once share one vector of their kind, which so learns to stand for the unknown ones.
_LEAST_COUNT = 2
_EDGE_PIECES, _RARE_PIECES = np.arange(PIECES), PIECES + np.arange(PIECES)


class Encoded(NamedTuple):
    """A text whose word ids start at 1, since 0 is `EDGE`."""

    sentences: Ragged
    pieces: np.ndarray
    """int32 [words + 1, PIECES]: rows of this side's embeddings."""
    ranks: np.ndarray
    """int32 [words + 1]: 0 for the edge, then by falling frequency in training, and last the unknown."""


def _piece_lines(vocab: Vocab) -> Iterator[str]:
    for word in vocab.words:
        yield f"w{word} b{word[:_BEGINNING].lower()} {'E' if word[0].isupper() else 'e'}{word[-_ENDING:]}"


@dataclass(frozen=True, eq=False)
class WordPieces:
    words: Vocab
    """By falling frequency."""
    pieces: Vocab

    @classmethod
    def learn(cls, text: Text) -> Self:
        counts = np.bincount(text.sentences.values, minlength=len(text.vocab))
        pieces, ids = Vocab.build(_piece_lines(text.vocab))
        common = np.flatnonzero(np.bincount(ids.values, np.repeat(counts, PIECES)) >= _LEAST_COUNT)
        return cls(text.vocab.subset(np.argsort(-counts, kind="stable")), pieces.subset(common))

    @property
    def embedding_count(self) -> int:
        return len(self.pieces) + 2 * PIECES

    @property
    def rank_count(self) -> int:
        return len(self.words) + 2

    def encode(self, text: Text) -> Encoded:
        text = text.compact()
        ids, ranks = (
            self.pieces.encode(_piece_lines(text.vocab)).values.reshape(-1, PIECES),
            self.words.ids_of(text.vocab),
        )
        pieces = np.vstack((_EDGE_PIECES, np.where(ids == ABSENT, _RARE_PIECES, ids + 2 * PIECES)))
        ranks = np.append(0, np.where(ranks == ABSENT, len(self.words), ranks) + 1)
        sentences = Ragged(text.sentences.values + 1, text.sentences.offsets)
        return Encoded(sentences, pieces.astype(np.int32), ranks.astype(np.int32))
