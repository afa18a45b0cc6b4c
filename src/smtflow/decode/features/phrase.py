"""Features of one phrase pair, with the names and signs that Moses gives them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtflow.core.nbest import COPIED, GUESSED
from smtflow.decode.features.base import OptionFeature
from smtflow.decode.options import Options

_COPY_COST = -100.0


@dataclass
class TranslationModel(OptionFeature):
    columns: int
    name: str = "TranslationModel0"

    def __post_init__(self) -> None:
        self.initial_weights = (0.4, 0.1, 0.45, 0.1) if self.columns == 4 else (0.2,) * self.columns

    def values(self, options: Options) -> np.ndarray:
        return options.scores


@dataclass
class RarePhrases(OptionFeature):
    """Counts the pairs that were extracted at most once, twice, and so on, as in Moses's count bins."""

    limits: Sequence[int]
    name: str = "RarePhrases0"

    def __post_init__(self) -> None:
        self.initial_weights = (0.0,) * len(self.limits)

    def of_counts(self, counts: np.ndarray) -> np.ndarray:
        """From rows of `PhraseTable.counts`."""
        return (counts[:, 2:] > 0) & (counts[:, 2:] <= np.array(self.limits))

    def values(self, options: Options) -> np.ndarray:
        assert options.table.counts is not None
        return self.of_counts(options.gather(options.table.counts))


@dataclass
class WordPenalty(OptionFeature):
    name: str = "WordPenalty0"
    initial_weights = (-1.0,)

    def values(self, options: Options) -> np.ndarray:
        return -options.targets.sentences.lengths[:, None]


@dataclass
class PhrasePenalty(OptionFeature):
    name: str = "PhrasePenalty0"
    initial_weights = (0.2,)

    def values(self, options: Options) -> np.ndarray:
        return np.ones((len(options), 1))


@dataclass
class UnknownWordPenalty(OptionFeature):
    name: str = "UnknownWordPenalty0"
    initial_weights = (1.0,)

    def values(self, options: Options) -> np.ndarray:
        # A guess costs as much as a copy, so that its own features decide between the two.
        return np.where(np.isin(options.entries, (COPIED, GUESSED)), _COPY_COST, 0.0)[:, None]
