import shutil

import pytest

from smtflow.core.errors import InputError
from smtflow.core.nbest import weight_vector
from smtflow.core.nbest_format import read_nbest
from smtflow.core.text import Text
from smtflow.decode.moses import load_moses


@pytest.fixture
def edited(moses_ini, tmp_path):
    def edit(old, new):
        path = shutil.copytree(moses_ini.parent, tmp_path / "model") / "moses.ini"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return path

    return edit


def test_the_command_writes_translations_and_lists_that_add_up(smtflow, moses_ini, tmp_path):
    lists = tmp_path / "lists"
    done = smtflow(
        "decode", moses_ini, "--nbest", 3, "--nbest-file", lists, stdin="das haus ist klein\n\n|||\n"
    )
    assert done.stdout == "the house is small\n\n|||\n"
    nbest = read_nbest(lists)
    assert (nbest.first(), nbest.sizes.tolist()) == (done.stdout.splitlines(), [3, 1, 1])
    totals = nbest.features @ weight_vector(nbest.layout, load_moses(moses_ini).weights)
    assert totals == pytest.approx(nbest.scores, abs=1e-3)


def test_options_override_the_ini(smtflow, moses_ini):
    assert smtflow("decode", moses_ini, stdin="ist das\n").stdout == "that is\n"
    assert smtflow("decode", moses_ini, "--distortion-limit", 0, stdin="ist das\n").stdout.startswith("is ")


def test_limits_come_from_the_ini(edited):
    limits = load_moses(edited("[feature]", "[stack]\n7\n[cube-pruning-pop-limit]\n9\n[feature]")).settings
    assert (limits.distortion_limit, limits.beam, limits.pops) == (3, 7, 9)


def test_a_second_language_model_adds_its_score(edited, moses_ini):
    path = edited("[weight]", "KENLM name=LM1 path=lm.arpa\n[weight]\nLM1= 0.25")
    path.write_text(path.read_text().replace("LM0= 0.5", "LM0= 0.25"))
    source = Text.from_lines(["das haus ist klein"])
    assert load_moses(path).decode(source).scores == pytest.approx(
        load_moses(moses_ini).decode(source).scores
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "PhraseDictionaryMemory",
            "PhraseDictionaryCompact",
            "line 12: PhraseDictionaryCompact is not supported",
        ),
        ("wbe-msd", "hier-mslr", "line 13: this type of reordering"),
        ("factor=0 path=lm", "factor=1 path=lm", "line 15: `factor=1` is not supported"),
        ("LM0= 0.5", "LM0= 0.5 0.5", "line 19: LM0 needs 1 weights but has 2"),
        ("LM0= 0.5", "LM0= half", "line 19: these are not weights"),
        ("LM0= 0.5", "LM0= 0.5\nLM9= 1", "line 20: no feature is called LM9"),
        ("limit]\n3", "limit]\n99", "line 7: .* 60"),
        ("[mapping]", "[xml-input]", r"line 4: .* \[xml-input\]"),
        ("path=table", "path=gone", "gone: no such file"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_line(edited, old, new, message):
    with pytest.raises(InputError, match=message):
        load_moses(edited(old, new))
