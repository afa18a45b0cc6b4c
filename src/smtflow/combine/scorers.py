"""Models that have a say in the choice. A scorer gives [candidates, columns] for lists of raw lines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.text import Bitext, Text
from smtflow.lm.model import NgramModel
from smtflow.regress.distance import regression_scores
from smtflow.regress.model import RegressionModel
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.tokenizer import tokenize

Scorer = Callable[[Sequence[str], np.ndarray, int | None], np.ndarray]
"""From the candidates of all sentences, the offsets of their lists, and a number of threads."""

Prepare = Callable[[Sequence[str]], Text]
"""From raw lines to the tokens that a model was trained on."""


@dataclass(frozen=True, eq=False)
class LanguageModelScorer:
    """The log probability, and the number of unknown words, whose cost is thus learnt."""

    model: NgramModel
    prepare: Prepare

    def __call__(self, lines: Sequence[str], offsets: np.ndarray, threads: int | None) -> np.ndarray:
        text = self.prepare(lines)
        is_unknown = self.model.word_ids(text.vocab)[text.sentences.values] == self.model.unknown_word
        unknown = np.bincount(text.sentences.row_of_each_value(), is_unknown, len(text))
        return np.column_stack((self.model.score(text, threads), unknown))


@dataclass(frozen=True, eq=False)
class RegressionScorer:
    """-‖φ(y) - Wφ(x)‖². `sources` are tokenised, one for each sentence."""

    model: RegressionModel
    sources: Text
    prepare: Prepare

    @classmethod
    def train(
        cls, source: Sequence[str], target: Sequence[str], sources: Sequence[str], threads: int | None = None
    ) -> Self:
        """From the two sides of a raw parallel corpus, and the raw text that the systems translated."""
        preprocessor, pairs = Preprocessor.train(Bitext(tokenize(source), tokenize(target)))
        model = RegressionModel.build(pairs, threads=threads)
        return cls(model, preprocessor.prepare_source(sources), preprocessor.prepare_target)

    def __call__(self, lines: Sequence[str], offsets: np.ndarray, threads: int | None) -> np.ndarray:
        return regression_scores(self.model, self.sources, self.prepare(lines), offsets, threads)[:, None]
