"""Lists whose right candidates are marked by a feature, as a treebank's parses are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.nbest import NBest
from smtflow.metrics.references import References, check_references, check_rendered

_PSEUDO_COUNT = 0.5


class GoldRate:
    """The share of lists whose choice is gold. A row of statistics is: whether gold, and 1."""

    def score(self, sums: np.ndarray) -> np.ndarray:
        return 100 * sums[..., 0] / sums[..., 1]

    def smooth_log_score(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        right, lists = sums + _PSEUDO_COUNT
        return np.log(right / lists), np.array([1 / right, -1 / lists])

    def sentence_scores(self, statistics: np.ndarray) -> np.ndarray:
        return statistics[..., 0].astype(np.float64)

    def statistics(
        self, rendered: Sequence[str], offsets: np.ndarray, references: References, threads: int | None = None
    ) -> np.ndarray:
        """As a `Metric`, a candidate is gold if it has the words of a reference."""
        return gold_statistics(equal_to_a_reference(rendered, offsets, references))


def gold_statistics(is_gold: np.ndarray) -> np.ndarray:
    return np.column_stack((is_gold, np.ones(len(is_gold)))).astype(np.int32)


def equal_to_a_reference(rendered: Sequence[str], offsets: np.ndarray, references: References) -> np.ndarray:
    check_references(references, len(offsets) - 1)
    check_rendered(rendered, offsets)
    wanted = [[line.split() for line in lines] for lines in zip(*references, strict=True)]
    sentences = np.repeat(np.arange(len(wanted)), np.diff(offsets)).tolist()
    return np.array([line.split() in wanted[s] for line, s in zip(rendered, sentences, strict=True)], bool)


def take_marks(nbest: NBest, name: str) -> tuple[NBest, np.ndarray]:
    """The lists without the feature `name`, and whether it is 1 for each candidate."""
    if nbest.layout.get(name) != 1:
        raise InputError(f"no feature `{name}` of one value marks the gold. Put `{name}= 1` on gold lines.")
    column = sum(list(nbest.layout.values())[: list(nbest.layout).index(name)])
    marks = nbest.features[:, column]
    if not np.isin(marks, (0, 1)).all() or not marks.any():
        raise InputError(
            f"`{name}` must be 1 for gold candidates, and 0 or absent for the others. Correct it."
        )
    layout = {other: width for other, width in nbest.layout.items() if other != name}
    return replace(nbest, layout=layout, features=np.delete(nbest.features, column, axis=1)), marks == 1
