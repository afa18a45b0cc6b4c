"""The n-grams of a text as numbered features, and which of them each sentence of a pool holds."""

import numpy as np

from smtflow.core.jit import kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged, span_positions
from smtflow.core.sequences import ABSENT, SequenceSet, SequenceSetBuilder, find_slot

_BLOCK_SENTENCES = 20_000


def ngram_starts(sentences: Ragged, length: int) -> np.ndarray:
    """Where among the tokens each n-gram of this length starts."""
    return span_positions(sentences.offsets[:-1], np.maximum(sentences.lengths - length + 1, 0))


def distinct_ngrams(sentences: Ragged, order: int) -> SequenceSet:
    """Those of 1 to `order` words."""
    builder = SequenceSetBuilder(sentences.values.dtype)
    for start, end in chunks(len(sentences), _BLOCK_SENTENCES):
        block = sentences.slice(start, end)
        for length in range(1, order + 1):
            starts = ngram_starts(block, length)
            builder.add(block.values, starts, starts + length)
    return SequenceSet(builder.rows(), builder.slots)


@kernel
def _list_held(
    table: tuple[np.ndarray, np.ndarray, np.ndarray],
    tokens: np.ndarray,
    rows: np.ndarray,
    order: int,
    last_row: np.ndarray,
    held: np.ndarray,
    offsets: np.ndarray,
) -> None:
    slots, stored, stored_offsets = table
    size = 0
    for row in range(len(rows) - 1):
        for start in range(rows[row], rows[row + 1]):
            for end in range(start + 1, min(start + order, rows[row + 1]) + 1):
                ngram = slots[find_slot(slots, stored, stored_offsets, tokens, start, end)]
                if ngram == ABSENT:
                    break
                if last_row[ngram] != row + 1:
                    last_row[ngram] = row + 1
                    held[size] = ngram
                    size += 1
        offsets[row + 1] = size


def held_ngrams(ngrams: SequenceSet, sentences: Ragged, order: int, threads: int | None = None) -> Ragged:
    """For each sentence, the numbers of the `ngrams` in it, each once. The set holds their prefixes too."""
    table = (ngrams.slots, ngrams.rows.values, ngrams.rows.offsets)

    def list_block(bounds: tuple[int, int]) -> Ragged:
        block = sentences.slice(*bounds)
        held, offsets = np.empty(order * len(block.values), np.int32), np.zeros(len(block) + 1, np.int64)
        _list_held(table, block.values, block.offsets, order, np.zeros(len(ngrams), np.int32), held, offsets)
        return Ragged(held[: offsets[-1]].copy(), offsets)

    # Each block clears a mark for every n-gram, so blocks grow with the set to keep the time linear.
    blocks = chunks(len(sentences), max(_BLOCK_SENTENCES, len(ngrams) // 100)) or [(0, 0)]
    return Ragged.concatenate(list(map_threads(list_block, blocks, threads)))


def sentence_counts(held: Ragged, ngrams: int) -> np.ndarray:
    """For each n-gram, the number of sentences that hold it."""
    counts = np.zeros(ngrams, np.int64)
    # `bincount` would first copy all the numbers to int64.
    np.add.at(counts, held.values, 1)
    return counts
