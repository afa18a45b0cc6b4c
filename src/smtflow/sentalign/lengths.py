"""The cost of a bead from its lengths in characters, `s` and `t` (Gale and Church 1993).

    delta = (t - ratio s) / sqrt(variance (s + t / ratio) / 2)
    cost  = -log P(|N(0, 1)| > |delta|)

An omission has no translation whose length could be judged, so it costs only its prior.
A paragraph break is a sentence of length 0. It matches another break or is omitted, and no bead spans it.
Omitting one costs more inside a paragraph of the other side, so that whole paragraphs go missing together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import offsets_of
from smtflow.sentalign.band import Band
from smtflow.sentalign.paragraphs import Document
from smtflow.sentalign.search import BeadCosts, Shapes

# Priors after a bead with two sides, and after an omission, which is likely to go on. The first are
# Gale and Church's, but lower for omissions, which pay nothing for their length here.
_PRIORS = {
    (1, 1): (0.89, 0.5),
    (1, 0): (0.002, 0.2),
    (0, 1): (0.002, 0.2),
    (2, 1): (0.045, 0.025),
    (1, 2): (0.045, 0.025),
    (2, 2): (0.01, 0.005),
}
SHAPES = Shapes(np.array(list(_PRIORS)), -np.log(list(_PRIORS.values())))

_STRAY_BREAK_COST = 2.0
_PUBLISHED_VARIANCE = 6.8
_PRIOR_BEADS = 10
_SAME_RATIO = 0.03
# Real lengths have heavier tails than a normal, and a search keeps the beads that fit best. Unwidened,
# the variance shrinks at each round until good pairs are torn apart.
_WIDENING = 2
_TABLE_END, _TABLE_STEPS = 16, 64
_TAIL_COSTS = -np.log(
    [math.erfc(step / _TABLE_STEPS / 2**0.5) for step in range(_TABLE_END * _TABLE_STEPS + 1)]
)


class Lengths(NamedTuple):
    """A document as int64 [sentences + 1]: the characters that precede each sentence, then the total."""

    source: np.ndarray
    target: np.ndarray


def lengths_of(document: Document) -> Lengths:
    return Lengths(*(offsets_of(list(map(len, side))) for side in document))


def first_ratios(sample: Sequence[Lengths]) -> list[float]:
    """Omissions skew the ratio of total lengths, and splits that of mean lengths, so both are tried."""
    source, target = (np.concatenate(list(map(np.diff, side))) for side in zip(*sample, strict=True))
    of_totals, of_means = target.sum() / source.sum(), target[target > 0].mean() / source[source > 0].mean()
    return [of_totals] if abs(of_means / of_totals - 1) < _SAME_RATIO else [of_totals, of_means]


@inner
def tail_cost(delta: float) -> float:
    """-log P(|N(0, 1)| > delta): from a table, then from the asymptote, where the probability underflows."""
    if delta >= _TABLE_END:
        return delta * delta / 2 + math.log(delta * math.sqrt(math.pi / 2))
    step = int(delta * _TABLE_STEPS)
    return _TAIL_COSTS[step] + (delta * _TABLE_STEPS - step) * (_TAIL_COSTS[step + 1] - _TAIL_COSTS[step])


@inner
def span_length(offsets: np.ndarray, end: int, size: int) -> int:
    """The characters of the `size` sentences before `end`, or -1 if those cannot be one side of a bead."""
    if size > end:
        return -1
    for sentence in range(end - size, end if size > 1 else 0):
        if offsets[sentence] == offsets[sentence + 1]:
            return -1
    return offsets[end] - offsets[end - size]


@inner
def _inside_paragraph(offsets: np.ndarray, place: int) -> bool:
    return 0 < place < len(offsets) - 1 and offsets[place - 1] < offsets[place] < offsets[place + 1]


@inner
def unpaired_cost(
    lengths: Lengths, cell: tuple[int, int], size: tuple[int, int], spans: tuple[int, int]
) -> float:
    """The cost of a bead that lacks text on a side, given the `span_length` of each side."""
    if size[0] == 0:
        return _STRAY_BREAK_COST * (spans[1] == 0 and _inside_paragraph(lengths.source, cell[0]))
    if size[1] == 0:
        return _STRAY_BREAK_COST * (spans[0] == 0 and _inside_paragraph(lengths.target, cell[1]))
    return 0.0 if spans[0] == 0 and spans[1] == 0 else math.inf


@kernel
def _fill_costs(
    band: Band,
    rows: tuple[int, int],
    sizes: np.ndarray,
    lengths: Lengths,
    model: tuple[float, float],
    costs: np.ndarray,
) -> None:
    ratio, variance = model
    source_weight, target_weight = variance / 2, variance / ratio / 2
    for row in range(rows[0], rows[1]):
        first = band.offsets[row] - band.offsets[rows[0]] - band.starts[row]
        for shape in range(len(sizes)):
            source = span_length(lengths.source, row, sizes[shape, 0])
            for column in range(band.starts[row], band.ends[row]):
                target = span_length(lengths.target, column, sizes[shape, 1])
                if source > 0 and target > 0:
                    deviation = math.sqrt(source_weight * source + target_weight * target)
                    costs[first + column, shape] = tail_cost(abs(target - ratio * source) / deviation)
                else:
                    size = sizes[shape, 0], sizes[shape, 1]
                    costs[first + column, shape] = unpaired_cost(
                        lengths, (row, column), size, (source, target)
                    )


@dataclass(frozen=True)
class LengthModel:
    ratio: float
    """Target characters for each source character."""
    variance: float
    """Of the target length, for each source character."""

    @classmethod
    def from_ratio(cls, ratio: float) -> Self:
        """With the published variance, which holds in characters of the more long-winded script."""
        return cls(ratio, _PUBLISHED_VARIANCE * ratio * min(ratio, 1))

    @classmethod
    def from_beads(cls, source: np.ndarray, target: np.ndarray) -> Self:
        """Fit the lengths of beads. A few beads' worth of the published variance steadies a short text."""
        ratio = float(target.sum() / source.sum())
        squares = (target - ratio * source) ** 2 / ((source + target / ratio) / 2)
        prior = _PRIOR_BEADS * cls.from_ratio(ratio).variance
        return cls(ratio, float(_WIDENING * squares.sum() + prior) / (len(squares) + _PRIOR_BEADS))

    def bead_costs(self, lengths: Lengths, shapes: Shapes) -> BeadCosts:
        model = float(self.ratio), float(self.variance)

        def costs_of_rows(band: Band, start: int, end: int) -> np.ndarray:
            costs = np.zeros((band.offsets[end] - band.offsets[start], len(shapes.sizes)), np.float32)
            _fill_costs(band, (start, end), shapes.sizes, lengths, model, costs)
            return costs

        return costs_of_rows


def paired_lengths(documents: Sequence[Lengths], paths: Sequence[np.ndarray]) -> np.ndarray:
    """int64 [2, beads]: the source and target characters of the beads that have text on both sides."""
    sides = [
        np.diff([document.source[path[:, 0]], document.target[path[:, 1]]])
        for document, path in zip(documents, paths, strict=True)
    ]
    lengths = np.concatenate(sides, axis=1)
    return lengths[:, lengths.all(axis=0)]
