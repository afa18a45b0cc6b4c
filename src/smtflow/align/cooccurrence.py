"""The pairs of words that share a sentence pair: the only ones that can have a translation probability."""

import numpy as np

from smtflow.align.indexed_corpus import IndexedCorpus, Occurrences, given_span
from smtflow.core.jit import lean_kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged, offsets_of

_CHUNK_WORDS = 128


@lean_kernel
def _collect(
    text: Occurrences, first: int, last_seen: np.ndarray, found: np.ndarray, ends: np.ndarray
) -> None:
    size = 0
    for word in range(first, first + len(ends)):
        for occurrence in range(text.starts[word], text.starts[word + 1]):
            start, end = given_span(text, occurrence)
            for given in text.given_words[start:end]:
                # Always write, and keep it only if new: a branch here would often be mispredicted.
                found[size] = given
                size += last_seen[given] != word + 1
                last_seen[given] = word + 1
        ends[word - first] = size


@lean_kernel
def _advance(columns: np.ndarray, cursors: np.ndarray, places: np.ndarray) -> None:
    for entry in range(len(columns)):
        places[entry] = cursors[columns[entry]]
        cursors[columns[entry]] += 1


def mirror_positions(rows: Ragged, mirror_offsets: np.ndarray) -> np.ndarray:
    """Where each pair of `rows` stands in the transposed table, whose rows ascend."""
    places = np.empty(len(rows.values), np.uint32)
    _advance(rows.values, mirror_offsets.copy(), places)
    return places


def _transpose(rows: Ragged, offsets: np.ndarray) -> Ragged:
    values = np.empty_like(rows.values)
    values[mirror_positions(rows, offsets)] = np.repeat(np.arange(len(rows), dtype=np.int32), rows.lengths)
    return Ragged(values, offsets)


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
    reverse = _transpose(forward, offsets_of(np.bincount(forward.values, minlength=source_words)))
    return _transpose(reverse, forward.offsets), reverse
