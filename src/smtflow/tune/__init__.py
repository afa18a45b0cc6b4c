"""Fitting the weights of a log-linear model."""
