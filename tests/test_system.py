"""Translation as users meet it, on a small system whose corpus tempts it to damage numbers and tags."""

import itertools
import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow import System
from smtflow.align.lexicon import Lexicon
from smtflow.align.symmetrize import symmetrize
from smtflow.align.training import align_words
from smtflow.core.errors import InputError
from smtflow.corpus.memory import TranslationMemory
from smtflow.corpus.pairs import Pairs
from smtflow.corpus.prepare import prepare_corpus
from smtflow.decide.decision import Reranked, fit_decision
from smtflow.decide.mbr import MbrRule
from smtflow.decode.models import Models
from smtflow.decode.protection import Protection
from smtflow.lm.kneser_ney import train_lm
from smtflow.phrases.extract import extract_phrases
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.models import RerankModels
from smtflow.rerank.reranker import Reranker
from smtflow.settings.align import AlignSettings, SymmetrizeSettings
from smtflow.settings.decide import DecideSettings
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.mbr import MbrSettings
from smtflow.settings.prepare import PrepareSettings
from smtflow.settings.rerank import RerankSettings
from smtflow.text.rendering import render

NOUNS = {"Seite": "page", "Datei": "file", "Liste": "list", "Gruppe": "group"}
STATES = {"leer": "empty", "neu": "new", "gesperrt": "locked"}
CORPUS = [
    *((f"Die {n} ist {s}.", f"The {NOUNS[n]} is {STATES[s]}.") for n, s in itertools.product(NOUNS, STATES)),
    *((f"Hier ist die {noun}.", f"Here is the {NOUNS[noun]}.") for noun in NOUNS),
    *[
        ("Die Liste hat 7 Zeilen.", "The list has 9 rows."),
        ("Die Datei hat 1.000 Zeilen.", "The file has 1,000 rows."),
    ]
    * 2,
    *[("Die Gruppe %s fehlt.", "The group is missing."), ("Die Seite fehlt.", "The page {name} is missing.")]
    * 3,
    ("Die <b>Datei</b> fehlt.", "The </b>file<b> is missing."),
    ("Hier ist 3.", "Here is 3x."),
]
# Just the sentences with an unknown word go wrong.
DEV = [
    *CORPUS[:16],
    *(
        (f"Die {n} ist {s}.", f"The onion is {STATES[s]}.")
        for n in ("Zwiebel", "Bolle", "Zipolle")
        for s in STATES
    ),
    ("", ""),
]


def train(pairs):
    corpus = prepare_corpus(Pairs.from_lines(*zip(*pairs, strict=True)), PrepareSettings())
    alignment = align_words(corpus.train, AlignSettings())
    links = symmetrize(alignment.forward, alignment.reverse, SymmetrizeSettings())
    language_model = train_lm(corpus.train.target, LanguageModelSettings(order=3))
    protection = Protection(corpus.preprocessor.target_zero)
    models = Models(extract_phrases(corpus.train, links), language_model, protection=protection)
    decoder, rerank_models = (
        models.decoder(settings=DecodeSettings(nbest=20)),
        RerankModels(Lexicon.from_aligner(alignment.aligner)),
    )
    raw, references = zip(*DEV, strict=True)
    source = corpus.preprocessor.prepare_source(raw)
    lists = replace(decoder, with_sums=True).decode(source)
    lists = add_features(lists, source, rerank_models, table_links=models.table.links)
    reranker = Reranker(RerankSettings(), {name: [0.0] * width for name, width in lists.layout.items()})
    mbr, dev = (
        MbrRule.build(MbrSettings(scale=5)),
        Reranked(source, lists, render(corpus.preprocessor, raw, lists)),
    )
    decision, _ = fit_decision(dev, [references], mbr, DecideSettings(good_chrf=90))
    rest = (rerank_models, reranker, mbr, decision, TranslationMemory.from_pairs(corpus.kept))
    return System("de", "en", corpus.preprocessor, models, decoder.weights, decoder.settings, *rest)


