"""Lexical weights (Koehn, Och and Marcu 2003), under a pair's most frequent internal alignment.

    lex(e|f) = product over the words e of the mean of w(e|f) over their links, or w(e|NULL) if none
    w(e|f)   = links between f and e / links of f, where an unaligned word has one link to NULL

All of a word's links lie inside any phrase pair that holds it. So each token has one factor, whatever
the phrase, and the log weight of a span is the difference of two running sums.
"""

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import chunks
from smtflow.core.sequences import SequenceSetBuilder
from smtflow.phrases.linked_corpus import Side
from smtflow.phrases.occurrences import Occurrences

# Moses keeps this many decimals of w(e|f). The floor spares a huge corpus the zeros that this can give.
_DECIMALS = 7
_NONE = -1
_CHUNK_TOKENS = 1 << 16


def _rounded(probabilities: np.ndarray) -> np.ndarray:
    return np.maximum(probabilities.round(_DECIMALS), 10.0**-_DECIMALS)


def _link_counts(side: Side, start: int, end: int) -> np.ndarray:
    return np.diff(side.link_offsets[start : end + 1])


def _word_totals(side: Side) -> tuple[np.ndarray, np.ndarray]:
    """For each word: its links, with those to NULL, and those to NULL alone."""
    links, unaligned = np.zeros((2, side.words.max(initial=0) + 1), np.int64)
    for start, end in chunks(len(side.words), _CHUNK_TOKENS):
        words, link_counts = side.words[start:end], _link_counts(side, start, end)
        np.add.at(links, words, link_counts.astype(np.int64))
        np.add.at(unaligned, words[link_counts == 0], 1)
    return links + unaligned, unaligned


def _word_pairs(side: Side, given: Side) -> tuple[np.ndarray, np.ndarray]:
    """The number of each link's pair of words, and w(word | given word) by that number."""
    numbering, ids = SequenceSetBuilder(np.dtype(np.int32)), np.empty(len(side.partners), np.int32)
    for start, end in chunks(len(side.words), _CHUNK_TOKENS):
        links = slice(side.link_offsets[start], side.link_offsets[end])
        own = np.repeat(side.words[start:end], _link_counts(side, start, end))
        words = np.column_stack((own, given.words.take(side.partners[links]))).ravel()
        bounds = np.arange(0, len(words) + 1, 2)
        ids[links] = numbering.add(words, bounds[:-1], bounds[1:])
    given_words = numbering.rows().values[1::2]
    counts = np.zeros(len(given_words), np.int64)
    np.add.at(counts, ids, 1)
    return ids, _rounded(counts / _word_totals(given)[0][given_words])


def running_log_weights(side: Side, given: Side) -> np.ndarray:
    """float64 [tokens + 1]: the sum of the log factors of the tokens of `side` before each position."""
    word_pairs, probabilities = _word_pairs(side, given)
    unaligned = _word_totals(side)[1]
    given_null = _rounded(unaligned / max(unaligned.sum(), 1))
    weights = np.zeros(len(side.words) + 1)
    for start, end in chunks(len(side.words), _CHUNK_TOKENS):
        link_counts = _link_counts(side, start, end)
        linked = probabilities.take(word_pairs[side.link_offsets[start] : side.link_offsets[end]])
        sums = np.bincount(np.repeat(np.arange(end - start), link_counts), linked, end - start)
        factors = given_null.take(side.words[start:end])
        np.divide(sums, link_counts, out=factors, where=link_counts > 0)
        np.log(factors, out=weights[start + 1 : end + 1])
    return np.cumsum(weights, out=weights)


@inner
def _compare(target: Side, occurrences: Occurrences, one: int, other: int) -> int:
    """Order two occurrences of a pair by each target word's list of links: the sign of `one - other`."""
    start, other_start = occurrences.target_starts[one], occurrences.target_starts[other]
    shift = occurrences.source_starts[one] - occurrences.source_starts[other]
    for word in range(occurrences.target_ends[one] - start):
        first, other_first = target.link_offsets[start + word], target.link_offsets[other_start + word]
        size = target.link_offsets[start + word + 1] - first
        other_size = target.link_offsets[other_start + word + 1] - other_first
        for link in range(min(size, other_size)):
            gap = target.partners[first + link] - target.partners[other_first + link] - shift
            if gap != 0:
                return gap
        if size != other_size:
            return size - other_size
    return 0


@kernel
def _elect(
    target: Side,
    occurrences: Occurrences,
    pairs: np.ndarray,
    votes: np.ndarray,
    rivals: np.ndarray,
    winners: np.ndarray,
) -> None:
    """A pair's distinct alignments form a ring through `rivals`, each held by its first occurrence."""
    for row in range(len(pairs)):
        winner = winners[pairs[row]]
        if winner == _NONE:
            winners[pairs[row]], rivals[row], votes[row] = row, row, 1
            continue
        candidate = winner
        while _compare(target, occurrences, row, candidate) != 0:
            candidate = rivals[candidate]
            if candidate == winner:
                rivals[row], rivals[winner] = rivals[winner], row
                candidate = row
                break
        votes[candidate] += 1
        lead = votes[candidate] - votes[winner]
        if candidate != winner and (lead or _compare(target, occurrences, candidate, winner)) > 0:
            winners[pairs[row]] = candidate


def typical_occurrences(
    target: Side, occurrences: Occurrences, pairs: np.ndarray, distinct: int
) -> np.ndarray:
    """For each of the `distinct` pairs, the row of an occurrence with its most frequent alignment.

    Ties go to the last in the order of `_compare`, as in Moses, so the two directions may differ.
    """
    votes, rivals = np.zeros((2, len(pairs)), np.int32)
    winners = np.full(distinct, _NONE, np.int64)
    _elect(target, occurrences, pairs, votes, rivals, winners)
    return winners


@kernel
def _weigh(running: np.ndarray, occurrences: Occurrences, rows: np.ndarray, weights: np.ndarray) -> None:
    for pair in range(len(rows)):
        row = rows[pair]
        weights[pair] = running[occurrences.target_ends[row]] - running[occurrences.target_starts[row]]


def log_weights(running: np.ndarray, occurrences: Occurrences, rows: np.ndarray) -> np.ndarray:
    """float32: the log weight of the target span of each of those occurrences."""
    weights = np.empty(len(rows), np.float32)
    _weigh(running, occurrences, rows, weights)
    return weights
