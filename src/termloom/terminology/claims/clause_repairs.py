"""Rewrites of a reading that attach a clause to the noun that it describes, which is mostly the genus."""

import re

from msgspec.structs import replace

from termloom.grammar.semantics.rewriting import reattach_clause, substitute_nodes
from termloom.grammar.semantics.tkr import MeaningEdge, MeaningGraph, MeaningNode
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.genus import STRUCTURE_NOUNS, is_physical
from termloom.terminology.identity.semantic_groups import get_semantic_groups

_CONSTITUTED_NOUNS = build_word_set(
    "set series sequence collection cluster network bundle tangle band layer sheet piece mass clump patch"
)
"""Nouns that denote nothing but their object: what holds of the tissue holds of *a band of tissue*."""
_MATERIAL_NOUNS = build_word_set("tissue cartilage skin muscle bone fat")
_COMPOSITION_VERBS = build_word_set("compose consist contain")
_NONRESTRICTIVE_PRONOUN = re.compile(r"(?: \([^()]*\))?, which (?:is |are )?(?:\w+ly )?")
_RESTRICTIVE_PRONOUN = re.compile(r"(?: \([^()]*\))? that (?:\w+ly )?(\w+)")
_CAUSAL_VERBS = build_word_set("cause result lead")
_EXPLANATION = re.compile(r"(?<=which )means (?:that )?(?:it|they) ")
_INSERTION = re.compile(r", [^,]+, that ")
_RESULT_PARTICIPLES = build_word_set("resulting leading causing")


