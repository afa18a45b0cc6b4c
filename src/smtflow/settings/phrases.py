"""Settings of phrase extraction and scoring."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings

Smoothing = Literal["good-turing", "kneser-ney", "none"]


class PhraseSettings(Settings):
    max_length: int = Field(default=7, ge=1, le=127)
    """The most words in a phrase, on either side."""
    smoothing: Smoothing = "good-turing"
    """How to discount the translation probabilities of rare pairs."""
    hierarchical: bool = False
    """Also learn hierarchical reordering: each pair's orientation to whole blocks of phrases."""
