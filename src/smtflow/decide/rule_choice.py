"""Which rule makes the final output, judged on the dev set.

Rules differ by less than a dev set's noise, so taking the best dev score would mostly pick by luck. MBR is
usually best on new text. Another rule replaces it only if the whole 95% interval of its gain, by paired
bootstrap, lies above that rule's handicap.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from smtflow.metrics.bootstrap import Bootstrap
from smtflow.settings.decide import Rule
from smtflow.settings.evaluate import MetricName

USUAL_RULE: Rule = "mbr"
# The decoder's weights were tuned on these very sentences, so its own choices look better than they are:
# by about this many points, divided by the number of sentences.
_FLATTERY: dict[Rule, float] = {"stagewise": 400.0, "first": 400.0, "sum": 400.0}
# Resampling fewer sentences gives intervals that are too narrow to be evidence.
_LEAST_SENTENCES = 50


@dataclass(frozen=True)
class Trial:
    """One rule on the dev set."""

    score: float
    gain: float
    """Over the usual rule."""
    low: float
    high: float
    handicap: float


@dataclass(frozen=True)
class RuleChoice:
    rule: Rule
    reason: Literal["named", "too few sentences", "none clearly better", "clearly better"]
    metric: MetricName
    sentences: int
    trials: dict[Rule, Trial]


def choose_rule(
    statistics: Mapping[Rule, np.ndarray], metric: MetricName = "bleu", named: Rule | None = None
) -> RuleChoice:
    """`statistics` has the metric's row for each dev sentence, by rule. A `named` rule always wins."""
    sentences = len(statistics[USUAL_RULE])
    bootstrap = Bootstrap(sentences)
    estimates = {rule: bootstrap.estimate(metric, rows) for rule, rows in statistics.items()}
    trials = {}
    for rule, estimate in estimates.items():
        versus = estimate.against(estimates[USUAL_RULE])
        handicap = _FLATTERY.get(rule, 0) / sentences
        trials[rule] = Trial(estimate.score, versus.gain, versus.low, versus.high, handicap)
    if named:
        return RuleChoice(named, "named", metric, sentences, trials)
    if sentences < _LEAST_SENTENCES:
        return RuleChoice(USUAL_RULE, "too few sentences", metric, sentences, trials)
    if clear := [rule for rule, trial in trials.items() if trial.low > trial.handicap]:
        best = max(clear, key=lambda rule: trials[rule].gain - trials[rule].handicap)
        return RuleChoice(best, "clearly better", metric, sentences, trials)
    return RuleChoice(USUAL_RULE, "none clearly better", metric, sentences, trials)
