"""The second pass of extraction: from the counts of all shards to a table of log probabilities."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import offsets_of
from smtflow.core.sequences import SequenceSet
from smtflow.phrases.batches import batches_by_word
from smtflow.phrases.counts import Pairs, PhraseCounts
from smtflow.phrases.smoothing import TOTAL, Smoother
from smtflow.phrases.table import ORIENTATIONS, PhraseTable
from smtflow.settings.phrases import PhraseSettings

_ORIENTATION_PRIOR = 0.5
_CHUNK_SOURCES = 1 << 13
_INVERSE, _INVERSE_LEXICAL, _DIRECT, _DIRECT_LEXICAL = range(4)


def _for_each(function: Callable[[Any], None], work: Sequence, threads: int | None, activity: str) -> None:
    list(with_progress(map_threads(function, work, threads), len(work), activity))


def _target_margins(pairs: Pairs, smoother: Smoother, threads: int | None) -> np.ndarray:
    targets = pairs.targets
    margins = np.empty((len(targets), 3), np.float32)

    def fill(rows: np.ndarray) -> None:
        _, target_ids = SequenceSet.from_rows(targets.take(rows))
        margins[rows] = smoother.margins(target_ids, pairs.counts[rows])

    work = [rows for rows in batches_by_word(targets.values[targets.offsets[:-1]]) if len(rows)]
    _for_each(fill, work, threads, "counting target phrases")
    return margins


def _fill_entries(
    table: PhraseTable, pairs: Pairs, smoother: Smoother, target_margins: np.ndarray, sources: tuple[int, int]
) -> None:
    assert table.reordering is not None and table.counts is not None
    start, end = sources
    rows = slice(table.entry_offsets[start], table.entry_offsets[end])
    counts, target = pairs.counts[rows], target_margins[rows]
    source = smoother.margins(np.repeat(np.arange(end - start), pairs.translations[start:end]), counts)
    table.scores[rows, _INVERSE] = smoother.log_probabilities(counts, source, target)
    table.scores[rows, _DIRECT] = smoother.log_probabilities(counts, target, source)
    table.scores[rows, _INVERSE_LEXICAL], table.scores[rows, _DIRECT_LEXICAL] = pairs.lexical_weights[rows].T
    totals = counts[:, None].astype(np.float32) + ORIENTATIONS * _ORIENTATION_PRIOR
    shares = (pairs.orientations[rows].astype(np.float32) + _ORIENTATION_PRIOR) / totals
    np.log(shares[:, : 2 * ORIENTATIONS], out=table.reordering[rows])
    if table.hierarchical is not None:
        np.log(shares[:, 2 * ORIENTATIONS :], out=table.hierarchical[rows])
    table.counts[rows] = np.column_stack((target[:, TOTAL], source[:, TOTAL], counts))


def _likeliest_first(table: PhraseTable) -> PhraseTable:
    source_ids = np.repeat(np.arange(len(table.sources)), np.diff(table.entry_offsets))
    return table.with_entries(np.lexsort((-table.scores[:, _DIRECT], source_ids)))


def score_phrases(
    parts: Sequence[PhraseCounts],
    settings: PhraseSettings = PhraseSettings(),
    threads: int | None = None,
) -> PhraseTable:
    """The table, from the counts of every shard in any order."""
    parts = sorted(parts, key=lambda part: part.shard)
    if not parts or any((part.shard, part.shards) != (shard, len(parts)) for shard, part in enumerate(parts)):
        raise InputError("the counts of a shard are missing or repeated. Give those of each shard once.")
    pairs = parts[0].pairs if len(parts) == 1 else Pairs.concatenate(part.pairs for part in parts)
    smoother = Smoother.fit(pairs.counts, settings.smoothing)
    target_margins = _target_margins(pairs, smoother, threads)
    shape = (len(pairs.counts), 2 * ORIENTATIONS)
    table = PhraseTable(
        source_vocab=parts[0].source_vocab,
        target_vocab=parts[0].target_vocab,
        sources=SequenceSet.from_rows(pairs.sources)[0],
        longest_source=int(pairs.sources.lengths.max(initial=0)),
        entry_offsets=offsets_of(pairs.translations),
        targets=pairs.targets,
        scores=np.empty((len(pairs.counts), 4), np.float32),
        reordering=np.empty(shape, np.float32),
        links=pairs.links,
        counts=np.empty((len(pairs.counts), 3), np.float32),
        hierarchical=np.empty(shape, np.float32) if pairs.orientations.shape != shape else None,
    )
    fill = partial(_fill_entries, table, pairs, smoother, target_margins)
    _for_each(fill, chunks(len(table.sources), _CHUNK_SOURCES), threads, "scoring phrases")
    # The pairs come in order of count, which is that of p(e|f) unless the smoothing backs off.
    return _likeliest_first(table) if smoother.back_off else table
