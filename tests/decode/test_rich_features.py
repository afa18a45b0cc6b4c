"""The search with the features beyond Moses's usual ones, against brute force."""

import random
from dataclasses import dataclass, replace
from itertools import combinations, groupby, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smtflow.core.jit import kernel
from smtflow.core.nbest import weight_vector
from smtflow.core.text import Text
from smtflow.lm.model import advance
from smtflow.phrases.operations import (
    CONTINUE,
    FIRST_UNIT,
    GAP,
    IDENTICAL,
)
from smtflow.settings.decode import DecodeSettings
from smtflow.text.glossary import Term
from tests.phrases.twins import pairs_of, random_pairs, slow_operations, slow_steps, spelt


def decoder_of(models, **limits):
    draw = random.Random(0)
    weights = {f.name: [draw.uniform(0.05, 0.5) for _ in f.initial_weights] for f in models.features()}
    return replace(models.decoder(weights, DecodeSettings(**limits)), protection=None)


@dataclass
class Phrase:
    start: int
    end: int
    entry: int
    target: list[str]


def all_derivations(words, pairs, covered=frozenset()):
    if len(covered) == len(words):
        yield []
    for start, end in combinations(range(len(words) + 1), 2):
        if covered.isdisjoint(range(start, end)):
            found = [
                (n, target)
                for n, (source, target) in enumerate(pairs)
                if source == " ".join(words[start:end])
            ]
            for entry, target in found or [(-1, words[start])] * (end == start + 1):
                for rest in all_derivations(words, pairs, covered | set(range(start, end))):
                    yield [Phrase(start, end, entry, target.split()), *rest]


def parsed_orientations(spans):
    """To the top of a shift-reduce parser's stack, and whether all the spans reduce to one block."""
    stack, found = [(-1, 0)], []
    for start, end in spans:
        found.append(0 if start == stack[-1][1] else 1 if end == stack[-1][0] else 2)
        while stack and (start == stack[-1][1] or end == stack[-1][0]):
            top = stack.pop()
            start, end = min(start, top[0]), max(end, top[1])
        stack.append((start, end))
    return found, len(stack) == 1


def slow_orientations(spans):
    covered, last_start, last_end = set(), 0, 0
    for start, end in spans:
        if start >= last_end:
            yield 0 if covered >= set(range(last_end, start)) else 2, 2 if last_end in covered else 0
        else:
            yield 1 if covered >= set(range(end, last_start)) else 2, 2 if last_start - 1 in covered else 1
        covered, last_start, last_end = covered | set(range(start, end)), start, end


def test_covered_runs_give_the_parsers_orientations_wherever_the_order_nests():
    orders = [[(word, word + 1) for word in order] for order in permutations(range(6))]
    nested = [spans for spans in orders if parsed_orientations(spans)[1]]
    assert len(nested) == 394  # The Schröder number.
    for spans in nested:
        assert [back for back, _ in slow_orientations(spans)] == parsed_orientations(spans)[0]


compiled_advance = kernel(advance)


def score_ids(ngrams, ids):
    """Without the end of the sentence."""
    automaton = ngrams.automaton()
    total, state = 0.0, automaton.begin_state
    for word in ids:
        log_probability, state = compiled_advance(automaton, state, int(word))
        total += log_probability
    return total


def is_move(operation):
    return isinstance(operation, int) and operation not in (CONTINUE, IDENTICAL)


def slow_operation_values(models, words, phrases):
    model, steps = models.operation_model, []
    for phrase in phrases:
        links = models.table.links[phrase.entry].tolist() if phrase.entry >= 0 else [(0, 0)]
        for position, unit in slow_steps(words[phrase.start : phrase.end], phrase.target, links):
            steps.append(
                (
                    None if position is None else phrase.start + position,
                    unit if phrase.entry >= 0 else IDENTICAL,
                )
            )
    names = [*range(FIRST_UNIT), *spelt(model.units, model.source_vocab, model.target_vocab)]
    operations = slow_operations(steps)
    ids = [model.word_ids[names.index(operation)] for operation in operations]
    units = [operation for operation in operations if isinstance(operation, tuple)]
    return [
        score_ids(model.ngrams, ids),
        sum(GAP in jump for is_jump, jump in groupby(operations, is_move) if is_jump),
        *(sum(not unit[side] for unit in units) for side in (1, 0)),
    ]


