"""Catalogs, exports and the manual's examples, with a system that the workflow trained."""

import re
import shlex
from pathlib import Path

import pytest
from translate.storage.pypo import pofile
from translate.storage.tmx import tmxfile

from smtflow.corpus.pairs import Pairs

DOCS = Path(__file__).parents[2] / "docs"


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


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
    ("page", "code"),
    [
        pytest.param(page.name, code, id=page.name)
        for page in sorted([DOCS.parent / "README.md", *DOCS.glob("*.md")])
        for code in examples(page, "python")
        if "results/" in code
    ],
)
def test_the_examples_that_open_results_run(finished, tmp_path, monkeypatch, capsys, page, code):
    (tmp_path / "results").symlink_to(finished.results)
    (tmp_path / "messages.po").write_text('msgid "Der Hund"\nmsgstr ""\n')
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert bool(capsys.readouterr().out) == ("print(" in code)
    if written := {"catalogs.md": "filled.po", "export.md": "moses/moses.ini"}.get(page):
        assert (tmp_path / written).stat().st_size


def test_the_tutorial(finished_copy, smtflow):
    folder, results, page = finished_copy.folder, finished_copy.results, DOCS / "tutorial.md"
    (config, variant), (train, translate, compare) = examples(page, "yaml"), examples(page, "sh")

    def follow(commands):
        return [smtflow(*shlex.split(line)[1:], cwd=folder).stdout for line in commands.splitlines()]

    # With the shared project's short lists, its results serve.
    config += "decode: {nbest: 10}\n"
    (folder / "config.yaml").write_text(config)
    follow(train + translate)
    assert lines(folder / "output.en") == lines(results / "main/translations/sample.txt")
    assert lines(folder / "output.en") == lines(folder / "test.en")

    (folder / "config.yaml").write_text(config + variant)
    forecast, _ = follow(compare)
    steps = re.findall(r"^  (\w+)\S* for by-chrf", forecast, re.MULTILINE)
    assert steps == ["tune_mbr", "build_system", "select_mbr", "evaluate"]
    assert finished_copy.scores()["by-chrf", "sample", "final"]["bleu"] == "100.00"
    assert "by-chrf" in (results / "report.html").read_text(encoding="utf-8")
    assert (results / "by-chrf/system").is_dir()
