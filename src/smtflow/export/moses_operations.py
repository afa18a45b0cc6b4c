"""Our operation sequence model in the terms of Moses's `OpSequenceModel`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smtflow.core.escaping import escape
from smtflow.core.ragged import offsets_of
from smtflow.lm.arpa import LOG_TEN, write_arpa
from smtflow.phrases.operation_names import FIXED_NAMES, unit_names
from smtflow.phrases.operations import OperationModel
from smtflow.phrases.table import PhraseTable


def write_operations(model: OperationModel, path: Path, threads: int | None = None) -> None:
    # Moses builds a name from the words as the phrase table spells them.
    sides = (list(map(escape, vocab.words)) for vocab in (model.source_vocab, model.target_vocab))
    operations = [*FIXED_NAMES, *unit_names(model.units.rows, *sides)]
    names, seen = [""] * len(model.ngrams.vocab), Counter[str]()
    for word, name in zip(model.word_ids.tolist(), operations, strict=True):
        if word != model.ngrams.unknown_word:
            # Words that hold `_TO_` or the like can give two units one name, which a file may list only once.
            names[word] = name + "|" * seen[name]
            seen[name] += 1
    write_arpa(model.ngrams, path, threads, names=names)


def operation_weights(weights: Sequence[float]) -> list[float]:
    """Moses's logarithm is to base 10. Its gap width and open gaps are not weighed by us."""
    log_probability, gaps, dropped, _ = weights
    return [log_probability * LOG_TEN, 0.0, gaps, 0.0, dropped]


def inserted_words(table: PhraseTable) -> np.ndarray:
    """Each entry's target words without a link. Moses has no such value, so it goes into the phrase table."""
    is_alone = np.ones(len(table.targets.values), np.bool_)
    is_alone[np.repeat(table.targets.offsets[:-1], table.links.lengths) + table.links.values[:, 1]] = False
    return np.diff(offsets_of(is_alone)[table.targets.offsets]).astype(np.float32)
