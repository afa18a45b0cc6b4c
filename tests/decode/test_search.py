import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smtflow.core.jit import kernel
from smtflow.core.nbest import COPIED, weight_vector
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.decode.coverage import JumpCosts, future_cost, future_costs
from smtflow.decode.features.ngram_reader import READING, read_all
from smtflow.decode.features.phrase import TranslationModel
from smtflow.decode.moses import load_moses
from smtflow.lm.arpa import read_arpa
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import LanguageModelSettings

WORDS = st.sampled_from(["das", "haus", "ist", "klein", "nicht"])
UNPRUNED = {"pops": 20_000, "beam": 10_000}


@pytest.fixture(scope="module")
def decoder(moses_ini):
    return load_moses(moses_ini)


def decode(decoder, lines, threads=1, **limits):
    return replace(decoder, settings=DecodeSettings(**limits)).decode(Text.from_lines(lines), threads)


def read_scores(path):
    rows = (line.split(" ||| ") for line in path.read_text().splitlines())
    return {(source, target): [math.log(float(p)) for p in scores.split()] for source, target, scores in rows}


def derivations(words, table, limit, covered=frozenset(), previous_end=0):
    """Every list of (start, end, target) that the distortion limit allows. None copies the word."""
    free = [position for position in range(len(words)) if position not in covered]
    if not free:
        yield []
    for start in free:
        for end in range(start + 1, len(words) + 1):
            if end - 1 in covered or abs(start - previous_end) > limit or (start > free[0] < end - limit):
                break
            targets = [target for source, target in table if source == " ".join(words[start:end])]
            for target in targets or [None] * (end == start + 1):
                for rest in derivations(words, table, limit, covered | set(range(start, end)), end):
                    yield [(start, end, target), *rest]


def score_by_hand(words, derivation, table, reordering):
    """The translation, and all its feature values but the language model's."""
    values = {"LexicalReordering0": np.zeros(6), "TranslationModel0": np.zeros(4)}
    output, jumps, last_start, last_end, last_scores = [], 0, -1, 0, [0] * 6
    for start, end, target in derivation:
        pair = (" ".join(words[start:end]), target)
        orientation = 0 if start == last_end else 1 if end == last_start else 2
        scores = reordering.get(pair, [0] * 6)
        values["LexicalReordering0"][[orientation, 3 + orientation]] += (
            scores[orientation],
            last_scores[3 + orientation],
        )
        values["TranslationModel0"] += table.get(pair, 0)
        output += (target or words[start]).split()
        jumps += abs(start - last_end)
        last_start, last_end, last_scores = start, end, scores
    copies = sum(target is None for *_, target in derivation)
    counts = {"Distortion0": -jumps, "WordPenalty0": -len(output), "PhrasePenalty0": len(derivation)}
    return " ".join(output), values | counts | {"UnknownWordPenalty0": -100 * copies}


@settings(max_examples=40)
@given(st.lists(WORDS, min_size=1, max_size=5), st.integers(0, 4))
def test_unpruned_search_equals_brute_force(decoder, moses_ini, words, limit):
    table, reordering = (read_scores(moses_ini.parent / name) for name in ("table", "reordering"))
    scored = [score_by_hand(words, steps, table, reordering) for steps in derivations(words, table, limit)]
    fluency = read_arpa(moses_ini.parent / "lm.arpa").score(Text.from_lines(text for text, _ in scored))
    best = {}
    for (text, values), log_probability in zip(scored, fluency, strict=True):
        total = sum(
            np.sum(np.multiply(decoder.weights[k], v)) for k, v in (values | {"LM0": log_probability}).items()
        )
        best[text] = max(best.get(text, -np.inf), total)

    nbest = decode(decoder, [" ".join(words)], distortion_limit=limit, nbest=50, **UNPRUNED)
    assert nbest.scores == pytest.approx(sorted(best.values(), reverse=True)[:50], abs=1e-4)
    assert nbest.scores == pytest.approx([best[text] for text in nbest.candidates.lines()], abs=1e-4)
    assert nbest.features @ weight_vector(nbest.layout, decoder.weights) == pytest.approx(
        nbest.scores, abs=1e-4
    )


@given(st.lists(st.lists(st.none() | st.integers(-9, 0), min_size=3, max_size=3), min_size=1, max_size=7))
def test_future_costs_equal_the_best_cut(rows):
    count = len(rows)
    scores = {
        (start, start + length): -5 if score is None else score
        for start, row in enumerate(rows)
        for length, score in enumerate(row, 1)
        if start + length <= count and (length == 1 or score is not None)
    }
    spans = np.full((count, 3), ABSENT, np.int32)
    for phrase, (start, end) in enumerate(scores):
        spans[start, end - start - 1] = phrase

    def best(start, end):
        cuts = [score + best(e, end) for (s, e), score in scores.items() if s == start and e <= end]
        return max(cuts, default=0)

    costs = future_costs(
        spans, np.arange(len(scores) + 1), np.array(list(scores.values()), float), count, JumpCosts(0.0, 0.0)
    )
    assert costs.to_end.tolist() == [best(start, count) for start in range(count + 1)]
    for start in range(count):
        ends = range(start, count + 1)
        assert costs.inside[start, : len(ends)].tolist() == [best(start, end) for end in ends]


