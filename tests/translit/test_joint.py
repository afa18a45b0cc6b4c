import math
from collections import Counter
from itertools import combinations_with_replacement, pairwise, product

import numpy as np
import pytest

from smtflow.core.errors import InputError
from smtflow.core.lattice import k_best
from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext, Text
from smtflow.lm.kneser_ney import train_lm
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.translit import AnswerSettings, ChunkSettings, JointSettings
from smtflow.translit.alignment import align
from smtflow.translit.context import ContextModel
from smtflow.translit.joint import train_joint
from smtflow.translit.pairs import read_pairs
from smtflow.translit.search import UnitSearch


def cyrillic(word):
    return word.replace("sh", "ш").replace("x", "кс").translate(str.maketrans("ashmo", "асхмо"))


WORDS = ["".join(letters) for letters in product("ashmox", repeat=4)]
PAIRS = [(word, cyrillic(word)) for word in WORDS]


@pytest.mark.parametrize("shortest", [0, 1])
def test_em_matches_enumeration(shortest):
    pairs = [("abca", "xyzzxy"), ("ab", "xyz"), ("c", "zx"), ("bca", "yzx")]

    def cuts(source, target):
        for inside in combinations_with_replacement(range(len(target) + 1), len(source) - 1):
            pieces = [target[start:end] for start, end in pairwise((0, *inside, len(target)))]
            if all(shortest <= len(piece) <= 3 for piece in pieces):
                yield list(zip(source, pieces, strict=True))

    words = Bitext.from_lines(*([" ".join(word) for word in side] for side in zip(*pairs, strict=True)))
    before, after = (align(words, shortest, ChunkSettings(iterations=n), 1) for n in (1, 2))
    pieces = [line.replace(" ", "") for line in words.target.vocab.decode(before.chunks)]
    units = [
        (words.source.vocab[symbol], piece) for symbol, piece in zip(before.symbols, pieces, strict=True)
    ]
    old, new = (dict(zip(units, each.probabilities, strict=True)) for each in (before, after))
    counts = Counter()
    for pair, likelihood, best in zip(pairs, after.log_likelihoods, after.best, strict=True):
        weights = [math.prod(map(old.get, cut)) for cut in cuts(*pair)]
        assert likelihood == pytest.approx(math.log(sum(weights)))
        for cut, weight in zip(cuts(*pair), weights, strict=True):
            for unit in cut:
                counts[unit] += weight / sum(weights)
        highest = max(math.prod(map(new.get, cut)) for cut in cuts(*pair))
        assert after.probabilities[best].prod() == pytest.approx(highest)
    for unit, count in counts.items():
        assert new[unit] == pytest.approx(
            count / sum(n for other, n in counts.items() if other[0] == unit[0])
        )
    assert after.perplexities[1] < after.perplexities[0]


def test_a_wide_search_finds_what_scoring_every_sequence_does():
    random = np.random.default_rng(0)
    text = Text.from_lines(" ".join(random.choice(list("abcdef"), 4)) for _ in range(60))
    model, symbols, word = train_lm(text, LanguageModelSettings(order=3), 1), np.arange(6) % 2, [0, 1, 1, 0]
    every = Ragged.from_rows(list(product(*(np.flatnonzero(symbols == symbol) for symbol in word))))
    lattice = UnitSearch.build(model, symbols).lattice(word, 100)
    _, scores = k_best(lattice, Ragged.from_rows([[unit] for unit in range(7)]), 100)
    assert scores == pytest.approx(np.sort(model.score(Text(text.vocab, every), 1))[::-1])


def test_the_context_model_is_a_distribution_that_looks_ahead():
    # Symbol 0 is unit 0 before symbol 1, and unit 1 before symbol 2.
    model = ContextModel.train(Ragged.from_rows([[0, 2], [1, 3]] * 100), np.int32([0, 0, 1, 2]), 3)
    right, wrong = np.exp(model.score(Ragged.from_rows([[0, 2], [1, 2]])))
    assert right > 0.9
    assert right + wrong == pytest.approx(1)


@pytest.mark.parametrize("epochs", [0, 3])
def test_new_words_get_ranked_answers(epochs):
    model = train_joint(PAIRS, JointSettings(epochs=epochs), 1)
    answers = model.transliterate(["mashax", "MÁshax", "", "ma7", "a" * 1000], AnswerSettings(nbest=3))
    assert answers[0][0].text == "машакс"
    assert len({answer.text for answer in answers[0]}) == len(answers[0]) > 1
    assert answers[0] == sorted(answers[0], key=lambda answer: -answer.score)
    assert answers[1:] == [answers[0], [], [], []]
    assert model.transliterate([""]) == [[]]


def test_a_space_can_be_a_letter():
    model = train_joint([("a b", "x y"), ("ab", "xy"), ("a", "x"), ("b", "y")])
    assert model.transliterate(["a b"])[0][0].text == "x y"


def test_faults_are_named(tmp_path):
    for line, cause in ("c d", "a word is missing"), ('"c"\t"d"', "in quotes"), ("c\td\re\tf", "carriage"):
        (tmp_path / "pairs").write_text(f"a\tb\n\n{line}\n")
        with pytest.raises(InputError, match=f"line 3: .*{cause}"):
            read_pairs(tmp_path / "pairs")
    with pytest.raises(InputError, match="no pair can be aligned"):
        train_joint([("a", "wxyz")])


def test_the_commands(smtflow, tmp_path):
    pairs = "".join(f"{word}\t{' '.join(answer)}\t1\n" for word, answer in PAIRS)
    smtflow("transliterate", "train", "-", "-o", tmp_path / "model", stdin=pairs)
    done = smtflow("transliterate", "apply", tmp_path / "model", stdin="mashax\n\n7\n")
    assert done.stdout == "mashax\tм а ш а к с\n\n7\t\n"
    assert "no answer for 1 of 3 words" in done.stderr
