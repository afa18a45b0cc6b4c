import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

import smtflow

ROOT = Path(__file__).parents[2]


def contents(project):
    """All that an experiment shows, but its record of absolute paths."""
    files = (
        Path(folder, name)
        for folder, _, names in os.walk(project.results / "main", followlinks=True)
        for name in names
    )
    shown = {
        str(path.relative_to(project.results)): path for path in (*files, project.results / "scores.tsv")
    }
    return {name: path.read_bytes() for name, path in shown.items() if name != "main/experiment.json"}


def build_times(project):
    return {
        address: (project.results / "store" / address / "job.json").stat().st_mtime_ns
        for address in project.stored()
    }


def steps(addresses):
    return {address.partition("/")[0] for address in addresses}


def forecast(project, *arguments, **options):
    lines = project.run("--dry-run", *arguments, **options).stdout.partition("These steps would run:\n")[2]
    return dict(line.strip().partition(" for ")[::2] for line in lines.splitlines())


def start(project, *command):
    command = command or ("smtflow", "run")
    output = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(
        [sys.executable, "-m", *command], cwd=project.folder, start_new_session=True, **output
    )


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None, "the run ended too soon"
        time.sleep(0.01)


def survivors(process):
    """The processes of a run that `start` began."""
    found = []
    for other in psutil.process_iter():
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            if os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                found.append(other)
    return found


def test_a_second_run_does_nothing_even_without_snakemakes_records(finished_copy):
    before = build_times(finished_copy)
    shutil.rmtree(finished_copy.folder / ".snakemake")
    assert "No step would run." in finished_copy.run("--dry-run").stdout
    finished_copy.run()
    again = finished_copy.run()
    assert "Nothing to be done" in again.stderr
    assert "100.00" in again.stdout
    assert build_times(finished_copy) == before


def test_an_edit_reruns_its_steps_and_going_back_reruns_none(finished_copy, smtflow):
    project = finished_copy
    first, shown = build_times(project), contents(project)
    shutil.rmtree(project.folder / ".snakemake")
    project.edit("config.yaml", "decode:", "mbr: {scale: 0}\ndecode:")
    assert forecast(project) == {
        "tune_mbr": "main: mbr.scale is 0.0, not null",
        "build_system": "main: after tune_mbr",
        "select_mbr/animals": "main: after tune_mbr",
        "evaluate/animals": "main: after select_mbr, build_system",
        "report": "",
    }
    assert contents(project) == shown
    project.run()
    second = build_times(project)
    assert steps(second.keys() - first.keys()) == {
        "tune_mbr",
        "build_system",
        "select_mbr",
        "evaluate",
        "report",
    }
    assert first.items() <= second.items()
    assert contents(project) != shown

    project.edit("config.yaml", "mbr: {scale: 0}\n", "")
    # While they are shown, the results of the last run are in use.
    assert smtflow("clean", cwd=project.folder).stdout == ""
    project.run()
    assert (build_times(project), contents(project)) == (second, shown)

    mine = [
        project.results / "notes.txt",
        project.results / "store/tune/notes.txt",
        project.results / "main/notes.txt",
    ]
    for path in mine:
        path.write_text("mine")
    listed = smtflow("clean", cwd=project.folder).stdout
    assert {line.rpartition("/store/")[2] for line in listed.splitlines()} == second.keys() - first.keys()
    assert build_times(project) == second
    smtflow("clean", "--remove", cwd=project.folder)
    assert build_times(project) == first
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_a_file_replaced_by_an_older_one_is_named_as_the_cause(finished_copy):
    older = finished_copy.folder / "older"
    older.write_text((finished_copy.folder / "train.en").read_text().replace("dog", "cat"))
    os.utime(older, (0, 0))
    older.replace(finished_copy.folder / "train.en")
    planned = forecast(finished_copy)
    assert planned["prepare_corpus"] == f"main: {finished_copy.folder / 'train.en'} has changed"
    assert "align_sentences" not in planned


def test_a_change_to_imported_code_reruns_the_steps_that_run_it(finished_copy, tmp_path):
    package = shutil.copytree(Path(smtflow.__file__).parent, tmp_path / "src" / "smtflow")
    shutil.copytree(ROOT / "workflow", tmp_path / "workflow")
    shutil.copy(ROOT / "Snakefile", tmp_path)
    with (package / "phrases" / "smoothing.py").open("a") as source:
        source.write("_GOOD_TURING_PRIOR = 0.2\n")
    planned = forecast(finished_copy, env=os.environ | {"PYTHONPATH": str(package.parent)})
    assert planned["extract_phrases"] == "main: its code has changed"
    assert not {"align_words", "train_lm"} & planned.keys()


