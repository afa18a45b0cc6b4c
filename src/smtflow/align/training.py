"""Word alignment by EM in both directions, as steps that separate jobs can run.

    corpus = IndexedCorpus.build(bitext, settings)
    aligner = initial_aligner(corpus, settings)
    for _ in schedule(settings):
        aligner = maximise(aligner, [expect(aligner, corpus, shard, shards) for shard in range(shards)])
    alignment = align_pairs(aligner, bitext)

The corpus, the aligner and the counts can all be stored. No result depends on shards or threads.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from smtflow.align.aligner import Aligner, Direction, Likelihood
from smtflow.align.alignment import WordAlignment, align_pairs, ibm_posteriors
from smtflow.align.cooccurrence import cooccurring_words
from smtflow.align.expectation import LOG_LIKELIHOOD, DirectionCounts, Pass
from smtflow.align.grid import batches
from smtflow.align.hmm.estimation import (
    HmmCounts,
    add_hmm_counts,
    count_batch,
    log_likelihood,
    reestimate_hmm,
)
from smtflow.align.hmm.inference import HmmPass
from smtflow.align.hmm.initial import initial_hmm
from smtflow.align.indexed_corpus import IndexedCorpus, Occurrences
from smtflow.align.maximisation import add_counts, prune, reestimate
from smtflow.align.schedule import Round, schedule
from smtflow.core.parallel import map_threads, shard_bounds, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Bitext
from smtflow.settings.align import AlignSettings

MAX_TABLE_LENGTH = 100
"""Longer sentences are too rare to fill a position table, and use the diagonal prior alone."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class IbmCounts:
    forward: DirectionCounts
    reverse: DirectionCounts


@dataclass(frozen=True, eq=False)
class Counts:
    """One shard's part of an E-step, of the one kind that its round has."""

    round: int
    shard: int
    shards: int
    ibm: IbmCounts | None = None
    hmm: HmmCounts | None = None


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
        (np.maximum(np.diff(text.starts), 1) / max(text.starts[-1], 1)).astype(np.float32),
        min(settings.initial_tension, settings.tension_bound),
        starts,
        np.zeros(cells.sum(), np.float32),
    )


def initial_aligner(corpus: IndexedCorpus, settings: AlignSettings, threads: int | None = None) -> Aligner:
    """Uniform translation probabilities over the pairs of words that occur together."""
    sources, targets = cooccurring_words(corpus, threads)
    forward = _initial_direction(sources, corpus.forward, settings)
    reverse = _initial_direction(targets, corpus.reverse, settings)
    source, target = corpus.source, corpus.target
    hmm = initial_hmm(source.words, target.words, threads) if source.words and target.words else None
    return Aligner(settings, source.text.vocab, target.text.vocab, forward, reverse, hmm, 0, [])


def _expect_ibm(
    aligner: Aligner, corpus: IndexedCorpus, share: tuple[int, int], threads: int | None
) -> IbmCounts:
    """A shard is a run of words, of about equal cost."""

    def count(direction: Direction, text: Occurrences, given_words: int) -> DirectionCounts:
        # Each word costs one more than its occurrences, so that every word falls in one shard.
        costs = text.starts + np.arange(len(text.starts))
        first, end = np.searchsorted(costs, shard_bounds(costs[-1], *share)).tolist()
        model, null = aligner.next_round.model, aligner.settings.null_probability
        return Pass(direction, text, given_words, model, null).counts(first, end, threads)

    return IbmCounts(
        count(aligner.forward, corpus.forward, len(aligner.source_vocab)),
        count(aligner.reverse, corpus.reverse, len(aligner.target_vocab)),
    )


def _expect_hmm(
    aligner: Aligner, corpus: IndexedCorpus, share: tuple[int, int], threads: int | None
) -> HmmCounts:
    """A shard is a run of sentences."""
    hmm, source, target = aligner.hmm, corpus.source.words, corpus.target.words
    assert hmm and source and target
    own = HmmPass(hmm, source, target, aligner.settings) if aligner.next_round.iteration else None

    def count(bounds: tuple[int, int]) -> HmmCounts:
        if own:
            grid, *chains = own.run(*bounds, count_jumps=True)
        else:
            stems = (side.text.sentences.slice(*bounds) for side in (corpus.source, corpus.target))
            grid, chains = ibm_posteriors(aligner, *stems).grid, []
        return count_batch(grid, source.slice(*bounds), target.slice(*bounds), chains, hmm)

    runs = batches(source.sentences, target.sentences, *shard_bounds(len(source.sentences), *share))
    return add_hmm_counts(with_progress(map_threads(count, runs, threads), len(runs), "hmm"))


