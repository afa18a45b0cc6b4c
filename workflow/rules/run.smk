# Reads the config, plans the run, and looks after results/ around it.

import atexit
import json
import os
from pathlib import Path

from snakemake.settings.enums import RerunTrigger

from smtflow.core.process import exit_on_fault
from smtflow.experiment.bundle import REQUEST_VARIABLE
from smtflow.experiment.layers import file_layer, override_layer, parse_override
from smtflow.experiment.run import Run
from smtflow.experiment.store import Store
from smtflow.experiment.summary import summary

STORE = Store()


def plan_run():
    request = json.loads(os.environ.get(REQUEST_VARIABLE, "{}"))
    files = list(workflow.overwrite_configfiles)
    config_path = Path(request.get("config") or (files.pop(0) if files else "config.yaml"))
    overrides = [
        *map(file_layer, files),
        override_layer(workflow.config_settings.config, "--config"),
        *map(parse_override, request.get("set", [])),
    ]
    return Run(config_path, overrides)


# A cluster job reads this file too. It must see the run as it was planned, never the live config.
RUN = None
if workflow.is_main_process:
    with exit_on_fault():
        RUN = plan_run()

    workdir: RUN.folder


def trust_only_the_store():
    """As `--nolock --ignore-incomplete --rerun-triggers mtime`.

    A result's path changes with all that shapes it, it appears only when whole, and a run holds a lock
    that dies with it. So Snakemake's own records could only cause needless work or block a resume. A
    profile could say this, but none is found beside a top-level Snakefile.
    """
    workflow.persistence.lock = workflow.persistence.noop
    workflow.dag.ignore_incomplete = True
    workflow.dag_settings.rerun_triggers = frozenset({RerunTrigger.MTIME})


def sum_up():
    """Last of all: no hook fires after a dry run, or a run with nothing to do."""
    if workflow.dryrun:
        planned = (job for job in workflow.dag.needrun_jobs(exclude_finished=False) if job.wildcards)
        print(RUN.forecast({f"{job.name}/{job.wildcards.key}" for job in planned}))
    elif RUN.is_finished():
        print(summary(RUN.store.results))


def wanted_results(wildcards):
    # Not sooner: Snakemake reads this file before it makes those objects.
    trust_only_the_store()
    # Not for --dag and its like, whose output must stay clean.
    if workflow.execution_settings:
        atexit.unregister(sum_up)
        atexit.register(sum_up)
    results = [ancient(str(STORE.marker(address))) for address in RUN.wanted]
    return results if RUN.was_published else [*results, rules.publish.output[0]]


onstart:
    with exit_on_fault():
        RUN.start()


onsuccess:
    with exit_on_fault():
        RUN.publish()


onerror:
    with exit_on_fault():
        RUN.publish()
