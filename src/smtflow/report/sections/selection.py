"""Experiments that train on a selection: what each selected, and BLEU against the size of the data."""

from collections.abc import Sequence
from typing import Any

from smtflow.metrics.bootstrap import Bootstrap
from smtflow.report.configs import flatten
from smtflow.report.plots import Line, Plot, colour
from smtflow.report.results import FINAL, Evaluation, Run, by_test_text, grouped
from smtflow.settings.select import SelectOptions

TITLE = "Selection"
_BUDGETS = {"select.words": None, "select.share": None}


def _analysis(run: Run) -> dict[str, Any]:
    return run.read("analyse_corpus", "corpus.json")


def _words(evaluation: Evaluation) -> int:
    return _analysis(evaluation.run)["train"]["source"]["tokens"]


def _curve(family: list[Evaluation], label: str, bootstrap: Bootstrap) -> Line:
    by_size = {_words(each): each for each in family}
    sizes = sorted(by_size)
    estimates = [bootstrap.estimate("bleu", by_size[size].statistics(FINAL, "bleu")) for size in sizes]
    scores, margins = [each.score for each in estimates], [each.margin for each in estimates]
    return Line(label, colour(family[0].run.position), sizes, scores, margins)


def _curves(evaluations: list[Evaluation]) -> list[Line]:
    """One for each group that differs only in budget. It ends at the run on all the data, if there is one."""
    selected = [each for each in evaluations if each.run.config["select"]]
    families = grouped(selected, lambda each: flatten(each.run.config) | _BUDGETS)
    methods = [family[0].run.config["select"]["method"] for family in families]
    bootstrap, lines = Bootstrap(len(evaluations[0].text["source"])), []
    for family, method in zip(families, methods, strict=True):
        first = family[0].run
        whole = [each for each in evaluations if each.run.config == first.config | {"select": None}]
        label = method if methods.count(method) == 1 else f"{method}, as in {first.name}"
        lines.append(_curve([*family, *whole], label, bootstrap))
    return lines


def _row(evaluation: Evaluation) -> dict[str, Any]:
    run, analysis = evaluation.run, _analysis(evaluation.run)
    select = run.config["select"]
    return {
        "run": run,
        "select": select,
        "train": analysis["train"],
        "pool_words": run.read("select_data", "selection.json")["pool_words"] if select else None,
        "set": analysis["sets"][evaluation.test_set],
        "bleu": evaluation.scores[FINAL]["bleu"],
    }


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    if not (selecting := [run for run in runs if run.config["select"]]):
        return {}
    tables, plots = {}, []
    for title, evaluations in by_test_text(runs).items():
        if lines := _curves(evaluations):
            tables[title] = list(map(_row, evaluations))
        if any(len(line.x) > 1 for line in lines):
            plots.append(
                Plot(f"BLEU against data size: {title}", "source tokens", "test BLEU", lines, "sizes")
            )
    searched = [run for run in selecting if run.config["select"]["search"]]
    return {
        "tables": tables,
        "plots": plots,
        "readers": [run for run in selecting if SelectOptions(**run.config["select"]).reads_text],
        "searched": [(run, run.read("select_data", "selection.json")["parameters"]) for run in searched],
    }
