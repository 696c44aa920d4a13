"""Classification of a parsed question: it asks for entities, a count, yes or no, a definition, or names."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial

from msgspec.structs import replace

from termloom.grammar.semantics.implied_edges import add_implied_edges
from termloom.grammar.semantics.tkr import MeaningEdge, MeaningGraph
from termloom.nlp.patterns import build_word_set
from termloom.questions import action_patterns, paraphrases
from termloom.questions.fact_links import build_compound_value_patterns, build_not_inherited_patterns
from termloom.questions.graph_rewriting import rewrite_graph
from termloom.questions.name_index import QueryConcept, QuestionNameIndex
from termloom.questions.patterns import (
    Intent,
    ParsedQuestion,
    QueryPattern,
    QueryVariable,
    QuestionParseError,
    TypeConstraint,
    UnresolvedNameError,
)
from termloom.questions.question_graph import CORE_ROLES, COUNT_DETERMINERS, QuestionGraph, iter_disjuncts
from termloom.questions.text_match import add_text_restrictions, assign_start, remove_restrictions
from termloom.questions.translation import PatternTranslator, build_genus_patterns

_DEFINITION_NOUNS = build_word_set("definition meaning")
_NAME_NOUNS = build_word_set("name synonym abbreviation acronym")
_ALTERNATIVE_MODIFIERS = build_word_set("other another alternative full")
_FUNCTION_NOUNS = build_word_set("function role job")
_PURPOSE_NOUNS = build_word_set("purpose use point")
_UNIVERSAL_DETERMINERS = build_word_set("all every each")
_GENERIC_TYPE_WORDS = build_word_set("thing what")


def interpret_question(
    meaning: MeaningGraph,
    name_index: QuestionNameIndex,
    terms: Mapping[int, tuple[QueryConcept, ...]],
    *,
    listing: bool,
) -> ParsedQuestion:
    """Translate `meaning` to a question with an intent and query patterns.

    `terms` maps the character offset of each known name to its concepts, and `listing` is true for a request
    for a list. Raises `QuestionParseError` for an unsupported question, and `UnresolvedNameError` for a
    name that `name_index` lacks.
    """
    graphs = iter_disjuncts(add_implied_edges(meaning))
    first, *others = (_IntentClassifier(graph, name_index, terms, listing).build_question() for graph in graphs)
    for other in others:
        if other.intent != first.intent or first.intent == "count":
            raise QuestionParseError("Ask one thing at a time.")
        first.patterns += other.patterns
        first.terms += other.terms
        first.type_offsets |= other.type_offsets
        first.is_disjunction = True
    return first


class _IntentClassifier:
    def __init__(
        self,
        graph: QuestionGraph,
        name_index: QuestionNameIndex,
        terms: Mapping[int, tuple[QueryConcept, ...]],
        listing: bool,
    ) -> None:
        self._graph, self._nodes, self._name_index, self._terms = graph, graph.nodes, name_index, terms
        graph.listing = listing

    def build_question(self) -> ParsedQuestion:
        """Classify the intent of the question graph, and build its patterns."""
        graph, wh_index = self._graph, self._graph.wh_index
        self._retag_predicate_adjectives()
        rewrite_graph(graph)
        if wh_index is None:
            if any(map(graph.is_predicate, graph.roots)):
                return self._translate_graph("yes or no", None)
            return self._interpret_noun_phrase(graph.roots[0])
        node = self._nodes[wh_index]
        isa_edges = [edge for edge in graph.edges if edge.role == "isa" and wh_index in (edge.head, edge.dependent)]
        if len(isa_edges) == 1 and not self._nodes[isa_edges[0].dependent].negated:
            other = isa_edges[0].head + isa_edges[0].dependent - wh_index
            if node.pos == "pron" and wh_index not in graph.type_nodes and not graph.get_out_edges(wh_index)[1:]:
                graph.listing |= node.lemma == "which"
                graph.merge_nodes(wh_index, other)
                return self._interpret_noun_phrase(other)
            is_singular = node.text.lower() == node.lemma.lower() and node.determiner != "which"
            if (is_singular or node.pos == "pron") and other not in graph.type_nodes and len(graph.edges) == 1:
                return self._build_type_question(other, wh_index)
        if (
            wh_index in graph.roots
            and not graph.is_predicate(wh_index)
            and not (graph.listing or wh_index in graph.type_nodes)
            and node.determiner not in COUNT_DETERMINERS
        ):
            # A past tense and a participle give the same edges: "Which disease appeared in 1999?"
            graph.roots = [edge.head for edge in graph.get_in_edges(wh_index) if graph.is_verb(edge.head)]
            if not graph.roots:
                raise QuestionParseError("The question has no verb.")
        return self._interpret_idiom(wh_index) or self._translate_graph(
            "count" if node.determiner in COUNT_DETERMINERS else "things", wh_index
        )

    def _retag_predicate_adjectives(self) -> None:
        """Make a bare predicate noun an attribute, if the terminology has it only as a quality: *are tickborne*."""
        graph = self._graph
        for position, edge in enumerate(graph.edges):
            node = self._nodes[edge.dependent]
            is_bare = edge.role == "isa" and not (node.determiner or graph.get_out_edges(edge.dependent))
            is_predicate = is_bare and self._nodes[edge.head].pos == "noun" and node.pos == "noun"
            if (
                is_predicate
                and not self._name_index.find_nouns(node.text)
                and self._name_index.find("quality", node.text)
            ):
                self._nodes[edge.dependent], graph.edges[position] = (
                    replace(node, pos="adj"),
                    replace(edge, role="attr"),
                )

    def _create_translator(self, target: int | None) -> PatternTranslator:
        return PatternTranslator(self._graph, target, self._name_index, self._terms)

    def _translate_graph(self, intent: Intent, target: int | None) -> ParsedQuestion:
        graph = self._graph
        if degree_question := self._interpret_degree_question(target):
            return degree_question
        translator = self._create_translator(target)
        pattern = translator.build_pattern()
        for node in (self._nodes[index] for index in graph.node_indices if target is None):
            if node.determiner in _UNIVERSAL_DETERMINERS:
                raise QuestionParseError(
                    f"Ask it without “{node.determiner}”: a definition seldom speaks of every case."
                )
        if not any(fact.stated for fact in pattern.facts):
            raise QuestionParseError("It asks for nothing that a definition could state.")
        if target is None and not any(fact.main and fact.stated for fact in pattern.facts):
            raise QuestionParseError("Ask about a term, as in “Is measles an infection?”")
        type_nodes = [target, *(edge.dependent for edge in graph.edges if edge.role == "isa")]
        offsets = {
            self._nodes[index].start for index in type_nodes if index is not None and index not in graph.type_nodes
        }
        patterns = pattern.split_participles()
        for build_variants in (build_genus_patterns, build_not_inherited_patterns) if intent == "things" else ():
            patterns += build_variants(pattern, self._name_index)
        patterns += build_compound_value_patterns(pattern, self._name_index)
        adverbial = target is not None and self._nodes[target].pos == "adv"
        return ParsedQuestion(
            intent,
            patterns,
            adverbial=adverbial,
            ignored_words=graph.ignored_words,
            notes=graph.notes,
            compounds=translator.variable_builder.compounds,
            type_offsets=offsets,
            build_text_match=partial(self._build_text_match, intent, target) if intent != "count" else None,
        )

    def _build_text_match(self, intent: Intent, target: int | None) -> ParsedQuestion | None:
        """Return the question with its restricting phrases matched as text, or None if it has none."""
        graph = deepcopy(self._graph)
        is_scope_phrase = self._create_translator(target).variable_builder.is_scope_phrase
        if not (restrictions := remove_restrictions(graph, target, is_scope_phrase)):
            return None
        question = _IntentClassifier(graph, self._name_index, self._terms, graph.listing)._translate_graph(
            intent, target
        )
        question.patterns = [each for each in question.patterns[:1] if add_text_restrictions(each, restrictions)]
        question.text_phrases = tuple(restriction.text for restriction in restrictions)
        if not question.patterns or question.missing_words:
            return None
        return question if assign_start(question.patterns[0], self._name_index) else None

    def _interpret_noun_phrase(self, noun: int) -> ParsedQuestion:
        """Return the question for the noun phrase at `noun`, which stands alone or after *what is*."""
        graph, node = self._graph, self._nodes[noun]
        if node.pos not in ("noun", "verb") and node.start not in self._terms and len(graph.node_indices) == 1:
            raise QuestionParseError("Name a term.")
        edges = [edge for edge in graph.edges if self._nodes[edge.dependent].lemma not in _ALTERNATIVE_MODIFIERS]
        if len(edges) == 1 and edges[0].head == noun and (edges[0].role == "of" or edges[0].preposition == "for"):
            owner = edges[0].dependent
            if node.lemma in _DEFINITION_NOUNS | _NAME_NOUNS:
                return self._build_term_question("definition" if node.lemma in _DEFINITION_NOUNS else "names", owner)
            if node.lemma in _FUNCTION_NOUNS:
                return self._build_action_question(owner, action_patterns.add_action_pattern)
            if node.lemma in _PURPOSE_NOUNS:
                return self._build_purpose_question(owner)
            if node.lemma == "location":
                self._nodes[noun] = replace(node, pos="adv", lemma="where")
                graph.edges, graph.roots = [MeaningEdge(owner, "loc", noun, "where")], [owner]
                return self._translate_graph("things", noun)
        if not graph.listing and noun not in graph.type_nodes and self._is_definition_request(noun):
            return self._build_term_question("definition", noun)
        return self._translate_graph("things", noun)

    def _is_definition_request(self, noun: int) -> bool:
        """Return whether `noun` asks for a definition (*What is acute gout?*) rather than a list.

        A plural (*What are viral diseases?*) asks for a list, unless it is a defined term.
        """
        node, graph = self._nodes[noun], self._graph
        is_plural = node.text.lower() != node.lemma.lower() or (node.start in self._terms and node.text.endswith("s"))
        if not graph.edges:
            concepts = self._create_translator(None).variable_builder.find_nouns(noun)
            return not is_plural or self._name_index.is_described(concepts)
        if (
            is_plural
            or node.lemma in paraphrases.RELATIONAL_NOUNS
            or (node.determiner and node.lemma in paraphrases.NOUN_SYNONYMS)
        ):
            return False
        return all(edge.dependent < edge.head and not graph.is_verb(edge.head) for edge in graph.edges)

    def _resolve_concepts(self, noun: int) -> tuple[QueryConcept, ...]:
        translator = self._create_translator(None)
        name = translator.variable_builder.get_full_name(noun)
        concepts = (
            translator.variable_builder.find_nouns(noun)
            if name == self._nodes[noun].text
            else self._name_index.find_nouns(name)
        )
        if not concepts:
            raise UnresolvedNameError(name)
        return concepts

    def _build_term_question(self, intent: Intent, noun: int) -> ParsedQuestion:
        return ParsedQuestion(intent, terms=self._resolve_concepts(noun), term_text=self._nodes[noun].text)

    def _build_type_question(self, noun: int, wh_index: int) -> ParsedQuestion:
        """Ask for the ancestors of `noun`. *What kind of disease is X?* keeps only those that are diseases."""
        if self._nodes[wh_index].lemma in _GENERIC_TYPE_WORDS and wh_index not in self._graph.type_nodes:
            return self._build_term_question("definition", noun)
        question = self._build_term_question("kind", noun)
        self._graph.edges = []
        question.type_constraints = (
            self._create_translator(wh_index).variable_builder.add_variable(wh_index).constraints
        )
        return question

    def _interpret_idiom(self, wh_index: int) -> ParsedQuestion | None:
        """Return the question for a verb that definitions do not use (*stand for*, *be called*), or None."""
        graph = self._graph
        others = [index for index in graph.node_indices if index != wh_index and not graph.is_verb(index)]
        verbs = [self._nodes[index].lemma for index in graph.node_indices if graph.is_verb(index)]
        if self._nodes[wh_index].pos != "pron" or any(graph.negated.values()):
            return None
        roles = {edge.preposition or edge.role: edge.dependent for edge in graph.edges}
        if (verbs, sorted(roles), len(graph.edges)) == (["do"], ["ag", "th", "to"], 3) and roles["th"] == wh_index:
            return self._build_action_question(
                roles["ag"],
                lambda pattern, agent: action_patterns.add_action_pattern(
                    pattern, agent, self._add_patient_variable(pattern, roles["to"])
                ),
            )
        if len(others) != 1 or not (gaps := graph.get_in_edges(wh_index) or graph.get_out_edges(wh_index)):
            return None
        gap, term = gaps[0], others[0]
        if gap.role == "named":
            return self._build_term_question("names", term)
        match verbs, gap.preposition or gap.role:
            case (["call" | "name"], "th") | (["know"], "as"):
                return self._build_term_question("names", term)
            case ["stand"], "for":
                return self._build_term_question("expansion", term)
            case (["mean"], "th" | "ag") | (["refer"], "to"):
                return self._build_term_question("definition", term)
            case ["do"], "th":
                return self._build_action_question(term, action_patterns.add_action_pattern)
            case ["use"], "for":
                return self._build_purpose_question(term)
            case ["happen" | "occur"], "th" if self._create_translator(None).variable_builder.is_scope_phrase(
                graph.get_in_edges(term)[0]
            ):
                return self._build_action_question(term, action_patterns.add_event_pattern)
        return None

    def _build_action_question(
        self, noun: int, *pattern_builders: Callable[[QueryPattern, QueryVariable], object]
    ) -> ParsedQuestion:
        """Return a question about `noun` with one pattern for each of `pattern_builders`."""
        self._graph.edges, self._graph.roots = [], []
        question = ParsedQuestion("things")
        for add_pattern in pattern_builders:
            variable_builder = self._create_translator(None).variable_builder
            add_pattern(variable_builder.pattern, variable_builder.add_topic_variable(noun))
            question.patterns.append(variable_builder.pattern)
        return question

    def _add_patient_variable(self, pattern: QueryPattern, noun: int) -> QueryVariable:
        variable = pattern.add_variable(self._nodes[noun].lemma)
        variable.constraints = [TypeConstraint(self._resolve_concepts(noun))]
        return variable

    def _build_purpose_question(self, noun: int) -> ParsedQuestion:
        question = self._build_action_question(
            noun,
            *(
                partial(add_pattern, name_index=self._name_index)
                for add_pattern in (action_patterns.add_purpose_pattern, action_patterns.add_function_pattern)
            ),
            action_patterns.add_indication_pattern,
        )
        question.presupposed_hedges = ("purpose",)
        return question

    def _interpret_degree_question(self, wh_index: int | None) -> ParsedQuestion | None:
        """Translate *How common is X?* to a request for the attribute that has the value *common*, or return None."""
        graph = self._graph
        if wh_index is None or self._nodes[wh_index].lemma != "how" or len(graph.edges) != 2:
            return None
        adjective = graph.get_in_edges(wh_index)[0].head
        if self._nodes[adjective].pos != "adj" or not graph.get_in_edges(adjective):
            return None
        edge, word = graph.get_in_edges(adjective)[0], self._nodes[adjective].text
        if edge.role in ("attr", "kind", *CORE_ROLES):
            raise QuestionParseError(f"Ask whether it is {word}: the terminology has no scale for that.")
        translator = self._create_translator(None)
        answer = translator.fact_builder.pattern.add_variable("", is_answer=True)
        translator.fact_builder.add_link(
            word, translator.variable_builder.add_topic_variable(edge.head), (f"okr:{edge.role}",), answer
        )
        return ParsedQuestion("things", [translator.fact_builder.pattern])
