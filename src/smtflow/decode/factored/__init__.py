"""Factored translation: tables over factors, and the options and features that they make."""
