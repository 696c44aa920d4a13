"""Normalization of a vocabulary's relations to names in words, independent of its format."""

import re
from collections.abc import Iterable
from functools import lru_cache

ISA = "is a"
PART_OF = "part of"

# An OBO file names its relations only after its terms, and an OWL file often leaves that to an import.
_NAME_BY_CODE = {
    "BFO:0000050": PART_OF,
    "BFO:0000051": "has part",
    "RO:0001025": "located in",
    "RO:0002200": "has phenotype",
    "RO:0002452": "has symptom",
    "RO:0004026": "disease has location",
}
_PARTITIVE_PATTERN = re.compile(
    r"(?:(?:is|proper|regional|constitutional|all or|.* is physical) )?part of|broader partitive"
)
_NEGATION_PATTERN = re.compile(r"\b(?:not?|never|lacks?|excludes?|disjoint|absent|without)\b")


def normalize_links(pairs: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """Return the distinct (relation name, concept id) links for `pairs`, without negative relations.

    A relation in `pairs` is a label, a code or an IRI.
    """
    return tuple(dict.fromkeys((name, id) for relation, id in pairs if (name := _normalize_relation(relation))))


@lru_cache(1024)
def _normalize_relation(relation: str) -> str:
    """Return the name of `relation` in words, or "" if it is negative.

    >>> list(map(_normalize_relation, ["BFO:0000050", "http://example.org/o#isPartOf"]))
    ['part of', 'part of']
    >>> list(map(_normalize_relation, ["has_symptom", "lacks_part"]))
    ['has symptom', '']
    """
    if re.fullmatch(r"\w+:\d+", relation):
        return _NAME_BY_CODE.get(relation, relation)
    local = re.split("[#/]", relation)[-1] if "://" in relation else relation
    name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", local).lower()
    return "" if _NEGATION_PATTERN.search(name) else PART_OF if _PARTITIVE_PATTERN.fullmatch(name) else name