def repair_clause_attachments(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning`, a reading with one genus of a phrase in `sentence`, with the rewrites of this module."""
    meaning = _attach_modifiers_to_pair_object(meaning)
    if "verb" not in [node.pos for node in meaning.nodes]:
        return meaning
    meaning = _attach_clauses_to_genus(_remove_explaining_verb(meaning, sentence), sentence)
    meaning = _attach_clauses_after_insertion(meaning, sentence)
    for index in range(meaning.genus[0] + 2, len(meaning.nodes)):
        verb = meaning.nodes[index]
        if verb.pos != "verb" or not verb.governors or any(edge.dependent == index for edge in meaning.edges):
            continue
        if verb.text in _RESULT_PARTICIPLES and sentence.endswith(", ", 0, verb.start):
            meaning = _attach_result_to_genus(meaning, index)
        elif (noun := _find_antecedent(meaning, index, sentence)) is not None:
            meaning = reattach_clause(meaning, index, noun)
    return meaning


def _attach_result_to_genus(meaning: MeaningGraph, index: int) -> MeaningGraph:
    """Return `meaning` with the participle `index` in *a disorder in which fat builds up, causing X* on the genus."""
    (genus,), nodes = meaning.genus, list(meaning.nodes)
    governor = nodes[nodes[index].governors[-1]]
    if not _is_condition(nodes[genus]) or not (governor.pos == "verb" or is_physical(governor)):
        return meaning
    modals = (node.modal for node in reversed(nodes[genus:index]) if node.pos == "verb" and not node.negated)
    nodes[index] = replace(nodes[index], governors=(genus,), modal=next(filter(None, modals), None))
    edges = (
        replace(edge, dependent=genus, score=1.0) if edge.head == index > edge.dependent else edge
        for edge in meaning.edges
    )
    return replace(meaning, nodes=tuple(nodes), edges=tuple(dict.fromkeys(edges)))


def _find_antecedent(meaning: MeaningGraph, index: int, sentence: str) -> int | None:
    """Return the noun that the relative clause of the verb `index` describes, if `meaning` attaches it to another."""
    (genus,), nodes, verb = meaning.genus, meaning.nodes, meaning.nodes[index]
    participles = [node for node in nodes[genus:index] if node.pos == "verb" and node.governors == (genus,)]
    if verb.governors == (genus,):  # "an organ that stores bile, which contains salts"
        noun = nodes[index - 1]
        follows_noun = _NONRESTRICTIVE_PRONOUN.fullmatch(sentence, noun.start + len(noun.text), verb.start)
        is_composition = verb.lemma in _COMPOSITION_VERBS and is_physical(noun)
        return index - 1 if participles and follows_noun and is_composition else None
    noun = nodes[noun_index := verb.governors[-1]]
    pronoun = _RESTRICTIVE_PRONOUN.match(sentence, noun.start + len(noun.text))
    if noun.pos != "noun" or not pronoun or not any(_is_subject(edge, index, noun_index) for edge in meaning.edges):
        return None
    if any(node.pos == "verb" and node not in participles for node in nodes[genus:noun_index]):
        return None
    if participles and participles[0].text == "found" and verb.modal and _is_organism(nodes[genus]):
        return genus  # "a parasite found in fresh water that can cause diarrhea"
    if noun.classes[:1] != ("BodyPart",) or noun.determiner not in ("the", "your"):
        return None
    if verb.lemma in _CAUSAL_VERBS and not is_physical(nodes[genus]):
        return genus  # "a buildup of air in the chest cavity that can cause pain"
    # A body has only one liver, so the clause of "an enzyme made in the liver that digests fat" cannot restrict it.
    is_unique = noun.lemma not in STRUCTURE_NOUNS and noun.lemma not in _MATERIAL_NOUNS
    is_adjunct = all(governor == genus or nodes[governor] in participles for governor in noun.governors)
    is_plural_verb, is_plural_genus = pronoun[1] in ("are", "do", verb.lemma), nodes[genus].text != nodes[genus].lemma
    return genus if is_unique and is_adjunct and (verb.modal or is_plural_verb == is_plural_genus) else None


def _is_subject(edge: MeaningEdge, verb: int, noun: int) -> bool:
    return edge.head == verb and edge.dependent == noun and edge.role in ("ag", "th")


def _is_condition(node: MeaningNode) -> bool:
    return "condition" in get_semantic_groups(node.classes[:2])


def _is_organism(node: MeaningNode) -> bool:
    return "organism" in get_semantic_groups(node.classes[:1])


def _attach_clauses_to_genus(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with the clauses of the nouns below the genus attached to the genus, where they hold of it.

    That is any clause in *a band of tissue that…*, the participle in *a loss of control, resulting in…*, and the
    clauses in *a defect, present at birth, that…* and *a complication of diabetes in which…*.
    """
    (genus,), nodes = meaning.genus, meaning.nodes
    index = next((index for index in range(genus + 2, len(nodes)) if nodes[index].pos == "verb"), None)
    if index is None or nodes[genus + 1].pos == "verb" or min(nouns := nodes[index].governors, default=0) <= genus:
        return meaning
    if any(edge.dependent == index for edge in meaning.edges):
        return meaning
    verb, head = nodes[index], nodes[genus]
    objects = {edge.dependent for edge in meaning.edges if edge.head == genus and edge.preposition == "of"}
    is_material = nodes[nouns[0]].text in _MATERIAL_NOUNS and is_physical(head)
    is_constituted = head.lemma in _CONSTITUTED_NOUNS or is_material
    is_constituted = is_constituted and objects >= set(nouns) and not nodes[nouns[0]].determiner
    is_result = verb.text in _RESULT_PARTICIPLES and sentence.endswith(", ", 0, verb.start)
    is_setting = (
        not (is_physical(head) or any(is_physical(nodes[noun]) for noun in nouns))
        and objects >= set(nouns)
        and any((edge.head, edge.preposition) == (index, "in") and edge.dependent in nouns for edge in meaning.edges)
    )
    is_result = is_result and _is_condition(head)
    follows_insertion = sentence.endswith(", that ", 0, verb.start)
    if not (is_constituted or is_result or is_setting or follows_insertion):
        return meaning
    for sibling in [position for position in range(index, len(nodes)) if nodes[position].governors == nouns]:
        if nodes[sibling].pos == "verb":
            meaning = reattach_clause(meaning, sibling, genus)
    return meaning


def _attach_clauses_after_insertion(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with the last clause of *a disorder, marked by a rash, that causes…* attached to the genus."""
    (genus,), nodes = meaning.genus, meaning.nodes
    genus_end = nodes[genus].start + len(nodes[genus].text)
    if not (insertion := _INSERTION.match(sentence, genus_end)):
        return meaning
    verbs = [index for index, node in enumerate(nodes) if node.pos == "verb" and node.start > genus_end]
    following = [index for index in verbs if nodes[index].start >= insertion.end()]
    if not following or verbs[0] != genus + 1 or min(nouns := nodes[following[0]].governors, default=0) <= genus:
        return meaning
    for index in following if max(nouns) < following[0] else ():
        if nodes[index].governors == nouns and all(edge.dependent != index for edge in meaning.edges):
            meaning = reattach_clause(meaning, index, genus)
    return meaning


def _remove_explaining_verb(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with *a diuretic, which means that it removes water* as *a diuretic that removes water*."""
    if "which means" not in sentence:
        return meaning
    (genus,), nodes = meaning.genus, meaning.nodes
    index = next((index for index, node in enumerate(nodes) if node.text == "means" and node.pos == "verb"), None)
    if index is None or nodes[index].governors != (genus,) or not _EXPLANATION.match(sentence, nodes[index].start):
        return meaning
    kept_nodes = tuple(replace(node, governors=()) if node is nodes[index] else node for node in nodes)
    edges = tuple(
        replace(edge, score=1.0) if edge.dependent == index + 1 else edge
        for edge in meaning.edges
        if edge.head != index
    )
    return substitute_nodes(replace(meaning, nodes=kept_nodes, edges=edges), {index: (genus,), index + 1: (genus,)})


def _attach_modifiers_to_pair_object(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with the phrases and clauses of the genus *pair* attached to its object, which is the parent."""
    (genus,), nodes = meaning.genus, meaning.nodes
    edges_of_pair = meaning.edges if nodes[genus].lemma == "pair" else ()
    objects = [edge.dependent for edge in edges_of_pair if edge.head == genus and edge.preposition == "of"]
    if len(objects) != 1:
        return meaning
    edges = (
        replace(edge, head=objects[0]) if edge.head == genus and edge.dependent > objects[0] else edge
        for edge in meaning.edges
    )
    meaning = replace(meaning, edges=tuple(edges))
    for index, node in enumerate(nodes):
        if index > objects[0] and node.governors == (genus,):
            meaning = reattach_clause(meaning, index, objects[0])
    return meaning
