"""Choosing among candidates: reranking and minimum Bayes risk."""
