"""The SPARQL graph patterns of a question's `QueryPattern`, in the order in which they are joined."""

import math
from collections.abc import Iterator, Sequence
from textwrap import indent

from termloom.nlp.patterns import build_word_set
from termloom.questions.paraphrases import REVERSING_MODIFIERS
from termloom.questions.patterns import (
    ANSWER,
    STATUS_PROPERTIES,
    FactPattern,
    ParsedQuestion,
    QueryPattern,
    QueryVariable,
    QuestionParseError,
    SearchCost,
)
from termloom.questions.query_text import (
    format_alternative,
    format_filter,
    format_membership,
    format_triples,
    format_type_condition,
    format_union,
    get_variable_names,
)
from termloom.rdf.sparql import format_value

_AFFIRMED_STATUSES = ("okr:Definite", "okr:Hedged")
_NEGATED_STATUSES = ("okr:Negated", "okr:HedgedNegation")
_UNSTATED_LINK_TYPES = ("okr:DerivedLink", "okr:LearnedLink")
_RESTRICTING_ROLES = (
    "ag",
    "th",
    "loc",
    "time",
    "goal",
    "source",
    "with",
    "without",
    "instr",
    "other",
    "manner",
    "degree",
)
"""Roles that narrow a negation: *does not grow in the lungs* does not deny growth in general."""
_ADEQUACY_WORDS = build_word_set("properly normally correctly completely fully effectively adequately well enough")
"""With these, only the arguments narrow a negation: *does not close fully at birth* denies *closes fully*."""
_REVERSED_LABEL = format_value(f"(^| )({'|'.join(REVERSING_MODIFIERS)}) ")


