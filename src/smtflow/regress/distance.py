"""The score -‖φ(y) - Wφ(x)‖² of a candidate y, which is 2 φ(y)·Wφ(x) - ‖φ(y)‖² - ‖Wφ(x)‖²."""

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Text
from smtflow.regress.fits import Fit, map_fits
from smtflow.regress.model import RegressionModel
from smtflow.regress.ngrams import ngram_spans, places_in


def _squared_lengths(candidates: Text, order: int) -> np.ndarray:
    """‖φ(y)‖², in which the n-grams that training never saw count too."""
    spans = ngram_spans(candidates.sentences, order)
    ngrams, ids = SequenceSet.from_spans(spans.words, spans.starts, spans.ends)
    owners = np.repeat(np.arange(len(candidates)), np.diff(spans.offsets))
    keys, counts = np.unique(owners * len(ngrams) + ids, return_counts=True)
    return np.bincount(keys // max(len(ngrams), 1), counts**2, len(candidates))


def regression_scores(
    model: RegressionModel, sources: Text, candidates: Text, offsets: np.ndarray, threads: int | None = None
) -> np.ndarray:
    """float64 [candidates], at most 0. Sentence `s` has the candidates from `offsets[s]` to the next."""
    if len(offsets) != len(sources) + 1:
        raise InputError(
            f"there are {len(sources)} source sentences but {len(offsets) - 1} lists. Give one for each."
        )
    ngrams = model.target.find(candidates, model.settings.order)

    def score(fit: Fit) -> np.ndarray:
        own, prediction = ngrams.slice(*offsets[fit.sentence : fit.sentence + 2]), fit.prediction
        predicted = np.append(prediction, 0)[places_in(fit.targets, own.values)]
        shared = np.bincount(own.row_of_each_value(), predicted, len(own))
        return 2 * shared - np.square(prediction).sum()

    scores = np.concatenate([np.empty(0), *map_fits(score, model, sources, threads)])
    return scores - _squared_lengths(candidates, model.settings.order)
