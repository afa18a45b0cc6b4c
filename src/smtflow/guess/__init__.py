"""Translations for words that the phrase table does not know."""
