"""What a decoder feature is.

An `OptionFeature` depends on one phrase pair, and is NumPy over all options at once. A `SearchFeature`
depends on what came before: it owns a slice of each hypothesis's state, and gives the search a named
tuple of arrays, its scorer, with a compiled function registered for that tuple's type. That of
an `NgramFeature` only spells what its model is to read, and the search reads for a whole stack at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from smtflow.core.jit import Function, inner
from smtflow.decode.features.dispatch import REGISTERED, Registered
from smtflow.decode.options import Options
from smtflow.lm.model import Automaton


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
    jump_values: Sequence[tuple[float, float]] = ()
    """For each value, what a jump typically adds to it, and what each word jumped adds. This only guides the
    search, which would otherwise favour hypotheses that still have their jumps to make."""

    def estimate(self, options: Options) -> np.ndarray:
        """[options, values]: a guess out of context, which ranks options and gives the future cost."""
        return np.zeros((len(options), len(self.initial_weights)), np.float32)

    @abstractmethod
    def scorer(self, options: Options) -> tuple:
        """What the function registered by `scores_moves` reads."""


class NgramFeature(SearchFeature):
    """Its first state is that of an n-gram model, and its first value what the model gives a move's words."""

    automaton: Automaton

    @abstractmethod
    def most_words(self, scorer: Any) -> int:
        """The room that it needs to spell any one move."""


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


def scores_moves(
    scorer_type: type, *, state_size: int, width: int, spells: bool = False
) -> Callable[[Function], Function]:
    """Register `function(scorer, move, before, after, values)`, which fills `after` and `values`.

    Hypotheses with equal states recombine, so a state should hold only what later moves can tell apart.
    The function of an `NgramFeature` `spells`: it leaves the first of both to the model, writes the move's
    words into a sixth argument, and returns their number.
    """

    def register(function: Function) -> Function:
        REGISTERED[scorer_type] = Registered(inner(function), state_size, width, spells)
        return function

    return register


def registered_sizes(scorer_type: type) -> tuple[int, int] | None:
    """The `state_size` and `width` that were registered for it, with a function that spells nothing."""
    own = REGISTERED.get(scorer_type)
    return None if own is None or own.spells else (own.state_size, own.width)
