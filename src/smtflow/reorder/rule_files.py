"""The text form of rules, a rule a line, as docs/reordering.md describes it."""

import re
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.reorder.patterns import SIDES, Condition, HeadRule, Pattern, SequenceRule

_NAMES = ("word", "lemma", "stem", "suffix", "class", "tag", "features", "relation", "side")
_QUOTED = r'"(?:[^"]|"")+"'
_VALUE = rf'(?:{_QUOTED}|[^\s"|\[\]]+)'
_ITEM = re.compile(r'#.*|\[(?:"[^"]*"|[^"\[\]])*\][?*+]?|->|[\w.]+|\S')
_CONDITION = re.compile(rf"(\w+) ?(!?=) ?({_VALUE}(?: ?\| ?{_VALUE})*)(?: |$)")
_HEAD, _OTHERS, _ARROW = "HEAD", "...", "->"


def _condition(name: str, sign: str, listed: str) -> Condition:
    if name not in _NAMES:
        raise InputError(f"a token has no {name[:40]!r}. Test one of {', '.join(_NAMES)}.")
    values, prefixes, suffixes = [], [], []
    for value in re.findall(_VALUE, listed):
        if name == "side" and value.strip('"') not in SIDES:
            raise InputError(f"{value[:40]!r} is not a side. Write left or right.")
        if value[0] == '"':
            values.append(value[1:-1].replace('""', '"'))
        elif value[0] in "'“‘„" or (len(value) > 1 and "," in value):
            raise InputError(
                f'{value[:40]} is unclear. Put | between values, and "" round one with punctuation.'
            )
        elif "*" not in value:
            values.append(value)
        elif len(value) > 1 and "*" not in value[:-1]:
            prefixes.append(value[:-1])
        elif len(value) > 1 and "*" not in value[1:]:
            suffixes.append(value[1:])
        else:
            raise InputError(
                f'{value[:40]!r} is unclear. Put one * before or after some letters, or write "*".'
            )
    return Condition(name, tuple(values), tuple(prefixes), tuple(suffixes), sign == "!=")


def _pattern(item: str, may_repeat: bool) -> Pattern:
    if len(item) < 2 or item[0] != "[":
        raise InputError(
            f"expected a pattern but found {item[:40]!r}. Write one as [tag=NOUN], with both brackets."
        )
    inside, _, mark = item[1:].rpartition("]")
    if mark and not may_repeat:
        raise InputError(
            f"a head rule's pattern takes all the dependents that it matches. Leave out the {mark}."
        )
    conditions, rest = [], inside.strip()
    while rest:
        if not (found := _CONDITION.match(rest)):
            raise InputError(f"{rest[:40]!r} is not a condition. Write one as tag=NOUN|PRON or word!=the.")
        conditions.append(_condition(*found.groups()))
        rest = rest[found.end() :]
    return Pattern(tuple(conditions), mark in ("?", "*"), mark in ("+", "*"))


def _sequence_rule(before: list[str], after: list[str]) -> SequenceRule:
    patterns = tuple(_pattern(item, may_repeat=True) for item in before)
    if len(patterns) < 2:
        raise InputError("a sequence rule has nothing to reorder. Give two patterns or more before ->.")
    if sorted(after) != sorted(str(number + 1) for number in range(len(patterns))):
        raise InputError(f"after ->, give each number from 1 to {len(patterns)} once, with spaces between.")
    return SequenceRule(patterns, tuple(int(number) - 1 for number in after))


def _head_rule(before: list[str], after: list[str]) -> HeadRule:
    heads = [_pattern(item, may_repeat=False) for item in before]
    if len(heads) != 1:
        raise InputError("a head rule has one pattern before ->. Write it as head [tag=VERB] -> ... HEAD.")
    if after.count(_HEAD) != 1:
        raise InputError(f"after ->, write {_HEAD} once, where the head goes among its dependents.")
    placed = list(enumerate(after, -after.index(_HEAD)))
    others = [place for place, item in placed if item == _OTHERS] or [-len(after), len(after)]
    if len(others) > 2 or (len(others) == 2 and others[0] * others[1] > 0):
        raise InputError(f"there are too many {_OTHERS}. Write at most one on each side of {_HEAD}.")
    named = {
        place: _pattern(item, may_repeat=False) for place, item in placed if item not in (_HEAD, _OTHERS)
    }
    return HeadRule(heads[0], tuple(named.values()), tuple(named), (others[0], others[-1]))


def _rule(kind: str, *items: str) -> HeadRule | SequenceRule:
    if kind not in ("head", "sequence"):
        raise InputError(f"a rule cannot start with {kind[:40]!r}. Start it with head or sequence.")
    if items.count(_ARROW) != 1:
        raise InputError("a rule needs one ->. Write it on one line, with the new order after the arrow.")
    arrow = items.index(_ARROW)
    return (_head_rule if kind == "head" else _sequence_rule)(list(items[:arrow]), list(items[arrow + 1 :]))


def parse_rules(path: str | Path) -> list[HeadRule | SequenceRule]:
    rules = []
    for number, line in enumerate(iter_raw_lines(path), 1):
        if "\r" in line:
            raise InputError("a lone carriage return ends a line. Save it with line feeds.", path, number)
        if items := [item for item in _ITEM.findall(normalise(line)) if item[0] != "#"]:
            try:
                rules.append(_rule(*items))
            except InputError as error:
                raise InputError(str(error), path, number) from None
    if not rules:
        raise InputError("there are no rules. Write one as sequence [tag=ADJ] [tag=NOUN] -> 2 1.", path)
    return rules
