"""Settings of the learnt reorderer."""

from pydantic import Field

from smtflow.settings.base import Settings

MAX_ORDERS = 100
"""The most orders that can be asked for a sentence."""


class ReorderSettings(Settings):
    max_tokens: int = Field(default=1_000_000, ge=1)
    """Learn from at most about this many source tokens, in the pairs that are best linked."""
    epochs: int = Field(default=2, ge=1, le=1000)
    """Passes over those pairs."""
    max_span: int = Field(default=64, ge=2, le=200)
    """The most tokens in two neighbouring blocks that change places."""
    swap_cost: float = Field(default=0.0, ge=0, le=1000)
    """Taken off an order's score for each swap of two blocks. More keeps more of the source's order."""
    seed: int = Field(default=0, ge=0)
    """Seeds the first weights and the order of the pairs."""
