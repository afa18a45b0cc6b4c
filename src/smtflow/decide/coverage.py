"""How well confidences did on a test set: their calibration, and quality against the share answered."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from smtflow.metrics.sums import bleu_of_sums, chrf_of_sums

_BINS = 10


@dataclass(frozen=True)
class Answered:
    """The lines whose confidence is at least `threshold`."""

    threshold: float
    share: float
    good_share: float
    bleu: float
    chrf: float


@dataclass(frozen=True)
class Coverage:
    good_chrf: float
    mean_confidence: float
    calibration_error: float
    """ECE: the mean distance between confidence and the share of good lines, in ten bins of equal size."""
    curve: list[Answered]
    """From all lines to the most confident tenth. Equal confidences are never parted."""


def measure_coverage(
    confidences: np.ndarray, statistics: Mapping[str, np.ndarray], good_chrf: float
) -> Coverage | None:
    """`statistics` has a row for each line, under `bleu` and `chrf`. No lines give None."""
    if len(confidences) == 0:
        return None
    is_good = chrf_of_sums(statistics["chrf"]) >= good_chrf
    thresholds = np.unique(np.sort(confidences)[np.arange(_BINS) * len(confidences) // _BINS])
    bins = np.searchsorted(thresholds, confidences, side="right")
    error = np.abs(np.bincount(bins, confidences - is_good)).sum() / len(confidences)

    def answered(threshold: float) -> Answered:
        kept = confidences >= threshold
        bleu, chrf = (statistics[metric][kept].sum(axis=0) for metric in ("bleu", "chrf"))
        figures = kept.mean(), is_good[kept].mean(), bleu_of_sums(bleu), chrf_of_sums(chrf)
        return Answered(threshold, *map(float, figures))

    return Coverage(
        good_chrf, float(confidences.mean()), float(error), list(map(answered, thresholds.tolist()))
    )
