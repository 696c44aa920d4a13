"""Rewrites of a reading that give each member of a list its place in the graph."""

import re
from collections import defaultdict
from itertools import dropwhile, pairwise

from msgspec.structs import replace

from termloom.grammar.semantics.tkr import MeaningEdge, MeaningGraph
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims.genus import is_physical
from termloom.terminology.identity.semantic_groups import get_semantic_groups

_SHARED_COMPLEMENT_CUE = re.compile(r" (?:the \w+ and \w+ of|(?:to|of|in) (?:and|or)) ")
_STRANDED_PREPOSITION = re.compile(r" (to|of|in) (?:and|or) ")
_ARTICLES = ("a ", "an ", "the ", "your ")
_COORDINATORS = (" and ", " or ", ", ")
_NOMINAL_ROLES = ("loc", "of", "goal", "other")
_FINDING_NOUNS = build_word_set("problem abnormality anomaly destruction stature difficulty")
_FUNCTION_NOUNS = build_word_set("development growth speech language movement vision hearing balance coordination")
_LISTING_VERBS = build_word_set("cause affect involve include characterize")


def repair_coordinations(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return the reading `meaning` of a phrase in `sentence`, with all the rewrites of this module applied."""
    if " along with " in sentence:
        meaning = _convert_accompaniments(meaning)
    if " with " in sentence and "characteri" in sentence:
        meaning = _attach_accompanying_findings(meaning)
    if " and " in sentence:
        meaning = _attach_findings_to_verb(meaning, sentence)
    if _SHARED_COMPLEMENT_CUE.search(sentence):
        meaning = _share_complements(meaning, sentence)
    if len(meaning.genus) > 1 and ";" in sentence:
        meaning = _attach_list_items_to_clause(meaning, sentence)
    if len(meaning.genus) == 2:
        meaning = _remove_glossing_genus(meaning, sentence)
    return _remove_glossing_alternatives(meaning, sentence) if ", or " in sentence else meaning


def _convert_accompaniments(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with the last noun of *causes fever along with a rash* as a second object of its verb."""
    nodes = meaning.nodes
    roles = {
        edge.head: edge.role
        for edge in meaning.edges
        if edge.role in ("ag", "th") and 0 <= edge.head < edge.dependent and nodes[edge.head].lemma in _LISTING_VERBS
    }
    edges = (
        replace(edge, role=roles[edge.head], preposition=None)
        if edge.preposition == "along with" and edge.head in roles
        else edge
        for edge in meaning.edges
    )
    return replace(meaning, edges=tuple(edges))


def _attach_accompanying_findings(meaning: MeaningGraph) -> MeaningGraph:
    """Return `meaning` with the nouns after *with* in *characterized by fever with a rash* as agents of the verb."""
    for host in meaning.edges:
        verb, head = meaning.nodes[host.head], host.dependent
        if host.role != "ag" or verb.lemma != "characterize" or verb.negated or not _is_finding(meaning, head):
            continue
        nouns = sorted(edge.dependent for edge in meaning.edges if (edge.head, edge.preposition) == (head, "with"))
        is_complement = meaning.nodes[head].lemma in ("problem", "difficulty", "trouble", "infection")
        if nouns and head < nouns[0] and not is_complement and _is_finding(meaning, nouns[0]):
            return _move_conjuncts(meaning, nouns, {head}, host)
    return meaning


def _attach_list_items_to_clause(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with each genus after a semicolon as an argument of the first genus's last clause.

    An example is *a disorder associated with fever; joint pain; and a rash*.
    """
    (first, *items), nodes = meaning.genus, list(meaning.nodes)
    if not all(sentence.endswith(("; ", "; and ", "; or "), 0, nodes[item].phrase[0]) for item in items):
        return meaning
    clause_edges = (edge for edge in meaning.edges if first < edge.head < edge.dependent < items[0])
    hosts = [edge for edge in clause_edges if nodes[edge.head].pos == "verb" and nodes[edge.head].governors == (first,)]
    host = max(hosts, key=lambda edge: edge.dependent, default=None)
    item_edges = tuple(replace(host, dependent=item) for item in items) if host else ()
    for edge in item_edges:
        nodes[edge.dependent] = replace(nodes[edge.dependent], governors=(edge.head,))
    return replace(meaning, nodes=tuple(nodes), edges=meaning.edges + item_edges, genus=(first,), roots=(first,))


def _remove_glossing_genus(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` without a second genus that glosses an object: *a gland below the larynx, or voice box*."""
    first, second = meaning.genus
    node = meaning.nodes[second]
    follows_object = any(edge.preposition and first < edge.dependent < second for edge in meaning.edges)
    if node.determiner or not follows_object or not sentence.endswith(", or ", 0, node.phrase[0]):
        return meaning
    alternatives = tuple(group for group in meaning.alternatives if group != meaning.genus)
    return replace(meaning, genus=(first,), roots=meaning.roots[:1], alternatives=alternatives)


def _is_finding(meaning: MeaningGraph, index: int) -> bool:
    node = meaning.nodes[index]
    return node.pos == "noun" and (node.lemma in _FINDING_NOUNS or "condition" in get_semantic_groups(node.classes[:1]))


def _attach_findings_to_verb(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with each finding that is coordinated with a body part, substance or function moved to the verb.

    In *causes thickening of bones in the skull and abnormalities of the limbs*, no bone is in an abnormality.
    """
    nodes, members = meaning.nodes, defaultdict[tuple[int, str], list[int]](list)
    for edge in meaning.edges:
        if edge.preposition and edge.role in _NOMINAL_ROLES and 0 <= edge.head < edge.dependent:
            members[edge.head, edge.preposition].append(edge.dependent)
    for (head, _), (first, *others) in members.items():
        if not others or not (is_physical(nodes[first]) or nodes[first].lemma in _FUNCTION_NOUNS):
            continue
        conjuncts = (index for index in others if sentence.endswith(_COORDINATORS, 0, nodes[index].phrase[0]))
        if not (findings := list(dropwhile(lambda index: not _is_finding(meaning, index), conjuncts))):
            continue
        chain = [head]
        while nodes[chain[-1]].pos == "noun" and 0 <= max(nodes[chain[-1]].governors, default=-1) < chain[-1]:
            chain.append(max(nodes[chain[-1]].governors))
        host = next((edge for edge in meaning.edges if [edge.dependent, edge.head] == chain[-2:]), None)
        if host and nodes[host.head].pos == "verb" and nodes[host.dependent].classes[:1] != ("Procedure",):
            lower_nouns = {*chain[:-1], first, *others}.difference(findings)
            return _attach_findings_to_verb(_move_conjuncts(meaning, findings, lower_nouns, host), sentence)
    return meaning


def _move_conjuncts(
    meaning: MeaningGraph, conjuncts: list[int], old_heads: set[int], host: MeaningEdge
) -> MeaningGraph:
    """Return `meaning` with `conjuncts` as siblings of the dependent of `host`, and all after them off `old_heads`."""
    start = conjuncts[0]
    edges = [
        replace(edge, head=max(index for index in conjuncts if index < edge.dependent))
        if edge.head in old_heads and edge.dependent > start
        else edge
        for edge in meaning.edges
        if not (edge.dependent in conjuncts and edge.head < start)
    ]
    edges += [replace(host, dependent=index) for index in conjuncts]
    nodes = [
        replace(node, governors=(host.head,)) if index in conjuncts else node
        for index, node in enumerate(meaning.nodes)
    ]
    end = max(node.start + len(node.text) for node in nodes[: max(index for index in old_heads if index < start) + 1])
    for index in old_heads:
        nodes[index] = replace(nodes[index], phrase=(nodes[index].phrase[0], min(nodes[index].phrase[1], end)))
    unique_edges = {(edge.head, edge.role, edge.dependent): edge for edge in edges}
    return replace(meaning, nodes=tuple(nodes), edges=tuple(unique_edges.values()))


def _share_complements(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` with the last phrase as that of both nouns in *the size and shape of the skull*.

    The same holds for *damage to or narrowing of a vessel*, where each noun keeps its own preposition.
    """
    nodes, shared_edges = list(meaning.nodes), list[MeaningEdge]()
    for index, (first, following) in enumerate(pairwise(meaning.nodes)):
        stranded = _STRANDED_PREPOSITION.match(sentence, first.start + len(first.text))
        is_pair = sentence.endswith(f" the {first.text} and ", 0, following.start) and not is_physical(first)
        if first.pos != "noun" or not (stranded or is_pair):
            continue
        second = next((other for other in range(index + 1, len(nodes)) if nodes[other].pos == "noun"), None)
        edges = [edge for edge in meaning.edges if edge.head == second and edge.preposition]
        if second is None or not edges or nodes[second].governors != first.governors:
            continue
        preposition = stranded[1] if stranded else "of"
        for edge in edges if stranded or edges[0].preposition == "of" else ():
            if edge.preposition == edges[0].preposition:
                role = edge.role if preposition == edge.preposition else "of" if preposition == "of" else "other"
                shared_edges.append(replace(edge, head=index, role=role, preposition=preposition))
                nodes[index] = replace(first, phrase=(first.phrase[0], nodes[second].phrase[1]))
    shared_ends = {(edge.head, edge.dependent) for edge in shared_edges}
    other_edges = (edge for edge in meaning.edges if (edge.head, edge.dependent) not in shared_ends)
    return replace(meaning, nodes=tuple(nodes), edges=(*other_edges, *shared_edges))


def _remove_glossing_alternatives(meaning: MeaningGraph, sentence: str) -> MeaningGraph:
    """Return `meaning` without each *or* that only renames a noun: *an anticoagulant, or blood thinner, that…*."""

    def is_gloss(group: tuple[int, ...]) -> bool:
        node = meaning.nodes[group[-1]]
        if len(group) != 2 or node.pos != "noun" or node.negated or sentence.startswith(_ARTICLES, node.phrase[0]):
            return False
        is_closed = sentence.startswith("," if group != meaning.genus else (",", "."), node.start + len(node.text))
        return is_closed and sentence.endswith(", or ", 0, node.phrase[0])

    return replace(meaning, alternatives=tuple(group for group in meaning.alternatives if not is_gloss(group)))
