"""Run one job of the workflow: `python -m smtflow.steps <step>/<key> THREADS LOG`, beside `results/`."""

import logging
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.plugins import Plugin
from smtflow.core.process import user_facing
from smtflow.core.sources import was_edited
from smtflow.experiment.job import PLUGIN, Job, file_digest
from smtflow.experiment.store import Store
from smtflow.steps.closing import record_cost, remove_stray_parts
from smtflow.steps.context import Context


def _check_inputs(job: Job) -> None:
    for text in job.inputs.values():
        for path, planned in text.files.items():
            if not Path(path).exists() or file_digest(path) != planned:
                raise InputError("the file changed during the run. Run again to use it as it is now.", path)


def run_job(store: Store, address: str, threads: int) -> None:
    started, job = time.monotonic(), store.load_job(address)
    step = import_module(f"smtflow.steps.{job.step}")
    if job.address != address or was_edited(step.__name__):
        raise InputError("smtflow or a library here differs from the one that started the run. Run again.")
    _check_inputs(job)
    for code in job.plugins.values():
        Plugin.named(code.entry[PLUGIN])
    with store.building(job) as output:
        step.run(Context(job, store, output, threads))
        _check_inputs(job)
        record_cost(store, job, time.monotonic() - started)
        remove_stray_parts(store, job)


def main(address: str, threads: str, log: str) -> None:
    with user_facing(prefix=f"  {address.partition('/')[0]}: "):
        to_file = logging.FileHandler(log, "w", encoding="utf-8")
        to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger().addHandler(to_file)
        try:
            run_job(Store(), address, int(threads))
        except Exception as error:
            # The terminal gets the error on the way out; the log needs its own copy.
            is_users = isinstance(error, InputError | OSError)
            to_file.stream.write(f"error: {error}\n" if is_users else traceback.format_exc())  # type: ignore[union-attr]
            to_file.flush()
            raise


if __name__ == "__main__":
    main(*sys.argv[1:])
