"""The rounds of EM. Planning a run reads them, so nothing here imports NumPy."""

from typing import NamedTuple

from smtflow.settings.align import AlignmentModel, AlignSettings


class Round(NamedTuple):
    """One E-step and one M-step, in both directions."""

    model: AlignmentModel
    iteration: int


def schedule(settings: AlignSettings) -> list[Round]:
    """The HMM's iteration 0 counts the links of the model before it."""
    iterations = {"ibm1": range(1, settings.ibm1_iterations + 1), "hmm": range(settings.hmm_iterations + 1)}
    return [
        Round(model, iteration)
        for model in settings.models
        for iteration in iterations.get(model, range(1, settings.model2_iterations + 1))
    ]
