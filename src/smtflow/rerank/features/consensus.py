"""N-gram posteriors: how far a candidate agrees with the rest of its list."""

import numpy as np

from smtflow.core.parallel import chunks, map_threads
from smtflow.metrics.ngrams import LISTS_PER_CHUNK, NgramItems, ngram_counts
from smtflow.rerank.features.evidence import Evidence
from smtflow.tune.lists import posteriors, standardised

_ORDERS = 4
_SHARPNESS = 1.0


def consensus(evidence: Evidence) -> np.ndarray:
    """For each order, the mean posterior of the candidate's n-grams in its list (Zens and Ney 2006)."""
    nbest, rows = evidence.rivals or (evidence.nbest, slice(None))
    weights = posteriors(_SHARPNESS * standardised(nbest.scores, nbest.offsets), nbest.offsets)

    def sum_posteriors(chunk: tuple[int, int]) -> np.ndarray:
        lists = nbest.offsets[chunk[0] : chunk[1] + 1]
        sentences = nbest.candidates.sentences.slice(lists[0], lists[-1])
        items = NgramItems.number(sentences, lists - lists[0], _ORDERS)
        return items.sentence_sums(items.item_weights(weights[lists[0] : lists[-1]]))

    sums = map_threads(sum_posteriors, chunks(len(nbest), LISTS_PER_CHUNK), evidence.threads)
    counts = ngram_counts(nbest.candidates.sentences.lengths, _ORDERS)
    return (np.concatenate([np.empty((0, _ORDERS)), *sums]) / np.maximum(counts, 1))[rows]
