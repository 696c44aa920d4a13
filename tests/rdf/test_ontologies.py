"""Each bundled ontology meets the typing constraints of OWL 2 DL without any import."""

import pytest
import rdflib
from rdflib.namespace import OWL, RDF, RDFS, XSD

from termloom.core.resources import ONTOLOGIES_DIRECTORY

PROPERTY_TYPES = (OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty)
BUILT_IN_NAMESPACES = tuple(map(str, (RDF, RDFS, OWL, XSD)))


@pytest.mark.parametrize("path", sorted(ONTOLOGIES_DIRECTORY.glob("*.ttl")), ids=lambda path: path.name)
def test_every_entity_is_declared_once_and_used_as_declared(path):
    graph = rdflib.Graph().parse(path)
    assert len(list(graph.subjects(RDF.type, OWL.Ontology))) == 1
    assert (None, OWL.imports, None) not in graph

    def get_kind(node):
        if str(node).startswith(BUILT_IN_NAMESPACES):
            return RDFS.Datatype if node.startswith(str(XSD)) else None
        kinds = set(graph.objects(node, RDF.type)) & {*PROPERTY_TYPES, OWL.Class, OWL.NamedIndividual, OWL.Ontology}
        assert len(kinds) == 1, f"{node} is declared as {kinds}"
        return kinds.pop()

    for subject, predicate, value in graph:
        kind = get_kind(subject)
        assert get_kind(predicate) in (None, OWL.AnnotationProperty)
        if predicate in (RDFS.subClassOf, OWL.disjointWith, RDFS.subPropertyOf):
            assert get_kind(value) == kind
        elif predicate in (RDF.type, RDFS.domain):
            assert get_kind(value) in (None, OWL.Class)
        elif predicate == RDFS.range:
            assert get_kind(value) == (RDFS.Datatype if kind == OWL.DatatypeProperty else OWL.Class)
