"""The jobs that combine a config's experiments. They are filed under `main`."""

from dataclasses import replace
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.experiment.job import Job
from smtflow.experiment.plan.planner import Experiment
from smtflow.experiment.variants import MAIN
from smtflow.settings.combine import COMBINED


def _sets(experiment: Experiment) -> dict[str, object]:
    """What tells its dev and test sets apart before they are read. Held-out ones are compared in the job."""
    paths = ["build_system", *(f"evaluate/{name}" for name in experiment.test_sets)]
    return {path: (text := experiment.jobs[path].inputs.get("set")) and text.content for path in paths}


def _members(experiments: dict[str, Experiment], names: tuple[str, ...], path: Path) -> dict[str, Experiment]:
    if COMBINED in map(str.lower, experiments):
        raise InputError(
            f"`combine` needs the name {COMBINED} for its results. Rename that experiment.", path
        )
    if unknown := [name for name in names if name not in experiments]:
        cause = f"`combine.experiments` names {unknown[0]}, which is no experiment"
        raise InputError(f"{cause}. Choose from: {', '.join(experiments)}.", path)
    members = {name: experiments[name] for name in names or experiments}
    if len(members) < 2:
        raise InputError("`combine` needs two or more experiments. Add some under `experiments`.", path)
    first, *others = members
    for name in others:
        if _sets(members[name]) != _sets(members[first]):
            cause = f"{name} and {first} differ in their dev or test sets, and so cannot be combined"
            raise InputError(f"{cause}. List under `combine.experiments` those that share them.", path)
    return members


def _dev_job(experiment: Experiment) -> Job:
    system = experiment.jobs["build_system"]
    parents = {role: system.parents[role] for role in ("corpus", "preprocessor", "lists", "scale")}
    settings = {key: value for key, value in system.settings.items() if key == "held_out"}
    return replace(
        system, step="decide_dev", settings=settings, parents=parents | {"decision": system.address}
    )


def plan_combination(experiments: dict[str, Experiment], config_path: Path) -> None:
    """Add the jobs, if the config asks for them."""
    if not (options := experiments[MAIN].config.combine):
        return
    members = _members(experiments, options.experiments, config_path)
    for member in members.values():
        member.jobs["decide_dev"] = _dev_job(member)
    first = next(iter(members.values()))
    models = dict.fromkeys(("corpus", "preprocessor"), first.jobs["segment_corpus"].address)
    models |= {"lm": first.jobs["train_lm"].address} if options.language_model else {}
    combine = options.model_dump() | {"experiments": list(members)}
    for test_set in first.test_sets:
        paths = {"dev": "decide_dev", "test": f"evaluate/{test_set}"}
        outputs = {
            f"{role}/{name}": member.jobs[path].address
            for name, member in members.items()
            for role, path in paths.items()
        }
        dev, test = (first.jobs[path] for path in paths.values())
        experiments[MAIN].jobs[f"combine/{test_set}"] = Job(
            "combine",
            {"combine": combine, "evaluate": test.settings["evaluate"]},
            models | outputs,
            training_characters=test.training_characters * options.regression,
            sentences=(dev.sentences + test.sentences) * len(members),
        )
