"""The M-step of IBM Models 1 and 2.

Plain EM sets t(f | e) = c(f, e) / Σ c(·, e). Variational Bayes under a Dirichlet prior of concentration α
(Riley and Gildea 2012) discounts small counts, which keeps rare words from collecting links:

    t(f | e) = exp ψ(c(f, e) + α) / exp ψ(Σ (c(·, e) + α))

With shared counts, c is the geometric mean of the two directions' counts, so a pair of words gains
only if both believe in it.

The tension takes one Newton step towards the value at which the prior expects the distance observed.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smtflow.align.aligner import Aligner, Direction
from smtflow.align.concentration import fit_concentration
from smtflow.align.cooccurrence import mirror_positions
from smtflow.align.expectation import (
    LEAST_PROBABILITY,
    LINK_DISTANCE,
    NULL_LINKS,
    POSITION_UNIT,
    PRIOR_DISTANCE,
    PRIOR_VARIANCE,
    DirectionCounts,
)
from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import map_threads
from smtflow.core.ragged import Ragged

SMALLEST_KEPT = 1e-4
"""Pruning keeps a pair of words if it is this likely in either direction."""

_log = logging.getLogger(__name__)


@inner
def _exp_digamma(x: float) -> float:
    """By ψ(x) = ψ(x + 2) - 1 / x - 1 / (x + 1) and an asymptotic series, to a relative error of 2e-4."""
    inverse, power = 1 / (x + 1.5), (2 * x + 1) / (x * (x + 1)) / 256
    # exp(-y) as a short series of y / 256, squared eight times. A call would keep loops from using vectors.
    decay = 1 - power * (1 - power * (1 / 2 - power * (1 / 6 - power * (1 / 24))))
    for _ in range(8):
        decay *= decay
    return 1e-15 if x < 0.03 else (x + 1.5 + (1 / 24 - 0.005 * inverse * inverse) * inverse) * decay


@kernel
def _normalise(counts: np.ndarray, given: np.ndarray, totals: np.ndarray, concentration: float) -> None:
    """Turn counts into probabilities, in place. `totals` starts as zeros, one for each given word."""
    for entry in range(len(counts)):
        totals[np.uint32(given[entry])] += counts[entry] + concentration
    for word in range(len(totals)):
        totals[word] = 1 / max(_exp_digamma(totals[word]) if concentration else totals[word], 1e-30)
    if concentration:
        for entry in range(len(counts)):
            counts[entry] = _exp_digamma(counts[entry] + concentration)
    for entry in range(len(counts)):
        counts[entry] = max(counts[entry] * totals[np.uint32(given[entry])], LEAST_PROBABILITY)


@kernel
def _share(sources: np.ndarray, cursors: np.ndarray, forward: np.ndarray, reverse: np.ndarray) -> None:
    """Rows ascend, so a walk through the forward table meets each reverse row's pairs in order."""
    for entry in range(len(sources)):
        mirror = np.uint64(cursors[np.uint32(sources[entry])])
        cursors[np.uint32(sources[entry])] += 1
        forward[entry] = reverse[mirror] = np.sqrt(np.float64(forward[entry]) * reverse[mirror])


def add_counts(parts: Sequence[DirectionCounts]) -> DirectionCounts:
    """The counts of all the words, from those of each run of words in order."""
    return DirectionCounts(
        sum(part.tokens for part in parts),
        np.concatenate([part.links for part in parts]),
        np.concatenate([part.word_sums for part in parts]),
        np.asarray(sum(part.positions for part in parts)),
    )


def _reestimate(
    direction: Direction, counts: DirectionCounts, given_words: int, aligner: Aligner
) -> Direction:
    settings, model = aligner.settings, aligner.next_round.model
    concentration = settings.concentration
    if concentration == "fit":
        concentration = fit_concentration(counts.links, direction.given.values, len(direction.given))
        _log.info("fitted concentration: %.3g", concentration)
    _normalise(counts.links, direction.given.values, np.zeros(given_words), concentration)
    null = counts.word_sums[:, NULL_LINKS].astype(np.float32)
    _normalise(null, np.zeros(len(null), np.int32), np.zeros(1), concentration)
    direction = replace(direction, translation=counts.links, null_translation=null)
    sums = counts.word_sums.sum(axis=0)
    if model != "ibm1" and sums[PRIOR_VARIANCE] > 1e-6:
        tension = direction.tension + (sums[PRIOR_DISTANCE] - sums[LINK_DISTANCE]) / sums[PRIOR_VARIANCE]
        direction = replace(direction, tension=float(np.clip(tension, 0, settings.tension_bound)))
    if model == "ibm2-table":
        direction = replace(direction, position_counts=(counts.positions / POSITION_UNIT).astype(np.float32))
    return direction


def reestimate(
    aligner: Aligner, forward: DirectionCounts, reverse: DirectionCounts, threads: int | None = None
) -> Aligner:
    """The next parameters. To save memory, the counts' `links` are overwritten and become the tables."""
    if aligner.settings.share_counts:
        _share(
            aligner.forward.given.values, aligner.reverse.given.offsets.copy(), forward.links, reverse.links
        )
    sides = (
        (aligner.forward, forward, len(aligner.source_vocab)),
        (aligner.reverse, reverse, len(aligner.target_vocab)),
    )
    one, other = map_threads(lambda side: _reestimate(*side, aligner=aligner), sides, threads)
    return replace(aligner, forward=one, reverse=other)


def prune(aligner: Aligner) -> Aligner:
    """Without the unlikely pairs of words, which are most of them."""
    forward, reverse = aligner.forward, aligner.reverse
    mirrors = mirror_positions(forward.given, reverse.given.offsets)
    kept = np.flatnonzero(
        (forward.translation >= SMALLEST_KEPT) | (reverse.translation >= SMALLEST_KEPT)[mirrors]
    )

    def keep(direction: Direction, entries: np.ndarray) -> Direction:
        given = Ragged(direction.given.values[entries], np.searchsorted(entries, direction.given.offsets))
        return replace(direction, given=given, translation=direction.translation[entries])

    return replace(aligner, forward=keep(forward, kept), reverse=keep(reverse, np.sort(mirrors[kept])))
