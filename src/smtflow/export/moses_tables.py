"""Phrase and reordering tables in the order of `LC_ALL=C sort`, which Moses's binarisers require.

Lines are ordered by the ranks of their words, so only a block of them is ever text.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from smtflow.core.escaping import escape
from smtflow.core.lines import open_output
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.sequences import SequenceSet
from smtflow.core.vocab import Vocab
from smtflow.phrases.moses_fields import COUNTS, LINKS, SCORES
from smtflow.phrases.moses_lines import format_entries
from smtflow.phrases.table import PhraseTable

_BLOCK_ENTRIES = 1 << 21
# Escaping would take Moses's bar between factors for text. No word holds a tab, so one stands in.
_HELD_BAR = "\t"


def _ranks(vocab: Vocab) -> np.ndarray:
    """Each word's rank as it is written, and last that of the bars that end a phrase."""
    written = [f"{escape(word).replace(_HELD_BAR, '|')} " for word in vocab.words] + ["||| "]
    return np.argsort(sorted(range(len(written)), key=written.__getitem__)).astype(np.int32)


def _sort_keys(phrases: Ragged, ranks: np.ndarray) -> np.ndarray:
    """[longest, phrases], with the first word last, as `np.lexsort` wants it."""
    keys = np.full((phrases.lengths.max(initial=1), len(phrases)), ranks[-1])
    for position, key in enumerate(keys[::-1]):
        reaching = phrases.lengths > position
        key[reaching] = ranks[phrases.values[phrases.offsets[:-1][reaching] + position]]
    return keys


def _sorted_blocks(table: PhraseTable) -> Iterator[PhraseTable]:
    order = np.lexsort(_sort_keys(table.sources.rows, _ranks(table.source_vocab)))
    target_ranks, all_sizes = _ranks(table.target_vocab), np.diff(table.entry_offsets)
    cuts = np.searchsorted(all_sizes[order].cumsum(), np.arange(_BLOCK_ENTRIES, len(table), _BLOCK_ENTRIES))
    for sources in np.split(order, cuts):
        sizes = all_sizes[sources]
        entries = span_positions(table.entry_offsets[sources], sizes)
        keys = _sort_keys(table.targets.take(entries), target_ranks)
        entries = entries[np.lexsort((*keys, np.repeat(np.arange(len(sources)), sizes)))]
        phrases = SequenceSet.from_rows(table.sources.rows.take(sources))[0]
        yield replace(table.with_entries(entries), sources=phrases, entry_offsets=offsets_of(sizes))


def _text(table: PhraseTable, scores: np.ndarray, last_field: int, threads: int | None) -> Iterator[bytes]:
    for lines in format_entries(table, scores, last_field, threads):
        yield lines.tobytes().replace(_HELD_BAR.encode(), b"|")


def with_target_factors(table: PhraseTable, factors: Sequence[Sequence[str]]) -> PhraseTable:
    """A table that is written as `word|factor|...`. Each factor has a value for each target word."""
    words = map(_HELD_BAR.join, zip(table.target_vocab.words, *factors, strict=True))
    return replace(table, target_vocab=Vocab.build(words)[0])


def write_sorted_tables(
    table: PhraseTable, phrases_path: Path, reordering_paths: Sequence[Path], threads: int | None = None
) -> None:
    """`reordering_paths`: for the word-based table, then for the hierarchical one if there is one."""
    with ExitStack() as stack:
        phrases, *reorderings = (
            stack.enter_context(open_output(p)) for p in (phrases_path, *reordering_paths)
        )
        for block in _sorted_blocks(table):
            phrases.writelines(_text(block, block.scores, LINKS if block.counts is None else COUNTS, threads))
            tables = [scores for scores in (block.reordering, block.hierarchical) if scores is not None]
            for stream, scores in zip(reorderings, tables, strict=True):
                stream.writelines(_text(block, scores, SCORES, threads))
