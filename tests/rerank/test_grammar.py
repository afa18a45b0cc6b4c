"""In this language the verb comes last, and its ending agrees with the subject, which comes first."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.align.training import train_aligner
from smtflow.analyse.analyses import Analyses
from smtflow.core.annotated import NO_HEAD, Annotated
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.factors.annotator import Annotator, Factor
from smtflow.factors.word_values import WordValues
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.grammar.contexts import _Finder, _relatives
from smtflow.rerank.grammar.model import grammar_scores, train_grammar
from smtflow.rerank.models import RerankModels
from smtflow.settings.rerank import RerankSettings

PERSONS = {"I": ("mi", "omak"), "you": ("tu", "esin"), "they": ("ol", "ular")}
VERBS = ["bark", "dolt", "fend", "gurn", "hosp"]
FITS = slice(0, 2)


def sentence(subject, between, verb, person=None):
    """`person` is the one that the verb's ending shows."""
    ending = PERSONS[person or subject][1]
    return " ".join([subject, *between, verb.upper()]), " ".join(
        [PERSONS[subject][0], *between, verb + ending]
    )


def diagonal(lines):
    return Links.from_pairs([[(n, n) for n in range(len(line.split()))] for line in lines])


def annotated(lines, with_heads):
    if not with_heads:
        return Annotated(Text.from_lines(lines))
    lengths = [len(line.split()) for line in lines]
    heads = [head for n in lengths for head in [n - 1, *[0] * (n - 2), NO_HEAD]]
    relations = Text.from_lines(" ".join(["nsubj", *["nmod"] * (n - 2), "root"]) for n in lengths)
    return Annotated(Text.from_lines(lines), {"relation": relations}, np.array(heads, np.int32))


def trained(fillers, distance, with_heads, size=400, annotator=Annotator(())):
    chance = random.Random(0)
    pairs = [
        sentence(chance.choice(list(PERSONS)), chance.choices(fillers, k=distance), chance.choice(VERBS))
        for _ in range(size)
    ]
    source, target = zip(*pairs, strict=True)
    return train_grammar(
        annotated(source, with_heads), Text.from_lines(target), diagonal(source), annotator, 1
    )


def rivals(between, verb):
    """A list for each subject, with a candidate for each ending."""
    sources = [sentence(subject, between, verb)[0] for subject in PERSONS]
    return sources, [[sentence(subject, between, verb, each)[1] for each in PERSONS] for subject in PERSONS]


def scores(model, sources, lists, threads=1):
    lines = [line for candidates in lists for line in candidates]
    offsets = offsets_of(list(map(len, lists)))
    return grammar_scores(model, sources, Text.from_lines(lines), offsets, diagonal(lines), threads)


def margins(model, between, verb, with_heads):
    """By how much the agreeing candidate's fit leads, for each subject."""
    sources, lists = rivals(between, verb)
    fits = scores(model, annotated(sources, with_heads), lists)[:, 0].reshape(3, 3)
    return fits.diagonal() - np.where(np.eye(3), -np.inf, fits).max(axis=1)


RARE = [f"w{number}" for number in range(200)]


@pytest.fixture(scope="module")
def model():
    return trained(RARE, 6, with_heads=False)


@pytest.mark.parametrize("verb", ["bark", "zing"])
def test_distant_agreement_wins_with_no_heads_even_for_a_new_verb(model, verb):
    assert margins(model, ["n1", "n2", "n3", "n4", "n5", "n6"], verb, False).min() > 0


def test_heads_find_a_subject_that_other_pronouns_hide():
    pronouns = [*PERSONS, "mi", "tu", "ol"] * 30 + RARE[:60]
    between = ["I", "tu", "they", "mi", "you", "ol", "I", "tu", "they", "mi", "you", "ol"]
    assert margins(trained(pronouns, 12, True), between, "bark", True).min() > 1
    assert margins(trained(pronouns, 12, False), between, "bark", False).min() <= 0


def test_a_model_trained_with_heads_scores_text_without():
    assert margins(trained(RARE, 2, True), RARE[:2], "bark", False).min() > 0


def test_the_ngram_models_know_the_order_of_endings_and_of_tags():
    words = [pronoun for pronoun, _ in PERSONS.values()]
    tags = WordValues.from_pairs(words, ["PRON"] * 3)
    tagger = Annotator((Factor("tag", tags, WordValues.from_pairs(["-"], ["VERB"])),))
    model = trained([], 0, False, 20, tagger)
    lists = [["mi zingomak", "mi zingesin", "zingomak mi"]]
    endings, tags = scores(model, annotated(["I ZING"], False), lists)[:, 2:].T
    assert endings[0] > endings[1] > endings[2]
    assert tags[0] == tags[1] > tags[2]


