"""Phrase and reordering tables in Moses's text format.

    source ||| target ||| p(f|e) lex(f|e) p(e|f) lex(e|f) ||| links ||| count(e) count(f) count(f, e)
    source ||| target ||| monotone swap discontinuous, to the previous phrase and then to the next

The files hold probabilities, and a `PhraseTable` their logs.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.escaping import unescape
from smtflow.core.lines import open_output
from smtflow.core.links import Links
from smtflow.core.parallel import map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT, SequenceSet, SequenceSetBuilder
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.phrases.moses_fields import (
    COUNTS,
    LINK_POSITIONS,
    LINKS,
    SCORES,
    SOURCE,
    TARGET,
    Block,
    link_vocab,
    read_blocks,
)
from smtflow.phrases.moses_lines import LineFormatter, entry_chunks
from smtflow.phrases.table import ORIENTATIONS, PhraseTable

LOWEST_SCORE = -100.0

_USUAL_SCORES = 4
_DIRECT_PROBABILITY = 2


class _Entries(NamedTuple):
    """The lines of a table, in the file's order."""

    sources: Text
    targets: Text
    scores: np.ndarray
    links: Links
    counts: np.ndarray | None


class _PhraseReader:
    """Gathers one side's phrases from block after block."""

    def __init__(self, field: int) -> None:
        self._field = field
        self._words = SequenceSetBuilder(np.dtype(np.uint8))
        self._phrases = [Ragged.from_rows([])]

    def add(self, block: Block) -> None:
        self._phrases.append(block.rows(self._field, self._words.add(*block.spans(self._field))))

    def text(self) -> Text:
        spelt = Vocab(SequenceSet(self._words.rows(), self._words.slots))
        # Two spellings may become one word, but none becomes two words or vanishes.
        vocab, ids = Vocab.build(unicodedata.normalize("NFC", unescape(word)) for word in spelt.words)
        phrases = Ragged.concatenate(self._phrases)
        return Text(vocab, Ragged(ids.values[phrases.values], phrases.offsets))


def _scores(block: Block, columns: int) -> np.ndarray:
    block.refuse_lines(
        (block.lengths[:, SOURCE] == 0) | (block.lengths[:, SCORES] == 0),
        "the source phrase or the scores are missing. Write each line as `source ||| target ||| scores`.",
    )
    values = block.numbers(SCORES, "is not a score. Give probabilities, not their logs.")
    block.refuse_lines(
        block.lengths[:, SCORES] != columns,
        f"this line does not have {columns} scores. Every line of a phrase table needs as many as its "
        f"first, and every line of a reordering table {2 * ORIENTATIONS} (msd-bidirectional-fe).",
    )
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(values), LOWEST_SCORE).astype(np.float32).reshape(-1, columns)


def _links(block: Block) -> Links:
    ids = link_vocab().spellings.find(*block.spans(LINKS))
    fault = f"is not a link. Write links as `0-0 1-2`, with positions below {LINK_POSITIONS}."
    block.refuse_tokens(LINKS, ids == ABSENT, fault)
    source, target = np.divmod(ids, LINK_POSITIONS)
    sizes = block.lengths[:, LINKS]
    outside = source >= np.repeat(block.lengths[:, SOURCE], sizes)
    outside |= target >= np.repeat(block.lengths[:, TARGET], sizes)
    block.refuse_tokens(LINKS, outside, "points outside its phrases. Count from 0, source position first.")
    return Links(np.column_stack((source, target)).astype(np.int8), offsets_of(sizes))


def _read_entries(path: str | Path, columns: int | None = None) -> _Entries:
    """Unless `columns` gives the number of scores, the first line does."""
    sources, targets = _PhraseReader(SOURCE), _PhraseReader(TARGET)
    scores, links, counts = [], [Links(np.empty((0, 2), np.int8), offsets_of([]))], [np.empty(0, np.float32)]
    counted = True
    for block in read_blocks(path):
        columns = columns or int(block.lengths[0, SCORES])
        scores.append(_scores(block, columns))
        sources.add(block)
        targets.add(block)
        links.append(_links(block))
        counts.append(block.numbers(COUNTS, "is not a count. Mend or remove the field.").astype(np.float32))
        counted &= bool((block.lengths[:, COUNTS] == 3).all())
    return _Entries(
        sources.text(),
        targets.text(),
        np.concatenate(scores or [np.empty((0, columns or _USUAL_SCORES), np.float32)]),
        Links.concatenate(links),
        np.concatenate(counts).reshape(-1, 3) if counted else None,
    )


