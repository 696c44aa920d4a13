"""Rendering of statements as English text."""
