"""One table from its parts, in memory or on disk. The parts share vocabularies and no source phrase."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import numpy as np

from smtflow.core.links import Links
from smtflow.core.model_parts import model_in_parts
from smtflow.core.parallel import map_threads
from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet
from smtflow.phrases.fingerprints import phrase_hashes, slots_of
from smtflow.phrases.table import PhraseTable

_OFFSETS = ("sources.rows.offsets", "entry_offsets", "targets.offsets", "links.offsets")
_ROWS = (
    "reordering",
    "hierarchical",
    "scores",
    "targets.values",
    "counts",
    "sources.rows.values",
    "links.values",
)


def _append_all(
    parts: Iterable[PhraseTable], append: Callable[[str, np.ndarray], None]
) -> tuple[PhraseTable, list[np.ndarray]]:
    """Hand over each array by its name. Returns a part with the whole's `longest_source`, and the hashes."""
    ends: Counter[str] = Counter()
    hashes, longest = [], 0
    for name in _OFFSETS:
        append(name, np.zeros(1, np.int64))
    for part in parts:
        for name in _OFFSETS:
            offsets = attrgetter(name)(part)
            append(name, offsets[1:] + ends[name])
            ends[name] += offsets[-1]
        for name in _ROWS:
            if (rows := attrgetter(name)(part)) is not None:
                append(name, rows)
        hashes.append(phrase_hashes(part.sources.rows))
        longest = max(longest, part.longest_source)
    return replace(part, longest_source=longest), hashes


def join_parts(parts: Iterable[PhraseTable], threads: int | None = None) -> PhraseTable:
    """There must be at least one part."""
    pieces: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    last, hashes = _append_all(parts, lambda name, rows: pieces[name].append(rows))

    def join(name: str) -> np.ndarray:
        return slots_of(hashes) if name == "slots" else np.concatenate(pieces.pop(name))

    names = ["slots", *pieces]
    arrays = dict(zip(names, map_threads(join, names, threads), strict=True))
    return replace(
        last,
        sources=SequenceSet(
            Ragged(arrays["sources.rows.values"], arrays["sources.rows.offsets"]), arrays["slots"]
        ),
        entry_offsets=arrays["entry_offsets"],
        targets=Ragged(arrays["targets.values"], arrays["targets.offsets"]),
        scores=arrays["scores"],
        reordering=arrays.get("reordering"),
        links=Links(arrays["links.values"], arrays["links.offsets"]),
        counts=arrays.get("counts"),
        hierarchical=arrays.get("hierarchical"),
    )


def save_parts(parts: Iterable[PhraseTable], folder: str | Path) -> None:
    """Store what `join_parts` would give, for `load_model`, with little of it in memory at a time."""
    with model_in_parts(folder) as model:
        last, hashes = _append_all(parts, model.append)
        model.append("sources.slots", slots_of(hashes))
        model.finish(last)
