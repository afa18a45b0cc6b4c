"""The phrase table. An entry is one phrase pair; the entries of a source phrase lie together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet
from smtflow.core.vocab import Vocab

MONOTONE, SWAP, DISCONTINUOUS = range(3)
ORIENTATIONS = 3


@dataclass(frozen=True, eq=False)
class PhraseTable:
    source_vocab: Vocab
    target_vocab: Vocab
    sources: SequenceSet
    """The distinct source phrases, as int32 ids into `source_vocab`."""
    longest_source: int
    entry_offsets: np.ndarray
    """int64 [sources + 1]: source phrase `s` has entries `entry_offsets[s]:entry_offsets[s + 1]`.

    They are in order of falling p(target | source), so the likeliest few are read without the rest.
    """
    targets: Ragged
    """Each entry's target phrase, as int32 ids into `target_vocab`."""
    scores: np.ndarray
    """float32 [entries, 4], natural logs: p(f|e), lex(f|e), p(e|f), lex(e|f), as in Moses.

    An imported table may have any number of columns.
    """
    reordering: np.ndarray | None
    """float32 [entries, 6], natural logs: each orientation to the previous phrase, then to the next."""
    links: Links
    """Each entry's word links, as positions inside its two phrases; int8."""
    counts: np.ndarray | None
    """float32 [entries, 3]: how often the target phrase, the source phrase and the pair were extracted."""
    hierarchical: np.ndarray | None = None
    """As `reordering`, but to the previous and the next block of phrases."""

    def __len__(self) -> int:
        return len(self.scores)

    def with_entries(self, entries: np.ndarray) -> Self:
        """Those entries, in that order. The source phrases and `entry_offsets` stay as they are."""
        return replace(
            self,
            targets=self.targets.take(entries),
            scores=self.scores.take(entries, axis=0),
            reordering=None if self.reordering is None else self.reordering.take(entries, axis=0),
            links=self.links.take(entries),
            counts=None if self.counts is None else self.counts.take(entries, axis=0),
            hierarchical=None if self.hierarchical is None else self.hierarchical.take(entries, axis=0),
        )
