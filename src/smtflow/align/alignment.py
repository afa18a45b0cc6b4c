"""Align sentence pairs with a trained aligner, whether or not it has seen them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.align.aligner import Aligner
from smtflow.align.expectation import Pass
from smtflow.align.grid import batches, empty_grid
from smtflow.align.hmm.inference import HmmPass
from smtflow.align.hmm.words import Words
from smtflow.align.indexed_corpus import check_lengths, occurrences
from smtflow.align.posteriors import Posteriors, best_links
from smtflow.align.probabilities import link_probabilities
from smtflow.align.scored_links import ScoredLinks
from smtflow.align.symmetrize import symmetrize
from smtflow.align.word_forms import word_forms
from smtflow.core.links import Links
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.settings.align import SymmetrizeSettings


@dataclass(frozen=True, eq=False)
class WordAlignment:
    """All links are source-target and sorted."""

    forward: Links
    """Links a target word at most once."""
    reverse: Links
    scored: ScoredLinks
    """Every plausible link, with its probability."""
    scores: np.ndarray
    """float32, for each pair: how much likelier each side is given the other than alone, in nats a word.
    Unrelated sentences that it was not trained on score about 0 or less, as does an empty side."""
    aligner: Aligner

    def links(self, settings: SymmetrizeSettings = SymmetrizeSettings(), threads: int | None = None) -> Links:
        """The one set of links to use."""
        settings = settings.resolved(after_hmm=self.aligner.hmm is not None)
        return symmetrize(self.forward, self.reverse, settings, threads, self.scored)

    @classmethod
    def concatenate(cls, parts: list[Self]) -> Self:
        return cls(
            Links.concatenate([part.forward for part in parts]),
            Links.concatenate([part.reverse for part in parts]),
            ScoredLinks.concatenate([part.scored for part in parts]),
            np.concatenate([part.scores for part in parts]),
            parts[0].aligner,
        )


def ibm_posteriors(aligner: Aligner, source: Ragged, target: Ragged) -> Posteriors:
    """Words are ids of the aligner's vocabularies, with one more id for an unknown word."""
    grid, evidence, settings = empty_grid(source, target), np.zeros(len(source)), aligner.settings
    sources, targets = len(aligner.source_vocab), len(aligner.target_vocab)
    for direction, text, given_words, cells in (
        (aligner.forward, occurrences(target, targets + 1, source), sources, grid.forward),
        (aligner.reverse, occurrences(source, sources + 1, target), targets, grid.reverse),
    ):
        model = Pass(direction, text, given_words, settings.last_ibm_model, settings.null_probability)
        model.fill_posteriors(cells, evidence)
    return Posteriors(grid, evidence, None)


def _ibm_pass(aligner: Aligner, bitext: Bitext) -> Callable[[int, int], Posteriors]:
    def known_ids(text: Text, vocab: Vocab) -> np.ndarray:
        ids = vocab.encode(word_forms(text.vocab.words, aligner.settings)).values
        return np.where(ids == ABSENT, np.int32(len(vocab)), ids)

    ids = known_ids(bitext.source, aligner.source_vocab), known_ids(bitext.target, aligner.target_vocab)

    def posteriors(start: int, end: int) -> Posteriors:
        sides = (text.sentences.slice(start, end) for text in (bitext.source, bitext.target))
        return ibm_posteriors(
            aligner,
            *(Ragged(known[side.values], side.offsets) for known, side in zip(ids, sides, strict=True)),
        )

    return posteriors


def _hmm_pass(aligner: Aligner, bitext: Bitext) -> Callable[[int, int], Posteriors]:
    hmm, settings = aligner.hmm, aligner.settings
    assert hmm
    source, target = (
        Words.of(bitext.source, settings, hmm.source.forms),
        Words.of(bitext.target, settings, hmm.target.forms),
    )
    return HmmPass(hmm, source, target, settings).posteriors


def posteriors_of(aligner: Aligner, bitext: Bitext) -> Callable[[int, int], Posteriors]:
    """A function from a run of sentences, as (start, end), to their posteriors under the last model."""
    check_lengths(bitext.source, "source")
    check_lengths(bitext.target, "target")
    return (_hmm_pass if aligner.hmm else _ibm_pass)(aligner, bitext)


def iter_alignments(aligner: Aligner, bitext: Bitext, threads: int | None = None) -> Iterator[WordAlignment]:
    """In order, a batch of pairs at a time. A pair's links do not depend on the other pairs."""
    posteriors = posteriors_of(aligner, bitext)

    def align(bounds: tuple[int, int]) -> WordAlignment:
        grid, evidence, traits = posteriors(*bounds)
        tokens = np.diff(grid.forward.offsets + grid.reverse.offsets)
        scores = (evidence / np.maximum(tokens, 1)).astype(np.float32)
        return WordAlignment(*best_links(grid), link_probabilities(grid, traits), scores, aligner)

    runs = batches(bitext.source.sentences, bitext.target.sentences, 0, len(bitext))
    return with_progress(map_threads(align, runs, threads if len(runs) > 1 else 1), len(runs), "aligning")


def align_pairs(aligner: Aligner, bitext: Bitext, threads: int | None = None) -> WordAlignment:
    return WordAlignment.concatenate(list(iter_alignments(aligner, bitext, threads)))
