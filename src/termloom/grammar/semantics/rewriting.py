"""Structural edits of a meaning graph."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.nlp.patterns import build_word_set

_QUANTIFIERS = build_word_set("some one two three more both each all any many most several")


def substitute_nodes(meaning: MeaningGraph, substitutes: Mapping[int, Sequence[int]]) -> MeaningGraph:
    """Return `meaning` in which each edge, root and governor refers to the `substitutes` of a node in its place.

    Node indexes do not change, so a replaced node stays in `nodes` with no edge.
    """

    def map_indexes(indexes: Iterable[int]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(new for index in indexes for new in substitutes.get(index, (index,))))

    edges = {
        (head, edge.role, edge.preposition, dependent): replace(edge, head=head, dependent=dependent)
        for edge in meaning.edges
        for head in map_indexes([edge.head])
        for dependent in map_indexes([edge.dependent])
        if head != dependent
    }
    return replace(
        meaning,
        nodes=tuple(replace(node, governors=map_indexes(node.governors)) for node in meaning.nodes),
        edges=tuple(edges.values()),
        roots=map_indexes(meaning.roots),
        alternatives=tuple(group for group in meaning.alternatives if not set(group) <= substitutes.keys()),
    )


def collapse_quantifiers(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with *some of the bones* and *one or more of the bones* reduced to *the bones*.

    The quantifier is dropped as a determiner is, but not under a negation: *not all of them* differs from *none*.
    """
    nodes, substitutes = list(meaning.nodes), dict[int, list[int]]()
    for edge in meaning.edges:
        if edge.preposition == "of" and edge.head > 0 and nodes[edge.head].text in _QUANTIFIERS:
            substitutes.setdefault(edge.head, []).append(edge.dependent)
    if not substitutes or any(node.negated for node in nodes) or not substitutes.keys().isdisjoint(meaning.genus):
        return meaning
    if any(not set(group) <= substitutes.keys() and set(group) & substitutes.keys() for group in meaning.alternatives):
        return meaning
    for quantifier, nouns in sorted(substitutes.items(), reverse=True):
        for noun in nouns:
            start = nodes[quantifier if noun == nouns[0] else noun].phrase[0]
            nodes[noun] = replace(
                nodes[noun], governors=nodes[quantifier].governors, phrase=(start, nodes[noun].phrase[1])
            )
    # The bones are no quantity of a word to which *many* was attached as one.
    edges = tuple(edge for edge in meaning.edges if edge.role != "quantity" or edge.dependent not in substitutes)
    return substitute_nodes(replace(meaning, nodes=tuple(nodes), edges=edges), substitutes)


def reattach_clause(meaning: MeaningGraph, index: int, noun: int) -> MeaningGraph:
    """Return `meaning` with node `index` attached to `noun`, which replaces its governors in all its clauses."""
    nodes, descendants = list(meaning.nodes), {index}
    for position in range(index + 1, len(nodes)):
        if not descendants.isdisjoint(nodes[position].governors):
            descendants.add(position)
    governors, nodes[index] = nodes[index].governors, replace(nodes[index], governors=(noun,))
    edges = (
        replace(edge, dependent=noun, score=1.0) if edge.head in descendants and edge.dependent in governors else edge
        for edge in meaning.edges
    )
    return replace(meaning, nodes=tuple(nodes), edges=tuple(dict.fromkeys(edges)))
