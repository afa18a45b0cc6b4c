"""A shard's counts on disk: one file of `.npy` arrays, end to end, written and read a batch at a time.

The first array is the shard's number and the number of shards. A byte before each batch says that one
follows, and another marks the end.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.lines import open_output
from smtflow.phrases.counts import Pairs

_MORE, _END = b"+", b"."


def _write(stream: IO[bytes], array: np.ndarray) -> None:
    np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
    stream.write(array.reshape(-1).view(np.uint8).data)


def save_counts(batches: Iterable[Pairs], shard: int, shards: int, path: str | Path) -> None:
    with open_output(path) as stream:
        _write(stream, np.array([shard, shards]))
        for pairs in batches:
            stream.write(_MORE)
            for column in pairs:
                _write(stream, column)
        stream.write(_END)


def _read(stream: IO[bytes], path: str | Path) -> np.ndarray:
    try:
        return np.lib.format.read_array(stream)
    except ValueError:
        raise InputError("the file is damaged or cut short. Count this shard again.", path) from None


def load_counts(paths: Sequence[str | Path]) -> Iterator[Pairs]:
    """The batches of all the shards, whose files are given in order."""
    for shard, path in enumerate(paths):
        with Path(path).open("rb") as stream:
            if _read(stream, path).tolist() != [shard, len(paths)]:
                raise InputError(
                    "the counts of a shard are missing or repeated. Give each once, in order.", path
                )
            while stream.read(1) != _END:
                yield Pairs(*(_read(stream, path) for _ in Pairs._fields))
