"""The prefix-word-suffix HMM: each letter has a hidden tag, and a word's tags match `P* W+ S*`.

    p(letters, tags) = Π p(tag | previous tag) · p(letter | previous tag, tag) · p(end | last tag)

Training is forward-backward EM over distinct words. A word is cut wherever its tag changes.
Words of one length go through the recursions together, as NumPy arrays [words, tags].
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from smtflow.core.parallel import chunks, map_threads
from smtflow.morph.segmentations import Segmentation, Shape, best_segmentations
from smtflow.morph.words import code_points, folded_counts, letter_ids
from smtflow.settings.morph import TagHmmSettings

PREFIX, WORD, SUFFIX, EDGE = range(4)
"""`EDGE` is the start as a previous tag, and the end as a next one."""

_FIRST_TRANSITIONS = np.array([[0.5, 0.5, 0, 0], [0, 0.8, 0.1, 0.1], [0, 0, 0.5, 0.5], [0.2, 0.8, 0, 0]])
_CHUNK_WORDS = 4096
# An expected count added to whatever is allowed, so that every word keeps a path.
_FLOOR = 1e-3
_log = logging.getLogger(__name__)


class Expectations(NamedTuple):
    log_likelihood: float
    transitions: np.ndarray
    channel: np.ndarray


@cache
def _shape(length: int) -> tuple[Shape, np.ndarray]:
    """The lattice, and the position, previous tag and tag of each edge [3, edges]."""
    nodes, edges = {(0, EDGE): 0}, []
    for position in range(length + 1):
        for previous in [tag for place, tag in nodes if place == position]:
            for tag in np.flatnonzero(_FIRST_TRANSITIONS[previous]).tolist():
                if (tag == EDGE) == (position == length):
                    head = nodes.setdefault((position + 1, tag), len(nodes))
                    cut = position if tag not in (previous, EDGE) else 0
                    edges.append((nodes[position, previous], head, cut, position, previous, tag))
    columns = np.array(edges, np.int32).T.copy()
    return Shape(len(nodes), *columns[:3]), columns[3:]


@dataclass(frozen=True, eq=False)
class TagHmm:
    alphabet: np.ndarray
    """Sorted code points."""
    transitions: np.ndarray
    """[previous tag 4, tag 4]."""
    channel: np.ndarray
    """[letter, previous tag 4, tag 3]. The last letter stands for all unseen ones."""

    def expectations(self, letters: np.ndarray) -> Expectations:
        """The expected counts in words of one length, given as letter ids [words, length]."""
        steps = self.channel[letters.T] * self.transitions[:, :EDGE]
        forward = np.zeros((len(steps) + 1, len(letters), 4))
        forward[0, :, EDGE] = 1
        for position, step in enumerate(steps):
            forward[position + 1, :, :EDGE] = np.einsum("wp,wpt->wt", forward[position], step)
        likelihoods = (forward[-1] * self.transitions[:, EDGE]).sum(axis=1)
        backward = self.transitions[:, EDGE] / likelihoods[:, None]
        ends = (forward[-1] * backward).sum(axis=0)
        for position in reversed(range(len(steps))):
            steps[position] *= backward[:, None, :EDGE]
            backward = steps[position].sum(axis=2)
            steps[position] *= forward[position, :, :, None]
        cells = letters.T.reshape(-1, 1) * 12 + np.arange(12)
        channel = np.bincount(cells.ravel(), steps.ravel(), self.channel.size).reshape(self.channel.shape)
        return Expectations(np.log(likelihoods).sum(), np.column_stack((channel.sum(axis=0), ends)), channel)

    def lattices(self, letters: np.ndarray) -> tuple[Shape, np.ndarray]:
        shape, (positions, previous, tags) = _shape(letters.shape[1])
        scores = np.tile(np.log(self.transitions[previous, tags]), (len(letters), 1))
        emits = tags != EDGE
        emitted = letter_ids(self.alphabet, letters)[:, positions[emits]]
        scores[:, emits] += np.log(self.channel[emitted, previous[emits], tags[emits]])
        return shape, scores

    def segment(
        self, words: Sequence[str], k: int = 1, threads: int | None = None
    ) -> list[list[Segmentation]]:
        """Each word's `k` best segmentations, scored by the log probability of their best tags."""
        return best_segmentations(self, words, k, threads)


def _estimate(alphabet: np.ndarray, transitions: np.ndarray, channel: np.ndarray) -> TagHmm:
    transitions, channel = transitions + _FLOOR * (_FIRST_TRANSITIONS > 0), channel + _FLOOR
    return TagHmm(alphabet, transitions / transitions.sum(axis=1)[:, None], channel / channel.sum(axis=0))


def train_tag_hmm(
    counts: Mapping[str, int], settings: TagHmmSettings = TagHmmSettings(), threads: int | None = None
) -> TagHmm:
    words = list(folded_counts(counts, settings.max_words))
    letters = code_points(words).values
    alphabet, batches = np.unique(letters), []
    for length, same in groupby(words, len):
        ids = letter_ids(alphabet, code_points(list(same)).values).reshape(-1, length)
        batches += [ids[start:end] for start, end in chunks(len(ids), _CHUNK_WORDS)]
    model = _estimate(alphabet, _FIRST_TRANSITIONS, np.ones((len(alphabet) + 1, 4, 3)))
    for iteration in range(1, settings.iterations + 1):
        parts = map_threads(model.expectations, batches, threads)
        log_likelihood, transitions, channel = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
        perplexity = np.exp(-log_likelihood / (len(letters) + len(words)))
        _log.info("iteration %d: perplexity %.3f per letter", iteration, perplexity)
        model = _estimate(alphabet, transitions, channel)
    return model
