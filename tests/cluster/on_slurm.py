"""The workflow on a real Slurm. Plain `pytest` does not collect this file, since Slurm needs root:

sudo tests/cluster/with_slurm.sh "$(which pytest)" tests/cluster/on_slurm.py
"""

import os
import runpy
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]
Project = runpy.run_path(str(ROOT / "tests" / "workflow" / "conftest.py"))["Project"]

SMTFLOW = [sys.executable, "-m", "smtflow", "run", "--profile", "slurm"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--profile", "workflow/profiles/slurm", "--cores", "all"]
MORE_THAN_HERE = len(os.sched_getaffinity(0)) + 1
TIMEOUT_SECONDS = 900


class SlurmJob(NamedTuple):
    id: str
    state: str
    cpus: str
    memory: str
    comment: str

    @property
    def megabytes(self):
        return float(self.memory[:-1]) * {"M": 1, "G": 1024}[self.memory[-1]]


class Cluster:
    """Shows the jobs that were submitted since it was made."""

    def __init__(self):
        self._earlier = set()
        self._earlier = {job.id for job in self.jobs()}

    def jobs(self, rule="", state=""):
        command = ["squeue", "--noheader", "--states=all", "--sort=i", "--format=%i %T %C %m %k"]
        jobs = [SlurmJob(*line.split()) for line in subprocess.check_output(command, text=True).splitlines()]
        return [
            job
            for job in jobs
            if job.id not in self._earlier
            and job.comment.startswith(f"rule_{rule}")
            and job.state.startswith(state)
        ]

    def set_partition(self, state):
        """When it is down, jobs are accepted and stay in the queue."""
        subprocess.run(["scontrol", "update", "PartitionName=main", f"State={state}"], check=True)


def wait_for(condition, launcher):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (found := condition()):
        assert launcher.poll() is None, "the run ended too soon"
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@contextmanager
def launched(*command, cwd=ROOT):
    with subprocess.Popen(list(map(str, command)), cwd=cwd) as launcher:
        try:
            yield launcher
        finally:
            launcher.kill()


def shown_files(project):
    """The bytes of scores.tsv and of all under results/main, through its links."""
    paths = [project.results / "scores.tsv"]
    for folder, _, names in os.walk(project.results / "main", followlinks=True):
        paths += [Path(folder, name) for name in names]
    return {str(path.relative_to(project.results)): path.read_bytes() for path in paths}


def assert_same_results(project, expected):
    found = shown_files(project)
    assert found.keys() == expected.keys()
    assert [name for name in expected if found[name] != expected[name]] == []


def forget(project, *rules):
    for rule in rules:
        shutil.rmtree(project.results / "store" / rule)


@pytest.fixture(scope="module", autouse=True)
def private_slurm():
    if "SMTFLOW_PRIVATE_SLURM" not in os.environ:
        pytest.exit("these tests cancel jobs, so run them through tests/cluster/with_slurm.sh", 2)


@pytest.fixture(scope="module")
def local_run(tmp_path_factory, smtflow):
    """The folder, as it is after a local run without shards, and a copy of it."""
    project = Project(tmp_path_factory.mktemp("a project's folder", numbered=False), smtflow).fill()
    project.edit("config.yaml", "decode:", "align: {ibm1_iterations: 1, ibm2_iterations: 1}\ndecode:")
    project.run()
    return project, shutil.copytree(project.folder, tmp_path_factory.mktemp("kept") / "copy", symlinks=True)


@pytest.fixture
def project(local_run):
    """Always at one path, since an experiment records where its inputs are."""
    project, copy = local_run
    shutil.rmtree(project.folder)
    shutil.copytree(copy, project.folder, symlinks=True)
    return project


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    subprocess.run(["scancel", "--partition=main"], check=True)
    cluster.set_partition("UP")


def test_a_sharded_run_with_a_cancelled_job_and_an_edited_config_equals_the_local_run(
    project, cluster, tmp_path
):
    expected = shown_files(project)
    # The record of the config is the one place where the number of shards shows.
    record = "main/experiment.json"
    expected[record] = expected[record].replace(b'"shards": 1,', b'"shards": 2,')
    shutil.rmtree(project.results)
    options = ["--set", "shards=2", "--", "--set-threads", f"train_lm={MORE_THAN_HERE}"]
    with launched(*SMTFLOW, project.folder, *options, cwd=tmp_path) as launcher:
        wait_for(cluster.jobs, launcher)
        project.edit("config.yaml", "nbest: 10", "nbest: 3")
        cancelled = wait_for(lambda: cluster.jobs("expect_shard", "RUNNING"), launcher)[0]
        subprocess.run(["scancel", cancelled.id], check=True)
        project.edit("config.yaml", "corpus:", "corpus: [")
        assert launcher.wait(TIMEOUT_SECONDS) == 0

    assert_same_results(project, expected)
    first, retry = [job for job in cluster.jobs() if job.comment == cancelled.comment]
    assert (first.state, retry.state) == ("CANCELLED", "COMPLETED")
    assert retry.megabytes > first.megabytes
    assert [job for job in cluster.jobs() if job.state != "COMPLETED"] == [first]
    assert [int(job.cpus) for job in cluster.jobs("train_lm")] == [MORE_THAN_HERE]
    sharded = ["align_sentences_shard", "tokenize_shard", "count_phrases_shard", "decode_shard"]
    assert [len(cluster.jobs(rule)) for rule in sharded] == [2, 2, 2, 4]
    assert not (tmp_path / "results").exists()


def test_snakemake_jobs_never_read_the_config(project, cluster):
    expected = shown_files(project)
    forget(project, "select_mbr", "evaluate", "report")
    options = ["--configfile", project.folder / "config.yaml", "--set-threads", f"evaluate={MORE_THAN_HERE}"]
    cluster.set_partition("DOWN")
    with launched(*SNAKEMAKE, *options) as launcher:
        wait_for(cluster.jobs, launcher)
        project.edit("config.yaml", "corpus:", "corpus: [")
        cluster.set_partition("UP")
        assert launcher.wait(TIMEOUT_SECONDS) == 0

    assert_same_results(project, expected)
    assert {job.state for job in cluster.jobs()} == {"COMPLETED"}
    assert [int(job.cpus) for job in cluster.jobs("evaluate")] == [MORE_THAN_HERE]


def test_a_killed_run_resumes_and_its_queued_jobs_do_no_harm(project, cluster):
    expected = shown_files(project)
    forget(project, "select_mbr", "evaluate", "report")
    cluster.set_partition("DOWN")
    with launched(*SMTFLOW, cwd=project.folder) as launcher:
        (orphan,) = wait_for(lambda: cluster.jobs("select_mbr", "PENDING"), launcher)
    subprocess.run(["scontrol", "hold", orphan.id], check=True)
    cluster.set_partition("UP")

    with launched(*SMTFLOW, cwd=project.folder) as launcher:
        # The worst moment for it to start: the new run has made its result and is about to read it.
        wait_for(lambda: cluster.jobs("evaluate"), launcher)
        (marker,) = project.results.glob("store/select_mbr/*/job.json")
        made = marker.stat().st_mtime_ns
        subprocess.run(["scontrol", "release", orphan.id], check=True)
        assert launcher.wait(TIMEOUT_SECONDS) == 0

    assert [job.state for job in cluster.jobs()] == ["FAILED", "COMPLETED", "COMPLETED"]
    assert marker.stat().st_mtime_ns == made
    assert_same_results(project, expected)
