"""Finding equal keys in arrays."""

import numpy as np

from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT


def group_by(keys: np.ndarray, size: int) -> Ragged:
    """For each key below `size`, the places where it stands. `ABSENT` stands nowhere."""
    places = np.flatnonzero(keys != ABSENT)
    order = places[np.argsort(keys[places], kind="stable")]
    return Ragged(order, offsets_of(np.bincount(keys[places], minlength=size)))


def join(keys: np.ndarray, others: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of places where `keys` and `others` hold the same key."""
    known = np.flatnonzero(keys != ABSENT)
    found = group_by(others, size).take(keys[known])
    return known[found.row_of_each_value()], found.values
