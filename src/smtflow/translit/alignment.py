"""Monotone one-to-many alignment by EM (Knight and Graehl 1998).

Each source symbol yields a chunk of consecutive target symbols, with no crossing:

    p(target | source) = Σ over the ways to cut the target of Π_i p(chunk_i | source_i)

A unit is a source symbol with a chunk. Every alignment of a pair has as many units as the source has
symbols, so EM has no bias towards long chunks. A pair of n and m symbols has a grid [n, m + 1, longest + 1]
that names the unit of each source symbol, chunk start and chunk length.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.jit import inner, kernel
from smtflow.core.parallel import chunks, map_threads
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import SequenceSetBuilder
from smtflow.core.text import Bitext
from smtflow.settings.translit import ChunkSettings

MAX_SYMBOLS = 100
"""Longer words are left out of training, since a grid is quadratic."""

_BLOCK_PAIRS = 4000
_LEAST_COUNT = 1e-30
_SHAPE = (MAX_SYMBOLS + 1, MAX_SYMBOLS + 2)
_log = logging.getLogger(__name__)


class Grids(NamedTuple):
    """A block of pairs, whose grids follow one another in `units`."""

    units: np.ndarray
    source_lengths: np.ndarray
    target_lengths: np.ndarray
    shortest: int
    longest: int


@dataclass(frozen=True, eq=False)
class Alignment:
    symbols: np.ndarray
    """int32 [units]: the source symbol of each unit."""
    chunks: Ragged
    """The target symbols of each unit."""
    probabilities: np.ndarray
    """float64 [units]: p(chunk | symbol)."""
    best: Ragged
    """For each pair, the unit of each source symbol in its likeliest alignment."""
    log_likelihoods: np.ndarray
    """float64 [pairs]: log p(target | source), going into the last iteration."""
    perplexities: tuple[float, ...]
    """For each target symbol, going into each iteration."""


@inner
def _starts(grids: Grids, pair: int, row: int) -> tuple[int, int]:
    """The range of target positions that a whole alignment can have reached before source symbol `row`."""
    left, size = grids.source_lengths[pair] - row, grids.target_lengths[pair]
    first = max(row * grids.shortest, size - left * grids.longest)
    return first, min(row * grids.longest, size - left * grids.shortest) + 1


@kernel
def _expect(
    grids: Grids,
    probabilities: np.ndarray,
    rivals: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    likelihoods: np.ndarray,
) -> None:
    """Forward-backward. Each forward row is scaled to sum to 1, and keeps its scale in the last column."""
    forward, backward, base, width = sums[0], sums[1], 0, grids.longest + 1
    for pair in range(len(likelihoods)):
        rows, columns = grids.source_lengths[pair], grids.target_lengths[pair] + 1
        for row in range(rows + 1):
            for column in range(columns):
                forward[row, column] = backward[row, column] = 0.0
        forward[0, 0] = 1.0
        for row in range(rows):
            first, last = _starts(grids, pair, row)
            low, high = _starts(grids, pair, row + 1)
            scale = 0.0
            for start in range(first, last):
                cell = base + (row * columns + start) * width - start
                for end in range(max(low, start + grids.shortest), min(high, start + width)):
                    mass = forward[row, start] * probabilities[grids.units[cell + end]]
                    forward[row + 1, end] += mass
                    scale += mass
            for end in range(low, high):
                forward[row + 1, end] /= scale
            forward[row, -1] = scale
            likelihoods[pair] += np.log(scale)
        backward[rows, columns - 1] = 1 / (1 + np.exp(rivals[pair] - likelihoods[pair]))
        for row in range(rows - 1, -1, -1):
            first, last = _starts(grids, pair, row)
            for start in range(first, last):
                cell = base + (row * columns + start) * width - start
                for end in range(start + grids.shortest, min(columns, start + width)):
                    unit = grids.units[cell + end]
                    mass = probabilities[unit] * backward[row + 1, end] / forward[row, -1]
                    backward[row, start] += mass
                    counts[unit] += forward[row, start] * mass
        base += rows * columns * width


@kernel
def _viterbi(grids: Grids, scores: np.ndarray, rest: np.ndarray, ends: np.ndarray, best: np.ndarray) -> None:
    base, done, width = 0, 0, grids.longest + 1
    for pair in range(len(grids.source_lengths)):
        rows, columns = grids.source_lengths[pair], grids.target_lengths[pair] + 1
        rest[rows, columns - 1] = 0.0
        for row in range(rows - 1, -1, -1):
            first, last = _starts(grids, pair, row)
            low, high = _starts(grids, pair, row + 1)
            for start in range(first, last):
                cell = base + (row * columns + start) * width - start
                rest[row, start] = -np.inf
                for end in range(max(low, start + grids.shortest), min(high, start + width)):
                    score = scores[grids.units[cell + end]] + rest[row + 1, end]
                    # The margin settles ties, as of a doubled letter, the same way in every word.
                    if score > rest[row, start] + 1e-9:
                        rest[row, start], ends[row, start] = score, end
        start = 0
        for row in range(rows):
            end = ends[row, start]
            best[done + row] = grids.units[base + (row * columns + start) * width + end - start]
            start = end
        base, done = base + rows * columns * width, done + rows


def expect(grids: Grids, probabilities: np.ndarray, rivals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's expected count, and each pair's log p(target | source).

    A pair counts by its posterior against another explanation, whose log probability is in `rivals`.
    """
    counts, likelihoods = np.zeros(len(probabilities)), np.zeros(len(rivals))
    _expect(grids, probabilities, rivals, np.empty((2, *_SHAPE)), counts, likelihoods)
    return counts, likelihoods


