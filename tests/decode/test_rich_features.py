"""The features beyond Moses's usual ones, against slow twins that follow the definitions."""

import random
from dataclasses import dataclass, replace
from itertools import combinations, groupby, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.jit import lean_kernel
from smtflow.core.links import Links
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import weight_vector
from smtflow.core.plugins import Plugin
from smtflow.core.text import Bitext, Text
from smtflow.decode.features.plugin import plugin_feature
from smtflow.decode.models import ExtraModel, Models
from smtflow.decode.options import collect_options
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import advance
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.operations import (
    BACK,
    CONTINUE,
    FIRST_UNIT,
    FORWARD,
    GAP,
    IDENTICAL,
    operation_sequences,
    train_operation_model,
)
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.lm import LanguageModelSettings, OperationModelSettings
from smtflow.settings.phrases import PhraseSettings
from smtflow.text.glossary import Term

PLUGIN = """
from typing import NamedTuple
import numpy as np
from smtflow.decode.features.base import OptionFeature, SearchFeature, scores_moves

class Lengthening(OptionFeature):
    name, initial_weights = "Lengthening0", (0.1,)
    def values(self, options):
        return (options.targets.sentences.lengths > options.sources.sentences.lengths)[:, None]

class Scorer(NamedTuple):
    unused: int

@scores_moves(Scorer, state_size=1, width=1)
def score(scorer, move, before, after, values):
    after[0] = move.start < move.previous_end
    values[0] = after[0] != before[0]

class Turns(SearchFeature):
    name, initial_weights, start_state = "Turns0", (-0.2,), (0,)
    def scorer(self, options):
        return Scorer(0)

class Stateless(Turns):
    start_state = ()

class Flat(Lengthening):
    def values(self, options):
        return np.ones(len(options))

class Failing(Lengthening):
    def values(self, options):
        return 1 / 0
"""


def random_pairs(seed, count, longest):
    draw, pairs = random.Random(seed), []
    for _ in range(count):
        source, target = (draw.choices(words, k=draw.randint(0, longest)) for words in ("abcd", "wxyz"))
        cells = list(product(range(len(source)), range(len(target))))
        pairs.append((source, target, draw.choices(cells, k=len(source)) if cells else []))
    return pairs


def as_objects(pairs):
    sides = ([" ".join(pair[side]) for pair in pairs] for side in range(2))
    return Bitext.from_lines(*sides), Links.from_pairs([pair[2] for pair in pairs])


def slow_steps(source, target, links):
    """(source position or None, unit or None), with a unit as (source words, target words)."""
    linked = {f for f, _ in links}

    def unlinked_from(position):
        while position < len(source) and position not in linked:
            yield position, ((source[position],), ())
            position += 1

    steps, done = list(unlinked_from(0)), set()
    for first in (e for e in range(len(target)) if e not in done):
        sources, targets = set(), {first}
        for f, e in list(links) * len(links):
            if f in sources or e in targets:
                sources, targets = sources | {f}, targets | {e}
        done |= targets
        unit = tuple(source[f] for f in sorted(sources)), tuple(target[e] for e in sorted(targets))
        steps += [] if sources else [(None, unit)]
        for f in sorted(sources):
            steps += [(f, unit if f == min(sources) else None), *unlinked_from(f + 1)]
    return steps


def slow_operations(steps):
    """With a list of the open gaps' starts, as the method has it."""
    operations, covered, gaps, at = [], set(), [], 0
    for to, unit in steps:
        frontier = max(covered, default=-1) + 1
        if to is not None and to != at:
            operations += [GAP] * (at in gaps)
            if at < to and at < frontier:
                at = frontier
                operations.append(FORWARD)
            if to < at:
                at = max(gap for gap in gaps if gap <= to)
                operations.append(BACK + min(sum(gap > at for gap in gaps), 31))
            operations += [GAP] * (at < to)
        operations.append(unit or CONTINUE)
        if to is not None:
            covered, at = covered | {to}, to + 1
            gaps = [p for p in range(max(covered)) if p not in covered and (p == 0 or p - 1 in covered)]
    return operations


def spelt(units, source_vocab, target_vocab):
    return [
        tuple(
            tuple(vocab[code // 2] for code in row if code % 2 == side)
            for side, vocab in enumerate((source_vocab, target_vocab))
        )
        for row in units.rows.tolist()
    ]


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


def pairs_of(table):
    sources = np.repeat(table.source_vocab.decode(table.sources.rows), np.diff(table.entry_offsets))
    return list(zip(sources.tolist(), table.target_vocab.decode(table.targets), strict=True))


def test_block_orientations_equal_the_slow_twin():
    pairs = random_pairs(2, 200, 7)
    chosen = PhraseSettings(max_length=2, hierarchical=True, smoothing="kneser-ney")
    table, counts = extract_phrases(*as_objects(pairs), chosen), slow_block_counts(pairs, 2)
    wanted = np.array([counts[pair] + 0.5 for pair in pairs_of(table)])
    assert np.exp(table.hierarchical) == pytest.approx(
        2 * wanted / wanted.sum(axis=1, keepdims=True), rel=1e-5
    )


@pytest.fixture(scope="module")
def plugin_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "own.py"
    path.write_text(PLUGIN)
    return path


@pytest.fixture(scope="module")
def models(plugin_file, tmp_path_factory):
    """With every feature, and read back from its files."""
    bitext, links = as_objects(
        [
            *random_pairs(3, 6, 3),
            (["a", "b", "c"], ["x", "y"], [(0, 1), (2, 1), (1, 0)]),
            (["d", "c", "q"], ["z", "w", "q"], [(0, 0), (1, 1), (2, 2)]),
            *[(["b", "a"], ["y", "x"], [(0, 1), (1, 0)])] * 2,
        ]
    )
    folder = tmp_path_factory.mktemp("models")
    trained = Models(
        extract_phrases(bitext, links, PhraseSettings(max_length=3, hierarchical=True)),
        train_lm(bitext.target, LanguageModelSettings(order=3)),
        extra_lms=(
            ExtraModel("other", train_lm(Text.from_lines(["x y y", "z"]), LanguageModelSettings(order=2))),
        ),
        operation_model=train_operation_model(bitext, links, OperationModelSettings(order=3)),
        rare_phrases=(1, 2),
        plugins=tuple(Plugin.named(f"{plugin_file}:{name}") for name in ("Lengthening", "Turns")),
    )
    save_model(trained, folder)
    return load_model(Models, folder)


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


compiled_advance = lean_kernel(advance)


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


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Flat", "a column for each weight"),
        ("Failing", r"own\.py, line 33: .*ZeroDivisionError"),
        ("Stateless", "state_size=0, width=1"),
        ("score", "not a decoder feature"),
        ("OptionFeature", "abstract"),
    ],
)
def test_a_faulty_feature_gets_one_message(models, plugin_file, name, message):
    options = collect_options(models.table, Text.from_lines(["a"]), 20, None, ())
    with pytest.raises(InputError, match=message):
        feature = plugin_feature(Plugin.named(f"{plugin_file}:{name}"))
        feature.scorer(options) if name == "Stateless" else feature.values(options)


def test_stored_models_run_no_code_that_was_not_named(models):
    with pytest.raises(InputError, match="holds no code"):
        replace(models, plugins=(Plugin("Turns", "0" * 20),)).decoder()
    with pytest.raises(InputError, match="two features are called Lengthening0"):
        replace(models, plugins=models.plugins * 2).decoder()
