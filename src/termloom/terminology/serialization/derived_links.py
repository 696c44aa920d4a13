"""Serialization of derived links. They have no `okr:status`, since no sentence states them."""

from collections.abc import Iterator

from termloom.core.rdf_terms import format_iri, format_literal
from termloom.terminology.drafts import compute_digest
from termloom.terminology.serialization.descriptions import format_concept_iri
from termloom.terminology.serialization.ntriples import TYPE

_DERIVED_LINK, _CHILD, _PARENT = map(format_iri, ("okr:DerivedLink", "okr:child", "okr:parent"))
_METHOD, _DERIVED_FROM = map(format_iri, ("okr:method", "prov:wasDerivedFrom"))


def iter_derived_link_lines(child_id: str, parent_id: str, method: str, source: str, base: str) -> Iterator[str]:
    """Yield the triples of the link from `child_id` to `parent_id` that `method` found, with IRIs under `base`.

    `source` is the IRI of the definition or fact that it rests on, or empty.
    """
    iri = f"<{base}statement/derived-{compute_digest(f'{child_id} {parent_id}')}>"
    yield f"{iri} {TYPE} {_DERIVED_LINK} ."
    yield f"{iri} {_CHILD} {format_concept_iri(base, child_id)} ."
    yield f"{iri} {_PARENT} {format_concept_iri(base, parent_id)} ."
    yield f"{iri} {_METHOD} {format_literal(method)} ."
    if source:
        yield f"{iri} {_DERIVED_FROM} {source} ."
