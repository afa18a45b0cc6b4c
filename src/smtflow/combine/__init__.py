"""System combination: one translation from the outputs of several systems."""
