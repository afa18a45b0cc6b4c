"""Threads over fixed chunks. The chunks never depend on the thread count, so neither do the results."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BETWEEN_REPORTS = 5
_log = logging.getLogger(__name__)


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def chunks(total: int, size: int) -> list[tuple[int, int]]:
    """`range(total)` cut into (start, end) pieces of `size`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def shard_bounds(total: int, shard: int, shards: int) -> tuple[int, int]:
    """The (start, end) of one of `shards` nearly equal parts of `range(total)`."""
    return total * shard // shards, total * (shard + 1) // shards


def map_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """`map`, in order, on `threads` threads (all cores if None), with few results waiting at a time."""
    threads = threads or available_cores()
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def with_progress(items: Iterable[Item], total: int, activity: str) -> Iterator[Item]:
    """Pass `items` through, logging the share done every few seconds. Quick work logs nothing."""
    reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            _log.info("%s: %d%%", activity, 100 * done // total)
            reported = time.monotonic()
