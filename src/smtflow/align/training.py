"""Word alignment by EM in both directions, as steps that separate jobs can run.

    corpus = IndexedCorpus.build(bitext, settings)
    aligner = initial_aligner(corpus, settings)
    for _ in schedule(settings):
        aligner = maximise(aligner, [expect(aligner, corpus, shard, shards) for shard in range(shards)])
    forward, reverse = best_links(aligner, corpus)

The corpus, the aligner and the counts can all be stored. No result depends on shards or threads.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from smtflow.align.aligner import Aligner, Direction, Likelihood
from smtflow.align.cooccurrence import cooccurring_words
from smtflow.align.expectation import LOG_LIKELIHOOD, DirectionCounts, Pass
from smtflow.align.indexed_corpus import IndexedCorpus, Occurrences
from smtflow.align.link_keys import CHUNK_SENTENCES, keys_of, links_of
from smtflow.align.maximisation import add_counts, reestimate
from smtflow.align.schedule import Round, schedule
from smtflow.core.links import Links
from smtflow.core.parallel import chunks, shard_bounds
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Bitext
from smtflow.settings.align import AlignSettings

MAX_TABLE_LENGTH = 100
"""Longer sentences are too rare to fill a position table, and use the diagonal prior alone."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Counts:
    """One shard's part of an E-step."""

    round: int
    shard: int
    shards: int
    forward: DirectionCounts
    reverse: DirectionCounts


@dataclass(frozen=True, eq=False)
class WordAlignment:
    """Both directions are source-target and sorted. `forward` links a target word at most once."""

    forward: Links
    reverse: Links
    aligner: Aligner

    @property
    def likelihoods(self) -> list[Likelihood]:
        return self.aligner.likelihoods


def _initial_direction(given: Ragged, text: Occurrences, settings: AlignSettings) -> Direction:
    size = MAX_TABLE_LENGTH + 1 if "ibm2-table" in settings.models else 0
    lengths = np.stack((np.diff(text.given_offsets), np.diff(text.offsets)))
    lengths = lengths[:, lengths.max(axis=0) < size]
    cells = np.zeros((size, size), np.int64)
    cells[lengths[0], lengths[1]] = lengths[0] * lengths[1]
    starts = np.where(cells > 0, offsets_of(cells)[:-1].reshape(size, size), ABSENT)
    uniform = 1 / max(int(np.count_nonzero(given.lengths)), 1)
    return Direction(
        given,
        np.full(len(given.values), uniform, np.float32),
        np.full(len(given), uniform, np.float32),
        min(settings.initial_tension, settings.max_tension),
        starts,
        np.zeros(cells.sum(), np.float32),
    )


def initial_aligner(corpus: IndexedCorpus, settings: AlignSettings, threads: int | None = None) -> Aligner:
    """Uniform translation probabilities over the pairs of words that occur together."""
    sources, targets = cooccurring_words(corpus, threads)
    forward = _initial_direction(sources, corpus.forward, settings)
    reverse = _initial_direction(targets, corpus.reverse, settings)
    return Aligner(settings, corpus.source.text.vocab, corpus.target.text.vocab, forward, reverse, 0, [])


def expect(
    aligner: Aligner, corpus: IndexedCorpus, shard: int = 0, shards: int = 1, threads: int | None = None
) -> Counts:
    """The next round's expected counts for one of `shards` runs of words, of about equal cost."""
    if not 0 <= shard < shards:
        raise ValueError(f"there is no shard {shard} of {shards}")
    _check_corpus(aligner, corpus)
    model = aligner.next_round.model

    def count(direction: Direction, text: Occurrences) -> DirectionCounts:
        # Each word costs one more than its occurrences, so that every word falls in one shard.
        costs = text.starts + np.arange(len(text.starts))
        first, end = np.searchsorted(costs, shard_bounds(costs[-1], shard, shards)).tolist()
        return Pass(direction, text, model, aligner.settings.null_probability).counts(first, end, threads)

    forward, reverse = count(aligner.forward, corpus.forward), count(aligner.reverse, corpus.reverse)
    return Counts(aligner.rounds_done, shard, shards, forward, reverse)


def _check_corpus(aligner: Aligner, corpus: IndexedCorpus) -> None:
    sizes = (len(corpus.source.text.vocab), len(corpus.target.text.vocab))
    if sizes != (len(aligner.source_vocab), len(aligner.target_vocab)):
        raise ValueError("the aligner was started on another corpus")


def _likelihood(this_round: Round, direction: str, counts: DirectionCounts) -> Likelihood:
    total = float(counts.word_sums[:, LOG_LIKELIHOOD].sum())
    perplexity = math.exp(-total / max(counts.tokens, 1))
    _log.info(
        "%s, iteration %d, %s: log-likelihood %.1f, perplexity %.2f",
        *this_round,
        direction,
        total,
        perplexity,
    )
    return Likelihood(
        model=this_round.model,
        direction=direction,
        iteration=this_round.iteration,
        log_likelihood=total,
        perplexity=perplexity,
    )


def maximise(aligner: Aligner, counts: Sequence[Counts]) -> Aligner:
    """Finish a round, given the counts of all its shards in any order."""
    parts = sorted(counts, key=lambda part: part.shard)
    wanted = [(aligner.rounds_done, shard, len(parts)) for shard in range(len(parts))]
    if not parts or [(part.round, part.shard, part.shards) for part in parts] != wanted:
        raise ValueError(f"round {aligner.rounds_done} needs the counts of each of its shards once")
    forward = add_counts([part.forward for part in parts])
    reverse = add_counts([part.reverse for part in parts])
    likelihoods = [
        *aligner.likelihoods,
        _likelihood(aligner.next_round, "forward", forward),
        _likelihood(aligner.next_round, "reverse", reverse),
    ]
    return replace(
        reestimate(aligner, forward, reverse), rounds_done=aligner.rounds_done + 1, likelihoods=likelihoods
    )


def _as_links(chosen: Ragged, generates_target: bool) -> Links:
    parts = []
    for start, end in chunks(len(chosen), CHUNK_SENTENCES) or [(0, 0)]:
        part = chosen.slice(start, end)
        sentences = part.row_of_each_value()
        positions = np.arange(len(sentences)) - part.offsets[sentences]
        sides = (part.values, positions) if generates_target else (positions, part.values)
        parts.append(links_of(np.sort(keys_of(sentences, *sides)[part.values != ABSENT]), len(part)))
    return Links.concatenate(parts)


def best_links(aligner: Aligner, corpus: IndexedCorpus, threads: int | None = None) -> tuple[Links, Links]:
    """The likeliest forward and reverse links of the training corpus, under the last model."""
    _check_corpus(aligner, corpus)
    model, null = aligner.settings.models[-1], aligner.settings.null_probability

    def choose(direction: Direction, text: Occurrences) -> Ragged:
        return Ragged(Pass(direction, text, model, null).best_links(threads), text.offsets)

    return (
        _as_links(choose(aligner.forward, corpus.forward), generates_target=True),
        _as_links(choose(aligner.reverse, corpus.reverse), generates_target=False),
    )


def align_words(bitext: Bitext, settings: AlignSettings, threads: int | None = None) -> WordAlignment:
    corpus = IndexedCorpus.build(bitext, settings)
    aligner = initial_aligner(corpus, settings, threads)
    for _ in schedule(settings):
        aligner = maximise(aligner, [expect(aligner, corpus, threads=threads)])
    return WordAlignment(*best_links(aligner, corpus, threads), aligner)
