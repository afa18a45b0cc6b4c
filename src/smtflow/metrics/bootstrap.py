"""Confidence intervals and paired significance by resampling sentences (Koehn 2004).

The draws, the intervals and the p-value are those of `sacrebleu --paired-bs`. A resample is a count
for each sentence, so all of a system's resampled sums are one product: [resamples, sentences] by
[sentences, statistics].
"""

from dataclasses import dataclass

import numpy as np

from smtflow.metrics.sums import SCORE_OF_SUMS

RESAMPLES = 1000
_SACREBLEU_SEED = 12345


def _central_interval(values: np.ndarray) -> tuple[float, float]:
    """The middle 95%."""
    ordered, tail = np.sort(values), len(values) // 40
    return float(ordered[tail]), float(ordered[-1 - tail])


@dataclass(frozen=True)
class Difference:
    gain: float
    low: float
    high: float
    """The gain's 95% interval."""
    p_value: float

    @property
    def is_clear(self) -> bool:
        """By the interval, since sacrebleu's p-value is close to one-sided and passes chance too often."""
        return self.low > 0 or self.high < 0


@dataclass(frozen=True, eq=False)
class Estimate:
    score: float
    resampled: np.ndarray

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        low, high = _central_interval(self.resampled)
        return (high - low) / 2

    def against(self, baseline: "Estimate") -> Difference:
        """Both must be of the same sentences, references and metric."""
        gain, gains = self.score - baseline.score, self.resampled - baseline.resampled
        # sacrebleu leaves out ties, and so finds a system significantly different from itself.
        as_large = np.count_nonzero(np.abs(gains) - np.abs(gains).mean() >= abs(gain))
        return Difference(gain, *_central_interval(gains), (int(as_large) + 1) / (len(gains) + 1))


class Bootstrap:
    """Fixed resamples of a test set, the same for every set of its size."""

    def __init__(self, sentences: int) -> None:
        generator = np.random.default_rng(_SACREBLEU_SEED)
        self._counts = np.empty((RESAMPLES, sentences))
        for counts in self._counts:
            counts[:] = np.bincount(generator.integers(sentences, size=sentences), minlength=sentences)

    def estimate(self, metric: str, statistics: np.ndarray) -> Estimate:
        """`metric` is `bleu` or `chrf`, and `statistics` has a row for each sentence."""
        score = SCORE_OF_SUMS[metric]
        # Sums of whole numbers are exact in float64, in whatever order BLAS adds them.
        return Estimate(float(score(statistics.sum(axis=0))), score(self._counts @ statistics))
