"""The store: a folder for each result, named by its key, that appears only once it is whole.

results/store/<step>/<key>/       a result; its `job.json` says what made it
results/store/jobs/<step>/        what each job of a run is to do, fixed when the run starts
results/store/unfinished/         results being built
results/logs/<step>/<key>.*       a job's log, and its time and memory
"""

import fcntl
import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from smtflow.core.errors import InputError
from smtflow.core.lines import write_lines
from smtflow.experiment.job import Job

RESULTS = Path("results")
REPORT_FILES = ("scores.tsv", "seeds.tsv", "report.html")
RESERVED_NAMES = ("store", "logs", *REPORT_FILES)
MARKER = "job.json"


def write_json(path: Path, value: Any) -> None:
    write_lines(path, [json.dumps(value, indent=1, ensure_ascii=False)])


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


@dataclass(frozen=True)
class Store:
    results: Path = RESULTS

    @property
    def root(self) -> Path:
        return self.results / "store"

    @property
    def unfinished(self) -> Path:
        return self.root / "unfinished"

    def folder(self, address: str) -> Path:
        return self.root / address

    def marker(self, address: str) -> Path:
        return self.folder(address) / MARKER

    def log(self, address: str, suffix: str) -> Path:
        return self.results / "logs" / f"{address}.{suffix}"

    def job_file(self, address: str) -> Path:
        return self.root / "jobs" / f"{address}.json"

    def has(self, address: str) -> bool:
        return self.marker(address).exists()

    def save_job(self, job: Job) -> None:
        write_lines(self.job_file(job.address), [job.to_json()])

    def load_job(self, address: str) -> Job:
        return Job.from_json(self.job_file(address).read_text(encoding="utf-8"))

    def lock(self) -> IO[str]:
        """Held until the file is closed or the process ends, however it ends."""
        self.root.mkdir(parents=True, exist_ok=True)
        lock = (self.root / "lock").open("a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            message = "another run is already using this folder. Wait for it to end, or stop it."
            raise InputError(message, self.results.absolute()) from None
        return lock

    def _spare_folder(self) -> Path:
        self.unfinished.mkdir(parents=True, exist_ok=True)
        return self.unfinished / uuid.uuid4().hex

    def remove(self, folder: Path) -> None:
        """Move it away first, so that a kill never leaves half a result under its name."""
        with suppress(FileNotFoundError):
            shutil.rmtree(folder.rename(self._spare_folder()), ignore_errors=True)

    @contextmanager
    def building(self, job: Job) -> Iterator[Path]:
        """An empty folder, which becomes the job's result if the block ends well."""
        work, result = self._spare_folder(), self.folder(job.address)
        try:
            write_json(work / MARKER, job.identity)
            yield work
            if not (work / MARKER).exists():
                raise InputError("a later run has cleared this unfinished result away.", work)
            # A job left over from a killed run may have finished first, with the same bytes.
            if not self.has(job.address):
                self.remove(result)
                result.parent.mkdir(exist_ok=True)
                work.rename(result)
        finally:
            shutil.rmtree(work, ignore_errors=True)
