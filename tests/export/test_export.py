import gzip
import random
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from translate.storage.tmx import tmxfile

from smtflow.analyse.analyser import Analyser
from smtflow.core.errors import InputError
from smtflow.core.links import Links
from smtflow.core.plugins import Plugin
from smtflow.core.text import Bitext, Text
from smtflow.corpus.reading import read_pairs
from smtflow.decode.features.hierarchical import HierarchicalReordering
from smtflow.decode.models import ExtraModel, Models
from smtflow.decode.moses import load_moses
from smtflow.export import moses_tables
from smtflow.export.lexicon import export_lexicon, word_pairs
from smtflow.export.moses import export_moses
from smtflow.export.tmx import write_tmx
from smtflow.lm.class_model import train_class_model
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import MARKERS
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import train_operation_model
from smtflow.settings.corpus import CorpusEntry
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.export import LexiconSettings
from smtflow.settings.lm import ClassModelSettings, LanguageModelSettings, OperationModelSettings
from smtflow.settings.phrases import PhraseSettings

WORDS = ["a", "ab", "a!", "Z", "ä", "~", "|||", "a|b", "<s>", "[x]", "UNK", "&amp;", "￭."]


def train(sources, targets, links=None):
    """All that the exports read of a system. Without links, the text is aligned word for word."""
    bitext = Bitext.from_lines(sources, targets)
    links = Links.from_pairs(links or [[(n, n) for n in range(len(line.split()))] for line in sources])
    models = Models(
        extract_phrases(bitext, links),
        train_lm(bitext.target, LanguageModelSettings(order=3)),
        train_class_model(bitext.target, ClassModelSettings(count=4, order=3)),
        operation_model=train_operation_model(bitext, links, OperationModelSettings(order=3)),
    )
    search = DecodeSettings(distortion_limit=3, pops=200, beam=50, table_limit=99)
    return SimpleNamespace(
        source_language="de",
        target_language="en",
        models=models,
        weights=models.decoder().weights,
        search=search,
        analyser=Analyser(),
    )


def sentences(seed, count):
    generator = random.Random(seed)
    return [" ".join(generator.choices(WORDS, range(1, len(WORDS) + 1), k=4)) for _ in range(count)]


@pytest.mark.parametrize("has_classes", [True, False])
def test_the_moses_model_is_sorted_and_decodes_as_the_system_does(tmp_path, monkeypatch, has_classes):
    monkeypatch.setattr(moses_tables, "_BLOCK_ENTRIES", 500)
    draw, cells = random.Random(0), list(product(range(4), repeat=2))
    links = [[*draw.sample(cells[::5], 3), draw.choice(cells)] for _ in range(300)]
    system = train([*sentences(0, 300), "Ada"], [*sentences(1, 300), "Ada"], [*links, [(0, 0)]])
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
    text = Text.from_lines([*sentences(2, 30), "a unseen ab", "Ada a", ""])
    wanted, found = own.decode(text), exported.decode(text)
    assert exported.settings == system.search
    assert found.first() == wanted.first()
    np.testing.assert_allclose(
        found.scores[found.offsets[:-1]], wanted.scores[wanted.offsets[:-1]], atol=1e-3
    )


OPERATIONS = ["_INS_GAP_", "_JMP_FWD_", "_JMP_BCK_1", "_JMP_BCK_2", "_CONT_CEPT_", "_TRANS_SLF_", "_INS_d"]
OPERATIONS += ["_DEL_n", "_TRANS_A_TO_a", "_TRANS_B^_^C_TO_b^_^c", "_TRANS_E_TO_e", "_TRANS_F_TO_f"]
PHRASES = ["a|||A|||0-0", "b c d|||B n C|||0-0 0-2 1-2", "e|||E|||0-0", "f|||F|||0-0"]
# As moses2 prints them for these phrases and this ARPA file.
MOSES_VALUES = {
    "A E F B n C": [-2.41774, 0, 0, 0, 1],
    "A B n C F E": [-2.48274, 7, 2, 4, 1],
    "B n C A F E": [-3.00774, 9, 2, 4, 1],
    "B n C E A F": [-3.01899, 9, 3, 5, 1],
    "E B n C A F": [-2.98649, 9, 2, 8, 1],
    "F E A B n C": [-2.49774, 3, 2, 2, 1],
}


