# Reads the config, plans the run, and looks after results/ around it.

import atexit
import json
import os
import sys
import uuid
from pathlib import Path

from snakemake.settings.enums import RerunTrigger
from snakemake.utils import available_cpu_count

from smtflow.core.process import exit_on_fault
from smtflow.experiment.bundle import REQUEST_VARIABLE
from smtflow.experiment.layers import file_layer, override_layer, parse_override
from smtflow.experiment.run import Run
from smtflow.experiment.store import Store
from smtflow.experiment.summary import summary

STORE = Store()
LATEST_LAUNCH = STORE.root / "launch"


def plan_run():
    request = json.loads(os.environ.get(REQUEST_VARIABLE, "{}"))
    files = list(workflow.overwrite_configfiles)
    config_path = Path(request.get("config") or (files.pop(0) if files else "config.yaml"))
    overrides = [
        *map(file_layer, files),
        override_layer(workflow.config_settings.config, "--config"),
        *map(parse_override, request.get("set", [])),
    ]
    return Run(config_path, overrides, may_download=not workflow.output_settings.dryrun)


# A cluster job reads this file too. It must see the run as it was planned, never the live config.
RUN = None
if workflow.is_main_process:
    with exit_on_fault():
        RUN = plan_run()

    workdir: RUN.folder

elif config["launch"] != LATEST_LAUNCH.read_text():
    # Left in the queue by a killed run. Going on, Snakemake would delete a result that is now in use.
    sys.exit("error: a later run has taken this job over.")


localrules:
    build_system,
    report,


def brief_cluster_jobs():
    """They start beside results/, and get the name of this launch in place of any config."""
    launch = f"run-{uuid.uuid4().hex}"
    LATEST_LAUNCH.write_text(launch)
    workflow._workdir_init = os.getcwd()
    workflow.config_settings.configfiles = []
    workflow.config_settings.config_args = [f"launch={launch}"]
    # A failed job leaves no result. If there is one, it is another job's, and must stay.
    workflow.execution_settings.keep_incomplete |= workflow.non_local_exec


def lift_core_limit():
    """`--cores all` has counted the login node's cores, which say nothing of a compute node's."""
    if workflow.non_local_exec and workflow.resource_settings.cores == available_cpu_count():
        workflow.resource_settings.cores = workflow.global_resources["_cores"] = None


def trust_only_the_store():
    """As `--nolock --ignore-incomplete --rerun-triggers mtime`.

    A result's path changes with all that shapes it, it appears only when whole, and a run holds a lock
    that dies with it. So Snakemake's own records could only cause needless work or block a resume. A
    profile could say this, but none is found beside a top-level Snakefile.
    """
    workflow.persistence.lock = workflow.persistence.noop
    workflow.dag.ignore_incomplete = True
    workflow.dag_settings.rerun_triggers = frozenset({RerunTrigger.MTIME})


def mend_until():
    """Snakemake starts nothing after a job that `--until` names, not even another that it names.

    It has dropped all later jobs by then, so only that choice needs to know the names.
    """
    dag = workflow.dag
    dag.until_jobs = lambda: (job for job in dag.jobs if type(dag).in_until(dag, job))
    dag.in_until = lambda job: False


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
    lift_core_limit()
    mend_until()
    # Not for --dag and its like, whose output must stay clean.
    if workflow.execution_settings:
        atexit.unregister(sum_up)
        atexit.register(sum_up)
    results = [ancient(str(STORE.marker(address))) for address in RUN.wanted]
    return results if RUN.was_published else [*results, rules.publish.output[0]]


onstart:
    with exit_on_fault():
        RUN.start()
        brief_cluster_jobs()


onsuccess:
    with exit_on_fault():
        RUN.publish()


onerror:
    with exit_on_fault():
        RUN.publish()
