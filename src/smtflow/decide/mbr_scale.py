"""The scale of the MBR posterior, tuned on references.

The metric is a noisy function of the scale. The curve is smoothed, and a small dev set must show a large
gain to move far from the typical scale.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from smtflow.core.nbest import NBest
from smtflow.decide.mbr import MbrRule, typical_scale
from smtflow.metrics.metric import metric_for
from smtflow.metrics.references import References
from smtflow.settings.evaluate import MetricName

# Scales are searched in octaves around the typical one.
_OCTAVES = np.arange(-4, 5.01, 0.25)
_SMOOTHING_OCTAVES = 0.6
# Going one octave from the typical scale must gain this many points, summed over sentences. The bar
# is high, as the decoder's first choices were tuned on the same dev set and so look better than they are.
_OCTAVE_COST = 100.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScaleChoice:
    scale: float
    score: float
    """On the dev lists, at that scale."""
    curve: list[tuple[float, float]]
    """Each scale tried, with its dev score."""
    ranks: list[int]
    """Of the candidate that the rule picks from each dev list."""


def tune_scale(
    rule: MbrRule,
    nbest: NBest,
    rendered: Sequence[str],
    references: References,
    metric: MetricName = "bleu",
    threads: int | None = None,
) -> tuple[MbrRule, ScaleChoice]:
    """The rule at its best scale for dev lists, which after a reranker should be its out-of-fold ones."""
    scorer = metric_for(metric, rule.evaluate)
    statistics = scorer.statistics(rendered, nbest.offsets, references, threads)
    scales = typical_scale(nbest) * 2**_OCTAVES
    rows = rule.choose_at_scales(nbest, rendered, scales, threads).rows
    curve = scorer.score(statistics[rows].sum(axis=0))
    window = np.exp(-0.5 * ((_OCTAVES[:, None] - _OCTAVES) / _SMOOTHING_OCTAVES) ** 2)
    smoothed = window @ curve / window.sum(axis=1)
    best = (smoothed - _OCTAVE_COST / len(nbest) * np.abs(_OCTAVES)).argmax()
    _log.info("MBR scale %.3g: dev %s %.2f", scales[best], metric, curve[best])
    points = list(zip(scales.tolist(), curve.tolist(), strict=True))
    choice = ScaleChoice(
        float(scales[best]), float(curve[best]), points, (rows[:, best] - nbest.offsets[:-1]).tolist()
    )
    return replace(rule, settings=rule.settings.model_copy(update={"scale": choice.scale})), choice
