"""A trained system: raw text in, raw text out, by the same calls that an experiment's steps make."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Self, overload

from smtflow.analyse.analyser import Analyser, placed_terms
from smtflow.core.errors import InputError
from smtflow.core.model_files import load_model, save_model
from smtflow.core.nbest import Weights
from smtflow.core.parallel import chunks
from smtflow.core.plugins import Plugin
from smtflow.corpus.memory import TranslationMemory
from smtflow.decide.decision import Decision, Reranked, rows_by_rule
from smtflow.decide.mbr import MbrRule
from smtflow.decode.cascade import decode_analyses
from smtflow.decode.decoder import BATCH_SENTENCES, Decoder
from smtflow.decode.models import Models
from smtflow.factors.given import Given
from smtflow.rerank.models import RerankModels
from smtflow.rerank.reranker import Reranker
from smtflow.settings.corpus import CorpusEntry
from smtflow.settings.decode import DecodeSettings
from smtflow.text.glossary import Glossary
from smtflow.text.paragraphs import Paragraphs
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.rendering import render
from smtflow.translation import Choice, Translation, answer, describe

ALTERNATIVES = 5

Terms = Glossary | Mapping[str, str] | None


def check_threshold(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"the least confidence is {min_confidence}, but is a probability. Give 0 to 1.")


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
    decision: Decision
    memory: TranslationMemory
    analyser: Analyser = field(default_factory=Analyser)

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
        return replace(self.models.decoder(self.weights, self.search), with_sums=self.decision.rule == "sum")

    def with_annotations(self, paths: Iterable[str | Path]) -> Self:
        """The system, taking the factors and heads of sentences from CoNLL-U or `word|lemma|tag` files."""
        if not self.analyser.reads_annotation:
            raise InputError("this system was trained with no `factors.annotations.source`. Leave them out.")
        return replace(self, analyser=replace(self.analyser, given=Given.read(paths)))

    def read_glossary(self, path: str | Path) -> Glossary:
        """From a table with the source and the target term on each row, read as a corpus file is."""
        from smtflow.corpus.reading import read_pairs  # Its parsers would slow every start.

        pairs = read_pairs(CorpusEntry(file=Path(path)), self.source_language, self.target_language)
        return Glossary(zip(pairs.source, pairs.target, strict=True), path, pairs.lines)

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, text: str, threads: int | None = None, *, glossary: Terms = None, min_confidence: float = 0.0
    ) -> str: ...

    @overload
    def translate(
        self,
        text: Iterable[str],
        threads: int | None = None,
        *,
        glossary: Terms = None,
        min_confidence: float = 0.0,
    ) -> list[str]: ...

    def translate(
        self,
        text: str | Iterable[str],
        threads: int | None = None,
        *,
        glossary: Terms = None,
        min_confidence: float = 0.0,
    ) -> str | list[str]:
        """Translate a string, keeping its line breaks, or each of several lines.

        A line is left empty if the confidence in any of its sentences is below `min_confidence`.
        """
        check_threshold(min_confidence)
        lines = text.split("\n") if isinstance(text, str) else text
        answers = [answer(choices, min_confidence) for choices in self._choose(lines, glossary, threads)]
        return "\n".join(answers) if isinstance(text, str) else answers

    @overload
    def inspect(  # type: ignore[overload-overlap]
        self,
        text: str,
        threads: int | None = None,
        *,
        glossary: Terms = None,
        min_confidence: float = 0.0,
        alternatives: int = ...,
    ) -> Translation: ...

    @overload
    def inspect(
        self,
        text: Iterable[str],
        threads: int | None = None,
        *,
        glossary: Terms = None,
        min_confidence: float = 0.0,
        alternatives: int = ...,
    ) -> list[Translation]: ...

    def inspect(
        self,
        text: str | Iterable[str],
        threads: int | None = None,
        *,
        glossary: Terms = None,
        min_confidence: float = 0.0,
        alternatives: int = ALTERNATIVES,
    ) -> Translation | list[Translation]:
        """Translate a line, or each of several, with its confidence, alternatives, links and phrases."""
        check_threshold(min_confidence)
        lines = [text] if isinstance(text, str) else list(text)
        chosen = zip(lines, self._choose(lines, glossary, threads), strict=True)
        found = [
            describe(line, choices, self.models.table.links, alternatives, min_confidence)
            for line, choices in chosen
        ]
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
        terms = list(glossary.find(sentences)) if glossary else []
        analyses = self.analyser.analyse(self.preprocessor, sentences, terms, threads)
        lists = decode_analyses(self.decoder, analyses, threads, placed_terms(analyses, terms))
        links = self.models.table.links
        lists = self.reranker.add_features(lists, analyses, self.rerank_models, threads, table_links=links)
        lists = self.reranker.apply(lists)
        sources, rendered = analyses.words, render(self.preprocessor, sentences, lists)
        rows = rows_by_rule(self.decision.rule, Reranked(sources, lists, rendered), self.mbr, threads)
        confidences = self.decision.confidence.estimate(sources, lists, rows).tolist()
        for sentence, (row, confidence) in enumerate(zip(rows.tolist(), confidences, strict=True)):
            yield Choice(analyses, lists, rendered, sentence, row, confidence)
