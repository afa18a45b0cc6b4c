import json

import pytest

from smtflow.core.model_files import save_model
from smtflow.core.text import Bitext
from smtflow.experiment.layers import parse_override
from smtflow.experiment.run import Run
from smtflow.steps import select_data
from smtflow.steps.context import Context
from smtflow.text.preprocessor import Preprocessor

FILES = {
    "pool.de": "ein Haus\n\n der  rote\tHund \nder Hund\ndie Katze\n",
    "pool.en": "a house\nnothing\nthe red  dog\nthe dog\nthe cat\n\n",
    "text.de": "der rote Hund\ndie Katze\n",
    "text.en": "the red dog\nthe old cat\n",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_the_chosen_lines_come_out_verbatim(smtflow, folder):
    options = "--for text.de --words 5 --reference text.en --search text.de text.en -o out"
    smtflow("select", "pool.de", "pool.en", *options.split(), cwd=folder)
    written = [(folder / f"out/{name}.txt").read_text() for name in ("lines", "source", "target")]
    assert written == ["5\n3\n", "die Katze\n der  rote\tHund \n", "the cat\nthe red  dog\n"]
    coverage = json.loads((folder / "out/selection.json").read_text())["coverage"]
    assert coverage == {"source": [1, 1], "target": [0.8, 0.5]}


def test_active_learning_needs_only_source_text(smtflow, folder):
    smtflow("select", "pool.de", "--method", "active", "--words", 4, "-o", "out", cwd=folder)
    assert (folder / "out/source.txt").read_text() == "ein Haus\ndie Katze\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pool.de pool.en --for text.de", "needs a budget"),
        ("pool.de text.en --for text.de --words 5", "same number of lines"),
        ("pool.de --for text.de --words 5 --share 0.5", "two budgets"),
    ],
)
def test_faults_are_explained(smtflow, folder, arguments, message):
    assert message in smtflow("select", *arguments.split(), "-o", "out", cwd=folder, fails=True).stderr


def test_no_file_is_lost_or_left_mismatched(smtflow, folder):
    (folder / "pool.en").rename(folder / "target.txt")
    options = ("--method", "random", "--words", 4, "-o", ".")
    assert (
        "replace the pool"
        in smtflow("select", "pool.de", "target.txt", *options, cwd=folder, fails=True).stderr
    )
    assert "would not match" in smtflow("select", "pool.de", *options, cwd=folder, fails=True).stderr


@pytest.mark.parametrize("search", ["false", "true"])
def test_the_step_runs_with_the_test_references_gone(folder, search):
    for name, text in (("dev.de", "ein Haus\n"), ("dev.en", "a house\n")):
        (folder / name).write_text(text)
    (folder / "config.yaml").write_text(
        "source: de\ntarget: en\nselect: {words: 7}\ncorpus:\n  train: [{source: pool.de, target: pool.en}]\n"
        "  dev: {source: dev.de, target: dev.en}\n  test: {news: {source: text.de, target: text.en}}\n"
    )
    run = Run(folder / "config.yaml", [parse_override(f"select.search={search}")])
    job = run.experiments["main"].jobs["select_data"]
    pool = Bitext.from_lines(["eine Maus", "ein Haus", "der rote Hund", "die Katze"], list("abcd"))
    preprocessor, train = Preprocessor.train(pool, truecase=False)
    save_model(train, run.store.folder(job.parents["preprocessor"]) / "train")
    save_model(preprocessor, run.store.folder(job.parents["preprocessor"]) / "preprocessor")
    (folder / "text.en").unlink()
    select_data.run(Context(job, run.store, folder / "out", 1))
    assert sorted((folder / "out/lines.txt").read_text().split()) == ["2", "3", "4"]
