"""`smtflow run`: a thin launcher of the Snakefile."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from smtflow.core.errors import InputError
from smtflow.experiment.bundle import BUNDLE, PROFILES, REQUEST_VARIABLE


def _check_slurm(dry_run: bool) -> None:
    if find_spec("snakemake_executor_plugin_slurm") is None:
        raise InputError("--profile slurm needs a plugin. Run: pip install snakemake-executor-plugin-slurm")
    if not dry_run and shutil.which("sbatch") is None:
        raise InputError("--profile slurm needs sbatch, which is not here. Run this on a login node.")


def _find_profile(name: str) -> str:
    from snakemake.cli import get_profile_dir

    shipped = sorted(folder.name for folder in PROFILES.iterdir())
    if name in shipped:
        return str(PROFILES / name)
    if not name or get_profile_dir(name) is None:
        remedy = f"Name {', '.join(shipped)}, or a folder that holds a profile.yaml."
        raise InputError(f"--profile {name} is not a profile. {remedy}")
    return name


def command(
    *arguments: Annotated[str, Parameter(name="[CONFIG] [-- SNAKEMAKE_ARGS]")],
    assignments: Annotated[tuple[str, ...], Parameter(name="--set", negative=(), json_list=False)] = (),
    cores: Annotated[str, Parameter(name=["--cores", "--threads"])] = "all",
    profiles: Annotated[tuple[str, ...], Parameter(name="--profile", negative=(), json_list=False)] = (),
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
        Cores to use. On a cluster, the most that one job asks for; all sets no limit there.
    profiles
        Where jobs run: slurm, or the folder of a Snakemake profile. If repeated, later ones win.
    dry_run
        Only say which steps would run, and why.
    """
    has_config = bool(arguments) and not arguments[0].startswith("-")
    config = Path(arguments[0] if has_config else "config.yaml")
    if config.is_dir():
        config /= "config.yaml"
    if cores != "all" and not (cores.isdecimal() and int(cores) > 0):
        raise InputError(f"--cores {cores} is not a number of cores. Give 1 or more, or `all`.")
    if "slurm" in profiles:
        _check_slurm(dry_run)
    os.environ[REQUEST_VARIABLE] = json.dumps({"config": str(config), "set": assignments})

    from snakemake.cli import main as snakemake

    options = ["--snakefile", str(BUNDLE / "Snakefile"), "--cores", cores, *["--dry-run"] * dry_run]
    options += [f"--profile={_find_profile(name)}" for name in profiles]
    # The default scheduler starts a solver for each choice of jobs. This comes first, so the user's wins.
    snakemake(["--scheduler=greedy", *arguments[has_config:], *options])
