"""Predicate adjectives and nouns that are clauses, not modifiers.

The parser makes *weak* an attribute of *bones* in *bones that are weak*, *the bones are weak* and *the bones can
become weak* alike. Only the first describes a kind of bone. Here the second becomes a clause of *be*, and in the third
*weak* becomes the complement of *become*, whose hedge it then shares.
"""

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph, MeaningNode
from termloom.lexicon.table import load_lexicon

_CLAUSE_LEVEL_ROLES = ("time", "cause", "result")


def insert_copular_clauses(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with each predicative adjective or noun attached to its verb, or to a new *be*."""
    nodes, edges = list(meaning.nodes), []
    copulas: dict[int, int] = {}
    for edge in meaning.edges:
        if not _is_predicate(meaning, edge):
            edges.append(edge)
            continue
        predicate = nodes[edge.dependent]
        verbs = [
            governor
            for governor in predicate.governors
            if nodes[governor].pos == "verb" and _is_argument(meaning, governor, edge)
        ]
        if verbs:
            edges += [MeaningEdge(verb, "prop", edge.dependent, None, edge.score) for verb in verbs]
        elif edge.head != TERM_INDEX and edge.dependent in nodes[edge.head].governors:
            if edge.dependent not in copulas:
                copulas[edge.dependent] = len(nodes)
                nodes.append(_build_copula_node(predicate))
            verb = copulas[edge.dependent]
            edges += [MeaningEdge(verb, "th", edge.head, None, edge.score), MeaningEdge(verb, "prop", edge.dependent)]
        else:
            edges.append(edge)
    if not copulas:
        return replace(meaning, edges=tuple(dict.fromkeys(edges)))

    def redirect_edge(edge: MeaningEdge) -> MeaningEdge:
        if edge.head in copulas and (edge.dependent in nodes[edge.head].governors or edge.role in _CLAUSE_LEVEL_ROLES):
            edge = replace(edge, head=copulas[edge.head])
        if edge.dependent in copulas and edge.head != copulas[edge.dependent]:
            edge = replace(edge, dependent=copulas[edge.dependent])
        return edge

    return replace(
        meaning,
        nodes=tuple(nodes),
        edges=tuple(dict.fromkeys(map(redirect_edge, edges))),
        roots=tuple(copulas.get(root, root) for root in meaning.roots),
        genus=tuple(head for head in meaning.genus if head not in copulas),
    )


def _is_predicate(meaning: MeaningGraph, edge: MeaningEdge) -> bool:
    if edge.preposition or edge.dependent <= edge.head or edge.role in ("ag", "th", "prop", "named", "lexical"):
        return False
    predicate = meaning.nodes[edge.dependent]
    is_nominal_head = edge.head == TERM_INDEX or meaning.nodes[edge.head].pos in ("noun", "pron")
    return is_nominal_head and predicate.pos in ("adj", "noun") and edge.head not in predicate.governors


def _is_argument(meaning: MeaningGraph, verb: int, edge: MeaningEdge) -> bool:
    """Return whether the predicate depends on `verb` without a direct edge, unlike in *if bones are weak*."""
    return not any(other.head == verb and other.dependent == edge.dependent for other in meaning.edges) and (
        verb < edge.dependent
    )


def _build_copula_node(predicate: MeaningNode) -> MeaningNode:
    classes = load_lexicon().classes("be", "verb")
    return MeaningNode("is", predicate.start, "be", "verb", classes, predicate.governors, predicate.phrase)
