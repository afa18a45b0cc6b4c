"""BLEU and chrF as functions of summed sentence statistics, for many sums at once. Equal to sacrebleu's.

BLEU's statistics are: length, closest reference length, four match counts, four n-gram totals.
chrF's (Popović 2015) are, for each of six orders: the hypothesis's n-grams, the reference's, and matches.
"""

import numpy as np

ORDERS = 4
LENGTH, REFERENCE_LENGTH = 0, 1
MATCHES, TOTALS = slice(2, 2 + ORDERS), slice(2 + ORDERS, 2 + 2 * ORDERS)

CHARACTER_ORDERS = 6
RECALL_WEIGHT = 2**2


def bleu_of_sums(sums: np.ndarray) -> np.ndarray:
    """[..., 10] to [...]. The k-th order with no match counts 2^-k matches."""
    matches, totals = sums[..., MATCHES], sums[..., TOTALS]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.log(smoothed / np.maximum(totals, 1)).mean(axis=-1)
    brevity = np.minimum(0, 1 - sums[..., REFERENCE_LENGTH] / np.maximum(sums[..., LENGTH], 1))
    return np.where((matches[..., 0] > 0) & (totals[..., -1] > 0), 100 * np.exp(precision + brevity), 0.0)


def chrf_of_sums(sums: np.ndarray) -> np.ndarray:
    """[..., 18] to [...]. Precision and recall are means over the orders that both sides have."""
    hypothesis, reference, matches = (sums[..., column::3] for column in range(3))
    orders = np.maximum(((hypothesis > 0) & (reference > 0)).sum(axis=-1), 1)
    precision = (matches / np.maximum(hypothesis, 1)).sum(axis=-1) / orders
    recall = (matches / np.maximum(reference, 1)).sum(axis=-1) / orders
    divisor = np.where(precision > 0, RECALL_WEIGHT * precision + recall, 1)
    return 100 * ((1 + RECALL_WEIGHT) * precision * recall / divisor)


SCORE_OF_SUMS = {"bleu": bleu_of_sums, "chrf": chrf_of_sums}
