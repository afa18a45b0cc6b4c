"""One run of the workflow: the plan that the Snakefile asks about, and what happens around its jobs."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from smtflow.experiment.inputs import Inputs
from smtflow.experiment.job import Job
from smtflow.experiment.plan import plan_experiment, plan_report
from smtflow.experiment.publish import Publisher, wanted_items
from smtflow.experiment.store import RESULTS, Store
from smtflow.experiment.summary import summary
from smtflow.experiment.variants import Layer, load_experiments


class Run:
    def __init__(self, config_path: Path, overrides: Sequence[Layer] = ()) -> None:
        """Read the config and check its inputs. Nothing under `results/` changes until `start`."""
        configs = load_experiments(config_path, overrides)
        self.folder = config_path.absolute().parent
        self.store = Store(self.folder / RESULTS)
        inputs = Inputs(self.folder / ".snakemake" / "smtflow-inputs.json")
        self.experiments = {name: plan_experiment(config, inputs) for name, config in configs.items()}
        inputs.save()
        self.report = plan_report(self.experiments, self.folder)
        planned = [job for experiment in self.experiments.values() for job in experiment.jobs.values()]
        self.jobs: dict[str, Job] = {job.address: job for job in (*planned, self.report)}
        self.wanted = list(self.jobs)
        for experiment in self.experiments.values():
            self.jobs |= experiment.parts
        self._publisher = Publisher(self.store, wanted_items(self.experiments, self.report))
        self.is_published = self._publisher.is_current()
        self._lock: IO[str] | None = None

    def describe(self, address: str) -> str:
        """The job's name in messages: its step and set, and the experiments that share it."""
        users = [
            (name, path)
            for name, experiment in self.experiments.items()
            for path, job in experiment.jobs.items()
            if job.address == address
        ]
        if not users:
            return self.jobs[address].step
        return f"{users[0][1]} for {', '.join(dict.fromkeys(name for name, _ in users))}"

    def start(self) -> None:
        self._lock = self.store.lock()
        for leftover in list(self.store.unfinished.glob("*")):
            self.store.remove(leftover)
        for job in self.jobs.values():
            self.store.save_job(job)
        self._publisher.publish()

    def finish(self) -> None:
        """After success or failure alike, show what is done."""
        self._publisher.publish()
        self.print_summary()

    def print_summary(self) -> None:
        if self.store.has(self.report.address):
            sys.stdout.write(summary(self.store.results))
            sys.stdout.flush()
