"""Minimum Bayes risk selection (Kumar and Byrne 2004), exact over each list.

    choose  argmax over h of  Σ_r p(r) · gain(h, r),      p(r) ∝ exp(scale · score(r))

The gain is the metric's sentence score of candidate h with candidate r as its reference.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtflow.core.nbest import NBest
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.ngrams import LISTS_PER_CHUNK
from smtflow.metrics.references import References, check_rendered
from smtflow.tune.lists import below_best, score_spread

# Scales are searched in octaves around a typical one, in units of the scores' spread within lists.
_TYPICAL_SCALE = 1.0
_OCTAVES = np.arange(-4, 5.01, 0.25)
_SMOOTHING_OCTAVES = 0.6
# Going one octave from the typical scale must gain this many BLEU points, summed over sentences. The bar
# is high, as the decoder's first choices were tuned on the same dev set and so look better than they are.
_OCTAVE_COST = 100.0
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScaleChoice:
    scale: float
    bleu: float
    """On the dev lists, at that scale."""
    curve: list[tuple[float, float]]
    """Each scale tried, with its dev BLEU."""


def _select_at_scales(
    nbest: NBest, rendered: Sequence[str], scales: np.ndarray, metric: Bleu, threads: int | None
) -> np.ndarray:
    """[sentences, scales]: the chosen rows. A list's gains are computed once for all scales."""
    check_rendered(rendered, nbest.offsets)
    log_weights = below_best(nbest.scores, nbest.offsets)
    chosen = np.empty((len(nbest), len(scales)), np.int64)

    def select(chunk: tuple[int, int]) -> None:
        lists = nbest.offsets[chunk[0] : chunk[1] + 1]
        items = metric.items(rendered[lists[0] : lists[-1]], lists - lists[0])
        for group, sentence in enumerate(range(*chunk)):
            weights = np.exp(np.outer(log_weights[lists[group] : lists[group + 1]], scales))
            expected = np.concatenate([gains @ weights for gains in metric.pair_gains(items, group)])
            # Rounding must not decide between equal gains: the decoder's order does.
            chosen[sentence] = lists[group] + (expected >= expected.max(axis=0) * (1 - 1e-12)).argmax(axis=0)

    parts = chunks(len(nbest), LISTS_PER_CHUNK)
    list(with_progress(map_threads(select, parts, threads if len(parts) > 1 else 1), len(parts), "MBR"))
    return chosen


def select_mbr(
    nbest: NBest,
    rendered: Sequence[str],
    scale: float,
    metric: Bleu | None = None,
    threads: int | None = None,
) -> np.ndarray:
    """The row chosen for each sentence. `rendered` is the final text of each candidate."""
    return _select_at_scales(nbest, rendered, np.array([scale]), metric or Bleu(), threads)[:, 0]


def typical_scale(nbest: NBest) -> float:
    """A scale that suits most systems, for when there are no references to tune on."""
    return _TYPICAL_SCALE / score_spread(nbest.scores, nbest.offsets)


def tune_scale(
    nbest: NBest,
    rendered: Sequence[str],
    references: References,
    metric: Bleu | None = None,
    threads: int | None = None,
) -> ScaleChoice:
    """Tune on dev lists, which after a reranker should be its out-of-fold ones.

    BLEU is a noisy function of the scale. The curve is smoothed, and a small dev set must show a large
    gain to move far from the typical scale.
    """
    metric = metric or Bleu()
    statistics = metric.statistics(rendered, nbest.offsets, references, threads)
    scales = typical_scale(nbest) * 2**_OCTAVES
    curve = metric.score(statistics[_select_at_scales(nbest, rendered, scales, metric, threads)].sum(axis=0))
    window = np.exp(-0.5 * ((_OCTAVES[:, None] - _OCTAVES) / _SMOOTHING_OCTAVES) ** 2)
    smoothed = window @ curve / window.sum(axis=1)
    best = (smoothed - _OCTAVE_COST / len(nbest) * np.abs(_OCTAVES)).argmax()
    _log.info("MBR scale %.3g: dev BLEU %.2f", scales[best], curve[best])
    points = list(zip(scales.tolist(), curve.tolist(), strict=True))
    return ScaleChoice(float(scales[best]), float(curve[best]), points)
