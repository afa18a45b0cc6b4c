"""References: one or more translations of a whole text, as `references[translation][sentence]`."""

from collections.abc import Callable, Sequence

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.parallel import chunks, map_threads

References = Sequence[Sequence[str]]

_LISTS_PER_CHUNK = 16


def check_references(references: References, sentences: int) -> None:
    """Refuse any other shape, which sacrebleu would score without a word."""
    if len(references) == 0 or any(isinstance(reference, str) for reference in references):
        raise InputError("references must be a list of lists of sentences. For one reference, pass [lines].")
    for number, reference in enumerate(references, 1):
        if len(reference) != sentences:
            raise InputError(
                f"reference {number} has {len(reference)} sentences but {sentences} were translated. "
                "Give each reference one line for each sentence."
            )
    if sentences == 0:
        raise InputError("there are no sentences to score. Give at least one, with its reference.")


def check_rendered(rendered: Sequence[str], offsets: np.ndarray) -> None:
    if len(rendered) != offsets[-1]:
        raise InputError(f"there are {offsets[-1]} candidates but {len(rendered)} texts. Give one for each.")


def measure_lists(
    measure: Callable[[list[str], np.ndarray, int], np.ndarray],
    rendered: Sequence[str],
    offsets: np.ndarray,
    references: References,
    threads: int | None,
) -> np.ndarray:
    """Join `measure(lines, list sizes, number of references)` over chunks of lists.

    In `lines`, each sentence has its references and then its candidates.
    """
    check_references(references, len(offsets) - 1)
    check_rendered(rendered, offsets)

    def measure_chunk(chunk: tuple[int, int]) -> np.ndarray:
        lines: list[str] = []
        for sentence in range(*chunk):
            lines += [reference[sentence] for reference in references]
            lines += rendered[offsets[sentence] : offsets[sentence + 1]]
        return measure(lines, np.diff(offsets[chunk[0] : chunk[1] + 1]), len(references))

    return np.concatenate(
        list(map_threads(measure_chunk, chunks(len(offsets) - 1, _LISTS_PER_CHUNK), threads))
    )
