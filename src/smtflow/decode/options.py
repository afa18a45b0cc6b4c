"""Translation options: the phrase pairs that match a batch of sentences, with a copy of each unknown word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.nbest import COPIED
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import WIDEST_WINDOW

# A common word of a large corpus has thousands of translations, nearly all of them noise. Only the
# likeliest, this many times the table limit, are scored to choose from.
_SHORTLIST_FACTOR = 10


@dataclass(frozen=True, eq=False)
class Options:
    table: PhraseTable
    spans: np.ndarray
    """int32 [tokens, longest]: the phrase that starts at each token, by its length less one, or `ABSENT`."""
    phrase_offsets: np.ndarray
    """Phrase `p` has options `phrase_offsets[p]:phrase_offsets[p + 1]`."""
    entries: np.ndarray
    """Each option's entry in `table`, or `COPIED`."""
    targets: Text
    """Each option's words."""

    def __len__(self) -> int:
        return len(self.entries)

    def gather(self, by_entry: np.ndarray) -> np.ndarray:
        """Each option's row of one of the table's arrays; zeros for a copied word."""
        rows = np.zeros((len(self), by_entry.shape[1]), np.float32)
        known = self.entries != COPIED
        rows[known] = by_entry[self.entries[known]]
        return rows

    def best(self, estimates: np.ndarray, limit: int) -> tuple[Self, np.ndarray]:
        """The `limit` best options of each phrase, best first, and which they are."""
        sizes = np.diff(self.phrase_offsets)
        order = np.lexsort((-estimates, np.repeat(np.arange(len(sizes)), sizes)))
        sizes = np.minimum(sizes, limit)
        kept = order[span_positions(self.phrase_offsets[:-1], sizes)]
        options = type(self)(
            self.table, self.spans, offsets_of(sizes), self.entries[kept], self.targets.take(kept)
        )
        return options, kept


def _match_spans(table: PhraseTable, sources: Text) -> np.ndarray:
    sentences = sources.in_vocab(table.source_vocab)
    longest = max(1, min(table.longest_source, WIDEST_WINDOW))
    sentence_ends = np.repeat(sentences.offsets[1:], sentences.lengths)
    ends = np.arange(len(sentences.values))[:, None] + np.arange(1, longest + 1)
    inside = ends <= sentence_ends[:, None]
    spans = np.full(ends.shape, ABSENT, np.int32)
    spans[inside] = table.sources.find(sentences.values, np.nonzero(inside)[0].copy(), ends[inside])
    return spans


def collect_options(table: PhraseTable, sources: Text, table_limit: int) -> Options:
    spans = _match_spans(table, sources)
    matched = spans != ABSENT
    unknown = ~matched[:, 0]
    phrases, spans[matched] = np.unique(spans[matched], return_inverse=True)
    copied_words, copies = np.unique(sources.sentences.values[unknown], return_inverse=True)
    spans[unknown, 0] = len(phrases) + copies

    first_entries = table.entry_offsets[phrases]
    shortlist = min(_SHORTLIST_FACTOR * table_limit, len(table))
    sizes = np.minimum(table.entry_offsets[phrases + 1] - first_entries, shortlist)
    entries = span_positions(first_entries, sizes)
    translations = Text(table.target_vocab, table.targets.take(entries))
    copied = Text(sources.vocab, Ragged(copied_words, np.arange(len(copied_words) + 1)))
    return Options(
        table,
        spans,
        offsets_of(np.concatenate((sizes, np.ones(len(copied), np.int64)))),
        np.concatenate((entries, np.full(len(copied), COPIED))),
        Text.concatenate([translations.compact(), copied.compact()]),
    )
