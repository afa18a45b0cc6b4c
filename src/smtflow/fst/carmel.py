"""Carmel's text format.

    final
    (tail (head "input" "output" weight) (head "symbol" weight) ...)

The first tail is the start. `*e*` is the empty symbol. One symbol stands for both sides, and no weight is 1.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise, write_lines
from smtflow.fst.machine import EPSILON, Arc, Machine

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[()"]|[^\s()"]+')
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_WEIGHT = re.compile(rf"(e\^|10\^)?({_NUMBER})(ln|log)?(?:!\d*)?")
_LOG_BASES = {"e^": 1.0, "ln": 1.0, "10^": math.log(10), "log": math.log(10)}
_MAX_DEPTH = 3
_MAX_LOG_WEIGHT = 1e30
_SHAPE = 'Write an arc as (tail (head "input" "output" weight)).'


def _expressions(path: str | Path) -> Iterator[tuple[int, str | list]]:
    """Each outermost name or list, with the line where it starts."""
    stack: list[list] = []
    first = 0
    for number, line in enumerate(iter_raw_lines(path), 1):
        for token in () if line.lstrip().startswith("%") else _TOKEN.findall(line):
            first = first if stack else number
            if token == '"' or (token == ")" and not stack) or (token == "(" and len(stack) == _MAX_DEPTH):
                raise InputError(f"a bracket or a quote is not matched. {_SHAPE}", path, first)
            if token == "(":
                stack.append([])
                continue
            item = stack.pop() if token == ")" else token
            if stack:
                stack[-1].append(item)
            else:
                yield first, item
    if stack:
        raise InputError(f"a bracket is not closed. {_SHAPE}", path, first)


def _log_weight(token: str) -> float | None:
    if not (match := _WEIGHT.fullmatch(token)):
        return None
    value, base = float(match[2]), match[1] or match[3]
    if abs(value) > _MAX_LOG_WEIGHT or (value < 0 and not base):
        raise ValueError(f"the weight {token} is out of range")
    return value * _LOG_BASES[base] if base else math.log(value) if value else -math.inf


def _symbol(token: str) -> str:
    if token.startswith('"'):
        return normalise(re.sub(r"\\(.)", r"\1", token[1:-1]))
    return EPSILON if token.lower() == "*e*" else normalise(token)


def _label(fields: list) -> tuple[str, str, float]:
    if not all(isinstance(field, str) for field in fields):
        raise ValueError("a bracket is out of place")
    log_weight = _log_weight(fields[-1]) if fields else None
    symbols = fields if log_weight is None else fields[:-1]
    # An unquoted `0,5` is a mistyped weight far more often than it is a symbol.
    if len(symbols) > 2 or (symbols and log_weight is None and re.match(r"[-+.]?\d", symbols[-1])):
        raise ValueError(f"{fields[-1]} is not a weight")
    sides = [_symbol(symbol) for symbol in symbols] or [EPSILON]
    return sides[0], sides[-1], log_weight or 0.0


def _named(item: str | list) -> tuple[str, list[list]]:
    """A list's first name, and the lists that follow it; bare fields count as one list."""
    if isinstance(item, str) or not item or not isinstance(item[0], str):
        raise ValueError("a state's name or a bracket is missing")
    name, *rest = item
    return name, rest if all(isinstance(each, list) for each in rest) else [rest]


def read_carmel(path: str | Path) -> Machine:
    """Arcs of weight 0 are dropped, as are the marks that lock or tie weights in Carmel's training."""
    expressions = _expressions(path)
    line, final = next(expressions, (1, []))
    if not isinstance(final, str):
        raise InputError("the final state is missing. Write its name on the first line.", path, line)
    states: dict[str, int] = {}
    arcs = []
    for line, expression in expressions:
        try:
            name, branches = _named(expression)
            tail = states.setdefault(name, len(states))
            for name, labels in map(_named, branches):
                head = states.setdefault(name, len(states))
                arcs += [Arc(tail, head, *_label(label)) for label in labels or [[]]]
        except ValueError as error:
            raise InputError(f"{error}. {_SHAPE}", path, line) from None
    if final not in states:
        raise InputError(f"no arc has the final state {final}. Check the name on the first line.", path)
    return Machine(tuple(arc for arc in arcs if arc.log_weight > -math.inf), states[final])


def _quoted(symbol: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", symbol) + '"' if symbol else "*e*"


def _arc_line(arc: Arc) -> str:
    weight = f"{math.exp(arc.log_weight):.9g}" if abs(arc.log_weight) < 60 else f"e^{arc.log_weight:.9g}"
    return f"(S{arc.tail} (S{arc.head} {_quoted(arc.input)} {_quoted(arc.output)} {weight}))"


def write_carmel(machine: Machine, path: str | Path) -> None:
    arcs = sorted(machine.arcs, key=lambda arc: arc.tail)
    # The start must be named first, even if no arc leaves it.
    start = [] if arcs and arcs[0].tail == 0 else ["(S0)"]
    write_lines(path, [f"S{machine.final}", *start, *map(_arc_line, arcs)])
