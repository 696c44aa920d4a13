"""Translation of a question graph to a pattern of variables and facts.

Each edge becomes part of a fact, so no word is lost. A graph that cannot be translated is rejected.
"""

from collections.abc import Mapping
from copy import deepcopy

from termloom.grammar.semantics.tkr import MeaningEdge
from termloom.lexicon.table import load_lexicon
from termloom.questions import paraphrases
from termloom.questions.clauses import ClauseTranslator
from termloom.questions.fact_links import add_fact_alternatives
from termloom.questions.facts import ADVERB_ROLES, FactBuilder
from termloom.questions.name_index import QueryConcept, QuestionNameIndex
from termloom.questions.paraphrases import PROP, TH
from termloom.questions.patterns import (
    ANSWER,
    FactAlternative,
    FactLink,
    FactPattern,
    QueryPattern,
    QueryVariable,
    SearchCost,
)
from termloom.questions.question_graph import QuestionGraph
from termloom.questions.variables import VariableBuilder

_MAX_GENUS_REFERENCE_COUNT = 150
"""A noun with more references is a class of the hierarchy, which holds the terms that have it as their genus."""
_ASSUMED_LINK_CONDITION = (
    "IF(EXISTS {{ {link} a okr:DerivedLink }}, NOT EXISTS {{ {link} prov:wasDerivedFrom ?rest }} && NOT EXISTS {{"
    " {parent} rdfs:label ?rest FILTER (CONTAINS(LCASE(?label), LCASE(?rest))) }}, false)"
)
"""The condition that a link rests on general knowledge alone: on no sentence, and not on the child's name."""
_ASSUMED_PARENT_CONDITION = (
    "IF({parent} IN ({types}), false, EXISTS {{ ?link0 okr:child {parent} FILTER (EXISTS {{ ?link0 okr:parent ?type0"
    " FILTER (?type0 IN ({types}) && NOT EXISTS {{ {parent} rdfs:label ?name0 FILTER EXISTS {{ ?type0 rdfs:label ?word0"
    " FILTER (CONTAINS(LCASE(CONCAT(?label, ?name0)), LCASE(?word0))) }} }}) }}"
    " && EXISTS {{ ?link0 a okr:DerivedLink }} && NOT EXISTS {{ ?link0 prov:wasDerivedFrom ?rest }}) }})"
)
"""The same condition on the link from the parent to one of the types asked for, as from *enzyme* to *protein*."""


def build_genus_patterns(pattern: QueryPattern, name_index: QuestionNameIndex) -> list[QueryPattern]:
    """Return a copy of `pattern` in which a stated genus that is no parent gives the type of the answer, or none.

    *A ventilator is a machine* answers *Which machine…?*, although the hierarchy has it under *device*.
    """
    answer = next((variable for variable in pattern.variables if variable.name == ANSWER), None)
    if not answer or answer.exact or answer.cost == SearchCost.GENERAL or len(answer.constraints) != 1:
        return []
    if pattern.missing_words or answer.is_quality:
        return []
    if sum(map(name_index.count_references, answer.concept_names)) > _MAX_GENUS_REFERENCE_COUNT:
        return []
    copy = deepcopy(pattern)
    answer, genus = copy.variables[pattern.variables.index(answer)], copy.add_variable("genus")
    genus.constraints, genus.cost, answer.constraints = answer.constraints, SearchCost.GENERAL, []
    fact = FactBuilder(name_index, copy).add_link("has the genus", answer, ("okr:isa",), genus)
    fact.alternatives = [fact.alternatives[0]._replace(filters=(f"NOT EXISTS {{ {ANSWER} okr:isa {genus.name} }}",))]
    return [copy]


