"""A trained system: raw text in, raw text out, by the same calls that an experiment's steps make."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, overload

from smtflow.align.lexicon import Lexicon
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import Weights
from smtflow.core.parallel import chunks
from smtflow.corpus.memory import TranslationMemory
from smtflow.decode.decoder import BATCH_SENTENCES, Decoder
from smtflow.decode.models import Models
from smtflow.metrics.bleu import Bleu
from smtflow.rerank.features import add_features
from smtflow.rerank.mbr import select_mbr
from smtflow.rerank.reranker import Reranker
from smtflow.settings.decode import DecodeSettings
from smtflow.settings.evaluate import EvaluateSettings
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render


@dataclass(frozen=True, eq=False)
class System:
    source_language: str
    target_language: str
    preprocessor: Preprocessor
    models: Models
    weights: Weights
    search: DecodeSettings
    lexicon: Lexicon
    reranker: Reranker
    mbr_scale: float
    metric: EvaluateSettings
    memory: TranslationMemory

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a folder such as `results/main/system`. Its arrays are mapped, not read."""
        return load_model(cls, folder)

    def save(self, folder: str | Path) -> None:
        save_model(self, folder)

    @cached_property
    def decoder(self) -> Decoder:
        return self.models.decoder(self.weights, self.search)

    @cached_property
    def _gain(self) -> Bleu:
        return Bleu(self.metric)

    @overload
    def translate(self, text: str, threads: int | None = None) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def translate(self, text: Iterable[str], threads: int | None = None) -> list[str]: ...

    def translate(self, text: str | Iterable[str], threads: int | None = None) -> str | list[str]:
        """Translate a string, or each of several lines."""
        if isinstance(text, str):
            return "\n".join(self.translate(text.split("\n"), threads))
        lines = list(text)
        batches = (lines[start:end] for start, end in chunks(len(lines), BATCH_SENTENCES))
        return [translation for batch in batches for translation in self._translate_batch(batch, threads)]

    def _translate_batch(self, lines: list[str], threads: int | None) -> list[str]:
        sources = self.preprocessor.prepare_source(lines)
        nbest = self.decoder.decode(sources, threads)
        nbest = self.reranker.apply(
            add_features(nbest, sources, self.lexicon, self.reranker.settings, threads)
        )
        rendered = render(self.preprocessor, lines, nbest)
        return [rendered[row] for row in select_mbr(nbest, rendered, self.mbr_scale, self._gain, threads)]
