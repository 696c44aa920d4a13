"""The statements of one concept: their triples, refinements and contradictions."""