class PatternTranslator:
    """Translator of one question graph.

    `target` is the node whose fillers answer the question, or None for a yes-or-no question.
    """

    def __init__(
        self,
        graph: QuestionGraph,
        target: int | None,
        name_index: QuestionNameIndex,
        terms: Mapping[int, tuple[QueryConcept, ...]],
    ):
        self._graph, self._nodes, self._target = graph, graph.nodes, target
        self.variable_builder = VariableBuilder(graph, target, name_index, terms)
        self.fact_builder = FactBuilder(name_index, self.variable_builder.pattern)
        self._clause_translator = ClauseTranslator(graph, self.variable_builder, self.fact_builder, name_index)

    def build_pattern(self) -> QueryPattern:
        """Translate the verbs, relational nouns and modifiers of the graph, and return the resulting pattern."""
        graph = self._graph
        for index in sorted({*self.variable_builder.relational_edges, *graph.type_nodes}):
            ignorable = (
                paraphrases.PROMINENCE_MODIFIERS
                if index in self.variable_builder.relational_edges
                else paraphrases.VARIETY_MODIFIERS
            )
            graph.remove_edges(
                [
                    e
                    for e in graph.get_out_edges(index)
                    if self._nodes[e.dependent].lemma in ignorable and self._is_bare_modifier(e)
                ]
            )
        for verb in filter(graph.is_verb, graph.node_indices):
            self._clause_translator.translate_verb(verb)
        for index, edges in self.variable_builder.relational_edges.items():
            for edge in edges:
                word = self._nodes[index].lemma
                variables = (
                    self._clause_translator.get_variable(index),
                    self._clause_translator.get_variable(edge.dependent),
                )
                fact = self.fact_builder.add_relation(
                    word, paraphrases.RELATIONAL_NOUNS.get(word) or paraphrases.build_noun_relation(word), *variables
                )
                fact.negated, fact.main = self._nodes[index].negated, index in graph.roots
        if self._target is not None:
            self._add_listing_fact(self._target)
        for edge in sorted(graph.edges, key=lambda edge: bool(edge.preposition)):
            if not graph.is_verb(edge.head) and edge not in self.variable_builder.relational_edges.get(edge.head, ()):
                self._translate_modifier(edge)
        if self._target is not None:
            self._keep_most_general(self._clause_translator.get_variable(self._target))
        add_fact_alternatives(self.fact_builder.pattern)
        return self.fact_builder.pattern

    def _keep_most_general(self, answer: QueryVariable) -> None:
        """Stop `answer` from inheriting its only fact: *What carries blood?* gives veins, not each kind of vein."""
        facts = [fact for fact in self.fact_builder.pattern.facts if answer in fact.participants]
        if len(facts) == 1 and not answer.exact and (not answer.concept_names or answer.cost == SearchCost.GENERAL):
            facts[0].alternatives = [
                alternative
                for alternative in facts[0].alternatives
                if (ANSWER, "okr:inherits", facts[0].variable) not in alternative.triples
            ]

    def _is_bare_modifier(self, edge: MeaningEdge) -> bool:
        return not edge.preposition and not self._graph.get_out_edges(edge.dependent)

    def _add_listing_fact(self, target: int) -> None:
        """Add an isa fact for a `target` in no other fact (*Name the cancers*), so that each answer has evidence."""
        variable = self._clause_translator.get_variable(target)
        if self._nodes[target].pos == "adv" or any(
            variable in fact.participants for fact in self.fact_builder.pattern.facts
        ):
            return
        variable.exact = True
        if variable.constraints and self._nodes[target].pos == "noun":
            self._add_parent_fact(variable, target)
        variable.constraints = variable.constraints if self._nodes[target].pos == "pron" else []

    def _add_parent_fact(self, variable: QueryVariable, noun: int) -> FactPattern:
        word = self._nodes[noun].lemma
        parent = self.fact_builder.pattern.add_variable(
            word, is_answer=noun == self._target and variable.name != ANSWER
        )
        if constraint := self.variable_builder.build_constraint(noun, allow_classes=False):
            is_general = word in paraphrases.DISEASE_NOUNS
            parent.constraints = [constraint._replace(classes=("Disease",) * is_general)]
            parent.cost = SearchCost.GENERAL if word in paraphrases.NOUN_CLASSES else SearchCost.WORD
        fact = self.fact_builder.add_link(f"is a {word}", variable, ("okr:isa",), parent)
        unstated_link = (fact.variable, "okr:child", variable.name), (fact.variable, "okr:parent", parent.name)
        is_described = f"EXISTS {{ {ANSWER} skos:definition ?rest }} || EXISTS {{ ?rest okr:topic {ANSWER} }}"
        fact.alternatives.append(FactAlternative(unstated_link, filters=(is_described,) * (variable.name == ANSWER)))
        if any("InheritancePattern" in concept.classes for item in parent.constraints for concept in item.concepts):
            fact.links.append(FactLink(variable, ("inheritance",), parent))  # "Is X autosomal recessive?"
        if variable.name == ANSWER:  # Exclude undefined grouping concepts such as "blood test".
            fact.assumption = _ASSUMED_LINK_CONDITION.format(link=fact.variable, parent=parent.name)
            if parent.concept_names and word not in paraphrases.DISEASE_NOUNS:
                types = ", ".join(parent.concept_names)
                fact.assumption += f" || {_ASSUMED_PARENT_CONDITION.format(parent=parent.name, types=types)}"
            fact.filters.append(f"EXISTS {{ ?rest okr:defines {ANSWER} }} || NOT EXISTS {{ {ANSWER} okr:sub ?rest }}")
        return fact

    def _translate_modifier(self, edge: MeaningEdge) -> None:
        """Translate `edge`, whose head is a noun or an adjective."""
        node, variable = self._nodes[edge.dependent], self._clause_translator.get_variable(edge.head)
        is_main = edge.dependent in self._graph.roots
        stated = is_main or node.negated or variable.exact or self.variable_builder.subjects.get(edge.head) is not None
        stated = stated or any(
            other.preposition
            for other in self._graph.get_in_edges(edge.dependent)
            if node.pos == "adj" and other != edge
        )
        hosts = [fact for fact in self.fact_builder.pattern.facts if fact.stated and variable in fact.participants]
        hosts += [
            fact
            for in_edge in self._graph.get_in_edges(edge.head)
            for fact in self._clause_translator.facts_by_verb.get(in_edge.head, ())
        ]
        if not hosts and edge.head < edge.dependent and self.variable_builder.is_scope_phrase(edge):
            hosts = [fact for fact in self.fact_builder.pattern.facts if fact.main and fact.stated]
        if edge.role == "isa":
            if edge.dependent in self.variable_builder.relational_edges:
                return
            if not (variable.exact or node.negated):
                variable.constraints += filter(
                    None, [self.variable_builder.build_constraint(edge.dependent, allow_classes=False)]
                )
                return
            fact = self._add_parent_fact(variable, edge.dependent)
        elif edge.preposition and hosts and not is_main and self._can_attach_to_clause(edge, hosts[0]):
            preposition = next((each.preposition for each in self._graph.get_in_edges(edge.head)), None)
            path = self.fact_builder.get_preposition_property(preposition) if preposition else TH
            noun = None if variable.topic or variable.name == ANSWER else variable
            self._clause_translator.add_adjunct(hosts[0], edge, noun, path)
            return
        elif edge.role == "named":
            fact = self.fact_builder.add_edge(
                "called",
                variable.name,
                "okr:named",
                self._clause_translator.get_variable(edge.dependent).name,
                variable,
            )
        elif edge.preposition or (edge.role == "of" and not self.variable_builder.is_quality(edge.dependent)):
            preposition = edge.preposition or ""
            stated = stated or preposition in ADVERB_ROLES
            fact = self._clause_translator.add_phrase(
                variable, preposition, self._clause_translator.get_variable(edge.dependent), stated=stated
            )
        elif self._graph.is_verb(edge.dependent):
            path = f"{PROP}|okr:purpose"
            fact = self.fact_builder.add_edge(
                "to", variable.name, path, self._clause_translator.get_variable(edge.dependent).name, variable
            )
        else:
            is_participle = "VBN" in load_lexicon().tags(node.text) and not self._graph.get_out_edges(edge.dependent)
            verb = load_lexicon().lemma(node.text, "VBN") if is_participle else ""
            fact = self.fact_builder.add_attribute(
                node.text, variable, self._clause_translator.get_variable(edge.dependent), verb, stated=stated
            )
        fact.negated, fact.main = node.negated, is_main

    def _can_attach_to_clause(self, edge: MeaningEdge, host: FactPattern) -> bool:
        """Return whether the phrase of `edge` can attach to the clause `host`, as in *causes pain in the feet*."""
        if edge.preposition == "of" or self._nodes[edge.dependent].negated:
            return False
        verbs = [
            in_edge
            for in_edge in self._graph.get_in_edges(edge.head)
            if (in_edge.role == "th" or in_edge.preposition) and in_edge.head < edge.head
        ]
        is_adjective = self._nodes[edge.head].pos == "adj"
        return self.variable_builder.is_scope_phrase(edge) or (
            bool(verbs) and not is_adjective and any(TH in t for w in host.alternatives for t in w.triples)
        )
