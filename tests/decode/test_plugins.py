"""A user's faulty features. Sound ones are searched in `test_rich_features`."""

from dataclasses import replace

import pytest

from smtflow.core.errors import InputError
from smtflow.core.plugins import Plugin
from smtflow.core.text import Text
from smtflow.decode.features.plugin import plugin_feature
from smtflow.decode.options import collect_options


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Flat", "a column for each weight"),
        ("Failing", r"own\.py, line 33: .*ZeroDivisionError"),
        ("Stateless", "state_size=0, width=1"),
        ("Jumpy", "two numbers for each weight"),
        ("score", "not a decoder feature"),
        ("OptionFeature", "abstract"),
    ],
)
def test_a_faulty_feature_gets_one_message(models, plugin_file, name, message):
    options = collect_options(models.table, Text.from_lines(["a"]), 20, None, ())
    with pytest.raises(InputError, match=message):
        feature = plugin_feature(Plugin.named(f"{plugin_file}:{name}"))
        feature.scorer(options) if name == "Stateless" else feature.values(options)


def test_stored_models_run_no_code_that_was_not_named(models):
    with pytest.raises(InputError, match="holds no code"):
        replace(models, plugins=(Plugin("Turns", "0" * 20),)).decoder()
    with pytest.raises(InputError, match="two features are called Lengthening0"):
        replace(models, plugins=models.plugins * 2).decoder()
