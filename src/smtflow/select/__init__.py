"""Choosing the training pairs that matter for a text, by feature decay."""
