"""Settings of F1 over target n-grams."""

from pydantic import Field

from smtflow.settings.base import Settings


class F1Settings(Settings):
    order: int = Field(default=4, ge=1, le=10)
    """F1 counts the n-grams of up to this many words."""


class OfferSettings(F1Settings):
    table_limit: int = Field(default=1, ge=1, le=1_000_000)
    """How many translations of each source phrase a table offers, the likeliest first."""