def lengths_fit(sources: np.ndarray, targets: np.ndarray, shortest: int, longest: int) -> np.ndarray:
    """Whether chunks of `shortest` to `longest` symbols can align words of these lengths."""
    fits = (np.maximum(shortest * sources, 1) <= targets) & (targets <= longest * sources)
    return fits & (np.maximum(sources, targets) <= MAX_SYMBOLS)


def alignable(pairs: Bitext, shortest: int, longest: int) -> np.ndarray:
    """The numbers of the pairs whose lengths fit, with a warning about any others."""
    fits = lengths_fit(pairs.source.sentences.lengths, pairs.target.sentences.lengths, shortest, longest)
    rule = (
        f"1 to {MAX_SYMBOLS} symbols a side, and {shortest} to {longest} target symbols for each source one"
    )
    if not fits.any():
        raise InputError(f"no pair can be aligned. Give pairs with {rule}, or raise --max-chunk.")
    if not fits.all():
        _log.warning("left out %d of %d pairs: a pair needs %s (--max-chunk)", (~fits).sum(), len(fits), rule)
    return np.flatnonzero(fits)


def build_grids(
    pairs: Bitext, block_bounds: Iterable[tuple[int, int]], shortest: int, longest: int
) -> tuple[list[Grids], np.ndarray, Ragged]:
    """The blocks, then each unit's source symbol and chunk."""
    pieces, units = SequenceSetBuilder(np.dtype(np.int32)), SequenceSetBuilder(np.dtype(np.int32))
    blocks = []
    for bounds in block_bounds:
        source, target = pairs.source.sentences.slice(*bounds), pairs.target.sentences.slice(*bounds)
        columns = target.lengths + 1
        starts = span_positions(target.offsets[:-1], columns)[:, None]
        # Chunks are cut off at the word's end; the kernels never read those cells.
        ends = np.minimum(starts + np.arange(longest + 1), np.repeat(target.offsets[1:], columns)[:, None])
        chunk_ids = pieces.add(target.values, np.repeat(starts, longest + 1), ends.ravel())
        cells, owners = columns * (longest + 1), source.row_of_each_value()
        places = span_positions(offsets_of(cells)[owners], cells[owners])
        keys = np.column_stack((np.repeat(source.values, cells[owners]), chunk_ids[places])).ravel()
        firsts = np.arange(0, len(keys), 2)
        ids = units.add(keys, firsts, firsts + 2)
        blocks.append(Grids(ids, source.lengths, target.lengths, shortest, longest))
    symbols, unit_chunks = units.rows().values.reshape(-1, 2).T
    return blocks, symbols.copy(), pieces.rows().take(unit_chunks)


def conditional(symbols: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each unit's share of the counts of its source symbol."""
    return counts / np.bincount(symbols, counts)[symbols]


def align(pairs: Bitext, shortest: int, settings: ChunkSettings, threads: int | None = None) -> Alignment:
    """Align pairs that are all `alignable`, with chunks of at least `shortest` symbols."""
    bounds = chunks(len(pairs), _BLOCK_PAIRS)
    blocks, symbols, unit_chunks = build_grids(pairs, bounds, shortest, settings.max_chunk)
    probabilities = conditional(symbols, np.ones(len(symbols)))

    def expect_unrivalled(grids: Grids) -> tuple[np.ndarray, np.ndarray]:
        return expect(grids, probabilities, np.full(len(grids.source_lengths), -np.inf))

    def best_units(grids: Grids) -> np.ndarray:
        best = np.empty(grids.source_lengths.sum(), np.int32)
        _viterbi(grids, scores, np.empty(_SHAPE), np.empty(_SHAPE, np.int64), best)
        return best

    perplexities = []
    for iteration in range(1, settings.iterations + 1):
        totals, parts = np.full(len(symbols), _LEAST_COUNT), []
        for counts, likelihoods in map_threads(expect_unrivalled, blocks, threads):
            totals += counts
            parts.append(likelihoods)
        probabilities, likelihoods = conditional(symbols, totals), np.concatenate(parts)
        perplexities.append(float(np.exp(-likelihoods.sum() / len(pairs.target.sentences.values))))
        _log.info("iteration %d: perplexity %.3f", iteration, perplexities[-1])
    scores = np.log(probabilities)
    best = Ragged(
        np.concatenate(list(map_threads(best_units, blocks, threads))), pairs.source.sentences.offsets
    )
    return Alignment(symbols, unit_chunks, probabilities, best, likelihoods, tuple(perplexities))
