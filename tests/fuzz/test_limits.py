"""Each refusal of docs/limits.md is one clear error, within caps on memory and time."""

import gzip
import re
import resource
from pathlib import Path

import numpy as np
import pytest

from smtflow.core.errors import InputError
from smtflow.core.model_files import save_model
from smtflow.core.ragged import Ragged

DECODE, PLAN = ("decode", "moses.ini"), ("run", "--dry-run")
RERANK = ("rerank", "nbest", "--model", "model")
NESTED_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))
ALIASES_AS_A_KEY = "? [&a0 [x, x]" + "".join(f", &a{n + 1} [*a{n}, *a{n}]" for n in range(60)) + "]\n: 1\n"

CASES = {
    "order": (
        "lm.arpa",
        "\\data\\\n" + "".join(f"ngram {order}=1\n" for order in range(1, 50_000)),
        DECODE,
        "lm.arpa, line 102: the order is over the limit of 100",
    ),
    "claimed n-grams": (
        "lm.arpa",
        "\\data\\\nngram 1=900000000000\n\\1-grams:\n-1 <s>\n-1 </s>\n\\end\\\n",
        DECODE,
        "announces 900000000000 1-grams but this section has 2",
    ),
    "features": (
        "moses.ini",
        "[weight]\n[feature]\n" + "Distortion\n" * 5000,
        DECODE,
        "limit of 20 features",
    ),
    "table limit": (
        "moses.ini",
        f"[weight]\n[feature]\nPhraseDictionaryMemory path=table table-limit={10**20}\n",
        DECODE,
        "line 3: .* Correct the limit",
    ),
    "ini lines": ("moses.ini", "[feature]\n" * 20_000, DECODE, "line 10001: .* limit of 10,000 lines"),
    "columns": (
        "nbest",
        "".join(f"{n} ||| a ||| f{n}= 1 ||| 0\n" for n in range(50_000)),
        ("mbr", "nbest"),
        "over 2,000 feature columns",
    ),
    "sentence number": ("nbest", "9000000000 ||| a ||| f= 1 ||| 0\n", ("mbr", "nbest"), "where 0 is due"),
    "link": ("links", "0-0\n999999999-999999999\n", ("symmetrize", "links", "links"), "line 2: .* 0 to 4999"),
    "tokens": ("source", "w " * 5001, ("align-words", "source", "source"), "line 1: .* limit of 5,000"),
    "aliases": ("config.yaml", NESTED_ALIASES, PLAN, "limit of 100,000 values"),
    "aliases as a key": ("config.yaml", ALIASES_AS_A_KEY, PLAN, "line 1: a key must be a plain name"),
    "own alias": ("config.yaml", "a: &a [*a]", PLAN, "30 levels"),
    "brackets": ("config.yaml", "a: " + "[" * 100_000, PLAN, "30 levels"),
    "dots": ("config.yaml", f"? {'a.' * 100_000}\n: 1", PLAN, "30 levels"),
    "config size": ("config.yaml", "- a\n" * 300_000, PLAN, "limit of 1,000,000 characters"),
    "grid": ("config.yaml", f"grid: { {key: [*range(9)] for key in 'abcdefghij'} }", PLAN, "limit of 1,000"),
    "header nesting": ("model/model.json", "[" * 100_000, RERANK, "model.json: the file is damaged"),
    "header size": ("model/model.json", " " * 10_000_001, RERANK, "limit of 10,000,000 bytes"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_over_a_limit_is_refused(files, refusal, case):
    name, text, command, message = CASES[case]
    (files / name).parent.mkdir(exist_ok=True)
    (files / name).write_text(text)
    assert re.search(message, refusal(*command))


def write_archive(path, megabyte, megabytes=4000):
    path.write_bytes(gzip.compress(megabyte) * megabytes)


@pytest.mark.parametrize(
    ("name", "command"),
    [("lm.arpa", DECODE), ("table", DECODE), ("nbest", ("mbr", "nbest")), ("source", ("train-lm", "source"))],
)
def test_a_line_of_gigabytes_is_never_read_whole(files, refusal, name, command):
    write_archive(files / name, b"a" * 2**20)
    assert f"{name}, line 1: the line is over the limit of 1,000,000" in refusal(*command)


def test_a_file_too_large_for_the_memory_is_one_error(files, refusal):
    write_archive(files / "lm.arpa", b"-1 word\n" * 2**17)
    assert "not enough memory" in refusal(*DECODE)


@pytest.mark.parametrize(
    "command",
    [
        ("train-lm", "target", "-o", "out"),
        ("align-words", "source", "target", "--lexicon", "out"),
        ("extract-phrases", "source", "target", "links", "-o", "out"),
    ],
)
def test_a_full_disk_names_the_file_and_leaves_none(files, smtflow, refusal, command):
    # Kernels that are not yet cached would be the first to find the disk full.
    smtflow(*command[:-1], "whole", cwd=files)
    before = set(files.iterdir())
    assert re.search("out: cannot write it: .*disk", refusal(*command, file_bytes=100))
    assert set(files.iterdir()) == before


def test_a_disk_that_fills_in_an_arrays_last_bytes_leaves_no_model(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="model: cannot write it"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            save_model(Ragged(np.arange(200), np.array([0, 200])), tmp_path / "model")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not any(tmp_path.iterdir())


def test_a_full_disk_behind_standard_output_is_one_error(files, refusal):
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in refusal("symmetrize", "links", "links", stdout=full)


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        (("train-lm", "source"), "iconv"),
        (("prepare-corpus", "source", "target", "-o", "out"), "--encoding"),
        (PLAN, "`encoding:`"),
    ],
)
def test_the_remedy_for_another_encoding_is_one_that_the_command_has(files, refusal, command, remedy):
    (files / "source").write_text("gut\nmüde\nja\n", encoding="cp1252")
    error = refusal(*command)
    assert "source, line 2: this is not UTF-8" in error and remedy in error
    assert ("encoding" in error.partition("line 2")[2]) == (remedy != "iconv")
