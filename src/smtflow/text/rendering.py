"""Candidates as the text that a reader or a metric sees."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from smtflow.core.nbest import COMPOSED, COPIED, GIVEN, GUESSED, NBest
from smtflow.text.preprocessor import Preprocessor
from smtflow.text.tokenizer import detokenize

_ORIGINS = {COPIED: "unknown", GIVEN: "given", GUESSED: "guessed", COMPOSED: "factors"}


@dataclass(frozen=True)
class Phrase:
    source: str
    target: str
    source_span: tuple[int, int]
    target_span: tuple[int, int]
    origin: str
    """`table`; `unknown` for a word that was copied; `given` for a copied number or tag, or a term;
    `guessed` for an unknown word that was translated from its parts; `factors` for a factored path."""


def render(preprocessor: Preprocessor, raw_sources: Sequence[str], nbest: NBest) -> list[str]:
    """Every candidate, cased and detokenised."""
    sources = [raw_sources[sentence] for sentence in nbest.sentence_of_each_candidate().tolist()]
    return preprocessor.restore(nbest.candidates.lines(), sources)


def without_marks(token_lines: Sequence[str]) -> list[str]:
    """A token that stands for a space becomes one."""
    return [text or " " for text in detokenize(token_lines)]


def phrases_of(
    source_tokens: Sequence[str],
    target_tokens: Sequence[str],
    derivations: Iterable[tuple[int, list[list[int]]]],
) -> list[Phrase]:
    """The phrases of a line, given where each of its sentences starts in the source, and its derivation."""
    phrases, done = [], 0
    for offset, derivation in derivations:
        for start, end, length, entry in derivation:
            source_span, target_span = (offset + start, offset + end), (done, done + length)
            sides = source_tokens[slice(*source_span)], target_tokens[slice(*target_span)]
            source, target = without_marks([" ".join(side) for side in sides])
            phrases.append(Phrase(source, target, source_span, target_span, _ORIGINS.get(entry, "table")))
            done += length
    return phrases
