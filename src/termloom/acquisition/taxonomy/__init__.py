"""Taxonomy learning after Ontofier: the concepts of a whole corpus, and parents that no definition states."""
