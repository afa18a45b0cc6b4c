import errno
import math
import os
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.text import Text
from smtflow.lm.arpa import read_arpa, write_arpa
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import BEGIN, EMPTY_STATE, NgramModel, advance
from smtflow.settings.lm import LanguageModelSettings

START, STOP = object(), object()
SENTENCES = st.lists(
    st.lists(st.sampled_from(["a", "b", "c", "<s>", "<unk>", "|||", "é"]), max_size=7).map(" ".join)
)


def train(lines, order, threads=1):
    return train_lm(Text.from_lines(lines), LanguageModelSettings(order=order), threads)


def zipf_lines(count, seed):
    random = np.random.default_rng(seed)
    return [
        " ".join(f"w{word}" for word in random.zipf(1.4, random.integers(12)) % 900) for _ in range(count)
    ]


def slow_discounts(counts):
    tally = Counter(counts)
    if tally[1] and tally[2] and tally[3]:
        y = tally[1] / (tally[1] + 2 * tally[2])
        discounts = [k - (k + 1) * y * tally[k + 1] / tally[k] for k in (1, 2, 3)]
        if min(discounts) > 0:
            return [0, *discounts]
    return [0, 0.5, 1, 1.5]


def slow_scores(training, order, lines):
    plain, before, following = Counter(), defaultdict(set), defaultdict(dict)
    for line in training:
        words = (START, *line.split(), STOP)
        for end in range(2, len(words) + 1):
            for start in range(max(end - order, 0), end):
                plain[words[start:end]] += 1
                before[words[start + 1 : end]].add(words[start])
    adjusted = {g: n if len(g) == order or g[0] is START else len(before[g]) for g, n in plain.items()}
    for ngram, count in adjusted.items():
        following[ngram[:-1]][ngram[-1]] = count
    discounts = [slow_discounts(n for g, n in adjusted.items() if len(g) == k + 1) for k in range(order)]
    uniform = 1 / (len({word for line in training for word in line.split()}) + 2)

    def probability(context, word):
        lower = probability(context[1:], word) if context else uniform
        if not (counts := following[context]):
            return lower
        discount, count = discounts[len(context)], counts.get(word, 0)
        freed = sum(discount[min(n, 3)] for n in counts.values())
        return (count - discount[min(count, 3)] + freed * lower) / sum(counts.values())

    padded = [(START, *line.split(), STOP) for line in lines]
    return [
        sum(math.log(probability(words[max(i + 1 - order, 0) : i], words[i])) for i in range(1, len(words)))
        for words in padded
    ]


@given(SENTENCES, st.integers(1, 11), SENTENCES)
def test_tiny_texts_equal_the_slow_twin(training, order, lines):
    lines = [*lines, *training, "never seen"]
    scores = train(training, order).score(Text.from_lines(lines))
    assert scores == pytest.approx(slow_scores(training, order, lines), abs=1e-4)


def test_estimated_discounts_equal_the_slow_twin(caplog):
    training, lines = zipf_lines(800, 0), zipf_lines(30, 1)
    scores = train(training, 3).score(Text.from_lines(lines))
    assert scores == pytest.approx(slow_scores(training, 3, lines), abs=1e-4)
    assert "discounts" not in caplog.text


def test_the_fallback_is_announced(caplog):
    train(["a b"] * 20, 2)
    assert "order 1, 2; using 0.5, 1 and 1.5" in caplog.text


@pytest.mark.filterwarnings("ignore:overflow")  # `advance` runs uncompiled here
def test_every_state_sums_to_one():
    model = train(zipf_lines(8, 0), 3)
    words = [word for word in range(len(model.unigrams)) if word != len(model.vocab) + BEGIN]
    for state in range(len(model.backoffs)):
        total = sum(math.exp(advance(model.automaton(), state, word)[0]) for word in words)
        assert total == pytest.approx(1, abs=1e-5)


