"""Operation sequences and block orientations, against slow twins that follow the definitions."""

from itertools import combinations, product

import numpy as np
import pytest

from smtflow.core.links import Links
from smtflow.core.text import Bitext
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import (
    FIRST_UNIT,
    IDENTICAL,
    operation_sequences,
    train_operation_model,
)
from smtflow.settings.lm import OperationModelSettings
from smtflow.settings.phrases import PhraseSettings
from tests.phrases.twins import as_objects, pairs_of, random_pairs, slow_operations, slow_steps, spelt


def test_operations_equal_the_slow_twin(monkeypatch):
    monkeypatch.setattr("smtflow.phrases.operations._CHUNK_SENTENCES", 7)
    pairs = [*random_pairs(0, 300, 8), *random_pairs(1, 5, 90), *[([], ["x"], [])] * 9, *[([], [], [])] * 14]
    pairs += [(["a"], [], [])] * 14
    bitext, links = as_objects(pairs)
    sequences, units = operation_sequences(bitext, links, threads=3)
    names = [*range(FIRST_UNIT), *spelt(units, bitext.source.vocab, bitext.target.vocab)]
    found = [[names[operation] for operation in row] for row in sequences]
    assert found == [slow_operations(slow_steps(*pair)) for pair in pairs]


def test_words_copied_once_teach_the_operation_for_copies():
    bitext = Bitext.from_lines(["Ada , ,", "Bo ruft"], ["Ada , ,", "Bo calls"])
    model = train_operation_model(
        bitext, Links.from_lines(["0-0 1-1 2-2", "0-0 1-1"]), OperationModelSettings()
    )
    is_known = model.word_ids != model.ngrams.unknown_word
    assert is_known[IDENTICAL] and is_known[FIRST_UNIT:].tolist() == [False, True, False, True]


def slow_block_counts(pairs, longest):
    counts = {}
    for source, target, links in pairs:
        spans = product(combinations(range(len(source) + 1), 2), combinations(range(len(target) + 1), 2))
        ends = {(f, e): {(f[0] <= i < f[1]) + (e[0] <= j < e[1]) for i, j in links} for f, e in spans}
        blocks = [(*f, *e) for (f, e), inside in ends.items() if 2 in inside and 1 not in inside]
        for f0, f1, e0, e1 in (b for b in blocks if max(b[1] - b[0], b[3] - b[2]) <= longest):
            is_first, is_last = (
                all(i >= f0 and j >= e0 for i, j in links),
                all(i < f1 and j < e1 for i, j in links),
            )
            before, after = [b for b in blocks if b[3] == e0], [b for b in blocks if b[2] == e1]
            back = [is_first or any(b[1] == f0 for b in before), any(b[0] == f1 for b in before), True]
            ahead = [is_last or any(b[0] == f1 for b in after), any(b[1] == f0 for b in after), True]
            row = counts.setdefault((" ".join(source[f0:f1]), " ".join(target[e0:e1])), np.zeros(6))
            row[[back.index(True), 3 + ahead.index(True)]] += 1
    return counts


def test_block_orientations_equal_the_slow_twin():
    pairs = random_pairs(2, 200, 7)
    chosen = PhraseSettings(max_length=2, hierarchical=True, smoothing="kneser-ney")
    table, counts = extract_phrases(*as_objects(pairs), chosen), slow_block_counts(pairs, 2)
    wanted = np.array([counts[pair] + 0.5 for pair in pairs_of(table)])
    assert np.exp(table.hierarchical) == pytest.approx(
        2 * wanted / wanted.sum(axis=1, keepdims=True), rel=1e-5
    )