def test_a_run_that_stops_early_shows_nothing_stale(finished_copy):
    finished_copy.run("--set", "lm.order=2", "--", "--until", "train_lm")
    shown = finished_copy.results / "main"
    assert json.loads((shown / "train_lm/job.json").read_text())["settings"] == {"lm": {"order": 2}}
    assert (shown / "extract_phrases").exists()
    assert not any(
        os.path.lexists(shown / name) for name in ("tune", "system", "translations", "../scores.tsv")
    )


def test_until_may_name_a_step_and_a_later_one(finished_copy):
    until = ("--", "--until", "symmetrize", "extract_phrases")
    planned = forecast(finished_copy, "--set", "symmetrize.method=union", *until)
    assert list(planned) == ["symmetrize", "reorder_corpus", "extract_phrases"]


def test_killed_runs_resume_to_the_same_bytes_on_another_core_count(project, finished):
    plain_snakemake = ("snakemake", "-s", ROOT / "Snakefile", "--cores", "1")
    unfinished = project.results / "store" / "unfinished"
    for done, kill, how, command in (
        (2, os.killpg, signal.SIGKILL, ()),
        (6, os.kill, signal.SIGKILL, plain_snakemake),
        (10, os.killpg, signal.SIGINT, plain_snakemake),
    ):
        process = start(project, *command)
        wait_for(
            lambda done=done: len(project.stored()) >= done and any(unfinished.glob("*/job.json")), process
        )
        kill(process.pid, how)
        assert process.wait() != 0
        deadline = time.monotonic() + 30
        while survivors(process):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    project.run("--cores", "3")
    assert contents(project) == contents(finished)


def test_a_run_refuses_a_second_and_keeps_the_config_that_it_started_with(finished_copy, smtflow):
    project = finished_copy
    (project.folder / "own.py").write_text("def same(a, b): return a == b\n")
    project.edit("config.yaml", "decode:", "mbr: {scale: 2, gain: 'own.py:same', synonyms: 0.5}\ndecode:")
    process = start(project)
    try:
        wait_for(lambda: not (project.results / "scores.tsv").exists(), process)
        os.killpg(process.pid, signal.SIGSTOP)
        project.edit("config.yaml", "scale: 2", "scale: 3")
        assert "another run is already using this folder" in project.run(fails=True).stderr
        assert "another run" in smtflow("clean", "--remove", cwd=project.folder, fails=True).stderr
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGCONT)
    assert process.wait() == 0
    assert not survivors(process)
    assert json.loads((project.results / "main/tune_mbr/scale.json").read_text()) == {"scale": 2}

    translate = ("translate", "results/main/system", "-i", "test.de")
    assert "--plugin file.py:same" in smtflow(*translate, cwd=project.folder, fails=True).stderr
    allowed = smtflow(*translate, "--plugin", "own.py:same", cwd=project.folder)
    assert allowed.stdout == (project.results / "main/translations/animals.txt").read_text()


def test_an_input_that_changes_during_a_run_is_not_stored_under_the_old_key(finished_copy):
    project = finished_copy
    project.edit("config.yaml", "decode:", "mbr: {scale: 2}\ndecode:")
    process = start(project)
    wait_for(lambda: not (project.results / "scores.tsv").exists(), process)
    project.edit("test.en", "dog", "cat")
    assert process.wait() != 0
    logs = "".join(path.read_text() for path in (project.results / "logs/evaluate").glob("*.log"))
    assert "test.en: the file changed during the run" in logs
    assert not (project.results / "main/evaluate").exists()


def test_an_experiment_records_what_made_it(finished):
    record = json.loads((finished.results / "main/experiment.json").read_text())
    train = finished.folder / "train.de"
    assert record["inputs"][str(train)] == hashlib.sha256(train.read_bytes()).hexdigest()
    assert (record["config"]["seed"], record["config"]["lm"]["order"]) == (0, 5)
    assert {"smtflow", "Python", "numba", "numpy", "sacrebleu"} <= record["versions"].keys()
