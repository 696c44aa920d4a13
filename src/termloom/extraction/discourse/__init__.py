"""Discourse analysis: the context of each sentence in its document, and whether the author asserts it."""
