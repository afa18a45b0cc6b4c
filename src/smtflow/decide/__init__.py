"""Decision rules: which candidate of a list becomes the translation."""
