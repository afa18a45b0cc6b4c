"""Filling the untranslated entries of PO and XLIFF files."""
