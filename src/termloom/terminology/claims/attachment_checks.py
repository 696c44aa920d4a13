"""Checks for misattached or incomplete edges and clauses that the edge scores do not reveal."""

import re

from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge
from termloom.nlp.cues import get_cues
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.reading_graph import ReadingGraph
from termloom.terminology.identity.semantic_groups import get_semantic_group

CONTRAST_PREPOSITIONS = frozenset({"instead of", "rather than"})
"""A clause also holds without the phrase that it is contrasted with."""

_MANNER_ROLES = ("manner", "pace")
_MIN_FIRST_SITE_SCORE = 0.3
_LIST_SEPARATORS = frozenset({",", ";", "and", "or", ", and", ", or", "; and", "; or"})
_BOUND_WORDS = build_word_set("more less fewer greater")
_HEARSAY_PARTICIPLES = build_word_set("claimed alleged purported reputed rumored rumoured touted")
_ERROR_ADVERBS = get_cues("stance", "error_adverbs")
_EXCLUDED_NOUN = re.compile(r"\b(?:causes|affects|treats|prevents|involves) [^.;]* but not \w+(?: and \w+s)?$")
_DISEASE_VERBS = build_word_set("cause lead result affect attack damage infect spread have")
_TARGET_ANTECEDENT = re.compile(
    r" (?:for|against) (?:an?|the) (?:[\w-]+ ){0,2}[\w-]+(?: that|,? which| who|(?:;|,? and|,? but) it)(?: \w+)?$"
)
"""Matches the text before a verb in *a treatment for a disease that* and *a vaccine against a virus; it*."""
_ORGAN_VERBS = build_word_set("store make produce secrete filter pump carry connect control regulate")
_ORGAN_ANTECEDENT = re.compile(
    r"\b(?:inflammation|infection|disease|disorder|removal) of (?:the|your) [\w -]+(?:;|,? and|,? but) it(?: \w+)?$"
)


def is_spurious_edge(graph: ReadingGraph, edge: MeaningEdge) -> bool:
    """Return whether `edge` of `graph` results from a wrongly distributed coordination.

    *2 or more* is one number, and in *enzymes and hormones such as insulin* the example is of the last noun.
    """
    if edge.dependent == TERM_INDEX:
        return False
    if _is_contrasted_predicate(graph, edge):
        return True
    if edge.role == "example":
        example_edges = (other for edges in list(graph.edges.values()) for other in edges if other.role == "example")
        return any(other.dependent == edge.dependent and edge.head < other.head for other in example_edges)
    disjuncts = [graph.nodes[index] for index in graph.disjunctions.get(edge.dependent, ())]
    is_bound = any(disjunct.lemma in _BOUND_WORDS or disjunct.text in _BOUND_WORDS for disjunct in disjuncts)
    is_range = is_bound or all(disjunct.pos == "num" for disjunct in disjuncts)
    return bool(disjuncts) and is_range and not edge.preposition and edge.dependent < edge.head


def _is_contrasted_predicate(graph: ReadingGraph, edge: MeaningEdge) -> bool:
    """Return whether `edge` gives a noun an adjective that is not asserted: *grows instead of being dormant*."""
    node = graph.nodes[edge.dependent]
    return (
        node.pos == "adj"
        and not edge.preposition
        and any(
            other.dependent == edge.dependent and other.preposition in CONTRAST_PREPOSITIONS
            for governor in node.governors
            for other in graph.edges.get(governor, ())
        )
    )


def is_required_conjunct(graph: ReadingGraph, edge: MeaningEdge, min_score: float) -> bool:
    """Return whether the syntax ties `edge` to an earlier phrase of its head that scores at least `min_score`.

    That is the second endpoint of *between a bone and a tendon*, and the second phrase of *behind A and under B*.
    """
    if not edge.preposition or TERM_INDEX in (edge.head, edge.dependent):
        return False
    siblings = [
        other
        for other in graph.edges[edge.head]
        if other.preposition and edge.head < other.dependent < edge.dependent and other.score >= min_score
    ]
    if not siblings:
        return False
    previous = graph.nodes[max(other.dependent for other in siblings)]
    gap = graph.surface_text.get_text_between(previous.start + len(previous.text), graph.nodes[edge.dependent].start)
    if edge.preposition == "between":
        return len(siblings) == 1 and siblings[0].preposition == "between" and gap.strip().startswith("and ")
    return gap.strip().startswith(f"and {edge.preposition} ")


def is_listed_site(graph: ReadingGraph, edge: MeaningEdge) -> bool:
    """Return whether `edge` ends or continues a list of body parts that starts at a better scored edge.

    An example is *intestine* in *occurs in the stomach or small intestine*.
    """
    if edge.role not in ("loc", "goal", "source") or TERM_INDEX in (edge.head, edge.dependent):
        return False
    members = sorted(
        (other for other in graph.edges[edge.head] if other.preposition == edge.preposition),
        key=lambda other: other.dependent,
    )
    is_flat = all(not any(inner.preposition for inner in graph.edges.get(each.dependent, ())) for each in members[:-1])
    are_sites = all(graph.nodes[each.dependent].classes[:1] == ("BodyPart",) for each in members)
    return is_flat and are_sites and members[0].score > max(edge.score, _MIN_FIRST_SITE_SCORE)


