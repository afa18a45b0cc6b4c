"""A joint n-gram model of transliteration (Bisani and Ney 2008), read in both directions.

EM cuts each pair into units, a source symbol with the target symbols that it yields, perhaps none.
One Kneser-Ney model reads the units from left to right and proposes answers. Another reads them from
right to left, as does a network that also sees the source symbols on both sides. An answer has the
score of its best forward units:

    (log p_forward(units) + log p_backward(units)) / 4 + log p_context(units | source) / 2
"""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from smtflow.core.lattice import k_best
from smtflow.core.parallel import chunks, map_threads, with_progress
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.lm.kneser_ney import train_lm
from smtflow.lm.model import NgramModel
from smtflow.settings.lm import LanguageModelSettings
from smtflow.settings.translit import AnswerSettings, JointSettings
from smtflow.translit.alignment import MAX_SYMBOLS, align, alignable
from smtflow.translit.context import ContextModel
from smtflow.translit.pairs import Answer, is_spaced, join_symbols, split_symbols
from smtflow.translit.search import UnitSearch

_LEAST_CANDIDATES = 10
_BLOCK_WORDS = 1000
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class JointModel:
    source_symbols: tuple[str, ...]
    target_symbols: Vocab
    source_spaced: bool
    target_spaced: bool
    units: Vocab
    chunks: Ragged
    """The target symbols of each unit, then an empty row for the end of the word."""
    forward: UnitSearch
    backward: NgramModel
    context: ContextModel | None

    @cached_property
    def _symbol_ids(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.source_symbols)}

    def _encode(self, word: str) -> list[int]:
        """Empty if the word cannot be read. An unseen symbol is tried in the other case, then unaccented."""
        ids: list[int] = []
        for symbol in split_symbols(word, self.source_spaced):
            if symbol not in self._symbol_ids:
                parts = unicodedata.normalize("NFKD", symbol)
                bare = "".join(part for part in parts if not unicodedata.combining(part))
                forms = (symbol.lower(), symbol.upper(), bare, bare.lower(), bare.upper())
                symbol = next((form for form in forms if form in self._symbol_ids), "")
            if not symbol or len(ids) == MAX_SYMBOLS:
                return []
            ids.append(self._symbol_ids[symbol])
        return ids

    def _candidates(self, word: str, settings: AnswerSettings) -> tuple[Ragged, np.ndarray]:
        """The units of each, less the end of the word, and its forward score."""
        if not (symbols := self._encode(word)):
            return Ragged.from_rows([]), np.empty(0)
        lattice = self.forward.lattice(symbols, max(settings.beam, settings.nbest))
        paths, scores = k_best(lattice, self.chunks, max(_LEAST_CANDIDATES, settings.nbest + 1))
        units = lattice.labels[paths.values].reshape(len(paths), -1)[:, :-1]
        return Ragged(units.ravel(), np.arange(len(paths) + 1) * len(symbols)), scores

    def _answer_block(self, words: Sequence[str], settings: AnswerSettings) -> list[list[Answer]]:
        paths, forward = zip(*(self._candidates(word, settings) for word in words), strict=True)
        units = Ragged.concatenate(paths)
        mirrored = units.mirrored()
        scores = (np.concatenate(forward) + self.backward.score(Text(self.units, mirrored), 1)) / 2
        if self.context:
            scores = (scores + self.context.score(mirrored)) / 2
        spelled = self.chunks.take(units.values)
        lines = self.target_symbols.decode(Ragged(spelled.values, spelled.offsets[units.offsets]))
        answers = []
        for start, end in pairwise(offsets_of([len(each) for each in paths]).tolist()):
            ranked = (start + np.argsort(-scores[start:end], kind="stable")).tolist()
            best = [row for row in ranked if lines[row]][: settings.nbest]
            answers.append(
                [Answer(join_symbols(lines[r], self.target_spaced), float(scores[r])) for r in best]
            )
        return answers

    def transliterate(
        self, words: Sequence[str], settings: AnswerSettings = AnswerSettings(), threads: int | None = None
    ) -> list[list[Answer]]:
        """Distinct answers for each word, best first; none if it is too long or has an unknown symbol."""
        blocks = [words[start:end] for start, end in chunks(len(words), _BLOCK_WORDS)]
        answers = map_threads(lambda block: self._answer_block(block, settings), blocks, threads)
        return list(chain.from_iterable(with_progress(answers, len(blocks), "transliterating")))


def _as_text(words: Sequence[str], spaced: bool, side: str) -> Text:
    _log.info("%s words are cut %s (--%s-symbols)", side, "at spaces" if spaced else "into letters", side)
    return Text.from_lines(" ".join(split_symbols(word, spaced)) for word in words)


def train_joint(
    pairs: Sequence[tuple[str, str]], settings: JointSettings = JointSettings(), threads: int | None = None
) -> JointModel:
    """Learn from (source word, target word) pairs."""
    sources, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    spaced = is_spaced(sources, settings.source_symbols), is_spaced(targets, settings.target_symbols)
    words = Bitext(_as_text(sources, spaced[0], "source"), _as_text(targets, spaced[1], "target"))
    rows = alignable(words, 0, settings.max_chunk)
    words = Bitext(words.source.take(rows).compact(), words.target.take(rows))
    alignment = align(words, 0, settings, threads)

    # The n-gram code takes words, so each unit is named by its number.
    units = Text.from_lines(" ".join(map(str, row)) for row in alignment.best.tolist())
    used = np.array(units.vocab.words, np.int64)
    lm_settings = LanguageModelSettings(order=settings.order)
    forward = train_lm(units, lm_settings, threads, warn=False)
    symbols, mirrored = alignment.symbols[used], units.sentences.mirrored()
    return JointModel(
        tuple(words.source.vocab.words),
        words.target.vocab,
        *spaced,
        units.vocab,
        Ragged.concatenate([alignment.chunks.take(used), Ragged.from_rows([[]])]),
        UnitSearch.build(forward, symbols),
        train_lm(Text(units.vocab, mirrored), lm_settings, threads, warn=False),
        ContextModel.train(mirrored, symbols, settings.epochs) if settings.epochs else None,
    )
