import random

import pytest

from smtflow.core.text import Text
from smtflow.lm.arpa import write_arpa
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings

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
