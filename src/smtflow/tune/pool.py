"""What an optimiser sees of candidate lists: features and metric statistics, with no text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.nbest import NBest
from smtflow.core.ragged import offsets_of, span_positions
from smtflow.core.sequences import SequenceSetBuilder
from smtflow.tune.lists import best_rows


@dataclass(frozen=True, eq=False)
class Pool:
    offsets: np.ndarray
    """The candidates of sentence `s` are rows `offsets[s]:offsets[s + 1]`, in any order."""
    features: np.ndarray
    """float32 [candidates, columns]"""
    statistics: np.ndarray
    """int32 [candidates, statistics]"""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, sentences: np.ndarray) -> tuple[Self, np.ndarray]:
        """The pool of some sentences, and which rows it has."""
        sizes = np.diff(self.offsets)[sentences]
        rows = span_positions(self.offsets[sentences], sizes)
        return type(self)(offsets_of(sizes), self.features[rows], self.statistics[rows]), rows

    def best_statistics(self, scores: np.ndarray) -> np.ndarray:
        """The summed statistics of the candidates that `scores` puts first."""
        return self.statistics[best_rows(scores, self.offsets)].sum(axis=0)


class PoolBuilder:
    """Merges lists for the same sentences. Candidates with equal features and statistics count once."""

    def __init__(self) -> None:
        self._distinct = SequenceSetBuilder(np.dtype(np.int32))

    def add(self, nbest: NBest, statistics: np.ndarray) -> Pool:
        """The pool of these lists and all earlier ones."""
        feature_bits = np.asarray(nbest.features, np.float32).view(np.int32)
        parts = (nbest.sentence_of_each_candidate(), feature_bits, statistics)
        records = np.column_stack([part.astype(np.int32, copy=False) for part in parts])
        width = records.shape[1]
        bounds = np.arange(len(records) + 1) * width
        self._distinct.add(records.ravel(), bounds[:-1], bounds[1:])

        records = self._distinct.rows().values.reshape(-1, width)
        order = np.argsort(records[:, 0], kind="stable")
        split = width - statistics.shape[1]
        offsets = offsets_of(np.bincount(records[:, 0]))
        return Pool(offsets, records[order, 1:split].view(np.float32), records[order, split:])
