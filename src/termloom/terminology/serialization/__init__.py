"""Serialization of the terminology as named blocks of N-Triples."""
