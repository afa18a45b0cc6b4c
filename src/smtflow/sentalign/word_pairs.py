"""Stems that translate each other: learnt from beads, or taken from a word aligner or a word list.

A lexicon learnt from the beads that it then scores would confirm their errors. So one link is taken
off the count of every pair, and one occurrence off each word, which leaves out the bead in question.
So is one standard deviation of the number of beads in which the two would meet by chance:

    p(f | e) = (links(e, f) - 1 - sqrt(count(e) count(f) / beads)) / (count(e) - 1 + smoothing)
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.align.aligner import Aligner
from smtflow.align.lexicon import Lexicon
from smtflow.align.training import align_words
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.sentalign.grouping import group_by, join
from smtflow.sentalign.words import STEM_LENGTH, likeness_key, stemmed
from smtflow.settings.align import AlignSettings

_TRAINING = AlignSettings(models=("ibm1",), ibm1_iterations=3, lowercase=False, stem_length=0)
_LEAST_CELLS, _CELLS_PER_BEAD, _MOST_TOKENS = 3_000_000, 200, 400
_SMOOTHING = 3.0
_LEAST_PROBABILITY = 0.1
_LISTED_PROBABILITY = 0.5
# Short words often look alike by accident.
_ALIKE_PROBABILITY, _SHORT_PROBABILITY = 0.6, 0.2


class Candidates(NamedTuple):
    """Pairs of a document's own stems."""

    sources: np.ndarray
    targets: np.ndarray
    probabilities: np.ndarray
    """[pairs, 2]: p(target | source), p(source | target)."""


def _token_pairs(links: Links, beads: Bitext) -> np.ndarray:
    """int64 [2, links]: the two ends of each link, as places in the whole text."""
    starts = np.stack((beads.source.sentences.offsets, beads.target.sentences.offsets))
    return starts[:, links.row_of_each_value()] + links.values.T


def _affordable(beads: Bitext) -> Bitext:
    """Model 1 costs the product of a bead's lengths, so the short beads teach the most for their time."""
    lengths = np.stack((beads.source.sentences.lengths, beads.target.sentences.lengths))
    cells = lengths.prod(axis=0)
    order = np.argsort(cells, kind="stable")
    within = np.cumsum(cells[order]) <= max(_LEAST_CELLS, _CELLS_PER_BEAD * len(beads))
    rows = np.sort(order[within & (lengths.max(axis=0)[order] <= _MOST_TOKENS)])
    return Bitext(beads.source.take(rows), beads.target.take(rows))


def look_alikes(source: list[str], target: list[str]) -> Candidates:
    """Shared numbers and punctuation, and words that begin alike."""
    keys, ids = Vocab.build(map(likeness_key, source + target))
    sources, targets = join(ids.values[: len(source)], ids.values[len(source) :], len(keys))
    short = np.array([len(word) < 4 and word.isalpha() for word in source], bool)
    probabilities = np.where(short[sources], _SHORT_PROBABILITY, _ALIKE_PROBABILITY)
    return Candidates(sources, targets, np.column_stack((probabilities, probabilities)))


