import json
import os
import signal
import subprocess
import sys
import time

import pytest

from smtflow.align.training import train_aligner
from smtflow.core.model_files import save_model
from smtflow.core.text import Bitext
from smtflow.experiment.bundle import BUNDLE
from smtflow.experiment.job import PART_STEPS, Job, Share
from smtflow.experiment.store import Store
from smtflow.text.tokenizer import tokenize

PARTS = {part for parts in PART_STEPS.values() for part in parts}
# More than the documents, the test sentences, and the pairs of one entry.
SHARDS = 3
CONFIG = """source: de
target: en
corpus:
  train:
    - {source: train.de, target: train.en}
    - {source: de, target: en, unit: document}
    - {source: lone.de, target: lone.en}
  test:
    animals: {source: test.de, target: test.en}
  gold: {source: gold.de, target: gold.en, links: gold.links}
  monolingual: [train.en]
class_lm: {count: 0}
features: {rare_phrases: [1], plugins: [own.py:Long]}
prepare: {aligner: aligner, min_pair_score: -1}
align: {models: [ibm1, ibm2-table], ibm1_iterations: 1, ibm2_iterations: 1}
sentalign: {word_list: words.tsv}
decode: {nbest: 10}
"""
PLUGIN = """from smtflow.decode.features.base import OptionFeature
class Long(OptionFeature):
    name, initial_weights = "Long0", (0.1,)
    def values(self, options):
        return options.sources.sentences.lengths[:, None] > 2
"""


def fill(project):
    folder = project.fill().folder
    sides = ((folder / f"train.{language}").read_text(encoding="utf-8") for language in ("de", "en"))
    pairs = list(zip(*map(str.splitlines, sides), strict=True))
    project.write("train", [*pairs[:150], ("", "No source."), pairs[0]])
    project.write("lone", [("Ein Igel, 3 Hasen!", "A hedgehog, 3 hares!")])
    project.write("test", [pairs[199], ("Der alte Yeti wartet hier.", "The old yeti waits here.")])
    for side, language in enumerate(("de", "en")):
        (folder / language).mkdir()
        for start in (150, 170):
            text = " ".join(pair[side] for pair in pairs[start : start + 20])
            (folder / language / f"{start}.txt").write_text(text, encoding="utf-8")
    project.write("gold", [("Der Hund schläft.", "The dog sleeps .")])
    (folder / "gold.links").write_text("0-0 1-1 2-2 2?3\n")
    raw = zip(*pairs[:150], strict=True)
    save_model(train_aligner(Bitext(*map(tokenize, raw))), folder / "aligner")
    (folder / "own.py").write_text(PLUGIN)
    (folder / "words.tsv").write_text("Hund\tdog\n")
    (folder / "config.yaml").write_text(CONFIG)
    return project


def contents(project):
    store = project.results / "store"
    files = (path for address in project.stored() for path in (store / address).rglob("*") if path.is_file())
    return {str(path.relative_to(store)): path.read_bytes() for path in files}


def stored_parts(project):
    return sorted(step for address in project.stored() if (step := address.partition("/")[0]) in PARTS)


def costs(project, *steps):
    paths = sorted(path for step in steps for path in project.results.glob(f"logs/{step}/*.cost.json"))
    return [json.loads(path.read_text()) for path in paths]


def kill_during_em(project):
    command = [sys.executable, "-m", "smtflow", "run"]
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.DEVNULL, process_group=0) as run:
        while not any(project.results.glob("store/maximise_round/*/job.json")):
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def plain(new_project):
    project = fill(new_project("plain"))
    project.run()
    return project


@pytest.fixture(scope="module")
def sharded(new_project):
    project = fill(new_project("sharded"))
    project.edit("config.yaml", "decode:", f"shards: {SHARDS}\ndecode:")
    kill_during_em(project)
    project.parts_when_killed = stored_parts(project)
    project.costs_when_killed = costs(project, *PART_STEPS["align_words"])
    project.run()
    return project


