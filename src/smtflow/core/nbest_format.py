"""Moses's n-best format: `sentence ||| words ||| Name= 1 2 Other= 3 ||| total`, a line for each candidate.

Sentences count from 0. Later fields, such as word links, are skipped. A feature that a line leaves out
is 0 there, as Moses's sparse ones are.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.escaping import escape, unescape
from smtflow.core.lines import LONE_RETURNS, iter_raw_lines, normalise
from smtflow.core.nbest import Layout, NBest
from smtflow.core.numbers import format_rows, parse_floats
from smtflow.core.parallel import chunks
from smtflow.core.ragged import offsets_of, span_positions
from smtflow.core.sequences import SequenceSet
from smtflow.core.sparse import name_keys, sparse_rows, with_sparse
from smtflow.core.text import Text

MAX_COLUMNS = 2_000

_BLOCK_LINES = 10_000
_FEATURE_DIGITS, _TOTAL_DIGITS = 7, 9
_LARGEST_VALUE = 1e15
_SHAPE = "Write `sentence ||| words ||| Name= values ||| total`."
_find_hidden_line = re.compile(r"\r *[0-9]+ *\|\|\|").search


class _Values(NamedTuple):
    """The feature values of a block of lines."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class _Reader:
    """Reads one file a block at a time, and keeps its layout so far."""

    def __init__(self, path: str | Path) -> None:
        self._path = path
        self._line_numbers: list[int] = []
        self.layout: Layout = {}
        self.sentences: list[int] = []
        self.words: list[str] = []
        self.scores: list[float] = []
        self.first_columns: dict[str, int] = {}
        self.columns = 0
        self.feature_blocks: list[_Values] = []
        lines = ((number, line) for number, line in enumerate(iter_raw_lines(path), 1) if line.strip())
        while block := list(islice(lines, _BLOCK_LINES)):
            self._read(block)

    def _read(self, lines: list[tuple[int, str]]) -> None:
        self._line_numbers = [number for number, _ in lines]
        last = self.sentences[-1] if self.sentences else -1
        feature_fields = []
        for row, (_, line) in enumerate(lines):
            if "\r" in line and _find_hidden_line(line):
                raise self._error(LONE_RETURNS, row)
            try:
                number, words, features, total = line.split("|||", 4)[:4]
                sentence, score = int(number), float(total)
            except ValueError:
                raise self._error(f"this is not a candidate. {_SHAPE}", row) from None
            if not max(last, 0) <= sentence <= last + 1:
                order = "Number the sentences from 0, in order, with at least one candidate each."
                raise self._error(f"sentence {sentence} stands where {last + 1} is due. {order}", row)
            if not abs(score) < _LARGEST_VALUE:
                raise self._error(f"the total is {total.strip()}. Give a finite number below 1e15.", row)
            last = sentence
            self.sentences.append(sentence)
            self.words.append(words.strip())
            self.scores.append(score)
            feature_fields.append(features)
        self.feature_blocks.append(self._read_features(feature_fields))

    def _error(self, message: str, row: int) -> InputError:
        return InputError(message, self._path, self._line_numbers[row])

    def _read_features(self, fields: list[str]) -> _Values:
        text = np.frombuffer(bytearray("\n".join([*fields, ""]), "utf-8"), np.uint8)
        edges = np.flatnonzero(np.diff(text > ord(" "), prepend=False))
        starts, ends = edges.reshape(-1, 2).T.copy()
        tokens_before = np.searchsorted(starts, np.flatnonzero(text == ord("\n")))
        rows = np.repeat(np.arange(len(fields)), np.diff(tokens_before, prepend=0))
        is_name, values = text[ends - 1] == ord("="), parse_floats(text, starts, ends)

        opens_line = np.diff(rows, prepend=-1) > 0
        for token in np.flatnonzero(~is_name & (opens_line | ~(np.abs(values) < _LARGEST_VALUE)))[:1]:
            word = text[starts[token] : ends[token]].tobytes().decode()
            raise self._error(f"`{word}` is not a finite value of a named feature. {_SHAPE}", rows[token])

        named = np.flatnonzero(is_name)
        widths = np.diff(named, append=len(starts)) - 1
        spellings, ids = SequenceSet.from_spans(text, starts[named], ends[named] - 1)
        names = [spelling.tobytes().decode() for spelling in spellings.rows]
        first_columns = self._place(names, ids, widths, rows[named])

        columns = np.repeat(first_columns - named - 1, widths) + np.flatnonzero(~is_name)
        rows = rows[~is_name] + (len(self.scores) - len(fields))
        return _Values(rows.astype(np.int32), columns.astype(np.int32), values[~is_name].astype(np.float32))

    def _place(self, names: list[str], ids: np.ndarray, widths: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The first column of each mention of a feature. New features join the layout."""
        for name, first in zip(names, np.unique(ids, return_index=True)[1], strict=True):
            if name not in self.layout:
                self.layout[name], self.first_columns[name] = max(int(widths[first]), 1), self.columns
                self.columns += self.layout[name]
        expected = np.array([self.layout[name] for name in names], np.int64)[ids]
        for at in np.flatnonzero(widths != expected)[:1]:
            cause = f"{names[ids[at]]} has {widths[at]} values, not {expected[at]}"
            raise self._error(f"{cause}. Give it the same number on every line.", rows[at])
        mentions = np.sort(rows * len(names) + ids)
        for mention in mentions[1:][np.diff(mentions) == 0][:1]:
            row, name_id = divmod(mention, len(names))
            raise self._error(f"{names[name_id]} stands twice. Give each feature its own name.", row)
        return np.array([self.first_columns[name] for name in names], np.int64)[ids]

    def on_every_line(self) -> list[str]:
        counts = np.zeros(self.columns, np.int64)
        for block in self.feature_blocks:
            np.add.at(counts, block.columns, 1)
        return [name for name, column in self.first_columns.items() if counts[column] == len(self.scores)]

    def lists(self, dense: Collection[str]) -> NBest:
        """The features in `dense` come in its order, and any others are sparse."""
        layout = {name: self.layout[name] for name in dense if name in self.layout}
        width, count = sum(layout.values()), len(self.scores)
        if width > MAX_COLUMNS:
            raise InputError(f"there are over {MAX_COLUMNS:,} feature columns. Drop rare ones.", self._path)
        starts = np.array([self.first_columns[name] for name in layout], np.int64)
        places = np.full(self.columns, -1)
        places[span_positions(starts, np.array(list(layout.values()), np.int64))] = np.arange(width)
        features, others = np.zeros((count, width), np.float32), []
        for rows, columns, values in self.feature_blocks:
            is_dense = places[columns] >= 0
            features[rows[is_dense], places[columns[is_dense]]] = values[is_dense]
            others.append(_Values(rows[~is_dense], columns[~is_dense], values[~is_dense]))

        candidates = Text.from_lines(map(normalise, self.words)).map_words(unescape)
        offsets = offsets_of(np.bincount(np.array(self.sentences, np.int64)))
        nbest = NBest(candidates, offsets, layout, features, np.array(self.scores))
        if width < self.columns:
            keys = name_keys(f"{name} {at}" for name, size in self.layout.items() for at in range(size))
            rows, columns, values = map(np.concatenate, zip(*others, strict=True))
            nbest = with_sparse(nbest, sparse_rows(rows, keys[columns], values, count))
        return nbest.rescored(nbest.scores)


def read_nbest(path: str | Path) -> NBest:
    """Each sentence's candidates come sorted by their totals, highest first; ties keep their order."""
    reader = _Reader(path)
    return reader.lists(reader.layout)


def read_sparse_nbest(path: str | Path, dense: Collection[str] = (), *, only: bool = False) -> NBest:
    """The same, with any number of sparse features: all but those in `dense` and, unless `only`, those
    that stand on every line."""
    reader = _Reader(path)
    return reader.lists(dense if only else [*dense, *reader.on_every_line()])


def nbest_lines(nbest: NBest, first_sentence: int = 0) -> Iterator[str]:
    sentences = nbest.sentence_of_each_candidate() + first_sentence
    bounds = offsets_of(list(nbest.layout.values()))
    labels = "".join(f" {name.replace('%', '%%')}= %s" for name in nbest.layout)
    template = f"%d ||| %s |||{labels} ||| %s"
    for start, end in chunks(len(sentences), _BLOCK_LINES):
        words = nbest.candidates.slice(start, end).lines()
        values = [
            format_rows(nbest.features[start:end, bounds[feature] : bounds[feature + 1]], _FEATURE_DIGITS)
            for feature in range(len(nbest.layout))
        ]
        totals = format_rows(nbest.scores[start:end, None], _TOTAL_DIGITS)
        # Few lines need escaping, and a plain search finds them several times faster than the pattern.
        words = [escape(w) if "|" in w or "<" in w or "[" in w or "&#" in w else w for w in words]
        yield from map(
            template.__mod__, zip(sentences[start:end].tolist(), words, *values, totals, strict=True)
        )
