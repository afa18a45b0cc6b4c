"""Spans as a tag for each word: BIO, IOB1, BIOES and BILOU."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smtflow.projection.project import Span

SPAN_TAG = re.compile(r"O|[BIESLU](-.+)?")


class Scheme(NamedTuple):
    last: str = "I"
    single: str = "B"


def marks_spans(tags: set[str]) -> bool:
    has_prefixes = any(tag[:2] in ("B-", "I-") for tag in tags)
    return has_prefixes or ("O" in tags and all(map(SPAN_TAG.fullmatch, tags)))


def scheme_of(tags: Iterable[str]) -> Scheme:
    letters = {tag[0] for tag in tags}
    if letters & {"E", "S"}:
        return Scheme("E", "S")
    return Scheme("L", "U") if letters & {"L", "U"} else Scheme()


def spans_of(tags: Sequence[str]) -> list[Span]:
    """An `I` that continues nothing starts a span, as in IOB1."""
    spans: list[Span] = []
    is_open = False
    for position, tag in enumerate(tags):
        if is_open and tag[0] in "IEL" and spans[-1].label == tag[2:]:
            spans[-1] = spans[-1]._replace(end=position + 1)
        elif tag != "O":
            spans.append(Span(position, position + 1, tag[2:]))
        is_open = tag[0] in "BI"
    return spans


def tags_of(spans: Iterable[Span], words: int, scheme: Scheme = Scheme()) -> list[str]:
    """The spans must not overlap."""
    tags = ["O"] * words
    for start, end, label in spans:
        letters = scheme.single if end - start == 1 else f"B{'I' * (end - start - 2)}{scheme.last}"
        tags[start:end] = [f"{letter}-{label}" if label else letter for letter in letters]
    return tags
