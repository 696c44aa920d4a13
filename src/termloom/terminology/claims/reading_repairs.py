"""Rewrites of a reading that give each clause its logical arguments, before claims are extracted from it."""

import re

from msgspec.structs import replace

from termloom.grammar.semantics.implied_edges import add_implied_edges
from termloom.grammar.semantics.rewriting import collapse_quantifiers
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge, MeaningGraph, MeaningNode
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.bracket_glosses import add_bracket_glosses
from termloom.terminology.claims.clause_repairs import repair_clause_attachments
from termloom.terminology.claims.coordination_repairs import repair_coordinations
from termloom.terminology.claims.copular_clauses import insert_copular_clauses
from termloom.terminology.claims.gene_lists import repair_gene_list
from termloom.terminology.claims.genus import is_physical
from termloom.terminology.claims.role_repairs import repair_roles

_INSTRUMENTAL_VERBS = build_word_set("use need require design mean intend give take")
_METHOD_NOUNS = build_word_set("use process method way")
_MEANS_CLASSES = frozenset({"Artifact", "Device", "Drug", "Quantity"})
_EXISTENTIAL = re.compile(r" (?:in which|where|occurs when) there (?:is|are) ")


def repair_reading(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return the reading `meaning` of a phrase in `sentence`, with all the rewrites of this module applied."""
    meaning = _remove_false_subjects(add_implied_edges(collapse_quantifiers(meaning)))
    meaning = repair_roles(meaning, sentence)
    if " genes" in sentence:
        meaning = repair_gene_list(meaning, sentence)
    meaning = repair_coordinations(meaning, sentence)
    if len(meaning.genus) == 1:
        meaning = _add_purpose_subjects(repair_clause_attachments(meaning, sentence))
        meaning = _insert_existential_clauses(meaning, sentence) if " there " in sentence else meaning
    return insert_copular_clauses(add_bracket_glosses(meaning, sentence) if "(" in sentence else meaning)


def _remove_false_subjects(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` without the agent edges that purpose clauses wrongly take from a passive verb.

    In *blood is drawn to measure sugar* the blood measures nothing. In *a dye used to stain*, it stains.
    """
    nodes = meaning.nodes
    subjectless_verbs = {
        edge.dependent
        for edge in meaning.edges
        if edge.role == "purpose"
        and edge.head != TERM_INDEX
        and nodes[edge.head].pos == "verb"
        and nodes[edge.head].lemma not in _INSTRUMENTAL_VERBS
        and "VBN" in load_lexicon().tags(nodes[edge.head].text)
    }
    edges = (
        edge
        for edge in meaning.edges
        if not (edge.head in subjectless_verbs and edge.role == "ag" and edge.dependent < edge.head)
    )
    return replace(meaning, edges=tuple(edges)) if subjectless_verbs else meaning


def _insert_existential_clauses(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with *a disorder in which there is X* as *a disorder that is characterized by X*."""
    (genus,), nodes = meaning.genus, list(meaning.nodes)
    settings = [
        edge
        for edge in meaning.edges
        if edge.dependent == genus < edge.head
        and edge.preposition in ("in", "where", "when")
        and nodes[edge.head].pos == "noun"
    ]
    if not settings or is_physical(nodes[genus]) or not _EXISTENTIAL.search(sentence, nodes[genus].start):
        return meaning
    verb, first = len(nodes), nodes[settings[0].head]
    for edge in settings:
        nodes[edge.head] = replace(nodes[edge.head], governors=(verb,))
    classes = load_lexicon().classes("characterize", "verb")
    nodes.append(MeaningNode("characterized", first.start, "characterize", "verb", classes, (genus,), first.phrase))
    edges = [MeaningEdge(verb, "ag", edge.head) if edge in settings else edge for edge in meaning.edges]
    if any(nodes[edge.head].negated for edge in settings):
        return meaning
    return replace(meaning, nodes=tuple(nodes), edges=(*edges, MeaningEdge(verb, "th", genus)))


def _add_purpose_subjects(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with a genus that is a means as the agent of each purpose that has none.

    Examples are *the use of heat to destroy cells*, *the process of filtering the blood*, *a tube that is inserted to
    drain urine* and *a treatment in which tissue is heated to kill cells*.
    """
    (genus,), nodes, edges = meaning.genus, meaning.nodes, meaning.edges
    is_method = nodes[genus].lemma in _METHOD_NOUNS or "Procedure" in nodes[genus].classes
    if not is_method and _MEANS_CLASSES.isdisjoint(nodes[genus].classes):
        return meaning
    heads = {genus} | {index for index, node in enumerate(nodes) if node.pos == "verb" and node.governors == (genus,)}
    subject_edges = tuple(
        MeaningEdge(edge.dependent, "ag", genus)
        for edge in edges
        if (edge.head in heads and (edge.role, edge.preposition) == ("purpose", "to"))
        or (edge.head == genus and (edge.preposition == "for" or (is_method and edge.preposition == "of")))
        if {other.role for other in edges if other.head == edge.dependent} & {"ag", "th"} == {"th"}
        and all(
            other.dependent > edge.dependent for other in edges if (other.head, other.role) == (edge.dependent, "th")
        )
    )
    return replace(meaning, edges=edges + subject_edges) if subject_edges else meaning
