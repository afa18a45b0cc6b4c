"""The time and memory of each job, as measured when it ran."""

from collections.abc import Iterable, Sequence
from typing import Any

from smtflow.report.results import Run

TITLE = "Time and memory"


def _total(costs: Iterable[dict[str, float] | None]) -> dict[str, float]:
    known = [cost for cost in costs if cost]
    return {
        "cpu_seconds": sum(cost["cpu_seconds"] for cost in known),
        "wall_seconds": sum(cost["wall_seconds"] for cost in known),
        "peak_megabytes": max((cost["peak_megabytes"] for cost in known), default=0),
    }


def describe(runs: Sequence[Run]) -> dict[str, Any]:
    first_user: dict[str, str] = {}
    experiments = []
    for run in runs:
        jobs: list[dict[str, Any]] = [
            {"name": job, "cost": run.cost(job), "owner": first_user.setdefault(address, run.name)}
            for job, address in run.jobs.items()
        ]
        experiments.append(
            {
                "run": run,
                "jobs": jobs,
                "total": _total(job["cost"] for job in jobs),
                "added": _total(job["cost"] for job in jobs if job["owner"] == run.name),
            }
        )
    return {"experiments": experiments}
