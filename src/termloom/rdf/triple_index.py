"""An in-memory index of N-Triples terms, and a read-only rdflib view that creates rdflib terms lazily.

An Oxigraph store is unsuitable because it rewrites datatypes, which `sh:datatype` tests.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import pyoxigraph
import rdflib
from rdflib.plugins.sparql import prepareQuery
from rdflib.plugins.sparql.algebra import traverse
from rdflib.plugins.sparql.parser import parseQuery
from rdflib.plugins.sparql.processor import SPARQLProcessor, SPARQLResult
from rdflib.plugins.sparql.sparql import Query
from rdflib.plugins.stores.memory import SimpleMemory
from rdflib.term import Node

from termloom.core.errors import TermloomError
from termloom.core.rdf_terms import format_iri

AdjacencyMap = Mapping[str, Sequence[str]]


def to_rdflib(term: str) -> Node:
    """Convert the N-Triples `term` to an rdflib node. Raises `TermloomError` for an RDF 1.2 triple term."""
    if term[0] != '"':
        if term.startswith("<<"):
            raise TermloomError("SHACL cannot check the triple terms of RDF 1.2.")
        return rdflib.URIRef(term[1:-1]) if term[0] == "<" else rdflib.BNode(term[2:])
    (quad,) = pyoxigraph.parse(f"<a:> <a:> {term} .", pyoxigraph.RdfFormat.N_TRIPLES, lenient=True)
    value = quad.object
    assert isinstance(value, pyoxigraph.Literal)
    literal = rdflib.Literal(value.value, value.language, value.datatype.value if term[-1] == ">" else None)
    # Normalization would turn an ill-formed literal, such as "none"^^xsd:boolean, into a valid one.
    return rdflib.Literal(value.value, datatype=literal.datatype, normalize=False) if literal.ill_typed else literal


def from_rdflib(node: Node) -> str:
    """Convert the rdflib `node` to an N-Triples term."""
    if isinstance(node, rdflib.Literal):
        quoted = str(pyoxigraph.Literal(str(node)))
        if node.language:
            return f"{quoted}@{node.language.lower()}"
        return quoted if node.datatype in (None, rdflib.XSD.string) else f"{quoted}^^<{node.datatype}>"
    return f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"


class TripleIndex:
    """Index of N-Triples `lines` by predicate. Typed literals are normalized as in rdflib, so equality agrees."""

    def __init__(self, lines: Iterable[str]) -> None:
        edges: defaultdict[str, dict[str, tuple[str, ...] | list[str]]] = defaultdict(dict)
        singletons: dict[str, tuple[str]] = {}  # Most edges have one value, so they share a tuple for each term.
        normalize_literal = cache(lambda term: from_rdflib(to_rdflib(term)))
        for line in lines:
            subject, predicate, value = line[:-2].split(" ", 2)
            if value[-1] == ">" and (value[0] == '"' or value[1] == "<"):
                value = normalize_literal(value)
            subjects, singleton = edges[predicate], singletons.setdefault(value, (value,))
            if (values := subjects.get(subject)) is None:
                subjects[singletons.setdefault(subject, (subject,))[0]] = singleton
            elif isinstance(values, list):
                values += singleton
            elif values is not singleton:
                subjects[subject] = [*values, *singleton]
        self.triple_count = 0
        for subjects in edges.values():
            for subject, values in subjects.items():
                if isinstance(values, list):
                    values = subjects[subject] = tuple(dict.fromkeys(values))
                self.triple_count += len(values)
        self.edges: Mapping[str, AdjacencyMap] = dict(edges)
        self._inverses: dict[str, AdjacencyMap] = {}

    def get_forward_edges(self, predicate: str) -> AdjacencyMap:
        """Return the objects of each subject of `predicate`, an N-Triples term."""
        return self.edges.get(predicate, {})

    def get_inverse_edges(self, predicate: str) -> AdjacencyMap:
        """Return the subjects of each object of `predicate`, an N-Triples term."""
        if predicate not in self._inverses:
            inverse = defaultdict(list)
            for subject, values in self.get_forward_edges(predicate).items():
                for value in values:
                    inverse[value].append(subject)
            self._inverses[predicate] = dict(inverse)
        return self._inverses[predicate]

    def get_objects(self, subject: str, curie: str) -> Sequence[str]:
        """Return the objects of `subject` for the predicate `curie`."""
        return self.get_forward_edges(format_iri(curie)).get(subject, ())

    def get_subjects(self, curie: str, value: str) -> Sequence[str]:
        """Return the subjects that have `value` for the predicate `curie`."""
        return self.get_inverse_edges(format_iri(curie)).get(value, ())

    def as_rdflib_graph(
        self, prefixes: Mapping[str, str], query_prefixes: Mapping[str, str] | None = None
    ) -> rdflib.Graph:
        """Return a read-only rdflib graph backed by this index, with `prefixes` bound.

        Queries may also use `query_prefixes`, which take precedence.
        """
        graph = rdflib.Graph(_IndexStore(self, query_prefixes or {}), bind_namespaces="none")
        for prefix, namespace in prefixes.items():
            graph.bind(prefix, namespace)
        return graph


class _IndexStore(SimpleMemory):
    """An rdflib store backed by `index`. Only prefix handling is inherited."""

    def __init__(self, index: TripleIndex, query_prefixes: Mapping[str, str]) -> None:
        super().__init__()
        self._index, self._to_node = index, cache(to_rdflib)
        self._query_prefixes = query_prefixes
        self._queries: dict[str, Query] = {}

    def __len__(self, context: object = None) -> int:
        return self._index.triple_count

    def triples(self, triple_pattern: Any, context: object = None) -> Iterator[Any]:
        """Yield the triples that match `triple_pattern`, in the form of rdflib's store interface."""
        subject, predicate, value = (None if to_node is None else from_rdflib(to_node) for to_node in triple_pattern)
        index, to_node = self._index, self._to_node
        for current_predicate in [predicate] if predicate else index.edges:
            if subject:
                pairs = (
                    (subject, o)
                    for o in index.get_forward_edges(current_predicate).get(subject, ())
                    if value in (None, o)
                )
            elif value:
                pairs = ((s, value) for s in index.get_inverse_edges(current_predicate).get(value, ()))
            else:
                pairs = ((s, o) for s, values in index.get_forward_edges(current_predicate).items() for o in values)
            yield from (((to_node(s), to_node(current_predicate), to_node(o)), iter(())) for s, o in pairs)

    def query(self, query: Any, initNs: Any, initBindings: Any, queryGraph: Any, **options: Any) -> Any:
        """Run the final text of a SPARQL-based constraint. Raises `ValueError` if `query` is invalid or fetches."""
        if query not in self._queries:
            try:
                traverse(parseQuery(query)[1], _reject_remote_clause)
                # rdflib retains one prefix for each namespace, so only those that occur are passed.
                namespaces = {
                    name: iri for name, iri in {**initNs, **self._query_prefixes}.items() if f"{name}:" in query
                }
                self._queries[query] = prepareQuery(query, namespaces)
            except Exception as error:  # rdflib raises a bare one for an unknown prefix
                raise ValueError(f"in a sh:sparql query, {error}") from error
        processor = SPARQLProcessor(rdflib.Graph(self, bind_namespaces="none"))  # type: ignore[no-untyped-call]
        return SPARQLResult(processor.query(self._queries[query], initBindings))


def _reject_remote_clause(parse_node: object) -> None:
    if getattr(parse_node, "name", None) in ("ServiceGraphPattern", "DatasetClause"):
        raise ValueError("SERVICE and FROM are refused: validation never fetches")
