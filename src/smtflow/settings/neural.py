"""Settings of the neural joint models, which `rerank.neural` switches on."""

from pydantic import Field

from smtflow.settings.base import Settings


class NeuralSettings(Settings):
    epochs: int = Field(default=3, ge=1, le=1000)
    """Passes over the training text."""

    max_words: int = Field(default=6_000_000, ge=1)
    """The most target words that each network reads, over all its passes. This caps time and memory."""

    embedding_size: int = Field(default=40, ge=8, le=1024, multiple_of=8)
    """The size of a word's vector; a multiple of 8."""

    hidden_size: int = Field(default=256, ge=8, le=4096, multiple_of=8)
    """Units in the hidden layer; a multiple of 8."""
