"""Tuning (Och 2003): decode the dev set, merge the lists into a pool, fit weights to it, and repeat.

Each fit starts from the weights of the best round, and moves them only within a trust region.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest, Weights, named_weights, weight_vector
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.metric import Metric, metric_for
from smtflow.metrics.references import References
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.tune import FitSettings, RoundSettings
from smtflow.tune.lists import centred, weighted_sum
from smtflow.tune.methods import fit_step, limit_step
from smtflow.tune.pool import Pool, PoolBuilder

Render = Callable[[NBest], list[str]]
"""Turns every candidate into the text that is scored: cased and detokenised."""

# Lists with fewer new candidates than this share would give nearly the same weights again.
_LEAST_NEW_SHARE = 0.1
_PATIENCE = 2
_log = logging.getLogger(__name__)


class Round(TypedDict):
    round: int
    score: float
    """Of the decoder's first choices on the dev set, by the metric that is tuned."""
    bleu: float
    """Of the same choices, so that runs with different metrics can be compared."""
    pool_size: int
    weights: Weights


@dataclass(frozen=True)
class TuningResult:
    weights: Weights
    """Those of the best round. Weights that were never decoded with could be an overshoot."""
    history: list[Round]


def as_they_stand(nbest: NBest) -> list[str]:
    return nbest.candidates.lines()


def _pool_score(pool: Pool, weights: np.ndarray, metric: Metric) -> float:
    return float(metric.score(pool.best_statistics(weighted_sum(pool.features, weights))))


def _first_score(metric: Metric, lines: list[str], references: References) -> float:
    return float(metric.score(metric.statistics(lines, np.arange(len(lines) + 1), references, 1).sum(axis=0)))


def _best(history: list[Round]) -> Round:
    return max(history, key=lambda entry: entry["score"])


def _has_settled(history: list[Round], min_gain: float) -> bool:
    if len(history) == 1:
        return False
    # Before the first gain, bad rounds are overshoots, and a shorter step is the cure.
    stalled = 1 < _best(history)["round"] <= len(history) - _PATIENCE
    return stalled or abs(history[-1]["score"] - _best(history[:-1])["score"]) < min_gain


def tune(
    decode: Callable[[Weights], NBest],
    initial: Weights,
    references: References,
    render: Render = as_they_stand,
    settings: RoundSettings = RoundSettings(),
    evaluate: EvaluateSettings = EvaluateSettings(),
    threads: int | None = None,
) -> TuningResult:
    """`decode` translates the dev set with the weights it is given."""
    metric, builder = metric_for(settings.metric, evaluate), PoolBuilder()
    weights, pool_size, limit, size = initial, 0, settings.max_step, 0.0
    history: list[Round] = []
    for number in range(1, settings.max_rounds + 1):
        nbest = decode(weights)
        rendered = render(nbest)
        statistics = metric.statistics(rendered, nbest.offsets, references, threads)
        pool = builder.add(nbest, statistics)
        new, pool_size = len(pool.features) - pool_size, len(pool.features)
        score = float(metric.score(statistics[nbest.offsets[:-1]].sum(axis=0)))
        bleu = _first_score(Bleu(evaluate), [rendered[row] for row in nbest.offsets[:-1]], references)
        history.append(Round(round=number, score=score, bleu=bleu, pool_size=pool_size, weights=weights))
        _log.info(
            "round %d: dev %s %.2f, %d candidates in the pool", number, settings.metric, score, pool_size
        )
        best = _best(history)
        is_stale = new < _LEAST_NEW_SHARE * len(statistics)
        if number == settings.max_rounds or is_stale or _has_settled(history, settings.min_gain):
            break
        if best["round"] == number:
            best_lists, start = nbest, weight_vector(nbest.layout, weights)
        elif limit is not None:
            limit = size / 2
        step, size = limit_step(fit_step(pool, start, settings, metric, threads), start, best_lists, limit)
        if _pool_score(pool, start + step, metric) <= best["score"] + settings.min_gain:
            break
        weights = initial | named_weights(nbest.layout, start + step)
    return TuningResult(best["weights"], history)


def implied_weights(nbest: NBest) -> np.ndarray:
    """The weights that made these lists, recovered from their totals by least squares.

    Differences within lists come first, since Moses's totals include a penalty that it does not list.
    """
    features = nbest.features.astype(np.float64)
    differences = centred(np.column_stack((features, nbest.scores)), nbest.offsets)
    weights = np.linalg.lstsq(differences[:, :-1], differences[:, -1], rcond=1e-6)[0]
    constant = ~differences[:, :-1].any(axis=0)
    weights[constant] = 0
    weights[constant] = np.linalg.lstsq(features[:, constant], nbest.scores - features @ weights)[0]
    return weights


def fit_weights(
    lists: Sequence[NBest],
    references: References,
    render: Render = as_they_stand,
    settings: FitSettings = FitSettings(),
    evaluate: EvaluateSettings = EvaluateSettings(),
    threads: int | None = None,
) -> Weights:
    """One fit to the merged lists of any decoder, starting from the weights that made the last of them."""
    metric = metric_for(settings.metric, evaluate)
    if not lists or not lists[-1].layout:
        raise InputError("there are no features to weigh. Give one or more n-best lists that have some.")
    builder, layout = PoolBuilder(), lists[-1].layout
    for number, nbest in enumerate(lists, 1):
        if list(nbest.layout.items()) != list(layout.items()):
            raise InputError(
                f"n-best list {number} has the features {nbest.layout} but the last has {layout}. "
                "Give lists from one system."
            )
        pool = builder.add(nbest, metric.statistics(render(nbest), nbest.offsets, references, threads))
    initial = implied_weights(lists[-1])
    step = fit_step(pool, initial, settings, metric, threads)
    fitted = initial + limit_step(step, initial, lists[-1], settings.max_step)[0]
    before, after = (_pool_score(pool, weights, metric) for weights in (initial, fitted))
    _log.info(
        "%s of %d candidates: %.2f before, %.2f after", settings.metric, len(pool.features), before, after
    )
    return named_weights(layout, fitted)
