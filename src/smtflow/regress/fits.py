"""Each sentence's own W."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.text import Text
from smtflow.regress.model import RegressionModel
from smtflow.regress.solvers import ridge, stagewise

Result = TypeVar("Result")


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
