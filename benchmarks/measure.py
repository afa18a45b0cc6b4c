"""What the benchmarks share: their options, and the cost of a whole process."""

import argparse
import subprocess
import sys
import tempfile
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


# A process inherits its parent's peak memory, so a small one stands between the benchmark and the command.
_WATCHER = """
import os, sys
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
os.write(int(sys.argv[1]), f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}".encode())
sys.exit(status != 0)
"""


def measure(
    command: Sequence[object], stdin: Path | None = None, stdout: Path | None = None, cwd: Path | None = None
) -> Cost:
    """Run a command. CPU time is user plus system, with start-up and child processes."""
    with ExitStack() as files:
        report = files.enter_context(tempfile.TemporaryFile())
        start = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-S", "-c", _WATCHER, str(report.fileno()), *map(str, command)],
            stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=files.enter_context(stdout.open("wb")) if stdout else subprocess.DEVNULL,
            cwd=cwd,
            pass_fds=[report.fileno()],
        )
        if done.returncode:
            sys.exit(f"failed: {' '.join(map(str, command))}")
        report.seek(0)
        cpu_seconds, peak_megabytes = map(float, report.read().split())
    return Cost(cpu_seconds, time.monotonic() - start, peak_megabytes)


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, required=True, help="the folder of corpora; see docs/benchmarks.md"
    )
    options.add_argument("--peers", type=Path, help="a folder of peers' binaries, to time in the same run")
    return options
