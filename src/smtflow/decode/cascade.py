"""Translating several analyses of each sentence into one list.

A path is an analysis with a derivation. Its score adds the weighted scores of the stages to the decoder's.
A string is listed once, with its best path, and its summed score covers the paths of all analyses.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil, sqrt

import numpy as np

from smtflow.analyse.analyses import Analyses
from smtflow.core.nbest import NBest, weight_vector
from smtflow.core.ragged import offsets_of
from smtflow.core.sequences import SequenceSet
from smtflow.decode.decoder import LEAST_SPREAD, Decoder
from smtflow.text.glossary import Term

_SHARED_LIMITS = ("pops", "beam", "nbest")


def _summed(scores: np.ndarray, strings: np.ndarray, spread: float) -> np.ndarray:
    """For each string, numbered from 0."""
    best = np.full(strings.max() + 1, -np.inf)
    np.maximum.at(best, strings, scores)
    return best + spread * np.log(np.bincount(strings, np.exp((scores - best[strings]) / spread)))


def _merged(paths: NBest, offsets: np.ndarray, limit: int) -> NBest:
    """`paths` has a list for each analysis, and `offsets` gives those of each sentence."""
    _, all_strings = SequenceSet.from_rows(paths.candidates.sentences)
    kept, ranks, is_stagewise, sums = [], [], [], []
    for start, end in pairwise(paths.offsets[offsets].tolist()):
        strings = np.unique(all_strings[start:end], return_inverse=True)[1]
        order = np.argsort(-paths.scores[start:end], kind="stable")
        rows = order[np.sort(np.unique(strings[order], return_index=True)[1])]
        # What the first analysis would give alone stays in the list, however low it comes.
        rows = rows[(np.arange(len(rows)) < limit) | (strings[rows] == strings[0])]
        kept.append(start + rows)
        ranks.append(np.arange(len(rows), dtype=np.int32))
        is_stagewise.append(strings[rows] == strings[0])
        if paths.summed_scores is not None:
            spread = max(float(paths.scores[start + rows].std()), LEAST_SPREAD)
            sums.append(_summed(paths.summed_scores[start:end], strings, spread)[strings[rows]])
    rows, sizes = np.concatenate(kept), list(map(len, kept))
    analyses = paths.sentence_of_each_candidate()[rows] - np.repeat(offsets[:-1], sizes)
    return replace(
        paths.take_candidates(rows, offsets_of(sizes)),
        decoder_ranks=np.concatenate(ranks),
        summed_scores=np.concatenate(sums) if sums else None,
        paths=np.column_stack((analyses, np.concatenate(is_stagewise))).astype(np.int32),
    )


def decode_analyses(
    decoder: Decoder, analyses: Analyses, threads: int | None = None, terms: Sequence[Term] = ()
) -> NBest:
    """A list for each sentence. `terms` are placed in the analyses, and the decoder weighs the stages too."""
    # The analyses of a sentence are much alike, so each gets a narrower search and a shorter list.
    limits = {key: ceil(getattr(decoder.settings, key) / sqrt(analyses.most)) for key in _SHARED_LIMITS}
    narrow = replace(decoder, settings=decoder.settings.model_copy(update=limits))
    lists = narrow.decode(analyses.inputs, threads, terms)
    if not analyses.scores:
        return lists
    layout = dict.fromkeys(analyses.scores, 1)
    stages = np.column_stack(list(analyses.scores.values()))[lists.sentence_of_each_candidate()]
    added = (stages * weight_vector(layout, analyses.initial_weights | decoder.weights)).sum(axis=1)
    lists = replace(
        lists,
        layout=lists.layout | layout,
        features=np.hstack((lists.features, stages), dtype=np.float32),
        scores=lists.scores + added,
        summed_scores=None if lists.summed_scores is None else lists.summed_scores + added,
    )
    if len(analyses) == 0:
        return replace(lists, paths=np.empty((0, 2), np.int32))
    return _merged(lists, analyses.offsets, decoder.settings.nbest)
