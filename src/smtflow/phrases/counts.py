"""The first pass of extraction: all that can be known of a source phrase without seeing the others.

Work is divided by the first word of the source phrase. A batch holds every occurrence of its phrases, as
positions in the corpus, and keeps only their totals. A shard is a run of batches, so shards never overlap.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.parallel import map_threads, shard_bounds, with_progress
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Bitext
from smtflow.core.vocab import Vocab
from smtflow.phrases.batches import batches_by_word
from smtflow.phrases.blocks import count_block_orientations
from smtflow.phrases.lexical import running_log_weights, typical_occurrences
from smtflow.phrases.linked_corpus import OWN, PARTNER, LinkedCorpus, Side, link_corpus
from smtflow.phrases.occurrences import Occurrences, find_occurrences
from smtflow.phrases.orientation import count_orientations
from smtflow.settings.phrases import PhraseSettings


@dataclass(frozen=True, eq=False)
class Pairs:
    """Distinct phrase pairs. Those of a source phrase lie together, the most frequent first."""

    sources: Ragged
    translations: np.ndarray
    """int32 [sources]: how many pairs each source phrase has."""
    targets: Ragged
    links: Links
    counts: np.ndarray
    """int32 [pairs]"""
    lexical_weights: np.ndarray
    """float32 [pairs, 2], natural logs: lex(f|e), lex(e|f)."""
    orientations: np.ndarray
    """int32 [pairs, 6], or [pairs, 12] with the hierarchical ones after the word-based."""

    def _columns(self) -> list[np.ndarray]:
        ragged = (self.sources, self.targets, self.links)
        plain = (self.translations, self.counts, self.lexical_weights, self.orientations)
        return [
            *(rows.values for rows in ragged),
            *(rows.lengths.astype(np.int16) for rows in ragged),
            *plain,
        ]

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        """Join one or more parts as they come. Gathering them first would double the memory."""
        # A large bytearray grows in place, with no copy.
        buffers: defaultdict[int, bytearray] = defaultdict(bytearray)
        for part in parts:
            columns = part._columns()
            for place, column in enumerate(columns):
                buffers[place].extend(column.data)
        sources, targets, links, source_lengths, target_lengths, link_counts, translations, *of_pairs = (
            np.frombuffer(buffers[place], column.dtype).reshape(-1, *column.shape[1:])
            for place, column in enumerate(columns)
        )
        return cls(
            Ragged(sources, offsets_of(source_lengths)),
            translations,
            Ragged(targets, offsets_of(target_lengths)),
            Links(links, offsets_of(link_counts)),
            *of_pairs,
        )


@dataclass(frozen=True, eq=False)
class PhraseCounts:
    shard: int
    shards: int
    source_vocab: Vocab
    target_vocab: Vocab
    pairs: Pairs


class _RunningWeights(NamedTuple):
    source: np.ndarray
    target: np.ndarray


def _phrases(side: Side, starts: np.ndarray, ends: np.ndarray) -> Ragged:
    return Ragged(side.words[span_positions(starts, ends - starts)], offsets_of(ends - starts))


def _internal_links(target: Side, occurrences: Occurrences) -> Links:
    firsts = target.link_offsets[occurrences.target_starts]
    sizes = target.link_offsets[occurrences.target_ends] - firsts
    positions = target.links.take(span_positions(firsts, sizes), axis=0)
    links = np.empty(positions.shape, np.int8)
    links[:, 0] = positions[:, PARTNER] - np.repeat(occurrences.source_starts, sizes)
    links[:, 1] = positions[:, OWN] - np.repeat(occurrences.target_starts, sizes)
    return Links(links, offsets_of(sizes))


def _number_pairs(corpus: LinkedCorpus, occurrences: Occurrences) -> tuple[Ragged, np.ndarray, np.ndarray]:
    """The distinct source phrases, the source of each pair, and each occurrence's pair, in table order."""
    source_starts, source_ends, target_starts, target_ends = occurrences
    sources, source_ids = SequenceSet.from_spans(corpus.source.words, source_starts, source_ends)
    _, target_ids = SequenceSet.from_spans(corpus.target.words, target_starts, target_ends)
    codes, pairs, counts = np.unique(
        source_ids.astype(np.int64) << 32 | target_ids, return_inverse=True, return_counts=True
    )
    source_of_pair = codes >> 32
    order = np.argsort((source_of_pair << 32) - counts, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return sources.rows, source_of_pair, ranks[pairs]


def _count_batch(
    corpus: LinkedCorpus, weights: _RunningWeights, settings: PhraseSettings, starts: np.ndarray
) -> Pairs:
    occurrences = find_occurrences(corpus, starts, settings.max_length)
    sources, source_of_pair, pairs = _number_pairs(corpus, occurrences)
    direct = typical_occurrences(corpus.target, occurrences, pairs)
    inverse = typical_occurrences(corpus.source, occurrences.swapped(), pairs).swapped()
    lexical_weights = np.empty((len(source_of_pair), 2), np.float32)
    lexical_weights[:, 0] = weights.source[inverse.source_ends] - weights.source[inverse.source_starts]
    lexical_weights[:, 1] = weights.target[direct.target_ends] - weights.target[direct.target_starts]
    counters = (count_orientations, count_block_orientations)[: 1 + settings.hierarchical]
    return Pairs(
        sources=sources,
        translations=np.bincount(source_of_pair).astype(np.int32),
        targets=_phrases(corpus.target, direct.target_starts, direct.target_ends),
        links=_internal_links(corpus.target, direct),
        counts=np.bincount(pairs).astype(np.int32),
        lexical_weights=lexical_weights,
        orientations=np.hstack([count(corpus, occurrences, pairs) for count in counters]),
    )


def count_phrases(
    bitext: Bitext,
    links: Links,
    settings: PhraseSettings = PhraseSettings(),
    shard: int = 0,
    shards: int = 1,
    threads: int | None = None,
) -> PhraseCounts:
    """Count one shard's phrase pairs. Every shard is given the whole corpus."""
    if not 0 <= shard < shards:
        raise InputError(f"there is no shard {shard} of {shards}. Number the shards from 0.")
    corpus = link_corpus(bitext, links)
    weights = _RunningWeights(
        running_log_weights(corpus.source, corpus.target), running_log_weights(corpus.target, corpus.source)
    )
    batches = batches_by_word(corpus.source.words)
    batches = batches.slice(*shard_bounds(len(batches), shard, shards))
    # A shard without work still needs one batch, to give its arrays their types.
    work = [starts for starts in batches if len(starts)] or [batches.values]
    counted = map_threads(partial(_count_batch, corpus, weights, settings), work, threads)
    pairs = Pairs.concatenate(with_progress(counted, len(work), "extracting phrases"))
    return PhraseCounts(shard, shards, bitext.source.vocab, bitext.target.vocab, pairs)
