"""Each sentence's candidates: the systems' lines and a few merged ones, with their expected gain.

A line that has a reference is handled by beliefs that were learnt on the other folds, so the reranker
learns from candidates like those of new text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtflow.combine.beliefs import BeliefModel
from smtflow.combine.merging import Outputs, climb
from smtflow.combine.pieces import Pieces, interleaved
from smtflow.combine.votes import Votes
from smtflow.core.lines import normalise
from smtflow.core.parallel import chunks, map_threads, shard_bounds, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.metrics.references import References
from smtflow.metrics.sums import ORDERS
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.rerank import RerankSettings
from smtflow.tune.lists import best_rows

# A line is merged at each of these costs of a word, so that the reranker can set the text's length.
_WORD_COSTS = (0.4, 0.1, 0.7)
_SENTENCES_PER_CHUNK = 32


class Candidates(NamedTuple):
    lines: list[str]
    """The same number for each sentence, the systems' first."""
    gains: np.ndarray
    vote_weights: np.ndarray


@dataclass(frozen=True, eq=False)
class _Proposer:
    pieces: Pieces
    systems: int
    lengths: np.ndarray
    """Of each sentence's reference, as expected."""
    word_costs: Sequence[float]

    def __call__(self, work: tuple[BeliefModel, int, int]) -> tuple[list[str], np.ndarray]:
        model, start, end = work
        lines = self.pieces.text.sentences.slice(start * self.systems, end * self.systems)
        beliefs = model.beliefs(Votes.count(self.pieces.words(lines), self.systems))
        worths = beliefs / (ORDERS * np.array(model.precisions)[:, None])
        outputs = Outputs(self.pieces, lines, self.systems, worths, self.lengths[start:end])
        sizes, usual = np.full(end - start, self.systems), _WORD_COSTS[0]
        best = lines.take(best_rows(outputs.gains(lines, sizes, usual), offsets_of(sizes)))
        merged: list[Ragged] = []
        for cost in self.word_costs:
            merged.append(climb(outputs, merged[0] if merged else best, cost))
        candidates = interleaved([lines, *merged], end - start)
        return self.pieces.lines(candidates), outputs.gains(candidates, sizes + len(merged), usual)


def _as_written(lines: list[str], outputs: Sequence[Sequence[str]]) -> list[str]:
    """A candidate that a system wrote keeps that system's white space and normal form."""
    systems, size, restored = len(outputs), len(lines) // len(outputs[0]), []
    for sentence, own in enumerate(zip(*outputs, strict=True)):
        written = {normalise(line): line for line in reversed(own)}
        merged = lines[sentence * size + systems : (sentence + 1) * size]
        restored += [*own, *(written.get(line, line) for line in merged)]
    return restored


def propose(
    outputs: Sequence[Sequence[str]],
    references: References,
    merge: bool,
    evaluate: EvaluateSettings,
    threads: int | None,
) -> Candidates:
    """`references` are those of the first lines."""
    systems, sentences, known = len(outputs), len(outputs[0]), len(references[0])
    lines = [line for texts in (outputs, references) for own in zip(*texts, strict=True) for line in own]
    pieces, split = Pieces.cut(lines, evaluate), systems * sentences
    words = pieces.words(pieces.text.sentences)
    wanted = words.slice(split, len(words))
    votes = Votes.count(
        interleaved([words.slice(0, systems * known), wanted], known), systems, len(references)
    )
    lengths = words.lengths[:split].reshape(sentences, systems).mean(axis=1)
    lengths *= (len(wanted.values) / len(references) + 1) / (lengths[:known].sum() + 1)

    def fit(part: tuple[int, int]) -> BeliefModel:
        return BeliefModel.fit(votes, systems, ~np.isin(np.arange(known), np.arange(*part)))

    folds = min(RerankSettings().folds, known)
    parts = [*(shard_bounds(known, fold, folds) for fold in range(folds)), (known, sentences)]
    models = list(map_threads(fit, parts, threads))
    work = [
        (model, first + start, first + end)
        for model, (first, last) in zip(models, parts, strict=True)
        for start, end in chunks(last - first, _SENTENCES_PER_CHUNK)
    ]
    proposer = _Proposer(pieces, systems, lengths, _WORD_COSTS if merge else ())
    texts, gains = zip(
        *with_progress(map_threads(proposer, work, threads), len(work), "combining"), strict=True
    )
    proposed = _as_written([line for text in texts for line in text], outputs)
    vote_weights = models[-1].weights[0][:systems]
    return Candidates(proposed, np.concatenate(gains), vote_weights - vote_weights.mean())
