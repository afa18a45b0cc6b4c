"""The decision rules that read only scores. Each gives the chosen row of every list."""

import numpy as np

from smtflow.core.nbest import IS_STAGEWISE, NBest
from smtflow.tune.lists import best_rows, posteriors, score_spread


def chance_rows(nbest: NBest, seed: int) -> np.ndarray:
    """Any candidate, all being equally likely."""
    return nbest.offsets[:-1] + np.random.default_rng(seed).integers(nbest.sizes)


def first_rows(nbest: NBest) -> np.ndarray:
    """MAP: the string with the best derivation, even if our decoder's lists have since been reranked."""
    return nbest.offsets[:-1] if nbest.decoder_ranks is None else np.flatnonzero(nbest.decoder_ranks == 0)


def stagewise_rows(nbest: NBest) -> np.ndarray:
    """The best translation of the best analysis. With one analysis for each sentence, that is MAP."""
    return first_rows(nbest) if nbest.paths is None else np.flatnonzero(nbest.paths[:, IS_STAGEWISE])


def sum_rows(nbest: NBest) -> np.ndarray:
    """SUM over the lattice, for lists from a `Decoder` with sums. The decoder's order breaks ties."""
    if nbest.summed_scores is None or nbest.decoder_ranks is None:
        raise ValueError("these lists have no sums. Decode with `with_sums`, or use `repeat_sum_rows`.")
    order = np.lexsort((nbest.decoder_ranks, nbest.sentence_of_each_candidate()))
    return order[best_rows(nbest.summed_scores[order], nbest.offsets)]


def repeat_sum_rows(nbest: NBest, scale: float | None = None) -> np.ndarray:
    """SUM over lists of derivations: the string whose repeats have the highest Σ exp(scale · score).

    By default the scale is 1 / the scores' typical spread within a list.
    """
    if scale is None:
        scale = 1 / score_spread(nbest.scores, nbest.offsets)
    strings = zip(nbest.sentence_of_each_candidate().tolist(), nbest.candidates.lines(), strict=True)
    earliest: dict[tuple[int, str], int] = {}
    owners = np.array([earliest.setdefault(string, row) for row, string in enumerate(strings)], np.int64)
    sums = np.bincount(owners, posteriors(scale * nbest.scores, nbest.offsets), len(owners))
    return best_rows(sums, nbest.offsets)
