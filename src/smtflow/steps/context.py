"""What a step's script is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smtflow.experiment.job import Job
from smtflow.experiment.store import Store


@dataclass(frozen=True)
class Context:
    job: Job
    store: Store
    output: Path
    """An empty folder to fill."""
    threads: int

    @property
    def settings(self) -> dict[str, Any]:
        return self.job.settings

    def parent(self, role: str) -> Path:
        return self.store.folder(self.job.parents[role])
