"""Translation options: the phrase pairs that match a batch of sentences, copies, and fixed terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.links import Links
from smtflow.core.nbest import COPIED, GIVEN
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.decode.protection import Protection
from smtflow.phrases.table import PhraseTable
from smtflow.settings.decode import WIDEST_WINDOW
from smtflow.text.glossary import Term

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
    """Each option's entry in `table`, `COPIED` or `GIVEN`."""
    targets: Text
    """Each option's words."""
    phrases: Text
    """Each phrase's source words."""

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def sources(self) -> Text:
        """Each option's source words."""
        return self.phrases.take(np.repeat(np.arange(len(self.phrases)), np.diff(self.phrase_offsets)))

    @property
    def links(self) -> Links:
        """Each option's word links. One that is not in the table has every possible link."""
        known, others = np.flatnonzero(self.entries >= 0), np.flatnonzero(self.entries < 0)
        sizes = self.phrases.sentences.lengths[np.searchsorted(self.phrase_offsets, others, side="right") - 1]
        shapes = zip(sizes.tolist(), self.targets.sentences.lengths[others].tolist(), strict=True)
        complete = Links.from_pairs(list(product(range(rows), range(columns))) for rows, columns in shapes)
        links = Links.concatenate([self.table.links.take(self.entries[known]), complete])
        return links.take(np.argsort(np.concatenate((known, others)), kind="stable"))

    def gather(self, by_entry: np.ndarray) -> np.ndarray:
        """Each option's row of one of the table's arrays; zeros for an option that is not in it."""
        rows = np.zeros((len(self), by_entry.shape[1]), np.float32)
        known = self.entries >= 0
        rows[known] = by_entry[self.entries[known]]
        return rows

    def best(self, estimates: np.ndarray, limit: int) -> tuple[Self, np.ndarray]:
        """The `limit` best options of each phrase, best first, and which they are."""
        sizes = np.diff(self.phrase_offsets)
        order = np.lexsort((-estimates, np.repeat(np.arange(len(sizes)), sizes)))
        sizes = np.minimum(sizes, limit)
        kept = order[span_positions(self.phrase_offsets[:-1], sizes)]
        options = replace(
            self,
            phrase_offsets=offsets_of(sizes),
            entries=self.entries[kept],
            targets=self.targets.take(kept),
        )
        return options, kept


def match_spans(table: PhraseTable, sources: Text, longest: int) -> np.ndarray:
    sentences = sources.in_vocab(table.source_vocab)
    sentence_ends = np.repeat(sentences.offsets[1:], sentences.lengths)
    ends = np.arange(len(sentences.values))[:, None] + np.arange(1, longest + 1)
    inside = ends <= sentence_ends[:, None]
    spans = np.full(ends.shape, ABSENT, np.int32)
    spans[inside] = table.sources.find(sentences.values, np.nonzero(inside)[0].copy(), ends[inside])
    return spans


class _Phrases(NamedTuple):
    sizes: np.ndarray
    entries: np.ndarray
    targets: Text


def _from_table(
    table: PhraseTable, phrases: np.ndarray, limit: int, protection: Protection | None
) -> _Phrases:
    first_entries = table.entry_offsets[phrases]
    shortlist = min(_SHORTLIST_FACTOR * limit, len(table))
    sizes = np.minimum(table.entry_offsets[phrases + 1] - first_entries, shortlist)
    entries = span_positions(first_entries, sizes)
    targets = Text(table.target_vocab, table.targets.take(entries)).compact()
    if protection is None:
        return _Phrases(sizes, entries, targets)
    sources = Text(table.source_vocab, table.sources.rows.take(phrases)).compact()
    owners = np.repeat(np.arange(len(phrases)), sizes)
    counts = np.zeros(len(entries)) if table.counts is None else table.counts[entries, 2]
    kept = np.flatnonzero(protection.allows(sources, targets, owners, counts))
    return _Phrases(np.bincount(owners[kept], minlength=len(phrases)), entries[kept], targets.take(kept))


def _one_each(targets: Sequence[str], entries: Sequence[int]) -> _Phrases:
    return _Phrases(np.ones(len(targets), np.int64), np.array(entries, np.int64), Text.from_lines(targets))


def _copies(words: list[str], protection: Protection | None) -> _Phrases:
    if protection is None:
        return _one_each(words, [COPIED] * len(words))
    return _one_each(
        list(map(protection.copy, words)), [GIVEN if protection.covers(w) else COPIED for w in words]
    )


def _impose(spans: np.ndarray, starts: np.ndarray, lengths: np.ndarray, first_phrase: int) -> np.ndarray:
    """Make each term the only phrase that touches its tokens. Returns whether each token is in a term."""
    in_term = np.zeros(len(spans), np.bool_)
    in_term[span_positions(starts, lengths)] = True
    before = offsets_of(in_term)
    ends = np.minimum(np.arange(len(spans))[:, None] + np.arange(1, spans.shape[1] + 1), len(spans))
    spans[before[ends] > before[:-1, None]] = ABSENT
    spans[starts, lengths - 1] = first_phrase + np.arange(len(starts))
    return in_term


def collect_options(
    table: PhraseTable, sources: Text, limit: int, protection: Protection | None, terms: Sequence[Term]
) -> Options:
    term_starts = np.array(
        [sources.sentences.offsets[term.sentence] + term.start for term in terms], np.int64
    )
    term_lengths = np.array([term.end - term.start for term in terms], np.int64)
    spans = match_spans(
        table, sources, term_lengths.max(initial=np.clip(table.longest_source, 1, WIDEST_WINDOW))
    )
    matched = spans != ABSENT
    phrases, numbers = np.unique(spans[matched], return_inverse=True)
    known = _from_table(table, phrases, limit, protection)
    spans[matched] = np.where(known.sizes[numbers] > 0, numbers, ABSENT)

    fixed = _one_each([term.target for term in terms], [GIVEN] * len(terms))
    uncovered = ~_impose(spans, term_starts, term_lengths, len(phrases)) & (spans[:, 0] == ABSENT)
    words, numbers = np.unique(sources.sentences.values[uncovered], return_inverse=True)
    spans[uncovered, 0] = len(phrases) + len(terms) + numbers
    copies = _copies([sources.vocab[word] for word in words.tolist()], protection)

    parts = known, fixed, copies
    offsets = offsets_of(np.concatenate([part.sizes for part in parts]))
    entries = np.concatenate([part.entries for part in parts])
    term_words = sources.sentences.values[span_positions(term_starts, term_lengths)]
    source_phrases = (
        Text(table.source_vocab, table.sources.rows.take(phrases)).compact(),
        Text(sources.vocab, Ragged(term_words, offsets_of(term_lengths))),
        Text(sources.vocab, Ragged(words, np.arange(len(words) + 1))),
    )
    targets = Text.concatenate([part.targets for part in parts])
    return Options(table, spans, offsets, entries, targets, Text.concatenate(source_phrases))
