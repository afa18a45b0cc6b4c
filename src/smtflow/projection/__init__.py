"""Carry tags and spans from a text to its translation, along word links."""
