"""One translation from several systems'.

With no reference, each sentence gets the line with the highest mean BLEU against all its lines: MBR with
equal weights. With references for the first lines, the reranker chooses among `candidates.py`'s lines by

    linear BLEU as expected + weights · (length, the scorers' columns)

The systems' weights are inside the expected BLEU; see `beliefs.py`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from smtflow.combine.candidates import Candidates, propose
from smtflow.combine.scorers import Scorer
from smtflow.core.errors import InputError
from smtflow.core.lines import normalise
from smtflow.core.nbest import NBest, Weights
from smtflow.decide.mbr import MbrRule
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.references import References, check_references
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.reranker import fit_reranker
from smtflow.settings.combine import CombineSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.settings.mbr import MbrSettings
from smtflow.settings.rerank import RerankSettings
from smtflow.tune.lists import best_rows

LEAST_REFERENCES = 10


@dataclass(frozen=True)
class Combination:
    lines: list[str]
    writers: list[list[int]]
    """For each line, the systems that wrote just that. A merged line has none."""
    vote_weights: list[float] = field(default_factory=list)
    """What each system's vote adds to a word's log odds of being right, beyond the mean system's."""
    weights: Weights = field(default_factory=dict)
    """The reranker's. Both are empty if there was no reference."""

    @property
    def merged(self) -> int:
        return self.writers.count([])

    def lines_of(self, system: int) -> int:
        return sum(system in own for own in self.writers)


def check_outputs(outputs: Sequence[Sequence[str]], references: References) -> None:
    if len(outputs) < 2 or any(isinstance(own, str) for own in outputs):
        raise InputError("combining needs two or more systems. Give the lines of each.")
    for number, own in enumerate(outputs, 1):
        if len(own) != len(outputs[0]):
            cause = f"system {number} has {len(own)} lines but the first has {len(outputs[0])}"
            raise InputError(f"{cause}. Give each system's translation of the same text.")
    if len(references):
        known = len(references[0])
        if not isinstance(references[0], str) and not LEAST_REFERENCES <= known <= len(outputs[0]):
            raise InputError(
                f"the reference has {known} lines, and the systems have {len(outputs[0])}. "
                f"Give references for their first lines, at least {LEAST_REFERENCES}, or none."
            )
        check_references(references, known)


def _as_lists(lines: list[str], scores: np.ndarray, sentences: int, metric: Bleu) -> NBest:
    offsets = np.arange(sentences + 1) * (len(lines) // sentences)
    return NBest(metric.tokenize.text(lines), offsets, {}, np.empty((len(lines), 0), np.float32), scores)


def _by_consensus(
    outputs: Sequence[Sequence[str]], evaluate: EvaluateSettings, threads: int | None
) -> list[str]:
    written = [line for own in zip(*outputs, strict=True) for line in own]
    lines = list(map(normalise, written))
    lists = _as_lists(lines, np.zeros(len(lines)), len(outputs[0]), Bleu(evaluate))
    return [
        written[row]
        for row in MbrRule.build(MbrSettings(scale=0), evaluate).choose(lists, lines, threads).rows
    ]


def _reranked(
    candidates: Candidates,
    sentences: int,
    references: References,
    scorers: Mapping[str, Scorer],
    evaluate: EvaluateSettings,
    threads: int | None,
) -> tuple[list[str], Weights]:
    metric, lines, known = Bleu(evaluate), list(map(normalise, candidates.lines)), len(references[0])
    lists = _as_lists(lines, candidates.gains, sentences, metric)
    columns = {name: scorer(lines, lists.offsets, threads) for name, scorer in scorers.items()}
    layout = {name: values.shape[1] for name, values in columns.items()}
    lists = replace(lists, layout=layout, features=np.hstack([lists.features, *columns.values()]))
    settings = RerankSettings(features=("length",), neural=False)
    lists = add_features(lists, settings=settings, threads=threads)
    tokens = lists.candidates.sentences.lengths[:, None]
    features = np.hstack((lists.features, tokens), dtype=np.float32)
    lists = replace(lists, layout=lists.layout | {"tokens": 1}, features=features)

    learnt = lists.take(np.arange(known))
    statistics = metric.statistics(lines[: learnt.offsets[-1]], learnt.offsets, references, threads)
    reranker, out_of_fold = fit_reranker(learnt, statistics, metric, settings, threads)
    scores = np.concatenate((out_of_fold.scores, reranker.rescore(lists).scores[learnt.offsets[-1] :]))
    return [candidates.lines[row] for row in best_rows(scores, lists.offsets)], reranker.weights


def combine(
    outputs: Sequence[Sequence[str]],
    references: References = (),
    scorers: Mapping[str, Scorer] | None = None,
    settings: CombineSettings = CombineSettings(),
    evaluate: EvaluateSettings = EvaluateSettings(),
    language: str | None = None,
    threads: int | None = None,
) -> Combination:
    """`outputs[system][sentence]` is detokenised text. `references` translate the first sentences, each of
    which is combined by models that were trained on other folds."""
    check_outputs(outputs, references)
    if scorers and not len(references):
        raise InputError(f"the weight of {' and '.join(scorers)} is learnt from references. Give one.")
    evaluate = evaluate.model_copy(update={"tokenizer": evaluate.tokenizer_for(language)})
    vote_weights: list[float] = []
    weights: Weights = {}
    if len(references):
        candidates = propose(outputs, references, settings.merge, evaluate, threads)
        lines, weights = _reranked(candidates, len(outputs[0]), references, scorers or {}, evaluate, threads)
        vote_weights = candidates.vote_weights.tolist()
    else:
        lines = _by_consensus(outputs, evaluate, threads) if len(outputs[0]) else []
    writers = [[n for n, own in enumerate(outputs) if own[row] == line] for row, line in enumerate(lines)]
    return Combination(lines, writers, vote_weights, weights)
