import random
from collections import Counter
from itertools import product
from math import exp

import numpy as np
import pytest

from smtflow.analogy.learner import answer
from smtflow.analogy.memory import AnalogyMemory, read_pairs
from smtflow.analogy.pieces import tables_for
from smtflow.analogy.proportions import check, solve
from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.settings.analogy import AnalogySettings, MemorySettings, SolveSettings

EVERYTHING = AnalogySettings(reach=10**12, proportions=10_000, answers=1000)
NOUNS = [("ev", "house"), ("evler", "houses"), ("kedi", "cat")]


def random_words(seed, count, letters):
    chance = random.Random(seed)
    return ["".join(chance.choices(letters, k=chance.randint(1, 4))) for _ in range(count)]


PAIRS = sorted(set(zip(random_words(0, 18, "abc"), random_words(1, 18, "xy"), strict=True)))
UNSEEN = sorted(set(random_words(2, 14, "abc")) - set(dict(PAIRS)))


def shared(word, t):
    return sum(word.startswith(t[: end + 1]) for end in range(len(t)))


def scanned(t):
    """The proportions of `t`, by a scan of all triples."""
    for entries in product(range(len(PAIRS)), repeat=3):
        x, y, z = (PAIRS[entry][0] for entry in entries)
        if sorted(x + t) == sorted(y + z) and (pieces := check(x, y, z, t) or 99) <= EVERYTHING.max_pieces:
            yield [*entries, pieces, shared(y, t) + shared(z[::-1], t[::-1])]


def test_the_scan_has_something_to_find():
    assert sum(any(scanned(word)) for word in UNSEEN) >= 3


@pytest.mark.parametrize("word", UNSEEN)
def test_the_index_and_the_votes_against_a_scan(word):
    memory, expected = AnalogyMemory.build(PAIRS), list(scanned(word))
    found = memory.index.proportions(memory.source.encode([word])[0], EVERYTHING, tables_for(4).layers)
    assert sorted(found.tolist()) == expected

    votes = Counter()
    for *entries, pieces, overlap in expected:
        solutions = solve(*(PAIRS[entry][1] for entry in entries), SolveSettings(solutions=4))
        best = [s for s in solutions if s.text and s.pieces == solutions[0].pieces <= EVERYTHING.max_pieces]
        for text, more in best:
            log_weight = EVERYTHING.overlap_gain * overlap - EVERYTHING.piece_cost * (pieces + more)
            votes[text] += exp(log_weight) / len(best)
    shares = {text: weight / votes.total() for text, weight in votes.items()} or {"": 1}
    nbest = answer(memory, [word], EVERYTHING)
    assert dict(zip(nbest.candidates.lines(), np.exp(nbest.scores), strict=True)) == pytest.approx(shares)
    assert (np.diff(nbest.scores) <= 0).all()


def test_a_reach_of_one_tries_the_nearest_neighbours():
    memory = AnalogyMemory.build([*NOUNS, *((word, "other") for word in random_words(3, 500, "fgkmz"))])
    assert answer(memory, ["kediler"], AnalogySettings(reach=1)).first() == ["cats"]


def test_pronunciation_from_a_stored_model(tmp_path):
    pairs = [("cat", "K AE T"), ("cap", "K AE P"), ("shat", "SH AE T")]
    save_model(AnalogyMemory.build(pairs, MemorySettings(target_unit="words")), tmp_path / "model")
    assert answer(load_model(AnalogyMemory, tmp_path / "model"), ["shap"]).first() == ["SH AE P"]


def test_sentences():
    pairs = [
        ("ich mag Tee", "I like tea"),
        ("ich mag |||", "I like <s>"),
        ("wir trinken Tee", "we drink tea"),
    ]
    memory = AnalogyMemory.build(pairs, MemorySettings(source_unit="words", target_unit="words"))
    assert answer(memory, ["wir trinken |||", "wir trinken Milch"]).first() == ["we drink <s>", ""]


def test_known_inputs_get_their_outputs_by_count():
    nbest = answer(AnalogyMemory.build([*NOUNS, *[("ev", "home")] * 3]), ["ev"])
    assert nbest.candidates.lines() == ["home", "house"]
    assert nbest.features == pytest.approx(np.log([[3 / 4, 4, np.e], [1 / 4, 2, np.e]]))


def test_known_outputs():
    settings = AnalogySettings(known_outputs=True)
    assert answer(AnalogyMemory.build(NOUNS), ["kediler"], settings).first() == [""]
    assert answer(AnalogyMemory.build([*NOUNS, ("pisi", "cats")]), ["kediler"], settings).first() == ["cats"]


def test_empty_and_long_inputs():
    long = "ab" * 500
    memory = AnalogyMemory.build([("a", "x"), ("aa", "x"), (long, "y")])
    assert answer(memory, ["", long, long + "a"]).first() == ["", "y", ""]
    assert answer(AnalogyMemory.build([(long, "y")]), [long, "a"]).first() == ["y", ""]
    assert len(answer(memory, [])) == 0


def test_threads_change_nothing():
    one, two = (answer(AnalogyMemory.build(PAIRS), random_words(4, 150, "abc"), threads=n) for n in (1, 2))
    assert one.candidates.lines() == two.candidates.lines()
    assert np.array_equal(one.scores, two.scores)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tb\nc d\n", "line 2: this is not a pair"),
        ("\tb\n", "line 1"),
        ("\n", "no pairs"),
        ("a\tb\rc\td\r", "carriage return"),
    ],
)
def test_bad_pairs(tmp_path, text, cause):
    (tmp_path / "pairs").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "pairs")
