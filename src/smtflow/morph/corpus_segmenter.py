"""Cutting the rare words of one side of a corpus, and new text in the same way.

A new word is cut only into pieces that the training text has, so that each can be translated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.morph.compounds import CompoundSplitter, train_compound_splitter
from smtflow.morph.lexicon import MorphLexicon
from smtflow.morph.lexicon_training import train_lexicon
from smtflow.morph.running_text import is_cuttable, marked
from smtflow.morph.words import count_words, fold, folded_counts

# Many names start with a short word.
_SHORTEST_STEM_OF_A_NAME = 4
_WHOLE_WORD_SCORE = -2.0


class Cut(NamedTuple):
    pieces: str
    score: float
    """A natural logarithm, less that of the word's best."""


@dataclass(frozen=True, eq=False)
class CorpusSegmenter:
    words: Vocab
    """Those of the training text."""
    is_rare: np.ndarray
    cuts: Text
    """The pieces of each of them."""
    lexicon: MorphLexicon | None
    compounds: CompoundSplitter | None
    is_rejoined: bool
    """If not, a compound's parts are spelt as the free words are, and share their translations."""

    @classmethod
    def train(
        cls, text: Text, method: str, keep_from: int, *, is_rejoined: bool, threads: int | None = None
    ) -> Self | None:
        """None if the text has no word to learn from."""
        text = text.compact()
        counts = {word: count for word, count in count_words(text).items() if is_cuttable(word)}
        if not counts:
            return None
        words, folded = text.vocab.words, folded_counts(counts, len(counts))
        is_rare = np.array([word in counts and folded[fold(word)] < keep_from for word in words], np.bool_)
        lexicon = train_lexicon(counts, threads=threads) if method == "morphs" else None
        compounds = None if lexicon else train_compound_splitter(counts, threads=threads)
        uncut = cls(text.vocab, is_rare, Text.from_lines([]), lexicon, compounds, is_rejoined)
        rare = [word for word, flag in zip(words, is_rare.tolist(), strict=True) if flag]
        best = {word: cuts[0].pieces for word, cuts in zip(rare, uncut._cuts(rare, 1, threads), strict=True)}
        return replace(uncut, cuts=Text.from_lines(best.get(word, word) for word in words))

    def _spelt(self, morphs: tuple[str, ...]) -> str:
        if self.is_rejoined or self.compounds is None or len(morphs) == 1:
            return marked(morphs)
        parts = []
        for part in self.compounds.without_links(morphs):
            forms = part, part.lower(), part.capitalize()
            parts.append(forms[int(np.argmax(self.words.encode(forms).values != ABSENT))])
        return " ".join(parts)

    def _cuts(self, words: Sequence[str], k: int, threads: int | None) -> list[list[Cut]]:
        segmenter = self.lexicon or self.compounds
        assert segmenter is not None
        return [
            [Cut(self._spelt(each.morphs), each.score - found[0].score) for each in found]
            for found in segmenter.segment(words, k, threads)
        ]

    def _is_usable(self, word: str, pieces: str) -> bool:
        first = pieces.partition(" ")[0]
        may_be_name = not word.islower() and word != word.lower()
        if may_be_name and (len(first) < _SHORTEST_STEM_OF_A_NAME or word[1:] != word[1:].lower()):
            return False
        return bool((self.cuts.vocab.encode([pieces]).values != ABSENT).all())

    def alternatives(self, words: Vocab, k: int = 1, threads: int | None = None) -> list[list[Cut]]:
        """For each word, one to `k` cuts. A training word's first is the one that it had in training."""
        ids = self.words.ids_of(words)
        known = np.flatnonzero(ids != ABSENT)
        found = [[Cut(word, 0.0)] for word in words.words]
        for place, line in zip(known.tolist(), self.cuts.take(ids[known]).lines(), strict=True):
            found[place] = [Cut(line, 0.0)]
        is_open = ids == ABSENT
        is_open[known] = self.is_rare[ids[known]] & (k > 1)
        places = [place for place in np.flatnonzero(is_open).tolist() if is_cuttable(words.words[place])]
        for place, cuts in zip(places, self._cuts([words.words[p] for p in places], k, threads), strict=True):
            word = words.words[place]
            others = [cut for cut in cuts[1:] if self._is_usable(word, cut.pieces)]
            if ids[place] == ABSENT and self._is_usable(word, cuts[0].pieces):
                found[place] = cuts[:1]
                others = sorted([*others, Cut(word, _WHOLE_WORD_SCORE)], key=lambda cut: -cut.score)
            found[place] += [cut for cut in others if cut.pieces != found[place][0].pieces][: k - 1]
        return found

    def apply(self, text: Text, threads: int | None = None) -> Text:
        cuts = dict(zip(text.vocab.words, self.alternatives(text.vocab, 1, threads), strict=True))
        return text.map_words(lambda word: cuts[word][0].pieces).compact()