compiled_future_cost = kernel(future_cost)


@pytest.mark.parametrize(
    ("covered", "end", "jumps", "words"),
    [
        ("x........", 1, 0, 0),
        (".xx......", 3, 2, 5),
        ("xxx......", 1, 1, 2),
        ("x.x.....x", 9, 2, 9),
        ("x" * 9, 1, 0, 0),
    ],
)
def test_the_future_cost_counts_the_jumps_that_are_left(covered, end, jumps, words):
    costs = future_costs(
        np.zeros((9, 1), np.int32), np.arange(2), np.array([-1.0]), 8, JumpCosts(-1000.0, -10.0)
    )
    gap = (covered + ".").index(".")
    window = sum(1 << bit for bit, mark in enumerate(covered[gap:]) if mark == "x")
    wanted = -1000 * jumps - 10 * words - covered.count(".")
    assert [compiled_future_cost(costs, gap, window, end) for _ in range(2)] == [wanted, wanted]


def test_readings_equal_single_look_ups_though_the_memo_overflows():
    generator = np.random.default_rng(0)
    lines = [" ".join(map(str, generator.zipf(1.2, generator.integers(12)) % 300)) for _ in range(9000)]
    text = Text.from_lines(lines)
    model = train_lm(text.slice(0, 500), LanguageModelSettings(order=4), warn=False)
    automaton, offsets = model.automaton(), text.sentences.offsets
    words = np.insert(model.word_ids(text.vocab)[text.sentences.values], offsets[1:], automaton.end_word)
    readings, offsets = np.empty(len(text), READING), offsets + np.arange(len(offsets))
    readings["start"], readings["end"], readings["state"] = offsets[:-1], offsets[1:], automaton.begin_state
    assert read_all(automaton, words, readings) == pytest.approx(model.score(text, 1), rel=1e-5)


def test_a_model_needs_no_search_feature(decoder):
    bare = replace(decoder, features=[f for f in decoder.features if isinstance(f, TranslationModel)])
    lists = decode(bare, ["ist klein"], distortion_limit=0)
    assert sorted(lists.candidates.lines()) == ["is little", "is small", "small"]


def test_a_derivation_names_its_phrases_in_output_order(decoder):
    nbest = decode(decoder, ["x", "ist das Y"], nbest=1)
    assert nbest.first()[1] == "that is Y"
    spans_and_lengths, entries = nbest.derivations[1][:, :3].tolist(), nbest.derivations[1][:, 3]
    assert spans_and_lengths == [[1, 2, 1], [0, 1, 1], [2, 3, 1]]
    assert decoder.table.target_vocab.decode(decoder.table.targets.take(entries[:2])) == ["that", "is"]
    assert entries[2] == COPIED


def test_a_list_is_filled_though_the_beam_is_too_narrow_for_it(decoder):
    nbest = decode(decoder, ["das haus klein"], pops=4, beam=2, nbest=20)
    assert len(set(nbest.candidates.lines())) == 20


def test_a_thousand_words_are_all_translated(decoder):
    words = [f"w{number}" for number in range(500)]
    nbest = decode(decoder, [" ".join(f"{word} ist" for word in words)], nbest=10)
    assert sorted(nbest.first()[0].split()) == sorted(words + ["is"] * 500)
    assert nbest.sizes.tolist() == [10]


def test_empty_lines_and_empty_input(decoder):
    assert decode(decoder, ["", "ist", ""]).first() == ["", "is", ""]
    assert decode(decoder, [""]).first() == [""]
    assert decode(decoder, []).first() == []


def test_lists_depend_on_neither_threads_nor_neighbours(decoder):
    generator = np.random.default_rng(0)
    lines = [" ".join(generator.choice(["das", "haus", "ist", "klein", "x"], 9)) for _ in range(80)]
    one, three, alone = decode(decoder, lines), decode(decoder, lines, 3), decode(decoder, lines[-1:])
    assert one.candidates.lines() == three.candidates.lines()
    assert np.array_equal(one.features, three.features)
    assert np.array_equal(one.take(np.array([79])).scores, alone.scores)


def test_the_table_limit_keeps_the_best_translations(decoder):
    assert decode(decoder, ["haus"]).sizes.tolist() == [3]
    assert decode(decoder, ["haus"], table_limit=2).sizes.tolist() == [2]
