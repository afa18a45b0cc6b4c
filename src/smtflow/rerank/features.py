"""Features of whole candidates, which a decoder cannot have (Och et al. 2004).

Each is a function of `Evidence` that gives [candidates, columns], or None if its input is missing. A
sentence's values never depend on the other sentences, so one sentence alone is reranked as in a batch.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smtflow.align.lexicon import Lexicon, model1_scores
from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.text import Text
from smtflow.metrics.ngrams import LISTS_PER_CHUNK, NgramItems, ngram_counts
from smtflow.settings.rerank import FeatureName, RerankSettings
from smtflow.tune.lists import posteriors, standardised

_CONSENSUS_ORDERS = 4
_CONSENSUS_SHARPNESS = 1.0


class Evidence(NamedTuple):
    nbest: NBest
    sources: Text | None
    lexicon: Lexicon | None
    threads: int | None


def model1(evidence: Evidence) -> np.ndarray | None:
    """log p(candidate | source) and log p(source | candidate), which notice added and dropped words."""
    nbest, sources, lexicon, threads = evidence
    if sources is None or lexicon is None:
        return None
    return model1_scores(lexicon, sources, nbest.candidates, nbest.offsets, threads)


def consensus(evidence: Evidence) -> np.ndarray:
    """For each order, the mean posterior of the candidate's n-grams in its list (Zens and Ney 2006)."""
    nbest = evidence.nbest
    weights = posteriors(_CONSENSUS_SHARPNESS * standardised(nbest.scores, nbest.offsets), nbest.offsets)

    def sum_posteriors(chunk: tuple[int, int]) -> np.ndarray:
        lists = nbest.offsets[chunk[0] : chunk[1] + 1]
        sentences = nbest.candidates.sentences.slice(lists[0], lists[-1])
        items = NgramItems.number(sentences, lists - lists[0], _CONSENSUS_ORDERS)
        return items.sentence_sums(items.item_weights(weights[lists[0] : lists[-1]]))

    sums = map_threads(sum_posteriors, chunks(len(nbest), LISTS_PER_CHUNK), evidence.threads)
    counts = ngram_counts(nbest.candidates.sentences.lengths, _CONSENSUS_ORDERS)
    return np.concatenate([np.empty((0, _CONSENSUS_ORDERS)), *sums]) / np.maximum(counts, 1)


def _log_lengths(text: Text) -> np.ndarray:
    return np.log1p(np.column_stack((text.sentences.lengths, [len(line) for line in text.lines()])))


def length(evidence: Evidence) -> np.ndarray:
    """Log length in tokens and in characters. With a source, log ratios to it and their squares, so that
    the weights can prefer any one ratio."""
    nbest, sources = evidence.nbest, evidence.sources
    if sources is None:
        return _log_lengths(nbest.candidates)
    ratios = _log_lengths(nbest.candidates) - np.repeat(_log_lengths(sources), nbest.sizes, axis=0)
    return np.hstack((ratios, ratios**2))


FEATURES: dict[FeatureName, Callable[[Evidence], np.ndarray | None]] = {
    "model1": model1,
    "consensus": consensus,
    "length": length,
}


def add_features(
    nbest: NBest,
    sources: Text | None = None,
    lexicon: Lexicon | None = None,
    settings: RerankSettings = RerankSettings(),
    threads: int | None = None,
) -> NBest:
    """`sources` is the decoder's tokenised input. The order and the totals stay as they are."""
    if sources is not None and len(sources) != len(nbest):
        raise InputError(
            f"there are {len(sources)} source sentences but {len(nbest)} n-best lists. "
            "Give the text that the decoder translated."
        )
    evidence = Evidence(nbest, sources, lexicon, threads)
    layout, columns = dict(nbest.layout), [nbest.features]
    for name in dict.fromkeys(settings.features):
        if name in layout:
            raise InputError(f"the lists already have the feature {name}. Give the decoder's own lists.")
        if (values := FEATURES[name](evidence)) is not None:
            layout[name] = values.shape[1]
            columns.append(values)
    return replace(nbest, layout=layout, features=np.concatenate(columns, axis=1, dtype=np.float32))
