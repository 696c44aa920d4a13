"""The SKOS concept schemes of an RDF vocabulary: their metadata and their top concepts."""

from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat

from termloom.core.rdf_terms import format_iri
from termloom.targets.rdf import DEFAULT_BASE, parse_quads
from termloom.targets.releases import ReleaseFile, open_member

_TYPE, _CONCEPT_SCHEME, _TOP_CONCEPT_OF = (
    NamedNode(format_iri(curie)[1:-1]) for curie in ("rdf:type", "skos:ConceptScheme", "skos:topConceptOf")
)


def read_triples(member: ReleaseFile, syntax: RdfFormat) -> list[tuple[str, str, str]]:
    """Return the sorted triples that describe the concept schemes in `member`, valid RDF in `syntax`.

    Each is three N-Triples terms. A triple with a blank node, an invalid IRI or an invalid language tag is omitted.
    """
    schemes = {
        quad.subject
        for quad in _iter_quads(member, syntax)
        if quad.predicate == _TYPE and quad.object == _CONCEPT_SCHEME
    }
    triples = {
        (str(quad.subject), str(quad.predicate), str(quad.object))
        for quad in (_iter_quads(member, syntax) if schemes else ())
        if quad.subject in schemes or (quad.predicate == _TOP_CONCEPT_OF and quad.object in schemes)
        if all(map(_is_valid_term, (quad.subject, quad.predicate, quad.object)))
    }
    return sorted(triples)


def _iter_quads(member: ReleaseFile, syntax: RdfFormat) -> Iterator[Quad]:
    with open_member(member) as stream:
        yield from parse_quads(stream, syntax, base_iri=DEFAULT_BASE, lenient=True)


def _is_valid_term(term: object) -> bool:
    """Return whether `term`, from a lenient parser, is a valid IRI or literal."""
    try:
        if isinstance(term, NamedNode):
            NamedNode(term.value)
        elif isinstance(term, Literal):
            NamedNode(term.datatype.value)
            Literal(term.value, language=term.language)
    except ValueError:
        return False
    return isinstance(term, NamedNode | Literal)
