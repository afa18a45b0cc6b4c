"""Files as other programs save them give the result of the clean file, or an error that names the line."""

import unicodedata

import pytest

from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.decode.moses import load_moses
from smtflow.experiment.config_file import parse_yaml


def test_a_model_from_windows_in_decomposed_letters_decodes_the_same(files):
    def decode(save):
        for name, text in texts.items():
            (files / name).write_bytes(save(text).encode())
        lists = load_moses(files / "moses.ini").decode(Text.from_lines(["das haus ist klein"]))
        return lists.candidates.lines(), lists.scores.tolist()

    names = ("moses.ini", "table", "reordering", "lm.arpa")
    texts = {name: (files / name).read_text().replace("house", "café") for name in names}
    clean = decode(str)
    assert clean[0][0] == "the café is small"
    assert decode(lambda t: "\ufeff" + unicodedata.normalize("NFD", t).strip().replace("\n", "\r\n")) == clean


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("LM0= 0.5", "LM0= 0.5\nLM0= 0.9", "line 18: LM0 has its weights on line 17"),
        ("[stack]\n10", "[stack]\n10\n20", r"line 7: \[stack\] takes one number"),
        ("path=table", "path=table path=other", "line 10: an argument is given twice"),
    ],
)
def test_an_ini_that_says_two_things_is_refused(files, old, new, message):
    path = files / "moses.ini"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_moses(path)


@pytest.mark.parametrize(
    ("value", "message"),
    [("!!bool maybe", "YAML tag"), ("!!timestamp soon", "YAML tag"), (r'"data\01.txt"', "single quotes")],
)
def test_yaml_that_is_not_plain_text_is_refused(value, message):
    with pytest.raises(InputError, match=f"^config, line 2: .*{message}"):
        parse_yaml(f"first: 1\nsecond: {value}", "config")


def test_blank_lines_at_the_end_change_no_language_model(smtflow):
    clean = smtflow("train-lm", stdin="a b\n\nb c\n").stdout
    assert "\t<s> </s>" in clean
    assert smtflow("train-lm", stdin="a b\r\n\r\nb c\r\n\r\n \r\n").stdout == clean


def test_an_unknown_encoding_is_one_error(refusal):
    assert "not a text encoding" in refusal("align-sentences", "source", "target", "--encoding", "ansi!")
