"""The four ways to guess at an unknown word, and which words each may touch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from smtflow.analogy.memory import AnalogyMemory
from smtflow.core.links import Links
from smtflow.core.sequences import ABSENT
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.guess.analogies import analogy_guesses
from smtflow.guess.compounds import SHORTEST_PART, Compounds
from smtflow.guess.known import Guess, KnownWords, best_distinct
from smtflow.guess.names import Standing, capitalises_nouns, standings
from smtflow.guess.stems import Endings
from smtflow.morph.compounds import CompoundSplitter, train_compound_splitter
from smtflow.morph.words import fold
from smtflow.settings.guess import GuessSettings
from smtflow.settings.morph import CompoundSettings
from smtflow.settings.translit import AnswerSettings
from smtflow.text.scripts import in_script, usual_script
from smtflow.text.tokenizer import tokenize
from smtflow.translit.joint import JointModel

_GUESSES = 10
# Analogy finds an answer for almost any word, so it gets none that may be a name.
_LEAST_STANDING = {
    "compounds": Standing.DOUBTFUL,
    "stems": Standing.DOUBTFUL,
    "analogy": Standing.PLAIN,
    "transliteration": Standing.NAME,
}


class Unknown(NamedTuple):
    word: str
    standing: Standing


@dataclass(frozen=True, eq=False)
class Guesser:
    known: KnownWords
    source_script: str
    target_words: Vocab
    nouns_have_capitals: bool
    endings: Endings
    backs_off: bool
    """Whether stems are a method of their own. Compounds use the endings in any case."""
    splitter: CompoundSplitter | None = None
    memory: AnalogyMemory | None = None
    transliterator: JointModel | None = None

    @classmethod
    def train(
        cls,
        bitext: Bitext,
        links: Links,
        settings: GuessSettings = GuessSettings(),
        threads: int | None = None,
    ) -> Self:
        """For compounds and stems. The models of the other two methods are trained on their own."""
        known, splitter = KnownWords.build(bitext, links), None
        if "compounds" in settings.methods and len(known):
            counts = dict(zip(known.words.words, known.counts.tolist(), strict=True))
            splitter = train_compound_splitter(
                counts, CompoundSettings(min_part_letters=SHORTEST_PART), threads
            )
        language = usual_script(bitext.source), bitext.target.vocab, capitalises_nouns(known)
        return cls(known, *language, Endings.learn(known), "stems" in settings.methods, splitter)

    @property
    def methods(self) -> list[str]:
        models = self.splitter, self.backs_off, self.memory, self.transliterator
        return [method for method, model in zip(_LEAST_STANDING, models, strict=True) if model]

    def standings(self, text: Text, unknown: np.ndarray) -> np.ndarray:
        return standings(text, unknown, self.target_words, self.nouns_have_capitals)

    def _transliterated(self, words: list[str]) -> Iterator[list[Guess]]:
        """Their doubt is how far they are behind the best. A word in another script is meant to stay so,
        as is one that the target text has."""
        assert self.transliterator is not None
        found = self.transliterator.transliterate(words, AnswerSettings(nbest=_GUESSES), threads=1)
        is_foreign = self.target_words.encode(words).values == ABSENT
        for word, answers, is_new in zip(words, found, is_foreign.tolist(), strict=True):
            usable = answers if is_new and in_script(word, self.source_script) else []
            lines = tokenize(text for text, _ in usable).lines()
            doubts = (answers[0][1] - score for _, score in usable)
            yield [Guess(line, 0.0, 0.0, doubt) for line, doubt in zip(lines, doubts, strict=True)]

    def _by_method(self, method: str, unknowns: list[Unknown]) -> Iterable[list[Guess]]:
        if method == "transliteration":
            return self._transliterated([each.word for each in unknowns])
        words = [fold(each.word) for each in unknowns]
        strictly = [each.standing == Standing.DOUBTFUL for each in unknowns]
        if method == "stems":
            return (self.endings.guesses(self.known, *each) for each in zip(words, strictly, strict=True))
        if method == "analogy":
            assert self.memory is not None
            return analogy_guesses(self.memory, words)
        assert self.splitter is not None
        return Compounds(self.known, self.splitter, self.endings, self.target_words).guesses(words, strictly)

    def guesses(self, method: str, unknowns: Sequence[Unknown]) -> list[list[Guess]]:
        """For each word, best first."""
        allowed = [each for each in unknowns if each.standing >= _LEAST_STANDING[method]]
        found = dict(zip(allowed, self._by_method(method, allowed), strict=True)) if allowed else {}
        return [best_distinct(found.get(each, ()), _GUESSES) for each in unknowns]
