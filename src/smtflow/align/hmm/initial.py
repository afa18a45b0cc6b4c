"""The HMM before any link is counted: what each side's text shows alone."""

import numpy as np

from smtflow.align.hmm.model import FARTHEST_BACK, JUMPS, RARE_CLASS, Hmm, HmmSide
from smtflow.align.hmm.words import Words
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged

COMMON_WORD = 5
"""A word seen this often has jump probabilities of its own."""

_LEAN_SMOOTHING = 3.0
_CHUNK_SENTENCES = 50_000


def initial_jumps() -> np.ndarray:
    """Most likely is the next position, then its neighbours."""
    jumps = np.append(np.exp(-0.5 * np.abs(np.arange(JUMPS) - FARTHEST_BACK - 1)), 0.5)
    jumps[FARTHEST_BACK + 1] *= 2
    return jumps / jumps.sum()


def _word_counts(words: Words, is_used: np.ndarray) -> np.ndarray:
    """[3, words]: occurrences, those that open a clause, and those that close one."""
    text = words.sentences.take(np.flatnonzero(is_used & (words.sentences.lengths > 0)))
    is_break = words.letters[text.values] == 0
    opens, closes = np.roll(is_break, 1), np.roll(is_break, -1)
    opens[text.offsets[:-1]] = closes[text.offsets[1:] - 1] = True
    kinds = (text.values, text.values[opens], text.values[closes])
    return np.array([np.bincount(ids, minlength=len(words.forms)) for ids in kinds])


def _initial_side(words: Words, other: Words) -> HmmSide:
    is_used, size = other.sentences.lengths > 0, len(words.form_vocab) + 1
    counts = np.zeros((3, len(words.forms)), np.int64)
    for start, end in chunks(len(is_used), _CHUNK_SENTENCES):
        counts += _word_counts(words.slice(start, end), is_used[start:end])
    seen, opens, closes = (np.bincount(words.forms[:, 0], row, size) for row in counts)
    smoothing = _LEAN_SMOOTHING * (closes.sum() + 1) / (seen.sum() + 1)
    common, classes = np.flatnonzero(seen >= COMMON_WORD), np.full(size, RARE_CLASS, np.int32)
    classes[common] = RARE_CLASS + 1 + np.arange(len(common))
    occurrences = np.bincount(words.forms.ravel(), np.repeat(counts[0], words.forms.shape[1]), size)
    return HmmSide(
        forms=words.form_vocab,
        stems=words.stems(),
        occurrences=occurrences.astype(np.float32),
        linked=np.zeros(size, np.float32),
        null_ratios=np.ones(size, np.float32),
        jump_classes=classes,
        jumps=np.tile(initial_jumps().astype(np.float32), (RARE_CLASS + 1 + len(common), 1)),
        leans=np.log((opens + smoothing) / (closes + smoothing)).astype(np.float32),
        tokens=int(counts[0].sum()),
    )


def initial_hmm(source: Words, target: Words, threads: int | None = None) -> Hmm:
    pairs = Ragged(np.empty(0, np.int32), np.zeros(len(target.form_vocab) + 2, np.int64))
    one, other = map_threads(
        lambda sides: _initial_side(*sides), ((source, target), (target, source)), threads
    )
    return Hmm(one, other, pairs, np.empty(0, np.float32))