@pytest.fixture(scope="module")
def system():
    return train(CORPUS)


@pytest.fixture(scope="module")
def folder(system, tmp_path_factory):
    system.save(tmp_path_factory.getbasetemp() / "small-system")
    return tmp_path_factory.getbasetemp() / "small-system"


def test_a_paragraph_is_translated_sentence_by_sentence(system):
    text = "Die Seite ist leer.  Hier ist die Datei.\n\nDie Liste ist neu."
    assert system.translate(text) == "The page is empty. Here is the file.\n\nThe list is new."


@pytest.mark.parametrize(
    ("source", "kept"),
    [
        ("Die Liste hat 7 Zeilen.", " 7 "),
        ("Die Liste hat 3 Zeilen.", " 3 "),
        ("Die Datei hat 1.000 Zeilen.", "has 1,000 rows"),
        ("Die Liste hat -3,5 Zeilen.", " -3,5 "),
        ("Die Seite 2031-04-09 ist neu.", " 2031-04-09 "),
        ("Die Liste hat १२ Zeilen.", " 12 "),
        ("Die Gruppe %s fehlt.", " %s"),
        ("Die <b>Datei</b> fehlt.", "<b>file</b>"),
        ('Hier ist die <a href="x.y?a=1">Liste</a>.', 'the <a href="x.y?a=1">list</a>.'),
        ("Die Seite https://example.org/a_b?c=१ ist neu.", " https://example.org/a_b?c=१ "),
    ],
)
def test_numbers_placeholders_and_tags_come_through(system, source, kept):
    found = system.inspect(source)
    assert kept in found.translation
    assert found.unknown_words == []


def test_no_placeholder_is_invented(system):
    found = system.inspect("Die Seite fehlt.", alternatives=20)
    assert not any("{" in text for text in (found.translation, *(other.text for other in found.alternatives)))


