"""RegMT (Biçici and Yuret 2010): for each sentence, select its instances and fit φ(y) ≈ Wφ(x) to them.

The model holds only the training pairs, as n-grams, and an index to select from. Each W is fitted when
its sentence comes, and depends on no other sentence.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

import numpy as np
from scipy.sparse import csr_array

from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext, Text
from smtflow.regress.ngrams import Features
from smtflow.regress.solvers import ridge, stagewise
from smtflow.select.index import SelectionIndex, select_for_each
from smtflow.settings.regress import RegressionSettings, Solver
from smtflow.settings.select import DecaySettings

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class RegressionModel:
    settings: RegressionSettings
    index: SelectionIndex
    source: Features
    target: Features
    length_ratio: float
    """Target words for each source word."""

    @classmethod
    def build(
        cls, bitext: Bitext, settings: RegressionSettings = RegressionSettings(), threads: int | None = None
    ) -> Self:
        """From tokenised pairs."""
        return cls(
            settings,
            SelectionIndex.build(bitext.source, DecaySettings(order=settings.order), threads=threads),
            Features.from_text(bitext.source, settings.order),
            Features.from_text(bitext.target, settings.order),
            len(bitext.target.sentences.values) / max(len(bitext.source.sentences.values), 1),
        )

    def with_solver(self, solver: Solver, strength: float | None = None) -> Self:
        changed = self.settings.model_dump() | {"solver": solver, "strength": strength}
        return replace(self, settings=RegressionSettings(**changed))

    def select(self, sources: Text, threads: int | None = None) -> Ragged:
        """The rows of each sentence's instances."""
        return select_for_each(self.index, sources, self.settings.instances, threads=threads)


class Fit(NamedTuple):
    """The part of one sentence's W that the sentence uses."""

    sentence: int
    sources: np.ndarray
    """Rising ids of the source n-grams that both the sentence and its instances have."""
    counts: np.ndarray
    """φ(x): how often the sentence has each."""
    targets: np.ndarray
    """Rising ids of the instances' target n-grams."""
    weights: np.ndarray
    """float64 [sources, targets]"""

    @property
    def prediction(self) -> np.ndarray:
        """Wφ(x): the predicted count of each of `targets`."""
        return np.einsum("s,st->t", self.counts, self.weights)


def _count_matrix(instances: Ragged) -> tuple[np.ndarray, csr_array]:
    ids, columns = np.unique(instances.values, return_inverse=True)
    counts = csr_array((np.ones(len(columns)), columns, instances.offsets), (len(instances), len(ids)))
    counts.sum_duplicates()
    return ids, counts


def _fit(model: RegressionModel, sentence: int, ngrams: np.ndarray, rows: np.ndarray) -> Fit:
    if not len(rows):
        return Fit(sentence, ngrams[:0], np.empty(0), ngrams[:0], np.empty((0, 0)))
    source_ids, sources = _count_matrix(model.source.sentences.take(rows))
    target_ids, targets = _count_matrix(model.target.sentences.take(rows))
    own, counts = np.unique(ngrams, return_counts=True)
    shared, wanted, kept = np.intersect1d(source_ids, own, assume_unique=True, return_indices=True)
    settings = model.settings
    if settings.solver == "ridge":
        weights = ridge(sources, targets, wanted, settings.resolved_strength)
    else:
        weights = stagewise(sources, targets, wanted, settings.resolved_strength, settings.step)
    return Fit(sentence, shared, counts[kept].astype(np.float64), target_ids, weights)


def map_fits(
    use: Callable[[Fit], Result],
    model: RegressionModel,
    sources: Text,
    threads: int | None = None,
    instances: Ragged | None = None,
) -> list[Result]:
    """What `use` makes of each sentence's fit. `instances`, from `model.select`, saves selecting again."""
    ngrams = model.source.find(sources, model.settings.order)
    rows = model.select(sources, threads) if instances is None else instances
    results = map_threads(lambda s: use(_fit(model, s, ngrams[s], rows[s])), range(len(sources)), threads)
    return list(with_progress(results, len(sources), "fitting regressions"))
