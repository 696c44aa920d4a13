"""Semantic indexing after TeSSI (Jackson and Ceusters): finds a document's concepts and ranks them by
relevance.
"""
