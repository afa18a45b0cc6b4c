"""The default segmenter: a semi-Markov model with a lexicon each of prefixes, stems and suffixes.

    p(morphs, tags) = Π p(tag | previous tag) · p(morph | tag) · p(end | last tag)
    p(morph | tag)  = (max(count - discount, 0) + prior · spelling(morph)) / (total + prior)

Tags match `prefix* stem+ suffix*`. The discounted mass is not handed back, so a tag whose morphs are
mostly rare is a costly one to use.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from smtflow.core.sequences import SequenceSet
from smtflow.morph.segmentations import Segmentation, Shape, best_segmentations
from smtflow.morph.spelling import Spelling, flat_spans, spans

PREFIX, STEM, SUFFIX, EDGE = range(4)
"""`EDGE` is the start as a previous tag, and the end as a next one."""

FIRST_TRANSITIONS = np.array([[0.1, 0.9, 0, 0], [0, 0.1, 0.6, 0.3], [0, 0, 0.4, 0.6], [0.1, 0.9, 0, 0]])
_MIN_PREFIX_LETTERS = 2


@cache
def allowed_tags(length: int, max_affix_letters: int) -> np.ndarray:
    """Which tags each span of a word is of a length to take, bool [spans, 3]."""
    starts, ends = spans(length)
    is_short = ends - starts <= max_affix_letters
    return np.column_stack((is_short & (ends - starts >= _MIN_PREFIX_LETTERS), ends > starts, is_short))


@cache
def _shape(length: int, max_affix_letters: int) -> tuple[Shape, np.ndarray]:
    """The lattice, and the span, previous tag and tag of each edge [3, edges]. The end has the span -1."""
    nodes, edges = {(0, EDGE): 0}, []
    allowed = allowed_tags(length, max_affix_letters)
    for span, (start, end) in enumerate(zip(*(each.tolist() for each in spans(length)), strict=True)):
        for previous, tag in np.argwhere(FIRST_TRANSITIONS[:, :EDGE] * allowed[span]).tolist():
            if (start, previous) in nodes:
                head = nodes.setdefault((end, tag), len(nodes))
                edges.append((nodes[start, previous], head, start, span, previous, tag))
    edges += [
        (nodes[length, tag], len(nodes), 0, -1, tag, EDGE) for tag in (STEM, SUFFIX) if (length, tag) in nodes
    ]
    columns = np.array(edges, np.int32).T.copy()
    return Shape(len(nodes) + 1, *columns[:3]), columns[3:]


@dataclass(frozen=True, eq=False)
class MorphLexicon:
    morphs: SequenceSet
    """Folded, as code points."""
    probabilities: np.ndarray
    """The counted part of p(morph | tag), [morphs + 1, 3]. The last row, of zeros, is for `ABSENT`."""
    spelling_weights: np.ndarray
    """prior / (total + prior) for each tag."""
    spelling: Spelling
    transitions: np.ndarray
    """[previous tag 4, tag 4]."""
    max_affix_letters: int

    def lattices(self, letters: np.ndarray) -> tuple[Shape, np.ndarray]:
        shape, (edge_spans, previous, tags) = _shape(letters.shape[1], self.max_affix_letters)
        ids = self.morphs.find(*flat_spans(letters)).reshape(len(letters), -1)
        spelt = self.spelling.probabilities(letters)[:, :, None] * self.spelling_weights
        emissions = np.log(self.probabilities[ids] + spelt)
        scores = np.tile(np.log(self.transitions[previous, tags]), (len(letters), 1))
        emitting = np.count_nonzero(tags != EDGE)
        scores[:, :emitting] += emissions[:, edge_spans[:emitting], tags[:emitting]]
        return shape, scores

    def segment(
        self, words: Sequence[str], k: int = 1, threads: int | None = None
    ) -> list[list[Segmentation]]:
        """Each word's `k` best segmentations, scored by the log probability of their best tags."""
        return best_segmentations(self, words, k, threads)