@dataclass(frozen=True, eq=False)
class WordPairs:
    stem_length: int
    """Below `STEM_LENGTH` if the pairs come from an aligner that cuts words shorter."""
    source_vocab: Vocab
    target_vocab: Vocab
    targets: Ragged
    """For each source stem, its target stems."""
    probabilities: np.ndarray
    """float32 [pairs, 2], beside `targets.values`: p(target | source), p(source | target)."""

    @classmethod
    def _from_pairs(cls, source: Vocab, target: Vocab, pairs: Candidates, stem_length: int) -> Self:
        likely = pairs.probabilities.max(axis=1) >= _LEAST_PROBABILITY
        rows = group_by(np.where(likely, pairs.sources, ABSENT), len(source))
        targets = Ragged(pairs.targets[rows.values], rows.offsets)
        return cls(stem_length, source, target, targets, pairs.probabilities[rows.values].astype(np.float32))

    @classmethod
    def _from_phrases(cls, source: Text, target: Text, pairs: Candidates, stem_length: int) -> Self:
        """`pairs` holds lines of the two texts. Each stem of one line is paired with each of the other."""
        sources = source.sentences.take(pairs.sources)
        pair = sources.row_of_each_value()
        targets = target.sentences.take(pairs.targets[pair])
        token = targets.row_of_each_value()
        stems = Candidates(sources.values[token], targets.values, pairs.probabilities[pair[token]])
        return cls._from_pairs(source.vocab, target.vocab, stems, stem_length)

    @classmethod
    def from_words(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """From (source, target) words or short phrases."""
        pairs = list(pairs)
        source, target = (stemmed(pair[side] for pair in pairs) for side in range(2))
        lines = np.arange(len(pairs))
        listed = Candidates(lines, lines, np.full((len(pairs), 2), _LISTED_PROBABILITY))
        return cls._from_phrases(source, target, listed, STEM_LENGTH)

    @classmethod
    def from_aligner(cls, aligner: Aligner) -> Self:
        """From a word aligner with the same source and target languages as the documents."""
        lexicon = Lexicon.from_aligner(aligner)
        likely = lexicon.probabilities.min(axis=1) >= _LEAST_PROBABILITY / 10
        rows = lexicon.sources
        pairs = Candidates(
            rows.values[likely], rows.row_of_each_value()[likely], lexicon.probabilities[likely]
        )
        source, target = stemmed(lexicon.source_vocab.words), stemmed(lexicon.target_vocab.words)
        longest = max(
            len(word) for word in [*source.vocab.words, *target.vocab.words, ""] if not word.isdecimal()
        )
        return cls._from_phrases(source, target, pairs, min(longest, STEM_LENGTH) or STEM_LENGTH)

    @classmethod
    def learn(cls, beads: Bitext, threads: int | None = None) -> Self:
        """Count the links on which Model 1 agrees in both directions."""
        beads = _affordable(beads)
        alignment = align_words(beads, _TRAINING, threads)
        source, target = beads.source.sentences, beads.target.sentences
        forward, reverse = (_token_pairs(links, beads) for links in (alignment.forward, alignment.reverse))
        partners = np.full(len(target.values), ABSENT)
        partners[forward[1]] = forward[0]
        source_tokens, target_tokens = reverse[:, partners[reverse[1]] == reverse[0]]
        width = len(beads.target.vocab)
        keys = source.values[source_tokens].astype(np.int64) * width + target.values[target_tokens]
        keys, links = np.unique(keys, return_counts=True)
        sources, targets = np.divmod(keys, width)
        counts = np.column_stack((np.bincount(source.values)[sources], np.bincount(target.values)[targets]))
        beyond_chance = links - 1 - np.sqrt(counts.prod(axis=1) / max(len(beads), 1))
        pairs = Candidates(sources, targets, beyond_chance[:, None] / (counts - 1 + _SMOOTHING))
        return cls._from_pairs(beads.source.vocab, beads.target.vocab, pairs, STEM_LENGTH)

    def _ids(self, vocab: Vocab, stems: list[str]) -> np.ndarray:
        if self.stem_length < STEM_LENGTH:
            stems = [stem if stem.isdecimal() else stem[: self.stem_length] for stem in stems]
        return vocab.encode([" ".join(stems)]).values

    def among(self, source: list[str], target: list[str]) -> Candidates:
        source_ids, target_ids = self._ids(self.source_vocab, source), self._ids(self.target_vocab, target)
        known = np.flatnonzero(source_ids != ABSENT)
        entries = Ragged(np.arange(len(self.probabilities)), self.targets.offsets).take(source_ids[known])
        places, targets = join(self.targets.values[entries.values], target_ids, len(self.target_vocab))
        sources = known[entries.row_of_each_value()]
        return Candidates(sources[places], targets, self.probabilities[entries.values[places]])
