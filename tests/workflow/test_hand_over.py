"""Catalogs and exports, with a system that the workflow trained."""

import re
from pathlib import Path

import pytest
from translate.storage.pypo import pofile
from translate.storage.tmx import tmxfile

from smtflow.corpus.pairs import Pairs

DOCS = Path(__file__).parents[2] / "docs"


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def test_translate_fills_a_catalog(finished, smtflow, tmp_path):
    known, new = (lines(finished.folder / f"{name}.de")[0] for name in ("train", "test"))
    catalog = tmp_path / "en.po"
    text = f'msgid "{known}"\nmsgstr ""\n\n#, c-format\nmsgid "%.*s: {new}\\n"\nmsgstr ""\n'
    catalog.write_text(text, encoding="utf-8")
    done = smtflow("translate", finished.results / "main/system", "-i", catalog)
    known, new = (lines(finished.folder / f"{name}.en")[0] for name in ("train", "test"))
    first, second = pofile.parsestring(done.stdout.encode()).units
    assert (first.target, first.isfuzzy(), second.isfuzzy()) == (known, False, True)
    assert "%.*s" in second.target and new[4:-1] in second.target and second.target.endswith("\n")
    assert "filled 1 entries from the translation memory, and 1 by machine" in done.stderr


def test_the_moses_pipeline_gives_the_decoders_translations(finished, smtflow, tmp_path):
    system, source = finished.results / "main/system", finished.folder / "test.de"
    assert "left out" not in smtflow("export", "moses", system, "-o", tmp_path).stderr
    tokens = smtflow("tokenize", system, "-i", source).stdout
    decoded = smtflow("decode", tmp_path / "moses.ini", stdin=tokens).stdout
    restored = smtflow("detokenize", system, "--source", source, stdin=decoded).stdout
    assert restored.splitlines() == lines(finished.results / "main/evaluate/animals/first.txt")


def test_tokens_are_safe_for_moses_and_come_back(finished, smtflow):
    system, text = finished.results / "main/system", "The dog | <s>, (too).\n\n"
    tokens = smtflow("tokenize", system, "--side", "target", stdin=text).stdout
    assert "|" not in tokens and "<s>" not in tokens.split()
    assert smtflow("detokenize", system, stdin=tokens).stdout == text


def test_the_lexicon_and_the_corpus(finished, smtflow):
    lexicon = smtflow("export", "lexicon", finished.results / "main/system", "--min-count", 2).stdout
    assert re.search(r"^Igel\thedgehog\t1\t1\t\d+$", lexicon, re.MULTILINE)
    memory = tmxfile.parsestring(smtflow("export", "tmx", finished.results / "main").stdout.encode())
    pairs = Pairs.load(finished.results / "main/prepare_corpus/train.tsv")
    assert len(pairs) > len(lines(finished.folder / "train.de"))
    assert [(u.source, u.target) for u in memory.units] == list(zip(pairs.source, pairs.target, strict=True))
    assert "such as results/main" in smtflow("export", "tmx", finished.results, fails=True).stderr


@pytest.mark.parametrize(
    ("page", "written"), [("catalogs.md", "filled.po"), ("export.md", "moses/moses.ini")]
)
def test_the_examples_run(finished, tmp_path, monkeypatch, page, written):
    (tmp_path / "results").symlink_to(finished.results)
    (tmp_path / "messages.po").write_text('msgid "Der Hund"\nmsgstr ""\n')
    monkeypatch.chdir(tmp_path)
    exec(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)[0], {})
    assert (tmp_path / written).stat().st_size
