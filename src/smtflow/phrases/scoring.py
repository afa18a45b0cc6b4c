"""The last pass of extraction: from a batch's counts to its part of the table, in log probabilities."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import SequenceSet
from smtflow.core.vocab import Vocab
from smtflow.phrases.counts import Pairs
from smtflow.phrases.fingerprints import phrase_hashes, slots_of
from smtflow.phrases.pruning import Pruning
from smtflow.phrases.smoothing import TOTAL, Smoother
from smtflow.phrases.table import ORIENTATIONS, PhraseTable

_ORIENTATION_PRIOR = 0.5
_INVERSE, _INVERSE_LEXICAL, _DIRECT, _DIRECT_LEXICAL = range(4)


def _indexed(phrases: Ragged) -> SequenceSet:
    return SequenceSet(phrases, slots_of([phrase_hashes(phrases)]))


def _log_shares(orientations: np.ndarray, counts: np.ndarray) -> np.ndarray:
    shares = orientations.astype(np.float32)
    shares += _ORIENTATION_PRIOR
    shares /= counts[:, None].astype(np.float32) + ORIENTATIONS * _ORIENTATION_PRIOR
    return np.log(shares, out=shares)


def _with_only(table: PhraseTable, entries: np.ndarray, source_ids: np.ndarray) -> PhraseTable:
    """Those entries, without the source phrases that are left with none."""
    sizes = np.bincount(source_ids[entries])
    sources = table.sources.rows.take(np.flatnonzero(sizes))
    return replace(
        table.with_entries(entries),
        sources=_indexed(sources),
        longest_source=int(sources.lengths.max(initial=0)),
        entry_offsets=offsets_of(sizes[sizes > 0]),
    )


class Scorer(NamedTuple):
    source_vocab: Vocab
    target_vocab: Vocab
    smoother: Smoother
    pruning: Pruning | None

    def table(self, pairs: Pairs, target_margins: np.ndarray) -> PhraseTable:
        source_ids = np.repeat(np.arange(len(pairs.translations)), pairs.translations)
        table = self._whole(pairs, self.smoother.margins(source_ids, pairs.counts), target_margins)
        if not (self.smoother.back_off or self.pruning):
            return table
        # The pairs come in order of count, which is that of p(e|f) unless the smoothing backs off.
        entries = np.arange(len(table))
        if self.smoother.back_off:
            entries = np.lexsort((-table.scores[:, _DIRECT], source_ids))
        if self.pruning:
            entries = entries[
                self.pruning.keeps(table.sources.rows, table.entry_offsets, pairs.counts[entries])
            ]
        return _with_only(table, entries, source_ids)

    def _whole(self, pairs: Pairs, source: np.ndarray, target: np.ndarray) -> PhraseTable:
        scores = np.empty((len(pairs.counts), 4), np.float32)
        scores[:, _INVERSE] = self.smoother.log_probabilities(pairs.counts, source, target)
        scores[:, _DIRECT] = self.smoother.log_probabilities(pairs.counts, target, source)
        scores[:, _INVERSE_LEXICAL], scores[:, _DIRECT_LEXICAL] = pairs.inverse_weights, pairs.direct_weights
        word_based, hierarchical = np.hsplit(pairs.orientations, [2 * ORIENTATIONS])
        return PhraseTable(
            source_vocab=self.source_vocab,
            target_vocab=self.target_vocab,
            sources=_indexed(Ragged(pairs.source_words, offsets_of(pairs.source_lengths))),
            longest_source=int(pairs.source_lengths.max(initial=0)),
            entry_offsets=offsets_of(pairs.translations),
            targets=Ragged(pairs.target_words, offsets_of(pairs.target_lengths)),
            scores=scores,
            reordering=_log_shares(word_based, pairs.counts),
            links=Links(pairs.links, offsets_of(pairs.link_counts)),
            counts=np.stack((target[:, TOTAL], source[:, TOTAL], pairs.counts), axis=1, dtype=np.float32),
            hierarchical=_log_shares(hierarchical, pairs.counts) if hierarchical.shape[1] else None,
        )
