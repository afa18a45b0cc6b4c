"""Where phrase pairs occur (Koehn, Och and Marcu 2003).

Two spans form a pair when a link joins them and no link has just one of its ends inside them.
Unaligned words may thus stand at either edge.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.phrases.batches import Batch
from smtflow.phrases.linked_corpus import LinkedCorpus, Side, is_unaligned

_EXPECTED_FOR_EACH_START = 16


class Occurrences(NamedTuple):
    """int32 [occurrences] each: positions in the corpus, ends excluded."""

    source_starts: np.ndarray
    source_ends: np.ndarray
    target_starts: np.ndarray
    target_ends: np.ndarray

    def take(self, rows: np.ndarray) -> "Occurrences":
        return Occurrences(*(positions.take(rows) for positions in self))

    def swapped(self) -> "Occurrences":
        return Occurrences(self.target_starts, self.target_ends, self.source_starts, self.source_ends)


@inner
def _links_stay_inside(target: Side, low: int, high: int, source_start: int, source_end: int) -> bool:
    for link in range(target.link_offsets[low], target.link_offsets[high + 1]):
        if not source_start <= target.partners[link] < source_end:
            return False
    return True


@kernel
def _find(corpus: LinkedCorpus, batch: Batch, max_length: int, spans: np.ndarray) -> int:
    """Returns how many occurrences there are, which may be more than `spans` has room for."""
    source, target = corpus.source, corpus.target
    found = 0
    for start in batch.starts:
        sentence = corpus.sentence_of_source_token[start]
        first, last = target.sentence_offsets[sentence], target.sentence_offsets[sentence + 1] - 1
        low, high = last, first - 1
        for end in range(start + 1, min(start + batch.longest, source.sentence_offsets[sentence + 1]) + 1):
            for link in range(source.link_offsets[end - 1], source.link_offsets[end]):
                low, high = min(low, source.partners[link]), max(high, source.partners[link])
            if high - low >= max_length:
                break
            if (
                high < low
                or end - start < batch.shortest
                or not _links_stay_inside(target, low, high, start, end)
            ):
                continue
            left = low
            while left >= first and high - left < max_length and (left == low or is_unaligned(target, left)):
                for right in range(high, min(last + 1, left + max_length)):
                    if right > high and not is_unaligned(target, right):
                        break
                    if found < spans.shape[1]:
                        spans[0, found], spans[1, found] = start, end
                        spans[2, found], spans[3, found] = left, right + 1
                    found += 1
                left -= 1
    return found


def find_occurrences(corpus: LinkedCorpus, batch: Batch, max_length: int) -> Occurrences:
    """Every phrase pair whose source span is in the batch."""
    room = _EXPECTED_FOR_EACH_START * len(batch.starts)
    while True:
        spans = np.empty((4, room), np.int32)
        found = _find(corpus, batch, max_length, spans)
        if found <= room:
            return Occurrences(*spans[:, :found])
        room = found
