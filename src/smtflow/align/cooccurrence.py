"""The pairs of words that share a sentence pair: the only ones that can have a translation probability."""

import numpy as np

from smtflow.align.indexed_corpus import IndexedCorpus, Occurrences, invert, list_given
from smtflow.core.jit import kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged

_CHUNK_WORDS = 128


@kernel
def _collect(
    text: Occurrences, first: int, last_seen: np.ndarray, found: np.ndarray, ends: np.ndarray
) -> None:
    size = 0
    for word in range(first, first + len(ends)):
        size = list_given(text, word, last_seen, found, size)
        ends[word - first] = size


@kernel
def _advance(columns: np.ndarray, cursors: np.ndarray, places: np.ndarray) -> None:
    for entry in range(len(columns)):
        places[entry] = cursors[columns[entry]]
        cursors[columns[entry]] += 1


def mirror_positions(rows: Ragged, mirror_offsets: np.ndarray) -> np.ndarray:
    """Where each pair of `rows` stands in the transposed table, whose rows ascend."""
    places = np.empty(len(rows.values), np.uint32)
    _advance(rows.values, mirror_offsets.copy(), places)
    return places


def _transpose(rows: Ragged, columns: int) -> Ragged:
    return invert(rows, columns, np.arange(len(rows)), with_positions=False)[0]


def cooccurring_words(corpus: IndexedCorpus, threads: int | None = None) -> tuple[Ragged, Ragged]:
    """Each target word's source words, and each source word's target words, both ascending."""
    text, source_words = corpus.forward, len(corpus.source.text.vocab)

    def collect(bounds: tuple[int, int]) -> Ragged:
        words = bounds[1] - bounds[0]
        found, offsets = np.empty(words * source_words + 1, np.int32), np.zeros(words + 1, np.int64)
        _collect(text, bounds[0], np.zeros(source_words, np.int32), found, offsets[1:])
        return Ragged(found[: offsets[-1]].copy(), offsets)

    pieces = chunks(len(corpus.target.text.vocab), _CHUNK_WORDS) or [(0, 0)]
    forward = Ragged.concatenate(list(map_threads(collect, pieces, threads)))
    reverse = _transpose(forward, source_words)
    return _transpose(reverse, len(forward)), reverse
