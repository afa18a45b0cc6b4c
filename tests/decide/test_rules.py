from dataclasses import replace

import numpy as np
import pytest

from smtflow.core.nbest import NBest
from smtflow.core.text import Text
from smtflow.decide.rule_choice import choose_rule
from smtflow.decide.rules import chance_rows, first_rows, repeat_sum_rows, sum_rows


def lists_of(words, offsets, scores):
    features = np.empty((len(scores), 0), np.float32)
    return NBest(Text.from_lines(words), np.array(offsets), {}, features, np.array(scores, np.float64))


def test_the_decoders_rules_survive_reranking():
    lists = lists_of(list("abcde"), [0, 3, 5], [3, 2, 1, 1, 1])
    lists = replace(lists, decoder_ranks=np.int32([0, 1, 2, 0, 1]), summed_scores=np.array([3.0, 4, 1, 2, 2]))
    reranked = NBest.concatenate([lists, lists]).rescored(np.arange(10.0))
    assert reranked.first() == list("cece")
    assert reranked.candidates.take(first_rows(reranked)).lines() == list("adad")
    assert reranked.candidates.take(sum_rows(reranked)).lines() == list("bdbd")


@pytest.mark.parametrize(("scale", "expected"), [(0, [1, 4]), (0.69, [1, 4]), (0.7, [0, 4]), (1e6, [0, 4])])
def test_repeats_are_summed_within_their_own_list(scale, expected):
    # Two derivations that are 1 behind win while the scale is below log 2.
    lists = lists_of(list("abbcab"), [0, 4, 6], [-900, -901, -901, -905, 0, -0.1])
    assert repeat_sum_rows(lists, scale).tolist() == expected


def test_chance_is_seeded_and_even():
    lists = lists_of(["a"] * 4000, range(0, 4001, 4), [0] * 4000)
    ranks = chance_rows(lists, 1) - lists.offsets[:-1]
    assert np.bincount(ranks) == pytest.approx([250] * 4, abs=50)
    assert np.array_equal(chance_rows(lists, 1), chance_rows(lists, 1))
    assert not np.array_equal(chance_rows(lists, 1), chance_rows(lists, 2))


def test_the_command_offers_each_rule(smtflow):
    totals = [("a", 0), ("b", -0.1), ("b", -0.2), ("c", -3)]
    lists = "".join(f"0 ||| {word} ||| f= 0 ||| {total}\n" for word, total in totals)
    assert smtflow("mbr", "--rule", "first", stdin=lists).stdout == "a\n"
    assert smtflow("mbr", "--rule", "sum", stdin=lists).stdout == "b\n"
    assert smtflow("mbr", "--rule", "sum", stdin="").stdout == ""
    assert "only --scale" in smtflow("mbr", "--rule", "sum", "--gain", "chrf", fails=True).stderr


def bleu_statistics(matches):
    """Sentences whose BLEU is their number of matches."""
    hundreds = np.full(len(matches), 100)
    return np.column_stack([hundreds] * 2 + [matches] * 4 + [hundreds] * 4)


@pytest.mark.parametrize(
    ("sentences", "rule", "gain", "noise", "expected"),
    [
        (200, "reranked", 1, 1, ("reranked", "clearly better")),
        (200, "reranked", 1, 20, ("mbr", "none clearly better")),
        (200, "reranked", 0, 0, ("mbr", "none clearly better")),
        (200, "first", 1, 1, ("mbr", "none clearly better")),
        (200, "sum", 3, 1, ("sum", "clearly better")),
        (1000, "first", 1, 1, ("first", "clearly better")),
        (2, "reranked", 30, 0, ("mbr", "too few sentences")),
    ],
)
def test_mbr_is_left_only_on_real_evidence(sentences, rule, gain, noise, expected):
    usual = np.full(sentences, 40)
    other = usual + gain + noise * np.resize([1, -1], sentences)
    statistics = {rule: bleu_statistics(other), "mbr": bleu_statistics(usual)}
    choice = choose_rule(statistics)
    assert (choice.rule, choice.reason) == expected
    assert choice.trials[rule].gain == pytest.approx(gain)
    assert choose_rule(statistics, named=rule).rule == rule
