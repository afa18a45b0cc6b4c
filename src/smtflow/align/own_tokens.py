"""Align text that has a tokenisation of its own, such as annotated text, and keep its positions.

An aligner that learnt from `dog ￭'s` or `東 京` does not know `dog's` or `東京`. So a word that it does not
know is cut by the tokeniser's rules, and two words are linked if any of their pieces are.
"""

import numpy as np

from smtflow.align.aligner import Aligner
from smtflow.align.alignment import align_pairs
from smtflow.align.scored_links import ScoredLinks
from smtflow.align.word_forms import word_forms
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.settings.align import AlignSettings, SymmetrizeSettings
from smtflow.text.marks import SPACE
from smtflow.text.splitting import split_word


def _cut(text: Text, known: Vocab, settings: AlignSettings) -> tuple[Text, Ragged]:
    """The text in pieces, and for each piece the position of its word."""
    is_known = known.encode(word_forms(text.vocab.words, settings)).values != ABSENT
    vocab, spellings = Vocab.build(
        word if keep else " ".join(piece for piece in split_word(word).split() if piece != SPACE)
        for word, keep in zip(text.vocab.words, is_known.tolist(), strict=True)
    )
    words = text.sentences
    pieces = spellings.take(words.values)
    positions = np.arange(len(words.values)) - np.repeat(words.offsets[:-1], words.lengths)
    offsets = pieces.offsets[words.offsets]
    return Text(vocab, Ragged(pieces.values, offsets)), Ragged(np.repeat(positions, pieces.lengths), offsets)


def _between_words(scored: ScoredLinks, owners: tuple[Ragged, Ragged]) -> ScoredLinks:
    """Of the links between two words' pieces, the likeliest stands for all."""
    rows = scored.links.row_of_each_value()
    source, target = (
        owner.values[owner.offsets[rows] + pieces]
        for owner, pieces in zip(owners, scored.links.values.T, strict=True)
    )
    order = np.lexsort((scored.percents, target, source, rows))
    triples = np.column_stack((rows, source, target))[order]
    is_last = np.diff(triples, axis=0, append=-1).any(axis=1)
    offsets = offsets_of(np.bincount(triples[is_last, 0], minlength=len(scored)))
    return ScoredLinks(Links(triples[is_last, 1:].astype(np.int32), offsets), scored.percents[order[is_last]])


def align_own_tokens(
    aligner: Aligner,
    bitext: Bitext,
    settings: SymmetrizeSettings = SymmetrizeSettings(),
    threads: int | None = None,
) -> tuple[Links, ScoredLinks]:
    """The symmetrised links, and every plausible link with its probability."""
    source, source_owners = _cut(bitext.source, aligner.source_vocab, aligner.settings)
    target, target_owners = _cut(bitext.target, aligner.target_vocab, aligner.settings)
    alignment, owners = align_pairs(aligner, Bitext(source, target), threads), (source_owners, target_owners)
    links = _between_words(certain(alignment.links(settings, threads)), owners).links
    return links, _between_words(alignment.scored, owners)


def certain(links: Links) -> ScoredLinks:
    return ScoredLinks(links, np.full(len(links.values), 100, np.uint8))
