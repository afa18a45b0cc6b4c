import pytest

from smtflow.core.errors import InputError
from smtflow.experiment.layers import parse_override
from smtflow.experiment.variants import load_experiments

MINIMAL = "source: de\ntarget: en\ncorpus:\n  train:\n    - {source: a.de, target: a.en}\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, *assignments):
        (tmp_path / "config.yaml").write_bytes(text.encode())
        return load_experiments(tmp_path / "config.yaml", [parse_override(a) for a in assignments])

    return load_text


def test_paths_start_at_the_config(load, tmp_path):
    assert load(MINIMAL)["main"].corpus.train[0].source == tmp_path / "a.de"


def test_no_is_norwegian_and_still_a_switch(load):
    config = load(MINIMAL.replace("source: de", "source: no") + "prepare: {truecase: no}", "target=no")[
        "main"
    ]
    assert (config.source, config.target, config.prepare.truecase) == ("no", "no", False)


def test_a_config_saved_on_windows_or_with_an_empty_heading_is_the_same(load):
    assert load("\ufeff" + MINIMAL.replace("\n", "\r\n") + "lm:\r\n# order: 3\r\nexperiments:") == load(
        MINIMAL
    )


def test_variants_lie_over_the_overrides_which_lie_over_the_file(load):
    text = MINIMAL + "decode: {pops: 9, beam: 8}\nexperiments:\n  wide: {decode.beam: 70}\n  same:\n"
    configs = load(text, "decode.beam=7", "align.models=[ibm1]")
    assert [(c.decode.pops, c.decode.beam) for c in configs.values()] == [(9, 7), (9, 70), (9, 7)]
    assert configs["wide"].align.models == ("ibm1",)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("lm:\n  ordre: 3", r"line 7: unknown key `lm\.ordre`\. Did you mean `lm\.order`"),
        (
            "lm:\nsmoothing: none",
            r"line 7: unknown key `smoothing`\. Did you mean .* or `phrases\.smoothing`",
        ),
        ("    - {sorce: b, target: c}", r"line 6: .* Did you mean `corpus\.train\[1\]\.source`"),
        ("experiment: {}", "line 6: .* Did you mean `experiments`"),
        (
            "experiments:\n  a:\n    lm: {order: five}",
            r"line 8: `lm\.order` should be a valid integer, but is 'five'",
        ),
        ("experiments: {../up: {}}", "line 6: '../up' cannot name"),
        ("experiments: {store: {}}", "line 6: 'store' cannot name"),
        ("lm: 3", "line 6: `lm` should hold keys"),
        ("lm: {order: 3}\nlm: {order: 4}", "line 7: `lm` is already set on line 6"),
        ("lm:\n\torder: 3", "line 7: this is not valid YAML.* not tabs"),
        ("a: &a [*a]", "over the limit"),
    ],
)
def test_a_fault_is_named_with_its_line(load, extra, message):
    with pytest.raises(InputError, match=message):
        load(MINIMAL + extra)


def test_a_fault_in_an_override_is_blamed_on_it(load):
    with pytest.raises(InputError, match=r"^--set lm\.ordre=3: unknown key"):
        load(MINIMAL + "lm: {order: 4}", "lm.ordre=3")
    with pytest.raises(InputError, match=r"config\.yaml: `source` is missing"):
        load("", "lm.order=3")
