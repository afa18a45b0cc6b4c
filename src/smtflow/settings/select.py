"""Settings of data selection."""

from pydantic import Field

from smtflow.settings.base import Settings


class DecaySettings(Settings):
    """The n-gram order and the five parameters of feature decay."""

    order: int = Field(default=3, ge=1, le=8)
    """The longest n-gram that counts."""
    idf_exponent: float = Field(default=1.0, ge=0, le=10)
    """i: how much more a rare n-gram is worth."""
    ngram_length_exponent: float = Field(default=1.0, ge=-10, le=10)
    """l: how much more a long n-gram is worth."""
    decay_factor: float = Field(default=0.5, gt=0, le=1)
    """d: an n-gram's value is multiplied by this each time that it is selected."""
    decay_exponent: float = Field(default=0.0, ge=0, le=10)
    """c: an n-gram's value is divided by (1 + the times that it was selected) to this power."""
    sentence_length_exponent: float = Field(default=1.0, ge=0, le=10)
    """s: a sentence's score is divided by its length to this power."""
