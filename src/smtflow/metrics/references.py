"""References: one or more translations of a whole text, as `references[translation][sentence]`."""

from collections.abc import Sequence

from smtflow.core.errors import InputError

References = Sequence[Sequence[str]]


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
