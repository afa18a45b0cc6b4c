"""Transliteration: from one spelling to another, or between spellings and sounds."""