def is_incomplete_between(graph: ReadingGraph, edge: MeaningEdge, min_score: float) -> bool:
    """Return whether `edge` is a *between* with an endpoint that is missing or scores below `min_score`."""
    if edge.preposition != "between" or edge.role == "example" or TERM_INDEX in (edge.head, edge.dependent):
        return False
    between_edges = [other for other in graph.edges[edge.head] if other.preposition == "between"]
    endpoint = graph.nodes[edge.dependent]
    return (len(between_edges) == 1 and endpoint.text == endpoint.lemma) or any(
        other.score < min_score and not is_required_conjunct(graph, other, min_score) for other in between_edges
    )


def find_clause_fault(graph: ReadingGraph, index: int, noun_index: int | None, *, is_bare: bool) -> str:
    """Return why the clause of the verb `index` in `graph` is probably misparsed, or "".

    `noun_index` is the nearest noun above the verb. `is_bare` means that the verb has no filler of its own.
    """
    nodes, surface_text, verb = graph.nodes, graph.surface_text, graph.nodes[index]
    core_arguments = [edge.dependent for edge in graph.edges[index] if edge.role in ("ag", "th")]
    if any(nodes[argument].text in ("can", "may") for argument in core_arguments if argument != TERM_INDEX):
        return f"a modal verb was read as an argument of '{verb.text}'"
    if verb.text == "meaning":
        return "it explains a word, and not the term"
    if fault := _find_polarity_fault(graph, index) or (_find_subject_fault(graph, index) if noun_index is None else ""):
        return fault
    if noun_index in verb.governors and noun_index in core_arguments:
        noun = nodes[noun_index]
        if verb.text == "using" and get_semantic_group(next(iter(noun.classes), "")) not in ("person", "procedure"):
            return f"it is not '{noun.text}' that uses something"
        is_singular = noun.text == noun.lemma and noun.determiner in ("a", "an", "every", "each")
        is_plural = verb.text == verb.lemma and surface_text.get_previous_word(index) in ("that", "which")
        if is_singular and is_plural:
            return f"'{verb.text}' does not agree with '{noun.text}'"
    has_manner = any(edge.role in _MANNER_ROLES for edge in graph.edges.get(index + 1, ()))
    if is_bare and has_manner and nodes[index + 1].pos == "verb" and surface_text.follows_conjunction(index + 1):
        following = nodes[index + 1]  # "Does not worsen or worsens slowly" has two verb phrases.
        if not (verb.negated and verb.text == verb.lemma and following.text != following.lemma):
            return f"the words after '{following.text}' may bear on it too"
    return ""


def _find_polarity_fault(graph: ReadingGraph, index: int) -> str:
    """Return why the verb `index` of `graph` may be wrongly negated, or not asserted by the author, or ""."""
    verb, previous_word = graph.nodes[index], graph.surface_text.get_previous_word(index)
    modifiers = (graph.nodes[edge.dependent].lemma for edge in graph.edges[index] if edge.dependent != TERM_INDEX)
    if verb.text in _HEARSAY_PARTICIPLES or not _ERROR_ADVERBS.isdisjoint(modifiers):
        return f"the author does not assert what '{verb.text}' reports"
    if not verb.negated or previous_word not in ("not", "and"):
        return ""
    # No auxiliary carries the negation in "causes fever but not cough and damages the heart".
    end = verb.start + len(verb.text)
    is_excluded_noun = _EXCLUDED_NOUN.search(graph.surface_text.get_text_between(0, end))
    return "the word after 'but not' may be a noun" if is_excluded_noun else ""


def _find_subject_fault(graph: ReadingGraph, index: int) -> str:
    """Return why the term may not be the subject of the verb `index` of `graph`, or ""."""
    verb = graph.nodes[index]
    preceding_text = graph.surface_text.get_text_between(0, verb.start)
    if verb.lemma in _DISEASE_VERBS and _TARGET_ANTECEDENT.search(preceding_text):
        return f"the subject of '{verb.text}' may be the noun after 'for' or 'against'"
    if verb.text.endswith("ing") and preceding_text.endswith(("difficulty", "trouble")):
        return f"the term is a difficulty in '{verb.text}', and not its subject"
    if verb.lemma in _ORGAN_VERBS and _ORGAN_ANTECEDENT.search(preceding_text):
        return "'it' may refer to the noun after 'of'"
    return ""


def is_listed_argument(graph: ReadingGraph, edge: MeaningEdge, min_score: float) -> bool:
    """Return whether `edge` continues a list, under a verb, whose first member scores at least `min_score`.

    No noun competes for it if it follows a semicolon, a member without a phrase of its own, or the same kind of noun.
    """
    nodes = graph.nodes
    if not 0 <= edge.head < edge.dependent or nodes[edge.head].pos != "verb" or nodes[edge.dependent].pos != "noun":
        return False
    members = [
        other
        for other in graph.edges[edge.head]
        if (other.role, other.preposition) == (edge.role, edge.preposition)
        and edge.head < other.dependent < edge.dependent
    ]
    if not members or min(members, key=lambda other: other.dependent).score < min_score:
        return False
    node, previous = nodes[edge.dependent], nodes[max(other.dependent for other in members)]
    gap = graph.surface_text.get_text_between(previous.phrase[1], node.phrase[0])
    if gap not in _LIST_SEPARATORS:
        return False
    is_flat = previous.phrase[1] == previous.start + len(previous.text)
    are_findings = {get_semantic_group(next(iter(each.classes), "")) for each in (node, previous)} == {"condition"}
    return is_flat or are_findings or gap.startswith(";")
