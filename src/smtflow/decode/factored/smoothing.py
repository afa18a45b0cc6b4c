"""Scoring every option by a table over factors, in which the forms of a word pool their counts.

A word is read as its commonest value. The four values are the table's scores less the option's own, and 0
for a pair that the table lacks, so a weight says how far to move from the one estimate to the other.
"""

from dataclasses import dataclass

import numpy as np

from smtflow.core.sequences import ABSENT
from smtflow.decode.factored.tables import TranslationTable
from smtflow.decode.features.base import OptionFeature
from smtflow.decode.options import Options
from smtflow.factors.word_values import WordValues


@dataclass
class Smoothing(OptionFeature):
    name: str
    table: TranslationTable
    source: WordValues
    target: WordValues
    initial_weights = (0.1, 0.05, 0.25, 0.15)

    def values(self, options: Options) -> np.ndarray:
        phrases = self.table.find_sources(self.source.ids_in(options.phrases))
        sources = np.repeat(phrases, np.diff(options.phrase_offsets))
        entries = self.table.find_pairs(sources, self.target.ids_in(options.targets))
        values, is_found = np.zeros((len(options), 4), np.float32), entries != ABSENT
        values[is_found] = self.table.phrases.scores[entries[is_found]] - options.scores[is_found]
        return values
