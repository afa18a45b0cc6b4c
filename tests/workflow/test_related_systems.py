"""One run with the options of the related systems."""

import json

import pytest

OPTIONS = """rerank: {neural: false, features: [length, regression]}
regress: {}
combine: {regression: true}
experiments: {plain: {decide: {rule: first}}}
select: {share: 0.8}
"""


@pytest.fixture(scope="session")
def related(new_project):
    project = new_project("related").fill()
    project.edit("config.yaml", "decode:", f"{OPTIONS}decode:")
    project.run()
    return project


def test_regression_is_scored_beside_the_phrase_based_system(related):
    main = related.results / "main"
    folder = main / "evaluate_regression" / "animals"
    scores = json.loads((folder / "scores.json").read_text())
    assert scores["phrase-based"]["final"]["bleu"] == pytest.approx(
        float(related.scores()["main", "animals", "final"]["bleu"]), abs=0.01
    )
    assert (folder / "stagewise.graph.txt").read_text() == (related.folder / "test.en").read_text()
    assert scores["stagewise"]["graph"]["f1"] == 100
    sparse, dense = (scores[solver]["prediction"] for solver in ("stagewise", "ridge"))
    assert sparse["nonzero_share"] < 0.5 < dense["nonzero_share"]
    section = (related.results / "report.html").read_text().partition('<table class="regression">')[2]
    assert f"<td>{dense['f1']:.2f}</td>" in section
    assert '"regression": [' in (main / "train_reranker" / "reranker" / "model.json").read_text()


def test_a_selection_trains_the_translation_models(related):
    main = related.results / "main"
    pool = (main / "prepare_corpus/train.source.tok").read_text(encoding="utf-8").splitlines()
    chosen = [pool[int(line) - 1] for line in (main / "select_data/lines.txt").read_text().split()]
    assert 0.79 < len(" ".join(chosen).split()) / len(" ".join(pool).split()) < 0.801
    assert len((main / "symmetrize/links.txt").read_text().splitlines()) == len(chosen)
    page = (related.results / "report.html").read_text(encoding="utf-8")
    assert "by reading the source side of dev and of the test sets, but no test reference" in page


def test_the_experiments_are_combined(related):
    combined = (related.results / "combined" / "translations" / "animals.txt").read_text()
    assert combined == (related.folder / "test.en").read_text()
    assert related.scores()["combined", "animals", "final"]["bleu"] == "100.00"
    found = json.loads((related.results / "main" / "combine" / "animals" / "combination.json").read_text())
    assert [member["name"] for member in found["members"]] == ["main", "plain"]
    assert list(found["weights"]) == ["lm", "regression", "length", "tokens"]
    section = (related.results / "report.html").read_text().partition('<table class="combination">')[2]
    assert "combined</th><td>100.00</td>" in section
