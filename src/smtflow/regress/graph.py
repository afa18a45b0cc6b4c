"""The De Bruijn graph of one sentence's predicted n-grams, as a table of extensions.

A node is an n-gram. A walk stands on the nodes of its last 0 to n - 1 words, and each word that it adds
extends all of them. Predictions seldom join up into a whole sentence, so a walk may also take an n-gram
that was not predicted: that is the node `OFF_GRAPH`, whose count is 0.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.sequences import ABSENT
from smtflow.regress.ngrams import EDGE, Features, places_in
from smtflow.regress.prediction import Prediction

ROOT, OFF_GRAPH = range(2)
_LEAST_COUNT = 0.03
_MOST_WORDS = 200


class Graph(NamedTuple):
    words: np.ndarray
    """Rising ids of the target words, so `EDGE` is the first."""
    extensions: np.ndarray
    """int32 [nodes, words]"""
    counts: np.ndarray
    """[nodes]: as predicted."""


def build_graph(target: Features, prediction: Prediction, source_length: int) -> Graph:
    ngrams = target.ngrams.rows.take(prediction.ngrams)
    last_words = ngrams.values[ngrams.offsets[1:] - 1]
    single = np.flatnonzero(
        (ngrams.lengths == 1) & (last_words != EDGE) & (prediction.counts >= _LEAST_COUNT)
    )
    likeliest = single[np.argsort(-prediction.counts[single], kind="stable")]
    words = np.sort(np.append(last_words[likeliest[: min(2 * source_length + 10, _MOST_WORDS)]], EDGE))

    is_outside = places_in(words, ngrams.values) == len(words)
    kept = np.flatnonzero(np.bincount(ngrams.row_of_each_value(), is_outside, len(ngrams)) == 0)
    prefixes = target.ngrams.find(ngrams.values, ngrams.offsets[kept], ngrams.offsets[kept + 1] - 1)
    parents = np.where(prefixes == ABSENT, ROOT, 2 + places_in(prediction.ngrams[kept], prefixes))
    extensions = np.full((2 + len(kept), len(words)), OFF_GRAPH, np.int32)
    extensions[parents, places_in(words, last_words[kept])] = 2 + np.arange(len(kept))
    return Graph(words, extensions, np.concatenate(([0, 0], prediction.counts[kept])))
