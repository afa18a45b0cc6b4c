import itertools
import math
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.text import Text
from smtflow.lm.class_model import train_class_model
from smtflow.lm.classes import induce_classes
from smtflow.lm.counting import count_bigrams
from smtflow.settings.lm import ClassModelSettings

KINDS = [["the", "a"], ["cat", "dog", "fox"], ["runs", "sleeps", "eats", "waits"]]


def likelihood(sentences, classes):
    tagged = [[-1, *(classes[word] for word in sentence), -1] for sentence in sentences]
    pairs = Counter(pair for sentence in tagged for pair in itertools.pairwise(sentence))
    singles = Counter(tag for sentence in tagged for tag in sentence[1:])
    return sum(n * math.log(n) for n in pairs.values()) - 2 * sum(n * math.log(n) for n in singles.values())


@given(st.lists(st.lists(st.sampled_from("abcdef"), max_size=6).map(" ".join), min_size=1, max_size=9))
def test_no_single_move_improves_the_classes(lines):
    text = Text.from_lines(lines)
    sentences, classes = text.sentences.tolist(), dict(enumerate(induce_classes(text, 3).tolist()))
    reached = likelihood(sentences, classes)
    moves = itertools.product(classes, range(3))
    assert all(likelihood(sentences, classes | {word: other}) <= reached + 1e-5 for word, other in moves)


def test_no_class_mixes_words_that_fill_different_places():
    text = Text.from_lines(map(" ".join, itertools.product(*KINDS)))
    model = train_class_model(text, ClassModelSettings(count=4))
    ids = [set(model.word_ids(Text.from_lines(kind).vocab).tolist()) for kind in KINDS]
    assert len(set.union(*ids)) == sum(map(len, ids))
    assert set(model.word_ids(Text.from_lines(["flies"]).vocab).tolist()) <= ids[2]
    assert train_class_model(text, ClassModelSettings(count=0)) is None


def test_shards_find_the_classes_on_any_number_of_threads(monkeypatch):
    kinds = [[f"{letter}{number}" for number in range(40)] for letter in "abc"]
    random = np.random.default_rng(0)
    text = Text.from_lines(map(" ".join, zip(*(random.choice(kind, 2000) for kind in kinds), strict=True)))
    monkeypatch.setattr("smtflow.lm.classes._LEAST_BIGRAMS_TO_SHARD", 0)
    classes = induce_classes(text, 5, threads=1)
    assert np.array_equal(classes, induce_classes(text, 5, threads=3))
    letters = [word[0] for word in text.vocab.words]
    assert len(set(zip(classes, letters, strict=True))) == len(set(classes))


def test_bigrams_equal_the_slow_twin(monkeypatch):
    monkeypatch.setattr("smtflow.lm.bins._LEAST_ROWS", 2)
    text = Text.from_lines(["unused", "a b a", "", "c c c a b", "b", "last"]).slice(1, 5)
    edge = len(text.vocab)
    pairs = Counter(
        pair for row in text.sentences.tolist() for pair in itertools.pairwise([edge, *row, edge])
    )
    counted = zip(*count_bigrams(text.sentences, edge, 1), strict=True)
    assert sorted(counted) == sorted((*pair, count) for pair, count in pairs.items())
