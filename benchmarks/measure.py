"""What the benchmarks share: their options, and the cost of a whole process."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

SMTFLOW = (sys.executable, "-m", "smtflow")


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.1f} CPU s, {self.wall_seconds:.1f} s wall, {self.peak_megabytes:.0f} MB"


def measure(command: Sequence[object], stdin: Path | None = None, stdout: Path | None = None) -> Cost:
    """Run a command. CPU time is user plus system, with start-up and child processes."""
    with ExitStack() as files:
        start = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=files.enter_context(stdout.open("wb")) if stdout else subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024)


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, required=True, help="the folder of corpora; see docs/benchmarks.md"
    )
    options.add_argument("--peers", type=Path, help="a folder of peers' binaries, to time in the same run")
    return options
