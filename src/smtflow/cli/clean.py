"""`smtflow clean`."""

import logging
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

_log = logging.getLogger(__name__)


def command(
    config: Path = Path("config.yaml"),
    /,
    *,
    remove: Annotated[bool, Parameter(name=["--remove", "--yes"], negative=())] = False,
) -> None:
    """List the stored results that neither the config nor anything shown under results/ uses.

    Parameters
    ----------
    config
        The config beside results/.
    remove
        Remove them too, with their logs.
    """
    from smtflow.experiment.cleaning import remove_result, size_of, unused_results
    from smtflow.experiment.run import Run

    run = Run(config / "config.yaml" if config.is_dir() else config)
    with run.store.lock() if remove and run.store.root.exists() else nullcontext():
        unused, total = unused_results(run.store, run.addresses_in_use()), 0.0
        for address in unused:
            megabytes = size_of(run.store.folder(address)) / 1e6
            total += megabytes
            print(f"{megabytes:9.1f} MB  {run.store.folder(address)}")
            if remove:
                remove_result(run.store, address)
    outcome = "" if not unused else " Removed." if remove else " To remove them, add --remove."
    _log.info("%d unused results, %.1f MB.%s", len(unused), total, outcome)
