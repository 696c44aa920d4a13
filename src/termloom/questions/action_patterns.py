"""Patterns whose answer is a clause: what a term does, what it is used for, and what happens in it."""

from termloom.questions import paraphrases
from termloom.questions.fact_links import add_fact_alternatives
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.paraphrases import AG, OBJECT, PROP, SUBJECT, TH
from termloom.questions.patterns import ANSWER, FactAlternative, FactLink, FactPattern, QueryPattern, QueryVariable

_NO_COMPLEMENT_FILTER = f"NOT EXISTS {{ {ANSWER} {PROP} ?rest }}"
"""Filter that selects the innermost clause: in *helps to control the rhythm*, the answer is *control*."""
_STATIVE_VERBS = ", ".join(
    f"verb:{verb}" for verb in ("have", "weigh", "last", "include", "contain", "resemble", "make-up")
)
_NON_STATIVE_FILTER = f"NOT EXISTS {{ {ANSWER} okr:isa ?rest FILTER (?rest IN ({_STATIVE_VERBS})) }}"
_MEANS_RELATIONS = ("treatment", "prevention", "test")
_INSTRUMENT_CLASSES = frozenset({"Artifact", "Device", "Drug", "Procedure"})


def add_action_pattern(
    pattern: QueryPattern, agent: QueryVariable, patient: QueryVariable | None = None
) -> FactPattern:
    """Add to `pattern`, and return, the fact for *What does `agent` do?* or *... do to `patient`?*

    An action on a part or function of `patient` also matches.
    """
    fact = pattern.add_fact("does", *filter(None, (agent, patient)))
    fact.variable = ANSWER
    alternative = FactAlternative(
        ((ANSWER, AG, agent.name), (ANSWER, "okr:scope", agent.name)),
        filters=(_NO_COMPLEMENT_FILTER, _NON_STATIVE_FILTER),
    )
    fact.alternatives = [alternative]
    if patient:
        container = fact.get_local_name("whole")
        part_triples = (ANSWER, TH, container), (container, "prep:of", patient.name)
        fact.alternatives = [
            alternative.with_triples((ANSWER, TH, patient.name)),
            alternative.with_triples(*part_triples),
        ]
    return fact


def add_function_pattern(pattern: QueryPattern, agent: QueryVariable, name_index: QuestionNameIndex) -> None:
    """Add to `pattern` the intended actions of `agent`: those hedged as a purpose or with a `PURPOSE_VERBS` verb.

    A drug *kills bacteria* and *may cause rashes*, but is not used for the rash.
    """
    fact = add_action_pattern(pattern, agent)
    (alternative,), verb = fact.alternatives, fact.get_local_name("kind")
    fact.alternatives = [
        alternative._replace(filters=(*alternative.filters, f'EXISTS {{ {ANSWER} okr:hedge "purpose" }}'))
    ]
    if verbs := tuple(concept.name for concept in name_index.find("verb", *paraphrases.PURPOSE_VERBS)):
        fact.alternatives.append(alternative.with_triples((ANSWER, "okr:isa", verb), allowed_values=((verb, verbs),)))


def add_purpose_pattern(pattern: QueryPattern, term: QueryVariable, name_index: QuestionNameIndex) -> None:
    """Add to `pattern` the fact whose answer is an explicit purpose of `term`.

    Examples: *used to raise a sail*, *uses dye to show vessels*, *a procedure to end a pregnancy*,
    *a test for gout*.
    """
    fact = pattern.add_fact("is for", term, pattern.add_variable("", is_answer=True))
    clause, verb, role = fact.variable, fact.get_local_name("kind"), fact.get_local_name("role")
    in_scope = FactAlternative(((clause, "okr:scope", term.name),), filters=(_NO_COMPLEMENT_FILTER,))
    purpose = (clause, "okr:purpose", ANSWER)
    fact.alternatives = [
        in_scope.with_triples((clause, path, term.name), purpose, (clause, "prep:to", ANSWER)) for path in (AG, TH)
    ]
    if verbs := tuple(concept.name for concept in name_index.find("verb", *paraphrases.USAGE_VERBS)):
        usage_triples = (clause, TH, term.name), (clause, "okr:isa", verb), purpose
        fact.alternatives.append(in_scope.with_triples(*usage_triples, allowed_values=((verb, verbs),)))
    if any(not _INSTRUMENT_CLASSES.isdisjoint(concept.classes) for concept in term.constraints[0].concepts):
        link = (clause, SUBJECT, term.name), (clause, "rdf:predicate", role), (clause, OBJECT, ANSWER)
        fact.alternatives.append(in_scope.with_triples(*link, allowed_values=((role, ("okr:purpose",)),)))


def add_indication_pattern(pattern: QueryPattern, means: QueryVariable) -> None:
    """Add to `pattern` the published facts that `means` treats, prevents or diagnoses the answer."""
    condition, means.exact = pattern.add_variable("", is_answer=True), False
    pattern.add_fact("is used for", means, condition).links.append(FactLink(condition, _MEANS_RELATIONS, means))
    add_fact_alternatives(pattern)


def add_event_pattern(pattern: QueryPattern, term: QueryVariable) -> None:
    """Add to `pattern` the fact for *What happens in `term`?*

    It matches the clauses of *a disorder in which…* and *occurs when…*.
    """
    fact = pattern.add_fact("happens", term)
    fact.variable, fact.negated = ANSWER, None
    scope, slot, outer_clause = (
        (ANSWER, "okr:scope", term.name),
        fact.get_local_name("role"),
        fact.get_local_name("whole"),
    )
    fact.alternatives = [
        FactAlternative((scope, (ANSWER, "okr:slot", slot)), filters=(f'STRENDS({slot}, " scope")',)),
        FactAlternative(((outer_clause, TH, term.name), (outer_clause, "prep:when", ANSWER), scope)),
    ]
