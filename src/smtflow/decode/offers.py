"""A phrase table's F1 without decoding: the n-grams that it offers for a sentence, against the reference.

Every phrase of the sentence that is in the table offers the n-grams inside its likeliest translations.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from smtflow.core.parallel import chunks
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.decode.options import match_spans
from smtflow.metrics.f1 import F1Scores, ngram_set, offer_statistics
from smtflow.metrics.references import References, check_references
from smtflow.phrases.table import PhraseTable
from smtflow.settings.f1 import OfferSettings

_SENTENCES_PER_CHUNK = 1000


def offered_ngrams(table: PhraseTable, sources: Text, settings: OfferSettings) -> Iterator[set[str]]:
    """For each sentence."""

    @lru_cache(maxsize=1 << 16)
    def of_phrase(phrase: int) -> set[str]:
        start, end = table.entry_offsets[phrase : phrase + 2]
        lines = table.target_vocab.decode(table.targets.slice(start, min(end, start + settings.table_limit)))
        return set().union(*(ngram_set(line, settings.order) for line in lines))

    for start, end in chunks(len(sources), _SENTENCES_PER_CHUNK):
        part = sources.slice(start, end)
        for spans in np.split(match_spans(table, part, table.longest_source), part.sentences.offsets[1:-1]):
            yield set().union(*map(of_phrase, spans[spans != ABSENT].tolist()))


def score_table(
    table: PhraseTable, sources: Text, references: References, settings: OfferSettings = OfferSettings()
) -> F1Scores:
    """The sources and the references are tokenised as the table is."""
    check_references(references, len(sources))
    return F1Scores.of(offer_statistics(offered_ngrams(table, sources, settings), references, settings.order))
