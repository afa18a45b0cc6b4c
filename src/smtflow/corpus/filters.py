"""Why a pair is left out of training. Each function looks at a tokenised `Bitext` and returns an array."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np

from smtflow.core.ragged import Ragged
from smtflow.core.sequences import SequenceSet
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.corpus.wrong_language import describe_words, untranslated, wrong_script
from smtflow.settings.prepare import PrepareSettings

# Added to both lengths, since one word for four is common and ten for forty is not.
_LENGTH_SMOOTHING = 2


class Reason(IntEnum):
    """In the order that the filters apply. A pair gets the first that fits."""

    KEPT = 0
    EMPTY = 1
    TOO_LONG = 2
    LOW_SCORE = 3
    LENGTH_RATIO = 4
    UNTRANSLATED = 5
    WRONG_SCRIPT = 6
    DUPLICATE = 7
    OVERLAP = 8
    HELD_OUT = 9
    NOT_DRAWN = 10


def pair_faults(bitext: Bitext, settings: PrepareSettings) -> np.ndarray:
    """A `Reason` for each pair, from that pair alone."""
    # The shorter side decides, so that one limit suits a language that is cut into characters too.
    shorter = np.minimum(bitext.source.sentences.lengths, bitext.target.sentences.lengths)
    faults = np.select([shorter == 0, shorter > settings.max_tokens], [Reason.EMPTY, Reason.TOO_LONG])
    return faults.astype(np.uint8)


def imbalance(bitext: Bitext) -> np.ndarray:
    """The factor, 1 or more, by which each pair's length ratio is off the corpus's median ratio."""
    source, target = bitext.source.sentences.lengths, bitext.target.sentences.lengths
    filled = (source > 0) & (target > 0)
    scale = np.sqrt(np.median(target[filled] / source[filled])) if filled.any() else 1.0
    ratio = (target / scale + _LENGTH_SMOOTHING) / (source * scale + _LENGTH_SMOOTHING)
    return np.maximum(ratio, 1 / ratio)


def sentence_ids(text: Text) -> np.ndarray:
    """A number for each line, which equal lines share."""
    return SequenceSet.from_rows(text.sentences)[1]


def caseless_ids(text: Text) -> np.ndarray:
    """Lines that differ only in case share a number, since truecasing may make them equal."""
    vocab, folded = Vocab.build(word.replace("İ", "i").upper() for word in text.vocab.words)
    return sentence_ids(Text(vocab, Ragged(folded.values[text.sentences.values], text.sentences.offsets)))


def found_in(text: Text, other: Text) -> np.ndarray:
    """Whether each line is also one of `other`, ignoring case."""
    ids = caseless_ids(Text.concatenate([text, other]))
    return np.isin(ids[: len(text)], ids[len(text) :])


def repeats(bitext: Bitext) -> np.ndarray:
    """Whether each pair is a copy of an earlier one."""
    keys = sentence_ids(bitext.source).astype(np.int64) * len(bitext) + sentence_ids(bitext.target)
    repeated = np.ones(len(bitext), np.bool_)
    repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated


def corpus_faults(bitext: Bitext, settings: PrepareSettings) -> Iterator[tuple[Reason, np.ndarray]]:
    """Each filter that judges a pair against the whole corpus, with whether it drops each pair."""
    yield Reason.LENGTH_RATIO, imbalance(bitext) > settings.max_ratio
    source_words = describe_words(bitext.source)
    if settings.drop_untranslated:
        yield Reason.UNTRANSLATED, untranslated(bitext, source_words)
    if settings.drop_wrong_script:
        yield Reason.WRONG_SCRIPT, wrong_script(bitext.source, source_words)
        yield Reason.WRONG_SCRIPT, wrong_script(bitext.target, describe_words(bitext.target))
    if settings.drop_duplicates:
        yield Reason.DUPLICATE, repeats(bitext)
