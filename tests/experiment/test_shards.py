import subprocess
import sys
from collections import Counter

import pytest

from smtflow.experiment import job as job_module
from smtflow.experiment.job import PART_STEPS, Job
from smtflow.experiment.run import Run

CONFIG = """source: de
target: en
corpus:
  train: [{source: text.de, target: text.en}, {source: text.de, target: text.en, unit: document}]
align: {ibm1_iterations: 2, ibm2_iterations: 3, hmm_iterations: 1}
"""


@pytest.fixture
def plan(tmp_path):
    for language in ("de", "en"):
        (tmp_path / f"text.{language}").write_text("one\ntwo\n")

    def run(more, config=CONFIG):
        (tmp_path / "config.yaml").write_text(config + more)
        return Run(tmp_path / "config.yaml")

    return run


def part_steps(run):
    return Counter(job.step for job in run.jobs.values() if job.share)


def test_the_number_of_shards_is_in_no_key(plan):
    assert plan("").wanted == plan("shards: 2").wanted == plan("shards: 7").wanted
    assert part_steps(plan("")) == {}


def test_each_round_of_the_schedule_is_sharded(plan):
    assert part_steps(plan("shards: 4")) == {
        "fit_sentence_model": 1,
        "align_sentences_shard": 4,
        "tokenize_shard": 4,
        "start_alignment": 1,
        "expect_shard": 7 * 4,
        "maximise_round": 6,
        "count_phrases_shard": 4,
        "decode_shard": 2 * 4,
    }


def test_without_documents_no_job_aligns_a_share_of_them(plan):
    run = plan("shards: 4", CONFIG.replace(", unit: document", ""))
    assert not part_steps(run).keys() & set(PART_STEPS["align_sentences"])


def test_a_part_is_read_only_on_behalf_of_its_own_job(plan):
    run = plan("shards: 2\nexperiments: {longer: {align: {ibm2_iterations: 4}}, wider: {shards: 3}}")
    for address, job in run.jobs.items():
        assert Job.from_json(job.to_json()).address == address
        for part in (run.jobs[part] for parts in job.parts.values() for part in parts):
            assert part.share.whole == (job.share.whole if job.share else address)
            assert part.step in PART_STEPS[run.jobs[part.share.whole].step]


@pytest.mark.parametrize(("step", "part"), [(step, part) for step in PART_STEPS for part in PART_STEPS[step]])
def test_an_edit_to_the_script_of_a_part_changes_the_key_of_the_whole(monkeypatch, step, part):
    before, digest = Job(step).address, job_module.source_digest
    edited = f"smtflow.steps.{part}"
    monkeypatch.setattr(
        job_module, "source_digest", lambda name, unused: "new" if name == edited else digest(name, unused)
    )
    assert Job(step).address != before


def test_planning_imports_no_arrays():
    script = "import sys, smtflow.experiment.run; print(sorted({'numpy', 'numba'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
