"""What a target word may have to agree with, as a code in each of a fixed row of slots.

A place is a token's index in its whole text plus 1. Place 0 is no word, and has the code 0.
"""

from itertools import product
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.core.links import Links
from smtflow.core.ragged import offsets_of, span_positions
from smtflow.core.vocab import Vocab
from smtflow.rerank.grammar.forms import Forms, factor_codes, paired

_DEPENDENTS = 4
_FUNCTION_WORDS = 6


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.insert(values, 0, 0, axis=0)[places]


def _numbered(codes: np.ndarray, slot: int) -> np.ndarray:
    return paired(codes, np.array([slot * 1_000_003], np.uint32))


class _Finder:
    """For each token, the place of another in its sentence."""

    def __init__(self, offsets: np.ndarray) -> None:
        self._starts, self._ends = (np.repeat(each, np.diff(offsets)) for each in (offsets[:-1], offsets[1:]))
        self._places = np.arange(1, offsets[-1] + 1)

    def _inside(self, places: np.ndarray) -> np.ndarray:
        return places * ((self._starts < places) & (places <= self._ends))

    def at(self, distance: int) -> np.ndarray:
        return self._inside(self._places + distance)

    def nearest(self, is_wanted: np.ndarray, rank: int) -> np.ndarray:
        """The first wanted token to the right has rank 1, and to the left -1."""
        wanted = np.concatenate(([0], self._places[is_wanted], [0]))
        passed = np.cumsum(is_wanted) + (0 if rank > 0 else 1 - is_wanted)
        return self._inside(wanted.take(passed + rank, mode="clip"))


def _source_slots(forms: Forms) -> list[np.ndarray]:
    find, is_function = _Finder(forms.offsets), forms.is_common
    near = {distance: _at(forms.words, find.at(distance)) for distance in range(-3, 4)}
    function = [_at(forms.words, find.nearest(is_function, rank)) for rank in (-1, -2, 1, 2)]
    ordered = [
        *near.values(),
        *function,
        paired(near[-2], near[-1]),
        paired(function[0], function[1]),
        paired(function[0], forms.short_endings),
        forms.short_endings,
        forms.tags,
        _at(forms.words, find.nearest(forms.is_punctuation, 1)),
    ]
    # These share one slot's number, since a subject or an auxiliary counts at whatever distance.
    before = [_at(forms.words, find.nearest(is_function, -1 - rank)) for rank in range(_FUNCTION_WORDS)]
    return [
        _numbered(np.insert(codes, 0, 0), slot)
        for slot, codes in (*enumerate(ordered, 100), *product([99], before))
    ]


def _target_slots(forms: Forms) -> list[np.ndarray]:
    find, is_stop = _Finder(forms.offsets), forms.is_punctuation
    is_function = forms.is_common & ~is_stop
    is_last = ~is_stop & (_at(is_stop, find.at(1)) | (find.at(1) == 0))
    adjacent = [find.at(-1), find.at(1)]
    distant = [find.at(distance) for distance in (-4, -3, -2, 2, 3)]
    distant += [find.nearest(is_function, rank) for rank in (-2, -1, 1)]
    distant += [find.nearest(is_last, rank) for rank in (-1, 1)]
    tagged = [*adjacent, *distant] if forms.tags.any() else []
    return [
        *(_at(codes, places) for codes in (forms.words, forms.short_endings) for places in adjacent),
        *(_at(forms.endings, places) for places in (*adjacent, *distant)),
        *(_at(forms.tags, places) for places in tagged),
    ]


