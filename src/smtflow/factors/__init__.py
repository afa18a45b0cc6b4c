"""Factors of words: lemmas, tags, stems, suffixes and classes, given or induced."""
