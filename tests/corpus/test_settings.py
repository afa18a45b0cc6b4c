from pathlib import Path

import pytest
from pydantic import ValidationError

from smtflow.settings.corpus import CorpusSettings

PLAIN = {"source": "a.de", "target": "a.en"}


def test_paths_start_at_the_base_and_survive_json():
    config = {"train": [PLAIN], "test": {2016: {"source": "~/t.de", "target": ["/t.1", "t.2"]}}}
    settings = CorpusSettings.model_validate(config, context={"base": Path("/base")})
    assert settings.train[0].source == Path("/base/a.de")
    assert settings.test["2016"].source == Path.home() / "t.de"
    assert settings.test["2016"].target == (Path("/t.1"), Path("/base/t.2"))
    assert CorpusSettings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize(
    ("config", "place", "message"),
    [
        ({"train": [{"source": "a", "traget": "b"}]}, ("train", 0, "traget"), "Extra"),
        ({"dev": {**PLAIN, "encodng": "x"}}, ("dev", "encodng"), "Extra"),
        ({"train": [{"source": "a"}]}, ("train", 0), "this has `source`"),
        ({"train": [{**PLAIN, "file": "a.po"}]}, ("train", 0), "and `file`"),
        ({"train": [{"source": "a", "target": ["b", "c"]}]}, ("train", 0), "one `target`"),
        ({"train": [{"file": "a.po", "encoding": "cp1251"}]}, ("train", 0), "no meaning for a `file` in PO"),
        ({"train": [{**PLAIN, "columns": [1, 2]}]}, ("train", 0), "`columns` has no meaning"),
        ({"train": [{"file": "https://example.invalid/a.tsv"}]}, ("train", 0), "needs the URL's checksum"),
        ({"train": [{"file": "ftp://example.invalid/a.tsv"}]}, ("train", 0, "file"), "not an http or https"),
        ({"train": [{"file": "a.tsv", "sha256": "0" * 64}]}, ("train", 0), "goes with a URL"),
        ({"train": [{"file": "a.tsv", "sha256": "abc"}]}, ("train", 0, "sha256"), "64 hexadecimal"),
        ({"train": [{**PLAIN, "encoding": "ansi-ish"}]}, ("train", 0, "encoding"), "not a text encoding"),
        ({"train": []}, ("train",), "name some text"),
        ({"dev": {**PLAIN, "unit": "document"}}, ("dev",), "line for line"),
        ({"test": PLAIN}, ("test",), "give each test set a name"),
        ({"test": {"a/b": PLAIN}}, ("test",), "will name a file"),
    ],
)
def test_a_fault_gives_one_error_at_its_place(config, place, message):
    with pytest.raises(ValidationError, match=message) as caught:
        CorpusSettings.model_validate({"train": [PLAIN]} | config)
    assert [error["loc"] for error in caught.value.errors()] == [place]
