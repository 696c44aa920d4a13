"""Extraction of definitions and glossaries from documents."""
