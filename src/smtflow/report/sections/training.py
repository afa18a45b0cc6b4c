"""Plots of learning: by corpus size, by round of tuning, and by iteration of word alignment."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from smtflow.metrics.bootstrap import Bootstrap
from smtflow.report.configs import differing_only_in
from smtflow.report.plots import Line, Plot, colour, shared_name
from smtflow.report.results import FINAL, Evaluation, Run, by_test_text, sharing

TITLE = "Training"


def _curve(family: list[Run], evaluations: list[Evaluation], bootstrap: Bootstrap) -> Line:
    by_size = {
        each.run.read("prepare_corpus", "counts.json")["kept"]: each
        for each in evaluations
        if each.run in family
    }
    sizes = sorted(by_size)
    estimates = [bootstrap.estimate("bleu", by_size[size].statistics(FINAL, "bleu")) for size in sizes]
    scores, margins = [each.score for each in estimates], [each.margin for each in estimates]
    return Line(shared_name(family), colour(family[0].position), sizes, scores, margins)


def learning_curves(runs: Sequence[Run]) -> list[Plot]:
    """A plot for each test set, with a line for each group of runs that differ only in training size."""
    families, plots = differing_only_in(runs, "prepare.train_size"), []
    for title, evaluations in by_test_text(runs).items() if families else ():
        bootstrap = Bootstrap(len(evaluations[0].text["source"]))
        curves = (_curve(family, evaluations, bootstrap) for family in families)
        if lines := [line for line in curves if len(line.x) > 1]:
            plots.append(Plot(f"Learning curve: {title}", "training pairs kept", "test BLEU", lines, "sizes"))
    return plots


def _tuning_line(runs: list[Run]) -> Line:
    history = runs[0].read("tune", "history.json")
    rounds, scores = [entry["round"] for entry in history], [entry["bleu"] for entry in history]
    return Line(shared_name(runs), colour(runs[0].position), rounds, scores)


def _likelihood_line(runs: list[Run], direction: str) -> Line:
    rounds = [
        each for each in runs[0].read("align_words", "likelihoods.json") if each["direction"] == direction
    ]
    models = ", ".join(f"{count} × {name}" for name, count in Counter(e["model"] for e in rounds).items())
    # For each token, so that corpora of different sizes share an axis.
    likelihoods = [-math.log(each["perplexity"]) for each in rounds]
    label = f"{shared_name(runs)} ({models})"
    return Line(label, colour(runs[0].position), range(1, len(rounds) + 1), likelihoods)


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    tuning = Plot("Tuning", "round", "dev BLEU", [_tuning_line(group) for group in sharing(runs, "tune")])
    alignment = [
        Plot(
            f"EM likelihood: {direction}",
            "iteration",
            "log-likelihood per token",
            [_likelihood_line(group, direction) for group in sharing(runs, "align_words")],
        )
        for direction in ("forward", "reverse")
    ]
    return {"plots": [*alignment, tuning, *learning_curves(runs)]}
