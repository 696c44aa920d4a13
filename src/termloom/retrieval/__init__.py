"""Concept indexing and document search."""
