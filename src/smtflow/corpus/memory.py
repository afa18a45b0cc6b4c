"""The training pairs as a translation memory, which answers exact matches straight from a memory map."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.lines import normalise
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.corpus.pairs import Pairs


def _as_bytes(lines: Iterable[str]) -> Ragged:
    encoded = [normalise(line).encode() for line in lines]
    return Ragged(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(list(map(len, encoded))))


@dataclass(frozen=True, eq=False)
class TranslationMemory:
    sources: SequenceSet
    targets: Ragged
    """UTF-8: each source's commonest translation, or of equally common ones the first."""

    @classmethod
    def from_pairs(cls, pairs: Pairs) -> Self:
        sources, source_ids = SequenceSet.from_rows(_as_bytes(pairs.source))
        targets, target_ids = SequenceSet.from_rows(_as_bytes(pairs.target))
        keys = source_ids.astype(np.int64) * len(targets) + target_ids
        _, rows, counts = np.unique(keys, return_index=True, return_counts=True)
        rows = rows[np.lexsort((rows, -counts))]
        best = rows[np.unique(source_ids[rows], return_index=True)[1]]
        return cls(sources, targets.rows.take(target_ids[best]))

    def look_up(self, lines: Sequence[str]) -> list[str | None]:
        wanted = _as_bytes(lines)
        found = self.sources.find(wanted.values, wanted.offsets[:-1], wanted.offsets[1:])
        return [None if row == ABSENT else self.targets[row].tobytes().decode() for row in found.tolist()]
