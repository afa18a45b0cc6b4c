"""The concentration α of the sparse prior, by the evidence for it.

Given word e has counts c with the K generated words, most of them 0, that add up to n.
The fit maximises, over log α,

    Σ_e [log Γ(Kα) - log Γ(Kα + n) + Σ_c (log Γ(c + α) - log Γ(α))] + SHAPE · log α - RATE · α

The last two terms are a Gamma prior. With a shape far below 1 it is only a soft upper bound.
"""

import numpy as np

SHAPE, RATE = 0.01, 1.0
BOUNDS = (1e-4, 10.0)


def fit_concentration(counts: np.ndarray, given: np.ndarray, words: int) -> float:
    """`given` is the given word of each count, and `words` is K."""
    from scipy.optimize import minimize_scalar  # SciPy would slow every start.
    from scipy.special import gammaln

    totals = np.bincount(given, counts)
    # The formula is for whole counts, so an expected count of 1.3 is taken as 1 or, at odds of 3 to 7, as 2.
    wholes, fractions = counts.astype(np.int64), counts % 1
    repeats = np.append(np.bincount(wholes, 1 - fractions), 0) + np.append(0, np.bincount(wholes, fractions))
    values = np.flatnonzero(repeats)

    def cost(log_alpha: float) -> float:
        alpha = np.exp(log_alpha)
        rows = (gammaln(words * alpha) - gammaln(words * alpha + totals)).sum()
        cells = (repeats[values] * (gammaln(values + alpha) - gammaln(alpha))).sum()
        return float(RATE * alpha - SHAPE * log_alpha - rows - cells)

    return float(np.exp(minimize_scalar(cost, bounds=np.log(BOUNDS), method="bounded").x))
