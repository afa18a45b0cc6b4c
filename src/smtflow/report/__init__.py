"""The report of a run: score tables, and one page that compares the experiments."""
