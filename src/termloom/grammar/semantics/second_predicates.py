"""A defining phrase followed by a second predicate of its term: *a cyst*, and *may cause pain*.

Each is parsed on its own, so an error in one does not affect the other.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.nlp.words import Word

PREDICATE_SEPARATOR_DEP = "separator"
"""The `Word.dep` of the word between a defining phrase and its second predicate."""


def find_predicate_separator(words: Sequence[Word]) -> int:
    """Return the index in `words` of the word before a second predicate, or 0 if there is none."""
    return next((index for index, word in enumerate(words) if word.dep == PREDICATE_SEPARATOR_DEP), 0)


def add_predicate(meaning: MeaningGraph, predicate: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with the nodes and edges of `predicate`, or unchanged if the term is not its subject.

    The genus stays that of `meaning`. A predicate noun of `predicate` is linked to the term by `isa`.
    """
    if not any(TERM_INDEX in (edge.head, edge.dependent) for edge in predicate.edges):
        return meaning

    def shift_index(index: int) -> int:
        return index if index == TERM_INDEX else index + len(meaning.nodes)

    def shift_indexes(indexes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(map(shift_index, indexes))

    edges = [edge for edge in predicate.edges if (edge.head, edge.role) != (TERM_INDEX, "isa")]
    edges += [MeaningEdge(TERM_INDEX, "isa", index) for index in predicate.genus]
    nodes = list(predicate.nodes)
    if predicate.genus in predicate.alternatives and nodes[predicate.genus[0]].negated:
        for index in predicate.genus:  # "is not an allergy or an infection" denies both.
            nodes[index] = replace(nodes[index], negated=True)
    verbs = tuple(index for index in predicate.roots if predicate.nodes[index].pos == "verb")
    return replace(
        meaning,
        nodes=(*meaning.nodes, *(replace(node, governors=shift_indexes(node.governors)) for node in nodes)),
        edges=(
            *meaning.edges,
            *(replace(edge, head=shift_index(edge.head), dependent=shift_index(edge.dependent)) for edge in edges),
        ),
        roots=meaning.roots + shift_indexes(verbs),
        through=meaning.through + shift_indexes(predicate.through),
        alternatives=(*meaning.alternatives, *map(shift_indexes, predicate.alternatives)),
        unparsed=meaning.unparsed + predicate.unparsed,
    )
