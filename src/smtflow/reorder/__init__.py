"""Pre-reordering: put the source into the word order of the target."""
