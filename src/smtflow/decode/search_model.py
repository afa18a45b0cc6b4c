"""The search features, weighted and bound to a batch's options."""

from collections.abc import Sequence

import numpy as np

from smtflow.core.ragged import offsets_of
from smtflow.decode.coverage import JumpCosts
from smtflow.decode.extensions import Guide
from smtflow.decode.features.base import NgramFeature, SearchFeature
from smtflow.decode.options import Options
from smtflow.decode.search import Scoring, SearchModel


def _jump_costs(features: Sequence[SearchFeature], weights: np.ndarray) -> JumpCosts:
    values = [pair for f in features for pair in f.jump_values or [(0, 0)] * len(f.initial_weights)]
    return JumpCosts(*np.minimum((np.reshape(values, (-1, 2)).T * weights).sum(axis=1), 0.0).tolist())


def search_model(
    features: Sequence[SearchFeature],
    weights: np.ndarray,
    options: Options,
    scores: np.ndarray,
    estimates: np.ndarray,
) -> SearchModel:
    """The cheap features come first. `scores` and `estimates` are those of the options."""
    scorers = tuple(feature.scorer(options) for feature in features)
    ngrams = {place: f for place, f in enumerate(features) if isinstance(f, NgramFeature)}
    first_states = offsets_of([len(feature.start_state) for feature in features])
    first_values = offsets_of([len(feature.initial_weights) for feature in features])
    automata = tuple(feature.automaton for feature in ngrams.values()) or None
    columns = np.column_stack((first_states, first_values))[list(ngrams)]
    cheap = sum(feature.is_cheap for feature in features)
    return SearchModel(
        Guide(options.phrase_offsets, estimates, scorers[:cheap], weights),
        Scoring(scores, scorers, weights, automata, columns),
        _jump_costs(features, weights),
        np.array([value for feature in features for value in feature.start_state], np.int64),
        sum(feature.most_words(scorers[place]) for place, feature in ngrams.items()),
    )
