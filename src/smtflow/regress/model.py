"""RegMT (Biçici and Yuret 2010): for each sentence, select its instances and fit φ(y) ≈ Wφ(x) to them.

The model holds only the training pairs, as n-grams, and an index to select from. Each W is fitted when
its sentence comes, and depends on no other sentence.
"""

from dataclasses import dataclass, replace
from typing import Self

from smtflow.core.ragged import Ragged
from smtflow.core.text import Bitext, Text
from smtflow.regress.ngrams import Features
from smtflow.select.index import SelectionIndex, select_for_each
from smtflow.settings.regress import RegressionSettings, Solver
from smtflow.settings.select import DecaySettings


@dataclass(frozen=True, eq=False)
class RegressionModel:
    settings: RegressionSettings
    index: SelectionIndex
    source: Features
    target: Features
    length_ratio: float
    """Target words for each source word."""

    @classmethod
    def build(
        cls, bitext: Bitext, settings: RegressionSettings = RegressionSettings(), threads: int | None = None
    ) -> Self:
        """From tokenised pairs."""
        return cls(
            settings,
            SelectionIndex.build(bitext.source, DecaySettings(order=settings.order), threads=threads),
            Features.from_text(bitext.source, settings.order),
            Features.from_text(bitext.target, settings.order),
            len(bitext.target.sentences.values) / max(len(bitext.source.sentences.values), 1),
        )

    def with_solver(self, solver: Solver, strength: float | None = None) -> Self:
        changed = self.settings.model_dump() | {"solver": solver, "strength": strength}
        return replace(self, settings=RegressionSettings.model_validate(changed))

    def select(self, sources: Text, threads: int | None = None) -> Ragged:
        """The rows of each sentence's instances."""
        return select_for_each(self.index, sources, self.settings.instances, threads=threads)
