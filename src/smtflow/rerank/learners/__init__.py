"""Ways to fit a reranker to lists and their candidates' metric statistics."""