class QueryPlan:
    """The join order of a pattern and its SPARQL text.

    `anchor` is the variable from which the search starts, and `projection` lists the variables to select.
    """

    def __init__(self, pattern: QueryPattern, question: ParsedQuestion) -> None:
        self._facts, self._question = pattern.facts, question
        self._variables = [
            variable for variable in pattern.variables if any(fact.has_variable(variable.name) for fact in self._facts)
        ]
        self._is_yes_no = question.intent == "yes or no"
        constrained = [
            variable for variable in self._variables if variable.constraints and self._is_always_bound(variable)
        ]
        self.anchor = min(constrained, key=_get_search_order, default=None)
        clauses = [fact for fact in self._facts if any(name.startswith("verb:") for name in fact.verbs)]
        if self.anchor and self.anchor.cost != SearchCost.GENERAL:  # Any verb is more selective than "disease".
            clauses = [fact for fact in clauses if 0 < fact.verb_reference_count < self.anchor.reference_count]
        if clauses:
            first = min(clauses, key=lambda fact: fact.verb_reference_count or math.inf)
            self.anchor, self._facts = None, sorted(self._facts, key=lambda fact: fact is not first)
        self.projection = [ANSWER, "?label", *["?source"] * bool(question.text_phrases)]

    def _is_always_bound(self, variable: QueryVariable) -> bool:
        return any(
            all(variable.name in get_variable_names(alternative) for alternative in fact.alternatives)
            for fact in self._facts
        )

    def build_branches(self, *, keep_assumed: bool = False) -> list[str]:
        """Return the SPARQL text of the pattern, once for each start pattern.

        With `keep_assumed`, a match that satisfies a fact's `assumption` is kept, and has `?assumed` true.
        """
        lines = [
            *self._iter_body_lines(),
            *map(format_filter, self._iter_scope_conditions()),
            *self._iter_result_lines(),
        ]
        if assumption := " || ".join(fact.assumption for fact in self._facts if fact.assumption):
            lines.append(f"BIND ({assumption} AS ?assumed)" if keep_assumed else f"FILTER (!({assumption}))")
            self.projection += ["?assumed"] * keep_assumed
        body = "\n".join(lines)
        return [f"{start}\n{body}".lstrip() for start in self.build_start_patterns()]

    def order_facts(self) -> list[FactPattern]:
        """Return the facts in join order: every alternative of each shares a variable with an earlier fact.

        Raises `QuestionParseError` if no such order exists.
        """
        bound = [self.anchor.name] if self.anchor else []
        remaining, ordered = list(self._facts), []
        while remaining:
            connected = [
                fact
                for fact in remaining
                if not bound
                or not any(get_variable_names(alternative).isdisjoint(bound) for alternative in fact.alternatives)
            ]
            if not connected:
                raise QuestionParseError("Ask about its parts one at a time.")
            ordered.append(connected[0])
            remaining.remove(connected[0])
            bound += set.intersection(*map(get_variable_names, connected[0].alternatives))
        return ordered

    def build_start_patterns(self) -> list[str]:
        """Return the SPARQL patterns that bind `anchor` to its concepts or classes, or `[""]` without an anchor."""
        if not (anchor := self.anchor):
            return [""]
        if anchor.exact and anchor.topic:
            return [f"VALUES {anchor.name} {{ {' '.join(anchor.concept_names)} }}"]
        descendant_patterns = [f"{anchor.name} okr:isa* {name} ." for name in anchor.concept_names]
        return descendant_patterns + [f"{anchor.name} a sem:{name} ." for name in anchor.constraints[0].classes]

    def _iter_body_lines(self) -> Iterator[str]:
        bound = [self.anchor.name] if self.anchor else []
        if not bound and (verbs := self._facts[0].verbs):
            bound.append(self._facts[0].get_local_name("verb"))
            yield f"VALUES {bound[0]} {{ {' '.join(verbs)} }}"
        tested = set()
        for fact in self.order_facts():
            if value := self._find_own_anchor(fact, bound):
                starts = " UNION ".join(f"{{ {value.name} okr:isa* {name} }}" for name in value.concept_names)
                lines = "\n".join([starts, *self._iter_fact_lines(fact, [value.name])])
                yield f"{{ SELECT DISTINCT * WHERE {{\n{indent(lines, '  ')}\n}} }}"
            else:
                yield from self._iter_fact_lines(fact, bound)
            bound += sorted(set.intersection(*map(get_variable_names, fact.alternatives)) - set(bound))
            for variable in self._variables:
                if fact.has_variable(variable.name) and variable not in tested:
                    tested.add(variable)
                    yield from map(format_filter, self._iter_type_conditions(variable))

    def _find_own_anchor(self, fact: FactPattern, bound: Sequence[str]) -> QueryVariable | None:
        """Return the value from which a subquery should match `fact`, whose term is the answer and is `bound`.

        One search from *eye* is faster than reading every fact of each disease that causes seizures.
        """
        values = (link.value for link in fact.links if link.term.name == ANSWER and ANSWER in bound)
        value = next(values, None)
        if not value or value.name in bound or not value.concept_names or value.cost == SearchCost.GENERAL:
            return None
        is_always_bound = all(value.name in get_variable_names(alternative) for alternative in fact.alternatives)
        return value if is_always_bound and fact.stated and not value.constraints[0].classes else None

    def _iter_type_conditions(self, variable: QueryVariable) -> Iterator[str]:
        variable_name = variable.name
        for number, constraint in enumerate(variable.constraints):
            if variable is self.anchor and not number:
                continue
            if variable.exact and variable.topic and not number:
                yield format_membership(variable_name, variable.concept_names)
                continue
            condition = format_type_condition(variable_name, constraint)
            yield condition if self._is_always_bound(variable) else f"!BOUND({variable_name}) || {condition}"
        is_bare = not (variable.exact or variable.modified or variable.cost == SearchCost.GENERAL)
        if variable_name != ANSWER and variable.concept_names and is_bare and self._is_always_bound(variable):
            is_reversed = f"EXISTS {{ {variable_name} rdfs:label ?wording FILTER REGEX(?wording, {_REVERSED_LABEL}) }}"
            yield f"{format_membership(variable_name, variable.concept_names)} || !{is_reversed}"
        if variable_name == ANSWER and any(each.classes == ("BodyPart",) for each in variable.constraints):
            yield f"{ANSWER} != concept:body"
        if variable_name == ANSWER and variable.concept_names and not variable.exact:
            yield f"{ANSWER} NOT IN ({', '.join(variable.concept_names)})"

    def _iter_fact_lines(self, fact: FactPattern, bound: Sequence[str]) -> Iterator[str]:
        yield f"# {'not ' * bool(fact.negated)}{' '.join(format_value(fact.gloss)[1:-1].replace(chr(92), ' ').split())}"
        status = fact.get_local_name("status")
        allowed = ((status, _NEGATED_STATUSES if fact.negated else _get_affirmed_statuses(fact)),)
        alternatives = fact.alternatives
        if not fact.stated:
            alternatives = [
                alternative.with_triples(
                    (fact.variable, STATUS_PROPERTIES[alternative.scope_property], status), allowed_values=allowed
                )
                if fact.variable in get_variable_names(alternative)
                else alternative
                for alternative in alternatives
            ]
        if len(alternatives) == 1:
            yield from format_alternative(alternatives[0], bound)
        else:
            yield format_union(alternatives, bound)
        if fact.stated:
            properties = sorted({alternative.scope_property for alternative in alternatives}, reverse=True)
            triples = [
                (fact.variable, "|".join(STATUS_PROPERTIES[name] for name in properties), status),
                (fact.variable, "|".join(properties), fact.get_local_name("scope")),
            ]
            lines = [format_triples(triples)]
            if fact.negated is not None and not (self._is_yes_no and fact.main):
                lines.append(format_filter(format_membership(*allowed[0])))
            yield " ".join(lines) if len(alternatives) == 1 else f"{{ {' '.join(lines)} }}"
            yield from map(format_filter, fact.filters)
        if fact.denial and not (self._is_yes_no and fact.main):
            yield format_filter(f"NOT {fact.denial}")
        selected = (
            fact.variable,
            fact.get_local_name("scope") * fact.stated,
            fact.get_local_name("owner") * fact.has_variable(fact.get_local_name("owner")),
        )
        self.projection += filter(None, selected) if fact.has_variable(fact.variable) else ()

    def _iter_scope_conditions(self) -> Iterator[str]:
        """Yield the conditions that apply a statement only to its defined term, not to its parent or other words."""
        for variable in self._variables:
            variable_name = variable.name
            facts = [fact for fact in self._facts if fact.stated and variable in fact.participants]
            if variable.topic and not variable.exact:
                others = " && ".join(f"{variable_name} != {fact.get_local_name('scope')}" for fact in facts)
                yield from (
                    [f"{format_membership(variable_name, variable.concept_names)} || {others}"] if others else ()
                )
            for fact in facts[1:] if not variable.exact else ():
                scope, first = fact.get_local_name("scope"), facts[0].get_local_name("scope")
                inherited = "".join(
                    f" || {condition}"
                    for compared in (fact, facts[0])
                    for condition in _build_inheritance_conditions(compared)
                )
                yield f"{scope} = {first} || {variable_name} IN ({scope}, {first}){inherited}"

    def _iter_result_lines(self) -> Iterator[str]:
        if self._is_yes_no:
            yield from self._iter_yes_no_lines()
            return
        yield f"{{ {ANSWER} rdfs:label ?label }}"
        if any(fact.links for fact in self._facts):  # A cause of a kind of inflammation may be inflammation.
            others = [name for each in self._variables if each.name != ANSWER for name in each.concept_names]
            yield from [f"FILTER ({ANSWER} NOT IN ({', '.join(others)}))"] * bool(others)
        for topic in (variable for variable in self._variables if variable.topic):
            yield f"FILTER ({ANSWER} != {topic.name})"
        negated_variables = [
            variable for fact in self._facts if fact.negated and fact.stated for variable in fact.participants
        ]
        if negated_variables and (conditions := self._build_exact_negation_conditions(negated_variables)):
            self.projection.append("?partly")
            yield f'BIND (IF({" && ".join(conditions)}, "", "in part") AS ?partly)'
        if self._question.intent == "count":
            self.projection.append("?stated")
            yield f"OPTIONAL {{ {ANSWER} okr:quantity ?number1 . ?number1 rdfs:label ?stated }}"
            for names in (
                variable.concept_names
                for variable in self._variables
                if variable.name == ANSWER and variable.concept_names
            ):
                unnamed = f"EXISTS {{ {ANSWER} okr:isa ?class FILTER ({format_membership('?class', names)}) }}"
                yield f"FILTER (BOUND(?stated) || !{unnamed} || NOT EXISTS {{ {ANSWER} a okr:Instance }})"

    def _build_exact_negation_conditions(self, variables: Sequence[QueryVariable]) -> list[str]:
        """Return the conditions that a negation is about `variables` themselves and not something narrower.

        *Causes no severe pain* does not deny pain, nor *does not reach the wall of the heart* the heart.
        """
        unmodified = [
            variable
            for variable in variables
            if variable.concept_names and not variable.modified and variable.name != ANSWER
        ]
        containers = [
            fact.get_local_name("whole") for fact in self._facts if fact.has_variable(fact.get_local_name("whole"))
        ]
        exact = [
            format_membership(variable.name, variable.concept_names)
            for variable in unmodified
            if self._is_always_bound(variable) and not variable.exact
        ]
        return exact + [f"!BOUND({container})" for container in containers]

    def _iter_yes_no_lines(self) -> Iterator[str]:
        """Yield the lines that bind `?label` to yes or no.

        The answer is no only if the text negates exactly what was asked, for a term that the question names.
        """
        main_facts = [fact for fact in self._facts if fact.main and fact.stated]
        topics = [name for variable in self._variables if variable.topic for name in variable.concept_names]
        polarity_conditions = []
        for fact in main_facts:
            status = fact.get_local_name("status")
            polarity_conditions.append(
                format_membership(status, _NEGATED_STATUSES if fact.negated else _get_affirmed_statuses(fact))
            )
            scope_conditions = (
                [format_membership(fact.get_local_name("scope"), topics), *_build_inheritance_conditions(fact)]
                if topics and not self._question.is_disjunction
                else []
            )
            yield format_filter(" || ".join([polarity_conditions[-1], *scope_conditions]))
            is_graded = any(item.gloss in _ADEQUACY_WORDS for item in self._facts)
            restricting_roles = _RESTRICTING_ROLES[:2] if is_graded else _RESTRICTING_ROLES
            roles = format_membership("?role", [f"okr:{role}" for role in restricting_roles])
            mentioned = [
                name
                for item in self._variables
                for name in _get_exact_terms(item)
                if name != item.name or self._is_always_bound(item)
            ]
            if fact.has_variable(alias := fact.get_local_name("alias")):
                mentioned.append(f"COALESCE({alias}, {fact.variable})")
            mentioned += [item.variable for item in self._facts if item.stated and item is not fact]
            no_extra_roles = (
                f"NOT EXISTS {{ {fact.variable} ?role ?rest FILTER ({roles} && ?rest NOT IN "
                f"({', '.join(mentioned)})) }}"
            )
            exact_negation = " && ".join([*self._build_exact_negation_conditions(self._variables), no_extra_roles])
            yield format_filter(f"{format_membership(status, _get_affirmed_statuses(fact))}\n     || {exact_negation}")
        polarity_conditions += [f"NOT {fact.denial}" for fact in main_facts if fact.denial]
        yield f"BIND ({main_facts[0].variable} AS {ANSWER})"
        yield f'BIND (IF({" && ".join(polarity_conditions)}, "yes", "no") AS ?label)'


def _get_search_order(variable: QueryVariable) -> tuple[bool, bool, int, SearchCost]:
    is_single_node = variable.exact and variable.topic
    return not is_single_node, variable.cost == SearchCost.GENERAL, variable.reference_count, variable.cost


def _get_affirmed_statuses(fact: FactPattern) -> tuple[str, ...]:
    has_unstated_link = any(alternative.scope_property == "okr:child" for alternative in fact.alternatives)
    return _AFFIRMED_STATUSES + _UNSTATED_LINK_TYPES * has_unstated_link


def _get_exact_terms(variable: QueryVariable) -> tuple[str, ...]:
    return variable.concept_names if variable.concept_names and not variable.modified else (variable.name,)


def _build_inheritance_conditions(fact: FactPattern) -> list[str]:
    owner = fact.get_local_name("owner")
    return [f"BOUND({owner})"] if fact.has_variable(owner) else []
