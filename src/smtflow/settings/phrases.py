"""Settings of phrase extraction and scoring."""

from typing import Annotated, Literal

from pydantic import Field

from smtflow.settings.base import Settings

Smoothing = Literal["good-turing", "kneser-ney", "none"]
PruningLimit = Annotated[int, Field(ge=1, le=1_000_000)] | Literal["auto", "none"]


class PhraseSettings(Settings):
    max_length: int = Field(default=7, ge=1, le=127)
    """The most words in a phrase, on either side."""
    smoothing: Smoothing = "good-turing"
    """How to discount the translation probabilities of rare pairs."""
    hierarchical: bool = False
    """Also learn hierarchical reordering: each pair's orientation to whole blocks of phrases."""
    max_singleton_length: PruningLimit = "auto"
    """Drop pairs seen once whose source has more words than this. `auto` is 3 over 10 million pairs,
    and 1 over 50 million."""
    max_translations: PruningLimit = "auto"
    """Keep this many of each source phrase's likeliest translations. `auto` is 200 over 10 million pairs."""
    memory_mb: int = Field(default=2000, ge=1, le=100_000_000)
    """The memory to work in; counts that outgrow it wait on disk. It changes no result."""
