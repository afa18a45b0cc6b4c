"""Tuning (Och 2003): decode the dev set, merge the lists into a pool, fit weights to it, and repeat."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest, Weights, named_weights, weight_vector
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.references import References
from smtflow.settings.tune import FitSettings, TuneSettings
from smtflow.tune.expected_bleu import fit_correction
from smtflow.tune.lists import centred, weighted_sum
from smtflow.tune.pool import Pool, PoolBuilder

Render = Callable[[NBest], list[str]]
"""Turns every candidate into the text that is scored: cased and detokenised."""

# Lists with fewer new candidates than this share would give nearly the same weights again.
_LEAST_NEW_SHARE = 0.1
_PATIENCE = 2
_log = logging.getLogger(__name__)


class Round(TypedDict):
    round: int
    bleu: float
    """Of the decoder's first choices on the dev set."""
    pool_size: int
    weights: Weights


@dataclass(frozen=True)
class TuningResult:
    weights: Weights
    """Those of the best round. Weights that were never decoded with could be an overshoot."""
    history: list[Round]


def as_they_stand(nbest: NBest) -> list[str]:
    return nbest.candidates.lines()


def _fit(
    pool: Pool, initial: np.ndarray, settings: FitSettings, metric: Bleu, threads: int | None
) -> np.ndarray:
    prior_scores = weighted_sum(pool.features, initial)
    return initial + fit_correction(
        pool, prior_scores, settings.regularization, metric, threads, settings.seed or 0
    )


def _pool_score(pool: Pool, weights: np.ndarray, metric: Bleu) -> float:
    return float(metric.score(pool.best_statistics(weighted_sum(pool.features, weights))))


def tune(
    decode: Callable[[Weights], NBest],
    initial: Weights,
    references: References,
    render: Render = as_they_stand,
    settings: TuneSettings = TuneSettings(),
    metric: Bleu | None = None,
    threads: int | None = None,
) -> TuningResult:
    """`decode` translates the dev set with the weights it is given."""
    metric = metric or Bleu()
    builder, weights, pool_size = PoolBuilder(), initial, 0
    history: list[Round] = []
    for number in range(1, settings.max_rounds + 1):
        nbest = decode(weights)
        statistics = metric.statistics(render(nbest), nbest.offsets, references, threads)
        pool = builder.add(nbest, statistics)
        new, pool_size = len(pool.features) - pool_size, len(pool.features)
        bleu = float(metric.score(statistics[nbest.offsets[:-1]].sum(axis=0)))
        history.append(Round(round=number, bleu=bleu, pool_size=pool_size, weights=weights))
        _log.info("round %d: dev BLEU %.2f, %d candidates in the pool", number, bleu, pool_size)
        best = max(history, key=lambda entry: entry["bleu"])
        # Before the first gain, bad rounds are overshoots, and what they add to the pool is the cure.
        stalled = 1 < best["round"] <= number - _PATIENCE
        if number == settings.max_rounds or stalled or new < _LEAST_NEW_SHARE * len(statistics):
            break
        fitted = _fit(pool, weight_vector(nbest.layout, initial), settings, metric, threads)
        if _pool_score(pool, fitted, metric) <= best["bleu"] + settings.min_gain:
            break
        weights = initial | named_weights(nbest.layout, fitted)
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
    metric: Bleu | None = None,
    threads: int | None = None,
) -> Weights:
    """One fit to the merged lists of any decoder, starting from the weights that made the last of them."""
    metric = metric or Bleu()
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
    fitted = _fit(pool, initial, settings, metric, threads)
    before, after = (_pool_score(pool, weights, metric) for weights in (initial, fitted))
    _log.info("BLEU over %d candidates: %.2f before, %.2f after", len(pool.features), before, after)
    return named_weights(layout, fitted)
