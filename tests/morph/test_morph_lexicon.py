from itertools import combinations, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.text import Text
from smtflow.morph.lexicon import EDGE, FIRST_TRANSITIONS, allowed_tags
from smtflow.morph.lexicon_training import Batch, Counts, train_lexicon, update
from smtflow.morph.running_text import ESCAPE, MARK, rejoin_line, rejoin_text, segment_text
from smtflow.morph.segmentations import cut_at
from smtflow.morph.spelling import flat_spans, spans
from smtflow.morph.words import code_points


def analyses(length, emissions, transitions):
    """Each analysis's cuts, its spans, its tags between the edges, and its probability."""
    numbers = {span: number for number, span in enumerate(zip(*spans(length), strict=True))}
    for size in range(length):
        for cuts, tags in product(combinations(range(1, length), size), product(range(3), repeat=size + 1)):
            used, chain = [numbers[span] for span in pairwise((0, *cuts, length))], [EDGE, *tags, EDGE]
            if probability := emissions[used, tags].prod() * transitions[chain[:-1], chain[1:]].prod():
                yield cuts, used, chain, probability


def test_an_update_matches_enumeration():
    random, allowed = np.random.default_rng(0), allowed_tags(5, 3)
    ids, spellings = random.integers(9, size=(2, 15), dtype=np.int32), random.random((2, 15))
    shares, morphs = random.random((2, 15, 3), np.float32), random.random((9, 3))
    np.add.at(morphs, ids, shares)
    discounts, priors = np.array([0.7, 0.3, 0.1]), np.array([1.0, 2.0, 3.0])
    counts = Counts(morphs.copy(), morphs.sum(axis=0), discounts, priors, FIRST_TRANSITIONS, np.zeros((4, 4)))
    update(Batch(5, ids, spellings, allowed, shares.copy()), counts)
    transitions = np.zeros((4, 4))
    for word in range(2):
        totals = morphs.sum(axis=0) + priors
        np.subtract.at(morphs, ids[word], shares[word])
        masses = np.maximum(morphs[ids[word]] - discounts, 0) + priors * spellings[word, :, None]
        found = list(analyses(5, allowed * masses / totals, FIRST_TRANSITIONS))
        total = sum(each[-1] for each in found)
        for _, used, chain, probability in found:
            np.add.at(morphs, (ids[word, used], chain[1:-1]), probability / total)
            np.add.at(transitions, (chain[:-1], chain[1:]), probability / total)
    np.testing.assert_allclose(counts.morphs, morphs, rtol=1e-5)
    np.testing.assert_allclose(counts.totals, morphs.sum(axis=0), rtol=1e-5)
    np.testing.assert_allclose(counts.transition_counts, transitions, rtol=1e-5)


@pytest.mark.parametrize("word", ["a", "up", "walks", "éçook"])
def test_k_best_matches_enumeration(lexicon, word):
    letters = code_points([word]).values[None]
    emissions = lexicon.probabilities[lexicon.morphs.find(*flat_spans(letters))]
    emissions += lexicon.spelling.probabilities(letters).T * lexicon.spelling_weights
    found = analyses(len(word), emissions * allowed_tags(len(word), 4), lexicon.transitions)
    best = {cut_at(word, cuts): np.log(p) for cuts, _, _, p in sorted(found, key=lambda each: each[-1])}
    listed = lexicon.segment([word], 100)[0]
    assert dict(listed) == pytest.approx(best)
    assert [each.score for each in listed] == pytest.approx(sorted(best.values(), reverse=True))


def test_suffixes_are_learnt_and_case_is_kept(lexicon):
    found = lexicon.segment(["walked", "JUMPING", "cook", "barked", "", "x" * 1000])
    expected = [("walk", "ed"), ("JUMP", "ING"), ("cook",), ("bark", "ed"), ("",), ("x" * 1000,)]
    assert [each[0].morphs for each in found] == expected


def test_the_order_of_the_list_changes_nothing(verbs, lexicon):
    assert np.array_equal(train_lexicon(dict(reversed(verbs.items()))).probabilities, lexicon.probabilities)


def test_the_longest_word_of_unseen_letters_has_a_finite_score():
    best = train_lexicon({"a": 1}).segment(["İ語" * 25])[0][0]
    assert "".join(best.morphs) == "İ語" * 25
    assert np.isfinite(best.score)


def test_nothing_to_learn_or_to_list_is_refused(lexicon):
    with pytest.raises(InputError, match="no word"):
        train_lexicon({"x" * 51: 1})
    with pytest.raises(InputError, match="at least one"):
        lexicon.segment(["walk"], 0)


def test_text_is_marked_and_other_tokens_stay_whole(lexicon):
    text = Text.from_lines(["walked <s> 1990s |||", ""])
    assert segment_text(lexicon, text).lines() == [f"walk {MARK}ed <s> 1990s |||", ""]
    assert rejoin_line(f"{MARK}ed walk {MARK}s") == "ed walks"


TOKENS = st.lists(st.sampled_from(["walk", "ed", "İ", "￭", "-", MARK, ESCAPE]), min_size=1, max_size=3)


@given(st.lists(st.lists(TOKENS.map("".join), max_size=5).map(" ".join), max_size=3))
def test_rejoining_undoes_segmenting(lexicon, lines):
    assert rejoin_text(segment_text(lexicon, Text.from_lines(lines), 1)).lines() == lines
