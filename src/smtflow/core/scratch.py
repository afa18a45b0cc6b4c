"""Arrays that wait for a later pass: in memory up to an allowance, and after that in a temporary file.

The file has no name, so it goes with the process, however that ends. It is read and never mapped, since
mapped pages count as the process's memory.
"""

import logging
import math
import os
import tempfile
from pathlib import Path
from threading import Lock
from typing import IO, NamedTuple

import numpy as np

from smtflow.core.errors import InputError

_log = logging.getLogger(__name__)


def _bytes_of(array: np.ndarray) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


class _Spilled(NamedTuple):
    file: IO[bytes]
    position: int
    dtype: np.dtype
    shape: tuple[int, ...]


Kept = np.ndarray | _Spilled


def fetch(kept: Kept, start: int = 0, end: int | None = None) -> np.ndarray:
    """Those rows of an array that was kept."""
    if isinstance(kept, np.ndarray):
        return kept[start:end]
    rows = np.empty(((kept.shape[0] if end is None else end) - start, *kept.shape[1:]), kept.dtype)
    position, unread = kept.position + start * rows.itemsize * math.prod(rows.shape[1:]), _bytes_of(rows)
    while unread:
        if not (done := os.preadv(kept.file.fileno(), [unread], position)):
            raise InputError("a temporary file was cut short. Check the disk, and run again.")
        position, unread = position + done, unread[done:]
    return rows


class Scratch:
    """Threads may share it. `folder` is where it spills; None is the system's temporary folder."""

    def __init__(self, allowance: int, folder: str | Path | None, *, announce: bool = True) -> None:
        self._allowance, self._folder = allowance, Path(folder or tempfile.gettempdir())
        self._file: IO[bytes] | None = None
        self._size, self._announce = 0, announce
        self._lock = Lock()

    def keep(self, array: np.ndarray) -> Kept:
        """Takes a contiguous array."""
        with self._lock:
            if array.nbytes <= self._allowance:
                self._allowance -= array.nbytes
                return array
        try:
            return self._spill(array)
        except OSError as error:
            raise InputError(
                f"cannot keep temporary data here: {error.strerror}. Check the path and the disk, "
                "or allow more memory.",
                self._folder,
            ) from None

    def _spill(self, array: np.ndarray) -> _Spilled:
        with self._lock:
            if self._file is None:
                self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115 - see `close`
                if self._announce:
                    _log.info("the counts outgrow the memory allowed; the rest wait on disk")
            spilled = _Spilled(self._file, self._size, array.dtype, array.shape)
            self._size += array.nbytes
        position, unwritten = spilled.position, _bytes_of(array)
        while unwritten:
            done = os.pwrite(spilled.file.fileno(), unwritten, position)
            position, unwritten = position + done, unwritten[done:]
        return spilled

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
