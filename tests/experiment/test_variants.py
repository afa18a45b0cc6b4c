import pytest

from smtflow.core.errors import InputError
from smtflow.experiment.variants import load_experiments

MINIMAL = "source: de\ntarget: en\ncorpus:\n  train:\n    - {source: a.de, target: a.en}\n"


@pytest.fixture
def load(tmp_path):
    def load_with(extra):
        (tmp_path / "config.yaml").write_text(MINIMAL + extra)
        return load_experiments(tmp_path / "config.yaml")

    return load_with


def test_a_grid_has_every_combination(load):
    configs = load("grid: {lm.order: [3, 4], align: {models: [[ibm1], [ibm1, ibm2]]}}")
    assert {
        name: (config.lm.order, len(config.align.models))
        for name, config in configs.items()
        if name != "main"
    } == {
        "order=3+models=ibm1": (3, 1),
        "order=3+models=ibm1,ibm2": (3, 2),
        "order=4+models=ibm1": (4, 1),
        "order=4+models=ibm1,ibm2": (4, 2),
    }


def test_grid_names_stay_distinct_and_safe(load):
    assert list(load("grid: {lm.order: [3], class_lm.order: [4]}")) == ["main", "lm.order=3+class_lm.order=4"]
    assert list(load("grid: {corpus.train: [[{source: ../a, target: b}]]}")) == ["main", "train=1"]


def test_seeds_repeat_every_experiment(load):
    configs = load("seed: 5\nseeds: 2\nlearning_curve: [1_000]")
    assert {name: (c.tuning_seed, c.seed, c.prepare.train_size) for name, c in configs.items()} == {
        "main": (5, 5, None),
        "main+seed=6": (6, 5, None),
        "pairs=1000": (5, 5, 1000),
        "pairs=1000+seed=6": (6, 5, 1000),
    }
    assert {name: c.tuning_seed for name, c in load("seeds: [7, 3]").items()} == {"main": 7, "main+seed=3": 3}


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("grid: {lm.order: 3}", "line 6: a grid gives each key a list"),
        ("grid:\n  lm.ordr: [3]", r"line 6: unknown key `lm\.ordr`"),
        ("grid: {lm.order: [3, 3]}", "two experiments would be called order=3"),
        ("learning_curve: [10%]", "line 6: `learning_curve` takes whole numbers"),
        ("learning_curve: [0]", r"line 6: `prepare\.train_size` should be greater"),
        ("seeds: 99999999", "line 6: this makes 99,999,999 experiments"),
        ("seeds: 0", "line 6: an experiment needs a seed"),
        ("experiments:\n  a: {seeds: 2}", "line 7: `seeds` goes at the top level"),
    ],
)
def test_a_faulty_variant_is_refused(load, extra, message):
    with pytest.raises(InputError, match=message):
        load(extra)
