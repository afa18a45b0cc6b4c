import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.sentalign.alignment import align_sentences, align_with_model, fit_model
from smtflow.sentalign.gale_church import fit_length_model
from smtflow.sentalign.lengths import LengthModel
from smtflow.settings.sentalign import SentenceAlignSettings

SETTINGS = SentenceAlignSettings(method="gale-church")
METHODS = st.sampled_from([SETTINGS, SentenceAlignSettings()])
SIDE = st.lists(st.sampled_from([0, 0, 1, 20, 45, 130, 9000]), max_size=12)


def lines(lengths):
    return ["x" * length for length in lengths]


def parallel(count, ratio=1.0, seed=0):
    random = np.random.default_rng(seed)
    source = random.gamma(3, 35, count).astype(int) + 10
    target = np.maximum(ratio * random.normal(source, np.sqrt(2 * source)), 1).round().astype(int)
    return lines(source), lines(target)


def align(source, target, settings=SETTINGS):
    return [
        (list(bead.source), list(bead.target)) for bead in align_sentences([(source, target)], settings)[0]
    ]


@given(SIDE, SIDE, METHODS)
def test_every_line_is_in_one_bead(source, target, settings):
    (beads,) = align_sentences([(lines(source), lines(target))], settings)
    assert [line for bead in beads for line in bead.source] == list(range(len(source)))
    assert [line for bead in beads for line in bead.target] == list(range(len(target)))
    for bead in beads:
        assert 0 <= bead.confidence <= 1
        lengths = [source[line] for line in bead.source] + [target[line] for line in bead.target]
        assert lengths
        assert not any(lengths) or (lengths[0] and lengths[-1])


@given(SIDE, METHODS)
def test_a_text_matches_itself(lengths, settings):
    assert align(lines(lengths), lines(lengths), settings) == [
        ([line], [line]) for line in range(len(lengths))
    ]


@pytest.mark.parametrize("ratio", [0.3, 1, 3.5])
def test_the_ratio_is_estimated(ratio):
    document = parallel(400, ratio)
    assert fit_length_model([document], SETTINGS).ratio == pytest.approx(ratio, rel=0.02)
    assert align(*document) == [([line], [line]) for line in range(400)]


def test_settings_fix_the_model():
    documents = [parallel(50)]
    assert fit_length_model(documents, SentenceAlignSettings(ratio=2, variance=3)) == LengthModel(2, 3)
    assert fit_length_model(documents, SentenceAlignSettings(ratio=1.1)).ratio == 1.1
    assert fit_length_model(documents, SentenceAlignSettings(variance=3)).variance == 3


@pytest.mark.parametrize("start", [0, 700, 1600])
@pytest.mark.parametrize("swap", [False, True])
def test_a_missing_chapter_is_found(start, swap):
    whole, partial = parallel(2000)
    del partial[start : start + 400]
    beads = [bead[::-1] for bead in align(partial, whole)] if swap else align(whole, partial)
    right = sum(source == [target[0] + 400 * (target[0] >= start)] for source, target in beads if target)
    assert right >= 1590


def test_an_empty_document_leaves_omissions():
    beads = align_sentences([(["One.", "Two."], []), ([], [])], SETTINGS)
    assert [each.lines() for each in beads] == [["[0]:[]:1.00", "[1]:[]:1.00"], []]


@pytest.mark.parametrize("method", ["gale-church", "lexical"])
def test_paragraphs_decide_what_lengths_cannot(method):
    source, target = lines([50, 12, 0, 50]), lines([52, 0, 62])
    settings = SentenceAlignSettings(method=method, ratio=1, variance=6.8)
    assert align(source, target, settings) == [([0, 1], [0]), ([2], [1]), ([3], [2])]
    assert align(source, target, settings.model_copy(update={"paragraphs": False}))[0] == ([0], [0])


def test_blank_lines_on_one_side_are_no_anchors():
    assert align(lines([40, 0, 40, 0, 90]), lines([81, 90])) == [([0, 1, 2], [0]), ([3], []), ([4], [1])]


def test_shards_and_threads_change_nothing():
    documents = [parallel(60, 1.2, seed) for seed in range(6)]
    model = fit_model(documents, SETTINGS, threads=1)
    alone = [align_with_model([document], model, SETTINGS, 1)[0] for document in documents]
    for one, other in zip(alone, align_sentences(documents, SETTINGS, threads=3), strict=True):
        assert np.array_equal(one.cuts, other.cuts)
        assert np.array_equal(one.confidences, other.confidences)
