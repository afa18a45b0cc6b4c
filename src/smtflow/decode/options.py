"""Translation options: the phrase pairs that match a batch of sentences, copies, and fixed terms."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
class Proposals:
    """Options from outside the table, in groups."""

    spans: np.ndarray
    """int32 [tokens, longest]: the group for the span that starts at each token, as in `Options`."""
    sizes: np.ndarray
    """The number of options in each group."""
    targets: Text
    values: np.ndarray
    """[options, values]: those of the feature that proposes them."""
    scores: np.ndarray | None = None
    """[options, columns]: what stands in for the table's scores. Without it, they are 0."""
    links: Links | None = None


@dataclass(frozen=True, eq=False)
class Options:
    table: PhraseTable
    spans: np.ndarray
    """int32 [tokens, longest]: the phrase that starts at each token, by its length less one, or `ABSENT`."""
    phrase_offsets: np.ndarray
    """Phrase `p` has options `phrase_offsets[p]:phrase_offsets[p + 1]`."""
    entries: np.ndarray
    """Each option's entry in `table`, or a negative one such as `COPIED`."""
    targets: Text
    """Each option's words."""
    phrases: Text
    """Each phrase's source words."""
    in_term: np.ndarray
    """Whether each token is part of a fixed term."""
    proposed: dict[str, tuple[Proposals, np.ndarray]] = field(default_factory=dict)
    """By the name of a feature: its proposals, and each option's row in them, or -1."""

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def sources(self) -> Text:
        """Each option's source words."""
        return self.phrases.take(np.repeat(np.arange(len(self.phrases)), np.diff(self.phrase_offsets)))

    @property
    def links(self) -> Links:
        """Each option's word links. One that comes with none has every possible link."""
        listed = [(self.table.links, self.entries)]
        listed += [(own.links, rows) for own, rows in self.proposed.values() if own.links is not None]
        others = np.flatnonzero(np.max([rows for _, rows in listed], axis=0) < 0)
        sizes = self.phrases.sentences.lengths[np.searchsorted(self.phrase_offsets, others, side="right") - 1]
        shapes = zip(sizes.tolist(), self.targets.sentences.lengths[others].tolist(), strict=True)
        complete = Links.from_pairs(list(product(range(rows), range(columns))) for rows, columns in shapes)
        links = Links.concatenate([*(links.take(rows[rows >= 0]) for links, rows in listed), complete])
        places = np.concatenate([*(np.flatnonzero(rows >= 0) for _, rows in listed), others])
        return links.take(np.argsort(places, kind="stable"))

    @property
    def scores(self) -> np.ndarray:
        """Each option's scores in the table, or what stands in for them."""
        scores = self.gather(self.table.scores)
        for own, rows in self.proposed.values():
            if own.scores is not None:
                scores[rows >= 0] = own.scores[rows[rows >= 0]]
        return scores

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
        return self.take(kept, offsets_of(sizes)), kept

    def take(self, kept: np.ndarray, phrase_offsets: np.ndarray) -> Self:
        return replace(
            self,
            phrase_offsets=phrase_offsets,
            entries=self.entries[kept],
            targets=self.targets.take(kept),
            proposed={name: (own, rows[kept]) for name, (own, rows) in self.proposed.items()},
        )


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


def touches(flags: np.ndarray, longest: int) -> np.ndarray:
    """[tokens, longest]: whether each span holds a token that is flagged."""
    before = offsets_of(flags)
    ends = np.minimum(np.arange(len(flags))[:, None] + np.arange(1, longest + 1), len(flags))
    return before[ends] > before[:-1, None]


def _impose(spans: np.ndarray, starts: np.ndarray, lengths: np.ndarray, first_phrase: int) -> np.ndarray:
    """Make each term the only phrase that touches its tokens. Returns whether each token is in a term."""
    in_term = np.zeros(len(spans), np.bool_)
    in_term[span_positions(starts, lengths)] = True
    spans[touches(in_term, spans.shape[1])] = ABSENT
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
    in_term = _impose(spans, term_starts, term_lengths, len(phrases))
    uncovered = ~in_term & (spans[:, 0] == ABSENT)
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
    return Options(table, spans, offsets, entries, targets, Text.concatenate(source_phrases), in_term)
