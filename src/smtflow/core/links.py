"""Word links, and their Pharaoh text form: `0-0 1-2`, source position first, 0-based."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


@dataclass(frozen=True, eq=False)
class Links(Ragged):
    """A row for each sentence pair. `values` is int32 [links, 2]: source position, target position."""

    @classmethod
    def from_pairs(cls, rows: Iterable[Sequence[tuple[int, int]]]) -> Self:
        ragged = Ragged.from_rows(rows)
        return cls(ragged.values.reshape(-1, 2), ragged.offsets)

    @classmethod
    def from_lines(cls, lines: Iterable[str], path: str | Path = "links") -> Self:
        text = Text.from_lines(lines)
        pairs = np.empty((len(text.vocab), 2), np.int32)
        for word_id, word in enumerate(text.vocab.words):
            if not (match := _LINK.fullmatch(word)):
                problem = f"{word[:40]!r} is not a link. Write links as `0-0 1-2`."
                raise InputError(problem, path, text.first_line_with(word_id))
            pairs[word_id] = int(match[1]), int(match[2])
        return cls(pairs[text.sentences.values], text.sentences.offsets)

    def lines(self) -> list[str]:
        width = int(self.values[:, 1].max(initial=0)) + 1
        codes = self.values[:, 0] * np.int64(width) + self.values[:, 1]
        distinct = np.sort(np.unique(codes, sorted=False))
        vocab, _ = Vocab.build(f"{code // width}-{code % width}" for code in distinct.tolist())
        return vocab.decode(Ragged(np.searchsorted(distinct, codes).astype(np.int32), self.offsets))
