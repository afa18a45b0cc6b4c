"""The k best segmentations of whole sentences. A sentence's score is the sum of its words'."""

from itertools import pairwise

import numpy as np

from smtflow.analyse.analyses import SEGMENTATION, Analyses
from smtflow.core.annotated import Annotated
from smtflow.core.lattice import Lattice, k_best
from smtflow.core.ragged import Ragged, offsets_of, span_positions
from smtflow.core.text import Text
from smtflow.morph.corpus_segmenter import CorpusSegmenter, Cut

# Keeps a sentence's first segmentation first where another ties with it.
_TIE_BREAK = 1e-6


def _best_choices(
    firsts: np.ndarray, sizes: np.ndarray, pieces: Ragged, scores: np.ndarray, k: int
) -> tuple[Ragged, np.ndarray]:
    """Each token has the cuts `firsts:firsts + sizes`. Returns a cut for each token, in each of the best."""
    if sizes.max(initial=1) == 1:
        return Ragged(firsts, np.array([0, len(firsts)])), np.zeros(1)
    labels = span_positions(firsts, sizes).astype(np.int32)
    tails = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    edge_scores = scores[labels] - _TIE_BREAK * (labels != firsts[tails])
    paths, totals = k_best(Lattice(len(sizes) + 1, tails, tails + 1, labels, edge_scores), pieces, k)
    return Ragged(labels[paths.values], paths.offsets), totals


def segmented(
    segmenter: CorpusSegmenter, words: Text, kept_whole: np.ndarray, k: int = 1, threads: int | None = None
) -> Analyses:
    """`kept_whole` flags the tokens that must not be cut."""
    found = segmenter.alternatives(words.vocab, k, threads)
    found += [[Cut(word, 0.0)] for word in words.vocab.words]
    pieces = Text.from_lines(cut.pieces for cuts in found for cut in cuts)
    starts = offsets_of([len(cuts) for cuts in found])
    kinds = words.sentences.values + len(words.vocab) * kept_whole
    firsts, sizes = starts[kinds], np.diff(starts)[kinds]

    chosen, offsets, totals = Ragged(firsts, words.sentences.offsets), np.arange(len(words) + 1), {}
    if k > 1:
        scores = np.array([cut.score for cuts in found for cut in cuts])
        best = [
            _best_choices(firsts[start:end], sizes[start:end], pieces.sentences, scores, k)
            for start, end in pairwise(words.sentences.offsets.tolist())
        ]
        chosen = Ragged.concatenate([Ragged.from_rows([]), *(choices for choices, _ in best)])
        offsets = offsets_of([len(choices) for choices, _ in best])
        totals = {SEGMENTATION: np.concatenate([np.empty(0), *(own for _, own in best)])}
    tokens = pieces.sentences.take(chosen.values)
    inputs = Text(pieces.vocab, Ragged(tokens.values, tokens.offsets[chosen.offsets])).compact()
    origins = np.repeat(chosen.position_of_each_value(), tokens.lengths)
    return Analyses(words, Annotated(inputs), origins, offsets, totals, k)
