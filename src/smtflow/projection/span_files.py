"""Spans in JSON Lines. Offsets count the characters of a record's `text`, or the entries of its `tokens`."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.projection.project import Span
from smtflow.text.marks import UNSPACED

_SPAN_KEYS = ("spans", "entities", "labels", "label")
# They describe the source, and would be wrong beside the target.
_STALE_KEYS = ("text", "tokens", "token_start", "token_end")
_BETWEEN_SPACES = re.compile(r"[^\s\ufeff]+")
_RAW_WORD = regex.compile(rf"(?V1){UNSPACED}\p{{M}}*|[\w--{UNSPACED}]+|[^\s\x1c-\x1f\ufeff]\p{{M}}*")


def word_bounds(text: str, is_raw: bool) -> list[tuple[int, int]]:
    """Raw text is also cut at punctuation, and between the characters of scripts that have no spaces."""
    return [match.span() for match in (_RAW_WORD if is_raw else _BETWEEN_SPACES).finditer(text)]


@dataclass(frozen=True)
class SpanRecord:
    fields: dict[str, Any]
    key: str
    """Of its spans."""
    words: list[str]
    spans: list[Span]
    """Over `words`. Each one's label is the span as the file has it."""
    widened: int
    """How many spans start or end inside a word."""

    def translated(self, target: str, spans: Iterable[Span], is_raw: bool) -> str:
        """The same record for the target sentence, as a line."""
        bounds, by_character = word_bounds(target, is_raw), "text" in self.fields
        moved: list[Any] = []
        for start, end, given in spans:
            first, last = (bounds[start][0], bounds[end - 1][1]) if by_character else (start, end)
            if isinstance(given, dict):
                kept = {key: value for key, value in given.items() if key not in _STALE_KEYS}
                moved.append(kept | {"start": first, "end": last})
            else:
                moved.append([first, last, *given[2:]])
        text = {"text": target} if by_character else {"tokens": [target[a:b] for a, b in bounds]}
        others = {key: value for key, value in self.fields.items() if key not in _STALE_KEYS}
        return json.dumps(text | others | {self.key: moved}, ensure_ascii=False)


def _words(fields: dict[str, Any], is_raw: bool) -> tuple[list[str], list[tuple[int, int]], int]:
    """The words, where each starts and ends, and the largest offset."""
    text, tokens = fields.get("text"), fields.get("tokens")
    has_tokens = isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)
    if "text" in fields and has_tokens and tokens:
        raise ValueError("offsets could count the characters of `text` or the `tokens`. Keep only one.")
    if isinstance(text, str):
        bounds = word_bounds(text, is_raw)
        return [normalise(text[start:end]) for start, end in bounds], bounds, len(text)
    if "text" in fields or not has_tokens:
        raise ValueError(
            "the record has no sentence. Give `text` as a string, or `tokens` as a list of them."
        )
    words = [normalise(token).replace(" ", "_") or "_" for token in fields["tokens"]]
    return words, [(n, n + 1) for n in range(len(words))], len(words)


def _offsets(given: Any, size: int) -> tuple[int, int]:
    match given:
        case {"start": int(start), "end": int(end)} | [int(start), int(end), *_]:
            if 0 <= start < end <= size:
                return start, end
            raise ValueError(
                f"the span from {start} to {end} is empty or outside the sentence, which ends at {size}. "
                "Count from 0, and end after the span's last place."
            )
    raise ValueError('a span has no offsets. Write {"start": 0, "end": 4, "label": "PER"} or [0, 4, "PER"].')


def _record(fields: Any, is_raw: bool) -> SpanRecord:
    if not isinstance(fields, dict):
        raise ValueError('this is not a record. Write {"text": ..., "spans": [...]} on each line.')
    words, bounds, size = _words(fields, is_raw)
    key = next((key for key in _SPAN_KEYS if isinstance(fields.get(key), list)), "spans")
    if not isinstance(given_spans := fields.get(key) or [], list):
        raise ValueError("`spans` is not a list. Put the spans in square brackets.")
    starts, ends = [start for start, _ in bounds], [end for _, end in bounds]
    spans, widened = [], 0
    for given in given_spans:
        start, end = _offsets(given, size)
        first, last = bisect_right(ends, start), bisect_left(starts, end)
        if first >= last:
            raise ValueError(f"the span from {start} to {end} holds only spaces. Check its offsets.")
        widened += starts[first] < start or end < ends[last - 1]
        spans.append(Span(first, last, given))
    return SpanRecord(fields, key, words, spans, widened)


def read_span_records(path: Path, is_raw: bool = False) -> list[SpanRecord]:
    records = []
    for number, line in enumerate(iter_raw_lines(path), 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line)
            json.dumps(fields, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            problem = "this is not valid JSON text. Write one whole record on each line."
            raise InputError(problem, path, number) from None
        try:
            records.append(_record(fields, is_raw))
        except ValueError as error:
            raise InputError(str(error), path, number) from None
    if records and not any(record.key in record.fields for record in records):
        raise InputError(f"no record has spans. List them under one of: {', '.join(_SPAN_KEYS)}.", path)
    return records