def with_written_operations(folder):
    """An exported model with a phrase table and an operation model small enough to list every order."""
    ini = export_moses(train(["a"], ["x"]), folder)
    table = [
        f"{source} ||| {' '.join(f'{word}|UNK' for word in target.split())} ||| 1 1 1 1 1 ||| {links}\n"
        for source, target, links in (phrase.split("|||") for phrase in PHRASES)
    ]
    words = [f"{-(1.5**n) / 100}\t{word}\t0\n" for n, word in enumerate([*OPERATIONS, *MARKERS])]
    arpa = ["\\data\\\n", f"ngram 1={len(words)}\nngram 2=1\n\n\\1-grams:\n", *words]
    arpa += ["\n\\2-grams:\n-0.5\t_JMP_FWD_ _JMP_BCK_1\n\n\\end\\\n"]
    for name, lines in (("phrase-table.gz", table), ("osm.arpa.gz", arpa)):
        (folder / name).write_bytes(gzip.compress("".join(lines).encode()))
    ini.write_text(ini.read_text().replace("limit]\n3", "limit]\n6"))
    return ini


def test_the_operation_model_has_the_values_that_moses_gives(tmp_path):
    nbest = load_moses(with_written_operations(tmp_path)).decode(Text.from_lines(["a e f b c d"]))
    names = np.repeat(list(nbest.layout), list(nbest.layout.values()))
    found = dict(zip(nbest.candidates.lines(), nbest.features[:, names == "OperationSequence0"], strict=True))
    for text, values in MOSES_VALUES.items():
        assert found[text] == pytest.approx(values, abs=1e-4)


def test_units_with_one_name_are_written_apart(tmp_path):
    export_moses(train(["b_TO_c", "c", "<s>"], ["a", "a_TO_b", "x"]), tmp_path)
    written = set(gzip.decompress((tmp_path / "osm.arpa.gz").read_bytes()).decode().split())
    assert {"_TRANS_a_TO_b_TO_c", "_TRANS_a_TO_b_TO_c|", "_TRANS_x_TO_&#x3c;s>"} <= written


def test_further_models_are_read_back_and_only_plugins_are_left_out(tmp_path, caplog):
    system, bitext, links = train(["a"], ["x"]), Bitext.from_lines(["a"], ["x"]), Links.from_lines(["0-0"])
    table = extract_phrases(bitext, links, PhraseSettings(hierarchical=True))
    coarse = train_class_model(Text.from_lines(["x x y", "x z"]), ClassModelSettings(count=3, order=2))
    system.models = replace(
        system.models,
        table=replace(table, hierarchical=table.hierarchical[:, ::-1].copy()),
        extra_lms=(ExtraModel("coarse", classes=coarse),),
    )
    system.weights = system.models.decoder().weights
    system.models = replace(system.models, plugins=(Plugin("Own", "0"),))
    ini = export_moses(system, tmp_path)
    for said in (ini.read_text(), caplog.text):
        assert said.count("left out") == 1 and "`Own` is left out" in said
    exported = load_moses(ini)
    assert np.exp(exported.table.reordering[0]) == pytest.approx([0.6, 0.2, 0.2] * 2)
    assert np.exp(exported.table.hierarchical[0]) == pytest.approx([0.2, 0.2, 0.6] * 2)
    features = {feature.name: feature for feature in exported.features}
    assert isinstance(features["HierarchicalReordering0"], HierarchicalReordering)
    words = Text.from_lines(["x unseen"]).vocab
    wanted, found = (
        model.ngrams.unigrams["log_probability"][model.word_ids(words)]
        for model in (coarse, features["LM-coarse"].model)
    )
    assert found == pytest.approx(wanted) and wanted[0] != wanted[1]


@pytest.mark.parametrize(
    ("target", "message"), [("x|1 x|2", "several classes"), ("x", "lacks a factor"), ("x|1", "no word links")]
)
def test_a_table_that_the_features_cannot_read_is_refused(tmp_path, target, message):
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
