"""Regression translation (RegMT): target n-gram counts as a linear function of source n-gram counts."""
