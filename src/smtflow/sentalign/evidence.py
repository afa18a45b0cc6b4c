"""How much likelier the words of a bead are as a translation than by chance: Model 1 against unigrams.

With c a stem's count in its document and N the tokens of the given side, a pair of stems expects

    links(e, f) = min(p(f | e) c(e), p(e | f) c(f))

and a word f, given a run of sentences with n tokens, has the likelihood ratio

    1 - Σ_e links(e, f) / c(f)  +  Σ_{e in the run} links(e, f) N / (c(e) c(f) n)

So a rare word gains most from a match, and a word that is usually matched loses most without one.
The logarithms add over the sentences of the other side, so each is scored once against each run.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtflow.core.jit import inner, kernel
from smtflow.core.ragged import offsets_of
from smtflow.sentalign.band import Band
from smtflow.sentalign.grouping import group_by
from smtflow.sentalign.word_pairs import Candidates
from smtflow.sentalign.words import Stems

LONGEST_RUN = 4
"""`_score_runs` is unrolled for this many sentences."""
_MOST_MATCHED = 0.9
# Added to n, so that one match cannot make a very short sentence certain.
_EXTRA_TOKENS = 5.0
_TOKENS_PER_LOGARITHM = 24


class Matches(NamedTuple):
    """The distinct pairs of a document's stems, and the links that each expects."""

    sources: np.ndarray
    targets: np.ndarray
    links: np.ndarray


class Direction(NamedTuple):
    """What it takes to score the words of one side, given the other."""

    given: np.ndarray
    given_offsets: np.ndarray
    partners: np.ndarray
    """For each given stem, from `partner_offsets`: the stems that it matches."""
    partner_offsets: np.ndarray
    gains: np.ndarray
    """float32, beside `partners`: links N / (c(e) c(f))."""
    words: np.ndarray
    """The scored side, without the words that match nothing."""
    offsets: np.ndarray
    unmatched: np.ndarray
    """float32 [stems]: the ratio of a word with no match."""


def find_matches(source: Stems, target: Stems, candidates: Sequence[Candidates]) -> Matches:
    """A pair proposed twice keeps its higher figure. No stem expects more links than it has tokens."""
    sources, targets, probabilities = map(np.concatenate, zip(*candidates, strict=True))
    source_counts, target_counts = source.counts, target.counts
    proposed = np.minimum(
        probabilities[:, 0] * source_counts[sources], probabilities[:, 1] * target_counts[targets]
    )
    keys, pair = np.unique(sources.astype(np.int64) * len(target_counts) + targets, return_inverse=True)
    links = np.zeros(len(keys))
    np.maximum.at(links, pair, proposed)
    sources, targets = np.divmod(keys, len(target_counts))
    shares = [
        np.bincount(stems, links)[stems] / counts[stems]
        for stems, counts in ((sources, source_counts), (targets, target_counts))
    ]
    return Matches(sources, targets, links / np.maximum(np.maximum(*shares) / _MOST_MATCHED, 1))


def _direction(given: Stems, scored: Stems, matches: Matches) -> Direction:
    given_stems, stems, links = matches
    counts, tokens = scored.counts, scored.sentences
    gains = links * len(given.sentences.values) / (given.counts[given_stems] * counts[stems])
    matched = np.bincount(stems, links, len(counts)) / counts
    rows, kept = group_by(given_stems, len(given.words)), np.flatnonzero(matched[tokens.values])
    return Direction(
        given.sentences.values,
        given.sentences.offsets,
        stems[rows.values].astype(np.int32),
        rows.offsets,
        gains[rows.values].astype(np.float32),
        tokens.values[kept],
        np.searchsorted(kept, tokens.offsets),
        (1 - matched).astype(np.float32),
    )


def directions(source: Stems, target: Stems, matches: Matches) -> tuple[Direction, Direction]:
    mirrored = Matches(matches.targets, matches.sources, matches.links)
    return _direction(source, target, matches), _direction(target, source, mirrored)


