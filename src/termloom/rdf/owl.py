"""The OWL 2 DL profile, with the annotation conventions of the OBO Foundry."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import count

from termloom.core.rdf_terms import NAMESPACES, format_english_literal, format_iri, format_literal
from termloom.rdf.graph_view import decode_term
from termloom.rdf.ntriples import format_triple, split_triple
from termloom.rdf.owl_axioms import AxiomTranslator, Expression, Some, load_vocabulary
from termloom.rdf.selection import FACT_PROPERTY_PREFIXES, TRUE, TermSelection
from termloom.rdf.skos_profile import iter_skos_properties, list_term_sources
from termloom.rdf.term_summaries import find_source
from termloom.targets.identifiers import compress_code
from termloom.targets.records import OBO, OBO_IN_OWL, XREF_PROPERTY

SYNONYM_TYPES = {
    "okr:abbreviation": ("OMO:0003000", "abbreviation"),
    "okr:layName": ("OMO:0003003", "layperson synonym"),
}
"""The id and the label in the OBO Metadata Ontology of each kind of alternative label."""
XREF_RELATIONS = ("exact", "close")
"""The mapping relations that are also cross-references. Consumers often treat a cross-reference as an equivalence."""
UNREAD_PREDICATES = frozenset(
    map(format_iri, ("rdf:value", "okr:states", "okr:phrase", "okr:inherits", "oa:hasSelector", "prov:wasQuotedFrom"))
)
"""Frequent predicates whose values the profile of a whole terminology never reads."""

_DEFINITION, _REPLACED_BY = f"<{OBO}IAO_0000115>", f"<{OBO}IAO_0100001>"
_SYNONYM, _SYNONYM_TYPE, _SYNONYM_TYPE_PROPERTY, _XREF, _CONSIDER = (
    f"<{OBO_IN_OWL}{name}>"
    for name in ("hasExactSynonym", "hasSynonymType", "SynonymTypeProperty", "hasDbXref", "consider")
)
_SYNONYM_TYPE_IRIS = {kind: f"<{OBO}{id.replace(':', '_')}>" for kind, (id, _) in SYNONYM_TYPES.items()}
_PROPERTY_LABELS = {
    format_iri("okr:themeOf"): "theme of",
    format_iri("okr:agentOf"): "agent of",
    _DEFINITION: "definition",
    _REPLACED_BY: "term replaced by",
    _XREF: "has cross-reference",
} | {_SYNONYM_TYPE_IRIS[kind]: label for kind, (_, label) in SYNONYM_TYPES.items()}
_RENAMED_PREDICATES = {format_iri("skos:prefLabel"): format_iri("rdfs:label"), format_iri("skos:altLabel"): _SYNONYM}
_WORD_SUPERCLASSES = {"verb": format_iri("sem:Predicate"), "quality": format_iri("sem:Value")}
_BUILT_IN_PREFIXES = tuple(f"<{NAMESPACES[prefix]}" for prefix in ("rdf", "rdfs", "owl"))
_AXIOM_KEY_PATTERN = re.compile(r"(?:\S+ \S+ )?_:a([0-9a-f]+)n")


def get_axiom_key(triple: str) -> str:
    """Return the key that `triple` shares with the rest of its anonymous axiom, or "" if it has no blank node."""
    return match[1] if "_:a" in triple and (match := _AXIOM_KEY_PATTERN.match(triple)) else ""


def get_property_label(property_iri: str) -> str:
    """Return the label of `property_iri`, an N-Triples term: the declared one, or else the words of its local name."""
    if label := load_vocabulary().get((property_iri, format_iri("rdfs:label"))):
        return decode_term(label)
    local_name = re.split("[#/]", property_iri[1:-1])[-1]
    return _PROPERTY_LABELS.get(property_iri) or re.sub("(?<=[a-z])(?=[A-Z])|_", " ", local_name).lower()


def has_fact_annotations(lines: Iterable[str]) -> bool:
    """Return whether the N-Triples `lines` declare a property of facts as an annotation, as this profile does."""
    declaration = format_iri("rdf:type"), format_iri("owl:AnnotationProperty")
    return any(
        line.startswith(FACT_PROPERTY_PREFIXES) and tuple(split_triple(line)[1:]) == declaration for line in lines
    )


def iter_owl_profile(selection: TermSelection, *, has_sources: bool) -> Iterator[str]:
    """Yield the N-Triples lines of the ontology of `selection`, without its header. Lines may repeat.

    Terms and definitions are annotated with their documents only if `has_sources` is set.
    """
    graph, translator, writer = selection.graph, AxiomTranslator(selection), _AxiomWriter()
    described_classes = set(selection.terms)
    for term in selection.terms:
        yield from (format_triple(term, "rdfs:subClassOf", parent) for parent in selection.get_parents(term))
        yield from _iter_term_annotations(selection, term, writer, has_sources=has_sources)
    for term in selection.list_fact_subjects():
        writer.classes.add(term)
        for expression in translator.list_superclasses(term):
            yield from writer.serialize_subclass_axiom(term, expression)
        for predicate, value in selection.iter_fact_triples(term):
            if graph.has_type(value, "okr:Concept"):
                writer.classes.add(value)
            else:  # An instance is no class.
                value = graph.get_value(value, "rdfs:label")
            yield from writer.serialize_annotation(term, predicate, value)
    for term, replacements in selection.iter_deprecated_terms():
        described_classes.add(term)
        yield format_triple(term, "owl:deprecated", TRUE)
        yield format_triple(
            term, "rdfs:label", format_english_literal(f"obsolete {graph.get_text(term, 'rdfs:label')}")
        )
        for predicate in (format_iri("dcterms:isReplacedBy"), _REPLACED_BY if len(replacements) == 1 else _CONSIDER):
            for replacement in replacements:
                yield from writer.serialize_annotation(term, predicate, replacement)
    for concept in writer.classes - described_classes:
        yield from (format_triple(concept, "rdfs:label", label) for label in graph.get_values(concept, "rdfs:label"))
        if superclass := _WORD_SUPERCLASSES.get(re.split("[/#:]", concept)[-2]):
            described_classes.add(superclass)
            yield format_triple(concept, "rdfs:subClassOf", superclass)
            yield format_triple(superclass, "rdfs:label", load_vocabulary()[superclass, format_iri("rdfs:label")])
    for concept in described_classes | writer.classes:
        yield format_triple(concept, "rdf:type", format_iri("owl:Class"))
    yield from _iter_property_declarations(writer)


def _iter_term_annotations(
    selection: TermSelection, term: str, writer: _AxiomWriter, *, has_sources: bool
) -> Iterator[str]:
    graph = selection.graph
    for predicate, value in iter_skos_properties(selection, term):
        if predicate != format_iri("skos:inScheme"):
            yield from writer.serialize_annotation(term, _RENAMED_PREDICATES.get(predicate, predicate), value)
    for kind, synonym_type in _SYNONYM_TYPE_IRIS.items():
        for label in graph.get_values(term, kind):
            writer.annotation_properties.update((synonym_type, _SYNONYM_TYPE_PROPERTY))
            yield format_triple(synonym_type, "rdfs:subPropertyOf", _SYNONYM_TYPE_PROPERTY)
            yield from writer.serialize_annotation(term, _SYNONYM, label, (_SYNONYM_TYPE, synonym_type))
    if definition := selection.get_definition(term):
        source = has_sources and find_source(graph, selection.find_displayed_definition(term))
        citation = (_XREF, format_literal(source)) if source else None
        yield from writer.serialize_annotation(term, _DEFINITION, definition, citation)
    for relation in XREF_RELATIONS:
        for iri in map(decode_term, graph.get_values(term, f"skos:{relation}Match")):
            yield from writer.serialize_annotation(term, _XREF, format_literal(compress_code(iri)))
    for xref in map(decode_term, graph.get_values(term, f"<{XREF_PROPERTY}>")):
        yield from writer.serialize_annotation(term, _XREF, format_literal(xref))
    for source in list_term_sources(selection, term) if has_sources else ():
        yield from writer.serialize_annotation(term, format_iri("dcterms:source"), source)


def _iter_property_declarations(writer: _AxiomWriter) -> Iterator[str]:
    annotation_properties = writer.annotation_properties | {format_iri("dcterms:title"), format_iri("dcterms:license")}
    for kind, iris in (("owl:ObjectProperty", writer.properties), ("owl:AnnotationProperty", annotation_properties)):
        for iri in iris:
            if not iri.startswith(_BUILT_IN_PREFIXES):
                yield format_triple(iri, "rdf:type", format_iri(kind))
                yield format_triple(iri, "rdfs:label", format_english_literal(get_property_label(iri)))


def _iter_blank_nodes(*axiom: object) -> Iterator[str]:
    digest = hashlib.sha256(repr(axiom).encode()).hexdigest()[:16]
    return (f"_:a{digest}n{number}" for number in count())


class _AxiomWriter:
    """Maps axioms to RDF. Blank node labels derive from the axiom's content, so that exports diff cleanly."""

    def __init__(self) -> None:
        self.classes: set[str] = set()
        self.properties: set[str] = set()
        self.annotation_properties: set[str] = set()

    def serialize_annotation(
        self, subject: str, predicate: str, value: str, qualifier: tuple[str, str] | None = None
    ) -> Iterator[str]:
        """Yield the N-Triples lines of an annotation, itself annotated with the (predicate, value) `qualifier`."""
        self.annotation_properties.add(predicate)
        yield f"{subject} {predicate} {value} ."
        if qualifier:
            self.annotation_properties.add(qualifier[0])
            node = next(_iter_blank_nodes(subject, predicate, value, qualifier))
            yield format_triple(node, "rdf:type", format_iri("owl:Axiom"))
            yield format_triple(node, "owl:annotatedSource", subject)
            yield format_triple(node, "owl:annotatedProperty", predicate)
            yield format_triple(node, "owl:annotatedTarget", value)
            yield f"{node} {qualifier[0]} {qualifier[1]} ."

    def serialize_subclass_axiom(self, term: str, expression: Expression) -> list[str]:
        """Return the N-Triples lines stating that `term` is a subclass of `expression`."""
        blank_nodes, lines = _iter_blank_nodes(term, expression), list[str]()
        self.classes.add(term)
        return [
            format_triple(term, "rdfs:subClassOf", self._serialize_expression(expression, blank_nodes, lines)),
            *lines,
        ]

    def _serialize_expression(self, expression: Expression, blank_nodes: Iterator[str], lines: list[str]) -> str:
        if isinstance(expression, str):
            self.classes.add(expression)
            return expression
        node = next(blank_nodes)
        if isinstance(expression, Some):
            self.properties.add(expression.property)
            filler = self._serialize_expression(expression.filler, blank_nodes, lines)
            lines += [
                format_triple(node, "rdf:type", format_iri("owl:Restriction")),
                format_triple(node, "owl:someValuesFrom", filler),
            ]
            lines.append(format_triple(node, "owl:onProperty", expression.property))
            return node
        cells = [*(next(blank_nodes) for _ in expression.members), format_iri("rdf:nil")]
        lines += [
            format_triple(node, "rdf:type", format_iri("owl:Class")),
            format_triple(node, expression.operator, cells[0]),
        ]
        for cell, member, rest in zip(cells, expression.members, cells[1:], strict=False):
            first = self._serialize_expression(member, blank_nodes, lines)
            lines += [format_triple(cell, "rdf:first", first), format_triple(cell, "rdf:rest", rest)]
        return node
