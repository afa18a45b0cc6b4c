"""What a joint model reads and predicts at each target word (Devlin et al. 2014).

Each target word is affiliated with one source word: the middle one of its links, or else that of the next
linked word. The model reads the target words before it and the source words around that one. It predicts
the word, and the jump to the next word's affiliation. A last step predicts the sentence's end.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, span_positions

EDGE = 0
"""The word id beyond either end of a sentence."""
FARTHEST_JUMP = 5
JUMPS = 2 * FARTHEST_JUMP + 1


class Steps(NamedTuple):
    """A row for each target word and for each sentence's end."""

    history: np.ndarray
    """int32 [steps, words]: the target words before, nearest first."""
    window: np.ndarray
    """int32 [steps, 2 · reach + 1]: source words, the affiliated one in the middle."""
    arrivals: np.ndarray
    """int32: the class of the jump that led here."""
    words: np.ndarray
    departures: np.ndarray


def mirrored_links(links: Links, source_lengths: np.ndarray, target_lengths: np.ndarray) -> Links:
    lasts = np.repeat(np.column_stack((source_lengths, target_lengths)) - 1, links.lengths, axis=0)
    return Links(lasts - links.values, links.offsets)


def _padded(text: Ragged, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """All words with `margin` edges around each sentence, and where each sentence starts."""
    starts = text.offsets[:-1] + margin * np.arange(1, len(text) + 1)
    words = np.full(len(text.values) + margin * (len(text) + 1), EDGE, np.int32)
    words[span_positions(starts, text.lengths)] = text.values
    return words, starts


def _affiliations(links: Links, offsets: np.ndarray, source_lengths: np.ndarray) -> np.ndarray:
    """For each step. The end is affiliated with the position after the last source word."""
    steps = offsets[links.row_of_each_value()] + links.values[:, 1]
    counts = np.bincount(steps, minlength=offsets[-1])
    positions = np.bincount(steps, links.values[:, 0], offsets[-1]) // np.maximum(counts, 1)
    positions[offsets[1:] - 1], counts[offsets[1:] - 1] = source_lengths, 1
    linked = np.flatnonzero(counts)
    return np.repeat(positions[linked].astype(np.int64), np.diff(linked, prepend=-1))


def steps_of(
    sources: Ragged, targets: Ragged, links: Links, owners: np.ndarray, shape: tuple[int, int]
) -> Steps:
    """Target `t` translates `sources[owners[t]]`. `shape` is the history's length and the window's reach."""
    history, reach = shape
    offsets, lengths = targets.offsets + np.arange(len(targets) + 1), targets.lengths + 1
    positions, sentences = _affiliations(links, offsets, sources.lengths[owners]), np.repeat(owners, lengths)
    source_words, source_starts = _padded(sources, reach + 1)
    target_words, target_starts = _padded(targets, history)
    places = span_positions(target_starts, lengths)
    before = np.roll(positions, 1)
    before[offsets[:-1]] = -1
    arrivals = (np.clip(positions - before - 1, -FARTHEST_JUMP, FARTHEST_JUMP) + FARTHEST_JUMP).astype(
        np.int32
    )
    departures = np.roll(arrivals, -1)
    departures[offsets[1:] - 1] = FARTHEST_JUMP
    return Steps(
        target_words[places[:, None] - np.arange(1, history + 1)],
        source_words[(source_starts[sentences] + positions)[:, None] + np.arange(-reach, reach + 1)],
        arrivals,
        target_words[places],
        departures,
    )
