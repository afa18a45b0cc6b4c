import json
import shutil

import pytest
import sacrebleu

from smtflow import System

RULES = (
    "prepare_corpus align_sentences align_words symmetrize extract_phrases train_lm tune "
    "generate_nbest rerank select_mbr evaluate"
)


def test_a_simple_language_is_learnt(finished):
    final = (finished.results / "main/translations/animals.txt").read_text()
    assert final == (finished.folder / "test.en").read_text()
    decisions = ["chance", "first", "sum", "reranked", "mbr", "oracle", "final"]
    assert [key[2] for key in finished.scores()] == decisions
    assert float(finished.scores()["main", "animals", "chance"]["bleu"]) < 90
    assert finished.scores()["main", "animals", "final"]["bleu"] == "100.00"


def test_every_step_has_its_folder(finished):
    assert {path.name for path in (finished.results / "main").iterdir() if any(path.glob("*"))} >= set(
        RULES.split()
    )
    counts = json.loads((finished.results / "main/prepare_corpus/counts.json").read_text())
    assert counts == {"read": 220, "dropped": {}, "kept": 220}


def test_a_run_shows_progress_and_ends_with_its_scores(finished):
    assert "ibm2, iteration 1, forward: log-likelihood" in finished.first_run.stderr
    assert "100.00" in finished.first_run.stdout
    assert "final rule:     mbr" in finished.first_run.stdout
    assert str(finished.results / "main" / "system") in finished.first_run.stdout


def test_a_copied_system_translates_as_the_experiment_did(finished, smtflow, tmp_path):
    system = shutil.copytree(finished.results / "main/system", tmp_path / "system")
    done = smtflow("translate", system, "-i", finished.folder / "test.de")
    assert done.stdout == (finished.results / "main/translations/animals.txt").read_text()
    inspected = System.load(system).inspect((finished.folder / "test.de").read_text().splitlines())
    confidences = (finished.results / "main/evaluate/animals/confidence.txt").read_text().split()
    assert [each.confidence for each in inspected] == list(map(float, confidences))
    lines = ["Der alte Yeti wartet hier.", "", "||| <s>"]
    assert System.load(system).translate(lines) == ["The old Yeti waits here.", "", "||| <s>"]
    assert System.load(system).translate("Der müde Hund rennt hier.") == "The tired dog runs here."


def test_two_references_are_scored_as_sacrebleu_scores_them(finished_copy):
    project = finished_copy
    original = (project.folder / "test.en").read_text()
    references = [original.replace("The", "A"), original.replace(".", " today.")]
    for name, text in zip(("test.en", "other.en"), references, strict=True):
        (project.folder / name).write_text(text)
    project.run("--set", "corpus.test.animals.target=[test.en, other.en]", "--set", "decide.rule=sum")
    assert System.load(project.results / "main/system").decision.rule == "sum"
    assert '<b>sum</b></td><td class="text">named' in (project.results / "report.html").read_text()
    metric = sacrebleu.BLEU()
    expected = metric.corpus_score(original.splitlines(), [text.splitlines() for text in references])
    row = project.scores()["main", "animals", "final"]
    assert (row["bleu"], row["bleu_signature"]) == (f"{expected.score:.2f}", str(metric.get_signature()))


def test_twenty_pairs_train_with_nothing_else_given(project):
    for name in ("test.de", "test.en"):
        assert len((project.folder / name).read_text().splitlines()) == 20
    (project.folder / "config.yaml").write_text(
        "source: de\ntarget: en\ncorpus:\n  train: [{source: test.de, target: test.en}]"
    )
    project.run()
    assert len((project.results / "main/translations/heldout.txt").read_text().splitlines()) == 2
    assert float(project.scores()["main", "heldout", "final"]["chrf"]) > 50


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("config.yaml", b"dev.en", b"gone.en", "gone.en: no such file"),
        (
            "config.yaml",
            b"decode:",
            b"decoder:",
            "config.yaml, line 10: unknown key `decoder`. Did you mean `decode`?",
        ),
        ("train.en", b"\n", b"\n\n", "train.de has 200"),
        ("test.de", b"\n", b"\n\xfc", "test.de, line 2: this is not UTF-8"),
    ],
)
def test_bad_input_stops_the_run_before_any_work(project, name, old, new, message):
    path = project.folder / name
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    errors = [line for line in project.run(fails=True).stderr.splitlines() if "rror" in line]
    assert len(errors) == 1
    assert message in errors[0]
    assert not project.results.exists()


def test_init_writes_a_config_that_plans_and_replaces_nothing(smtflow, tmp_path):
    smtflow("init", tmp_path)
    planned = smtflow("run", tmp_path / "config.yaml", "--dry-run")
    assert all(rule in planned.stdout + planned.stderr for rule in RULES.split())
    (tmp_path / "config.yaml").write_text("mine")
    assert "would be replaced" in smtflow("init", tmp_path, fails=True).stderr
    assert (tmp_path / "config.yaml").read_text() == "mine"
