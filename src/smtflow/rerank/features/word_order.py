"""How far a candidate departs from the order of its source, and which words it leaves unlinked."""

import numpy as np

from smtflow.core.jit import kernel
from smtflow.rerank.features.evidence import Evidence

_CROSSINGS, _JUMPS, _BACKWARD_JUMPS, _LONGEST_JUMP, _LINKED_SOURCE, _LINKED_TARGET = range(6)


@kernel
def _count(links: np.ndarray, offsets: np.ndarray, origins: np.ndarray, counts: np.ndarray) -> None:
    """`origins` is room for the first source position of each word of a candidate, and starts as -1."""
    for row in range(len(counts)):
        length = 0
        for link in range(offsets[row], offsets[row + 1]):
            source, target = links[link, 0], links[link, 1]
            is_new = True
            for earlier in range(offsets[row], link):
                counts[row, _CROSSINGS] += (links[earlier, 0] - source) * (links[earlier, 1] - target) < 0
                is_new &= links[earlier, 0] != source
            counts[row, _LINKED_SOURCE] += is_new
            if origins[target] < 0 or source < origins[target]:
                origins[target] = source
            length = max(length, target + 1)
        last = -1
        for target in range(length):
            if origins[target] >= 0:
                step = origins[target] - last
                counts[row, _LINKED_TARGET] += 1
                counts[row, _JUMPS] += step > 1
                counts[row, _BACKWARD_JUMPS] += step < 0
                counts[row, _LONGEST_JUMP] = max(counts[row, _LONGEST_JUMP], abs(step))
                last, origins[target] = origins[target], -1


def word_order(evidence: Evidence) -> np.ndarray | None:
    """Pairs of links that cross; jumps forward and back in the source from one linked word of the
    candidate to the next, and the longest step; source words and target words with no link."""
    nbest, sources, links = evidence.nbest, evidence.sources, evidence.links
    if sources is None or links is None:
        return None
    counts = np.zeros((len(links), _LINKED_TARGET + 1), np.int64)
    _count(links.values, links.offsets, np.full(links.values.max(initial=0) + 1, -1), counts)
    counts[:, _LINKED_SOURCE] = np.repeat(sources.sentences.lengths, nbest.sizes) - counts[:, _LINKED_SOURCE]
    counts[:, _LINKED_TARGET] = nbest.candidates.sentences.lengths - counts[:, _LINKED_TARGET]
    return counts
