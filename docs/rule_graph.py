"""Draws the default run in architecture.md: `python docs/rule_graph.py`. A test keeps it current."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from smtflow.experiment.bundle import BUNDLE
from smtflow.experiment.inputs import Inputs
from smtflow.experiment.job import Job
from smtflow.experiment.plan.experiment import plan_experiment
from smtflow.experiment.plan.report import plan_report
from smtflow.experiment.variants import MAIN, load_experiments

PAGE = Path(__file__).with_name("architecture.md")


def _default_jobs() -> dict[str, Job]:
    config = load_experiments(BUNDLE / "config.yaml")[MAIN]
    with TemporaryDirectory() as scratch:
        inputs = Inputs(BUNDLE, Path(scratch, "inputs.json"), Path(scratch), may_download=False)
        experiment = plan_experiment(config, inputs)
    return experiment.jobs | {"report": plan_report({MAIN: experiment}, BUNDLE)}


def _arrows(jobs: dict[str, Job]) -> Iterator[str]:
    """One for each parent that no other parent leads to. Jobs are planned after their parents."""
    nodes: dict[str, str] = {}
    ancestors: dict[str, set[str]] = {}
    for path, job in jobs.items():
        name = re.sub(r"\W+", "_", path)
        nodes[job.address] = name if name == path else f'{name}["{path}"]'
        parents = dict.fromkeys(job.parents.values())
        indirect = set().union(*(ancestors[parent] for parent in parents))
        ancestors[job.address] = indirect | {*parents}
        yield from (
            f"  {nodes[parent]} --> {nodes[job.address]}\n" for parent in parents if parent not in indirect
        )


def render() -> str:
    graph = f"```mermaid\nflowchart TD\n{''.join(_arrows(_default_jobs()))}```"
    return re.sub("```mermaid.*?```", graph, PAGE.read_text(encoding="utf-8"), flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
