"""Weighted finite-state machines: their text format, and search through a cascade of them."""
