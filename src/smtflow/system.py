"""A trained system: raw text in, raw text out, by the same calls that an experiment's steps make."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Self, overload

from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import Weights
from smtflow.core.parallel import chunks
from smtflow.core.plugins import Plugin
from smtflow.corpus.memory import TranslationMemory
from smtflow.decide.mbr import MbrRule
from smtflow.decode.decoder import BATCH_SENTENCES, Decoder
from smtflow.decode.models import Models
from smtflow.rerank.features.registry import add_features
from smtflow.rerank.models import RerankModels
from smtflow.rerank.reranker import Reranker
from smtflow.settings.corpus import CorpusEntry
from smtflow.settings.decode import DecodeSettings
from smtflow.text.glossary import Glossary
from smtflow.text.paragraphs import Paragraphs, join_sentences
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render
from smtflow.translation import Choice, Translation, describe

ALTERNATIVES = 5

Terms = Glossary | Mapping[str, str] | None


@dataclass(frozen=True, eq=False)
class System:
    source_language: str
    target_language: str
    preprocessor: Preprocessor
    models: Models
    weights: Weights
    search: DecodeSettings
    rerank_models: RerankModels
    reranker: Reranker
    mbr: MbrRule
    memory: TranslationMemory

    @classmethod
    def load(cls, folder: str | Path, plugins: Iterable[str] = ()) -> Self:
        """Open a folder such as `results/main/system`. Its arrays are mapped, not read.

        A system holds no code. If it was trained with some of a user's, name that in `plugins` to allow it.
        """
        for name in plugins:
            Plugin.named(name)
        return load_model(cls, folder)

    def save(self, folder: str | Path) -> None:
        save_model(self, folder)

    @cached_property
    def decoder(self) -> Decoder:
        return self.models.decoder(self.weights, self.search)

    def read_glossary(self, path: str | Path) -> Glossary:
        """From a table with the source and the target term on each row, read as a corpus file is."""
        from smtflow.corpus.reading import read_pairs  # Its parsers would slow every start.

        pairs = read_pairs(CorpusEntry(file=Path(path)), self.source_language, self.target_language)
        return Glossary(zip(pairs.source, pairs.target, strict=True), path, pairs.lines)

    @overload
    def translate(self, text: str, threads: int | None = None, *, glossary: Terms = None) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def translate(
        self, text: Iterable[str], threads: int | None = None, *, glossary: Terms = None
    ) -> list[str]: ...

    def translate(
        self, text: str | Iterable[str], threads: int | None = None, *, glossary: Terms = None
    ) -> str | list[str]:
        """Translate a string, keeping its line breaks, or each of several lines."""
        if isinstance(text, str):
            return "\n".join(self.translate(text.split("\n"), threads, glossary=glossary))
        return [
            join_sentences(choice.text for choice in line) for line in self._choose(text, glossary, threads)
        ]

    @overload
    def inspect(  # type: ignore[overload-overlap]
        self, text: str, threads: int | None = None, *, glossary: Terms = None, alternatives: int = ...
    ) -> Translation: ...

    @overload
    def inspect(
        self,
        text: Iterable[str],
        threads: int | None = None,
        *,
        glossary: Terms = None,
        alternatives: int = ...,
    ) -> list[Translation]: ...

    def inspect(
        self,
        text: str | Iterable[str],
        threads: int | None = None,
        *,
        glossary: Terms = None,
        alternatives: int = ALTERNATIVES,
    ) -> Translation | list[Translation]:
        """Translate a line, or each of several, with alternatives, word links, phrases and unknown words."""
        lines = [text] if isinstance(text, str) else list(text)
        chosen = zip(lines, self._choose(lines, glossary, threads), strict=True)
        found = [describe(line, choices, self.models.table.links, alternatives) for line, choices in chosen]
        return found[0] if isinstance(text, str) else found

    def _choose(self, lines: Iterable[str], terms: Terms, threads: int | None) -> Iterator[list[Choice]]:
        """For each line, a choice for each of its sentences."""
        glossary = Glossary(terms) if isinstance(terms, Mapping) else terms
        paragraphs = Paragraphs.split(lines, self.source_language, glossary.unbroken if glossary else ())
        batches = (
            paragraphs.sentences[start:end] for start, end in chunks(paragraphs.offsets[-1], BATCH_SENTENCES)
        )
        choices = (choice for batch in batches for choice in self._choose_batch(batch, glossary, threads))
        return (list(islice(choices, len(line))) for line in paragraphs.lines())

    def _choose_batch(
        self, sentences: list[str], glossary: Glossary | None, threads: int | None
    ) -> Iterator[Choice]:
        sources = self.preprocessor.prepare_source(sentences)
        lists = self.decoder.decode(sources, threads, list(glossary.find(sentences)) if glossary else ())
        settings, links = self.reranker.settings, self.models.table.links
        lists = add_features(lists, sources, self.rerank_models, settings, threads, table_links=links)
        lists = self.reranker.apply(lists)
        rendered = render(self.preprocessor, sentences, lists)
        rows = self.mbr.choose(lists, rendered, threads).rows.tolist()
        for tokens, bounds, row in zip(sources.lines(), pairwise(lists.offsets.tolist()), rows, strict=True):
            yield Choice(tokens, lists, rendered, range(*bounds), row)
