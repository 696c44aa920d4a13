"""The second match of a question that has no answer: its main clause in the graph, and the rest in the sentence.

A parser often attaches a phrase to another word in a definition than in a question, or is too unsure to publish it. So
the main verb, its polarity and the heads of its arguments must match a statement as usual, and each other phrase is
looked for in that statement's sentence, after the word that it modifies (see `marked_text`).
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from termloom.grammar.semantics.tkr import MeaningEdge, MeaningNode
from termloom.questions import paraphrases
from termloom.questions.marked_text import NOUN_PHRASE_END, format_marking, format_preposition, strip_final_vowel
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.patterns import FactAlternative, FactPattern, QueryPattern, SearchCost
from termloom.questions.question_graph import CORE_ROLES, QuestionGraph
from termloom.rdf.sparql import format_value

SENTENCE_PROPERTY = "oa:exact"

_MAX_START_NODES = 100

_PHRASE_GAP = "[^@#!=]*"
_PREPOSITION_GAP = "([^@#!=]*|[^&#!=]*)"
"""It crosses conjuncts or phrases, not both: *pain in the hands and swelling in the feet* has no pain in the feet."""
_RELATIVE_CLAUSE_GAP = "([^#!=]*#[^@#!=]*|[^&#!=]*)"
"""A verb after *and* needs its own relative pronoun: in *causes fever and affects the skin*, no fever affects it."""
_PLAIN_TEXT = re.compile(r"[\w' -]+")
_INDEFINITE_PRONOUNS = ("something", "anything", "someone", "thing")


class TextRestriction(NamedTuple):
    """A phrase of a question: its `text`, the `regex` for the marked sentence, and a `keyword` that any match has.

    `verb_regex` matches the verb that it modifies, if any. A sentence with that verb twice may have the phrase in the
    other clause, and does not match.
    """

    text: str
    regex: str
    keyword: str
    verb_regex: str


def remove_restrictions(
    graph: QuestionGraph, target: int | None, is_scope_phrase: Callable[[MeaningEdge], bool]
) -> list[TextRestriction]:
    """Remove from `graph` the phrases that only restrict its main clause, and return them.

    The node `target`, which the question asks for, keeps its modifiers, and so does an edge that `is_scope_phrase`.
    The result is empty if `graph` has no single main verb, or a phrase cannot be matched as text.
    """
    if len(graph.roots) != 1 or not graph.is_verb(verb := graph.roots[0]):
        return []
    core_nodes = _find_core_nodes(graph, verb, target, is_scope_phrase)
    phrases: dict[tuple[int, str | int], set[int]] = defaultdict(set)
    for edge in graph.edges:
        if (edge.head in core_nodes) == (edge.dependent in core_nodes):
            continue
        anchor, first = (edge.head, edge.dependent) if edge.head in core_nodes else (edge.dependent, edge.head)
        phrases[anchor, edge.preposition or first] |= _find_connected_nodes(graph, first, core_nodes)
    restrictions, removed_edges = [], []
    for (anchor, _), phrase in phrases.items():
        edges = [other for other in graph.edges if not phrase.isdisjoint((other.head, other.dependent))]
        anchor = verb if graph.nodes[anchor].lemma in _INDEFINITE_PRONOUNS else anchor
        if target in phrase or not all(_PLAIN_TEXT.fullmatch(graph.nodes[index].text) for index in (anchor, *phrase)):
            return []
        restrictions.append(_build_restriction(graph, anchor, phrase, edges))
        removed_edges += edges
    graph.remove_edges(removed_edges, report_ignored=False)
    return list(dict.fromkeys(restrictions))


def _find_core_nodes(
    graph: QuestionGraph, verb: int, target: int | None, is_scope_phrase: Callable[[MeaningEdge], bool]
) -> set[int]:
    """Return `verb`, the heads of its arguments and complements, and the phrase of `target`."""
    core_nodes, pending = {verb}, [verb]
    while pending:
        for edge in graph.get_out_edges(pending.pop()):
            is_argument = edge.role in (*CORE_ROLES, "prop") or _is_relation_argument(graph, edge)
            if edge.dependent not in core_nodes and (is_argument or edge.dependent == target or is_scope_phrase(edge)):
                core_nodes.add(edge.dependent)
                pending += [edge.dependent] * graph.is_verb(edge.dependent)
    if target in core_nodes:
        core_nodes |= _find_connected_nodes(graph, target, core_nodes)
    return core_nodes


def _is_relation_argument(graph: QuestionGraph, edge: MeaningEdge) -> bool:
    """Return whether the preposition of `edge` belongs to its verb, as in *leads to* and *consists of*."""
    path, verb = f"prep:{edge.preposition}", graph.nodes[edge.head].lemma
    forms = (form for relation in paraphrases.RELATIONS for form in relation)
    return any(verb in form.verbs and path in (form.first, form.second) for form in forms)


def _find_connected_nodes(graph: QuestionGraph, start: int, excluded: set[int]) -> set[int]:
    """Return `start` and the nodes that it reaches along edges in either direction, without passing `excluded`."""
    reached = {start}
    while neighbors := {
        end for edge in graph.edges if reached & (ends := {edge.head, edge.dependent}) for end in ends
    }.difference(reached, excluded):
        reached |= neighbors
    return reached


def _build_restriction(
    graph: QuestionGraph, anchor: int, phrase: set[int], edges: list[MeaningEdge]
) -> TextRestriction:
    """Return the restriction for the nodes `phrase`, with `edges`, in the word order that they have with `anchor`."""
    nodes, prepositions = graph.nodes, dict(_iter_prepositions(graph, phrase, edges))
    regex, words, is_clause_open = "", list[str](), False
    for index in sorted({anchor, *phrase}):
        node = nodes[index]
        for word in (preposition := prepositions.get(index, "")).split():
            gap = _PHRASE_GAP if word == "of" else _PREPOSITION_GAP
            regex += gap * bool(regex) + format_preposition(word)
        if node.lemma in _INDEFINITE_PRONOUNS:
            words += (preposition, node.text)
            continue
        is_new_clause = not preposition and index > anchor and (not words or node.pos == "verb") and not is_clause_open
        is_adverb = node.pos == "adv" and any(edge.dependent == index and edge.head == anchor for edge in edges)
        regex += (_RELATIVE_CLAUSE_GAP if is_new_clause and not is_adverb else _PHRASE_GAP) * bool(regex)
        regex += f"!{_PHRASE_GAP}" * (node.negated and index != anchor) + _format_word(node)
        is_clause_open = node.pos != "verb" and (is_new_clause or is_clause_open or preposition == "when")
        words += filter(None, (preposition, "not" * node.negated, node.text)) if index != anchor else ()
    content_nodes = [nodes[index] for index in sorted(phrase) if nodes[index].lemma not in _INDEFINITE_PRONOUNS]
    ends_with_noun = (
        max(phrase) > anchor and content_nodes[-1:] == [nodes[max(phrase)]] and content_nodes[-1].pos == "noun"
    )
    verb_regex = _format_word(nodes[anchor]).replace("  ", " ") * (nodes[anchor].pos == "verb")
    keyword = max(map(_get_stem, content_nodes), key=len, default="")
    return TextRestriction(" ".join(words), regex + NOUN_PHRASE_END * ends_with_noun, keyword, verb_regex)


def _iter_prepositions(graph: QuestionGraph, phrase: set[int], edges: list[MeaningEdge]) -> Iterator[tuple[int, str]]:
    """Yield each preposition among `edges` with the first node of `phrase` that follows it. Conjuncts share one."""
    seen = set()
    for edge in sorted(edges, key=lambda edge: edge.dependent):
        preposition = "by" if edge.role == "ag" else edge.preposition or "to" * (edge.role == "purpose")
        if preposition and edge.head < edge.dependent and (edge.head, preposition) not in seen:
            seen.add((edge.head, preposition))
            start = graph.nodes[edge.dependent].phrase[0]
            following = (index for index in phrase if index > edge.head and graph.nodes[index].start >= start)
            yield min(following, default=edge.dependent), preposition


def _get_stem(node: MeaningNode) -> str:
    """Return the prefix that the inflected forms of the first word of `node` share, or "" if it is irregular."""
    stem = strip_final_vowel(node.lemma.lower()).partition(" ")[0]
    return stem if node.text.lower().startswith(stem) else ""


def _format_word(node: MeaningNode) -> str:
    """Return the regular expression for any form of `node`. A past participle matches only itself."""
    text, lemma, particles = node.text.lower(), node.lemma.lower(), ""
    if node.pos == "verb" and " " in text:
        (text, _, particles), lemma = text.partition(" "), lemma.partition(" ")[0]
    regex = text
    if node.pos == "noun" or (node.pos == "verb" and (text == lemma or text.endswith(("s", "ing")))):
        stem, endings = strip_final_vowel(lemma), "'s" if node.pos == "noun" else "[a-z]?ing"
        regex = f"({text}|{stem}[eiy]?(e?s|{endings})?)"
    return f" =?{f'{regex} {particles}'.rstrip().replace(' ', '  [@=&%]?')} "


def add_text_restrictions(pattern: QueryPattern, restrictions: list[TextRestriction]) -> bool:
    """Make the main fact of `pattern` match only a statement whose sentence has all `restrictions`.

    Returns false, and leaves `pattern` unusable, if it has no main fact that a definition can state.
    """
    main = next((fact for fact in pattern.facts if fact.main and fact.stated), None)
    if main is None:
        return False
    main.links, main.denial = [], ""
    main.alternatives = [each for each in main.alternatives if each.scope_property == "okr:scope"]
    fact = pattern.add_fact("the sentence has: " + "; ".join(restriction.text for restriction in restrictions))
    fact.stated, fact.alternatives = False, [_build_sentence_alternative(main, fact, restrictions)]
    return bool(main.alternatives)


def assign_start(pattern: QueryPattern, name_index: QuestionNameIndex) -> bool:
    """Set the counts by which the search for `pattern` starts at its rarest word in `name_index`.

    Returns false if each word has more than `_MAX_START_NODES` uses, so that too many sentences would be read.
    """
    variables = [each for each in pattern.variables if each.concept_names and each.cost != SearchCost.GENERAL]
    if any(variable.topic and variable.exact for variable in variables):
        return True
    for variable in variables:
        variable.reference_count = name_index.estimate_matches(variable.concept_names)
    clauses = [fact for fact in pattern.facts if fact.verbs and all(name.startswith("verb:") for name in fact.verbs)]
    for fact in clauses:
        fact.verb_reference_count = name_index.estimate_matches(fact.verbs)
    counts = [*(each.reference_count for each in variables), *(fact.verb_reference_count for fact in clauses)]
    return min(counts, default=0) <= _MAX_START_NODES


def _build_sentence_alternative(
    main: FactPattern, fact: FactPattern, restrictions: list[TextRestriction]
) -> FactAlternative:
    selector, sentence = fact.get_local_name("selector"), fact.get_local_name("sentence")
    triples = (
        ("?source", "okr:states", main.variable),
        ("?source", "okr:defines", main.get_local_name("scope")),
        ("?source", "oa:hasSelector", selector),
        (selector, SENTENCE_PROPERTY, sentence),
    )
    marked = format_marking(f"STR({sentence})")
    keywords = " && ".join(f"CONTAINS(LCASE({sentence}), {format_value(each.keyword)})" for each in restrictions)
    verbs = dict.fromkeys(each.verb_regex for each in restrictions if each.verb_regex)
    matches = " && ".join(
        [
            *(f"REGEX({marked},\n  {format_value(each.regex)}, '')" for each in restrictions),
            *(f"!REGEX(LCASE({sentence}), {format_value(f'{verb}.*{verb}')})" for verb in verbs),
        ]
    )
    return FactAlternative(triples, filters=(f"(IF({keywords}, {matches}, false))",))
