"""What a system does with its reranked lists: the rule that picks, and the confidence in what it picks."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from smtflow.core.nbest import NBest
from smtflow.core.text import Text
from smtflow.decide.confidence import Confidence
from smtflow.decide.mbr import MbrRule
from smtflow.decide.rule_choice import RuleChoice, choose_rule
from smtflow.decide.rules import first_rows, stagewise_rows, sum_rows
from smtflow.metrics.metric import metric_for
from smtflow.metrics.references import References
from smtflow.metrics.sums import chrf_of_sums
from smtflow.settings.decide import DecideSettings, Rule
from smtflow.settings.evaluate import MetricName

_log = logging.getLogger(__name__)


class Reranked(NamedTuple):
    """Our decoder's lists after reranking, with its tokenised input and each candidate's final text."""

    sources: Text
    nbest: NBest
    rendered: Sequence[str]
    mbr_ranks: Sequence[int] | None = None
    """What MBR picks from each list, if that is known already."""


@dataclass(frozen=True, eq=False)
class Decision:
    rule: Rule
    confidence: Confidence

    def __post_init__(self) -> None:
        if self.rule not in get_args(Rule):
            raise ValueError(f"{self.rule!r} is no decision rule")


def rows_by_rule(rule: Rule, lists: Reranked, mbr: MbrRule, threads: int | None = None) -> np.ndarray:
    match rule:
        case "stagewise":
            return stagewise_rows(lists.nbest)
        case "first":
            return first_rows(lists.nbest)
        case "sum":
            return sum_rows(lists.nbest)
        case "reranked":
            return lists.nbest.offsets[:-1]
        case "mbr" if lists.mbr_ranks is not None:
            return lists.nbest.offsets[:-1] + lists.mbr_ranks
        case "mbr":
            return mbr.choose(lists.nbest, lists.rendered, threads).rows


def fit_decision(
    dev: Reranked,
    references: References,
    mbr: MbrRule,
    settings: DecideSettings = DecideSettings(),
    metric: MetricName = "bleu",
    threads: int | None = None,
) -> tuple[Decision, RuleChoice]:
    """`dev` must be reranked out of fold, and have sums. Text is scored as `mbr.evaluate` says."""

    def statistics(name: MetricName, rows: np.ndarray) -> np.ndarray:
        texts, one_each = [dev.rendered[row] for row in rows.tolist()], np.arange(len(rows) + 1)
        return metric_for(name, mbr.evaluate).statistics(texts, one_each, references, threads)

    is_cascade = dev.nbest.paths is not None or settings.rule == "stagewise"
    rules = [rule for rule in get_args(Rule) if is_cascade or rule != "stagewise"]
    chosen = {rule: rows_by_rule(rule, dev, mbr, threads) for rule in rules}
    choice = choose_rule(
        {rule: statistics(metric, rows) for rule, rows in chosen.items()}, metric, settings.rule
    )
    scores = ", ".join(f"{rule} {trial.score:.2f}" for rule, trial in choice.trials.items())
    _log.info("dev %s: %s; the final rule is %s (%s)", metric, scores, choice.rule, choice.reason)
    rows = chosen[choice.rule]
    chrf = chrf_of_sums(statistics("chrf", rows))
    return Decision(
        choice.rule, Confidence.fit(dev.sources, dev.nbest, rows, chrf, settings.good_chrf)
    ), choice
