"""Term-level differences between two versions of the graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store

from termloom.core.rdf_terms import compress_iri
from termloom.storage import fact_entries, statement_text, term_entries
from termloom.storage.graph_nodes import GraphNode, expand_curie, parse_review_status
from termloom.terminology.results import TermDifference

_ASPECTS = {
    "skos:prefLabel": "preferred label",
    "skos:altLabel": "label",
    "skos:hiddenLabel": "hidden label",
    "skos:definition": "displayed definition",
    "skos:broader": "parent",
    **{f"skos:{relation}Match": f"{relation} match" for relation in term_entries.MAPPING_RELATIONS},
    "okr:review": "review",
    "owl:deprecated": "deprecated",
    "dcterms:isReplacedBy": "replacement",
}
_OWNER_PREDICATES = ("okr:defines", "okr:scope", "okr:factOf")
"""The properties from a definition, a statement and a fact to its term."""
_NODE_PREDICATES = ("rdf:value", "okr:review", "okr:factStatus", "okr:doubted")
_Facts = set[tuple[str, str, str]]


def diff_terms(old_graph: Store, new_graph: Store, changed_quads: Iterable[Quad] | None = None) -> list[TermDifference]:
    """Return the sorted differences between `old_graph` and `new_graph`, matching terms by IRI.

    A statement or fact that is reworded or loses one of its sources does not count as changed. Given the added
    and removed `changed_quads`, only their terms are compared, which is much faster.
    """
    terms = None if changed_quads is None else _find_changed_terms((old_graph, new_graph), changed_quads)
    old_facts, new_facts = _collect_facts(old_graph, terms), _collect_facts(new_graph, terms)
    removed, added = (
        set(_verbalize_facts(old_graph, old_facts - new_facts)),
        set(_verbalize_facts(new_graph, new_facts - old_facts)),
    )
    differences = [
        TermDifference(GraphNode(old_graph, iri).label, iri, "removed", *rest) for iri, *rest in removed - added
    ]
    differences += [
        TermDifference(GraphNode(new_graph, iri).label, iri, "added", *rest) for iri, *rest in added - removed
    ]
    return sorted(
        differences,
        key=lambda difference: (
            difference.term.casefold(),
            difference.iri,
            difference.aspect != "term",
            difference.aspect,
            difference.change == "added",
            difference.value,
        ),
    )


def _find_changed_terms(graphs: Iterable[Store], changed_quads: Iterable[Quad]) -> set[str]:
    terms, nodes = set[str](), set[str]()
    for subject, predicate, value, _ in changed_quads:
        name = compress_iri(predicate.value)
        if name in _OWNER_PREDICATES:
            terms.add(value.value)
        if name in _ASPECTS or name == "skos:inScheme":
            terms.add(subject.value)
        if name in _NODE_PREDICATES:
            nodes.add(subject.value)
    return terms.union(
        term for graph in graphs for name in _OWNER_PREDICATES for _, term in _iter_pairs(graph, name, subjects=nodes)
    )


def _iter_pairs(
    graph: Store, predicate: str, *, subjects: Iterable[str] | None = None, values: Iterable[str] | None = None
) -> Iterator[tuple[str, str]]:
    """Yield the (subject, value) pairs of `predicate`, restricted to the IRIs `subjects` or `values` if given."""
    predicate_node = expand_curie(predicate)
    for subject_node in [None] if subjects is None else map(NamedNode, subjects):
        for value_node in [None] if values is None else map(NamedNode, values):
            for subject, _, value, _ in graph.quads_for_pattern(
                subject_node, predicate_node, value_node, DefaultGraph()
            ):
                yield subject.value, value.value


def _collect_facts(graph: Store, selected_terms: set[str] | None) -> _Facts:
    active_terms = {term for term, _ in _iter_pairs(graph, "skos:inScheme", subjects=selected_terms)}
    terms = active_terms | {term for term, _ in _iter_pairs(graph, "owl:deprecated", subjects=selected_terms)}
    facts = {(term, "term", "") for term in active_terms}
    for predicate, aspect in _ASPECTS.items():
        pairs = _iter_pairs(graph, predicate, subjects=selected_terms)
        facts |= {(term, aspect, value) for term, value in pairs if term in terms}
    owners = [pair for name in _OWNER_PREDICATES for pair in _iter_pairs(graph, name, values=selected_terms)]
    nodes = None if selected_terms is None else {node for node, _ in owners}
    texts, reviews, statuses, doubted = (dict(_iter_pairs(graph, name, subjects=nodes)) for name in _NODE_PREDICATES)
    for node, term in owners:
        if node in statuses:
            facts.add((term, "fact", f"{node} {statuses[node]} {node in doubted}"))
        else:
            facts.add((term, "definition", texts[node]) if node in texts else (term, "property", node))
        if node in reviews:
            facts.add((term, parse_review_status(reviews[node]), node))
    return facts


def _verbalize_node(node: GraphNode, term: str) -> str:
    """Return the text of `node`, a definition, statement or fact of the term with the IRI `term`."""
    if node.get_value("okr:factOf"):
        return fact_entries.verbalize_fact(node)
    return node.get_value("rdf:value") or statement_text.verbalize_statement(node, term)


def _verbalize_facts(graph: Store, facts: _Facts) -> Iterator[tuple[str, str, str]]:
    """Yield `facts` with each IRI value replaced by a label or by the text of the statement."""
    statements = defaultdict(set)
    for term, aspect, value in facts:
        if aspect == "property":
            statements[term].add(value)
        elif aspect in ("parent", "replacement"):
            yield term, aspect, GraphNode(graph, value).label
        elif aspect in ("accepted", "edited", "added"):
            yield term, "review", f"{aspect}: {_verbalize_node(GraphNode(graph, value), term)}"
        elif aspect == "fact":
            yield term, aspect, _verbalize_node(GraphNode(graph, value.partition(" ")[0]), term)
        elif aspect == "review":
            yield term, aspect, parse_review_status(value)
        else:
            yield term, aspect, "" if aspect == "deprecated" else value
    for term, changed_iris in statements.items():
        for statement in term_entries.find_top_level_statements(GraphNode(graph, term)):
            if statement.iri in changed_iris:
                yield term, "property", statement_text.verbalize_statement(statement, term)
