"""How far word links are from running side by side.

Two links that share no word either cross or do not. With D pairs that cross and C that do not, the share of
crossings is D / (C + D), and Kendall's tau is (C - D) / (C + D).
"""

from dataclasses import dataclass

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.links import Links


@dataclass(frozen=True)
class OrderMeasures:
    crossing_share: float
    """Of all the corpus's pairs of links, from 0 to 1."""
    crossings_per_sentence: float
    kendall_tau: float
    """The mean over sentences with a pair of links: 1 in the same order, and -1 in the opposite one."""
    fragmentation: float
    """The share of steps, between linked source words read in the target's order, that are jumps."""


@kernel
def _count_pairs(links: np.ndarray, offsets: np.ndarray, crossing: np.ndarray, parallel: np.ndarray) -> None:
    for sentence in range(len(offsets) - 1):
        for second in range(offsets[sentence], offsets[sentence + 1]):
            for first in range(offsets[sentence], second):
                slope = (links[second, 0] - links[first, 0]) * (links[second, 1] - links[first, 1])
                crossing[sentence] += slope < 0
                parallel[sentence] += slope > 0


def _fragmentation(links: Links) -> float:
    words, word_of_link = np.unique(links.row_of_each_value() << 32 | links.values[:, 0], return_inverse=True)
    targets = np.bincount(word_of_link, links.values[:, 1]) / np.bincount(word_of_link)
    sentences = words >> 32
    steps = np.diff(np.lexsort((targets, sentences)))[np.diff(sentences) == 0]
    return float(np.mean(steps != 1)) if len(steps) else 0.0


def measure_order(links: Links) -> OrderMeasures:
    crossing, parallel = np.zeros((2, len(links)), np.int64)
    _count_pairs(np.ascontiguousarray(links.values, np.int32), links.offsets, crossing, parallel)
    pairs = crossing + parallel
    taus = (parallel - crossing)[pairs > 0] / pairs[pairs > 0]
    return OrderMeasures(
        float(crossing.sum() / max(pairs.sum(), 1)),
        float(crossing.sum() / max(len(links), 1)),
        float(taus.mean()) if len(taus) else 1.0,
        _fragmentation(links),
    )
