"""What a decoder feature is.

An `OptionFeature` depends on one phrase pair, and is NumPy over all options at once. A `SearchFeature`
depends on what came before: it owns a slice of each hypothesis's state, and gives the search a named
tuple of arrays, its scorer, with a compiled function registered for that tuple's type.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from smtflow.core.jit import INNER_OPTIONS, Function, inner
from smtflow.decode.options import Options


class Feature:
    name: str
    initial_weights: Sequence[float]
    """One for each value. Tuning starts from these, typical of systems tuned on several languages."""


class OptionFeature(Feature, ABC):
    @abstractmethod
    def values(self, options: Options) -> np.ndarray:
        """[options, values]"""


class SearchFeature(Feature, ABC):
    start_state: Sequence[int] = ()
    is_cheap = False
    """A cheap feature also scores moves that are only being considered, which orders them better."""

    def estimate(self, options: Options) -> np.ndarray:
        """[options, values]: a guess out of context, which ranks options and gives the future cost."""
        return np.zeros((len(options), len(self.initial_weights)), np.float32)

    @abstractmethod
    def scorer(self, options: Options) -> tuple:
        """What the function registered by `scores_moves` reads."""


class Move(NamedTuple):
    """One step of the search: translating the source words `start:end` by `option`."""

    option: int
    start: int
    end: int
    previous_end: int
    first_gap: int
    """The first source word left untranslated after this move."""
    is_last: bool
    window_start: int
    window: int
    """The coverage before this move: all up to `window_start`, and then a bit for each word, lowest first."""


_MOVE_SCORERS: dict[type, tuple[Callable[..., None], int, int]] = {}


def scores_moves(scorer_type: type, *, state_size: int, width: int) -> Callable[[Function], Function]:
    """Register `function(scorer, move, before, after, values)`, which fills `after` and `values`.

    Hypotheses with equal states recombine, so a state should hold only what later moves can tell apart.
    """

    def register(function: Function) -> Function:
        _MOVE_SCORERS[scorer_type] = (inner(function), state_size, width)
        return function

    return register


def registered_sizes(scorer_type: type) -> tuple[int, int] | None:
    """The `state_size` and `width` that were registered for it."""
    return _MOVE_SCORERS[scorer_type][1:] if scorer_type in _MOVE_SCORERS else None


def score_move(scorers: Any, move: Any, before: Any, after: Any, values: Any) -> None:
    """Run each scorer of a tuple on its own slices of the states and the values."""
    raise TypeError("only compiled code can call score_move")


@overload(score_move, jit_options=INNER_OPTIONS, strict=False)
def _unroll(scorers: Any, move: Any, before: Any, after: Any, values: Any) -> Callable[..., None]:
    # Dispatch on the tuple's types: a function passed as an argument would miss the disk cache.
    if len(scorers) == 0:
        return lambda scorers, move, before, after, values: None
    score_first, state_size, width = _MOVE_SCORERS[scorers[0].instance_class]

    def score_all(scorers: Any, move: Any, before: Any, after: Any, values: Any) -> None:
        score_first(scorers[0], move, before, after, values)
        score_move(scorers[1:], move, before[state_size:], after[state_size:], values[width:])

    return score_all