def slow_values(models, words, phrases):
    table, spans = models.table, [(phrase.start, phrase.end) for phrase in phrases]
    entries, previous = [phrase.entry for phrase in phrases], [(-1, 0), *spans[:-1]]
    plain = [
        (0, 0) if s == b else (1, 1) if e == a else (2, 2)
        for (s, e), (a, b) in zip(spans, previous, strict=True)
    ]

    def reordering(scores, orientations):
        values = np.zeros(6)
        for entry, last, (back, ahead) in zip(entries, [-1, *entries[:-1]], orientations, strict=True):
            values[back] += scores[entry, back] * (entry >= 0)
            values[3 + ahead] += scores[last, 3 + ahead] * (last >= 0)
        return values

    output, known = [word for phrase in phrases for word in phrase.target], [n for n in entries if n >= 0]
    backwards = [start < end for (start, _), (_, end) in zip(spans, previous, strict=True)]
    text = Text.from_lines([" ".join(output)])
    return " ".join(output), {
        "LexicalReordering0": reordering(table.reordering, plain),
        "HierarchicalReordering0": reordering(table.hierarchical, slow_orientations(spans)),
        "Distortion0": [-sum(abs(start - end) for (start, _), (_, end) in zip(spans, previous, strict=True))],
        "LM0": models.language_model.score(text, 1),
        "LM-other": models.extra_lms[0].words.score(text, 1),
        "OperationSequence0": slow_operation_values(models, words, phrases),
        "WordPenalty0": [-len(output)],
        "PhrasePenalty0": [len(phrases)],
        "TranslationModel0": table.scores[known].sum(axis=0),
        "RarePhrases0": [sum(table.counts[known, 2] <= limit) for limit in (1, 2)],
        "UnknownWordPenalty0": [-100 * (len(entries) - len(known))],
        "Lengthening0": [sum(len(phrase.target) > phrase.end - phrase.start for phrase in phrases)],
        "Turns0": [np.count_nonzero(np.diff([0, *backwards]))],
    }


@pytest.mark.parametrize("line", ["a b c", "d new q b", "c"])
def test_unpruned_search_equals_brute_force(models, line):
    decoder, words, best = decoder_of(models, pops=20_000, beam=10_000, table_limit=99), line.split(), {}
    nbest = decoder.decode(Text.from_lines([line]), 1)
    weights = weight_vector(nbest.layout, decoder.weights)
    for phrases in all_derivations(words, pairs_of(models.table)):
        text, values = slow_values(models, words, phrases)
        best[text] = max(best.get(text, -np.inf), weights @ weight_vector(nbest.layout, values))
    assert nbest.scores == pytest.approx(sorted(best.values(), reverse=True)[:100], abs=1e-3)
    assert nbest.scores == pytest.approx([best[text] for text in nbest.candidates.lines()], abs=1e-3)


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from(["a", "b", "c", "d", "new"]), min_size=1, max_size=70), st.sampled_from([3, 60])
)
def test_replayed_values_give_the_search_score(models, words, limit):
    decoder = decoder_of(models, distortion_limit=limit, nbest=3, pops=50, beam=10)
    # Rewarding jumps leaves many gaps open.
    decoder = replace(decoder, weights=decoder.weights | {"Distortion0": [-1.0]})
    nbest, pairs = decoder.decode(Text.from_lines([" ".join(words)]), 1), pairs_of(models.table)
    for derivation, found in zip(nbest.derivations.tolist(), nbest.features, strict=True):
        phrases = [
            Phrase(s, e, n, pairs[n][1].split() if n >= 0 else [words[s]]) for s, e, _, n in derivation
        ]
        assert found == pytest.approx(
            weight_vector(nbest.layout, slow_values(models, words, phrases)[1]), abs=1e-3
        )
    assert nbest.features @ weight_vector(nbest.layout, decoder.weights) == pytest.approx(
        nbest.scores, abs=1e-2
    )


def test_lists_depend_on_neither_threads_nor_neighbours(models):
    lines, decoder = (
        [" ".join(pair[0]) for pair in random_pairs(4, 60, 6)] + ["a b new"],
        decoder_of(models, nbest=5),
    )
    one, three = (decoder.decode(Text.from_lines(lines), threads) for threads in (1, 3))
    assert np.array_equal(one.features, three.features)
    assert np.array_equal(
        one.take(np.array([60])).features, decoder.decode(Text.from_lines(lines[-1:])).features
    )
    assert decoder.decode(Text.from_lines([])).first() == []


def test_a_term_is_one_copied_unit(models):
    nbest = decoder_of(models).decode(Text.from_lines(["a b"]), 1, [Term(0, 0, 2, "one two three")])
    model, names = (
        models.operation_model,
        [name for name, width in nbest.layout.items() for _ in range(width)],
    )
    found = nbest.features[0, np.array(names) == "OperationSequence0"]
    assert found == pytest.approx([score_ids(model.ngrams, model.word_ids[[IDENTICAL, CONTINUE]]), 0, 0, 0])
