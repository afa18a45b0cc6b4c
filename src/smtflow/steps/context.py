"""What a step's script is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smtflow.core.parallel import shard_bounds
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

    def parts(self, role: str = "shards") -> list[Path]:
        """In order. A job that is not sharded has none."""
        return [self.store.folder(address) for address in self.job.parts.get(role, [])]

    def part(self, role: str) -> Path:
        (folder,) = self.parts(role)
        return folder

    @property
    def shard(self) -> tuple[int, int]:
        """Which shard this job is, and of how many. Any other job is the only shard of its work."""
        share = self.job.share
        return (share.shard, share.shards) if share and share.shard is not None else (0, 1)

    def bounds(self, total: int) -> tuple[int, int]:
        """The (start, end) of this job's share of `total` items."""
        return shard_bounds(total, *self.shard)
