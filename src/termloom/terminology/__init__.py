"""Linking of the parsed definitions of many documents into one RDF terminology.

`drafts.prepare` converts one document to claims (package `claims`). `linking.link` groups names into
concepts (`identity`), applies decisions (`review`), resolves parents (`hierarchy`), merges statements
(`statements`) and writes N-Triples (`serialization`).
"""
