"""Settings of the final decision and of its confidence."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings

Rule = Literal["stagewise", "first", "sum", "reranked", "mbr"]


class DecideSettings(Settings):
    rule: Rule | None = None
    """The rule behind the final output. By default mbr, unless another is clearly better on the dev set."""

    good_chrf: float = Field(default=50.0, gt=0, le=100)
    """A translation's confidence is the probability that it reaches this sentence chrF."""
