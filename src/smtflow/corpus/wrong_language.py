"""Pairs that are not in the corpus's languages: untranslated copies, and text in another script.

Both are judged against the corpus itself, and only on ordinary words. Capitalised words may be names,
and numbers, URLs, placeholders and tags are the same in any language, so none of them is evidence.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import regex

from smtflow.core.parallel import chunks
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.text import Bitext, Text
from smtflow.text.scripts import name_prefix

# In half words. Fewer than four words may be a title, a command or a borrowed term.
_ENOUGH_EVIDENCE = 8
# Translations that keep more of their words than this are between varieties of one language.
_SAME_LANGUAGE_SHARE = 0.5
_SAMPLE_PAIRS = 1000
# A script is a side's own if it has this share of the words,
_MAJOR_SHARE = 0.2
# or stands in this share of the lines that hold the commonest script, as katakana does beside Han.
_COMPANION_SHARE = 0.05
_FOREIGN_WORDS_PER_OWN = 10
_BLOCK_LINES = 50_000

_is_word = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*").fullmatch


class Words(NamedTuple):
    """What each word of a vocabulary shows of its language."""

    evidence: np.ndarray
    """uint8: 2 for an ordinary word, 1 for a lone character, as of Chinese, and 0 for all else."""
    scripts: list[np.ndarray]
    """The ids of each script's words, names included."""


def describe_words(text: Text) -> Words:
    evidence, scripts = np.zeros(len(text.vocab), np.uint8), defaultdict(list)
    for word_id, word in enumerate(text.vocab.words):
        if _is_word(word):
            scripts[name_prefix(word[0])].append(word_id)
            evidence[word_id] = min(len(word), 2) if word == word.lower() else 0
    return Words(evidence, [np.array(ids) for ids in scripts.values()])


def _row_sums(values: np.ndarray, rows: Ragged) -> np.ndarray:
    return np.diff(offsets_of(values)[rows.offsets])


def _line_sums(text: Text, by_word: np.ndarray) -> np.ndarray:
    blocks = (text.sentences.slice(*bounds) for bounds in chunks(len(text), _BLOCK_LINES))
    return np.concatenate([np.empty(0, np.int64), *(_row_sums(by_word[b.values], b) for b in blocks)])


def _copies(bitext: Bitext) -> np.ndarray:
    """Whether each pair's sides are the same."""
    source, target = bitext.source.sentences, bitext.target.sentences
    same = source.lengths == target.lengths
    rows = np.flatnonzero(same)
    left, right = source.take(rows), bitext.target.take(rows).in_vocab(bitext.source.vocab)
    same[rows] = _row_sums(left.values != right.values, left) == 0
    return same


def _is_one_language(bitext: Bitext, rows: np.ndarray, evidence: np.ndarray) -> bool:
    """Whether the targets of `rows` keep most of their sources' words. With no rows, nothing says not."""
    rows = rows[:: 1 + len(rows) // _SAMPLE_PAIRS]
    sources, targets = bitext.source.sentences.take(rows), bitext.target.take(rows)
    codes = [
        side.row_of_each_value() << 32 | side.values
        for side in (sources, targets.in_vocab(bitext.source.vocab))
    ]
    weights = evidence[sources.values]
    return bool(weights[np.isin(*codes)].sum() >= _SAME_LANGUAGE_SHARE * weights.sum())


def untranslated(bitext: Bitext, source_words: Words) -> np.ndarray:
    """Whether each pair is a sentence and its copy, in a corpus where a copy is no translation."""
    telling = _line_sums(bitext.source, source_words.evidence) >= _ENOUGH_EVIDENCE
    copies = _copies(bitext)
    translated = np.flatnonzero(telling & ~copies & (bitext.target.sentences.lengths > 0))
    return telling & copies & (not _is_one_language(bitext, translated, source_words.evidence))


def _in_own_scripts(text: Text, words: Words) -> np.ndarray:
    """For each word of the vocabulary."""
    counts = np.zeros(len(text.vocab), np.int64)
    np.add.at(counts, text.sentences.values, 1)
    sizes = [int(counts[ids].sum()) for ids in words.scripts]

    def lines_with(ids: np.ndarray) -> np.ndarray:
        return _line_sums(text, np.bincount(ids, minlength=len(counts)) > 0) > 0

    usual = lines_with(words.scripts[int(np.argmax(sizes))])
    enough = _COMPANION_SHARE * np.count_nonzero(usual)
    own = np.zeros(len(counts), np.bool_)
    for ids, size in zip(words.scripts, sizes, strict=True):
        own[ids] = size >= _MAJOR_SHARE * sum(sizes) or (
            size >= enough and np.count_nonzero(usual & lines_with(ids)) >= enough
        )
    return own


def wrong_script(text: Text, words: Words) -> np.ndarray:
    """Whether each line is nearly all in scripts that the rest of the text does not use."""
    if len(words.scripts) < 2:
        return np.zeros(len(text), np.bool_)
    own = _in_own_scripts(text, words)
    foreign = _line_sums(text, words.evidence * ~own)
    return (foreign >= _ENOUGH_EVIDENCE) & (foreign > 2 * _FOREIGN_WORDS_PER_OWN * _line_sums(text, own))
