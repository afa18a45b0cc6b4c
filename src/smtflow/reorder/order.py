"""New orders of sentences, and what they do to text and links."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Text
from smtflow.settings.reorder import MAX_ORDERS


@dataclass(frozen=True, eq=False)
class Orders:
    positions: Ragged
    """int32, a row for each order: for each new place, the token's old position in its sentence."""
    offsets: np.ndarray
    """int64 [sentences + 1]: the rows of each sentence's orders. There is at least one, and best is first."""
    scores: np.ndarray
    """float64 [orders]: natural logarithms, 0 for each sentence's best."""

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            Ragged.concatenate([part.positions for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.scores for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def best(self) -> Ragged:
        """A row of positions for each sentence."""
        return self.positions.take(self.offsets[:-1])

    def sentence_of_each_order(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))


class Units(NamedTuple):
    """Runs of glued tokens, which move as one."""

    tokens: np.ndarray
    """int64 [units + 1]: where each unit starts in the whole text."""
    offsets: np.ndarray
    """int64 [sentences + 1]: each sentence's units."""
    walls: np.ndarray
    """bool [units]"""

    def slice(self, start: int, end: int) -> "Units":
        """Those of the sentences `start` to `end`."""
        first, last = self.offsets[start], self.offsets[end]
        tokens = self.tokens[first : last + 1]
        return Units(tokens - tokens[0], self.offsets[start : end + 1] - first, self.walls[first:last])


def check_count(k: int) -> None:
    if not 1 <= k <= MAX_ORDERS:
        raise InputError(f"{k} orders of a sentence cannot be given. Ask for 1 to {MAX_ORDERS}.")


def find_units(sentences: Ragged, blocks: tuple[np.ndarray, np.ndarray] | None) -> Units:
    """`blocks` are bool [tokens]: walls, which nothing crosses, and tokens glued to the one before them."""
    size = len(sentences.values)
    walls, glued = np.zeros((2, size), bool) if blocks is None else (np.asarray(b, bool) for b in blocks)
    if walls.shape != (size,) or glued.shape != (size,):
        raise InputError(f"walls and glued must each have one value for each of the {size} tokens.")
    is_start = np.append(~glued, True)
    is_start[sentences.offsets] = True
    starts = np.flatnonzero(is_start)
    unit_walls = np.logical_or.reduceat(walls, starts[:-1])
    return Units(starts, np.searchsorted(starts, sentences.offsets), unit_walls)


def _old_tokens(positions: Ragged) -> np.ndarray:
    return np.repeat(positions.offsets[:-1], positions.lengths) + positions.values


def permute(text: Text, positions: Ragged) -> Text:
    """`positions` has a row for each sentence, as `Orders.best` does."""
    if not np.array_equal(text.sentences.offsets, positions.offsets):
        raise InputError("the orders do not fit the text. Give one order of each sentence, as long as it.")
    return Text(text.vocab, Ragged(text.sentences.values[_old_tokens(positions)], positions.offsets))


def check_sources(links: Links, sentences: Ragged, path: str = "links") -> None:
    """Refuse links whose source side does not fit `sentences`."""
    if len(links) != len(sentences):
        problem = f"there are {len(links)} lines of links for {len(sentences)} sentences. Give one for each."
        raise InputError(problem, path)
    rows = links.row_of_each_value()
    outside = (links.values < 0).any(axis=1) | (links.values[:, 0] >= sentences.lengths[rows])
    if outside.any():
        (source, target), row = links.values[outside.argmax()], int(rows[outside.argmax()])
        raise InputError(
            f"the link {source}-{target} points outside a source of {sentences.lengths[row]} words. "
            "Count from 0, source position first, on the same tokenised text that was aligned.",
            path,
            row + 1,
        )


def permute_links(links: Links, positions: Ragged) -> Links:
    """The links of the permuted source, sorted by source and then target position."""
    check_sources(links, positions)
    places = np.empty(len(positions.values), np.int64)
    places[_old_tokens(positions)] = np.arange(len(places))
    starts = np.repeat(positions.offsets[:-1], links.lengths)
    keys = np.sort(places[starts + links.values[:, 0]] << 32 | links.values[:, 1])
    pairs = np.stack([(keys >> 32) - starts, keys & 0xFFFFFFFF], axis=1)
    return Links(pairs.astype(np.int32), links.offsets)


def read_positions(path: str | Path) -> Ragged:
    """An order a line, as its old positions with spaces between. What precedes a last tab is skipped."""
    rows = []
    for number, line in enumerate(iter_raw_lines(path), 1):
        *skipped, positions = (column.split() for column in line.split("\t"))
        size = len(positions or next(iter(skipped), ()))
        if sorted(positions) != sorted(map(str, range(size))):
            problem = f"this is not an order of the positions 0 to {size - 1}. End the line with each once."
            raise InputError(problem, path, number)
        rows.append(list(map(int, positions)))
    return Ragged.from_rows(rows)
