"""Settings of sentence alignment."""

from pydantic import Field

from smtflow.settings.base import Settings


class SentenceAlignSettings(Settings):
    ratio: float | None = Field(default=None, ge=0.01, le=100)
    """Target characters for each source character; estimated from the documents if not given."""

    variance: float | None = Field(default=None, ge=0.0001, le=10_000)
    """Variance of a translation's length, for each source character; estimated if not given."""

    paragraphs: bool = True
    """Use blank lines as anchors where both sides have a similar number of paragraphs."""
