"""One run of the workflow: the plan that the Snakefile asks about, and what happens around its jobs."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO

from smtflow.experiment.causes import explain
from smtflow.experiment.inputs import Inputs
from smtflow.experiment.job import Job
from smtflow.experiment.layers import Layer
from smtflow.experiment.plan.combination import plan_combination
from smtflow.experiment.plan.experiment import plan_experiment
from smtflow.experiment.plan.report import plan_report
from smtflow.experiment.publish import Publisher, wanted_items
from smtflow.experiment.store import RESULTS, Store, read_json
from smtflow.experiment.variants import MAIN, load_experiments

_NAMES_SHOWN = 3


class Run:
    def __init__(
        self, config_path: Path, overrides: Sequence[Layer] = (), *, may_download: bool = False
    ) -> None:
        """Read the config and check its inputs. Nothing under `results/` changes until `start`."""
        configs = load_experiments(config_path, overrides)
        self.folder = config_path.absolute().parent
        self.store = Store(self.folder / RESULTS)
        # Downloads lie beside results/, since every job of a cluster can see that folder.
        memory, downloads = self.folder / ".snakemake" / "smtflow-inputs.json", self.folder / "downloads"
        inputs = Inputs(self.folder, memory, downloads, may_download=may_download)
        self.experiments = {name: plan_experiment(config, inputs) for name, config in configs.items()}
        inputs.save()
        plan_combination(self.experiments, config_path)
        self.report = plan_report(self.experiments, self.folder)
        planned = [job for experiment in self.experiments.values() for job in experiment.jobs.values()]
        self.jobs: dict[str, Job] = {job.address: job for job in (*planned, self.report)}
        self.wanted = list(self.jobs)
        for experiment in self.experiments.values():
            self.jobs |= experiment.parts
        self._publisher = Publisher(self.store, wanted_items(self.experiments, self.report))
        self.was_published = self._publisher.is_current()
        self._shown_before = self._publisher.last_shown()
        self._lock: IO[str] | None = None

    @cached_property
    def _users(self) -> dict[str, list[tuple[str, str]]]:
        """For each job, the experiments that share it and its path in each."""
        users: dict[str, list[tuple[str, str]]] = {}
        for name, experiment in self.experiments.items():
            for path, job in experiment.jobs.items():
                users.setdefault(job.address, []).append((name, path))
        return users

    def _cause(self, job: Job, name: str, path: str) -> str:
        if self.store.has(job.address):
            return "forced, or an earlier step runs again"
        # A new variant is explained by how it differs from `main`.
        before = self._shown_before.get(f"{name}/{path}")
        if before and self.store.has(before):
            return explain(job, read_json(self.store.marker(before)))
        counterpart = self.experiments[MAIN].jobs.get(path, job)
        return (
            explain(job, counterpart.identity) if counterpart.address != job.address else "no stored result"
        )

    def describe(self, address: str) -> str:
        """The job's step and set, the experiments that share it, and why it runs."""
        job = self.jobs[address]
        if address not in self._users:
            return job.step
        (name, path), names = self._users[address][0], dict.fromkeys(name for name, _ in self._users[address])
        sharing = ", ".join(names) if len(names) <= _NAMES_SHOWN else f"{name} and {len(names) - 1} more"
        return f"{path} for {sharing}: {self._cause(job, name, path)}"

    def forecast(self, addresses: Collection[str]) -> str:
        steps = [f"  {self.describe(address)}" for address in self.wanted if address in addresses]
        return "\n".join(["", "These steps would run:", *steps]) if steps else "No step would run."

    def start(self) -> None:
        self._lock = self.store.lock()
        for leftover in list(self.store.unfinished.glob("*")):
            self.store.remove(leftover)
        for job in self.jobs.values():
            self.store.save_job(job)
        self.publish()

    def publish(self) -> None:
        self._publisher.publish()

    def is_finished(self) -> bool:
        return self.store.has(self.report.address) and self._publisher.is_current()

    def addresses_in_use(self) -> set[str]:
        """What the config needs, and what `results/` shows even if the config has moved on."""
        is_complete = all(map(self.store.has, self.wanted))
        shown = (address for address in self._publisher.last_shown().values() if address)
        return {*(self.wanted if is_complete else self.jobs), *shown}
