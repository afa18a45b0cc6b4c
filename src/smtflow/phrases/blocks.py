"""Hierarchical orientations (Galley and Manning 2008).

A block is a phrase pair of any length. A pair is monotone if a block ends just before it on both sides, and
swapped if one ends just before it in the target and starts just after it in the source. The orientation
to the next block mirrors this. An edge of both sentences counts as a block.
"""

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.phrases.linked_corpus import LinkedCorpus
from smtflow.phrases.occurrences import Occurrences
from smtflow.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP


@inner
def _orientation(corpus: LinkedCorpus, start: int, end: int, neighbour: int, step: int) -> int:
    """Grow a block from the target word `neighbour`, away from the pair, until it touches `start:end`."""
    source, target = corpus.source, corpus.target
    sentence, links_before = corpus.sentence_of_source_token[start], source.link_offsets
    low, high, links = len(source.words), -1, 0
    while target.sentence_offsets[sentence] <= neighbour < target.sentence_offsets[sentence + 1]:
        for link in range(target.link_offsets[neighbour], target.link_offsets[neighbour + 1]):
            low, high = min(low, target.partners[link]), max(high, target.partners[link])
            links += 1
        if low < start <= high:
            return DISCONTINUOUS
        # It is a block if these are all the links of the source words from its far end up to the pair.
        if links and high < start and links == links_before[start] - links_before[low]:
            return MONOTONE if step < 0 else SWAP
        if links and low >= end and links == links_before[high + 1] - links_before[end]:
            return SWAP if step < 0 else MONOTONE
        neighbour += step
    edge = source.sentence_offsets[sentence + (step > 0)]
    is_at_edge = links_before[edge] == links_before[end if step > 0 else start]
    return MONOTONE if links == 0 and is_at_edge else DISCONTINUOUS


@kernel
def _count(corpus: LinkedCorpus, occurrences: Occurrences, pairs: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(pairs)):
        start, end = occurrences.source_starts[row], occurrences.source_ends[row]
        for side in range(2):
            neighbour = occurrences.target_ends[row] if side else occurrences.target_starts[row] - 1
            orientation = _orientation(corpus, start, end, neighbour, 2 * side - 1)
            counts[pairs[row], side * ORIENTATIONS + orientation] += 1


def count_block_orientations(corpus: LinkedCorpus, occurrences: Occurrences, pairs: np.ndarray) -> np.ndarray:
    """int32 [pairs, 6], given the number of each occurrence's pair."""
    counts = np.zeros((pairs.max(initial=-1) + 1, 2 * ORIENTATIONS), np.int32)
    _count(corpus, occurrences, pairs, counts)
    return counts
