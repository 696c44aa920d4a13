"""The namespaces of the graph that docs/vocabulary.md describes."""

from termloom.core.rdf_terms import VOCABULARIES

BASE = "https://termloom.example/id/"
"""Where a terminology's own IRIs start, unless its owner sets another base."""

_NODE_KINDS = (
    "concept",
    "verb",
    "quality",
    "instance",
    "statement",
    "fact",
    "definition",
    "naming",
    "document",
    "sentence",
)


def prefixes(base: str = BASE) -> dict[str, str]:
    """Return the prefixes of queries and exports: the vocabularies, and each kind of node under `base`."""
    return VOCABULARIES | {kind: f"{base}{kind}/" for kind in _NODE_KINDS}
