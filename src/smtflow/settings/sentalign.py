"""Settings of sentence alignment."""

from typing import Literal, Self

from pydantic import Field, model_validator

from smtflow.settings.base import Settings
from smtflow.settings.corpus import ConfigPath


class SentenceAlignSettings(Settings):
    method: Literal["lexical", "gale-church"] = "lexical"
    """lexical uses lengths and a lexicon learnt from the documents; gale-church uses lengths alone."""

    ratio: float | None = Field(default=None, ge=0.01, le=100)
    """Target characters for each source character; estimated from the documents if not given."""

    variance: float | None = Field(default=None, ge=0.0001, le=10_000)
    """Variance of a translation's length, for each source character; estimated if not given."""

    paragraphs: bool = True
    """Use blank lines as anchors where both sides have a similar number of paragraphs."""


class SentenceAlignOptions(SentenceAlignSettings):
    """As the command and the config take them: with the files that the library takes as `WordPairs`."""

    aligner: ConfigPath | None = None
    """The folder of a saved word aligner for the same source and target, to add to the learnt lexicon."""

    word_list: ConfigPath | None = None
    """A UTF-8 file with a word, a tab and its translation on each line, to add to the learnt lexicon."""

    @model_validator(mode="after")
    def _check_known_words(self) -> Self:
        if self.aligner and self.word_list:
            raise ValueError("give an aligner or a word list, not both")
        if (self.aligner or self.word_list) and self.method != "lexical":
            raise ValueError(f"{self.method} uses no aligner or word list. Choose the lexical method")
        return self
