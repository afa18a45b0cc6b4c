"""A translation for each message of a catalog: the memory's if it fits, and otherwise the machine's."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from smtflow.catalogs.layout import blocks, laid_out
from smtflow.core.errors import InputError
from smtflow.core.lines import normalise
from smtflow.corpus.formats.languages import match_codes
from smtflow.system import System
from smtflow.text.glossary import Glossary

_DAMAGED = "no translation kept the placeholders and codes"
_UNSURE = "the confidence is too low"


class Message(NamedTuple):
    text: str
    """With its white space."""
    fits: Callable[[str], bool]
    """Whether a translation may stand in the file."""
    fragile: re.Pattern
    """What `fits` needs to find again."""


class Suggestion(NamedTuple):
    text: str
    is_from_memory: bool


@dataclass
class FillCounts:
    """Of the entries that were untranslated."""

    from_memory: int = 0
    by_machine: int = 0
    left: Counter[str] = field(default_factory=Counter)
    """By reason."""

    def take(self, suggestions: Iterator[Suggestion | str], parts: int) -> list[Suggestion]:
        """The suggestions for the parts of one entry. If any is missing, the entry is left and gets none."""
        found = list(islice(suggestions, parts))
        if reasons := [each for each in found if isinstance(each, str)]:
            self.left[reasons[0]] += 1
            return []
        return [each for each in found if isinstance(each, Suggestion)]

    def add(self, *, is_from_memory: bool) -> None:
        self.from_memory += is_from_memory
        self.by_machine += not is_from_memory


def _masked(message: Message) -> tuple[str, dict[str, str]]:
    """The text with a tag for each fragile part, since tags come through whole and in order."""
    hidden: dict[str, str] = {}
    free = (tag for number in count(1) if (tag := f"<x{number}/>") not in message.text)

    def hide(match: re.Match) -> str:
        hidden[tag := next(free)] = match[0]
        return tag

    return message.fragile.sub(hide, message.text), hidden


def _unmasked(text: str, hidden: dict[str, str]) -> str:
    return re.sub(r"<x\d+/>", lambda tag: hidden.get(tag[0], tag[0]), text)


@dataclass(frozen=True)
class Translator:
    system: System
    glossary: Glossary | None = None
    threads: int | None = None
    min_confidence: float = 0.0

    def check_languages(self, source: str | None, target: str | None, path: Path) -> None:
        """A language that the file does not declare is taken to be the system's."""
        own_source, own_target = self.system.source_language, self.system.target_language
        sources, targets = match_codes([source or own_source, target or own_target], (own_source, own_target))
        if not (0 in sources and 1 in targets):
            wanted = " ".join(f"{way} {code}" for way, code in (("from", source), ("into", target)) if code)
            raise InputError(
                f"the file is to be translated {wanted}, but the system translates from {own_source} into "
                f"{own_target}. Use a system for its languages, or correct them in the file.",
                path,
            )

    def suggest(self, messages: Sequence[Message]) -> list[Suggestion | str]:
        """Where there is no suggestion, the reason."""
        found: list[Suggestion | str] = [_DAMAGED] * len(messages)
        for attempt in (self._remembered, self._translated, self._translated_masked):
            is_from_memory = attempt == self._remembered
            if rows := [row for row, suggestion in enumerate(found) if suggestion == _DAMAGED]:
                for row, text in zip(rows, attempt([messages[row] for row in rows]), strict=True):
                    if text is None and not is_from_memory:
                        found[row] = _UNSURE
                    elif text and text.strip() and messages[row].fits(text):
                        found[row] = Suggestion(text, is_from_memory)
        return found

    def _remembered(self, messages: list[Message]) -> list[str | None]:
        texts = [message.text for message in messages]
        return [
            laid_out(match, text)
            if match and (self.glossary is None or self.glossary.is_respected(text, match))
            else None
            for text, match in zip(texts, self.system.memory.look_up(texts), strict=True)
        ]

    def _machine(self, texts: Sequence[str]) -> list[str | None]:
        """None where the system abstains from any block."""
        parts = [blocks(text) for text in texts]
        lines = list(dict.fromkeys(normalise(block) for part in parts for block in part))
        answers = self.system.translate(
            lines, self.threads, glossary=self.glossary, min_confidence=self.min_confidence
        )
        done = dict(zip(lines, answers, strict=True))
        unsure = {line for line, answer in done.items() if self.min_confidence and line and not answer}
        return [
            "".join(laid_out(done[normalise(block)], block) for block in part)
            if unsure.isdisjoint(map(normalise, part))
            else None
            for part in parts
        ]

    def _translated(self, messages: list[Message]) -> list[str | None]:
        return self._machine([message.text for message in messages])

    def _translated_masked(self, messages: list[Message]) -> list[str | None]:
        """For directives that the tokeniser does not know. Masks cost context, so this comes last."""
        texts, hidden = zip(*map(_masked, messages), strict=True)
        return [text and _unmasked(text, own) for text, own in zip(self._machine(texts), hidden, strict=True)]
