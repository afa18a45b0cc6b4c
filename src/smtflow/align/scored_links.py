"""Word links with probabilities, and their text form: `0-0:0.98 1-2:0.41`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab

_SCORED_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9}):([01]?\.[0-9]+|[01])")


@dataclass(frozen=True, eq=False)
class ScoredLinks:
    links: Links
    percents: np.ndarray
    """uint8, beside `links.values`. Whole percents, so that the text form loses nothing."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        links = Links.concatenate([part.links for part in parts])
        return cls(links, np.concatenate([part.percents for part in parts]))

    @classmethod
    def from_lines(cls, lines: Iterable[str], path: str | Path = "links") -> Self:
        text = Text.from_lines(lines)
        fields = np.empty((len(text.vocab), 3), np.int32)
        for word_id, word in enumerate(text.vocab.words):
            if not (match := _SCORED_LINK.fullmatch(word)) or float(match[3]) > 1:
                problem = f"{word[:40]!r} is not a link with a probability. Write them as `0-0:0.98 1-2:0.4`."
                raise InputError(problem, path, text.first_line_with(word_id))
            fields[word_id] = int(match[1]), int(match[2]), round(100 * float(match[3]))
        ids = text.sentences.values
        return cls(Links(fields[ids, :2], text.sentences.offsets), fields[ids, 2].astype(np.uint8))

    def __len__(self) -> int:
        return len(self.links)

    @property
    def probabilities(self) -> np.ndarray:
        return self.percents / 100

    def slice(self, start: int, end: int) -> Self:
        offsets = self.links.offsets
        return type(self)(self.links.slice(start, end), self.percents[offsets[start] : offsets[end]])

    def above(self, threshold: float) -> Links:
        """Posterior decoding: the links whose probability is at least `threshold`."""
        kept = np.flatnonzero((np.arange(101) / 100 >= threshold)[self.percents])
        return Links(self.links.values[kept], np.searchsorted(kept, self.links.offsets))

    def lines(self) -> list[str]:
        sources, targets = self.links.values.T.astype(np.int64)
        codes, ids = np.unique(sources << 32 | targets << 8 | self.percents, return_inverse=True)
        spelt = (f"{code >> 32}-{code >> 8 & 0xFFFFFF}:{(code & 0xFF) / 100:.2f}" for code in codes.tolist())
        return Vocab.build(spelt)[0].decode(Ragged(ids.astype(np.int32), self.links.offsets))
