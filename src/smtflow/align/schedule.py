"""The rounds of EM. Planning a run reads them, so nothing here imports NumPy."""

from typing import NamedTuple

from smtflow.settings.align import AlignmentModel, AlignSettings


class Round(NamedTuple):
    """One E-step and one M-step, in both directions."""

    model: AlignmentModel
    iteration: int


def schedule(settings: AlignSettings) -> list[Round]:
    return [
        Round(model, iteration + 1)
        for model in settings.models
        for iteration in range(settings.ibm1_iterations if model == "ibm1" else settings.ibm2_iterations)
    ]
