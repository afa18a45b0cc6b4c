"""A phrase table for one text, from the largest positive weights of each of its source n-grams.

A pair's values are means over the sentences that have its source n-gram. The columns are logarithms of:

    p(f|e)   the weight's share of all the positive weights of the target n-gram
    count    the predicted count of the target n-gram, at most 1
    p(e|f)   the weight's share of the kept weights of the source n-gram
    weight   the weight itself, at most 1
"""

import numpy as np

from smtflow.core.links import Links
from smtflow.core.ragged import offsets_of, span_positions
from smtflow.core.sequences import SequenceSet
from smtflow.phrases.table import PhraseTable
from smtflow.regress.prediction import PAIR, PHRASES_PER_SOURCE, Predictions

_LEAST_SCORE = 1e-4


def _complete_links(source_lengths: np.ndarray, target_lengths: np.ndarray) -> Links:
    sizes = source_lengths * target_lengths
    positions = np.divmod(span_positions(np.zeros_like(sizes), sizes), np.repeat(target_lengths, sizes))
    return Links(np.column_stack(positions).astype(np.int8), offsets_of(sizes))


def phrase_table(predictions: Predictions) -> PhraseTable:
    model, each = predictions.model, [sentence.pairs for sentence in predictions.sentences]
    pairs = np.concatenate([np.empty(0, PAIR), *each])
    held = np.concatenate([np.empty(0, np.int32), *(np.unique(own["source"]) for own in each)])
    source_ids, sentences = np.unique(held, return_counts=True)
    keys, groups = np.unique(pairs["source"].astype(np.int64) << 32 | pairs["target"], return_inverse=True)
    owners, target_ids = np.searchsorted(source_ids, keys >> 32), keys & 0xFFFFFFFF
    weight, share, count = (
        np.bincount(groups, pairs[name].clip(0, 1)) / sentences[owners]
        for name in ("weight", "share", "count")
    )
    offered = np.bincount(owners)
    sizes = np.minimum(offered, PHRASES_PER_SOURCE)
    kept = np.lexsort((-weight, owners))[span_positions(offsets_of(offered)[:-1], sizes)]
    owners, weight = owners[kept], weight[kept]
    scores = np.column_stack((share[kept], count[kept], weight / np.bincount(owners, weight)[owners], weight))
    sources, targets = (
        model.source.ngrams.rows.take(source_ids),
        model.target.ngrams.rows.take(target_ids[kept]),
    )
    return PhraseTable(
        source_vocab=model.source.vocab,
        target_vocab=model.target.vocab,
        sources=SequenceSet.from_rows(sources)[0],
        longest_source=int(sources.lengths.max(initial=0)),
        entry_offsets=offsets_of(sizes),
        targets=targets,
        scores=np.log(np.maximum(scores, _LEAST_SCORE)).astype(np.float32),
        reordering=None,
        links=_complete_links(sources.lengths[owners], targets.lengths),
        counts=None,
    )
