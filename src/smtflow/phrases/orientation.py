"""Word-based orientations, as in Moses's `wbe-msd-bidirectional-fe` (Koehn and others 2005).

Take the target word just before a pair. If it is linked to the source word just before the pair, the
orientation is monotone; to the one just after, swap; to both or neither, discontinuous. The orientation
to the next phrase mirrors this. The two sentences count as linked at their starts and at their ends.
"""

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.phrases.linked_corpus import LinkedCorpus, Side
from smtflow.phrases.occurrences import Occurrences
from smtflow.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATIONS, SWAP


@inner
def _orientation(target: Side, neighbour: int, monotone_source: int, swap_source: int) -> int:
    monotone = swap = False
    for link in range(target.link_offsets[neighbour], target.link_offsets[neighbour + 1]):
        monotone |= target.partners[link] == monotone_source
        swap |= target.partners[link] == swap_source
    if monotone == swap:
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP


@kernel
def _count(corpus: LinkedCorpus, occurrences: Occurrences, pairs: np.ndarray, counts: np.ndarray) -> None:
    source, target = corpus.source, corpus.target
    for row in range(len(pairs)):
        start, end = occurrences.source_starts[row], occurrences.source_ends[row]
        sentence = corpus.sentence_of_source_token[start]
        if occurrences.target_starts[row] > target.sentence_offsets[sentence]:
            previous = _orientation(target, occurrences.target_starts[row] - 1, start - 1, end)
        else:
            previous = MONOTONE if start == source.sentence_offsets[sentence] else DISCONTINUOUS
        if occurrences.target_ends[row] < target.sentence_offsets[sentence + 1]:
            following = _orientation(target, occurrences.target_ends[row], end, start - 1)
        else:
            following = MONOTONE if end == source.sentence_offsets[sentence + 1] else DISCONTINUOUS
        counts[pairs[row], previous] += 1
        counts[pairs[row], ORIENTATIONS + following] += 1


def count_orientations(corpus: LinkedCorpus, occurrences: Occurrences, pairs: np.ndarray) -> np.ndarray:
    """int32 [pairs, 6], given the number of each occurrence's pair."""
    counts = np.zeros((pairs.max(initial=-1) + 1, 2 * ORIENTATIONS), np.int32)
    _count(corpus, occurrences, pairs, counts)
    return counts
