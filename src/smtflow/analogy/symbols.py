"""Strings as rows of int32 symbols: code points for letters, ids for words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.lines import normalise
from smtflow.core.ragged import Ragged
from smtflow.core.vocab import Vocab
from smtflow.settings.analogy import Unit


@dataclass(frozen=True, eq=False)
class Symbols:
    vocab: Vocab | None
    """The words in sorted order, so that ties fall alphabetically; None for letters."""

    @classmethod
    def of(cls, strings: Sequence[str], unit: Unit) -> Self:
        if unit == "letters":
            return cls(None)
        return cls(Vocab.build(sorted({word for string in strings for word in normalise(string).split()}))[0])

    def encode(self, strings: Sequence[str]) -> Ragged:
        lines = map(normalise, strings)
        if self.vocab is None:
            return Ragged.from_rows([ord(letter) for letter in line] for line in lines)
        return self.vocab.encode(lines)

    def decode(self, row: np.ndarray) -> str:
        if self.vocab is None:
            return "".join(map(chr, row.tolist()))
        return " ".join(self.vocab[word] for word in row.tolist())