class _Pairing(NamedTuple):
    """How the targets' tokens are linked. Several targets may share a source."""

    origins: np.ndarray
    """For each target token, the place of its last linked word, a content word if there is one. A token
    with no link, as a suffix or a postposition often is, takes that of the token before it."""
    is_linked: np.ndarray
    translations: np.ndarray
    """For each target and each word of its source, the place of the last token linked to it."""
    shifts: np.ndarray
    """For each target token, what turns a source place into a place in `translations`."""

    @classmethod
    def of(cls, source: Forms, target: Forms, links: Links, owners: np.ndarray) -> Self:
        rows, starts = links.row_of_each_value(), offsets_of(np.diff(source.offsets)[owners])
        words, tokens = (
            source.offsets[owners[rows]] + links.values[:, 0],
            target.offsets[rows] + links.values[:, 1],
        )
        translations, ranks = np.zeros(starts[-1], np.int64), np.zeros(len(target.words), np.int64)
        np.maximum.at(translations, starts[rows] + links.values[:, 0], tokens + 1)
        size = len(source.words) + 1
        np.maximum.at(ranks, tokens, words + 1 + size * ~source.is_common[words])
        origins, is_linked = ranks % size, ranks > 0
        return cls(
            np.where(is_linked, origins, _at(origins, _Finder(target.offsets).nearest(is_linked, -1))),
            is_linked,
            translations,
            np.repeat(starts[:-1] - source.offsets[owners], np.diff(target.offsets)),
        )


def _relatives(source: Annotated) -> np.ndarray:
    """[tokens, 1 + `_DEPENDENTS`]: the places of each word's head and of its first dependents."""
    sentences = source.words.sentences
    relatives = np.zeros((len(sentences.values), 1 + _DEPENDENTS), np.int64)
    if source.heads is not None:
        dependents = np.flatnonzero(source.heads != NO_HEAD)
        heads = (np.repeat(sentences.offsets[:-1], sentences.lengths) + source.heads)[dependents]
        relatives[dependents, 0] = heads + 1
        order, counts = np.argsort(heads, kind="stable"), np.bincount(heads)
        ranks = span_positions(np.ones_like(counts), counts)
        kept = order[ranks <= _DEPENDENTS]
        relatives[heads[kept], ranks[ranks <= _DEPENDENTS]] = dependents[kept] + 1
    return relatives


def _head_slots(source: Annotated, forms: tuple[Forms, Forms], pairing: _Pairing) -> list[np.ndarray]:
    """Each relative's source word, and the ending and tags of its translation, all by relation."""
    relations, slots = factor_codes(source, ["relation"]), []
    for column, places in enumerate(_at(_relatives(source), pairing.origins).T):
        relation = _at(relations, places if column else pairing.origins) * (places > 0)
        translated = _at(pairing.translations, (places + pairing.shifts) * (places > 0))
        seen = _at(forms[0].words, places), _at(forms[1].endings, translated), _at(forms[1].tags, translated)
        # Dependents share their slots' numbers: a subject is one, whatever stands before it.
        slots += [_numbered(paired(relation, codes), 3 * bool(column) + n) for n, codes in enumerate(seen)]
    return slots


class Contexts(NamedTuple):
    source: np.ndarray
    """uint32 [source places, slots]"""
    origins: np.ndarray
    """[target tokens]: each one's row of `source`."""
    target: np.ndarray
    """uint32 [target tokens, slots]"""
    translated: np.ndarray
    """uint32 [target tokens]: the source word that each is linked to, or 0."""


def contexts_of(
    texts: tuple[Annotated, Annotated],
    common: tuple[Vocab, Vocab],
    links: Links,
    owners: np.ndarray,
    reads_heads: bool,
) -> Contexts:
    """The pairs are source, then target. Target `t` translates source `owners[t]`."""
    source, target = map(Forms.of, texts, common)
    pairing = _Pairing.of(source, target, links, owners)
    by_heads = _head_slots(texts[0], (source, target), pairing) if reads_heads else []
    by_target = [pairing.is_linked.astype(np.uint32), *_target_slots(target)]
    return Contexts(
        np.column_stack(_source_slots(source)),
        pairing.origins,
        np.column_stack([_numbered(codes, slot) for slot, codes in enumerate(by_target, 200)] + by_heads),
        _at(source.words, pairing.origins) * pairing.is_linked,
    )
