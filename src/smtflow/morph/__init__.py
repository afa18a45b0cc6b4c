"""Morphology from a word list: segmenters, and reversible segmenting of running text."""
