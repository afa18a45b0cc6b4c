"""N-best lists on their way from step to step, with the raw text that they translate."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from smtflow.analyse.analyses import Analyses
from smtflow.core.lines import read_lines, write_lines
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import NBest
from smtflow.core.nbest_format import nbest_lines
from smtflow.core.text import Text
from smtflow.steps.context import Context
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render


def load_preprocessor(context: Context) -> Preprocessor:
    return load_model(Preprocessor, context.parent("preprocessor") / "preprocessor")


@dataclass(frozen=True, eq=False)
class Lists:
    preprocessor: Preprocessor
    raw_sources: list[str]
    analyses: Analyses
    nbest: NBest

    @classmethod
    def load(cls, context: Context, role: str = "lists", sentences: int | None = None) -> Self:
        """A parent's lists; with `sentences`, only that many."""
        folder = context.parent(role)
        raw_sources, nbest = (
            read_lines(folder / "source.txt")[:sentences],
            load_model(NBest, folder / "lists"),
        )
        analyses = load_model(Analyses, folder / "analyses")
        if len(raw_sources) < len(nbest):
            analyses, nbest = analyses.head(len(raw_sources)), nbest.take(np.arange(len(raw_sources)))
        return cls(load_preprocessor(context), raw_sources, analyses, nbest)

    @property
    def sources(self) -> Text:
        return self.analyses.words

    @cached_property
    def rendered(self) -> list[str]:
        return render(self.preprocessor, self.raw_sources, self.nbest)

    def save(self, context: Context) -> None:
        write_lines(context.output / "source.txt", self.raw_sources)
        save_model(self.analyses, context.output / "analyses")
        save_model(self.nbest, context.output / "lists")
        write_lines(
            context.output / "best.txt", self.preprocessor.restore(self.nbest.first(), self.raw_sources)
        )

    def export(self, context: Context) -> None:
        """In Moses's format, for the commands and for other tools."""
        write_lines(context.output / "nbest.txt.gz", nbest_lines(self.nbest))
