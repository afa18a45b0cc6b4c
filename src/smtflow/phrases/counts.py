"""The first pass of extraction: all that can be known of a source phrase without seeing the others.

A batch holds every occurrence of its source phrases, as positions in the corpus, and keeps only their
totals. A shard is a run of batches, so shards never overlap.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import kernel
from smtflow.core.links import Links
from smtflow.core.parallel import map_threads
from smtflow.core.ragged import offsets_of
from smtflow.core.text import Bitext
from smtflow.phrases.batches import Batch, batches_of
from smtflow.phrases.blocks import count_block_orientations
from smtflow.phrases.fingerprints import SPARE, WIDTH, fingerprints, group_rows, number_rows
from smtflow.phrases.lexical import log_weights, running_log_weights, typical_occurrences
from smtflow.phrases.linked_corpus import LinkedCorpus, Side, link_corpus
from smtflow.phrases.occurrences import Occurrences, find_occurrences
from smtflow.phrases.orientation import count_orientations
from smtflow.settings.phrases import PhraseSettings


class Pairs(NamedTuple):
    """A batch's distinct phrase pairs. Those of a source phrase lie together, the most frequent first."""

    source_words: np.ndarray
    source_lengths: np.ndarray
    translations: np.ndarray
    """int32 [sources]: how many pairs each source phrase has."""
    target_words: np.ndarray
    target_lengths: np.ndarray
    links: np.ndarray
    link_counts: np.ndarray
    counts: np.ndarray
    """int32 [pairs]"""
    tallies: np.ndarray
    """int32 [pairs, 4]: the target phrase's fingerprint, with the pair's count in the spare column."""
    inverse_weights: np.ndarray
    direct_weights: np.ndarray
    """float32 [pairs] each, natural logs: lex(f|e), then lex(e|f)."""
    orientations: np.ndarray
    """Counts, [pairs, 6], or [pairs, 12] with the hierarchical ones after the word-based."""


class _RunningWeights(NamedTuple):
    source: np.ndarray
    target: np.ndarray


@kernel
def _copy_words(words: np.ndarray, starts: np.ndarray, ends: np.ndarray, copied: np.ndarray) -> None:
    done = 0
    for row in range(len(starts)):
        for position in range(starts[row], ends[row]):
            copied[done] = words[position]
            done += 1


def _phrases(side: Side, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words of the spans, and their lengths."""
    lengths = ends - starts
    words = np.empty(lengths.sum(), np.int32)
    _copy_words(side.words, starts, ends, words)
    return words, lengths.astype(np.int8)


@kernel
def _copy_links(target: Side, occurrences: Occurrences, links: np.ndarray) -> None:
    done = 0
    for row in range(len(occurrences.target_starts)):
        position = start = occurrences.target_starts[row]
        for link in range(target.link_offsets[start], target.link_offsets[occurrences.target_ends[row]]):
            while target.link_offsets[position + 1] <= link:
                position += 1
            links[done, 0] = target.partners[link] - occurrences.source_starts[row]
            links[done, 1] = position - start
            done += 1


def _internal_links(target: Side, occurrences: Occurrences) -> tuple[np.ndarray, np.ndarray]:
    """The links inside the occurrences, and how many each has."""
    sizes = target.link_offsets[occurrences.target_ends] - target.link_offsets[occurrences.target_starts]
    links = np.empty((sizes.sum(), 2), np.int8)
    _copy_links(target, occurrences, links)
    return links, sizes.astype(np.int16)


class _Numbering(NamedTuple):
    pairs: np.ndarray
    """Each occurrence's pair, numbered in the table's order."""
    first_of_source: np.ndarray
    """An occurrence of each source phrase."""
    translations: np.ndarray
    tallies: np.ndarray


@kernel
def _arrange(
    rows: np.ndarray,
    by_count: np.ndarray,
    firsts: np.ndarray,
    counts: np.ndarray,
    places: np.ndarray,
    tallies: np.ndarray,
) -> None:
    """Give each pair the next of its source's `places`, and write that over its entry in `firsts`."""
    for pair in by_count:
        row = firsts[pair]
        place = places[rows[row, SPARE]]
        places[rows[row, SPARE]] += 1
        for column in range(WIDTH):
            tallies[place, column] = rows[row, column]
        tallies[place, SPARE], firsts[pair] = counts[pair], place


def _number_pairs(corpus: LinkedCorpus, occurrences: Occurrences) -> _Numbering:
    source_ids, first_of_source = number_rows(fingerprints(corpus.source.words, *occurrences[:2]))
    rows = fingerprints(corpus.target.words, *occurrences[2:])
    rows[:, SPARE] = source_ids
    pairs, first_of_pair = number_rows(rows, with_spare=True)
    counts = np.bincount(pairs).astype(np.int32)
    highest = counts.max(initial=0)
    by_count = group_rows(highest - counts, highest).values
    translations = np.bincount(source_ids.take(first_of_pair)).astype(np.int32)
    places, tallies = offsets_of(translations), np.empty((len(counts), rows.shape[1]), np.int32)
    _arrange(rows, by_count, first_of_pair, counts, places, tallies)
    return _Numbering(first_of_pair.take(pairs), first_of_source, translations, tallies)


def _count_batch(
    corpus: LinkedCorpus, weights: _RunningWeights, settings: PhraseSettings, batch: Batch
) -> Pairs:
    occurrences = find_occurrences(corpus, batch, settings.max_length)
    pairs, first_of_source, translations, tallies = _number_pairs(corpus, occurrences)
    swapped = occurrences.swapped()
    inverse = typical_occurrences(corpus.source, swapped, pairs, len(tallies))
    direct = typical_occurrences(corpus.target, occurrences, pairs, len(tallies))
    typical = occurrences.take(direct)
    counters = (count_orientations, count_block_orientations)[: 1 + settings.hierarchical]
    orientations = [count(corpus, occurrences, pairs) for count in counters]
    counts = tallies[:, SPARE].copy()
    return Pairs(
        *_phrases(corpus.source, *occurrences.take(first_of_source)[:2]),
        translations,
        *_phrases(corpus.target, typical.target_starts, typical.target_ends),
        *_internal_links(corpus.target, typical),
        counts,
        tallies,
        log_weights(weights.source, swapped, inverse),
        log_weights(weights.target, occurrences, direct),
        np.hstack(orientations, dtype=np.min_scalar_type(counts.max(initial=0)), casting="unsafe"),
    )


def count_phrases(
    bitext: Bitext,
    links: Links,
    settings: PhraseSettings = PhraseSettings(),
    shard: int = 0,
    shards: int = 1,
    threads: int | None = None,
) -> Iterator[Pairs]:
    """One shard's phrase pairs, batch by batch. Every shard is given the whole corpus."""
    if not 0 <= shard < shards:
        raise InputError(f"there is no shard {shard} of {shards}. Number the shards from 0.")
    corpus = link_corpus(bitext, links, threads)
    sides = (corpus.source, corpus.target), (corpus.target, corpus.source)
    weights = _RunningWeights(*map_threads(lambda pair: running_log_weights(*pair), sides, threads))
    batches = batches_of(corpus.source.words, settings.max_length, shard, shards)
    return map_threads(partial(_count_batch, corpus, weights, settings), batches, threads)
