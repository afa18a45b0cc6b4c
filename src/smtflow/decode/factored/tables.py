"""What the steps of a path look up. A step may read or write several factors at once, as one joint value."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from smtflow.core.annotated import Annotated
from smtflow.core.links import Links
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import ABSENT, SequenceSet
from smtflow.core.text import Bitext, Text
from smtflow.core.vocab import Vocab
from smtflow.factors.lookup import factor_of
from smtflow.factors.word_values import count_pairs
from smtflow.phrases.extract import extract_phrases
from smtflow.phrases.table import PhraseTable
from smtflow.settings.factors import FactorMap
from smtflow.settings.phrases import PhraseSettings

# No token holds a tab.
_BETWEEN = "\t"


def joint(text: Annotated, names: Sequence[str]) -> Text:
    """Those factors of each word as one token."""
    result, *others = (factor_of(text, name) for name in names)
    for other in others:
        width = np.int64(len(other.vocab))
        codes, ids = np.unique(result.sentences.values * width + other.sentences.values, return_inverse=True)
        left, right = result.vocab.words, other.vocab.words
        pairs = (divmod(code, int(width)) for code in codes.tolist())
        vocab, _ = Vocab.build(f"{left[first]}{_BETWEEN}{right[second]}" for first, second in pairs)
        result = Text(vocab, Ragged(ids.astype(np.int32), result.sentences.offsets))
    return result


def _as_rows(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = len(columns) * np.arange(len(columns[0]))
    return np.column_stack(columns).ravel(), starts, starts + len(columns)


def _pair_rows(sources: np.ndarray, targets: Ragged) -> Ragged:
    values = np.insert(targets.values, targets.offsets[:-1], sources)
    return Ragged(values, targets.offsets + np.arange(len(targets.offsets)))


def _find_rows(known: SequenceSet, rows: Ragged) -> np.ndarray:
    return known.find(rows.values, rows.offsets[:-1], rows.offsets[1:])


@dataclass(frozen=True, eq=False)
class TranslationTable:
    phrases: PhraseTable
    parts: np.ndarray
    """int32 [joint target values, factors]: each one's factors, as ids of the target text's vocabularies."""
    pairs: SequenceSet
    """Each entry as its source phrase's number and then its target."""

    @classmethod
    def train(
        cls,
        sides: tuple[Annotated, Annotated],
        links: Links,
        factors: FactorMap,
        longest: int,
        threads: int | None,
    ) -> Self:
        source, target = map(joint, sides, factors)
        table = extract_phrases(Bitext(source, target), links, PhraseSettings(max_length=longest), threads)
        parts = np.zeros((len(target.vocab), len(factors.outputs)), np.int32)
        for column, name in enumerate(factors.outputs):
            parts[target.sentences.values, column] = factor_of(sides[1], name).sentences.values
        sources = np.repeat(np.arange(len(table.sources)), np.diff(table.entry_offsets))
        return cls(table, parts, SequenceSet.from_rows(_pair_rows(sources, table.targets))[0])

    def find_sources(self, sources: Ragged) -> np.ndarray:
        return _find_rows(self.phrases.sources, sources)

    def find_pairs(self, sources: np.ndarray, targets: Ragged) -> np.ndarray:
        """The entry for each numbered source phrase with its target, or `ABSENT`."""
        return _find_rows(self.pairs, _pair_rows(sources, targets))

    def counts(self, sources: np.ndarray) -> np.ndarray:
        """How often each numbered source phrase was extracted."""
        assert self.phrases.counts is not None
        counts, is_known = np.zeros(len(sources)), sources != ABSENT
        counts[is_known] = self.phrases.counts[self.phrases.entry_offsets[sources[is_known]], 1]
        return counts


@dataclass(frozen=True, eq=False)
class GenerationTable:
    """Relative frequencies over the words of the target text."""

    inputs: SequenceSet
    """A row has an id for each factor read."""
    entry_offsets: np.ndarray
    """Each input's entries, likeliest first."""
    outputs: np.ndarray
    """int32 [entries, factors written]"""
    scores: np.ndarray
    """float32 [entries, 2], natural logs: p(input | output), p(output | input)."""

    @classmethod
    def train(cls, target: Annotated, factors: FactorMap) -> Self:
        (inputs, input_ids), (outputs, output_ids) = (
            SequenceSet.from_spans(*_as_rows([factor_of(target, name).sentences.values for name in side]))
            for side in factors
        )
        read, written, counts = count_pairs(input_ids, output_ids)
        totals = np.column_stack((np.bincount(output_ids)[written], np.bincount(input_ids)[read]))
        return cls(
            inputs,
            offsets_of(np.bincount(read)),
            outputs.rows.values.reshape(-1, len(factors.outputs))[written],
            np.log(counts[:, None] / totals).astype(np.float32),
        )

    def find(self, factors: Sequence[np.ndarray]) -> np.ndarray:
        """Each word's input, or `ABSENT`."""
        return self.inputs.find(*_as_rows(factors))


def entries_of(entry_offsets: np.ndarray, inputs: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The first entry of each input and how many to try: none for `ABSENT`."""
    firsts = entry_offsets[inputs]
    return firsts, (entry_offsets[inputs + 1] - firsts).clip(0, limit)
