"""Retrieval, with simple queries, of the subgraph of a remote graph that a question can match.

The question's full query then runs locally on that subgraph, because servers differ too much on it:
Virtuoso 7 expands its alternatives until it aborts, and silently drops rows where `okr:isa*` is joined
to other patterns.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode, Quad, Store

from termloom.core.rdf_terms import VOCABULARIES
from termloom.core.resources import OKR
from termloom.questions.fact_links import DEFINITION_QUOTE_TRIPLES
from termloom.questions.patterns import ANSWER, ParsedQuestion, QueryPattern
from termloom.questions.query_plan import QueryPlan
from termloom.questions.query_text import format_alternative
from termloom.questions.sparql_graph import SparqlGraph, wrap_store
from termloom.questions.text_match import SENTENCE_PROPERTY

if TYPE_CHECKING:
    from termloom.rdf.remote import SparqlClient

_DESCRIPTIONS_QUERY = """SELECT ?node ?property ?value WHERE {
  VALUES ?node { $nodes } ?node ?property ?value FILTER (?property NOT IN (skos:narrower, okr:inherits, okr:sub))
}"""
_SAMPLE_CHILD_QUERY = """SELECT ?node (okr:sub AS ?property) (SAMPLE(?child) AS ?value) WHERE {
  VALUES ?node { $nodes } ?node okr:sub ?child
} GROUP BY ?node"""
_REFERRERS_QUERY = "SELECT ?node WHERE { VALUES ?term { $nodes } ?node %s ?term }"
_DEFINITION_QUOTES_QUERY = f"""SELECT ?quote0 ?selector0 ?source0 WHERE {{
  VALUES ?node {{ $nodes }} ?node {" . ".join(DEFINITION_QUOTE_TRIPLES)}
}}"""
_DEFINITION_PROPERTIES = (f"{OKR}defines", VOCABULARIES["oa"] + "hasSelector")
_LITERAL_PROPERTIES = ("okr:preposition", "okr:slot", "okr:relation", SENTENCE_PROPERTY)
_FOLLOWED_PROPERTIES = frozenset(
    {f"{OKR}isa", f"{OKR}quantity", f"{OKR}value", f"{OKR}parent", VOCABULARIES["rdf"] + "object"}
)
"""Properties whose objects are fetched too, because filters read them beyond the nodes of a pattern."""


def fetch_subgraph(question: ParsedQuestion, graph: SparqlGraph, client: SparqlClient) -> SparqlGraph:
    """Return an in-memory copy of the triples of `graph`, behind `client`, that the query of `question` can match."""
    fetcher = _SubgraphFetcher(graph, client)
    for pattern in question.patterns:
        fetcher.fetch_matches(pattern, question)
    topics = {concept.iri for senses in question.topics for concept in senses}
    if question.terms:
        fetcher.fetch_nodes(topics)
        terms = set(fetcher.fetched_nodes)
        for role in ("okr:defines", "okr:names", "rdf:subject", "okr:child"):
            fetcher.fetch_nodes(row["node"] for row in graph.select_for_nodes(_REFERRERS_QUERY % role, terms))
        if question.intent == "kind":  # The statements of a genus that is no ancestor.
            genera = [iri for iri in fetcher.fetched_nodes - terms if iri.startswith(graph.prefixes["concept"])]
            fetcher.fetch_nodes(row["node"] for row in graph.select_for_nodes(_REFERRERS_QUERY % "rdf:subject", genera))
        if question.shared_relations:
            facts = [row["node"] for row in graph.select_for_nodes(_REFERRERS_QUERY % "okr:factOf", topics)]
            fetcher.fetch_nodes(facts)
    elif question.adverbial:
        fetcher.fetch_nodes(row["node"] for row in graph.select_for_nodes(_REFERRERS_QUERY % "okr:th", topics))
    return wrap_store(fetcher.store, graph.prefixes)


def fetch_definitions(sources: Iterable[str], graph: SparqlGraph, client: SparqlClient) -> SparqlGraph:
    """Return an in-memory copy of the definitions `sources` of `graph`, behind `client`, with terms and sentences."""
    fetcher = _SubgraphFetcher(graph, client)
    fetcher.fetch_nodes(sources)
    quads = (quad for quad in fetcher.store if quad.predicate.value in _DEFINITION_PROPERTIES)
    fetcher.fetch_nodes([quad.object.value for quad in quads])
    return wrap_store(fetcher.store, graph.prefixes)


class _SubgraphFetcher:
    def __init__(self, graph: SparqlGraph, client: SparqlClient) -> None:
        self._graph, self._client = graph, client
        self.store = Store()
        self.fetched_nodes: set[str] = set()

    def fetch_matches(self, pattern: QueryPattern, question: ParsedQuestion) -> None:
        """Fetch the nodes that match `pattern`, following each alternative of each fact from the bound nodes."""
        plan, graph = QueryPlan(pattern, question), self._graph
        bindings: dict[str, set[str]] = {}
        if anchor := plan.anchor:
            bindings[anchor.name] = {
                iri for start in plan.build_start_patterns() for iri in graph.select_values(start, anchor.name)
            }
        for fact in plan.order_facts():
            reached: dict[str, set[str]] = defaultdict(set)
            for alternative in fact.alternatives:
                bound_variable = next(
                    (term for term in bindings if any(term in triple for triple in alternative.triples)), ""
                )
                body = " ".join(format_alternative(alternative._replace(filters=()), [bound_variable]))
                nodes = {
                    end
                    for s, path, o in alternative.triples
                    for end in ((s,) if path in _LITERAL_PROPERTIES else (s, o))
                }
                iri_filters = "".join(
                    f" FILTER (isIRI({o}))" for _, path, o in alternative.triples if path.startswith("?")
                )
                query = f"SELECT * WHERE {{ VALUES {bound_variable} {{ $nodes }} {body}{iri_filters} }}"
                rows = (
                    list(graph.select_for_nodes(query, bindings[bound_variable]))
                    if bound_variable
                    else graph.select(f"SELECT * WHERE {{ {body} }}")
                )
                for variable in nodes:
                    reached[variable] |= {row[variable[1:]] for row in rows}
                for subject, path, filler in alternative.triples:
                    if path == "okr:inherits":
                        ends = [(NamedNode(row[subject[1:]]), NamedNode(row[filler[1:]])) for row in rows]
                        self.store.extend(
                            Quad(inheritor, NamedNode(f"{OKR}inherits"), term) for inheritor, term in ends
                        )
            if fact.links:
                quotes = graph.select_for_nodes(_DEFINITION_QUOTES_QUERY, reached.get(fact.variable, ()))
                self.fetch_nodes(iri for row in quotes for iri in row.values())
            if any(alternative.scope_property == "okr:child" for alternative in fact.alternatives):
                for role in ("okr:topic", "okr:defines"):
                    referrers = graph.select_for_nodes(_REFERRERS_QUERY % role, reached.get(ANSWER, ()))
                    self.fetch_nodes(row["node"] for row in referrers)
            self.fetch_nodes(iri for iris in reached.values() for iri in iris)
            always_bound = [
                term
                for term in sorted(reached)
                if all(
                    any(term in candidate_triple for candidate_triple in alternative.triples)
                    for alternative in fact.alternatives
                )
            ]
            bindings |= {variable: reached[variable] for variable in always_bound if variable not in bindings}

    def fetch_nodes(self, nodes: Iterable[str]) -> None:
        """Copy the triples of `nodes` to `store`, recursively through `_FOLLOWED_PROPERTIES`."""
        pending = set(nodes)
        while pending := pending - self.fetched_nodes:
            self.fetched_nodes |= pending
            queries = (
                batch
                for query in (_DESCRIPTIONS_QUERY, _SAMPLE_CHILD_QUERY)
                for batch in self._graph.iter_batch_queries(query, pending)
            )
            quads = [Quad(*row) for query in queries for row in self._client.query(query).rows if None not in row]  # type: ignore[arg-type]
            self.store.extend(quads)
            pending = {quad.object.value for quad in quads if quad.predicate.value in _FOLLOWED_PROPERTIES}  # type: ignore[union-attr]
