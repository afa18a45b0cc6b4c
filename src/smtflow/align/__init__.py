"""Word alignment and symmetrization."""
