"""Ranking the documents of a knowledge base for a lay query, by words, concepts and embeddings."""
