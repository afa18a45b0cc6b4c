"""A feature from a user's own file, held to the same contract as the others."""

import numpy as np

from smtflow.core.errors import InputError
from smtflow.core.plugins import Plugin, plugin_error
from smtflow.rerank.features.evidence import Evidence

_LARGEST_VALUE = 1e15


def user_feature(plugin: Plugin, evidence: Evidence) -> np.ndarray | None:
    function, candidates = plugin.load(), len(evidence.nbest.scores)
    try:
        returned = function(evidence)
    except Exception as error:
        raise plugin_error(error, plugin.attribute) from error
    if returned is None:
        return None
    try:
        values = np.asarray(returned, np.float64)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    values = values[:, None] if values.ndim == 1 else values
    if (
        values.ndim != 2
        or len(values) != candidates
        or not (values.shape[1] and (abs(values) < _LARGEST_VALUE).all())
    ):
        raise InputError(
            f"`{plugin.attribute}` did not give values for the {candidates} candidates. "
            "Return a finite number below 1e15, or an equally long row of them, for each."
        )
    return values
