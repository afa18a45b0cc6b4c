"""All that stands between raw text and the models, in both directions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.text import Bitext, Text
from smtflow.morph.corpus_segmenter import CorpusSegmenter
from smtflow.text.casing import Start, is_opener, start_of_raw_line, starts_of_lines
from smtflow.text.intact import usual_zero
from smtflow.text.morphs import rejoined
from smtflow.text.tokenizer import detokenize, is_spaced, tokenize
from smtflow.text.truecaser import Truecaser


def _learn_capitals(written: Bitext, truecased_target: Text) -> tuple[bool, ...]:
    """For each way that a source starts, whether most targets put a capital on a usually small word."""
    telling = starts_of_lines(truecased_target) == Start.LOWER
    votes = np.where(starts_of_lines(written.target)[telling] == Start.UPPER, 1, -1)
    margins = np.bincount(starts_of_lines(written.source)[telling], votes, len(Start))
    # With no majority, the target follows the source; after a caseless start, its own habit.
    habits = {Start.UPPER: True, Start.LOWER: False, Start.CASELESS: votes.sum() >= 0}
    return tuple(bool(margins[start] > 0 if margins[start] else habits[start]) for start in Start)


@dataclass(frozen=True, eq=False)
class Casing:
    source: Truecaser
    target: Truecaser
    capital_after: tuple[bool, ...]
    """For each `Start` of the source, whether the translation starts with a capital."""

    def restore(self, outputs: Sequence[str], raw_sources: Sequence[str]) -> list[str]:
        capitalize = self.target.alphabet.capitalize
        wanted = {source: self.capital_after[start_of_raw_line(source)] for source in set(raw_sources)}

        @cache
        def capitalized_word(token: str) -> str:
            return "" if is_opener(token) else capitalize(token)

        cased = []
        for line, source in zip(outputs, raw_sources, strict=True):
            if wanted[source]:
                token, gap, rest = line.partition(" ")
                word = capitalized_word(token)
                line = f"{word}{gap}{rest}" if word else capitalize(line)
            cased.append(line)
        return cased


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Store it with `save_model` and read it with `load_model`."""

    casing: Casing | None = None
    """None leaves case as it is written."""
    target_is_spaced: bool = True
    target_zero: str = "0"
    """Of the digits that the target language uses."""
    source_segmenter: CorpusSegmenter | None = None
    target_segmenter: CorpusSegmenter | None = None

    @classmethod
    def train(cls, tokenized: Bitext, *, truecase: bool = True) -> tuple[Self, Bitext]:
        """Learn from tokenised pairs. Also returns them prepared, with vocabularies of just their words."""
        written = Bitext(tokenized.source.compact(), tokenized.target.compact())
        script = is_spaced(written.target), usual_zero(written.target)
        if not truecase:
            return cls(None, *script), written
        source, target = Truecaser.train(written.source), Truecaser.train(written.target)
        prepared = Bitext(source.apply(written.source), target.apply(written.target))
        casing = Casing(source, target, _learn_capitals(written, prepared.target))
        return cls(casing, *script), prepared

    def source_words(self, raw: Sequence[str]) -> Text:
        """Tokenised and truecased, but not yet segmented."""
        text = tokenize(raw)
        return self.casing.source.recase_unseen(self.casing.source.apply(text)) if self.casing else text

    def prepare_source(self, raw: Sequence[str]) -> Text:
        text = self.source_words(raw)
        return self.source_segmenter.apply(text) if self.source_segmenter else text

    def prepare_target(self, raw: Iterable[str]) -> Text:
        text = tokenize(raw)
        text = self.casing.target.apply(text) if self.casing else text
        return self.target_segmenter.apply(text) if self.target_segmenter else text

    def restore(self, outputs: Sequence[str], raw_sources: Sequence[str]) -> list[str]:
        """Token lines as cased, detokenised text. `raw_sources[k]` is what `outputs[k]` translates."""
        if len(outputs) != len(raw_sources):
            raise InputError(
                f"there are {len(outputs)} outputs but {len(raw_sources)} sources. Give one for each output."
            )
        outputs = list(map(rejoined, outputs)) if self.target_segmenter else outputs
        cased = self.casing.restore(outputs, raw_sources) if self.casing else outputs
        return detokenize(cased, set_off_scripts=self.target_is_spaced)
