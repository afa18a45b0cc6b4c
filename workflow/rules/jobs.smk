# What every step's rule is made of. What a job depends on is planned in smtflow.experiment.plan.

import math
import sys

PYTHON = sys.executable
RUN_STEP = "{PYTHON:q} -m smtflow.steps {rule}/{wildcards.key} {threads} {log:q}"
MAX_THREADS = 16
# Rules state what they were measured to take. Other text and slower machines need more.
MEMORY_MARGIN, TIME_MARGIN = 1.5, 4
# To start Snakemake and Python on a node, and to compile the kernels there.
START_MB, START_MINUTES = 600, 10


wildcard_constraints:
    key="[0-9a-f]+",


def job_of(step, wildcards):
    address = f"{step}/{wildcards.key}"
    return RUN.jobs[address] if RUN else STORE.load_job(address)


def parents(step):
    def paths_of(wildcards):
        job = job_of(step, wildcards)
        parts = [STORE.folder(address) for addresses in job.parts.values() for address in addresses]
        paths = dict.fromkeys([*map(STORE.marker, job.parents.values()), *parts])
        return [ancient(str(path)) for path in paths]

    return paths_of


def result(step):
    return str(STORE.marker(f"{step}/{{key}}"))


def part(step):
    """A part of a sharded job. Snakemake removes it once all that read it are done."""
    return temp(directory(str(STORE.folder(f"{step}/{{key}}"))))


def log_file(step):
    return str(STORE.log(f"{step}/{{key}}", "log"))


def benchmark_file(step):
    return str(STORE.log(f"{step}/{{key}}", "benchmark.tsv"))


def title(step):
    return lambda wildcards: RUN.describe(f"{step}/{wildcards.key}") if RUN else step


def by_size(job, corpus=0, corpus_share=0, sentences=0, candidates=0, trained_words=0, budgeted=0):
    """The sum of each rate times the job's size in its unit.

    corpus        a million characters of training text, both sides together
    corpus_share  the same, divided among the shards
    budgeted      as `corpus`, up to the half of the job's memory budget that holds what waits
    sentences     a thousand sentences to translate, divided among the shards
    candidates    a hundred thousand entries of their n-best lists
    trained_words a million target words, as far as `neural.max_words` allows
    """
    shards = job.share.shards if job.share else 1
    text = (corpus + corpus_share / shards) * job.training_characters / 1e6
    text += min(budgeted * job.training_characters / 1e6, job.memory_mb / 2)
    if trained_words:
        text += trained_words * min(job.training_characters / 10, job.settings["neural"]["max_words"]) / 1e6
    return text + (sentences + candidates * job.nbest / 100) * job.sentences / 1000 / shards


def cores(**rates):
    def request(wildcards, rulename):
        return min(1 + int(by_size(job_of(rulename, wildcards), **rates)), MAX_THREADS)

    return request


def megabytes(**rates):
    def request(wildcards, rulename, attempt):
        peak = by_size(job_of(rulename, wildcards), **rates)
        return math.ceil(START_MB + MEMORY_MARGIN * peak) * 2 ** (attempt - 1)

    return request


def cpu_seconds(**rates):
    """Gives minutes, as `runtime` wants. It counts on no gain from threads."""

    def request(wildcards, rulename, attempt):
        seconds = by_size(job_of(rulename, wildcards), **rates)
        return math.ceil(START_MINUTES + TIME_MARGIN * seconds / 60) * 2 ** (attempt - 1)

    return request
