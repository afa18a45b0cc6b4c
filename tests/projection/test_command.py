import json
import logging

import pytest

from smtflow.align.training import train_aligner
from smtflow.cli.project import command
from smtflow.core.errors import InputError
from smtflow.core.model_files import save_model
from smtflow.core.text import Bitext


@pytest.fixture
def project(tmp_path):
    def run(name, source, target="la Casa Blanca\n", **options):
        files = {name: source, "target": target}
        if "aligner" not in options:
            files["links"] = options.pop("links", "0-0 1-2 2-1\n")
        if "tags" in options:
            files["tags"] = options.pop("tags")
        for file, text in files.items():
            (tmp_path / file).write_text(text, encoding="utf-8")
        options |= {option: tmp_path / option for option in ("links", "tags") if option in files}
        command(tmp_path / name, tmp_path / "target", output=tmp_path / "out", **options)
        return (tmp_path / "out").read_text(encoding="utf-8")

    return run


def test_tag_lines(project):
    assert project("text", "the White House\n", tags="DET ADJ NOUN\n") == "DET NOUN ADJ\n"
    assert project("text", "the White House\n", tags="O B-L E-L\n") == "O B-L E-L\n"
    assert project("text", "the White House\n", tags="O B-L I-L\n", unit="word") == "O I-L B-L\n"
    assert project("text", "", "", tags="", links="") == ""


def test_conll(project):
    source = "-DOCSTART- -X- O\n\n# id = 1\n# SYM O\nWhite JJ I-LOC\nHouse NN I-LOC\n"
    assert project("a.conll", source) == "la\tO\nCasa\tB-LOC\nBlanca\tI-LOC\n\n"
    assert project("a.conll", source, tag_column=2) == "la\tSYM\nCasa\tNN\nBlanca\tJJ\n\n"


def test_conllu(project):
    rows = [
        ("1-2", "x", "_"),
        ("1", "the", "DET"),
        ("2", "10 000", "NUM"),
        ("3", "#", "SYM"),
        ("3.1", "y", "X"),
    ]
    source = "# a note\n" + "".join("\t".join([n, word, "_", tag, *"______"]) + "\n" for n, word, tag in rows)
    lines = project("a.conllu", source).splitlines()
    assert lines[:2] == ["# sent_id = 1", "# text = la Casa Blanca"]
    assert [line.split("\t")[3] for line in lines[2:5]] == ["DET", "SYM", "NUM"]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            {
                "id": 7,
                "text": "the White House",
                "spans": [{"start": 4, "end": 9, "label": "C", "text": "White"}],
            },
            {"id": 7, "text": "la Casa Blanca", "spans": [{"start": 8, "end": 14, "label": "C"}]},
        ),
        (
            {"tokens": ["the", "White", "House"], "label": [[2, 3, "B"]]},
            {"tokens": ["la", "Casa", "Blanca"], "label": [[1, 2, "B"]]},
        ),
    ],
)
def test_json_lines(project, record, expected):
    assert json.loads(project("a.jsonl", json.dumps(record))) == expected


def test_raw_text(project, caplog):
    record = '{"text": "In Tokyo.", "entities": [[3, 8, "LOC"]]}'
    assert json.loads(project("a.jsonl", record, "在东京。", links="1-1 1-2", raw=True))["entities"] == [
        [1, 3, "LOC"]
    ]
    with caplog.at_level(logging.WARNING):
        project("a.jsonl", record, "In Tokio.", links="1-1")
    assert "give --raw" in caplog.text


@pytest.mark.parametrize(
    ("name", "source", "options", "message"),
    [
        ("text", "a b c", {}, "gives no format"),
        ("text", "a b c", {"tags": "A B"}, "tags, line 1: there are 2 tags"),
        ("text", "a b", {"tags": "A B"}, "links, line 1: the link 2-1"),
        ("text", "a b c", {"tags": "A B C", "links": "0-0\n0-0"}, "links for 2 pairs"),
        ("text", "a b c", {"tags": "A B C", "raw": True}, "--raw has no meaning"),
        ("a.conll", "a O\nb B-X\nc 0", {}, "line 3: '0' is not a span's tag"),
        ("a.conll", "a O\nb\nc O", {}, "line 2: there are 1 columns"),
        ("a.conll", "a O\n\nb O", {}, "has 2 sentences"),
        ("a.jsonl", '{"text": "a b c", "spans": [[4, 6, "X"]]}', {}, "line 1: the span from 4 to 6"),
        ("a.jsonl", '{"text": "a b c", "ner": []}', {}, "no record has spans"),
        ("a.jsonl", '{"text": "a", "tokens": ["a"], "spans": []}', {}, "Keep only one"),
        ("a.jsonl", "{", {}, "line 1: this is not valid JSON"),
    ],
)
def test_faults(project, name, source, options, message):
    with pytest.raises(InputError, match=message):
        project(name, source, **options)


def test_a_saved_aligner_and_a_new_one(project, smtflow, tmp_path):
    pairs = [(f"{a} {b}", f"{a}o {b}o") for a in ("red", "big", "old") for b in ("hat", "cup", "pen")]
    sources, targets = zip(*pairs, strict=True)
    save_model(train_aligner(Bitext.from_lines(sources, targets)), tmp_path / "model")
    assert project("text", "red cup", "redo cupo", tags="A N", aligner=tmp_path / "model") == "A N\n"
    for name, lines in (("text", sources), ("target", targets), ("tags", ["A N"] * 9)):
        (tmp_path / name).write_text("\n".join(lines))
    done = smtflow("project", "text", "target", "--tags", "tags", cwd=tmp_path)
    assert done.stdout == "A N\n" * 9
    assert "18 words, 0 unlinked" in done.stderr
