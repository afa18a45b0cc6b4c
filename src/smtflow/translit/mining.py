"""Transliterations mined from word links with no labels, after Sajjad, Fraser and Schmid (2012).

A pair of linked words is either a transliteration, or two words that are spelt independently:

    p(a, b) = p(a) · (share · p_chunks(b | a) + (1 - share) · p_letters(b))

`p_chunks` is the model of `alignment.py` and `p_letters` a letter bigram model. p(a) cancels in a pair's
posterior. EM learns the share and `p_chunks`, each pair counting by its posterior.

With few pairs or many symbols, `p_chunks` could learn every pair by heart. So the pairs are dealt into
folds, and each fold is judged by the counts of the others, discounted towards chunks of random letters.
"""

import logging
import zlib
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from smtflow.align.link_checks import check_links
from smtflow.core.links import Links
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.translit import MiningSettings
from smtflow.translit.alignment import build_grids, expect, lengths_fit
from smtflow.translit.linked_words import linked_words

_FOLDS = 5
_STEM_LETTERS = 3
_MAX_LETTERS = 30
_DISCOUNT = 1.0
_PRIOR_COUNT = 2.0
# Were the share free to reach 1, a pair would need no evidence of its own.
_MAX_SHARE = 0.5
_log = logging.getLogger(__name__)


def _letters(words: Sequence[str]) -> Text:
    return Text.from_lines(" ".join(word.lower()) for word in words)


def _random_chunks(words: Bitext, chunks: Ragged, longest: int) -> np.ndarray:
    """Each chunk's probability if its length is Poisson and its letters are independent."""
    letters = words.target.sentences.values
    rate = len(letters) / len(words.source.sentences.values)
    lengths = np.cumprod([1.0, *(rate / np.arange(1, longest + 1))])
    log_letters = np.log(np.bincount(letters)[chunks.values] / len(letters))
    spellings = np.exp(np.bincount(chunks.row_of_each_value(), log_letters, len(chunks)))
    return spellings * lengths[chunks.lengths] / lengths.sum()


def _smoothed(symbols: np.ndarray, counts: np.ndarray, base: np.ndarray) -> np.ndarray:
    """p(chunk | symbol) by absolute discounting, so that two pairs gain nothing by sharing a unit."""
    kept = np.maximum(counts - _DISCOUNT, 0)
    totals = np.bincount(symbols, counts) + _PRIOR_COUNT
    return kept / totals[symbols] + base * (1 - np.bincount(symbols, kept) / totals)[symbols]


def _fit_mixture(
    words: Bitext, fold_offsets: np.ndarray, settings: MiningSettings, threads: int | None
) -> np.ndarray:
    """Each pair's posterior of being a transliteration."""
    bounds = list(pairwise(fold_offsets.tolist()))
    folds, symbols, chunks = build_grids(words, bounds, 0, settings.max_chunk)
    base = _random_chunks(words, chunks, settings.max_chunk)
    letter_model = train_lm(words.target, LanguageModelSettings(order=2), threads, warn=False)
    independent = letter_model.score(words.target, threads)
    counts, totals = np.zeros((len(folds), len(symbols))), np.zeros(len(symbols))
    rivals = np.full(len(words), -np.inf)

    def judge(fold: int) -> np.ndarray:
        probabilities = _smoothed(symbols, totals - counts[fold], base)
        counts[fold], likelihoods = expect(folds[fold], probabilities, rivals[slice(*bounds[fold])])
        return likelihoods

    share = _MAX_SHARE
    for _ in with_progress(range(settings.iterations), settings.iterations, "mining"):
        likelihoods = np.concatenate(list(map_threads(judge, range(len(folds)), threads)))
        counts.sum(axis=0, out=totals)
        rivals[:] = independent + np.log((1 - share) / share)
        posteriors = np.exp(likelihoods - np.logaddexp(likelihoods, rivals))
        share = min((posteriors.sum() + 1) / (len(words) + 2), _MAX_SHARE)
    return posteriors


def _are_transliterations(
    pairs: Sequence[tuple[str, str]], settings: MiningSettings, threads: int | None
) -> np.ndarray:
    words = Bitext(_letters([pair[0] for pair in pairs]), _letters([pair[1] for pair in pairs]))
    # A symbol of the larger alphabet says more, so it is the one that yields chunks.
    if len(words.source.vocab) < len(words.target.vocab):
        words = words.swapped()
    found = np.zeros(len(pairs), np.bool_)
    lengths = words.source.sentences.lengths, words.target.sentences.lengths
    rows = np.flatnonzero(lengths_fit(*lengths, 0, settings.max_chunk))
    if len(rows):
        # The forms of one word share a fold, or they would vouch for each other.
        stems = (line.split()[:_STEM_LETTERS] for line in words.target.take(rows).lines())
        folds = np.array([zlib.crc32("".join(stem).encode()) % _FOLDS for stem in stems])
        rows = rows[np.argsort(folds, kind="stable")]
        words = Bitext(words.source.take(rows), words.target.take(rows).compact())
        fold_offsets = np.unique(offsets_of(np.bincount(folds)))
        found[rows] = _fit_mixture(words, fold_offsets, settings, threads) >= settings.min_posterior
    return found


def mine_pairs(
    bitext: Bitext, links: Links, settings: MiningSettings = MiningSettings(), threads: int | None = None
) -> list[tuple[str, str]]:
    """Distinct (source word, target word) pairs as the corpus spells them, most firmly linked first.

    The list may be empty. Otherwise `train_joint` can use all of it, given the same `max_chunk`.
    """
    check_links(bitext, links)
    pairs = linked_words(bitext, links, settings.max_sentences)
    sources, targets = (np.array([len(pair[side]) for pair in pairs], np.int64) for side in (0, 1))
    usable = lengths_fit(sources, targets, 0, settings.max_chunk)
    usable &= np.maximum(sources, targets) <= _MAX_LETTERS
    candidates = list(compress(pairs, usable))[: settings.max_candidates]
    mined = list(compress(candidates, _are_transliterations(candidates, settings, threads)))
    _log.info("%d of %d pairs of linked words are transliterations", len(mined), len(candidates))
    return mined
