from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from smtflow.core.errors import InputError
from smtflow.core.ragged import offsets_of
from smtflow.metrics.bleu import Bleu
from smtflow.metrics.oracle import select_oracle
from smtflow.settings.evaluate import EvaluateSettings

PIECES = [
    "a",
    "a",
    "A",
    "b",
    " ",
    " ",
    " ",
    ".",
    ",",
    "5",
    "-",
    "&amp;",
    "<skipped>",
    "中",
    "の",
    "«",
    "\u00a0",
]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
REPETITIVE = st.lists(st.sampled_from("ab"), max_size=9).map(" ".join)
SENTENCES = st.lists(
    st.tuples(st.lists(AWKWARD | REPETITIVE, min_size=1, max_size=4), AWKWARD | REPETITIVE, REPETITIVE),
    min_size=1,
    max_size=4,
)


def flatten(lists):
    return [line for lines in lists for line in lines], offsets_of([len(lines) for lines in lists])


@pytest.mark.parametrize("tokenizer", ["13a", "intl", "zh", "char", "none"])
@given(sentences=SENTENCES, lowercase=st.booleans())
def test_statistics_and_scores_equal_sacrebleu(tokenizer, sentences, lowercase):
    lists, *references = zip(*sentences, strict=True)
    metric = Bleu(EvaluateSettings(tokenizer=tokenizer, lowercase=lowercase))
    peer = BLEU(tokenize=tokenizer, lowercase=lowercase)
    expected = [peer.corpus_score([line], [[a], [b]]) for lines, a, b in sentences for line in lines]
    statistics = metric.statistics(*flatten(lists), references)
    assert statistics.tolist() == [[e.sys_len, e.ref_len, *e.counts, *e.totals] for e in expected]
    assert metric.score(statistics) == pytest.approx([e.score for e in expected])


def test_many_sentences_on_any_number_of_threads():
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(list("abcd"), size)) for size in [1000, *random.integers(0, 30, 399)]]
    hypotheses, references = lines[:200], [lines[200:]]
    one, two = (Bleu().statistics(hypotheses, np.arange(201), references, threads) for threads in (1, 2))
    assert one.tolist() == two.tolist()
    assert Bleu().score(one.sum(axis=0)) == pytest.approx(BLEU().corpus_score(hypotheses, references).score)


@pytest.mark.parametrize("reference_length", [9_000, 10_000, 11_000])
def test_the_smooth_score_is_near_the_true_one(reference_length):
    sums = np.array([10_000.0, reference_length, 7000, 4000, 2500, 1500, 10_000, 9000, 8000, 7000])
    assert 100 * np.exp(Bleu().smooth_log_score(sums)[0]) == pytest.approx(Bleu().score(sums), rel=0.005)


def test_the_oracle_finds_the_best_corpus_not_the_best_sentences():
    references = [["the cat sat on the mat today", "we like green tea with milk and sugar"]]
    lists = [
        ["a dog", "the cat sat on", "the cat sat on the rug all day long and more"],
        ["we like tea", "we like green tea with milk and sugar too", ""],
    ]
    rendered, offsets = flatten(lists)
    best = max(product(*lists), key=lambda choice: BLEU().corpus_score(list(choice), references).score)
    assert tuple(rendered[row] for row in select_oracle(rendered, offsets, references)) == best


def test_every_candidate_needs_its_text():
    with pytest.raises(InputError, match="2 candidates but 1 texts"):
        Bleu().statistics(["a"], np.array([0, 2]), [["a"]])
