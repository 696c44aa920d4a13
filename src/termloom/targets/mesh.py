"""MeSH RDF. A record has MeSH concepts, a MeSH concept has terms, and the terms have the names."""

import re

_VOCABULARY = "http://id.nlm.nih.gov/mesh/vocab#"
_RECORD_TYPE = re.compile(rf"{re.escape(_VOCABULARY)}(?:\w*Descriptor|PublicationType|CheckTag|SCR_\w+)")
_QUALIFIER_SUFFIX = re.compile(r"(?<=\d)Q\d+$")

FIELDS = {
    _VOCABULARY + name: field
    for name, field in {
        "preferredConcept": "mesh preferred concept",
        "concept": "mesh concept",
        "broaderConcept": "mesh broad",
        "narrowerConcept": "mesh narrow",
        "preferredTerm": "mesh term",
        "term": "mesh term",
        "prefLabel": "mesh name",
        "altLabel": "mesh name",
        "scopeNote": "mesh scope note",
        "broaderDescriptor": "mesh parent",
        "preferredMappedTo": "mesh parent",
        "active": "mesh active",
    }.items()
}
"""The field under which the RDF reader stores the values of each MeSH property."""


def flatten_record(fields: dict[str, list[str]], resources: dict[str, dict[str, list[str]]]) -> None:
    """Add the names, definition, parents and status to `fields`, if it is a descriptor or supplementary record.

    `resources` has the fields of each IRI. Only the terms of the record's preferred concept are exact synonyms.
    """
    if not any(map(_RECORD_TYPE.fullmatch, fields.get("type", ()))):
        return

    def get_values(iris: list[str], field: str) -> list[str]:
        return [value for iri in iris for value in resources.get(iri, {}).get(field, ())]

    preferred = fields.get("mesh preferred concept", [])
    scopes = dict.fromkeys(fields.get("mesh concept", ()), "related")
    for scope in ("broad", "narrow"):
        scopes |= dict.fromkeys(get_values(preferred, f"mesh {scope}"), scope)
    for concept, scope in (scopes | dict.fromkeys(preferred, "exact")).items():
        names = get_values([concept], "label") + get_values(get_values([concept], "mesh term"), "mesh name")
        fields.setdefault(scope, []).extend(names)
    fields.setdefault("definition", []).extend(get_values(preferred, "mesh scope note"))
    fields.setdefault("parent", []).extend(_QUALIFIER_SUFFIX.sub("", iri) for iri in fields.get("mesh parent", ()))
    if not {"false", "0"}.isdisjoint(fields.get("mesh active", ())):
        fields["deprecated"] = ["true"]
