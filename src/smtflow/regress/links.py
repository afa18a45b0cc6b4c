"""Word links from the weights.

Each positive weight between two n-grams of a pair is spread evenly over the pairs of words that they
cover. A target word is linked to the source word that gives it most, with a pull towards the diagonal,
which tells repeated words apart.
"""

import numpy as np
from scipy.sparse import csr_array

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.text import Bitext
from smtflow.regress.fits import Fit, map_fits
from smtflow.regress.model import RegressionModel
from smtflow.regress.ngrams import EDGE, ngram_spans, places_in

_DIAGONAL_PULL = 2.0
_LEAST_SUPPORT = 0.15


def _coverage(length: int, order: int) -> csr_array:
    """[n-grams, words] of a sentence: each n-gram's share in each of its words."""
    spans = ngram_spans(Ragged.from_rows([range(length)]), order)
    sizes = spans.ends - spans.starts
    words = spans.words[span_positions(spans.starts, sizes)]
    shares = np.repeat(1 / sizes, sizes) * (words != EDGE)
    return csr_array((shares, np.maximum(words, 0), offsets_of(sizes)), (len(sizes), length))


def regression_links(model: RegressionModel, pairs: Bitext, threads: int | None = None) -> Links:
    """Each target word has one link or none."""
    order = model.settings.order
    sources, targets = model.source.find(pairs.source, order), model.target.find(pairs.target, order)

    def link(fit: Fit) -> list[tuple[int, int]]:
        rows, columns = (len(side.sentences[fit.sentence]) for side in (pairs.source, pairs.target))
        if not rows or not columns:
            return []
        places = places_in(fit.sources, sources[fit.sentence]), places_in(fit.targets, targets[fit.sentence])
        weights = np.pad(np.maximum(fit.weights, 0), (0, 1))[np.ix_(*places)]
        support = _coverage(rows, order).T @ weights @ _coverage(columns, order)
        offsets = np.subtract.outer((np.arange(rows) + 0.5) / rows, (np.arange(columns) + 0.5) / columns)
        support *= np.exp(-_DIAGONAL_PULL * np.abs(offsets))
        best, linked = support.argmax(axis=0), np.flatnonzero(support.max(axis=0) >= _LEAST_SUPPORT)
        return sorted(zip(best[linked].tolist(), linked.tolist(), strict=True))

    return Links.from_pairs(map_fits(link, model, pairs.source, threads))