def _phrase_ids(phrases: Ragged, more_phrases: Ragged) -> np.ndarray:
    return SequenceSet.from_rows(Ragged.concatenate([phrases, more_phrases]))[1].astype(np.int64)


def _read_reordering(path: str | Path, entries: _Entries) -> np.ndarray:
    """The reordering scores of each of `entries`; zeros where the file has none."""
    listed = _read_entries(path, 2 * ORIENTATIONS)
    sources = _phrase_ids(entries.sources.sentences, listed.sources.in_vocab(entries.sources.vocab))
    targets = _phrase_ids(entries.targets.sentences, listed.targets.in_vocab(entries.targets.vocab))
    distinct, pairs = np.unique(sources << 32 | targets, return_inverse=True)
    scores = np.zeros((len(distinct), 2 * ORIENTATIONS), np.float32)
    scores[pairs[len(entries.scores) :]] = listed.scores
    return scores[pairs[: len(entries.scores)]]


def read_phrase_table(
    path: str | Path, reordering_path: str | Path | None = None, hierarchical_path: str | Path | None = None
) -> PhraseTable:
    """Read a table whose lines may be in any order. Counts are kept if every line has all three."""
    entries = _read_entries(path)
    sources, source_ids = SequenceSet.from_rows(entries.sources.sentences)
    direct = entries.scores[:, min(_DIRECT_PROBABILITY, entries.scores.shape[1] - 1)]
    order = np.lexsort((-direct, source_ids))
    reordering, hierarchical = (
        None if scores_path is None else _read_reordering(scores_path, entries)[order]
        for scores_path in (reordering_path, hierarchical_path)
    )
    return PhraseTable(
        source_vocab=entries.sources.vocab,
        target_vocab=entries.targets.vocab,
        sources=sources,
        longest_source=int(sources.rows.lengths.max(initial=0)),
        entry_offsets=offsets_of(np.bincount(source_ids)),
        targets=entries.targets.sentences.take(order),
        scores=entries.scores[order],
        reordering=reordering,
        links=entries.links.take(order),
        counts=None if entries.counts is None else entries.counts[order],
        hierarchical=hierarchical,
    )


def write_phrase_table(
    table: PhraseTable,
    path: str | Path,
    reordering_path: str | Path | None = None,
    threads: int | None = None,
) -> None:
    """Write the entries in the table's order, and their reordering scores too if given a path for them."""
    write_table_parts([table], path, reordering_path, threads)


def write_table_parts(
    parts: Iterable[PhraseTable],
    path: str | Path,
    reordering_path: str | Path | None = None,
    threads: int | None = None,
) -> None:
    """As `write_phrase_table`, for a table that comes in parts. It holds only a few at a time."""
    paths = [path] if reordering_path is None else [path, reordering_path]
    if len({Path(each).resolve() for each in paths}) < len(paths):
        raise InputError("both tables would be written here. Give each its own file.", path)
    formatter_for = cache(LineFormatter)

    def work() -> Iterator[tuple[LineFormatter, PhraseTable, tuple[int, int]]]:
        for part in parts:
            if reordering_path is not None and part.reordering is None:
                raise InputError("the table has no reordering scores. Leave this file out.", reordering_path)
            formatter, bounds = formatter_for(part.source_vocab, part.target_vocab), entry_chunks(part)
            yield from (
                (formatter, part, each) for each in with_progress(bounds, len(bounds), "writing phrases")
            )

    def lines(chunk: tuple[LineFormatter, PhraseTable, tuple[int, int]]) -> list[memoryview]:
        formatter, part, bounds = chunk
        files = [(part.scores, LINKS if part.counts is None else COUNTS)]
        if reordering_path is not None and part.reordering is not None:
            files.append((part.reordering, SCORES))
        return formatter.lines(part, files, bounds)

    with ExitStack() as stack:
        streams = [stack.enter_context(open_output(each)) for each in paths]
        for texts in map_threads(lines, work(), threads):
            for stream, text in zip(streams, texts, strict=True):
                stream.write(text)
