"""Lines cut into BLEU's tokens, each of which remembers its spelling and whether a space comes before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sacrebleu.metrics import BLEU

from smtflow.core.lines import normalise
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text
from smtflow.settings.evaluate import EvaluateSettings

# Every piece starts with one of these, so no text can be mistaken for one.
_SPACED, _ATTACHED = "+", "-"


@dataclass(frozen=True, eq=False)
class Pieces:
    text: Text
    word_of_piece: np.ndarray
    """int32. Pieces that the metric does not tell apart are one word."""

    @classmethod
    def cut(cls, lines: Sequence[str], evaluate: EvaluateSettings) -> Self:
        tokenize = BLEU(tokenize=evaluate.tokenizer_for(None)).tokenizer

        def cut_word(word: str) -> str:
            tokens = tokenize(word).split()
            # A word that the tokeniser rewrites, such as `&quot;`, stays whole.
            return _SPACED + (f" {_ATTACHED}".join(tokens) if "".join(tokens) == word else word)

        text = Text.from_lines(map(normalise, lines)).map_words(cut_word)
        words = (piece[1:].lower() if evaluate.lowercase else piece[1:] for piece in text.vocab.words)
        return cls(text, Text.from_lines(words).sentences.values)

    def words(self, sentences: Ragged) -> Ragged:
        return Ragged(self.word_of_piece[sentences.values], sentences.offsets)

    def lines(self, sentences: Ragged) -> list[str]:
        spelled = (line.replace(f" {_ATTACHED}", "") for line in self.text.vocab.decode(sentences))
        return [line.replace(f" {_SPACED}", " ")[1:] for line in spelled]


def interleaved(parts: Sequence[Ragged], sentences: int) -> Ragged:
    """Each part has a fixed number of rows for each sentence. The result has each sentence's together."""
    starts = offsets_of([len(part) for part in parts])
    rows = [np.arange(len(part)).reshape(sentences, -1) + starts[n] for n, part in enumerate(parts)]
    return Ragged.concatenate(parts).take(np.hstack(rows).ravel())
