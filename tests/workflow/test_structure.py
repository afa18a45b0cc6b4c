"""One run into a made-up verb-final language with endings, by each way of handling words and order."""

import itertools
import json
import random

import pytest

from smtflow import System

PEOPLE = {"king": "raja", "farmer": "kisan", "doctor": "vaid", "sailor": "navik", "miller": "pisai"}
THINGS = {"boat": "nav", "horse": "ghora", "field": "khet", "lamp": "diya", "letter": "patr", "well": "kuan"}
VERBS = {"wanted": "chaha", "painted": "ranga", "washed": "dhoya", "counted": "gina"}
CONFIG = """source: en
target: xx
corpus:
  train: [{source: train.de, target: train.en}]
  dev: {source: dev.de, target: dev.en}
  test: {made-up: {source: test.de, target: test.en}}
decode: {nbest: 10, distortion_limit: 0}
phrases: {max_length: 2}
rerank: {neural: false, features: [model1, consensus, word_order, grammar, sparse_words]}
guess: {methods: [stems]}
experiments:
  learnt:
    segment: {source: morphs, target: morphs, keep_from: 1000}
    reorder: {method: learnt, epochs: 30}
    cascade: {segmentations: 2, orders: 2}
  rules:
    reorder: {rules: order.rules}
    factors: {annotations: {source: parsed.conllu}, align: {source: lemma}}
"""
RULES = "head [tag=VERB] -> [relation=nsubj] [relation=obj] HEAD [relation=punct]\n"
ROLES = [("DET", 2, "det"), ("NOUN", 3, "nsubj"), ("VERB", 0, "root"), ("DET", 5, "det"), ("NOUN", 3, "obj")]


def conllu(sentence):
    words = sentence.replace(".", " .").split()
    rows = zip(words, [*ROLES, ("PUNCT", 3, "punct")], strict=True)
    lines = [
        f"{n}\t{word}\t{word.lower().removesuffix('s')}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for n, (word, (tag, head, relation)) in enumerate(rows, 1)
    ]
    return "".join(lines) + "\n"


@pytest.fixture(scope="session")
def structured(new_project):
    choices = itertools.product(PEOPLE, VERBS, THINGS, (("", ""), ("s", "lar")))
    pairs = [
        (f"The {who} {did} some {what}{s}.", f"Vah {PEOPLE[who]} kuch {THINGS[what]}{lar} {VERBS[did]}.")
        for who, did, what, (s, lar) in choices
    ]
    random.Random(0).shuffle(pairs)
    project = new_project("structure")
    for name, own in (("train", pairs[:200]), ("dev", pairs[200:220]), ("test", pairs[220:])):
        project.write(name, own)
    (project.folder / "parsed.conllu").write_text("".join(conllu(source) for source, _ in pairs))
    (project.folder / "order.rules").write_text(RULES)
    (project.folder / "config.yaml").write_text(CONFIG)
    project.run()
    return project


def test_reordering_gives_what_a_monotone_decoder_cannot(structured):
    bleu = {
        name: float(structured.scores()[name, "made-up", "final"]["bleu"])
        for name in ("main", "learnt", "rules")
    }
    assert bleu["main"] < 50 < 90 < bleu["learnt"] <= bleu["rules"] == 100
    order = json.loads((structured.results / "rules/reorder_corpus/order.json").read_text())
    assert order["before"]["kendall_tau"] < 0.8 < 0.99 < order["after"]["kendall_tau"]


def test_the_report_compares_the_four_ways_to_decide(structured):
    decisions = {name: {d for e, _, d in structured.scores() if e == name} for name in ("main", "learnt")}
    assert decisions["learnt"] - decisions["main"] == {"stagewise"}
    table = (structured.results / "report.html").read_text().partition('<table class="cascade">')[2]
    assert table.partition("</table>")[0].count("<td>") == 4
    for step in ("tune/weights.json", "train_reranker/reranker/model.json"):
        weights = (structured.results / "learnt" / step).read_text()
        assert '"Segmentation0"' in weights
        assert '"Reordering0"' in weights


def test_grammar_reads_heads_where_the_source_was_parsed(structured):
    for name, is_parsed in (("learnt", False), ("rules", True)):
        system = System.load(structured.results / name / "system")
        assert (system.reranker.layout["grammar"], system.rerank_models.grammar.reads_heads) == (3, is_parsed)


def test_links_and_phrases_are_of_the_words_as_they_were_written(structured):
    found = System.load(structured.results / "learnt/system").inspect("The king washed some lamps. " * 2)
    assert found.translation == "Vah raja kuch diyalar dhoya. Vah raja kuch diyalar dhoya."
    linked = {(found.source_tokens[i], found.target_tokens[j], i // 6 == j // 6) for i, j in found.links}
    assert {("washed", "dhoya", True), ("lamps", "diyalar", True), ("king", "raja", True)} <= linked
    assert {place for phrase in found.phrases for place in phrase.source_positions} == set(range(12))
    for phrase in found.phrases:
        assert phrase.source.replace(" ", "") == "".join(
            found.source_tokens[n] for n in phrase.source_positions
        )


def test_terms_tags_and_placeholders_survive_cutting_and_reordering(structured):
    system = System.load(structured.results / "learnt/system")
    found = system.translate("The king washed some lamps.", glossary={"washed some": "saaf kiya"})
    assert "saaf kiya" in found
    found = system.translate("The %s washed <b>some lamps</b> %d.")
    assert found.index("%s") < found.index("dhoya") < found.index("<b>kuch diyalar</b>") < found.index("%d")
    assert system.translate(["", "?"]) == ["", "?"]


def test_a_parse_is_given_at_translation_time(structured, smtflow, tmp_path):
    (tmp_path / "new.conllu").write_text(conllu(line := "The king washed some lamps."))
    system = structured.results / "rules/system"
    parsed = smtflow("translate", system, "--annotations", tmp_path / "new.conllu", stdin=line)
    assert parsed.stdout == "Vah raja kuch diyalar dhoya.\n"
    with pytest.raises(ValueError, match="trained with no `factors"):
        System.load(structured.results / "main/system").with_annotations([tmp_path / "new.conllu"])
