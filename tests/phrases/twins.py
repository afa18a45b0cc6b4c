"""Random aligned pairs and slow twins of their operations, for the tests of phrases and of decoding."""

import random
from itertools import product

import numpy as np

from smtflow.core.links import Links
from smtflow.core.text import Bitext
from smtflow.phrases.operations import (
    BACK,
    CONTINUE,
    FORWARD,
    GAP,
)


def random_pairs(seed, count, longest):
    draw, pairs = random.Random(seed), []
    for _ in range(count):
        source, target = (draw.choices(words, k=draw.randint(0, longest)) for words in ("abcd", "wxyz"))
        cells = list(product(range(len(source)), range(len(target))))
        pairs.append((source, target, draw.choices(cells, k=len(source)) if cells else []))
    return pairs


def as_objects(pairs):
    sides = ([" ".join(pair[side]) for pair in pairs] for side in range(2))
    return Bitext.from_lines(*sides), Links.from_pairs([pair[2] for pair in pairs])


def slow_steps(source, target, links):
    """(source position or None, unit or None), with a unit as (source words, target words)."""
    linked = {f for f, _ in links}

    def unlinked_from(position):
        while position < len(source) and position not in linked:
            yield position, ((source[position],), ())
            position += 1

    steps, done = list(unlinked_from(0)), set()
    for first in (e for e in range(len(target)) if e not in done):
        sources, targets = set(), {first}
        for f, e in list(links) * len(links):
            if f in sources or e in targets:
                sources, targets = sources | {f}, targets | {e}
        done |= targets
        unit = tuple(source[f] for f in sorted(sources)), tuple(target[e] for e in sorted(targets))
        steps += [] if sources else [(None, unit)]
        for f in sorted(sources):
            steps += [(f, unit if f == min(sources) else None), *unlinked_from(f + 1)]
    return steps


def slow_operations(steps):
    """With a list of the open gaps' starts, as the method has it."""
    operations, covered, gaps, at = [], set(), [], 0
    for to, unit in steps:
        frontier = max(covered, default=-1) + 1
        if to is not None and to != at:
            operations += [GAP] * (at in gaps)
            if at < to and at < frontier:
                at = frontier
                operations.append(FORWARD)
            if to < at:
                at = max(gap for gap in gaps if gap <= to)
                operations.append(BACK + min(sum(gap > at for gap in gaps), 31))
            operations += [GAP] * (at < to)
        operations.append(unit or CONTINUE)
        if to is not None:
            covered, at = covered | {to}, to + 1
            gaps = [p for p in range(max(covered)) if p not in covered and (p == 0 or p - 1 in covered)]
    return operations


def spelt(units, source_vocab, target_vocab):
    return [
        tuple(
            tuple(vocab[code // 2] for code in row if code % 2 == side)
            for side, vocab in enumerate((source_vocab, target_vocab))
        )
        for row in units.rows.tolist()
    ]


def pairs_of(table):
    sources = np.repeat(table.source_vocab.decode(table.sources.rows), np.diff(table.entry_offsets))
    return list(zip(sources.tolist(), table.target_vocab.decode(table.targets), strict=True))
