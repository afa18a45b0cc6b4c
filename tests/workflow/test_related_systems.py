"""One run with the options of the related systems."""

import json

import pytest

OPTIONS = """rerank: {neural: false, features: [length, regression]}
regress: {}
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
