"""Terms whose translation is fixed.

A term matches whole tokens, in any case, unless it is written in capitals: `IT` is not `it`. Where terms
overlap, the one that starts first wins, then the longest, then the one whose case is that of the text.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from smtflow.core.errors import InputError
from smtflow.core.lines import normalise
from smtflow.settings.decode import WIDEST_WINDOW
from smtflow.text.marks import JOINER
from smtflow.text.tokenizer import tokenize

Words = tuple[str, ...]


class Term(NamedTuple):
    """A match: the tokens `start:end` of a sentence must become the tokens of `target`."""

    sentence: int
    start: int
    end: int
    target: str


def _words(token_line: str) -> Words:
    return tuple(token_line.replace(JOINER, "").split())


def _folded(words: Words) -> Words:
    return tuple(word.replace("İ", "i").replace("ı", "i").casefold() for word in words)


class Glossary:
    def __init__(
        self,
        terms: Mapping[str, str] | Iterable[tuple[str, str]],
        origin: str | Path = "the glossary",
        lines: Sequence[int] | None = None,
    ) -> None:
        """`origin` and `lines` say where the terms were written, for errors."""
        pairs = [
            (normalise(s), normalise(t)) for s, t in (terms.items() if isinstance(terms, Mapping) else terms)
        ]
        sources, targets = (tokenize(pair[side] for pair in pairs).lines() for side in (0, 1))
        self._targets: dict[Words, dict[Words, str]] = {}
        for number, ((term, _), source, target) in enumerate(zip(pairs, sources, targets, strict=True)):
            words, line = _words(source), lines[number] if lines else None
            if bool(source) != bool(target):
                raise InputError(
                    f"{term or target!r} has no counterpart. Add it, or drop the term.", origin, line
                )
            if len(words) > WIDEST_WINDOW:
                raise InputError(
                    f"a term is over the limit of {WIDEST_WINDOW} tokens. Shorten it.", origin, line
                )
            if words and self._targets.setdefault(_folded(words), {}).setdefault(words, target) != target:
                raise InputError(f"{term!r} has two translations. Keep one.", origin, line)
        self._lengths = sorted({len(words) for words in self._targets}, reverse=True)
        self._first_words = {words[0] for words in self._targets}
        with_stops = [re.escape(term) for term, _ in pairs if re.search(r"[.!?。！？].", term)]
        self.unbroken = [re.compile("|".join(with_stops), re.IGNORECASE)] if with_stops else []
        """Patterns for terms such as `Dr. Who`, which splitting sentences must leave whole."""

    def _target(self, words: Words, folded: Words) -> str | None:
        spellings = self._targets.get(folded, {})
        any_case = (
            t for term, t in spellings.items() if not ("".join(term).isupper() and len("".join(term)) > 1)
        )
        return spellings.get(words) or next(any_case, None)

    def find(self, raw_sentences: Sequence[str]) -> Iterator[Term]:
        for sentence, line in enumerate(tokenize(raw_sentences).lines()):
            words, start = _words(line), 0
            folded = _folded(words)
            while start < len(words):
                ends = (start + n for n in self._lengths if start + n <= len(words))
                for end in ends if folded[start] in self._first_words else ():
                    if target := self._target(words[start:end], folded[start:end]):
                        yield Term(sentence, start, end, target)
                        start = end
                        break
                else:
                    start += 1

    def is_respected(self, source: str, translation: str) -> bool:
        """Whether the translation holds, in any case, the target of every term in the source."""
        found = " ".join(("", *_folded(_words(tokenize([translation]).lines()[0])), ""))
        return all(f" {' '.join(_folded(_words(term.target)))} " in found for term in self.find([source]))
