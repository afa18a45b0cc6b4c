"""Settings of the exported lexicon."""

from pydantic import Field

from smtflow.settings.base import Settings


class LexiconSettings(Settings):
    min_count: int = Field(default=1, ge=1)
    """Keep a pair only if it was extracted this often."""
    min_probability: float = Field(default=0.0, ge=0, le=1)
    """Keep a pair only if it is this likely in both directions."""
