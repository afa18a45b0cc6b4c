"""Moses's names for operations, which are the words of its operation sequence model's ARPA file."""

from collections.abc import Sequence

from smtflow.core.ragged import Ragged
from smtflow.phrases.operations import BACK, CONTINUE, FIRST_UNIT, FORWARD, GAP, IDENTICAL

_NAMES = {GAP: "_INS_GAP_", FORWARD: "_JMP_FWD_", CONTINUE: "_CONT_CEPT_", IDENTICAL: "_TRANS_SLF_"}
FIXED_NAMES = [_NAMES.get(operation, f"_JMP_BCK_{operation - BACK + 1}") for operation in range(FIRST_UNIT)]
"""Of the operations that are not units."""
_BETWEEN_WORDS = "^_^"


def unit_names(units: Ragged, source_words: Sequence[str], target_words: Sequence[str]) -> list[str]:
    """`units` are spelt as by `cut_into_units`."""
    names = []
    for codes in units.tolist():
        source = _BETWEEN_WORDS.join(source_words[code // 2] for code in codes if not code % 2)
        target = _BETWEEN_WORDS.join(target_words[code // 2] for code in codes if code % 2)
        if source and target:
            names.append(f"_TRANS_{target}_TO_{source}")
        else:
            names.append(f"_INS_{source}" if source else f"_DEL_{target}")
    return names
