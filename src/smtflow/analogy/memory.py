"""The learner's model: distinct pairs of an input and an output, and their index."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from smtflow.analogy.index import CountIndex
from smtflow.analogy.pieces import MAX_SYMBOLS
from smtflow.analogy.symbols import Symbols
from smtflow.core.errors import InputError
from smtflow.core.lines import iter_raw_lines, normalise
from smtflow.core.ragged import Ragged, offsets_of
from smtflow.core.sequences import SequenceSet
from smtflow.settings.analogy import MemorySettings


@dataclass(frozen=True, eq=False)
class AnalogyMemory:
    source: Symbols
    target: Symbols
    index: CountIndex
    outputs: Ragged
    counts: np.ndarray
    """int64 [entries]: how often each pair was given."""
    known_inputs: SequenceSet
    first_entries: np.ndarray
    """int64 [known inputs + 1]: the entries of one input stand together."""
    known_outputs: SequenceSet
    longest: int
    """The most symbols in an input or output that takes part in proportions."""

    @classmethod
    def build(cls, pairs: Iterable[tuple[str, str]], settings: MemorySettings = MemorySettings()) -> Self:
        """An input may have several outputs. The order of the pairs does not matter."""
        counts = Counter((normalise(source), normalise(target)) for source, target in pairs)
        if not counts or not all(map(all, counts)):
            raise InputError("a memory needs pairs with text on both sides. Give at least one, and no other.")
        distinct = sorted(counts)
        sources, targets = zip(*distinct, strict=True)
        source, target = Symbols.of(sources, settings.source_unit), Symbols.of(targets, settings.target_unit)
        inputs, outputs = source.encode(sources), target.encode(targets)
        lengths = np.maximum(inputs.lengths, outputs.lengths)
        short = np.flatnonzero(lengths <= MAX_SYMBOLS)
        known_inputs, input_ids = SequenceSet.from_rows(inputs)
        return cls(
            source,
            target,
            CountIndex.build(inputs, short),
            outputs,
            np.array([counts[pair] for pair in distinct], np.int64),
            known_inputs,
            offsets_of(np.bincount(input_ids)),
            SequenceSet.from_rows(outputs)[0],
            int(lengths[short].max(initial=0)),
        )

    def __len__(self) -> int:
        return len(self.outputs)


def read_pairs(path: str | Path) -> list[tuple[str, str]]:
    """Lines of input<TAB>output. Further columns and blank lines are passed over."""
    pairs = []
    for number, line in enumerate(iter_raw_lines(path), 1):
        if "\r" in line:
            raise InputError(
                "a carriage return stands inside the line. End lines with LF or CRLF.", path, number
            )
        source, target, *_ = map(normalise, [*line.split("\t"), ""])
        if source and target:
            pairs.append((source, target))
        elif normalise(line):
            raise InputError("this is not a pair. Write an input, a tab and an output.", path, number)
    if not pairs:
        raise InputError("there are no pairs here. Write an input, a tab and an output on each line.", path)
    return pairs
