"""The experiments' translations of a test set, combined as learnt on their translations of the dev set."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from smtflow.combine.combination import Combination, combine
from smtflow.combine.scorers import LanguageModelScorer, RegressionScorer, Scorer
from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, write_lines
from smtflow.core.model_files import load_model
from smtflow.core.text import Bitext
from smtflow.experiment.store import read_json, write_json
from smtflow.lm.model import NgramModel
from smtflow.metrics import score
from smtflow.metrics.bootstrap import Bootstrap
from smtflow.regress.model import RegressionModel
from smtflow.settings.combine import CombineOptions
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.steps.context import Context
from smtflow.steps.lists import load_preprocessor


def _read(context: Context, role: str, names: tuple[str, ...]) -> tuple[dict[str, Any], list[list[str]]]:
    """A set's `source` and `references`, and each experiment's translation of it."""
    folders = [context.parent(f"{role}/{name}") for name in names]
    texts = [read_json(folder / "text.json") for folder in folders]
    for name, text in zip(names, texts, strict=True):
        if text != texts[0]:
            raise InputError(
                f"{name} and {names[0]} hold out different {role} sets, and so cannot be combined. "
                f"Give `corpus.{role}`, or list under `combine.experiments` those that share it."
            )
    return texts[0], [list(iter_raw_lines(folder / "final.txt")) for folder in folders]


def _scorers(context: Context, options: CombineOptions, sources: list[str]) -> dict[str, Scorer]:
    preprocessor = load_preprocessor(context)
    scorers: dict[str, Scorer] = {}
    if options.language_model:
        model = load_model(NgramModel, context.parent("lm") / "model")
        scorers["lm"] = LanguageModelScorer(model, preprocessor.prepare_target)
    if options.regression:
        pairs = load_model(Bitext, context.parent("corpus") / "train")
        scorers["regression"] = RegressionScorer(
            RegressionModel.build(pairs, threads=context.threads),
            preprocessor.prepare_source(sources),
            preprocessor.prepare_target,
        )
    return scorers


def _summary(found: Combination, outputs: dict[str, list[str]], scorer: score.Scorer) -> dict[str, Any]:
    bootstrap, (scores, statistics) = Bootstrap(len(found.lines)), scorer.measure(found.lines)
    combined, members = bootstrap.estimate("bleu", np.array(statistics["bleu"])), []
    for system, (name, lines) in enumerate(outputs.items()):
        own, statistics = scorer.measure(lines)
        difference = combined.against(bootstrap.estimate("bleu", np.array(statistics["bleu"])))
        member = {"name": name, "lines": found.lines_of(system), "vote_weight": found.vote_weights[system]}
        members.append(member | {"scores": asdict(own), "difference": asdict(difference)})
    counts = {"lines": len(found.lines), "merged": found.merged}
    return counts | {"scores": asdict(scores), "members": members, "weights": found.weights}


def run(context: Context) -> None:
    options = CombineOptions(**context.settings["combine"])
    evaluate, names = EvaluateSettings(**context.settings["evaluate"]), options.experiments
    (dev, dev_outputs), (test, test_outputs) = (_read(context, role, names) for role in ("dev", "test"))
    outputs = [known + new for known, new in zip(dev_outputs, test_outputs, strict=True)]
    scorers, known = _scorers(context, options, dev["source"] + test["source"]), len(dev["source"])
    found = combine(outputs, dev["references"], scorers, options, evaluate, threads=context.threads)
    found = replace(found, lines=found.lines[known:], writers=found.writers[known:])
    write_lines(context.output / "final.txt", found.lines)
    scorer = score.Scorer(test["references"], evaluate)
    write_json(
        context.output / "combination.json",
        _summary(found, dict(zip(names, test_outputs, strict=True)), scorer),
    )
