"""Translation of a question's verbs, with their arguments and adjuncts, to fact patterns."""

from itertools import product

from termloom.grammar.semantics.tkr import MeaningEdge
from termloom.lexicon.table import load_lexicon
from termloom.nlp.patterns import build_word_set
from termloom.questions import paraphrases
from termloom.questions.facts import NON_PERSON_FILTER, FactBuilder
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.paraphrases import AG, OBJECT, PROP, TH, RelationForms
from termloom.questions.patterns import (
    ANSWER,
    FactAlternative,
    FactPattern,
    QueryVariable,
    QuestionParseError,
    TypeConstraint,
    UnresolvedNameError,
)
from termloom.questions.question_graph import CORE_ROLES, QuestionGraph
from termloom.questions.variables import VariableBuilder

_PATIENT_NOUNS = build_word_set("person people you someone patient body")
_ONSET_VERBS = ("occur", "happen", "develop", "arise", "result")
"""Verbs that are synonyms before *when*."""
_LINKING_VERBS = build_word_set("get become grow turn stay remain feel look")
"""Verbs whose complement a question may parse as an adverb: *gets better*."""
_OBLIGATION_MODALS = build_word_set("should must")


class ClauseTranslator:
    """Translator of the clauses of a question. `facts_by_verb` maps each translated verb node to its facts."""

    def __init__(
        self,
        graph: QuestionGraph,
        variable_builder: VariableBuilder,
        fact_builder: FactBuilder,
        name_index: QuestionNameIndex,
    ) -> None:
        self._graph, self._nodes, self._variable_builder, self._fact_builder, self._name_index = (
            graph,
            graph.nodes,
            variable_builder,
            fact_builder,
            name_index,
        )
        self.facts_by_verb: dict[int, list[FactPattern]] = {}
        self._variables_by_node: dict[int, QueryVariable] = {}
        self._participle_facts: set[FactPattern] = set()

    def get_variable(self, index: int) -> QueryVariable:
        """Return the variable for the word or embedded clause at node `index`, creating it on first use."""
        if index in self._variable_builder.subjects:
            return self.get_variable(self._variable_builder.subjects[index])
        if index not in self._variables_by_node:
            self._variables_by_node[index] = (
                self._build_clause_variable if self._graph.is_verb(index) else self._variable_builder.add_variable
            )(index)
        return self._variables_by_node[index]

    def _build_clause_variable(self, verb: int) -> QueryVariable:
        facts = self.translate_verb(verb)
        if len(facts) != 1:
            raise QuestionParseError("A clause inside a question has one subject and one object.")
        return QueryVariable(facts[0].variable)

    def translate_verb(self, verb: int) -> list[FactPattern]:
        """Return the facts of the node `verb`, one for each combination of its coordinated arguments.

        *Causes fever and pain* gives two. Raises `QuestionParseError` if the clause contains itself.
        """
        if verb in self.facts_by_verb:
            if not self.facts_by_verb[verb]:
                raise QuestionParseError("A clause is a part of itself.")
            return self.facts_by_verb[verb]
        self.facts_by_verb[verb] = []
        edges_by_role: dict[str, list[MeaningEdge]] = {}
        for edge in self._graph.get_out_edges(verb):
            key = edge.preposition or (edge.role if edge.role in CORE_ROLES else str(edge.dependent))
            edges_by_role.setdefault(key, []).append(edge)
        self.facts_by_verb[verb] = [
            self._translate_clause(verb, list(edges)) for edges in product(*edges_by_role.values())
        ]
        return self.facts_by_verb[verb]

    def _translate_clause(self, verb: int, edges: list[MeaningEdge]) -> FactPattern:
        node = self._nodes[verb]
        core_edges = {edge.role: edge for edge in edges if edge.role in CORE_ROLES}
        for edge in edges:
            self.get_variable(edge.dependent)
        fact, consumed_edges = self._translate_core(verb, core_edges, edges)
        fact.negated, fact.main = self._graph.negated[verb], verb in self._graph.roots
        if verb in self._graph.habitual_nodes:
            fact.filters.append(f'NOT EXISTS {{ {fact.variable} okr:hedge "rarely" }}')
        if node.modal in _OBLIGATION_MODALS:
            fact.filters.append(f'EXISTS {{ {fact.variable} okr:modal ?rest FILTER (?rest IN ("should", "must")) }}')
        for edge in edges:
            if edge not in consumed_edges:
                self.add_adjunct(fact, edge, self._get_modifiable_theme(core_edges))
        return fact

    def _translate_core(
        self, verb: int, core_edges: dict[str, MeaningEdge], edges: list[MeaningEdge]
    ) -> tuple[FactPattern, list[MeaningEdge]]:
        """Return the fact for `verb` and its core arguments, and the edges that the fact covers."""
        node, consumed_edges = self._nodes[verb], list(core_edges.values())
        if paraphrase := self._find_paraphrase(node.lemma, edges):
            relation, first, second = paraphrase
            fact = self._fact_builder.add_relation(
                node.lemma, relation, self.get_variable(first.dependent), self.get_variable(second.dependent)
            )
            if relation is paraphrases.TRANSMITS:  # An agent that does not cause a disease may still transmit it.
                fact.filters.append(f"NOT EXISTS {{ {fact.variable} okr:neg true }}")
                fact.limit_scope()
                self._graph.notes.append("Read as asking what causes it or passes it on.")
            if first.preposition == "how":
                fact.filters.append(NON_PERSON_FILTER)
            return fact, [first, second]
        has_condition = any(e.preposition == "when" and e.dependent != self._graph.wh_index for e in edges)
        if list(core_edges) == ["th"]:
            subject = self.get_variable(core_edges["th"].dependent)
            location_edges = [
                edge for edge in edges if edge.preposition and not self._variable_builder.is_scope_phrase(edge)
            ]
            if (
                node.lemma in paraphrases.LOCATIVE_VERBS
                and len(location_edges) == 1 == len(edges) - 1
                and not has_condition
            ):
                location = self.get_variable(location_edges[0].dependent)
                return self.add_phrase(subject, location_edges[0].preposition or "", location, stated=True), edges
            if (
                not location_edges
                and "VBN" in load_lexicon().tags(node.text)
                and (qualities := self._variable_builder.find_qualities(verb))
            ):
                quality = self._fact_builder.pattern.add_variable(node.text)
                quality.constraints = [TypeConstraint(qualities)]
                fact = self._fact_builder.add_attribute(node.text, subject, quality, node.lemma, stated=True)
                self._participle_facts.add(fact)
                return fact, consumed_edges
        if not self._name_index.find("verb", node.lemma) and not load_lexicon().knows(node.text.split()[0]):
            raise UnresolvedNameError(node.text)
        arguments = [(f"okr:{role}", self.get_variable(edge.dependent)) for role, edge in core_edges.items()]
        is_causative = node.lemma == "make" and any(
            e.role == "prop" and self._graph.is_verb(e.dependent) for e in edges
        )
        is_onset = has_condition and node.lemma in _ONSET_VERBS and list(core_edges) == ["th"]
        extra_verbs = ("cause",) * is_causative + _ONSET_VERBS * is_onset
        is_agent_optional = self._has_patient_as_agent(core_edges, edges)
        fact = self._fact_builder.add_clause(node.lemma, arguments, extra_verbs, is_agent_optional=is_agent_optional)
        return fact, consumed_edges

    def _has_patient_as_agent(self, core_edges: dict[str, MeaningEdge], edges: list[MeaningEdge]) -> bool:
        """Return whether the agent only means whoever has the condition: *What can't people digest in X?*"""
        if core_edges.keys() != set(CORE_ROLES) or not any(map(self._variable_builder.is_scope_phrase, edges)):
            return False
        agent = core_edges["ag"].dependent
        return self._nodes[agent].lemma in _PATIENT_NOUNS and not self._graph.get_out_edges(agent)

    def add_phrase(
        self, variable: QueryVariable, preposition: str, filler: QueryVariable, *, stated: bool
    ) -> FactPattern:
        """Add and return the fact that `preposition` links `variable` to `filler`.

        A causal preposition gives the relation `CAUSES`. `stated` is passed to `FactBuilder.add_phrase`.
        """
        if preposition in ("why", *paraphrases.PREPOSITION_SYNONYMS["due to"]):
            return self._fact_builder.add_relation("cause", paraphrases.CAUSES, filler, variable)
        return self._fact_builder.add_phrase(variable, preposition, filler, stated=stated)

    def _find_paraphrase(
        self, verb: str, edges: list[MeaningEdge]
    ) -> tuple[RelationForms, MeaningEdge, MeaningEdge] | None:
        """Return the relation that `verb` and `edges` express, with the edges of its two arguments, or None."""
        paths = {}
        for edge in edges:
            paths[f"okr:{edge.role}"] = edge
            paths[self._fact_builder.get_preposition_property(edge.preposition or "-")] = edge
            if edge.preposition == "how":
                paths |= {path: edge for path in (AG, "prep:with", "prep:as") if path not in paths}
        source = next((edge for edge in edges if edge.preposition in ("from", "how", "why")), None)
        if (
            verb in paraphrases.ACQUISITION_VERBS
            and source
            and TH in paths
            and all(edge.role != "ag" for edge in edges)
        ):
            return paraphrases.TRANSMITS, source, paths[TH]
        for relation in paraphrases.RELATIONS:
            for form in relation:
                is_match = verb in form.verbs and form.first in paths and form.second in paths
                if is_match and not any(other.excluded_property in paths for other in relation):
                    return relation, paths[form.first], paths[form.second]
        return None

    def _get_modifiable_theme(self, core_edges: dict[str, MeaningEdge]) -> QueryVariable | None:
        """Return the theme, to which an adjunct could also attach, unless it is a topic or answer with no agent."""
        theme = self.get_variable(core_edges["th"].dependent) if "th" in core_edges else None
        return theme if theme and ("ag" in core_edges or not (theme.topic or theme.name == ANSWER)) else None

    def add_adjunct(
        self, fact: FactPattern, edge: MeaningEdge, noun: QueryVariable | None, noun_path: str = TH
    ) -> None:
        """Add the adverb, complement or prepositional phrase of `edge` to the clause `fact`.

        If `noun` is given, a prepositional phrase may also match as a modifier of that filler of `noun_path`.
        """
        filler, word = self.get_variable(edge.dependent), self._nodes[edge.dependent].lemma
        preposition = edge.preposition
        if edge.role in ("prop", "purpose") and preposition in (None, "to"):
            self._fact_builder.add_edge("to", fact.variable, f"{PROP}|okr:purpose", filler.name, filler)
        elif not preposition:
            path = (
                f"okr:{edge.role}"
                if edge.role in CORE_ROLES
                else "okr:manner|okr:degree|okr:frequency|okr:pace|okr:attr"
            )
            path += f"|{PROP}" * (self._nodes[edge.head].lemma in _LINKING_VERBS)
            adverb = self._fact_builder.add_edge(word, fact.variable, path, filler.name, filler)
            if fact in self._participle_facts:  # "a sexually transmitted disease"
                adverb.alternatives.append(
                    FactAlternative(
                        (
                            (fact.variable, OBJECT, adverb.get_local_name("whole")),
                            (adverb.get_local_name("whole"), path, filler.name),
                        )
                    )
                )
        else:
            extra_paths: tuple[str, ...] = ()
            is_agentless = all(sibling.role != "ag" for sibling in self._graph.get_out_edges(edge.head))
            if self._variable_builder.is_scope_phrase(edge):
                extra_paths, filler.exact = ("okr:scope",), filler.topic
            elif preposition == "how":
                extra_paths = ("prep:by", "prep:through") + (AG,) * is_agentless
                fact.filters.append(NON_PERSON_FILTER)
            elif preposition == "where" and self._nodes[edge.head].lemma in paraphrases.MOTION_VERBS:
                extra_paths = ("okr:goal",)
            elif preposition == "where" and is_agentless:
                extra_paths = ("prep:onto", "prep:into")
            elif preposition == "for" and filler.name == ANSWER:
                extra_paths = ("prep:to", PROP)
            self._fact_builder.add_adjunct(
                fact,
                preposition,
                filler,
                host=(noun_path, noun)
                if noun and "okr:scope" not in extra_paths and preposition not in ("how", "why")
                else None,
                extra_paths=extra_paths,
            )
