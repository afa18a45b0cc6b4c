"""Modified Kneser-Ney discounts (Chen and Goodman 1998), for n-grams and phrase pairs alike.

D(c) = c - (c + 1) Y n(c + 1) / n(c) up to c = 3, where n(c) things were seen c times and
Y = n(1) / (n(1) + 2 n(2)).
"""

import numpy as np

FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


def counts_of_counts(counts: np.ndarray, highest: int) -> np.ndarray:
    """n(1) to n(highest)."""
    return np.array([np.count_nonzero(counts == count) for count in range(1, highest + 1)])


def kneser_ney_discounts(counts: np.ndarray) -> np.ndarray | None:
    """D(0) to D(3), or None if the counts give no valid ones."""
    return discounts_of_tally(counts_of_counts(counts, 4))


def discounts_of_tally(tally: np.ndarray) -> np.ndarray | None:
    """The same from n(1) to n(4)."""
    count = np.arange(1, 4)
    if not tally[:3].all():
        return None
    discounts = count - (count + 1) * tally[0] / (tally[0] + 2 * tally[1]) * tally[1:] / tally[:3]
    return np.concatenate(([0], discounts)) if (discounts > 0).all() else None
