"""Linking of facts: their terms and values become concepts, and their sentences are merged."""
