"""Resolution of the third-person pronouns of a phrase whose antecedent is certain."""

from termloom.grammar.semantics.rewriting import substitute_nodes
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningGraph, MeaningNode

_IS_PLURAL_BY_PRONOUN = {"it": False, "they": True, "them": True}
_CORE_ROLES = ("ag", "th")


def resolve_pronouns(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with each *it*, *they* and *them* that has one possible antecedent replaced by that noun.

    An object refers to the object of the preceding coordinated verb: *makes insulin but does not use it*. A subject
    refers to the only earlier noun that agrees with it in number: *occurs in men when they age*.
    """
    substitutes = {
        index: antecedents
        for index, node in enumerate(meaning.nodes)
        if node.pos == "pron" and node.text in _IS_PLURAL_BY_PRONOUN
        if (antecedents := _find_antecedents(meaning, index))
    }
    return substitute_nodes(meaning, substitutes) if substitutes else meaning


def _find_antecedents(meaning: MeaningGraph, pronoun: int) -> list[int]:
    nodes, is_plural = meaning.nodes, _IS_PLURAL_BY_PRONOUN[meaning.nodes[pronoun].text]
    in_edges = [edge for edge in meaning.edges if edge.dependent == pronoun]
    if not in_edges or any(edge.role not in _CORE_ROLES for edge in in_edges):
        return []
    verb = in_edges[0].head
    if any(edge.head == pronoun for edge in meaning.edges):  # The pronoun in "makes it hard to walk" has no referent.
        return []
    if verb < pronoun:
        objects = _find_coordinated_objects(meaning, verb)
        is_object_plural = len(objects) > 1 or any(_is_plural(nodes[index]) for index in objects)
        return objects if is_object_plural == is_plural else []
    if any(edge.head == verb and edge.role == "prop" for edge in meaning.edges):  # "it takes time to heal"
        return []
    earlier_edges = [edge for edge in meaning.edges if max(edge.head, edge.dependent) < pronoun]
    if any(TERM_INDEX in (edge.head, edge.dependent) for edge in earlier_edges):
        return []
    excluded = {  # compound nouns, and the genus in "a disorder in which"
        edge.dependent
        for edge in earlier_edges
        if edge.dependent < edge.head and (edge.role, edge.preposition) in (("of", None), ("loc", "in"))
    }
    nouns = [index for index in range(pronoun) if nodes[index].pos == "noun" and index not in excluded]
    candidates = [index for index in nouns if _is_plural(nodes[index]) == is_plural]
    has_coordination = len({(edge.head, edge.role) for edge in earlier_edges if edge.dependent in nouns}) < sum(
        edge.dependent in nouns for edge in earlier_edges
    )
    return candidates if len(candidates) == 1 and not (is_plural and has_coordination) else []


def _find_coordinated_objects(meaning: MeaningGraph, verb: int) -> list[int]:
    """Return the noun objects of the last verb before `verb` that has the same agent and governors."""
    nodes = meaning.nodes

    def get_arguments(head: int, role: str) -> list[int]:
        return [edge.dependent for edge in meaning.edges if edge.head == head and edge.role == role]

    for other in reversed(range(verb)):
        is_sibling = nodes[other].pos == "verb" and nodes[other].governors == nodes[verb].governors
        are_gerunds = nodes[verb].text.endswith("ing") and nodes[other].text.endswith("ing")
        agents = get_arguments(verb, "ag")
        if is_sibling and agents == get_arguments(other, "ag") and (agents or are_gerunds):
            objects = get_arguments(other, "th")
            is_usable = all(other < index < verb and nodes[index].pos == "noun" for index in objects)
            return objects if is_usable and not any(nodes[index].negated for index in objects) else []
    return []


def _is_plural(node: MeaningNode) -> bool:
    return node.text.lower() != node.lemma.lower() or node.lemma == "people"
