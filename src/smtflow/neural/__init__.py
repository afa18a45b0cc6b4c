"""Small neural joint models of a translation given its source, trained on a CPU with NumPy."""