@pytest.mark.filterwarnings("ignore:overflow")
def test_contexts_that_cannot_extend_share_a_state():
    model = train(["a x", "b x", "c y"], 3)

    def state_after(line):
        state, text = EMPTY_STATE, Text.from_lines([line])
        for word in model.word_ids(text.vocab)[text.sentences.values]:
            _, state = advance(model.automaton(), state, word)
        return state

    assert state_after("c x") == state_after("y x") == state_after("x") != state_after("a x")
    assert state_after("a unseen") == EMPTY_STATE


def test_a_slice_trains_like_its_own_text():
    lines = zipf_lines(60, 0)
    text = Text.from_lines(lines)
    sliced = train_lm(text.slice(30, 60), LanguageModelSettings(order=3))
    assert sliced.score(text) == pytest.approx(train(lines[30:], 3).score(text))


def test_threads_and_storage_change_nothing(tmp_path):
    lines = zipf_lines(2000, 0) * 25
    text, model = Text.from_lines(lines), train(lines, 4)
    save_model(train(lines, 4, threads=3), tmp_path / "lm")
    loaded = load_model(NgramModel, tmp_path / "lm")
    assert loaded.order == 4
    assert np.array_equal(loaded.score(text, 3), model.score(text, 1))


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def many_parts(monkeypatch):
    monkeypatch.setattr("smtflow.lm.bins._LEAST_ROWS", 200)


def test_parts_and_segments_equal_the_slow_twin(many_parts):
    training = zipf_lines(800, 0)
    lines = [*training, *zipf_lines(30, 1)]
    scores = train(training, 7).score(Text.from_lines(lines))
    assert scores == pytest.approx(slow_scores(training, 7, lines), abs=1e-4)


def test_the_budget_changes_no_byte_and_leaves_no_file(tmp_path, monkeypatch):
    text, spilled, write = Text.from_lines(zipf_lines(25_000, 0)), [], os.pwrite
    monkeypatch.setattr(os, "pwrite", lambda *arguments: spilled.append(1) or write(*arguments))
    save_model(train_lm(text, LanguageModelSettings(memory_mb=500), 1), tmp_path / "whole")
    assert not spilled
    train_lm(text, LanguageModelSettings(memory_mb=1), 3, folder=tmp_path / "new" / "lm")
    assert spilled
    assert files_of(tmp_path / "new" / "lm") == files_of(tmp_path / "whole")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["lm"]


def test_a_full_disk_is_named_and_leaves_no_file(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "pwrite", fail)
    text = Text.from_lines(["a b c d e f g"] * 5000)
    with pytest.raises(InputError, match="No space left"):
        train_lm(text, LanguageModelSettings(memory_mb=1), 2, folder=tmp_path / "lm")
    assert not list(tmp_path.iterdir())


def test_perplexity():
    assert train([], 3).perplexity(Text.from_lines(["any words", ""])) == pytest.approx(2)
    with pytest.raises(InputError, match="empty text"):
        train(["a"], 2).perplexity(Text.from_lines([]))


@given(SENTENCES, st.integers(1, 6))
def test_arpa_round_trip(tmp_path, training, order):
    model, text = train(training, order), Text.from_lines([*training, "a </s> <s> b new"])
    write_arpa(model, tmp_path / "lm.arpa.gz")
    again = read_arpa(tmp_path / "lm.arpa.gz")
    assert (again.order, again.vocab.words) == (order, model.vocab.words)
    assert again.score(text) == pytest.approx(model.score(text), abs=1e-4)


def test_kenlm_agrees_with_the_command(smtflow, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    training, lines, path = zipf_lines(4000, 0), zipf_lines(100, 1), tmp_path / "lm.arpa"
    smtflow("train-lm", "-o", path, "--order", 4, stdin="\n".join(training))
    peer = kenlm.Model(str(path))
    assert peer.order == 4
    for model in train(training, 4), read_arpa(path):
        scores = model.score(Text.from_lines(lines)) / math.log(10)
        assert scores == pytest.approx([peer.score(line) for line in lines], abs=1e-4)


def test_the_command_refuses_order_zero(smtflow):
    assert "greater than or equal to 1" in smtflow("train-lm", "--order", 0, fails=True).stderr
