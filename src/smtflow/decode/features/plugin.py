"""A user's own feature. Its faults become one message, and never reach a kernel."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.plugins import Plugin, plugin_error
from smtflow.decode.features.base import Feature, OptionFeature, SearchFeature, registered_sizes
from smtflow.decode.options import Options


def _call(feature: Feature, method: Callable[[Options], Any], options: Options) -> Any:
    try:
        return method(options)
    except Exception as error:
        raise plugin_error(error, feature.name) from error


def _values(feature: Feature, method: Callable[[Options], np.ndarray], options: Options) -> np.ndarray:
    values = _call(feature, lambda options: np.asarray(method(options), np.float32), options)
    shape = len(options), len(feature.initial_weights)
    if values.shape != shape or not np.isfinite(values).all():
        fault = f"an array of shape {values.shape}" if values.shape != shape else "a value that is not finite"
        raise InputError(
            f"the feature {feature.name} gave {fault}. "
            f"Return finite numbers, a row for each option and a column for each weight: {shape}."
        )
    return values


class _CheckedOptionFeature(OptionFeature):
    def __init__(self, own: OptionFeature) -> None:
        self._own, self.name, self.initial_weights = own, own.name, own.initial_weights

    def values(self, options: Options) -> np.ndarray:
        return _values(self, self._own.values, options)


class _CheckedSearchFeature(SearchFeature):
    def __init__(self, own: SearchFeature) -> None:
        self._own, self.name, self.initial_weights = own, own.name, own.initial_weights
        self.start_state, self.is_cheap = own.start_state, own.is_cheap
        self.jump_values = np.array(own.jump_values, float).tolist()

    def estimate(self, options: Options) -> np.ndarray:
        return _values(self, self._own.estimate, options)

    def scorer(self, options: Options) -> tuple:
        scorer = _call(self, self._own.scorer, options)
        state_size, width = len(self.start_state), len(self.initial_weights)
        if registered_sizes(type(scorer)) != (state_size, width):
            raise InputError(
                f"the feature {self.name} has no function that fits its `start_state` and weights. Register "
                f"one with `@scores_moves({type(scorer).__name__}, state_size={state_size}, width={width})`."
            )
        return scorer


def plugin_feature(plugin: Plugin) -> Feature:
    """An instance of the class that `plugin` names."""
    kind = plugin.load()
    if not (isinstance(kind, type) and issubclass(kind, OptionFeature | SearchFeature)):
        raise InputError(
            f"`{plugin.attribute}` is not a decoder feature. Subclass OptionFeature or SearchFeature."
        )
    try:
        feature = kind()
        is_named, weights = re.fullmatch(r"\w[\w.-]*", feature.name), np.array(feature.initial_weights, float)
        jumps = np.array(getattr(feature, "jump_values", ()), float)
    except Exception as error:
        raise plugin_error(error, plugin.attribute) from error
    if not (is_named and weights.ndim == 1 and len(weights) and np.isfinite(weights).all()):
        raise InputError(
            f"`{plugin.attribute}` needs a `name` of letters and digits, and a number for each value in "
            "`initial_weights`, as in `(0.0,)`. Correct them."
        )
    if isinstance(feature, OptionFeature):
        return _CheckedOptionFeature(feature)
    if jumps.size and (jumps.shape != (len(weights), 2) or not np.isfinite(jumps).all()):
        raise InputError(
            f"`{plugin.attribute}` needs two numbers for each weight in `jump_values`. Correct them."
        )
    return _CheckedSearchFeature(feature)
