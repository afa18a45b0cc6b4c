"""The cost of a bead under the lexical method: minus the log of its odds against unrelated sentences.

Lengths   The square roots of the two lengths, in a common unit, differ by a hyperbolic distribution, whose
          tails forgive a free translation. Unrelated sentences have gamma lengths.
Words     The mean of the two directions of `evidence`.
Joins     A sentence that ends in a semicolon, say, shares a bead with the next more often than others do.
Shapes    Their priors, like all of the above, are fitted to the documents.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.jit import kernel
from smtflow.sentalign.band import Band
from smtflow.sentalign.evidence import LONGEST_RUN, Direction, RunScores, log_ratio, score_runs
from smtflow.sentalign.lengths import Lengths, paired_lengths, span_length, unpaired_cost
from smtflow.sentalign.search import BeadCosts, Shapes, shapes_of
from smtflow.settings.sentalign import SentenceAlignSettings

_PRIORS = {
    (1, 1): 0.75, (1, 0): 0.01, (0, 1): 0.01, (2, 1): 0.08, (1, 2): 0.08, (2, 2): 0.02, (3, 1): 0.012,
    (1, 3): 0.012, (3, 2): 0.004, (2, 3): 0.004, (4, 1): 0.003, (1, 4): 0.003, (3, 3): 0.002,
}  # fmt: skip
SIZES = np.array(list(_PRIORS))
_IS_OMISSION = (SIZES == 0).any(axis=1)
_AFTER_PAIR = np.array(list(_PRIORS.values()))
_FIRST_PRIORS = np.column_stack((_AFTER_PAIR, np.where(_IS_OMISSION, 0.25, _AFTER_PAIR / 2)))
_PRIOR_BEADS = 30
_PRIOR_JOINS = 10
_WORD_WEIGHT, _LENGTH_WEIGHT, _JOIN_WEIGHT = 0.5, 1.4, 0.5
_FIRST_SPREAD = 0.065
# Where all lengths are alike, chance must not explain them better than translation does.
_FIRST_GAMMA_SHAPE, _MOST_GAMMA_SHAPE = 2.5, 6.0
# Else two very long sentences would seem too rare to meet by chance, whatever their words.
_LEAST_CHANCE = -8.0
_HYPERBOLIC_MASS = 1.2038  # ∫ exp(-sqrt(1 + x²)) dx
_HYPERBOLIC_MEAN = 1.2224  # of |x|
_HYPERBOLIC_DEVIATION = 1.643

_ENDINGS = {
    mark: kind for kind, marks in enumerate((".。।", "?!？！", ":：", ";；", ",，、"), 1) for mark in marks
}
_JOIN_KINDS = 2 * (max(_ENDINGS.values()) + 1)


def join_kinds(sentences: Sequence[str]) -> np.ndarray:
    """For each sentence, a number for its last mark and for whether the next starts in lower case."""
    endings = [_ENDINGS.get(sentence.rstrip("\"'”’»«」』)） ")[-1:], 0) for sentence in sentences]
    lower = [sentence[:1].islower() for sentence in [*sentences, ""][1:]]
    return 2 * np.array(endings, np.int64) + np.array(lower, np.int64)


class Layout(NamedTuple):
    """A document without its words."""

    lengths: Lengths
    joins: tuple[np.ndarray, np.ndarray]


class _Runs(NamedTuple):
    """float64 [sentences + 1, run length - 1], for the run of one side that ends at each place."""

    roots: np.ndarray
    costs: np.ndarray


@kernel
def _fill_costs(
    band: Band,
    rows: tuple[int, int],
    lengths: Lengths,
    runs: tuple[_Runs, _Runs],
    words: tuple[RunScores, RunScores],
    costs: np.ndarray,
) -> None:
    sources, targets = runs
    for row in range(rows[0], rows[1]):
        first = band.offsets[row] - band.offsets[rows[0]] - band.starts[row]
        for shape in range(len(SIZES)):
            height, width = SIZES[shape, 0], SIZES[shape, 1]
            source = span_length(lengths.source, row, height)
            for column in range(band.starts[row], band.ends[row]):
                target = span_length(lengths.target, column, width)
                if source > 0 and target > 0:
                    gap = sources.roots[row, height - 1] - targets.roots[column, width - 1]
                    cost = _LENGTH_WEIGHT * math.sqrt(1 + gap * gap)
                    cost += sources.costs[row, height - 1] + targets.costs[column, width - 1]
                    forward = log_ratio(words[0], row, height, column, width)
                    cost -= _WORD_WEIGHT * (forward + log_ratio(words[1], column, width, row, height))
                else:
                    cost = unpaired_cost(lengths, (row, column), (height, width), (source, target))
                costs[first + column, shape] = cost


def _join_costs(kinds: np.ndarray, joined: np.ndarray) -> np.ndarray:
    """For each kind, minus the log of its odds of a join, over those of all kinds."""
    rate = (joined.sum() + 1) / (len(joined) + 2)
    rates = (np.bincount(kinds, joined, _JOIN_KINDS) + _PRIOR_JOINS * rate) / (
        np.bincount(kinds, minlength=_JOIN_KINDS) + _PRIOR_JOINS
    )
    return np.log(rate / (1 - rate)) - np.log(rates / (1 - rates))


@dataclass(frozen=True, eq=False)
class BeadModel:
    ratio: float
    """Target characters for each source character."""
    mean_length: float
    """Of a sentence, in source characters."""
    gamma_shape: float
    """Of the lengths of sentences."""
    spread: float
    """The scale of the difference between the roots of a bead's lengths, counted in mean sentences."""
    priors: np.ndarray
    """float64 [shapes, 2]: after a bead with two sides, and after an omission."""
    join_costs: np.ndarray
    """float64 [2 sides, kinds]."""

    @classmethod
    def start(cls, ratio: float, layouts: Sequence[Layout]) -> Self:
        sides = [np.concatenate([np.diff(layout.lengths[side]) for layout in layouts]) for side in range(2)]
        source, target = (side[side > 0] for side in sides)
        # The root of a gamma variable, over its mean, has a variance near 1 / (4 shape).
        roots = np.sqrt(np.concatenate((source / source.mean(), target / target.mean())))
        squares = 4 * len(roots) * roots.var() + _PRIOR_BEADS / _FIRST_GAMMA_SHAPE
        shape = min(float((len(roots) + _PRIOR_BEADS) / squares), _MOST_GAMMA_SHAPE)
        return cls(
            ratio, float(source.mean()), shape, _FIRST_SPREAD, _FIRST_PRIORS, np.zeros((2, _JOIN_KINDS))
        )

    def fixed_by(self, settings: SentenceAlignSettings) -> Self:
        ratio, spread = settings.ratio or self.ratio, self.spread
        if settings.variance:
            spread = math.sqrt(settings.variance / self.mean_length) / (2 * ratio * _HYPERBOLIC_DEVIATION)
        return replace(self, ratio=ratio, spread=spread)

    @property
    def shapes(self) -> Shapes:
        return Shapes(SIZES, -np.log(self.priors))

    def refit(self, layouts: Sequence[Layout], paths: Sequence[np.ndarray]) -> Self:
        source, target = paired_lengths([layout.lengths for layout in layouts], paths)
        if not len(source):
            return self
        ratio = float(target.sum() / source.sum())
        gaps = np.abs(np.sqrt(source) - np.sqrt(target / ratio)) / math.sqrt(self.mean_length)
        spread = (gaps.sum() / _HYPERBOLIC_MEAN + _PRIOR_BEADS * _FIRST_SPREAD) / (len(gaps) + _PRIOR_BEADS)
        counts = _PRIOR_BEADS * _FIRST_PRIORS
        for path in paths:
            used = shapes_of(path, SIZES)
            np.add.at(counts, (used, np.insert(_IS_OMISSION[used], 0, False)[:-1].astype(int)), 1)
        join_costs = []
        for side in range(2):
            kinds = np.concatenate([layout.joins[side] for layout in layouts])
            joined = np.concatenate([np.bincount(path[:, side])[1:] == 0 for path in paths])
            join_costs.append(_join_costs(kinds, joined))
        priors = counts / counts.sum(axis=0)
        return replace(
            self, ratio=ratio, spread=float(spread), priors=priors, join_costs=np.array(join_costs)
        )

    def _runs(self, layout: Layout, side: int) -> _Runs:
        sizes = np.arange(1, LONGEST_RUN + 1)
        offsets, unit = layout.lengths[side], self.mean_length * (self.ratio if side else 1)
        ends = np.arange(len(offsets))[:, None]
        starts = np.maximum(ends - sizes, 0)
        lengths = np.maximum(offsets[ends] - offsets[starts], 1) / unit
        # The density of the root of a sum of gamma lengths.
        shapes, scaled = self.gamma_shape * sizes, self.gamma_shape * lengths
        chance = (
            shapes * np.log(scaled) - scaled - list(map(math.lgamma, shapes)) + np.log(2 / np.sqrt(lengths))
        )
        chance = np.maximum(chance, _LEAST_CHANCE)
        joins = np.cumsum(np.insert(self.join_costs[side][layout.joins[side]], 0, 0))
        costs = _LENGTH_WEIGHT * (chance + math.log(self.spread * _HYPERBOLIC_MASS)) / 2
        costs += _JOIN_WEIGHT * (joins[np.maximum(ends - 1, 0)] - joins[starts])
        return _Runs(np.sqrt(lengths) / self.spread, costs)

    def bead_costs(self, layout: Layout, forward: Direction, reverse: Direction) -> BeadCosts:
        runs = self._runs(layout, 0), self._runs(layout, 1)

        def costs_of_rows(band: Band, start: int, end: int) -> np.ndarray:
            starts, ends = band.starts[start:end], band.ends[start:end]
            columns = np.arange(starts[0], ends[-1])
            first_rows, last_rows = (
                start + np.searchsorted(edge, columns, "right") for edge in (ends, starts)
            )
            words = (
                score_runs(forward, start, starts, ends),
                score_runs(reverse, int(starts[0]), first_rows, last_rows),
            )
            costs = np.empty((band.offsets[end] - band.offsets[start], len(SIZES)), np.float32)
            _fill_costs(band, (start, end), layout.lengths, runs, words, costs)
            return costs

        return costs_of_rows
