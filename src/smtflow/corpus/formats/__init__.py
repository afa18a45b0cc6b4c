"""Readers of files that hold both languages."""
