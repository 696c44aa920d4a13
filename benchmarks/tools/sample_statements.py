"""Print random isa links and role statements of a knowledge base, each beside its sentence, for a reader to judge.

    python benchmarks/tools/sample_statements.py KB --seed 1

A statement is spelt out from its edges, never from its stored phrase, so that a wrong attachment shows. TERM stands for
the term that the statement holds of, and round brackets hold what is attached to the word before them. A clause
inside another statement is not drawn by itself: it is spelt out in that statement, which is wrong if it is.
"""

import argparse
import random
from collections.abc import Iterator

from pyoxigraph import Store

from termloom.api.knowledge_base import KnowledgeBase
from termloom.storage.graph_nodes import GraphNode
from termloom.storage.statement_text import get_fillers
from termloom.terminology.vocabulary import prefixes

_ISA = """SELECT ?child ?definition ?parent { ?parent okr:sub ?child .
    ?link rdf:subject ?child ; rdf:object ?parent ; rdf:predicate okr:isa ; okr:status okr:Definite .
    ?definition okr:states ?link }"""
_ROLES = """SELECT ?statement ?definition ?term { ?definition okr:states ?statement ; okr:defines ?term .
    FILTER NOT EXISTS { ?statement rdf:predicate okr:isa }
    FILTER NOT EXISTS { ?statement okr:restricts|rdf:subject ?noun FILTER (?noun != ?term) }
    FILTER NOT EXISTS { ?outer ?role ?statement
        FILTER (?role NOT IN (okr:states, okr:inherits, okr:refines, okr:contradicts)) } }"""
_NOT_ROLES = ("okr:scope", "okr:restricts")
_ROLE_LABELS = {
    "ag": "subject",
    "th": "object",
    "prop": "complement",
    "partOf": "part of",
    "of": "relates to",
    "attr": "is",
}


def sample_rows(graph: Store, query: str, unit: tuple[int, ...], count: int, seed: int) -> list[list[GraphNode]]:
    """Sample `count` distinct values of the columns `unit` uniformly, and return one random row for each."""
    rows: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for row in sorted(tuple(node.value for node in row) for row in graph.query(query, prefixes=prefixes())):
        rows.setdefault(tuple(row[column] for column in unit), []).append(row)
    rng = random.Random(seed)
    groups = rng.sample(list(rows.values()), min(count, len(rows)))
    return [[GraphNode(graph, iri) for iri in rng.choice(group)] for group in groups]


def format_modality(statement: GraphNode) -> str:
    hedge = ", ".join(sorted(statement.get_values("okr:hedge")))
    return (hedge and f"[hedged: {hedge}] ") + "NOT " * bool(statement.get_value("okr:neg"))


def format_edges(node: GraphNode, term: GraphNode, ancestors: tuple[str, ...]) -> Iterator[str]:
    for filler in get_fillers(node):
        names = [name for name, values in node.properties.items() if filler.iri in values]
        preposition = next((name[5:].replace("_", " ") for name in names if name.startswith("prep:")), "")
        role = next(name[4:] for name in names if name.startswith("okr:") and name not in _NOT_ROLES)
        if role == "th" and not node.get_values("okr:ag"):
            role = "undergoer"
        in_label = (
            not preposition and not node.get_value("okr:status") and filler.label.lower()[:4] in node.label.lower()
        )
        if not in_label:
            inner = format_node(filler, term, ancestors, is_complement=bool(node.get_value("okr:status")))
            yield f"{preposition or _ROLE_LABELS.get(role, role)}: {inner}"


def format_node(node: GraphNode, term: GraphNode, ancestors: tuple[str, ...] = (), is_complement: bool = False) -> str:
    if node.iri == term.iri:
        return "TERM"
    if node.iri in ancestors or node.has_type("okr:Concept"):
        return node.label
    ancestors = (*ancestors, node.iri)
    if node.get_value("rdf:predicate"):
        role = node.get_value("rdf:predicate").rpartition("#")[2]
        relation = node.get_value("okr:preposition") or _ROLE_LABELS.get(role, role)
        return f"{format_modality(node)}{relation}: {format_node(node.get_objects('rdf:object')[0], term, ancestors)}"
    links = node.find_referrers("rdf:subject")
    inner = [
        format_node(modifier, term, ancestors)
        for modifier in (*links, *node.find_referrers("okr:restricts"))
        if modifier.iri not in ancestors
    ]
    parts = "; ".join([*format_edges(node, term, ancestors), *inner])
    # A complement carries the status that follows from the words above it: in "stops working", it does not work.
    modality = (
        format_modality(node).replace("NOT ", "[so, in effect, not] ") if is_complement else format_modality(node)
    )
    return modality + node.label + (parts and f" ({parts})")


def get_sentence(definition: GraphNode) -> str:
    return " ".join(definition.get_objects("oa:hasSelector")[0].get_value("oa:exact").split())


def format_samples(graph: Store, seed: int, count: int) -> Iterator[str]:
    for number, (child, definition, parent) in enumerate(sample_rows(graph, _ISA, (0, 2), count, seed), 1):
        yield f"I{number}. {child.label} IS A {parent.label}\n    {get_sentence(definition)}"
    for number, (statement, definition, term) in enumerate(sample_rows(graph, _ROLES, (0,), count, seed), 1):
        yield f"R{number}. {term.label}: {format_node(statement, term)}\n    {get_sentence(definition)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kb")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=200, help="of each kind")
    options = parser.parse_args()
    with KnowledgeBase(options.kb) as knowledge:
        print(*format_samples(knowledge.graph, options.seed, options.count), sep="\n")


if __name__ == "__main__":
    main()
