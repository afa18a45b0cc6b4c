# What every step's rule is made of. What a job depends on is planned in smtflow.experiment.plan.

import math
import sys

PYTHON = sys.executable
RUN_STEP = "{PYTHON:q} -m smtflow.steps {rule}/{wildcards.key} {threads} {log:q}"
MAX_THREADS = 16


wildcard_constraints:
    key="[0-9a-f]+",


def job_of(step, wildcards):
    address = f"{step}/{wildcards.key}"
    return RUN.jobs[address] if RUN else STORE.load_job(address)


def parents(step):
    def markers(wildcards):
        addresses = dict.fromkeys(job_of(step, wildcards).parents.values())
        return [ancient(str(STORE.marker(address))) for address in addresses]

    return markers


def result(step):
    return str(STORE.marker(f"{step}/{{key}}"))


def log_file(step):
    return str(STORE.log(f"{step}/{{key}}", "log"))


def benchmark_file(step):
    return str(STORE.log(f"{step}/{{key}}", "benchmark.tsv"))


def title(step):
    return lambda wildcards: RUN.describe(f"{step}/{wildcards.key}") if RUN else step


def by_size(step, base, per_training_mb=0, per_1000_sentences=0):
    def amount(wildcards):
        job = job_of(step, wildcards)
        return base + per_training_mb * job.training_characters / 1e6 + per_1000_sentences * job.sentences / 1000

    return amount


def threads_for(step, **rates):
    amount = by_size(step, 1, **rates)
    return lambda wildcards: min(int(amount(wildcards)), MAX_THREADS)
