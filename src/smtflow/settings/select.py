"""Settings of data selection."""

from typing import Literal, Self

from pydantic import Field, model_validator

from smtflow.settings.base import Settings


class DecaySettings(Settings):
    """The n-gram order and the five parameters of feature decay."""

    order: int = Field(default=3, ge=1, le=8)
    """The longest n-gram that counts."""
    idf_exponent: float = Field(default=2.0, ge=0, le=10)
    """i: how much more a rare n-gram is worth."""
    ngram_length_exponent: float = Field(default=-1.0, ge=-10, le=10)
    """l: how much more a long n-gram is worth; below 0, how much less."""
    decay_factor: float = Field(default=0.75, gt=0, le=1)
    """d: an n-gram's value is multiplied by this each time that it is selected."""
    decay_exponent: float = Field(default=0.5, ge=0, le=10)
    """c: an n-gram's value is divided by (1 + the times that it was selected) to this power."""
    sentence_length_exponent: float = Field(default=0.9, ge=0, le=10)
    """s: a sentence's score is divided by its length to this power."""


class SelectSettings(DecaySettings):
    method: Literal["fda", "per-sentence", "active", "tfidf", "random"] = "fda"
    """Feature decay for the whole text, for each of its sentences in turn, or for the pool's own n-grams
    (`active`); or a baseline."""
    words: int | None = Field(default=None, ge=1)
    """The most source words to select."""
    share: float | None = Field(default=None, gt=0, le=1)
    """In place of `words`: that share of the pool's source words."""

    @model_validator(mode="after")
    def _check_uses(self) -> Self:
        if self.words and self.share:
            raise ValueError("`words` and `share` are two budgets. Give one of them")
        for name in DecaySettings.model_fields if self.method in ("tfidf", "random") else ():
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"`{name}` is a parameter of feature decay. Leave it out for {self.method}")
        return self

    @property
    def reads_text(self) -> bool:
        """Whether the selection depends on the text to translate."""
        return self.method not in ("active", "random")

    def budget(self, pool_words: int) -> int:
        return round(self.share * pool_words) if self.share else self.words or pool_words


class SelectOptions(SelectSettings):
    """[Selection](selection.md) in an experiment."""

    search: bool = False
    """First search for the parameters of `fda` that cover most of dev's target bigrams."""
    language_models: Literal["all", "selected"] = "all"
    """Whether language models learn from the target side of all the pairs, or of those selected."""

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if not (self.words or self.share):
            raise ValueError("selection needs a budget. Add `words: 500000` or `share: 0.15`")
        if self.search and self.method != "fda":
            raise ValueError(f"`search` is for the method fda. Leave it out for {self.method}")
        return self
