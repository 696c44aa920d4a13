"""Removal of source information from the N-Triples lines of an export."""

from collections.abc import Collection, Iterable, Iterator

from pyoxigraph import DefaultGraph, NamedNode

from termloom.core.rdf_terms import format_iri, format_literal
from termloom.core.urls import redact_name, remove_url_secrets
from termloom.rdf.graph_view import GraphView, decode_term
from termloom.rdf.ntriples import format_triple, split_triple

_SOURCE, _VALUE = format_iri("dcterms:source"), format_iri("rdf:value")
_DEFINITION_SOURCE = format_iri("okr:definitionSource")
_EVIDENCE_PREDICATES = {format_iri("oa:hasSource"), format_iri("okr:evidence")}
_PLACEMENT_PREDICATES = frozenset(map(format_iri, ("okr:topic", "okr:sub", "skos:narrower", "skos:hasTopConcept")))
"""Predicates that point to a term although no sentence mentions it."""
_CURATION_PREDICATES = ("okr:review", "okr:seedId", "skos:exactMatch")


def find_title_only_nodes(graph: GraphView, requested_terms: Collection[str] = ()) -> set[str]:
    """Return the terms of `graph` that only a document's title attests, which would disclose that title.

    The result includes their derived links, and the ancestors that have no other use. It excludes `requested_terms`
    and terms that are reviewed, mapped or from a seed.
    """
    nodes, pending_terms = set[str](), sorted({term for _, term in graph.iter_pairs("okr:topic")})
    while pending_terms:
        term = pending_terms.pop()
        if term in nodes or term in requested_terms or any(graph.get_value(term, key) for key in _CURATION_PREDICATES):
            continue
        links = {link for link in graph.find_subjects("okr:child", term) if graph.has_type(link, "okr:DerivedLink")}
        references = graph.store.quads_for_pattern(None, None, NamedNode(decode_term(term)), DefaultGraph())
        if all(
            str(quad.predicate) in _PLACEMENT_PREDICATES or str(quad.subject) in nodes or str(quad.subject) in links
            for quad in references
        ):
            nodes.update(links, (term,))
            pending_terms += graph.get_values(term, "skos:broader")
    return nodes


def remove_secrets(lines: Iterable[str], graph: GraphView) -> Iterable[str]:
    """Return `lines` without the passwords and tokens in the source URLs of `graph`, also in an id or a title."""
    replacements = {
        value: format_literal(url)
        for predicate in ("dcterms:identifier", "dcterms:title", "dcterms:source")
        for _, value in graph.iter_pairs(predicate)
        if (url := _find_redacted_url(format_iri(predicate), value)) is not None
    }
    if not replacements:
        return lines
    return (f"{' '.join(replacements.get(term, term) for term in split_triple(line))} ." for line in lines)


def _find_redacted_url(predicate: str, literal: str) -> str | None:
    """Return the URL in `literal` without its secrets, or None if it is no URL or has none."""
    if not literal.startswith('"'):
        return None
    url = decode_term(literal)
    redacted_url = remove_url_secrets(url) if predicate == _SOURCE else redact_name(url)
    return redacted_url if redacted_url != url else None


def iter_lines_without_sources(lines: Iterable[str], base: str, withheld_nodes: Collection[str]) -> Iterator[str]:
    """Yield `lines`, whose base IRI is `base`, without file names, titles, URLs, quotations and `withheld_nodes`.

    A node that loses its evidence gets `okr:withheld`, so that the result conforms to the shapes.
    """
    source_prefixes = tuple(f"<{base}{kind}/" for kind in ("document", "sentence", "naming"))
    definition_prefix = f"<{base}definition/"
    for line in lines:
        subject, predicate, value = split_triple(line)
        if subject.startswith(source_prefixes) or predicate in (_SOURCE, _DEFINITION_SOURCE):
            continue
        if subject in withheld_nodes or value in withheld_nodes:
            continue
        if predicate in _EVIDENCE_PREDICATES:
            yield format_triple(subject, "okr:withheld", format_literal("source"))
        elif not value.startswith(source_prefixes) and not (
            predicate == _VALUE and subject.startswith(definition_prefix)
        ):
            yield line
