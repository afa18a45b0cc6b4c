"""Frozen settings, a module for each stage. Every default is written here, and nothing imports Numba."""
