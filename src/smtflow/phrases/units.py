"""Aligned sentences or phrases as minimal translation units, in the order of their target words.

A unit is a connected set of links, or one word without a link. Reading a row takes a step for each source
word, and one for each target word without a link. A source word without one follows its left neighbour.
"""

from typing import NamedTuple

import numpy as np

from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of

NO_WORD = NO_UNIT = -1


class Steps(NamedTuple):
    offsets: np.ndarray
    """int64 [rows + 1]"""
    positions: np.ndarray
    """int32 [steps]: the source word that a step covers, counted in its row, or `NO_WORD`."""
    units: np.ndarray
    """int32 [steps]: the unit that a step begins, or `NO_UNIT` at a unit's later source words."""


def _first_targets(sources: np.ndarray, targets: np.ndarray, sizes: tuple[int, int]) -> list[np.ndarray]:
    """For the words of each side, the first target word of their unit; the target's size if there is none."""
    of_source, of_target = np.full(sizes[0], sizes[1]), np.arange(sizes[1])
    while True:
        np.minimum.at(of_source, sources, of_target[targets])
        reached = of_source[sources]
        if np.array_equal(reached, of_target[targets]):
            return [of_source, of_target]
        np.minimum.at(of_target, targets, reached)


def _step_order(source: Ragged, target: Ragged, first_targets: np.ndarray, alone: np.ndarray) -> np.ndarray:
    """The order of all source words followed by the target words `alone`."""
    rows, is_linked = source.row_of_each_value(), first_targets < len(target.values)
    leaders = np.maximum.accumulate(np.where(is_linked, np.arange(len(rows)), -1))
    # Each row has one rank more than target words: the first, for source words that follow no linked one.
    ranks = np.where(leaders >= source.offsets[rows], first_targets[leaders] + 1, target.offsets[rows]) + rows
    return np.argsort(np.concatenate((ranks, alone + 1 + target.row_of_each_value()[alone])), kind="stable")


def cut_into_units(source: Ragged, target: Ragged, links: Links) -> tuple[Steps, Ragged]:
    """The steps, and each unit's words: a source word's id doubled, then a target word's doubled plus 1."""
    sizes = sources, targets = len(source.values), len(target.values)
    linked_sources = np.repeat(source.offsets[:-1], links.lengths) + links.values[:, 0]
    linked_targets = np.repeat(target.offsets[:-1], links.lengths) + links.values[:, 1]
    of_source, of_target = _first_targets(linked_sources, linked_targets, sizes)
    alone = np.flatnonzero(np.bincount(linked_targets, minlength=targets) == 0)

    names = np.concatenate(
        (np.where(of_source < targets, of_source, targets + np.arange(sources)), of_target)
    )
    members = np.argsort(names, kind="stable")
    starts = np.flatnonzero(np.diff(names[members], prepend=-1))
    words = np.concatenate((2 * source.values, 2 * target.values + 1), dtype=np.int32)
    begun = np.full(len(names), NO_UNIT, np.int32)
    begun[members[starts]] = np.arange(len(starts))

    order = _step_order(source, target, of_source, alone)
    in_row = np.arange(sources) - np.repeat(source.offsets[:-1], source.lengths)
    steps = Steps(
        offsets_of(source.lengths + np.diff(np.searchsorted(alone, target.offsets))),
        np.concatenate((in_row, np.full(len(alone), NO_WORD)), dtype=np.int32)[order],
        np.concatenate((begun[:sources], begun[sources + alone]))[order],
    )
    return steps, Ragged(words[members], np.append(starts, len(names)))