def test_every_result_has_the_same_address_and_bytes(plain, sharded):
    expected, found = contents(plain), contents(sharded)
    assert found.keys() == expected.keys()
    # The report shows what each step cost.
    assert [name for name in expected if found[name] != expected[name] and "report.html" not in name] == []
    assert all(costs(sharded, part) for part in PARTS)


def test_further_features_are_tuned_and_a_users_code_runs_only_if_named(plain, smtflow):
    weights = json.loads((plain.results / "main/tune/weights.json").read_text())
    assert {"LM-monolingual", "OperationSequence0", "RarePhrases0", "Long0"} <= weights.keys()
    (log,) = plain.results.glob("logs/train_extra_lm/*.log")
    assert "that are dev or test references" in log.read_text()
    command = "translate", "results/main/system", "-i", "test.de"
    assert "--plugin file.py:Long" in smtflow(*command, cwd=plain.folder, fails=True).stderr
    translated = smtflow(*command, "--plugin", "own.py:Long", cwd=plain.folder).stdout
    assert translated == (plain.results / "main/translations/animals.txt").read_text()


def test_gold_links_are_scored_in_the_report(plain):
    folder = plain.results / "main" / "evaluate_links"
    assert (folder / "links.txt").read_text() == "0-0 1-1 2-2 2-3\n"
    assert json.loads((folder / "scores.json").read_text())["aer"] == 0
    row = "gold.links</td><td>1</td><td>0.00</td><td>100.00</td><td>100.00</td>"
    assert row in (plain.results / "report.html").read_text(encoding="utf-8")


def test_a_part_lasts_until_it_has_been_read(sharded):
    assert set(sharded.parts_when_killed) - {"expect_shard"} == {"start_alignment", "maximise_round"}
    assert stored_parts(sharded) == []


def test_a_killed_run_resumes_and_repeats_no_part(sharded):
    assert len(sharded.costs_when_killed) == SHARDS + 2
    assert all(cost in costs(sharded, *PART_STEPS["align_words"]) for cost in sharded.costs_when_killed)


def test_a_job_costs_what_its_parts_did_and_a_little_more(sharded):
    (whole,), parts = costs(sharded, "align_words"), costs(sharded, *PART_STEPS["align_words"])
    assert len(parts) == 2 * SHARDS + 2
    assert whole["cpu_seconds"] > sum(part["cpu_seconds"] for part in parts)
    peaks = [part["peak_megabytes"] for part in parts]
    assert max(peaks) <= whole["peak_megabytes"] < sum(peaks)


@pytest.mark.parametrize("shards", [1, SHARDS, 5])
def test_another_number_of_shards_reruns_nothing(sharded, shards):
    before = sorted((sharded.results / "logs").rglob("*.log")), costs(sharded, "*")
    sharded.run("--set", f"shards={shards}")
    assert (sorted((sharded.results / "logs").rglob("*.log")), costs(sharded, "*")) == before


RETRIED_RULE = """
from smtflow.experiment.store import Store
RUN, STORE = None, Store()
include: {rules!r} + '/jobs.smk'
include: {rules!r} + '/forking.smk'
rule decode_shard:
    output: result("decode_shard")
    threads: cores(sentences=4)
    resources:
        mem_mb=megabytes(corpus=1, corpus_share=4, candidates=100),
        runtime=cpu_seconds(sentences=60),
    shell: "echo {{threads}} {{resources.mem_mb}} {{resources.runtime}} >> requests; false"
"""


def test_resources_come_from_the_stored_job_and_double_on_a_retry(tmp_path):
    job = Job("decode_shard", training_characters=10**8, sentences=4000, nbest=200, share=Share("", 4, 0))
    Store(tmp_path / "results").save_job(job)
    (tmp_path / "Snakefile").write_text(RETRIED_RULE.format(rules=str(BUNDLE / "workflow/rules")))
    command = [sys.executable, "-m", "snakemake", Store().marker(job.address), "--cores=8", "--retries=1"]
    subprocess.run(command, cwd=tmp_path, capture_output=True)
    # 600 + 1.5 * (100 + 100 + 200) megabytes, and 10 + 4 * 1 minutes.
    assert (tmp_path / "requests").read_text() == "5 1200 14\n5 2400 28\n"
