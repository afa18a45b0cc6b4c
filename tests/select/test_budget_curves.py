import numpy as np
import pytest

from smtflow.experiment.store import Store, write_json
from smtflow.metrics.bootstrap import Bootstrap
from smtflow.report.results import Run
from smtflow.report.sections.selection import describe
from smtflow.settings.select import SelectOptions


@pytest.fixture
def make_run(tmp_path, monkeypatch):
    """A finished run on that many tokens, whose BLEU is a hundredth of them."""
    store = Store(tmp_path)

    class Estimate:
        def __init__(self, _metric, statistics):
            self.score, self.margin = float(statistics), 0.0

    monkeypatch.setattr(Bootstrap, "estimate", Estimate)

    def make(name, tokens, order=5, **select):
        folder = store.folder(f"all/{name}")
        folder.mkdir(parents=True)
        write_json(folder / "corpus.json", {"train": {"source": {"tokens": tokens}}, "sets": {"news": {}}})
        write_json(folder / "selection.json", {"pool_words": 1000})
        write_json(folder / "text.json", {"source": ["a"]})
        write_json(folder / "scores.json", {"final": {"bleu": tokens / 100}})
        np.save(folder / "final.bleu.npy", tokens / 100)
        config = {"order": order, "select": SelectOptions(**select).model_dump() if select else None}
        jobs = dict.fromkeys(("analyse_corpus", "select_data", "evaluate/news"), f"all/{name}")
        return Run(name, 0, config, ["news"], jobs, store)

    return make


def test_each_method_has_a_curve_that_ends_at_all_the_data(make_run):
    runs = [
        make_run("main", 1000),
        make_run("trigram", 900, order=3),
        make_run("half", 500, share=0.5),
        make_run("small", 100, words=100),
        make_run("random", 200, method="random", share=0.2),
    ]
    section = describe(runs)
    assert [(line.label, line.x, line.y) for line in section["plots"][0].lines] == [
        ("fda", [100, 500, 1000], [1, 5, 10]),
        ("random", [200, 1000], [2, 10]),
    ]
    assert [run.name for run in section["readers"]] == ["half", "small"]
    assert describe(runs[:2]) == {}
