"""Readings that make the term a member of a class: *part of a group of disorders known as…*."""

import re

from msgspec.structs import replace

from termloom.grammar.semantics.rewriting import reattach_clause
from termloom.grammar.semantics.tkr import MeaningGraph
from termloom.nlp.patterns import build_word_set

_MEMBER_NOUNS = build_word_set("part member one")
_CLASS_NOUNS = build_word_set("group family class category spectrum")
_DISORDER_NOUNS = build_word_set("condition disorder disease")
_MEMBER_CLASSES = build_word_set("Disease Drug")
"""The semantic classes of which a group is a class. A group of cells or symptoms is a whole with parts."""
_COLLECTIVE_PREDICATE = re.compile(
    r"\b(?:includ\w+|rang(?:es?|ing)|var(?:y|ies|ying)|differ\w*|shar(?:es?|ing)|overlap\w*|similar|same|together"
    r"|collectively|estimated|percent|accounts?|in \d[\d,]+)\b"
)
"""Matches what is true only of a class as a whole: its members, their differences and their total frequency."""


def resolve_membership(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return the reading `meaning` of a phrase in `sentence` with the members of a class as its genus.

    In *part of a spectrum of disorders that…* the genus becomes *disorders*, with the clauses that hold of each
    member. Any other reading is returned unchanged.
    """
    if len(meaning.genus) != 1:
        return meaning
    nodes, chain = meaning.nodes, list(meaning.genus)
    while (index := _find_next_noun(meaning, chain[-1])) is not None:
        chain.append(index)
    *outer_nouns, genus = chain
    through = tuple(sorted({*meaning.through, *outer_nouns}))
    lemmas, node = [nodes[index].lemma for index in through], nodes[genus]
    if _CLASS_NOUNS.isdisjoint(lemmas) or lemmas[0] in _CLASS_NOUNS or node.text.lower() == node.lemma:
        return meaning
    if node.lemma not in _DISORDER_NOUNS and _MEMBER_CLASSES.isdisjoint(node.classes[:1]):
        return meaning
    edges = (
        replace(edge, head=genus) if edge.head in outer_nouns and edge.dependent > genus else edge
        for edge in meaning.edges
    )
    meaning = replace(meaning, edges=tuple(edges), genus=(genus,), through=through)
    for index in range(genus + 1, len(nodes)):
        if nodes[index].pos == "verb" and not set(nodes[index].governors).isdisjoint(outer_nouns):
            meaning = reattach_clause(meaning, index, genus)
    return _remove_collective_predicates(meaning, sentence)


def _find_next_noun(meaning: MeaningGraph, head: int) -> int | None:
    """Return the class noun that the node `head` is a member of, or the members of the class noun `head`."""
    lemma = meaning.nodes[head].lemma
    preposition = "in" if lemma in _DISORDER_NOUNS else "of"
    objects = [
        edge.dependent
        for edge in meaning.edges
        if edge.head == head < edge.dependent and edge.preposition == preposition
    ]
    if len(objects) != 1:
        return None
    is_member = lemma in _MEMBER_NOUNS | _DISORDER_NOUNS and meaning.nodes[objects[0]].lemma in _CLASS_NOUNS
    return objects[0] if is_member or lemma in _CLASS_NOUNS else None


def _remove_collective_predicates(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` without the phrases and clauses of its genus that hold only of the whole class."""
    (genus,), nodes = meaning.genus, meaning.nodes

    def list_later_nodes(head: int) -> list[int]:
        """Return `head` and its dependents after the genus, which include a modifier that conjuncts share."""
        return [head, *(edge.dependent for edge in meaning.edges if edge.head == head and edge.dependent > genus)]

    name_indexes = {edge.dependent for edge in meaning.edges if edge.role in ("named", "isa")}
    collective_indexes = {
        index
        for index in range(genus + 1, len(nodes))
        if index not in name_indexes
        and not {genus, *name_indexes}.isdisjoint(nodes[index].governors)
        and any(_COLLECTIVE_PREDICATE.search(sentence, *nodes[other].phrase) for other in list_later_nodes(index))
    }
    return replace(
        meaning,
        nodes=tuple(replace(node, governors=()) if i in collective_indexes else node for i, node in enumerate(nodes)),
        edges=tuple(edge for edge in meaning.edges if collective_indexes.isdisjoint((edge.head, edge.dependent))),
    )
