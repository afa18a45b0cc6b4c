import itertools
import math
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.text import Text
from smtflow.lm.class_model import train_class_model
from smtflow.lm.classes import induce_classes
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