@inner
def _spread(direction: Direction, sentence: int, gains: np.ndarray, keep: int) -> None:
    """Add a given sentence's gains to its column of `gains`, or with `keep` 0, clear them."""
    slot = sentence % LONGEST_RUN
    for token in range(direction.given_offsets[sentence], direction.given_offsets[sentence + 1]):
        stem = direction.given[token]
        for entry in range(direction.partner_offsets[stem], direction.partner_offsets[stem + 1]):
            partner = direction.partners[entry]
            gains[partner, slot] = keep * (gains[partner, slot] + direction.gains[entry])


@inner
def _per_token(offsets: np.ndarray, end: int, size: int) -> float:
    return 1 / (offsets[end] - offsets[max(end - size, 0)] + _EXTRA_TOKENS)


@kernel
def _score_runs(
    direction: Direction, windows: Band, first: int, gains: np.ndarray, totals: np.ndarray
) -> None:
    offsets, spread = direction.given_offsets, max(first - LONGEST_RUN, 0)
    oldest = spread
    for window in range(len(windows.starts)):
        end = first + window
        while spread < end:
            if spread - LONGEST_RUN >= oldest:
                _spread(direction, spread - LONGEST_RUN, gains, 0)
            _spread(direction, spread, gains, 1)
            spread += 1
        share1, share2 = _per_token(offsets, end, 1), _per_token(offsets, end, 2)
        share3, share4 = _per_token(offsets, end, 3), _per_token(offsets, end, 4)
        place = windows.offsets[window]
        for sentence in range(windows.starts[window], windows.ends[window] - 1):
            place += 1
            for size in range(LONGEST_RUN):
                totals[place, size] = totals[place - 1, size]
            stop = direction.offsets[sentence + 1]
            # Products spare logarithms, and short ones cannot overflow.
            for start in range(direction.offsets[sentence], stop, _TOKENS_PER_LOGARITHM):
                ratio1 = ratio2 = ratio3 = ratio4 = 1.0
                for token in range(start, min(start + _TOKENS_PER_LOGARITHM, stop)):
                    word = np.uint32(direction.words[np.uint64(token)])
                    unmatched, gain = direction.unmatched[word], gains[word, (end - 1) & 3]
                    ratio1 *= unmatched + gain * share1
                    gain += gains[word, (end - 2) & 3]
                    ratio2 *= unmatched + gain * share2
                    gain += gains[word, (end - 3) & 3]
                    ratio3 *= unmatched + gain * share3
                    gain += gains[word, end & 3]
                    ratio4 *= unmatched + gain * share4
                totals[place, 0] += math.log(ratio1)
                totals[place, 1] += math.log(ratio2)
                totals[place, 2] += math.log(ratio3)
                totals[place, 3] += math.log(ratio4)


class RunScores(NamedTuple):
    """Log ratios for the runs of given sentences that end at `first` and after, each in its own window."""

    first: int
    places: np.ndarray
    """For each end: add a number of scored sentences to get a row of `totals`."""
    totals: np.ndarray
    """float64 [places, run length - 1]: running sums over the scored sentences."""


def score_runs(direction: Direction, first: int, starts: np.ndarray, ends: np.ndarray) -> RunScores:
    """For beads that end after `first + i` given sentences, and `starts[i]` up to `ends[i]` others."""
    starts = np.maximum(starts - LONGEST_RUN, 0)
    windows = Band(starts, ends, offsets_of(ends - starts))
    gains = np.zeros((len(direction.unmatched), LONGEST_RUN), np.float32)
    totals = np.zeros((windows.offsets[-1], LONGEST_RUN))
    _score_runs(direction, windows, first, gains, totals)
    return RunScores(first, windows.offsets[:-1] - starts, totals)


@inner
def log_ratio(scores: RunScores, given_end: int, given_size: int, end: int, size: int) -> float:
    place = scores.places[given_end - scores.first] + end
    return scores.totals[place, given_size - 1] - scores.totals[place - size, given_size - 1]
