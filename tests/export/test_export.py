import gzip
import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from translate.storage.tmx import tmxfile

from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.plugins import Plugin
from smtflow.core.text import Bitext, Text
from smtflow.corpus.reading import read_pairs
from smtflow.decode.models import ExtraModel, Models
from smtflow.decode.moses import load_moses
from smtflow.export import moses_tables
from smtflow.export.lexicon import export_lexicon, word_pairs
from smtflow.export.moses import export_moses
from smtflow.export.tmx import write_tmx
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import train_operation_model
from smtflow.settings.corpus import CorpusEntry
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.export import LexiconSettings
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings, OperationModelSettings
from smtflow.settings.phrases import PhraseSettings

WORDS = ["a", "ab", "a!", "Z", "ä", "~", "|||", "a|b", "<s>", "[x]", "UNK", "&amp;", "￭."]


def train(sources, targets):
    """All that the exports read of a system, from text that is aligned word for word."""
    bitext = Bitext.from_lines(sources, targets)
    links = Links.from_pairs([[(n, n) for n in range(len(line.split()))] for line in sources])
    models = Models(
        extract_phrases(bitext, links),
        train_lm(bitext.target, LanguageModelSettings(order=3)),
        train_class_model(bitext.target, ClassModelSettings(count=4, order=3)),
    )
    search = DecodeSettings(distortion_limit=3, pops=200, beam=50, table_limit=15)
    return SimpleNamespace(
        source_language="de",
        target_language="en",
        models=models,
        weights=models.decoder().weights,
        search=search,
    )


def sentences(seed, count):
    generator = random.Random(seed)
    return [" ".join(generator.choices(WORDS, range(1, len(WORDS) + 1), k=4)) for _ in range(count)]


@pytest.mark.parametrize("has_classes", [True, False])
def test_the_moses_model_is_sorted_and_decodes_as_the_system_does(tmp_path, monkeypatch, has_classes):
    monkeypatch.setattr(moses_tables, "_BLOCK_ENTRIES", 500)
    system = train(sentences(0, 300), sentences(1, 300))
    if not has_classes:
        other = ExtraModel(
            "other", train_lm(Text.from_lines(sentences(3, 50)), LanguageModelSettings(order=2))
        )
        system.models = replace(system.models, class_model=None, extra_lms=(other,), rare_phrases=(1, 3))
        system.weights = system.models.decoder().weights | {"RarePhrases0": [-0.4, 0.2]}
    exported = load_moses(export_moses(system, tmp_path))
    for name in ("phrase-table.gz", "reordering-table.gz"):
        lines = gzip.decompress((tmp_path / name).read_bytes()).splitlines()
        assert lines == sorted(lines) and len(lines) == len(system.models.table)
        assert {word.count(b"|") for line in lines for word in line.split(b" ||| ")[1].split()} == {
            has_classes
        }
    own = replace(system.models.decoder(system.weights, system.search), protection=None)
    text = Text.from_lines([*sentences(2, 30), "a unseen ab", ""])
    wanted, found = own.decode(text), exported.decode(text)
    assert exported.settings == system.search
    assert found.first() == wanted.first()
    np.testing.assert_allclose(
        found.scores[found.offsets[:-1]], wanted.scores[wanted.offsets[:-1]], atol=1e-3
    )


def test_the_export_says_what_it_leaves_out(tmp_path, caplog):
    system, bitext, links = train(["a"], ["x"]), Bitext.from_lines(["a"], ["x"]), Links.from_lines(["0-0"])
    system.models = replace(
        system.models,
        table=extract_phrases(bitext, links, PhraseSettings(hierarchical=True)),
        extra_lms=(ExtraModel("coarse", classes=system.models.class_model),),
        operation_model=train_operation_model(bitext, links, OperationModelSettings()),
    )
    system.weights = system.models.decoder().weights
    system.models = replace(system.models, plugins=(Plugin("Own", "0"),))
    ini = export_moses(system, tmp_path).read_text()
    for said in (ini, caplog.text):
        assert "operation sequence model is left out" in said and "`Own` is left out" in said
    assert "OperationSequence" not in ini and "name=LM-coarse factor=2 order=3 path=lm-coarse.arpa.gz" in ini
    assert "output-factor=0,1,2 type=hier-msd-bidirectional-fe-allff path=hierarchical-table.gz" in ini
    line = gzip.decompress((tmp_path / "hierarchical-table.gz").read_bytes()).decode()
    assert line.split() == ["a", "|||", "x|UNK|UNK", "|||", "0.6", "0.2", "0.2", "0.6", "0.2", "0.2"]


@pytest.mark.parametrize(
    ("target", "message"), [("x|1 x|2", "several second factors"), ("x", "lacks a factor")]
)
def test_other_uses_of_factors_are_refused(tmp_path, target, message):
    ini = export_moses(train(["a"], ["x"]), tmp_path)
    (tmp_path / "phrase-table.gz").write_bytes(gzip.compress(f"a ||| {target} ||| 1 1 1 1\n".encode()))
    with pytest.raises(InputError, match=message):
        load_moses(ini)


def test_the_lexicon_has_whole_words_with_their_link_shares(tmp_path):
    system = train(
        ["Schlösser ￭.", "Schlösser =SUM(1)", "Schlösser l'￭", "Burgen %s", 'auch "a'],
        ["locks ￭.", "castles @a", "castles the", "castles %s", "too -a"],
    )
    assert export_lexicon(system, tmp_path / "words.tsv") == 4
    assert (tmp_path / "words.tsv").read_text(encoding="utf-8").splitlines() == [
        "\ufeffde\ten\tp(en|de)\tp(de|en)\tcount",
        "auch\ttoo\t1\t1\t1",
        "Burgen\tcastles\t1\t0.3333\t1",
        "Schlösser\tcastles\t0.6667\t0.6667\t2",
        "Schlösser\tlocks\t0.3333\t1\t1",
    ]
    assert [pair.target for pair in word_pairs(system, LexiconSettings(min_count=2))] == ["castles"]
    assert [pair.target for pair in word_pairs(system, LexiconSettings(min_probability=0.5))] == [
        "too",
        "castles",
    ]


def test_tmx_reads_back_equal(tmp_path):
    pairs = [('a < b && ]]> "c"', "<g1>&amp;</g1> 'd'"), ("😀 \x7f\u200d", "<script>")]
    path = tmp_path / "memory.tmx"
    assert write_tmx([("bell\x07", "a"), *pairs, ("b", "\uffff")], "pt_BR", "en", path) == (2, 2)
    ours = read_pairs(CorpusEntry(file=path), "pt_BR", "en")
    assert list(zip(ours.source, ours.target, strict=True)) == pairs
    assert [(unit.source, unit.target) for unit in tmxfile.parsefile(str(path)).units] == pairs
