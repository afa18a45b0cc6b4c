"""Training by agreement (Liang, Taskar and Klein 2006): a link counts the product of its two posteriors.

Few links get any count, so the table stays sparse. A count c is discounted to c² / (c + 1), which acts as
a sparse prior: a rare word cannot confirm its own guesses.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from smtflow.align.grid import Grid
from smtflow.align.hmm.forward_backward import COUNT_UNIT, ChainCounts
from smtflow.align.hmm.initial import initial_jumps
from smtflow.align.hmm.model import Hmm, HmmSide
from smtflow.align.hmm.words import Words
from smtflow.align.posteriors import plausible_links
from smtflow.core.parallel import map_threads
from smtflow.core.ragged import Ragged

LEAST_LINK = 0.01
DISCOUNT = 1.0
NULL_SMOOTHING = 3.0
JUMP_SMOOTHING = 30.0


@dataclass(frozen=True, eq=False)
class SideCounts:
    """int64 in `COUNT_UNIT`s. The first round counts another model's links, and leaves these zero."""

    nulls: np.ndarray
    """[forms + 1]."""
    jumps: np.ndarray
    log_likelihood: int
    """Of this side given the other, over that of its words' frequencies."""


@dataclass(frozen=True, eq=False)
class HmmCounts:
    pairs: np.ndarray
    """int64, ascending: target form << 32 | source form, of whole words."""
    links: np.ndarray
    source: SideCounts
    target: SideCounts


def _totals(keys: np.ndarray, values: np.ndarray, stable: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, ascending, and the sum of each one's values."""
    order = np.argsort(keys, stable=stable)
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[firsts], np.add.reduceat(values[order], firsts)


def count_batch(
    grid: Grid, source: Words, target: Words, chains: Sequence[ChainCounts], hmm: Hmm
) -> HmmCounts:
    """`chains` are the forward and the reverse counts, or none if the posteriors are another model's."""
    sources, targets = source.whole_words(), target.whole_words()
    links = plausible_links(grid)
    agreed = links.forward * links.reverse
    kept = np.flatnonzero(agreed > LEAST_LINK)
    pairs = targets[links.target_tokens[kept]].astype(np.int64) << 32 | sources[links.source_tokens[kept]]

    def side_counts(side: HmmSide, words: np.ndarray, generated: int) -> SideCounts:
        nulls = np.zeros(len(side.forms) + 1, np.int64)
        if not chains:
            return SideCounts(nulls, np.zeros(side.jumps.shape, np.int64), 0)
        np.add.at(nulls, words, chains[generated].nulls)
        return SideCounts(nulls, chains[1 - generated].jumps, int(chains[generated].log_likelihoods.sum()))

    return HmmCounts(
        *_totals(pairs, (agreed[kept] * COUNT_UNIT).astype(np.int64)),
        side_counts(hmm.source, sources, generated=1),
        side_counts(hmm.target, targets, generated=0),
    )


def _add(one: HmmCounts, other: HmmCounts) -> HmmCounts:
    def add(left: SideCounts, right: SideCounts) -> SideCounts:
        return SideCounts(
            left.nulls + right.nulls, left.jumps + right.jumps, left.log_likelihood + right.log_likelihood
        )

    # A stable sort merges the two ascending runs.
    totals = _totals(np.append(one.pairs, other.pairs), np.append(one.links, other.links), stable=True)
    return HmmCounts(*totals, add(one.source, other.source), add(one.target, other.target))


def add_hmm_counts(parts: Iterable[HmmCounts]) -> HmmCounts:
    """Sums of like size are added first, so that the work grows little faster than the parts."""
    sums: list[HmmCounts] = []
    for part in parts:
        sums.append(part)
        while len(sums) > 1 and 2 * len(sums[-1].pairs) >= len(sums[-2].pairs):
            sums.append(_add(sums.pop(), sums.pop()))
    return reduce(_add, reversed(sums))


def log_likelihood(side: HmmSide, counts: SideCounts, null_probability: float) -> float:
    """Spelling and the discount leave the model unnormalised, so this only shows the course of training."""
    seen = side.occurrences[: side.stems.shape[1]].astype(float)
    frequencies = float((seen * np.log(np.maximum(seen, 1) / max(side.tokens, 1))).sum())
    return counts.log_likelihood / COUNT_UNIT + frequencies + side.tokens * math.log1p(-null_probability)


def _reestimate_side(side: HmmSide, counts: SideCounts, linked: np.ndarray) -> HmmSide:
    nulls, jumps = counts.nulls / COUNT_UNIT, counts.jumps / COUNT_UNIT
    null_rate = (nulls.sum() + 1e-6) / max(side.tokens, 1)
    null_ratios = (nulls / null_rate + NULL_SMOOTHING) / (side.occurrences + NULL_SMOOTHING)
    pooled = jumps.sum(axis=0) + initial_jumps()
    jumps += JUMP_SMOOTHING * pooled / pooled.sum()
    return replace(
        side,
        linked=linked.astype(np.float32),
        null_ratios=(null_ratios if nulls.any() else side.null_ratios).astype(np.float32),
        jumps=(jumps / jumps.sum(axis=1, keepdims=True)).astype(np.float32),
    )


def reestimate_hmm(hmm: Hmm, counts: HmmCounts, threads: int | None = None) -> Hmm:
    sources, targets = counts.pairs & 0xFFFFFFFF, counts.pairs >> 32

    def level_totals(level: int) -> tuple[np.ndarray, np.ndarray]:
        keys = hmm.target.stems[level][targets].astype(np.int64) << 32 | hmm.source.stems[level][sources]
        return _totals(keys, counts.links)

    # Each level's forms are numbered after those of the one before, so the keys still ascend.
    levels = list(map_threads(level_totals, range(len(hmm.source.stems)), threads))
    pairs, links = map(np.concatenate, zip((counts.pairs, counts.links), *levels, strict=True))
    sources, targets, links = pairs & 0xFFFFFFFF, pairs >> 32, links / COUNT_UNIT
    sizes = len(hmm.source.forms) + 1, len(hmm.target.forms) + 1
    return Hmm(
        _reestimate_side(hmm.source, counts.source, np.bincount(sources, links, sizes[0])),
        _reestimate_side(hmm.target, counts.target, np.bincount(targets, links, sizes[1])),
        Ragged(sources.astype(np.int32), np.searchsorted(targets, np.arange(sizes[1] + 1))),
        (links * links / (links + DISCOUNT)).astype(np.float32),
    )
