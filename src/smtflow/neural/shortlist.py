"""The words among which the network chooses at a step, which keeps its softmax small and exact.

They are the commonest target words, the commonest other translations of the affiliated source word, and
one outcome for all the rest. So its effort goes to the choices that a decoder's lists really hold.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of, span_positions

COMMON_WORDS, LISTED_WORDS = 192, 24
OTHER = COMMON_WORDS
"""The outcome of a word that is neither common nor listed. The listed words' outcomes follow it."""

# Lets a listed word compete with the common ones from the start.
HEAD_START = 3.0
_OTHER_SHARE = 0.1


class Outcomes(NamedTuple):
    """For each step."""

    outcomes: np.ndarray
    slots: np.ndarray
    shifts: np.ndarray
    """float32: what to add to the logit of the listed word in that slot."""


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Words are ranks."""

    words: Ragged
    """For each source word, ascending."""
    counts: np.ndarray
    """float32, beside `words.values`, as is `logits`."""
    logits: np.ndarray
    other_log_probabilities: np.ndarray
    """float32, for each target word: of the word, given the outcome `OTHER`."""

    @classmethod
    def count(cls, sources: np.ndarray, targets: np.ndarray, sizes: tuple[int, int]) -> Self:
        """From each step's affiliated word and target word. `sizes` are the two sides' numbers of ranks."""
        pairs, counts = np.unique(
            (sources.astype(np.int64) << 32 | targets)[targets >= COMMON_WORDS], return_counts=True
        )
        starts = np.searchsorted(pairs >> 32, np.arange(sizes[0] + 1))
        lengths = np.minimum(np.diff(starts), LISTED_WORDS)
        kept = np.sort(np.lexsort((-counts, pairs >> 32))[span_positions(starts[:-1], lengths)])
        totals = np.repeat(np.bincount(sources, minlength=sizes[0]), lengths)
        shares = (np.bincount(targets, minlength=sizes[1]) + 1) / (_OTHER_SHARE * len(targets) + 1)
        return cls(
            Ragged((pairs[kept] & 0xFFFFFFFF).astype(np.int32), offsets_of(lengths)),
            counts[kept].astype(np.float32),
            (np.log(counts[kept] / (totals + 1)) + HEAD_START).astype(np.float32),
            np.log(np.minimum(shares, 1)).astype(np.float32),
        )

    def _find(self, sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The steps whose word is listed, and its slot."""
        rare = np.flatnonzero(targets >= COMMON_WORDS)
        starts, ends = self.words.offsets[sources[rare]], self.words.offsets[sources[rare] + 1]
        steps, entries = np.repeat(rare, ends - starts), span_positions(starts, ends - starts)
        found = self.words.values[entries] == targets[steps]
        return steps[found], entries[found] - self.words.offsets[sources[steps[found]]]

    def outcomes(self, sources: np.ndarray, targets: np.ndarray, were_counted: bool = False) -> Outcomes:
        """A step that was counted is judged by the other steps' counts, as a new one will be."""
        steps, slots = self._find(sources, targets)
        result = Outcomes(
            np.minimum(targets, OTHER), np.zeros(len(targets), np.int32), np.zeros(len(targets), np.float32)
        )
        result.outcomes[steps], result.slots[steps] = OTHER + 1 + slots, slots
        if were_counted:
            counts = self.counts[self.words.offsets[sources[steps]] + slots]
            result.shifts[steps] = np.log(1 - 1 / counts + 1e-9)
            result.outcomes[steps[counts == 1]] = OTHER
        return result
