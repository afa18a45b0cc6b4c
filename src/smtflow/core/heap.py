"""A binary max-heap in one int64 array. An entry packs a score above an item, so one compare orders it."""

import numpy as np

from smtflow.core.jit import inner

# The item takes the place of the score's last bits, which leaves about eight decimal digits.
MAX_ITEMS = 1 << 26
_ALL_BUT_SIGN = (1 << 63) - 1


@inner
def entry(score: float, item: int) -> int:
    bits = np.float64(score).view(np.int64)
    # A negative float's bits grow as it falls; flipping them gives the order of integers.
    ordered = bits ^ ((bits >> 63) & _ALL_BUT_SIGN)
    return (ordered & -MAX_ITEMS) | item  # type: ignore[return-value]


@inner
def top_item(heap: np.ndarray) -> int:
    return heap[0] & (MAX_ITEMS - 1)


@inner
def sift_down(heap: np.ndarray, size: int, position: int, moving: int) -> None:
    """Put the entry `moving` in the place of the one at `position`, or as far below it as it belongs."""
    child = 2 * position + 1
    while child < size:
        child += heap[min(child + 1, size - 1)] > heap[child]
        if heap[child] <= moving:
            break
        heap[position] = heap[child]
        position = child
        child = 2 * child + 1
    heap[position] = moving


@inner
def heapify(heap: np.ndarray, size: int) -> None:
    for position in range(size // 2 - 1, -1, -1):
        sift_down(heap, size, position, heap[position])


@inner
def remove_top(heap: np.ndarray, size: int) -> int:
    """Returns the new size."""
    sift_down(heap, size - 1, 0, heap[size - 1])
    return size - 1
