"""Corrections of the role or score of single edges, where the words next to them leave one reading."""

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph
from termloom.nlp.patterns import build_word_set

_AGENTIVE_PARTICIPLES = build_word_set("caused characterized marked triggered")
_TIMED_VERBS = build_word_set("develop occur begin start appear happen recur")
_INTRANSITIVE_VERBS = build_word_set("work function develop grow form move beat")


def repair_roles(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return the reading `meaning` of a phrase in `sentence`, with the role or score of some edges corrected.

    The noun in *caused by many of the defects* is an agent, *the right way* after *work* is a manner, *days* in
    *develops days later* is a time, *properly* after an object modifies its verb, and the purpose
    in *a form of therapy to relieve pain* holds of the term whether it attaches to *form* or to *therapy*.
    """
    nodes = meaning.nodes
    edges = [edge for edge in meaning.edges if TERM_INDEX not in (edge.head, edge.dependent)]
    verbs_with_agent = {edge.head for edge in edges if edge.role == "ag"}
    repaired: dict[MeaningEdge, MeaningEdge] = {}
    for edge in edges:
        head, dependent = nodes[edge.head], nodes[edge.dependent]
        if (edge.role, edge.preposition, dependent.pos) == ("other", "by", "noun"):
            if head.text in _AGENTIVE_PARTICIPLES and edge.head not in verbs_with_agent:
                repaired[edge] = replace(edge, role="ag", preposition=None)
        elif (edge.role, dependent.text) == ("th", "way") and edge.head < edge.dependent:
            if head.lemma in _INTRANSITIVE_VERBS:
                subjects = (other for other in edges if (other.head, other.role) == (edge.head, "ag"))
                repaired |= {other: replace(other, role="th") for other in subjects}
                repaired[edge] = replace(edge, role="other", preposition="in")
        elif edge.role == "th" and edge.head < edge.dependent and dependent.classes[:1] == ("Time",):
            if head.lemma in _TIMED_VERBS:
                subjects = (other for other in edges if (other.head, other.role) == (edge.head, "ag"))
                repaired |= {other: replace(other, role="th") for other in subjects}
                repaired[edge] = replace(edge, role="time")
        elif edge.role == "manner" and head.pos == "noun" and dependent.pos == "adv" and edge.head < edge.dependent:
            verbs = [index for index in head.governors if 0 <= index < edge.head and nodes[index].pos == "verb"]
            repaired[edge] = replace(edge, head=verbs[-1], score=1.0) if verbs else edge
        elif edge.role == "purpose" and meaning.through and edge.head in meaning.genus:
            is_adjacent = sentence[head.start + len(head.text) : dependent.start] == " to "
            repaired[edge] = replace(edge, score=1.0) if is_adjacent else edge
    return replace(meaning, edges=tuple(repaired.get(edge, edge) for edge in meaning.edges)) if repaired else meaning
