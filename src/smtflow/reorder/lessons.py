"""What the reorderer learns from: the best linked sentences, and where each of their words belongs."""

import numpy as np

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of

# Shorter sentences are often linked throughout, but teach little; this many unlinked words are added to each.
_PRIOR_UNLINKED = 2


def _linked_tokens(sentences: Ragged, links: Links) -> np.ndarray:
    return np.repeat(sentences.offsets[:-1], links.lengths) + links.values[:, 0]


def target_places(sentences: Ragged, links: Links) -> tuple[np.ndarray, np.ndarray]:
    """For each token, the mean position of its links, and whether it has any.

    A word with none goes with the next linked word, or at the end of a sentence with the last.
    """
    size, lengths = len(sentences.values), sentences.lengths
    tokens = _linked_tokens(sentences, links)
    counts = np.bincount(tokens, minlength=size)
    places, linked = np.bincount(tokens, links.values[:, 1], size) / np.maximum(counts, 1), counts > 0
    before = np.maximum.accumulate(np.where(linked, np.arange(size), 0))
    after = np.minimum.accumulate(np.where(linked, np.arange(size), size)[::-1])[::-1]
    stand_ins = np.where(after < np.repeat(sentences.offsets[1:], lengths), after, before)
    return places[stand_ins].astype(np.float32), linked


def best_linked(sentences: Ragged, links: Links, max_tokens: int) -> np.ndarray:
    """The rows with the greatest shares of linked words, rising. Each has two linked words or more."""
    linked = np.zeros(len(sentences.values), bool)
    linked[_linked_tokens(sentences, links)] = True
    counts = np.diff(offsets_of(linked)[sentences.offsets])
    rows = np.argsort(-counts / (sentences.lengths + _PRIOR_UNLINKED), kind="stable")
    rows = rows[counts[rows] > 1]
    return np.sort(rows[np.cumsum(sentences.lengths[rows]) - sentences.lengths[rows] < max_tokens])
