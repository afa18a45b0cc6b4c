"""Proportions between strings, and a memory-based learner on them."""
