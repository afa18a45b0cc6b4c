"""Lexical weights (Koehn, Och and Marcu 2003), under a pair's most frequent internal alignment.

    lex(e|f) = product over the words e of the mean of w(e|f) over their links, or w(e|NULL) if none
    w(e|f)   = links between f and e / links of f, where an unaligned word has one link to NULL

All of a word's links lie inside any phrase pair that holds it. So each token has one factor, whatever
the phrase, and the log weight of a span is the difference of two running sums.
"""

import numpy as np

from smtflow.core.jit import inner, lean_kernel
from smtflow.core.sequences import SequenceSet
from smtflow.phrases.linked_corpus import OWN, PARTNER, Side
from smtflow.phrases.occurrences import Occurrences

# Moses keeps this many decimals of w(e|f). The floor spares a huge corpus the zeros that this can give.
_DECIMALS = 7
_NONE = -1


def _rounded(probabilities: np.ndarray) -> np.ndarray:
    return np.maximum(probabilities.round(_DECIMALS), 10.0**-_DECIMALS)


def running_log_weights(side: Side, given: Side) -> np.ndarray:
    """float64 [tokens + 1]: the sum of the log factors of the tokens of `side` before each position."""
    linked_words = np.column_stack((side.words[side.links[:, OWN]], given.words[side.links[:, PARTNER]]))
    bounds = np.arange(0, linked_words.size + 1, 2)
    word_pairs = SequenceSet.from_spans(linked_words.ravel(), bounds[:-1], bounds[1:])[1]
    totals = np.bincount(given.words, np.maximum(np.diff(given.link_offsets), 1))
    probabilities = _rounded(np.bincount(word_pairs)[word_pairs] / totals[linked_words[:, PARTNER]])

    link_counts = np.diff(side.link_offsets)
    factors = np.bincount(side.links[:, OWN], probabilities, len(side.words)) / np.maximum(link_counts, 1)
    unaligned = side.words[link_counts == 0]
    factors[link_counts == 0] = _rounded(np.bincount(unaligned)[unaligned] / len(unaligned))
    return np.concatenate(([0.0], np.cumsum(np.log(factors))))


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
            gap = target.links[first + link, PARTNER] - target.links[other_first + link, PARTNER] - shift
            if gap != 0:
                return gap
        if size != other_size:
            return size - other_size
    return 0


@lean_kernel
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


def typical_occurrences(target: Side, occurrences: Occurrences, pairs: np.ndarray) -> Occurrences:
    """For each pair, an occurrence with its most frequent alignment.

    Ties go to the last in the order of `_compare`, as in Moses, so the two directions may differ.
    """
    votes, rivals = np.zeros((2, len(pairs)), np.int64)
    winners = np.full(pairs.max(initial=-1) + 1, _NONE, np.int64)
    _elect(target, occurrences, pairs, votes, rivals, winners)
    return occurrences.take(winners)
