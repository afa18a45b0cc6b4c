"""Start-up: `--help`, the default experiment before and after compiling, and a run with nothing to do."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

from measure import SMTFLOW, Cost, measure

from smtflow.cli.main import COMMANDS

REPEATS = 3


def quickest(*arguments: object) -> Cost:
    return min((measure([*SMTFLOW, *arguments]) for _ in range(REPEATS)), key=lambda cost: cost.cpu_seconds)


def time_help() -> None:
    for command in ([], *([name] for name in COMMANDS)):
        print(*command, f"--help: {quickest(*command, '--help').cpu_seconds:.2f} CPU s", flush=True)


def time_runs(folder: Path) -> None:
    os.environ["SMTFLOW_CACHE"] = str(folder / "kernels")
    measure([*SMTFLOW, "init", folder])
    run = ("run", folder, "--", "--quiet", "all")
    cold = measure([*SMTFLOW, *run])
    print(f"default experiment, compiling the kernels: {cold}", flush=True)
    shutil.rmtree(folder / "results")
    warm = measure([*SMTFLOW, *run])
    print(f"default experiment, kernels cached: {warm}")
    print(f"compiling: {cold.cpu_seconds - warm.cpu_seconds:.1f} CPU s")
    print(f"nothing to do: {quickest(*run)}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--only", choices=["help", "runs"])
    options.add_argument(
        "--keep", type=Path, help="a new folder in which to leave the experiment and kernels"
    )
    arguments = options.parse_args()
    if arguments.only != "runs":
        time_help()
    if arguments.only != "help":
        with tempfile.TemporaryDirectory() as scratch:
            time_runs(Path(arguments.keep or scratch).absolute())


if __name__ == "__main__":
    main()
