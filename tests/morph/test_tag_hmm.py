import logging
import re
from itertools import product

import numpy as np
import pytest

from smtflow.morph.hmm import EDGE, train_tag_hmm
from smtflow.morph.segmentations import cut_at
from smtflow.morph.words import code_points, letter_ids
from smtflow.settings.morph import TagHmmSettings


@pytest.fixture(scope="module")
def model(verbs):
    return train_tag_hmm(verbs, TagHmmSettings(iterations=3), threads=1)


def taggings(model, word):
    """Each tagging's steps, as (letter, previous tag, tag), and its probability."""
    letters = letter_ids(model.alphabet, code_points([word]).values)
    for tags in product(range(3), repeat=len(word)):
        if re.fullmatch("P*W+S*", "".join("PWS"[tag] for tag in tags)):
            steps = list(zip(letters, (EDGE, *tags), tags, strict=False))
            factors = [model.transitions[step[1:]] * model.channel[step] for step in steps]
            yield steps, np.prod(factors) * model.transitions[tags[-1], EDGE]


@pytest.mark.parametrize("words", [["a"], ["is", "up"], ["walked", "jumpéd", "kkkkkk"]])
def test_forward_backward_matches_enumeration(model, words):
    log_likelihood, transitions, channel = 0, np.zeros((4, 4)), np.zeros_like(model.channel)
    for word in words:
        total = sum(probability for _, probability in taggings(model, word))
        log_likelihood += np.log(total)
        for steps, probability in taggings(model, word):
            transitions[steps[-1][2], EDGE] += probability / total
            for step in steps:
                transitions[step[1:]] += probability / total
                channel[step] += probability / total
    found = model.expectations(letter_ids(model.alphabet, code_points(words).values).reshape(len(words), -1))
    for got, expected in zip(found, (log_likelihood, transitions, channel), strict=True):
        np.testing.assert_allclose(got, expected)


@pytest.mark.parametrize("word", ["a", "up", "walked"])
def test_k_best_matches_enumeration(model, word):
    best = {}
    for steps, probability in sorted(taggings(model, word), key=lambda each: each[1]):
        cuts = [place for place, (_, previous, tag) in enumerate(steps) if previous not in (tag, EDGE)]
        best[cut_at(word, cuts)] = np.log(probability)
    assert dict(model.segment([word], 100)[0]) == pytest.approx(best)


def test_perplexity_falls_and_threads_change_nothing(verbs, caplog):
    with caplog.at_level(logging.INFO, "smtflow.morph.hmm"):
        one = train_tag_hmm(verbs, threads=1)
    perplexities = [record.args[1] for record in caplog.records if record.name == "smtflow.morph.hmm"]
    assert len(perplexities) == 20
    assert (np.diff(perplexities) < 0).all()
    assert np.array_equal(one.channel, train_tag_hmm(verbs, threads=2).channel)
