"""A user's annotation, found for our sentences by their letters.

All the given sentences are one run of letters, without spaces, case or the tokeniser's marks. A line of ours
is found where its letters run from one break to another; a break is the edge of a given sentence, or follows
punctuation. So neither side's tokens nor its sentences need be the other's.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from smtflow.align.word_forms import folded
from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.core.parallel import chunks
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.factors.files import MISSING, concatenate, read_annotated
from smtflow.settings.align import AlignSettings
from smtflow.text.marks import ESCAPE, RESERVED

_MARKS = re.compile(f"{ESCAPE}[0-2]|[{RESERVED}]")
_BLOCK_SENTENCES = 20_000
# Breaks are sorted by their first 8 bytes, and those that a search meets by this many.
_SORTED_BYTES = 256
_MOST_TRIES = 100


class _Letters(NamedTuple):
    run: bytearray
    tokens: np.ndarray
    """[tokens + 1]: where each token starts in it."""
    sentences: np.ndarray

    @classmethod
    def of(cls, text: Text) -> Self:
        words = [_MARKS.sub("", word).encode() for word in folded(text.vocab.words, AlignSettings())]
        spelt = Ragged(np.frombuffer(b"".join(words), np.uint8), offsets_of(list(map(len, words))))
        run = bytearray()
        for start, end in chunks(len(text), _BLOCK_SENTENCES):
            run += spelt.take(text.sentences.slice(start, end).values).values.data
        tokens = offsets_of(spelt.lengths[text.sentences.values])
        return cls(run, tokens, tokens[text.sentences.offsets])

    def spans(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.frombuffer(self.run, np.uint8), self.sentences[:-1], self.sentences[1:]


@dataclass(eq=False)
class _Breaks:
    run: bytearray
    is_break: np.ndarray
    """For each byte, and the end."""
    _sorted: dict[tuple[int, int], list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        places = np.flatnonzero(self.is_break)
        windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(self.run + bytes(8), np.uint8), 8)
        keys = windows[places].view(">u8").ravel().astype(np.uint64)
        order = np.argsort(keys, kind="stable")
        self._keys, self._places = keys[order], places[order]

    def _ahead(self, place: int) -> bytearray:
        return self.run[place : place + _SORTED_BYTES]

    def find(self, letters: bytearray) -> int:
        low, high = (np.uint64(int.from_bytes(letters[:8].ljust(8, pad))) for pad in (b"\0", b"\xff"))
        bounds = int(self._keys.searchsorted(low)), int(self._keys.searchsorted(high, side="right"))
        if bounds not in self._sorted:
            self._sorted[bounds] = sorted(self._places[slice(*bounds)].tolist(), key=self._ahead)
        places, opening = self._sorted[bounds], letters[:_SORTED_BYTES]
        first = bisect_left(places, opening, key=self._ahead)
        for place in places[first : first + _MOST_TRIES]:
            if not self.run.startswith(opening, place):
                break
            if self.run.startswith(letters, place) and self.is_break[place + len(letters)]:
                return place
        return ABSENT


@dataclass(frozen=True, eq=False)
class Given:
    text: Annotated

    @classmethod
    def read(cls, paths: Iterable[str | Path]) -> Self:
        return cls(concatenate([read_annotated(path) for path in paths]))

    @cached_property
    def _letters(self) -> _Letters:
        return _Letters.of(self.text.words)

    @cached_property
    def _sentences(self) -> tuple[SequenceSet, np.ndarray]:
        """The distinct ones, and where each first starts; then `ABSENT`."""
        distinct, ids = SequenceSet.from_spans(*self._letters.spans())
        return distinct, np.append(self._letters.sentences[np.unique(ids, return_index=True)[1]], ABSENT)

    @cached_property
    def _breaks(self) -> _Breaks:
        words, letters = self.text.words, self._letters
        closes = np.array([not word[-1].isalnum() for word in words.vocab.words], np.bool_)
        is_break = np.zeros(len(letters.run) + 1, np.bool_)
        is_break[letters.sentences] = is_break[letters.tokens[1:][closes[words.sentences.values]]] = True
        return _Breaks(letters.run, is_break)

    def _starts(self, ours: _Letters) -> np.ndarray:
        """Where each of our lines starts in the given letters, or `ABSENT`."""
        distinct, places = self._sentences
        starts, is_filled = places[distinct.find(*ours.spans())], np.diff(ours.sentences) > 0
        for line in np.flatnonzero((starts == ABSENT) & is_filled).tolist():
            starts[line] = self._breaks.find(ours.run[ours.sentences[line] : ours.sentences[line + 1]])
        return np.where(is_filled, starts, ABSENT)

    def covered(self, words: Text) -> int:
        """How many of these lines are annotated here. An empty one is not."""
        return int(np.count_nonzero(self._starts(_Letters.of(words)) != ABSENT))

    def _heads(self, tokens: np.ndarray) -> np.ndarray:
        """Both count through the whole text."""
        if self.text.heads is None:
            return np.full(len(tokens), NO_HEAD)
        offsets, heads = self.text.words.sentences.offsets, self.text.heads[tokens]
        return np.where(heads == NO_HEAD, NO_HEAD, offsets[offsets.searchsorted(tokens, "right") - 1] + heads)

    def _depths(self, tokens: np.ndarray) -> np.ndarray:
        depths, climbing = np.zeros(len(tokens), np.int64), np.arange(len(tokens))
        while len(climbing):
            tokens = self._heads(tokens)
            climbing, tokens = climbing[tokens != NO_HEAD], tokens[tokens != NO_HEAD]
            depths[climbing] += 1
        return depths

    def _tokens_at(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Of several given tokens, the one nearest the root, so that no cycle arises; then the longest."""
        edges = self._letters.tokens
        chosen = edges.searchsorted(starts, "right") - 1
        several = np.flatnonzero(edges[chosen + 1] < ends)
        counts = edges.searchsorted(ends[several]) - chosen[several]
        rivals, owners = span_positions(chosen[several], counts), np.repeat(several, counts)
        order = np.lexsort((edges[rivals] - edges[rivals + 1], self._depths(rivals), owners))
        chosen[several] = rivals[order[offsets_of(counts)[:-1]]]
        return chosen

    def _match(self, words: Text, ours: _Letters, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of our tokens: the given one or `ABSENT`, and its head."""
        lines = words.sentences.row_of_each_value()
        found = np.flatnonzero((starts[lines] != ABSENT) & (np.diff(ours.tokens) > 0))
        lines = lines[found]
        shifts = starts[lines] - ours.sentences[lines]
        tokens, heads = np.full((2, len(words.sentences.values)), [[ABSENT], [NO_HEAD]], np.int32)
        tokens[found] = self._tokens_at(ours.tokens[found] + shifts, ours.tokens[found + 1] + shifts)
        above, edges = self._heads(tokens[found]), self._letters.tokens
        places = edges[above] - shifts
        is_here = (ours.sentences[lines] <= places) & (places < ours.sentences[lines + 1])
        is_here &= (above != NO_HEAD) & (edges[above + 1] > edges[above])
        positions = ours.tokens.searchsorted(places, "right") - 1 - words.sentences.offsets[lines]
        heads[found] = np.where(is_here, positions, NO_HEAD)
        return tokens, heads

    def lookup(self, words: Text, names: Iterable[str]) -> tuple[Annotated, np.ndarray]:
        """Our tokens with those factors, and whether each was found. One that was not has `MISSING`.

        The pieces of a given word all have its factors and its head. A head that is cut is its first piece.
        """
        ours, offsets = _Letters.of(words), words.sentences.offsets
        starts, parts = self._starts(ours), []
        for start, end in chunks(len(words), _BLOCK_SENTENCES) or [(0, 0)]:
            edges = ours.tokens[offsets[start] : offsets[end] + 1]
            block = _Letters(ours.run, edges, ours.sentences[start : end + 1])
            parts.append(self._match(words.slice(start, end), block, starts[start:end]))
        tokens, heads = map(np.concatenate, zip(*parts, strict=True))

        def gathered(factor: Text) -> Text:
            vocab, (_, missing) = Vocab.merge([factor.vocab, Vocab.build([MISSING])[0]])
            return Text(vocab, Ragged(np.append(factor.sentences.values, missing)[tokens], offsets))

        factors = {name: gathered(self.text.factors[name]) for name in names if name in self.text.factors}
        return Annotated(words, factors, None if self.text.heads is None else heads), tokens != ABSENT
