"""Sentences as the decoder reads them, with the way back to the words as they were written."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.nbest import Weights
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text

SEGMENTATION, ORDER = "Segmentation0", "Reordering0"
_INITIAL_WEIGHTS = {SEGMENTATION: 0.3, ORDER: 1.0}


@dataclass(frozen=True, eq=False)
class Analyses:
    words: Text
    """Each sentence's tokens, whole and in their own order."""
    inputs: Annotated
    """A row for each analysis."""
    origins: np.ndarray
    """For each token of `inputs`: the position of its word in `words`."""
    offsets: np.ndarray
    """Sentence `s` has the analyses `offsets[s]:offsets[s + 1]`. The first is each stage's best in turn."""
    scores: dict[str, np.ndarray] = field(default_factory=dict)
    """For each stage that may give several analyses: its score of each, less that of its best."""
    most: int = 1
    """How many analyses a sentence may have."""

    @classmethod
    def of(cls, words: Text) -> Self:
        """The words as they stand."""
        return cls(
            words, Annotated(words), words.sentences.position_of_each_value(), np.arange(len(words) + 1)
        )

    def __len__(self) -> int:
        return len(self.words)

    @property
    def initial_weights(self) -> Weights:
        return {stage: [_INITIAL_WEIGHTS[stage]] for stage in self.scores}

    @property
    def origin_rows(self) -> Ragged:
        return Ragged(self.origins, self.inputs.words.sentences.offsets)

    def head(self, sentences: int) -> Self:
        end = self.offsets[sentences]
        return type(self)(
            self.words.slice(0, sentences),
            self.inputs.take(np.arange(end)),
            self.origin_rows.slice(0, end).values,
            self.offsets[: sentences + 1],
            {stage: scores[:end] for stage, scores in self.scores.items()},
            self.most,
        )
