"""The parts of a user's rules, and which tokens they match."""

from dataclasses import dataclass

import numpy as np

from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.text.marks import JOINER

SIDES = ("left", "right")


@dataclass(frozen=True)
class Condition:
    name: str
    """`word`, `side` or a factor."""
    values: tuple[str, ...]
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]
    negated: bool

    def _accepts(self, value: str) -> bool:
        return value in self.values or value.startswith(self.prefixes) or value.endswith(self.suffixes)

    def matches(self, source: Annotated) -> np.ndarray:
        if self.name == "side":
            assert source.heads is not None
            is_right = source.words.sentences.position_of_each_value() > source.heads
            accepted = np.array([self._accepts(side) for side in SIDES])
            return (accepted[is_right.astype(int)] & (source.heads != NO_HEAD)) != self.negated
        text = source.words if self.name == "word" else source.factors[self.name]
        accepted = np.array([self._accepts(word.strip(JOINER)) for word in text.vocab.words], bool)
        return accepted[text.sentences.values] != self.negated


@dataclass(frozen=True)
class Pattern:
    """A token that meets all the conditions."""

    conditions: tuple[Condition, ...]
    optional: bool = False
    repeats: bool = False

    def matches(self, source: Annotated) -> np.ndarray:
        matched = np.ones(len(source.words.sentences.values), bool)
        for condition in self.conditions:
            matched &= condition.matches(source)
        return matched


@dataclass(frozen=True)
class SequenceRule:
    patterns: tuple[Pattern, ...]
    order: tuple[int, ...]
    """The pattern whose tokens come first, second and so on, counted from 0."""


@dataclass(frozen=True)
class HeadRule:
    """Places are counted from the head: those before it are negative."""

    head: Pattern
    patterns: tuple[Pattern, ...]
    """Of dependents, each of which takes the place of the first that it matches."""
    places: tuple[int, ...]
    other_places: tuple[int, ...]
    """The places of the dependents that match none: of those left of the head, and of those right of it."""
