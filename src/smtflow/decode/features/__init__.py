"""The decoder's features. The search imports them all from here, so an edit to one compiles it afresh."""

from smtflow.decode.features import (
    base,
    distortion,
    hierarchical,
    language_model,
    operation_sequence,
    phrase,
    reordering,
)

__all__ = [
    "base",
    "distortion",
    "hierarchical",
    "language_model",
    "operation_sequence",
    "phrase",
    "reordering",
]
