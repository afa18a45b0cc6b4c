"""Input in batches that never keep an answer waiting."""

import select
import sys
from collections.abc import Iterator
from pathlib import Path

from smtflow.core.lines import iter_lines


def iter_batches(path: str | Path, size: int) -> Iterator[list[str]]:
    """Up to `size` lines at a time. A batch ends early if whoever writes to standard input pauses."""
    batch: list[str] = []
    for line in iter_lines(path):
        batch.append(line)
        if len(batch) == size or (str(path) == "-" and not select.select([sys.stdin], [], [], 0)[0]):
            yield batch
            batch = []
    if batch:
        yield batch