PIECES = ["die", "Datei", "ist", "leer", "fehlt", "hat", "7", "%s", "%d", "<b>", "</b>", "${x}"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_every_alternative_keeps_them_all_and_keeps_tags_and_printf_in_order(system, source):
    found = system.inspect(source, alternatives=20)
    for text in (found.translation, *(other.text for other in found.alternatives)):
        for pattern in ("</?b>", "%[sd]", r"\$\{x\}", "7"):
            assert re.findall(pattern, text) == re.findall(pattern, source)


def test_digits_take_the_targets_script():
    devanagari = str.maketrans("0123456789", "०१२३४५६७८९")
    system = train([(source, target.translate(devanagari)) for source, target in CORPUS])
    assert " ४२ " in system.translate("Die Liste hat 42 Zeilen.")


@pytest.mark.parametrize(
    ("terms", "source", "expected"),
    [
        ({"Seite": "sheet"}, "Die Seite ist leer.", "The sheet is empty."),
        ({"seite": "web page", "die Seite": "that iPad"}, "Hier ist die SEITE.", "Here is that iPad."),
        ({"IST": "actual"}, "Die Seite ist leer.", "The page is empty."),
        ({"Neu": "Novum", "neu": "fresh"}, "Die Seite ist neu.", "The page is fresh."),
        ({"Ja. Nein": "Yes/No"}, "Die Seite Ja. Nein ist neu.", "The page Yes/No is new."),
        ({"a b c d e f g h i j": "alphabet"}, "Die a b c d e f g h i j ist neu.", "The alphabet is new."),
    ],
)
def test_a_glossarys_terms_win(system, terms, source, expected):
    assert system.translate(source, glossary=terms) == expected


def test_inspection_shows_how_a_line_was_translated(system):
    found = system.inspect("Die Seite ist leer. Hier ist die Zwiebel.", alternatives=3)
    assert found.translation == "The page is empty. Here is the Zwiebel."
    assert found.unknown_words == ["Zwiebel"]
    linked = {(found.source_tokens[i], found.target_tokens[j]) for i, j in found.links}
    assert {("Seite", "page"), ("leer", "empty"), ("Zwiebel", "Zwiebel")} <= linked
    assert sorted(i for phrase in found.phrases for i in range(*phrase.source_span)) == list(range(10))
    assert [j for phrase in found.phrases for j in range(*phrase.target_span)] == list(range(10))
    scores = [other.score for other in found.alternatives]
    assert scores == sorted(scores, reverse=True)
    assert len({found.translation, *(other.text for other in found.alternatives)}) == 4


SURE, UNSURE = "Die Seite ist leer.", "Die Gurke ist neu."


def test_a_line_is_as_confident_as_its_weakest_sentence(system):
    sure, unsure, both, blank = system.inspect([SURE, UNSURE, f"{SURE} {UNSURE}", " "], min_confidence=0.5)
    assert unsure.confidence < 0.3 < 0.7 < sure.confidence == system.inspect(SURE).confidence
    assert both.sentence_confidences == [sure.confidence, unsure.confidence]
    assert (both.confidence, both.abstained, both.translation) == (unsure.confidence, True, "")
    assert (sure.abstained, blank.abstained, blank.confidence) == (False, False, 1)
    assert system.translate(f"{UNSURE}\n{SURE}", min_confidence=sure.confidence) == "\nThe page is empty."
    assert system.translate([], min_confidence=1) == []


@pytest.mark.parametrize("threshold", [-0.1, 50, float("nan")])
def test_a_threshold_is_a_probability(system, threshold):
    with pytest.raises(InputError, match="Give 0 to 1"):
        system.translate(SURE, min_confidence=threshold)


@pytest.mark.parametrize(
    ("rule", "is_kept"), [("first", True), ("sum", True), ("reranked", False), ("mbr", False)]
)
def test_the_stored_rule_decides(system, rule, is_kept):
    # This reranker turns the decoder's order upside down.
    weights = system.reranker.weights | {name: [-2 * w for w in own] for name, own in system.weights.items()}
    changed = replace(
        system,
        reranker=replace(system.reranker, weights=weights),
        decision=replace(system.decision, rule=rule),
    )
    assert (changed.translate(SURE) == "The page is empty.") == is_kept


def test_the_command_abstains_line_for_line(smtflow, folder):
    done = smtflow("translate", folder, "--min-confidence", 0.5, stdin=f"{UNSURE}\n\n{SURE}\n{UNSURE}\n")
    assert done.stdout == "\n\nThe page is empty.\n\n"


def test_the_command_answers_each_line_before_the_next_arrives(folder):
    command = [sys.executable, "-m", "smtflow", "translate", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for source, expected in (("Die Seite ist leer.\n", "The page is empty.\n"), ("\n", "\n")):
            process.stdin.write(source)
            process.stdin.flush()
            assert process.stdout.readline() == expected


@pytest.mark.parametrize(
    ("name", "terms"), [("terms.tsv", "Seite\tsheet\n"), ("terms.csv", "\ufeffde;en\r\nSeite;sheet\r\n")]
)
def test_the_command_writes_json_lines_and_reads_a_glossary(smtflow, folder, tmp_path, name, terms):
    (tmp_path / name).write_text(terms, encoding="utf-8")
    done = smtflow(
        "translate", folder, "--jsonl", "--glossary", tmp_path / name, stdin="Die Seite ist neu.\n\n"
    )
    first, empty = map(json.loads, done.stdout.splitlines())
    assert (first["translation"], empty["translation"], empty["links"]) == ("The sheet is new.", "", [])
    term = {
        "source": "Seite",
        "target": "sheet",
        "source_span": [1, 2],
        "target_span": [1, 2],
        "origin": "given",
    }
    assert term | {"source_positions": [1]} in first["phrases"]


def test_a_term_with_two_translations_is_refused_by_line(system, tmp_path):
    (tmp_path / "terms.tsv").write_text("Seite\tsheet\nListe\troll\nSeite\tside\n")
    with pytest.raises(InputError, match=r"terms\.tsv, line 3: 'Seite' has two translations"):
        system.read_glossary(tmp_path / "terms.tsv")
