"""Pairs from JSON Lines: an object a line, flat or with its texts under `translation`."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from smtflow.core.errors import InputError
from smtflow.core.lines import normalise
from smtflow.corpus.formats.languages import Languages, label_language, match_labels
from smtflow.corpus.pairs import Row

MAX_DEPTH = 100

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]')
_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_REMEDY = 'Write one object a line, as in {"de": "Hund", "en": "dog"}.'

_log = logging.getLogger(__name__)


def _unique_keys(items: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(items)
    if len(record) < len(items):
        raise InputError("a key stands twice in one object. Keep one of them.")
    return record


# A number keeps its spelling, as in a table.
_decode = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_int=str, parse_float=str, strict=False
).decode


def _parse(line: str) -> dict[str, Any]:
    if line.count("[") + line.count("{") > MAX_DEPTH:
        depths = accumulate(_NESTING.get(token, 0) for token in _STRING_OR_BRACKET.findall(line))
        if max(depths) > MAX_DEPTH:
            raise InputError(f"it nests deeper than the limit of {MAX_DEPTH} levels. {_REMEDY}")
    try:
        record = _decode(line)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON ({error.msg}, column {error.colno}). {_REMEDY}") from None
    if not isinstance(record, dict):
        raise InputError(f"this is not an object. {_REMEDY}")
    inner = record.get("translation")
    return inner if isinstance(inner, dict) else record


@lru_cache(maxsize=1024)
def _choose(keys: tuple[str, ...], languages: Languages, columns: tuple[str, ...]) -> tuple[str, ...]:
    if columns:
        found = [[column] if column in keys else [] for column in columns]
    else:
        found = [[keys[position] for position in side] for side in match_labels(keys, languages)]
    for wanted, matches in zip(columns or languages, found, strict=True):
        if len(matches) != 1:
            raise InputError(
                f"{'several keys stand' if matches else 'no key stands'} for {wanted}; the keys are "
                f"{', '.join(keys)[:200]}. Name the source's and the target's with `columns`."
            )
    (source,), (target,) = found
    if not columns and not label_language(source, languages):
        _log.info("`%s` is read as %s, and `%s` as %s", source, languages[0], target, languages[1])
    return source, target


def _text(record: dict[str, Any], key: str) -> str:
    value = record[key]
    if not isinstance(value, str | None):
        raise InputError(f"`{key}` does not hold text. Make it a string, or name other keys with `columns`.")
    if value and not value.isprintable() and _NOT_TEXT.search(value):
        raise InputError(f"`{key}` has an escape that stands for no character of text. Remove it.")
    return normalise(value or "")


def read_json_lines(
    lines: Iterable[str], path: Path, languages: Languages, columns: tuple[str, ...]
) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip()):
            continue
        try:
            record = _parse(line)
            source, target = _choose(tuple(record), languages, columns)
            yield number, _text(record, source), _text(record, target)
        except InputError as error:
            raise InputError(str(error), path, number) from None
