"""Settings of the segmenters."""

from pydantic import Field

from smtflow.settings.base import Settings


class LexiconSettings(Settings):
    iterations: int = Field(default=5, ge=1, le=1000)
    """Passes of leave-one-out EM."""
    max_words: int = Field(default=200_000, ge=1)
    """Learn from this many of the most frequent words."""
    max_affix_letters: int = Field(default=4, ge=1, le=50)
    """The length of the longest prefix or suffix."""
    prefix_discount: float = Field(default=0.7, ge=0, le=1000)
    """Taken off the count of each prefix."""
    stem_discount: float = Field(default=0.25, ge=0, le=1000)
    """Taken off the count of each stem. More gives shorter stems and more cuts."""
    suffix_discount: float = Field(default=0.1, ge=0, le=1000)
    """Taken off the count of each suffix."""
    new_stems: float = Field(default=2.0, ge=0.001, le=1000)
    """The prior count of stems that are not in the lexicon, for each word of the list."""
    new_affixes: float = Field(default=100.0, ge=0.001, le=1e6)
    """The prior count of prefixes that are not in the lexicon, and likewise of suffixes."""


class TagHmmSettings(Settings):
    iterations: int = Field(default=20, ge=1, le=1000)
    """Passes of forward-backward EM."""
    max_words: int = Field(default=200_000, ge=1)
    """Learn from this many of the most frequent words."""


class CompoundSettings(Settings):
    max_words: int = Field(default=2_000_000, ge=1)
    """Keep this many of the most frequent words."""
    min_part_letters: int = Field(default=4, ge=1, le=50)
    """The length of the shortest part, without its link."""
    max_parts: int = Field(default=4, ge=2, le=10)
    """The most parts that a word is split into."""
    max_link_letters: int = Field(default=2, ge=0, le=10)
    """The length of the longest link, such as the s of Arbeitsplatz."""
    min_link_share: float = Field(default=0.02, ge=0, le=1)
    """Keep a link if it joins at least this share of the list's compounds."""