def test_values_depend_on_neither_the_batch_nor_threads_nor_storage(model, tmp_path):
    sources, lists = rivals(RARE[:3], "dolt")
    sources = [*sources, "", "||| <s> NULL", "I BARK", "I " * 1000] * 3
    lists = [*lists, [""], ["||| <s> NULL", ""], ["mi bark"], ["mi " * 1000]] * 3
    alone = [scores(model, annotated([each], False), [own]) for each, own in zip(sources, lists, strict=True)]
    save_model(RerankModels(grammar=model), tmp_path / "model")
    together = scores(
        load_model(RerankModels, tmp_path / "model").grammar, annotated(sources, False), lists, 2
    )
    assert np.isfinite(together).all()
    assert np.array_equal(np.vstack(alone), together)
    assert together[9, FITS].tolist() == [0, 0]
    assert scores(model, annotated([], False), []).shape == (0, 3)


def test_a_suffix_that_is_cut_off_and_has_no_link_agrees_too():
    sources = [f"{subject} {verb.upper()}" for subject in PERSONS for verb in VERBS] * 20
    targets = [f"{verb} ⁀{ending}" for _, ending in PERSONS.values() for verb in VERBS] * 20
    links = Links.from_pairs([[(1, 0)]] * 300 + [[]])
    model = train_grammar(annotated([*sources, ""], False), Text.from_lines([*targets, ""]), links)
    candidates = Text.from_lines(f"bark ⁀{ending}" for _, ending in PERSONS.values())
    for place, subject in enumerate(PERSONS):
        source = annotated([f"{subject} BARK"], False)
        found = grammar_scores(model, source, candidates, np.array([0, 3]), links.slice(0, 3))
        assert found[:, 0].argmax() == place


def test_in_a_cascade_each_candidate_is_judged_by_its_own_analysis(model, make_nbest):
    sources, lists = rivals(RARE[:6], "fend")
    nbest = replace(
        make_nbest([[lists[1][1], lists[0][0]]]),
        derivations=Ragged(np.int32([[0, 8, 8, 0]] * 2), np.arange(3)),
        paths=np.int32([[1, 0], [0, 1]]),
    )
    analyses = replace(Analyses.of(Text.from_lines(sources[:2])), offsets=np.array([0, 2]))
    settings, links = RerankSettings(features=("grammar",)), diagonal(sources[:1])
    found = add_features(nbest, analyses, RerankModels(grammar=model), settings, table_links=links)
    expected = scores(model, annotated(sources[1::-1], False), [[lists[1][1]], [lists[0][0]]])
    assert np.array_equal(found.features[:, -3:], np.float32(expected))
    assert add_features(nbest, analyses, settings=settings, table_links=links).layout == nbest.layout


@given(st.lists(st.lists(st.booleans(), max_size=6), max_size=4), st.sampled_from([-3, -1, 1, 2]))
def test_the_nearest_wanted_token(rows, rank):
    flags, expected = Ragged.from_rows(rows, np.bool_), []
    for start, row in zip(flags.offsets, rows, strict=False):
        for own in range(len(row)):
            side = range(own + 1, len(row)) if rank > 0 else range(own - 1, -1, -1)
            expected.append([*(start + n + 1 for n in side if row[n]), 0, 0, 0][abs(rank) - 1])
    assert _Finder(flags.offsets).nearest(flags.values, rank).tolist() == expected


def test_relatives_are_the_head_and_the_first_dependents():
    heads = np.int32([1, NO_HEAD, 2, 2, NO_HEAD, 2, 2, 2])
    found = _relatives(Annotated(Text.from_lines(["a b", "", "c d e f g h"]), heads=heads))
    assert found[:, 0].tolist() == [2, 0, 5, 5, 0, 5, 5, 5]
    assert found[[0, 1, 4], 1:].tolist() == [[0, 0, 0, 0], [1, 0, 0, 0], [3, 4, 6, 7]]


def test_the_command_picks_the_agreeing_candidates(model, smtflow, tmp_path):
    cases = [rivals([f"n{number}" for number in range(6)], verb) for verb in ["bark", "zing"] * 5]
    sources, lists = ([each for case in cases for each in case[side]] for side in range(2))
    right = [candidates[n % 3] for n, candidates in enumerate(lists)]
    rows = [f"{n} ||| {line} ||| Model= 0 ||| 0" for n, candidates in enumerate(lists) for line in candidates]
    for name, lines in (("source", sources), ("right", right), ("lists", rows)):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    save_model(model, tmp_path / "grammar")
    save_model(RerankModels(aligner=train_aligner(Bitext.from_lines(sources, right))), tmp_path / "joint")
    options = "--reference right --source source --joint-models joint --features grammar --grammar grammar"
    done = smtflow("rerank", "lists", "--metric", "exact", *options.split(), cwd=tmp_path)
    assert done.stdout.splitlines() == right
