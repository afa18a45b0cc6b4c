"""Features of whole candidates, which a decoder cannot have (Och et al. 2004)."""
