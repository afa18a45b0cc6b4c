import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from smtflow.core.lines import write_lines
from smtflow.core.nbest_format import nbest_lines
from smtflow.decide.mbr import select_mbr, tune_scale, typical_scale

LINES = st.lists(st.sampled_from(["a", "b", "c."]), max_size=7).map(" ".join)
OUTLIER_FIRST = ["birds sing", "the dog runs home", "the dog runs home now", "a dog runs home"]


@given(st.lists(st.lists(LINES, min_size=1, max_size=5), min_size=1, max_size=3), st.floats(0, 30))
def test_the_choice_has_the_highest_expected_gain(make_nbest, lists, scale):
    nbest, peer = make_nbest(lists), BLEU(smooth_method="add-k")
    chosen = select_mbr(nbest, nbest.candidates.lines(), scale) - nbest.offsets[:-1]
    for lines, rank in zip(lists, chosen, strict=True):
        weights = np.exp(-0.1 * scale * np.arange(len(lines)))
        expected = [weights @ [peer.corpus_score([h], [[r]]).score for r in lines] for h in lines]
        assert expected[rank] == pytest.approx(max(expected))


def test_the_scale_runs_from_consensus_to_the_first(make_nbest):
    nbest = make_nbest([OUTLIER_FIRST, ["x y", "y x", "z"]])
    assert select_mbr(nbest, nbest.candidates.lines(), 0).tolist() == [1, 4]
    assert select_mbr(nbest, nbest.candidates.lines(), 1e6).tolist() == [0, 4]


def test_tuning_moves_the_scale_the_way_that_helps(make_nbest, noisy_copies):
    references, lists = noisy_copies
    nbest = make_nbest(lists)
    rendered = nbest.candidates.lines()
    choice = tune_scale(nbest, rendered, [references], threads=1)
    chosen = [rendered[row] for row in select_mbr(nbest, rendered, choice.scale)]
    assert choice.scale < typical_scale(nbest) < tune_scale(nbest, rendered, [nbest.first()]).scale
    assert choice.bleu == pytest.approx(BLEU().corpus_score(chosen, [references]).score)
    assert choice == tune_scale(nbest, rendered, [references], threads=2)


def test_command(smtflow, make_nbest, tmp_path):
    lists = "\n".join(nbest_lines(make_nbest([OUTLIER_FIRST, [""]])))
    write_lines(tmp_path / "ref", ["the dog runs home", ""])
    assert smtflow("mbr", "--scale", 0, stdin=lists).stdout == "the dog runs home\n\n"
    assert smtflow("mbr", "-", "--reference", tmp_path / "ref", stdin=lists).stdout == "the dog runs home\n\n"
    assert smtflow("mbr").stdout == ""
    assert "only one" in smtflow("mbr", "--scale", 1, "--reference", "ref", fails=True).stderr
    assert "scale" in smtflow("mbr", "--scale=-1", fails=True).stderr
