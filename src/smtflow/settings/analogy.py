"""Settings of analogy."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings

Unit = Literal["letters", "words"]


class SolveSettings(Settings):
    unit: Unit = "letters"
    """The symbols of a term: its letters, spaces included, or its words between spaces."""
    solutions: int = Field(default=10, ge=1, le=10_000)
    """The most solutions to give."""


class MemorySettings(Settings):
    source_unit: Unit = "letters"
    """The symbols of an input: its letters, spaces included, or its words between spaces."""
    target_unit: Unit = "letters"
    """The symbols of an output. Use words for sounds with spaces between them."""


class AnalogySettings(Settings):
    answers: int = Field(default=10, ge=1, le=10_000)
    """The most answers to list for an input."""
    reach: int = Field(default=10_000, ge=1, le=10**12)
    """Two neighbours of an input are tried together if the product of their ranks is at most this."""
    proportions: int = Field(default=300, ge=1, le=100_000)
    """The search for an input stops at this many proportions."""
    max_pieces: int = Field(default=4, ge=2, le=100)
    """The most pieces of a proportion, among inputs and among outputs."""
    piece_cost: float = Field(default=1.0, ge=0, le=100)
    """What each piece takes from the log weight of a vote."""
    overlap_gain: float = Field(default=0.5, ge=0, le=100)
    """What each symbol that the neighbours share with the input's start and end adds to that log weight."""
    known_outputs: bool = False
    """Give only answers that are outputs in the memory, as suits the translation of words."""
