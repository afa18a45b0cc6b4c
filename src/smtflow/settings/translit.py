"""Settings of transliteration."""

from typing import Literal

from pydantic import Field

from smtflow.settings.base import Settings
from smtflow.settings.lm import MAX_ORDER

Symbols = Literal["auto", "letters", "spaced"]


class ChunkSettings(Settings):
    max_chunk: int = Field(default=3, ge=1, le=10)
    """The most target symbols that one source symbol yields."""
    iterations: int = Field(default=10, ge=1, le=1000)
    """Iterations of EM over the alignments."""


class JointSettings(ChunkSettings):
    order: int = Field(default=8, ge=1, le=MAX_ORDER)
    """Units in the longest n-gram; a unit is a source symbol with what it yields."""
    epochs: int = Field(default=3, ge=0, le=1000)
    """Passes of training for the network that rescores answers; 0 does without it."""
    source_symbols: Symbols = "auto"
    """Whether a source word is cut into letters or at its spaces; auto is spaced if most words have one."""
    target_symbols: Symbols = "auto"
    """The same for target words."""


class ChannelSettings(ChunkSettings):
    use_links: bool = True
    """Count the links of the pairs that have them, rather than learn those too."""
    min_probability: float = Field(default=0.001, gt=0, le=1)
    """Less likely rewrites are left out of the machine."""


class MiningSettings(ChunkSettings):
    iterations: int = Field(default=20, ge=1, le=1000)
    """Iterations of EM over the mixture."""
    min_posterior: float = Field(default=0.9, ge=0.5, lt=1)
    """How likely a pair must be to be a transliteration."""
    max_sentences: int = Field(default=200_000, ge=1)
    """The most sentence pairs to read, evenly spread over the corpus."""
    max_candidates: int = Field(default=30_000, ge=1, le=1_000_000)
    """The most pairs of words to judge; those that are most firmly linked go first."""


class NBestSettings(Settings):
    nbest: int = Field(default=1, ge=1, le=1000)
    """The most answers for each word."""


class AnswerSettings(NBestSettings):
    beam: int = Field(default=40, ge=1, le=1000)
    """Lattice edges kept for each source symbol, if that is more than the answers."""
