"""Settings of minimum Bayes risk selection."""

from pydantic import Field

from smtflow.settings.base import Settings


class MbrSettings(Settings):
    scale: float | None = Field(default=None, ge=0)
    """Candidates weigh exp(scale * score): 0 makes all equal, and a large scale picks the first.
    By default it is tuned on references."""
