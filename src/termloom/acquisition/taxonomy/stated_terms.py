"""The terms of the knowledge graph, with their labels, parents, definitions and definite features."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyoxigraph import Literal, NamedNode, QuerySolutions, Store

from termloom.core.rdf_terms import VOCABULARIES
from termloom.storage.graph_nodes import GraphNode
from termloom.storage.term_entries import Source
from termloom.terminology.hierarchy.traits import FACET_CLAUSE_ROLES, DefinitionFeature

_TERMS_QUERY = (
    "SELECT DISTINCT ?term ?label { { ?term a skos:Concept } UNION { ?term skos:altLabel [] } ?term rdfs:label ?label }"
)
_DEFINITE_PATTERN = "?s okr:status okr:Definite ; okr:scope ?term . ?definition okr:states ?s ; okr:defines ?term ."
_LINKS_QUERY = f"""SELECT ?term ?definition ?role ?value ?object {{
    ?s rdf:subject ?term ; rdf:predicate ?role ; rdf:object ?object . {_DEFINITE_PATTERN}
    ?object rdfs:label ?value }}"""
_SLOT_ROWS = " ".join(f'("{slot}" okr:{role})' for slot, role in FACET_CLAUSE_ROLES.items())
_CLAUSES_QUERY = f"""SELECT ?term ?definition ?slot ?value ?object {{
    VALUES (?slot ?role) {{ {_SLOT_ROWS} }}
    ?s okr:slot ?slot . LATERAL {{ ?s ?role ?object . {_DEFINITE_PATTERN}
    ?object rdfs:label ?value }} }}"""
_INHERITED_QUERY = f"""SELECT ?term ?definition ("origin" AS ?role) ("inherited" AS ?value) ?s {{
    ?s okr:slot "inherit th" . LATERAL {{ {_DEFINITE_PATTERN} }} }}"""
_QUOTE_PREDICATES = (
    "rdf:value oa:hasSource oa:hasSelector oa:exact oa:start oa:end dcterms:identifier dcterms:title dcterms:source"
)


@dataclass(slots=True)
class StatedDefinition:
    """A definition in the graph: its `text`, its `source` sentence and its definite `features`."""

    text: str
    source: Source
    features: list[DefinitionFeature] = field(default_factory=list)


@dataclass(slots=True)
class StatedTerm:
    """`id` is the last segment of the IRI. `synonyms` leave out abbreviations and lay names, which are in `labels`."""

    id: str
    label: str
    labels: list[str] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    parents: list[StatedTerm] = field(default_factory=list)
    definitions: list[StatedDefinition] = field(default_factory=list)


def read_stated_terms(graph: Store) -> list[StatedTerm]:
    """Return the terms of `graph`, in the order of their IRIs."""
    pairs = {
        name: _query_pairs(graph, name) for name in ("skos:altLabel", "okr:abbreviation", "okr:layName", "okr:sub")
    }
    terms = {iri: StatedTerm(GraphNode(graph, iri).id, label) for iri, label in _query_rows(graph, _TERMS_QUERY)}
    informal = {*pairs["okr:abbreviation"], *pairs["okr:layName"]}
    for iri, label in pairs["skos:altLabel"]:
        terms[iri].labels.append(label)
        if (iri, label) not in informal:
            terms[iri].synonyms.append(label)
    for parent, child in pairs["okr:sub"]:
        terms[child].parents.append(terms[parent])
    definitions = {}
    for iri, term, definition in _iter_definitions(graph):
        definitions[iri] = definition
        terms[term].definitions.append(definition)
    owners = defaultdict(list)
    for iri, label in _query_rows(graph, "SELECT ?noun ?label { ?noun okr:of ?owner . ?owner rdfs:label ?label }"):
        owners[iri].append(label)
    for _, iri, relation, value, filler in (
        row for query in (_LINKS_QUERY, _CLAUSES_QUERY, _INHERITED_QUERY) for row in _query_rows(graph, query)
    ):
        if iri in definitions:
            filler_owners = () if filler in terms else tuple(owners.get(filler, ()))
            definitions[iri].features.append(
                DefinitionFeature(relation.rpartition("#")[2].split()[0], value, filler_owners)
            )
    return list(terms.values())


def _iter_definitions(graph: Store) -> Iterator[tuple[str, str, StatedDefinition]]:
    """Yield (definition IRI, term IRI, definition). Joined in Python, as one query is several times slower."""
    text, source, selector, exact, start, end, id, title, url = (
        dict(_query_pairs(graph, name)) for name in _QUOTE_PREDICATES.split()
    )
    for iri, term in _query_pairs(graph, "okr:defines"):
        if iri in text and (document := source.get(iri)) and (quote := selector.get(iri)):
            quote_fields = (exact[quote], int(start[quote]), int(end[quote]))
            yield (
                iri,
                term,
                StatedDefinition(
                    text[iri], Source(id[document], title.get(document, ""), url.get(document, ""), *quote_fields)
                ),
            )


def _query_pairs(graph: Store, predicate: str) -> list[tuple[str, str]]:
    return [(node, value) for node, value in _query_rows(graph, f"SELECT ?node ?value {{ ?node {predicate} ?value }}")]


def _query_rows(graph: Store, query: str) -> Iterator[tuple[str, ...]]:
    rows = graph.query(query, prefixes=VOCABULARIES)
    assert isinstance(rows, QuerySolutions)
    return iter(
        sorted(tuple(node.value if isinstance(node, NamedNode | Literal) else "" for node in row) for row in rows)
    )
