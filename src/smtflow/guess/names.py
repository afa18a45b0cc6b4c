"""Telling the unknown words that may be guessed from the names, which are copied."""

from enum import IntEnum
from itertools import compress

import numpy as np

from smtflow.core.sequences import ABSENT
from smtflow.core.text import Text
from smtflow.core.vocab import Vocab
from smtflow.guess.known import KnownWords, is_word
from smtflow.text.truecaser import sentence_starts


class Standing(IntEnum):
    OTHER = 0
    """Known, or to be copied as it is."""
    NAME = 1
    DOUBTFUL = 2
    """Its capital may be that of a name, but also of a sentence or a noun. A guess needs firm evidence."""
    PLAIN = 3


def capitalises_nouns(known: KnownWords) -> bool:
    """Whether most source words with a capital have a translation in small letters, as in German."""
    small = [translation.islower() for translation in compress(known.best_translations(), known.has_capital)]
    return 2 * sum(small) > len(small)


def _by_spelling(word: str) -> Standing:
    if not is_word(word):
        return Standing.OTHER
    if any(map(str.isupper, word[1:])):
        # `iPhone` and `PDF` are written so in any script.
        return Standing.OTHER if word.isascii() else Standing.NAME
    return Standing.DOUBTFUL if word[0].istitle() else Standing.PLAIN


def standings(text: Text, unknown: np.ndarray, target: Vocab, nouns_have_capitals: bool) -> np.ndarray:
    """For each token. A capital is a name's if the target language has the word too, if another unknown
    word with a capital stands beside it, or if nothing else explains it."""
    ids, offsets = text.sentences.values, text.sentences.offsets
    found = np.array(list(map(_by_spelling, text.vocab.words)), np.int8)[ids] * unknown
    has_capital = np.isin(found, (Standing.NAME, Standing.DOUBTFUL))
    follows = np.append(has_capital & np.roll(has_capital, 1), False)
    follows[offsets] = False
    is_name = follows[:-1] | follows[1:] | (target.ids_of(text.vocab) != ABSENT)[ids]
    if not nouns_have_capitals:
        is_inside = np.ones(len(ids), np.bool_)
        is_inside[sentence_starts(text)] = False
        is_name |= is_inside
    found[has_capital & is_name] = Standing.NAME
    return found