def expect(
    aligner: Aligner, corpus: IndexedCorpus, shard: int = 0, shards: int = 1, threads: int | None = None
) -> Counts:
    """The next round's expected counts for one of `shards` parts of the corpus."""
    if not 0 <= shard < shards:
        raise ValueError(f"there is no shard {shard} of {shards}")
    _check_corpus(aligner, corpus)
    counts = Counts(aligner.rounds_done, shard, shards)
    if aligner.next_round.model == "hmm":
        return replace(counts, hmm=_expect_hmm(aligner, corpus, (shard, shards), threads))
    return replace(counts, ibm=_expect_ibm(aligner, corpus, (shard, shards), threads))


def _check_corpus(aligner: Aligner, corpus: IndexedCorpus) -> None:
    sizes = (len(corpus.source.text.vocab), len(corpus.target.text.vocab))
    if sizes != (len(aligner.source_vocab), len(aligner.target_vocab)):
        raise ValueError("the aligner was started on another corpus")


def _likelihood(this_round: Round, direction: str, total: float, tokens: int) -> Likelihood:
    perplexity = math.exp(-total / max(tokens, 1))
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


def _maximise_ibm(
    aligner: Aligner, parts: list[IbmCounts], threads: int | None
) -> tuple[Aligner, list[tuple[float, int]]]:
    """Also returns each direction's log likelihood and tokens."""
    directions = [part.forward for part in parts], [part.reverse for part in parts]
    forward, reverse = counts = list(map_threads(add_counts, directions, threads))
    totals = [(float(each.word_sums[:, LOG_LIKELIHOOD].sum()), each.tokens) for each in counts]
    return reestimate(aligner, forward, reverse, threads), totals


def _maximise_hmm(
    aligner: Aligner, parts: list[HmmCounts], threads: int | None
) -> tuple[Aligner, list[tuple[float, int]]]:
    hmm, counts, null = aligner.hmm, add_hmm_counts(parts), aligner.settings.null_probability
    assert hmm
    following = replace(aligner, hmm=reestimate_hmm(hmm, counts, threads))
    if aligner.next_round.iteration == 0:
        return prune(following), []
    sides = ((hmm.target, counts.target), (hmm.source, counts.source))
    return following, [(log_likelihood(side, counted, null), side.tokens) for side, counted in sides]


def maximise(aligner: Aligner, counts: Sequence[Counts], threads: int | None = None) -> Aligner:
    """Finish a round, given the counts of all its shards in any order."""
    parts = sorted(counts, key=lambda part: part.shard)
    wanted = [(aligner.rounds_done, shard, len(parts)) for shard in range(len(parts))]
    if not parts or [(part.round, part.shard, part.shards) for part in parts] != wanted:
        raise ValueError(f"round {aligner.rounds_done} needs the counts of each of its shards once")
    if aligner.next_round.model == "hmm":
        following, totals = _maximise_hmm(aligner, [part.hmm for part in parts if part.hmm], threads)
    else:
        following, totals = _maximise_ibm(aligner, [part.ibm for part in parts if part.ibm], threads)
    likelihoods = [
        _likelihood(aligner.next_round, direction, *total)
        for direction, total in zip(("forward", "reverse"), totals, strict=False)
    ]
    return replace(
        following, rounds_done=aligner.rounds_done + 1, likelihoods=aligner.likelihoods + likelihoods
    )


def train_aligner(
    bitext: Bitext, settings: AlignSettings = AlignSettings(), threads: int | None = None
) -> Aligner:
    corpus = IndexedCorpus.build(bitext, settings, threads)
    aligner = initial_aligner(corpus, settings, threads)
    for _ in schedule(settings):
        aligner = maximise(aligner, [expect(aligner, corpus, threads=threads)], threads)
    return aligner


def align_words(
    bitext: Bitext, settings: AlignSettings = AlignSettings(), threads: int | None = None
) -> WordAlignment:
    """Train an aligner, and align the text that it was trained on."""
    return align_pairs(train_aligner(bitext, settings, threads), bitext, threads)
