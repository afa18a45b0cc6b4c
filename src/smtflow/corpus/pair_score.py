"""The filter that asks a saved word aligner whether a pair's sides translate each other."""

import numpy as np

from smtflow.align.aligner import Aligner
from smtflow.align.alignment import Batch, map_batches
from smtflow.align.indexed_corpus import MAX_SENTENCE_TOKENS
from smtflow.core.text import Bitext


def pair_scores(aligner: Aligner, bitext: Bitext, wanted: np.ndarray, threads: int | None) -> np.ndarray:
    """In nats a word. A pair that is not `wanted`, or is too long to align, gets minus infinity."""
    longer = np.maximum(bitext.source.sentences.lengths, bitext.target.sentences.lengths)
    rows = np.flatnonzero(wanted & (longer <= MAX_SENTENCE_TOKENS))
    chosen = Bitext(bitext.source.take(rows), bitext.target.take(rows))
    scores = np.full(len(bitext), -np.inf, np.float32)
    scores[rows] = np.concatenate(list(map_batches(Batch.scores, aligner, chosen, threads)))
    return scores
