"""Align sentence pairs with a trained aligner, whether or not it has seen them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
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
from smtflow.align.word_forms import form_ids
from smtflow.core.links import Links
from smtflow.core.parallel import Result, map_threads, with_progress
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


class Batch:
    """A `WordAlignment` of a run of pairs whose parts are worked out only if they are asked for."""

    def __init__(self, posteriors: Posteriors, aligner: Aligner) -> None:
        self._posteriors, self._aligner = posteriors, aligner
        # Not `cached_property`, which before Python 3.12 lets only one thread compute at a time.
        self.directions = cache(lambda: best_links(posteriors.grid))
        self.scored = cache(lambda: link_probabilities(posteriors.grid, posteriors.traits))

    def scores(self) -> np.ndarray:
        grid = self._posteriors.grid
        tokens = np.diff(grid.forward.offsets + grid.reverse.offsets)
        return (self._posteriors.evidence / np.maximum(tokens, 1)).astype(np.float32)

    def links(self, settings: SymmetrizeSettings = SymmetrizeSettings()) -> Links:
        settings = settings.resolved(after_hmm=self._aligner.hmm is not None)
        if settings.method == "posterior":
            return self.scored().above(settings.threshold)
        return symmetrize(*self.directions(), settings, threads=1)

    def alignment(self) -> WordAlignment:
        return WordAlignment(*self.directions(), self.scored(), self.scores(), self._aligner)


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
        ids = form_ids(text, vocab, aligner.settings)
        return np.where(ids == ABSENT, np.int32(len(vocab)), ids)

    ids = known_ids(bitext.source, aligner.source_vocab), known_ids(bitext.target, aligner.target_vocab)

    def posteriors(start: int, end: int) -> Posteriors:
        sides = (text.sentences.slice(start, end) for text in (bitext.source, bitext.target))
        return ibm_posteriors(
            aligner,
            *(Ragged(known[side.values], side.offsets) for known, side in zip(ids, sides, strict=True)),
        )

    return posteriors


def _hmm_pass(aligner: Aligner, bitext: Bitext, threads: int | None) -> Callable[[int, int], Posteriors]:
    hmm, settings = aligner.hmm, aligner.settings
    assert hmm
    sides = ((bitext.source, hmm.source.forms), (bitext.target, hmm.target.forms))
    source, target = map_threads(lambda side: Words.of(side[0], settings, side[1]), sides, threads)
    return HmmPass(hmm, source, target, settings).posteriors


def posteriors_of(
    aligner: Aligner, bitext: Bitext, threads: int | None = None
) -> Callable[[int, int], Posteriors]:
    """A function from a run of sentences, as (start, end), to their posteriors under the last model."""
    check_lengths(bitext.source, "source")
    check_lengths(bitext.target, "target")
    return _hmm_pass(aligner, bitext, threads) if aligner.hmm else _ibm_pass(aligner, bitext)


def map_batches(
    read: Callable[[Batch], Result], aligner: Aligner, bitext: Bitext, threads: int | None = None
) -> Iterator[Result]:
    """What `read` takes from each batch, in order. It runs on the threads, and should not keep the batch."""
    runs = batches(bitext.source.sentences, bitext.target.sentences, 0, len(bitext))
    threads = threads if len(runs) > 1 else 1
    posteriors = posteriors_of(aligner, bitext, threads)
    results = map_threads(lambda run: read(Batch(posteriors(*run), aligner)), runs, threads)
    return with_progress(results, len(runs), "aligning")


def iter_alignments(aligner: Aligner, bitext: Bitext, threads: int | None = None) -> Iterator[WordAlignment]:
    """In order, a batch of pairs at a time. A pair's links do not depend on the other pairs."""
    return map_batches(Batch.alignment, aligner, bitext, threads)


def align_pairs(aligner: Aligner, bitext: Bitext, threads: int | None = None) -> WordAlignment:
    return WordAlignment.concatenate(list(iter_alignments(aligner, bitext, threads)))
