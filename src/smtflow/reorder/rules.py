"""Reordering by a user's rules over dependency trees and sequences of tokens.

An order here is int64 [tokens]: for each place in the whole text, the token that now stands there.
"""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.core.errors import InputError
from smtflow.core.ragged import Ragged, span_positions
from smtflow.reorder.order import Orders, Units, check_count, find_units
from smtflow.reorder.patterns import HeadRule, SequenceRule
from smtflow.reorder.rule_files import parse_rules

HEADS = "heads"
"""Stands for dependency heads among the factors that rules need."""


def _dependent_places(rules: tuple[HeadRule, ...], source: Annotated, heads: np.ndarray) -> np.ndarray:
    """Each token's place beside its head, by the first rule that matches the head; 0 if none does."""
    places, is_right = np.zeros(len(heads), np.int64), np.arange(len(heads)) > heads
    for rule in rules:
        own = np.where(is_right, rule.other_places[1], rule.other_places[0])
        for pattern, place in reversed(list(zip(rule.patterns, rule.places, strict=True))):
            own[pattern.matches(source)] = place
        places = np.where((places == 0) & (heads != NO_HEAD) & rule.head.matches(source)[heads], own, places)
    return places


def _tree_order(heads: list[int], places: list[int]) -> list[int]:
    """A subtree is rearranged within the positions that it holds, so one with gaps moves no other word."""
    order = list(range(len(heads)))
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads):
        dependents[head].append(word)
    downwards = list(dependents[NO_HEAD])
    for word in downwards:
        downwards.extend(dependents[word])
    held: dict[int, list[int]] = {}
    for head in reversed(downwards):
        parts = [(0, head, [head]), *((places[word], word, held.pop(word)) for word in dependents[head])]
        wanted = sorted(parts)
        positions = [position for *_, part in wanted for position in part]
        held[head] = sorted(positions)
        if wanted != sorted(parts, key=lambda part: part[1]):
            for position, word in zip(held[head], [order[old] for old in positions], strict=True):
                order[position] = word
    return order


def _by_heads(rules: tuple[HeadRule, ...], source: Annotated) -> np.ndarray:
    assert source.heads is not None
    sentences = source.words.sentences
    starts = np.repeat(sentences.offsets[:-1], sentences.lengths)
    places = _dependent_places(
        rules, source, np.where(source.heads == NO_HEAD, NO_HEAD, starts + source.heads)
    )
    # Dependents that no rule moves keep their sides.
    places = np.where(places, places, np.sign(np.arange(len(starts)) - starts - source.heads))
    for start, end in pairwise(sentences.offsets.tolist()):
        starts[start:end] += np.array(
            _tree_order(source.heads[start:end].tolist(), places[start:end].tolist()), int
        )
    return starts


def _by_sequence(rule: SequenceRule, source: Annotated, order: np.ndarray) -> np.ndarray:
    """Matches are found as by a greedy regular expression, but from the last pattern back, in linear time."""
    sentence_ends = source.words.sentences.offsets[1:]
    # After each sentence stands a gap that no pattern matches.
    order = np.insert(order, sentence_ends, -1)
    spots, ends = np.arange(len(order)), []
    rest_fits = np.ones(len(order), bool)
    for pattern in reversed(rule.patterns):
        matched = np.append(pattern.matches(source), False)[order]
        run_ends = np.minimum.accumulate(np.where(matched, len(spots), spots)[::-1])[::-1]
        furthest = run_ends if pattern.repeats else spots + matched
        ends.append(np.maximum.accumulate(np.where(rest_fits, spots, -1))[furthest])
        rest_fits = ends[-1] >= spots + (not pattern.optional)
    steps = [np.flatnonzero(rest_fits)]
    for end in reversed(ends):
        steps.append(end[steps[-1]])
    taken, free = [], 0
    for match, (start, end) in enumerate(zip(steps[0].tolist(), steps[-1].tolist(), strict=True)):
        if free <= start < end:
            taken.append(match)
            free = end
    bounds = np.stack(steps, axis=1)[taken]
    starts, lengths = bounds[:, list(rule.order)].ravel(), np.diff(bounds)[:, list(rule.order)].ravel()
    order[span_positions(bounds[:, 0], bounds[:, -1] - bounds[:, 0])] = order[span_positions(starts, lengths)]
    return order[order >= 0]


def _within_blocks(order: np.ndarray, units: Units) -> np.ndarray:
    """The same order between walls, with each unit where its first token went."""
    new_places = np.empty_like(order)
    new_places[order] = np.arange(len(order))
    opens = np.append(units.walls, False) | np.append(False, units.walls)
    opens[units.offsets] = True
    moved = np.lexsort((new_places[units.tokens[:-1]], np.cumsum(opens[:-1])))
    return span_positions(units.tokens[moved], np.diff(units.tokens)[moved])


@dataclass(frozen=True, eq=False)
class OrderRules:
    heads: tuple[HeadRule, ...]
    sequences: tuple[SequenceRule, ...]

    @property
    def needs(self) -> frozenset[str]:
        """The factors that a source must have, with `HEADS` among them if it must be parsed."""
        patterns = [pattern for rule in self.heads for pattern in (rule.head, *rule.patterns)]
        patterns += [pattern for rule in self.sequences for pattern in rule.patterns]
        names = {condition.name for pattern in patterns for condition in pattern.conditions}
        return frozenset(names - {"word", "side"} | ({HEADS} if self.heads or "side" in names else set()))

    def orders(
        self,
        source: Annotated,
        k: int = 1,
        blocks: tuple[np.ndarray, np.ndarray] | None = None,
        threads: int | None = None,
    ) -> Orders:
        """Rules give one order of each sentence, whatever `k` is. They run on one thread."""
        check_count(k)
        sentences = source.words.sentences
        units, order = find_units(sentences, blocks), np.arange(len(sentences.values))
        if len(order):
            if missing := self.needs - {*source.factors, *(() if source.heads is None else (HEADS,))}:
                names = ", ".join(sorted(missing))
                raise InputError(
                    f"the rules need what this text lacks: {names}. Give text annotated with that."
                )
            order = _by_heads(self.heads, source) if self.heads else order
            for rule in self.sequences:
                order = _by_sequence(rule, source, order)
        positions = _within_blocks(order, units) - np.repeat(sentences.offsets[:-1], sentences.lengths)
        rows = Ragged(positions.astype(np.int32), sentences.offsets)
        return Orders(rows, np.arange(len(source) + 1), np.zeros(len(source)))


def read_rules(path: str | Path) -> OrderRules:
    rules = parse_rules(path)
    return OrderRules(
        tuple(rule for rule in rules if isinstance(rule, HeadRule)),
        tuple(rule for rule in rules if isinstance(rule, SequenceRule)),
    )
