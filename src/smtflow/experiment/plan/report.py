"""The report's job, and those that run only for its sake."""

from pathlib import Path
from typing import Any

from smtflow.experiment.job import Job
from smtflow.experiment.plan.planner import DEV, PREPROCESSOR, Experiment, Planner


def plan_analysis(planner: Planner) -> None:
    named = {name: planner.entry(name) for name in (DEV, *planner.experiment.test_sets)}
    held_out = {name: "dev" if name == DEV else "test" for name, entry in named.items() if not entry}
    inputs = {name: planner.describe(entry) for name, entry in named.items() if entry}
    parents = {"corpus": "prepare_corpus", "train": planner.pairs, "links": "symmetrize"} | PREPROCESSOR
    planner.add("analyse_corpus", {"held_out": held_out}, parents, inputs)
    if gold := planner.config.corpus.gold:
        inputs = {"corpus.gold": planner.inputs.describe_gold(gold)}
        planner.add("evaluate_links", planner.settings("symmetrize"), {"alignment": "align_words"}, inputs)


def _portable(value: Any, folder: Path) -> Any:
    """A config's values with paths relative to its folder, so that moving the folder changes no key."""
    if isinstance(value, dict):
        return {key: _portable(inner, folder) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_portable(inner, folder) for inner in value]
    if isinstance(value, Path):
        return str(value.relative_to(folder) if value.is_relative_to(folder) else value)
    return value


def plan_report(experiments: dict[str, Experiment], folder: Path) -> Job:
    """Its parents are all other jobs, each as `<experiment>/<path>`."""
    parents: dict[str, str] = {}
    described = []
    for name, experiment in experiments.items():
        parents |= {f"{name}/{path}": job.address for path, job in experiment.jobs.items()}
        config = _portable(experiment.config.model_dump(exclude={"shards"}), folder)
        del config["phrases"]["memory_mb"], config["lm"]["memory_mb"]
        config["tune"]["seed"] = experiment.config.tuning_seed
        described.append({"name": name, "test_sets": experiment.test_sets, "config": config})
    sentences = sum(
        job.sentences for each in experiments.values() for job in each.jobs.values() if job.step == "evaluate"
    )
    return Job("report", {"experiments": described}, parents, sentences=sentences)
