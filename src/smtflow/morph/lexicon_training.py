"""Training the morph lexicon by leave-one-out EM over distinct words.

Every span of every word is a candidate morph. A word takes its own expected counts out of the lexicon,
runs forward-backward over its spans, and puts the new ones in. So only other words can vouch for a
morph, which is what keeps plain EM's answer, each word a morph of its own, away. Words go shortest
first, each seeing the updates of the last, so threads share only the preparing of the batches.
"""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet, SequenceSetBuilder
from smtflow.morph.lexicon import EDGE, FIRST_TRANSITIONS, MorphLexicon, allowed_tags
from smtflow.morph.spelling import Spelling, flat_spans
from smtflow.morph.words import code_points, folded_counts
from smtflow.settings.morph import LexiconSettings

_CHUNK_WORDS = 4096
_LEAST_COUNT = 1e-9
# An expected count added to each allowed transition, so that none becomes impossible.
_FLOOR = 1e-3


class Batch(NamedTuple):
    """Words of one length."""

    length: int
    morphs: np.ndarray
    """int32 [words, spans]."""
    spellings: np.ndarray
    """[words, spans]."""
    allowed: np.ndarray
    """bool [spans, 3]."""
    shares: np.ndarray
    """What each word has added to the counts, float32 [words, spans, 3]."""


class Counts(NamedTuple):
    morphs: np.ndarray
    """[morphs, 3]."""
    totals: np.ndarray
    discounts: np.ndarray
    priors: np.ndarray
    """[3], like the two before it."""
    transitions: np.ndarray
    """Probabilities [4, 4], fixed during a pass; `transition_counts` gathers the next ones."""
    transition_counts: np.ndarray


class _Work(NamedTuple):
    emissions: np.ndarray
    """[spans, 3]. The others are [positions, 4]."""
    ended: np.ndarray
    """Forward mass of a morph with this tag ending here."""
    starting: np.ndarray
    """Forward mass of one about to start here."""
    after_end: np.ndarray
    after_start: np.ndarray
    """The matching backward masses, over the word's probability."""


@inner
def _take_out(batch: Batch, word: int, counts: Counts, work: _Work) -> None:
    for span in range(batch.morphs.shape[1]):
        for tag in range(EDGE):
            counts.morphs[batch.morphs[word, span], tag] -= batch.shares[word, span, tag]
    for span in range(batch.morphs.shape[1]):
        for tag in range(EDGE):
            mass = max(counts.morphs[batch.morphs[word, span], tag] - counts.discounts[tag], 0.0)
            mass += counts.priors[tag] * batch.spellings[word, span]
            work.emissions[span, tag] = (
                batch.allowed[span, tag] * mass / (counts.totals[tag] + counts.priors[tag])
            )


@inner
def _forward(length: int, transitions: np.ndarray, work: _Work) -> None:
    for position in range(1, length + 1):
        for tag in range(EDGE):
            work.ended[position, tag] = 0.0
    work.ended[0, EDGE], span = 1.0, 0
    for start in range(length + 1):
        for tag in range(EDGE + 1):
            mass = 0.0
            for previous in range(EDGE + 1):
                mass += work.ended[start, previous] * transitions[previous, tag]
            work.starting[start, tag] = mass
        for end in range(start + 1, length + 1):
            for tag in range(EDGE):
                work.ended[end, tag] += work.starting[start, tag] * work.emissions[span, tag]
            span += 1


@inner
def _backward(batch: Batch, word: int, counts: Counts, work: _Work) -> None:
    work.after_start[batch.length, EDGE] = 1 / work.starting[batch.length, EDGE]
    span = batch.morphs.shape[1]
    for start in range(batch.length, -1, -1):
        for tag in range(EDGE):
            work.after_start[start, tag] = 0.0
        for end in range(batch.length, start, -1):
            span -= 1
            for tag in range(EDGE):
                mass = work.emissions[span, tag] * work.after_end[end, tag]
                work.after_start[start, tag] += mass
                share = mass * work.starting[start, tag]
                share = np.float32(share if share > _LEAST_COUNT else 0.0)
                counts.totals[tag] += np.float64(share) - batch.shares[word, span, tag]
                counts.morphs[batch.morphs[word, span], tag] += share
                batch.shares[word, span, tag] = share
        for previous in range(EDGE + 1):
            work.after_end[start, previous] = 0.0
            for tag in range(EDGE + 1):
                mass = counts.transitions[previous, tag] * work.after_start[start, tag]
                work.after_end[start, previous] += mass
                counts.transition_counts[previous, tag] += work.ended[start, previous] * mass


@kernel
def _update_words(batch: Batch, counts: Counts, work: _Work) -> None:
    for word in range(len(batch.morphs)):
        _take_out(batch, word, counts, work)
        _forward(batch.length, counts.transitions, work)
        _backward(batch, word, counts, work)


def update(batch: Batch, counts: Counts) -> None:
    """Replace each word's share of the counts, in turn."""
    _update_words(batch, counts, _Work(np.empty(batch.allowed.shape), *np.zeros((4, batch.length + 1, 4))))


def _batches(
    words: list[str], spelling: Spelling, max_affix_letters: int, threads: int | None
) -> tuple[list[Batch], Ragged]:
    """Words come shortest first. Also returns the candidate morphs."""
    blocks = []
    for length, same in groupby(words, len):
        rows = code_points(list(same)).values.reshape(-1, length)
        blocks += [rows[start:end] for start, end in chunks(len(rows), _CHUNK_WORDS)]
    prepared = map_threads(lambda rows: (flat_spans(rows), spelling.probabilities(rows)), blocks, threads)
    candidates, batches = SequenceSetBuilder(np.dtype(np.int32)), []
    for rows, (spans, spellings) in zip(blocks, prepared, strict=True):
        ids, length = candidates.add(*spans).reshape(len(rows), -1), rows.shape[1]
        shares = np.zeros((*ids.shape, 3), np.float32)
        batches.append(Batch(length, ids, spellings, allowed_tags(length, max_affix_letters), shares))
    return batches, candidates.rows()


def train_lexicon(
    counts: Mapping[str, int], settings: LexiconSettings = LexiconSettings(), threads: int | None = None
) -> MorphLexicon:
    """Counts only choose the words to learn from; each of those weighs the same."""
    words = list(folded_counts(counts, settings.max_words))
    spelling = Spelling.train(code_points(words))
    batches, candidates = _batches(words, spelling, settings.max_affix_letters, threads)
    state = Counts(
        np.zeros((len(candidates), 3)),
        np.zeros(3),
        np.array([settings.prefix_discount, settings.stem_discount, settings.suffix_discount]),
        np.array([settings.new_affixes, settings.new_stems * len(words), settings.new_affixes]),
        FIRST_TRANSITIONS.copy(),
        np.zeros((4, 4)),
    )
    for _ in with_progress(range(settings.iterations), settings.iterations, "learning morphs"):
        state.transition_counts[:] = _FLOOR * (FIRST_TRANSITIONS > 0)
        for batch in batches:
            update(batch, state)
        state.transitions[:] = state.transition_counts / state.transition_counts.sum(axis=1)[:, None]
    kept = np.flatnonzero((state.morphs > state.discounts + _LEAST_COUNT).any(axis=1))
    masses = np.vstack((np.maximum(state.morphs[kept] - state.discounts, 0), np.zeros(3)))
    morphs, _ = SequenceSet.from_rows(candidates.take(kept))
    totals = state.totals + state.priors
    return MorphLexicon(
        morphs,
        masses / totals,
        state.priors / totals,
        spelling,
        state.transitions,
        settings.max_affix_letters,
    )
