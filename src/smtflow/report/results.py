"""What the report reads of a finished experiment."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from smtflow.core.lines import iter_raw_lines
from smtflow.experiment.job import digest
from smtflow.experiment.store import Store, read_json

FINAL = "final"
METRICS = {"bleu": "BLEU", "chrf": "chrF"}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One experiment on one test set: the files of its `evaluate` job."""

    run: "Run"
    test_set: str
    folder: Path

    @cached_property
    def scores(self) -> dict[str, dict[str, Any]]:
        """By decision."""
        return read_json(self.folder / "scores.json")

    @cached_property
    def text(self) -> dict[str, Any]:
        """`source` and `references`."""
        return read_json(self.folder / "text.json")

    @cached_property
    def coverage(self) -> dict[str, Any] | None:
        """How the confidences did, unless every line is blank."""
        return read_json(self.folder / "coverage.json")

    def signature(self, metric: str) -> str:
        return self.scores[FINAL][f"{metric}_signature"]

    def statistics(self, decision: str, metric: str) -> np.ndarray:
        return np.load(self.folder / f"{decision}.{metric}.npy")

    def translations(self) -> list[str]:
        return list(iter_raw_lines(self.folder / f"{FINAL}.txt"))

    def phrases(self) -> list[list[list]]:
        return read_json(self.folder / "phrases.json")


@dataclass(frozen=True, eq=False)
class Run:
    """One experiment. The report takes a list of these, with the baseline first."""

    name: str
    position: int
    """Its place in that list, which gives it one colour all over the page."""
    config: dict[str, Any]
    test_sets: list[str]
    jobs: dict[str, str]
    """Addresses in the store, by `<step>` or `<step>/<set>`."""
    store: Store

    def read(self, job: str, file: str) -> Any:
        return read_json(self.store.folder(self.jobs[job]) / file)

    @cached_property
    def rule_choice(self) -> dict[str, Any]:
        return self.read("build_system", "rule.json")

    @cached_property
    def combinations(self) -> dict[str, dict[str, Any]]:
        """By test set. Only the first run has them."""
        jobs = (job for job in self.jobs if job.startswith("combine/"))
        return {job.partition("/")[2]: self.read(job, "combination.json") for job in jobs}

    def cost(self, job: str) -> dict[str, float] | None:
        """Logs are no part of a result, and may have been removed."""
        path = self.store.log(self.jobs[job], "cost.json")
        return read_json(path) if path.exists() else None

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        folders = {name: self.store.folder(self.jobs[f"evaluate/{name}"]) for name in self.test_sets}
        return [Evaluation(self, name, folder) for name, folder in folders.items()]


def grouped(items: Iterable[Any], key: Callable[[Any], Any]) -> list[list[Any]]:
    """The items whose keys, any JSON values, are equal; in order of first occurrence."""
    groups: dict[str, list] = {}
    for item in items:
        groups.setdefault(digest(key(item)), []).append(item)
    return list(groups.values())


def sharing(runs: Sequence[Run], job: str) -> list[list[Run]]:
    """The runs behind each distinct result of a job."""
    return grouped(runs, lambda run: run.jobs[job])


def by_test_text(runs: Sequence[Run]) -> dict[str, list[Evaluation]]:
    """Evaluations on the very same sentences and references, under a title. A set's name proves nothing."""
    titled: dict[str, list[Evaluation]] = {}
    evaluations = (evaluation for run in runs for evaluation in run.evaluations)
    for group in grouped(evaluations, lambda evaluation: (evaluation.test_set, evaluation.text)):
        name = group[0].test_set
        titled[f"{name} (of {group[0].run.name})" if name in titled else name] = group
    return titled
