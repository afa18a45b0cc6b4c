import random

import pytest

from smtflow.core.model_files import load_model, save_model
from smtflow.core.plugins import Plugin
from smtflow.core.text import Text
from smtflow.decode.models import ExtraModel, Models
from smtflow.lm.arpa import write_arpa
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import (
    train_operation_model,
)
from smtflow.settings.lm import LanguageModelSettings, OperationModelSettings
from smtflow.settings.phrases import PhraseSettings
from tests.phrases.twins import as_objects, random_pairs

PHRASES = {
    "das": ["the", "that"],
    "haus": ["house", "the house", "home"],
    "ist": ["is"],
    "klein": ["small", "little"],
    "das haus": ["the house"],
    "ist klein": ["is small", "small"],
    "haus ist nicht": ["house is not"],
}
INI = """# A model of our own making.
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
3
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TranslationModel0 num-features=4 path=table input-factor=0 output-factor=0
LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff path=reordering
Distortion
KENLM name=LM0 factor=0 path=lm.arpa order=3
[weight]
LexicalReordering0= 0.1 0.2 0.05 0.15 -0.1 0.3
Distortion0= 0.1
LM0= 0.5
WordPenalty0= -0.4
PhrasePenalty0= 0.2
TranslationModel0= 0.2 0.1 0.3 0.1
UnknownWordPenalty0= 1
"""
PLUGIN = """
from typing import NamedTuple
import numpy as np
from smtflow.decode.features.base import OptionFeature, SearchFeature, scores_moves

class Lengthening(OptionFeature):
    name, initial_weights = "Lengthening0", (0.1,)
    def values(self, options):
        return (options.targets.sentences.lengths > options.sources.sentences.lengths)[:, None]

class Scorer(NamedTuple):
    unused: int

@scores_moves(Scorer, state_size=1, width=1)
def score(scorer, move, before, after, values):
    after[0] = move.start < move.previous_end
    values[0] = after[0] != before[0]

class Turns(SearchFeature):
    name, initial_weights, start_state = "Turns0", (-0.2,), (0,)
    def scorer(self, options):
        return Scorer(0)

class Stateless(Turns):
    start_state = ()

class Flat(Lengthening):
    def values(self, options):
        return np.ones(len(options))

class Failing(Lengthening):
    def values(self, options):
        return 1 / 0

class Jumpy(Turns):
    jump_values = (1.0,)
"""


@pytest.fixture(scope="session")
def moses_ini(tmp_path_factory):
    folder, generator = tmp_path_factory.mktemp("moses"), random.Random(1)
    for name, columns in (("table", range(4)), ("reordering", range(6))):
        lines = [
            f"{source} ||| {target} |||{''.join(f' {generator.uniform(0.05, 1):.3f}' for _ in columns)}\n"
            for source, targets in PHRASES.items()
            for target in targets
        ]
        (folder / name).write_text("".join(lines))
    text = Text.from_lines(["the house is small", "that is the little house", "the home is not small"])
    write_arpa(train_lm(text, LanguageModelSettings(order=3)), folder / "lm.arpa")
    (folder / "moses.ini").write_text(INI)
    return folder / "moses.ini"


@pytest.fixture(scope="session")
def plugin_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "own.py"
    path.write_text(PLUGIN)
    return path


@pytest.fixture(scope="session")
def models(plugin_file, tmp_path_factory):
    """With every feature, and read back from its files."""
    bitext, links = as_objects(
        [
            *random_pairs(3, 6, 3),
            (["a", "b", "c"], ["x", "y"], [(0, 1), (2, 1), (1, 0)]),
            (["d", "c", "q"], ["z", "w", "q"], [(0, 0), (1, 1), (2, 2)]),
            *[(["b", "a"], ["y", "x"], [(0, 1), (1, 0)])] * 2,
        ]
    )
    folder = tmp_path_factory.mktemp("models")
    trained = Models(
        extract_phrases(bitext, links, PhraseSettings(max_length=3, hierarchical=True)),
        train_lm(bitext.target, LanguageModelSettings(order=3)),
        extra_lms=(
            ExtraModel("other", train_lm(Text.from_lines(["x y y", "z"]), LanguageModelSettings(order=2))),
        ),
        operation_model=train_operation_model(bitext, links, OperationModelSettings(order=3)),
        rare_phrases=(1, 2),
        plugins=tuple(Plugin.named(f"{plugin_file}:{name}") for name in ("Lengthening", "Turns")),
    )
    save_model(trained, folder)
    return load_model(Models, folder)
