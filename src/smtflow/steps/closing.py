"""What follows a job's work: its cost is noted, and what is left of its parts is removed."""

import resource
import sys

from smtflow.experiment.job import Job
from smtflow.experiment.store import Store, read_json, write_json


def _all_parts(store: Store, job: Job) -> list[str]:
    """Those of a whole job, at any depth. A part has none of its own."""
    found: set[str] = set()
    waiting = [] if job.share else [job]
    while waiting:
        new = {address for addresses in waiting.pop().parts.values() for address in addresses} - found
        found |= new
        waiting += map(store.load_job, new)
    return sorted(found)


def record_cost(store: Store, job: Job, wall_seconds: float) -> None:
    """A sharded job's times are the sums over itself and its parts, and its peak is the highest of theirs."""
    # Snakemake's benchmark file samples the process now and then; these figures are exact.
    usage = resource.getrusage(resource.RUSAGE_SELF)
    own = {
        "wall_seconds": wall_seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    }
    files = [store.log(part, "cost.json") for part in _all_parts(store, job)]
    # Logs may be deleted between a kill and its resume, and no result should fail for that.
    costs = [own, *(read_json(path) for path in files if path.exists())]
    total = {name: (max if name == "peak_megabytes" else sum)(cost[name] for cost in costs) for name in own}
    write_json(store.log(job.address, "cost.json"), total)


def remove_stray_parts(store: Store, job: Job) -> None:
    """Snakemake removes a part once it has been read, but not if it is killed just then.

    The parts that this job read itself are left to Snakemake, since a retry would need them.
    """
    for address in set(_all_parts(store, job)).difference(*job.parts.values()):
        store.remove(store.folder(address))
