"""The decoder's features. The search imports them all from here, so an edit to one compiles it afresh."""

from smtflow.decode.features import base, distortion, language_model, phrase, reordering

__all__ = ["base", "distortion", "language_model", "phrase", "reordering"]
