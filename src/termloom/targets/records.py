"""Format-independent records for the concepts of an external vocabulary."""

import re
from typing import Literal

from msgspec import Struct

SynonymScope = Literal["exact", "broad", "narrow", "related"]

OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
XREF_PROPERTY = f"{OBO_IN_OWL}hasDbXref"


_OMO_SYNONYM_TYPES = {"OMO:0003000": "abbreviation", "OMO:0003012": "abbreviation", "OMO:0003003": "layperson"}
_ABBREVIATION_TYPE = re.compile(r"(?:abbreviation|acronym|initialism)s?", re.IGNORECASE)


def normalize_synonym_type(name: str, description: str = "") -> str:
    """Return the common name of the synonym type with the id or IRI `name` and this `description`, or else its id."""
    name = re.split("[#/]", name)[-1]
    if _ABBREVIATION_TYPE.fullmatch(name.rpartition(":")[2]) or _ABBREVIATION_TYPE.fullmatch(description):
        return "abbreviation"
    return _OMO_SYNONYM_TYPES.get(name.replace("_", ":"), name)


class Synonym(Struct, frozen=True, array_like=True, gc=False):
    """A synonym's `text`. Only the `exact` scope is equivalent. `type` is the vocabulary's own, like `layperson`."""

    text: str
    scope: SynonymScope = "exact"
    type: str = ""


class TargetConcept(Struct, frozen=True, array_like=True, gc=False):
    """`id` and `parents` are CURIEs for OBO, UMLS and SNOMED CT concepts, and otherwise IRIs.

    A word's id is the word. `xrefs` are as written: they point to other vocabularies without claiming equivalence.
    `links` are its other relations, as pairs of a name in words, such as `part of`, and a concept's id.
    `annotations` are its other SKOS triples, such as labels in other languages, as N-Triples predicates and values.
    """

    id: str
    label: str
    synonyms: tuple[Synonym, ...] = ()
    definition: str = ""
    parents: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    iri: str = ""
    obsolete: bool = False
    links: tuple[tuple[str, str], ...] = ()
    annotations: tuple[tuple[str, str], ...] = ()

    @property
    def names(self) -> list[str]:
        """The label, and then the synonyms of every scope."""
        return [self.label, *[synonym.text for synonym in self.synonyms]]


class Filters(Struct, frozen=True):
    """The part of UMLS to read: `sources` such as `MSH`, `languages` such as `ENG` (the default), and `semantic_types`
    by code or name. SNOMED CT takes `semantic_types` alone, as tags such as `disorder`.
    """

    sources: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    semantic_types: tuple[str, ...] = ()


UNFILTERED = Filters()
