"""`smtflow run`: a thin launcher of the Snakefile."""

import json
import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.core.errors import InputError
from smtflow.experiment.bundle import BUNDLE, REQUEST_VARIABLE


def command(
    *arguments: Annotated[str, Parameter(name="[CONFIG] [-- SNAKEMAKE_ARGS]")],
    assignments: Annotated[tuple[str, ...], Parameter(name="--set", negative=(), json_list=False)] = (),
    cores: Annotated[str, Parameter(name=["--cores", "--threads"])] = "all",
    dry_run: Annotated[bool, Parameter(name=["--dry-run", "-n"], negative=())] = False,
) -> None:
    """Run the experiments of a config. Results appear in results/ beside it.

    Parameters
    ----------
    arguments
        The config (config.yaml if none is named), then any options for Snakemake.
    assignments
        Change a setting for this run, as in --set lm.order=3. May be repeated.
    cores
        Cores to use.
    dry_run
        Only say which steps would run, and why.
    """
    has_config = bool(arguments) and not arguments[0].startswith("-")
    config = Path(arguments[0] if has_config else "config.yaml")
    if config.is_dir():
        config /= "config.yaml"
    if cores != "all" and not (cores.isdecimal() and int(cores) > 0):
        raise InputError(f"--cores {cores} is not a number of cores. Give 1 or more, or `all`.")
    os.environ[REQUEST_VARIABLE] = json.dumps({"config": str(config), "set": assignments})

    from snakemake.cli import main as snakemake

    options = ["--snakefile", str(BUNDLE / "Snakefile"), "--cores", cores, *["--dry-run"] * dry_run]
    snakemake([*arguments[has_config:], *options])
