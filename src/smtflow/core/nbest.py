"""Candidate lists: what a decoder produces, and what tuning, reranking and MBR consume."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.text import Text

Layout = dict[str, int]
"""Each feature's name and number of columns, in column order: `{"LM0": 1, "TranslationModel0": 4}`."""

Weights = dict[str, list[float]]
"""Each feature's weights, by name."""

SOURCE_START, SOURCE_END, TARGET_LENGTH, TABLE_ENTRY = range(4)
"""A phrase of a derivation: its source words, its number of target words, and its entry in the table."""
COPIED, GIVEN, GUESSED, COMPOSED = -1, -2, -3, -4
"""Entries that are not in the table: a word copied for want of a translation; a number, tag or fixed term;
a guess from the inside of an unknown word; a phrase put together from factors."""
ANALYSIS, IS_STAGEWISE = range(2)
"""A candidate of a cascade: which of its sentence's analyses its derivation translates, and whether it is the
string that taking the best at each stage gives."""


def weight_vector(layout: Layout, weights: Mapping[str, Sequence[float]]) -> np.ndarray:
    for name, width in layout.items():
        if len(weights.get(name, ())) != width:
            raise InputError(
                f"{name} needs {width} weights but has {len(weights.get(name, ()))}. Give each one."
            )
    return np.array([weight for name in layout for weight in weights[name]], np.float64)


def named_weights(layout: Layout, vector: np.ndarray) -> Weights:
    ends = accumulate(layout.values())
    return {
        name: vector[end - width : end].tolist()
        for (name, width), end in zip(layout.items(), ends, strict=True)
    }


def _joined(columns: Sequence[np.ndarray | None]) -> np.ndarray | None:
    present = [column for column in columns if column is not None]
    return np.concatenate(present) if len(present) == len(columns) else None


@dataclass(frozen=True, eq=False)
class NBest:
    """The candidates of sentence `s` are rows `offsets[s]:offsets[s + 1]`, best first, and at least one."""

    candidates: Text
    offsets: np.ndarray
    layout: Layout
    features: np.ndarray
    """float32 [candidates, columns]"""
    scores: np.ndarray
    """float64 [candidates]: the model's total."""
    derivations: Ragged | None = None
    """From our decoder: int32 [phrases, 4] for each candidate, in output order; see `SOURCE_START`."""
    decoder_ranks: np.ndarray | None = None
    """From our decoder: int32 [candidates], each one's place in its list before any reranking."""
    summed_scores: np.ndarray | None = None
    """From our decoder, if asked: float64 [candidates], its score summed over each string's derivations."""
    paths: np.ndarray | None = None
    """From a cascade of several analyses: int32 [candidates, 2]; see `ANALYSIS`."""

    @classmethod
    def concatenate(cls, parts: Sequence["NBest"]) -> Self:
        """The sentences of each part, one part after another."""
        derivations = [part.derivations for part in parts if part.derivations is not None]
        return cls(
            Text.concatenate([part.candidates for part in parts]),
            offsets_of(np.concatenate([part.sizes for part in parts])),
            parts[0].layout,
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.scores for part in parts]),
            Ragged.concatenate(derivations) if len(derivations) == len(parts) else None,
            _joined([part.decoder_ranks for part in parts]),
            _joined([part.summed_scores for part in parts]),
            _joined([part.paths for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def sentence_of_each_candidate(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.sizes)

    def first(self) -> list[str]:
        """The best candidate of each sentence."""
        return self.candidates.take(self.offsets[:-1]).lines()

    def take_candidates(self, rows: np.ndarray, offsets: np.ndarray) -> Self:
        return type(self)(
            self.candidates.take(rows),
            offsets,
            self.layout,
            self.features[rows],
            self.scores[rows],
            None if self.derivations is None else self.derivations.take(rows),
            None if self.decoder_ranks is None else self.decoder_ranks[rows],
            None if self.summed_scores is None else self.summed_scores[rows],
            None if self.paths is None else self.paths[rows],
        )

    def take(self, sentences: np.ndarray) -> Self:
        sizes = self.sizes[sentences]
        return self.take_candidates(span_positions(self.offsets[sentences], sizes), offsets_of(sizes))

    def rescored(self, scores: np.ndarray) -> Self:
        """The same lists with new totals, sorted by them. Ties keep their order."""
        rows = np.lexsort((-scores, self.sentence_of_each_candidate()))
        return replace(self, scores=scores).take_candidates(rows, self.offsets)
