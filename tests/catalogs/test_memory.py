from smtflow.corpus.memory import TranslationMemory
from smtflow.corpus.pairs import Pairs


def test_the_commonest_translation_wins_and_then_the_first():
    pairs = Pairs.from_lines(["a b", "a b", "a b", "é", "é"], ["x", "y", "y", "ü", "z"])
    found = TranslationMemory.from_pairs(pairs).look_up([" a\n b", "e\u0301", "A b", ""])
    assert found == ["y", "ü", None, None]


def test_an_empty_memory_has_no_matches():
    memory = TranslationMemory.from_pairs(Pairs.from_lines([], []))
    assert (memory.look_up(["a"]), memory.look_up([])) == ([None], [])
