# Forks local steps from one server, so that no job has to start Python and import Numba.

import functools
import inspect
import shlex
import subprocess
import sys

import snakemake.utils
from snakemake.benchmark import benchmarked

from smtflow.experiment.job_server import JobServer

SERVER = JobServer()
# Between a benchmark's samples, after this many quick ones. Each walks all of the job's memory.
SAMPLING_SECONDS = 5


class ForkingShell(shell):
    def __new__(cls, command, *arguments, **options):
        # A rule's threads, log and so on are its local variables.
        job = inspect.currentframe().f_back.f_locals | options
        if command != RUN_STEP:
            return super().__new__(cls, command, *arguments, **job)
        command = snakemake.utils.format(command, **job)
        watch = functools.partial(benchmarked, benchmark_record=job["bench_record"], interval=SAMPLING_SECONDS)
        if status := SERVER.run(shlex.split(command)[3:], job["resources"].tmpdir, watch):
            raise subprocess.CalledProcessError(status, command)


# A rule's `shell:` calls whatever has that name. A cluster job runs one step, and so would gain nothing;
# on macOS, the system's libraries are not safe to use after a fork.
if workflow.is_main_process and sys.platform == "linux":
    shell = ForkingShell
