"""Translation probabilities for every pair of words in a batch, as ratios to the word's frequency.

Each level backs off to the next shorter stems under a Dirichlet prior, and the last to the frequency.
With c the links of two forms, n all links of the given form, and d the likeness of the two spellings:

    r_level(f | e) = (c(e, f) / p(f) + α · r_next(f | e)) / (n(e) + α)
    r_last = 1 + LIKENESS_PRIOR · d²,     r = r_first · (1 + LIKENESS_BONUS · d²)

d is the Dice coefficient of the words' letter pairs. The batch is visited by target word, with that word's
rows of the table scattered into a dense array. Most pairs of words recur, and each is worked out once.
"""

from typing import NamedTuple

import numpy as np

from smtflow.align.grid import Grid
from smtflow.align.hmm.model import Hmm, HmmSide
from smtflow.align.hmm.words import Words
from smtflow.align.indexed_corpus import Occurrences, given_span, list_given, occurrences, prefetch_row
from smtflow.core.jit import inner, kernel
from smtflow.core.prefetch import prefetch
from smtflow.core.ragged import Ragged
from smtflow.core.simd import count_bits
from smtflow.settings.align import MAX_BACKOFF, AlignSettings

CONCENTRATION = 3.0
LIKENESS_PRIOR, LIKENESS_BONUS = 1000.0, 10.0
_CHANCE_LIKENESS = 0.03
"""About the mean d² of unrelated words, with the bonus."""

_LEVELS = MAX_BACKOFF + 1
# One record a word, since the source words are read in no order. Unused levels have no weight.
_RECORD = np.dtype(
    [
        ("forms", np.uint32, _LEVELS),
        ("weights", np.float32, _LEVELS),
        ("rarities", np.float32, _LEVELS),
        ("rest", np.float32),
        ("letter_pairs", np.float32),
        ("sketch", np.int64, 2),
    ]
)


class _Table(NamedTuple):
    offsets: np.ndarray
    sources: np.ndarray
    counts: np.ndarray
    dense: np.ndarray
    """Over the source forms: the counts with the target word at hand."""
    held: np.ndarray
    """For each level, the target form whose row is in `dense`."""
    prior: np.float32
    bonus: np.float32


class _Partners(NamedTuple):
    """The source words that the target word at hand occurs with."""

    words: np.ndarray
    last_seen: np.ndarray
    """For each source word, 1 + the last target word that listed it."""
    ratios: np.ndarray
    """float32 [source words, 2]: forward and reverse."""


def _records(side: HmmSide, words: Words) -> np.ndarray:
    records, levels = np.zeros(len(words.forms), _RECORD), words.forms.shape[1]
    shares = 1 / (side.linked[words.forms] + CONCENTRATION)
    passed_on = np.cumprod(CONCENTRATION * shares, axis=1)
    records["forms"] = len(side.forms)
    records["forms"][:, :levels] = words.forms
    records["weights"][:, :levels] = passed_on / CONCENTRATION
    records["rarities"][:, :levels] = side.tokens / np.maximum(side.occurrences[words.forms], 1)
    records["rest"], records["sketch"] = passed_on[:, -1], words.sketches
    records["letter_pairs"] = np.bitwise_count(words.sketches.view(np.uint64)).sum(axis=1)
    return records


@inner
def _hold(table: _Table, level: int, form: int) -> None:
    if table.held[level] != form:
        for entry in range(table.offsets[table.held[level]], table.offsets[table.held[level] + 1]):
            table.dense[np.uint32(table.sources[entry])] = 0
        for entry in range(table.offsets[form], table.offsets[form + 1]):
            table.dense[np.uint32(table.sources[entry])] = table.counts[entry]
        table.held[level] = form


@inner
def _ratios(table: _Table, e: np.void, f: np.void) -> tuple:
    shared = count_bits(e["sketch"][0] & f["sketch"][0]) + count_bits(e["sketch"][1] & f["sketch"][1])
    dice = np.float32(2 * shared) / (e["letter_pairs"] + f["letter_pairs"])
    base, bonus = np.float32(1) + table.prior * dice * dice, np.float32(1) + table.bonus * dice * dice
    one, other = e["rest"] * base, f["rest"] * base
    for level in range(_LEVELS):
        count = table.dense[e["forms"][level]]
        one += count * e["weights"][level] * f["rarities"][level]
        other += count * f["weights"][level] * e["rarities"][level]
    return one * bonus, other * bonus


@kernel
def _fill(
    table: _Table, text: Occurrences, order: np.ndarray, records: tuple, partners: _Partners, grid: Grid
) -> None:
    sources, targets = records
    forward, reverse, starts = grid.forward.values, grid.reverse.values, grid.forward.starts
    for word in order:
        for level in range(_LEVELS):
            _hold(table, level, targets[word].forms[level])
        count = list_given(text, word, partners.last_seen, partners.words, 0)
        for partner in range(count):
            prefetch(sources, partners.words[min(partner + 8, count - 1)])
            source = np.uint32(partners.words[partner])
            ratios = _ratios(table, sources[source], targets[word])
            partners.ratios[source, 0], partners.ratios[source, 1] = ratios
        for occurrence in range(text.starts[word], text.starts[word + 1]):
            prefetch_row(text, occurrence, grid.forward)
            prefetch_row(text, occurrence, grid.reverse)
            start, end = given_span(text, occurrence)
            row = starts[text.sentences[occurrence]] + text.positions[occurrence] * (end - start) - start
            for token in range(start, end):
                source, cell = np.uint32(text.given_words[np.uint64(token)]), np.uint64(row + token)
                forward[cell], reverse[cell] = partners.ratios[source, 0], partners.ratios[source, 1]


class Emissions:
    def __init__(self, hmm: Hmm, source: Words, target: Words, settings: AlignSettings) -> None:
        self._hmm, self._spelling = hmm, settings.spelling
        self._sources, self._targets = _records(hmm.source, source), _records(hmm.target, target)
        # Words with the same stem come together, so that its row is scattered once.
        self._order = np.lexsort(target.forms.T)

    def log_excess(self, source: Ragged, target: Ragged) -> np.ndarray:
        """For each pair, about how much the likeness prior adds to its log likelihood by chance alone.

        The prior is not normalised. That helps rare words to link, but must not make a pair look good.
        """
        excess = LIKENESS_PRIOR * self._spelling * _CHANCE_LIKENESS
        return np.add(
            *(
                np.bincount(
                    text.row_of_each_value(), np.log1p(excess * records["rest"][text.values]), len(text)
                )
                for text, records in ((source, self._sources), (target, self._targets))
            )
        )

    def fill(self, source: Ragged, target: Ragged, grid: Grid) -> None:
        """Both directions' matrices are left as [target position, source position]."""
        hmm, text = self._hmm, occurrences(target, len(self._targets), source)
        table = _Table(
            hmm.pairs.offsets,
            hmm.pairs.values,
            hmm.counts,
            np.zeros(len(hmm.source.forms) + 1, np.float32),
            np.full(_LEVELS, len(hmm.target.forms)),
            np.float32(LIKENESS_PRIOR * self._spelling),
            np.float32(LIKENESS_BONUS * self._spelling),
        )
        present = self._order[np.diff(text.starts)[self._order] > 0]
        words = len(self._sources)
        partners = _Partners(
            np.empty(words + 1, np.int32), np.zeros(words, np.int32), np.empty((words, 2), np.float32)
        )
        _fill(table, text, present, (self._sources, self._targets), partners, grid)
