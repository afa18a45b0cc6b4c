"""Guesses by analogy with the known words: if x : y :: z : word, the same holds of their translations."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from smtflow.analogy.learner import answer
from smtflow.analogy.memory import AnalogyMemory
from smtflow.guess.known import Guess, KnownWords
from smtflow.settings.analogy import AnalogySettings, MemorySettings

_SEARCH = AnalogySettings(answers=5, known_outputs=True, reach=1000, proportions=50)
_ENTRIES = 200_000


def remember(known: KnownWords) -> AnalogyMemory | None:
    """The commonest words, each with its best translation."""
    words, translations = known.words.words, known.best_translations()
    common = np.argsort(-known.counts, kind="stable")[:_ENTRIES].tolist()
    pairs = [(words[row], translations[row]) for row in common]
    return AnalogyMemory.build(pairs, MemorySettings(target_unit="words")) if pairs else None


def analogy_guesses(memory: AnalogyMemory, words: list[str]) -> Iterator[list[Guess]]:
    """Their doubt is minus the log of their share of the votes."""
    found = answer(memory, words, _SEARCH, threads=1)
    answers = list(zip(found.candidates.lines(), found.scores.tolist(), strict=True))
    for start, end in pairwise(found.offsets.tolist()):
        yield [Guess(text, 0.0, 0.0, -share) for text, share in answers[start:end] if text]
