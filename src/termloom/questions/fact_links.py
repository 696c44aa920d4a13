"""The alternatives by which a published fact (docs/facts.md) satisfies a condition of a question."""

from copy import deepcopy

from termloom.questions import paraphrases
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.patterns import (
    ANSWER,
    FactAlternative,
    FactLink,
    FactPattern,
    ParsedQuestion,
    QueryPattern,
    QueryVariable,
    TypeConstraint,
)
from termloom.rdf.sparql import format_value
from termloom.terminology.facts.drafts import get_value_name

DEFINITION_QUOTE_TRIPLES = (
    "okr:evidence ?quote0",
    "?quote0 oa:exact ?text0",
    "?selector0 oa:exact ?text0",
    "?source0 oa:hasSelector ?selector0",
    "?source0 rdf:value ?phrase0",
)
"""The triples that lead from a fact to a definition with the same sentence. The first lacks its subject."""

_ATTRIBUTE_RELATIONS = {**dict.fromkeys(("inherit", "inherited", "hereditary"), "inheritance"), "genetic": "gene"}
"""Adjectives that hold of a term that has any fact in the relation."""
_SEQUEL_WORDS = ("lead", "result", "consequence")
"""Words that ask for complications before symptoms."""
_LAST_WORD = 'REPLACE(STR(?words0), "^.* ", "", "")'
"""Only this word of a fact is looked up in a phrase, since *little pain* is no substring of *little or no pain*."""
_NOT_INHERITED_CONDITION = 'EXISTS {{ {0} okr:wording ?rest FILTER (STR(?rest) = "not inherited") }}'


def link_attribute(fact: FactPattern, word: str, variable: QueryVariable) -> None:
    """Let facts of `variable` satisfy `fact` if the adjective `word` has a relation, as *inherited* does."""
    if relation := _ATTRIBUTE_RELATIONS.get(word.lower()):
        fact.links.append(FactLink(variable, (relation,), None))


def link_relation(
    fact: FactPattern, word: str, relation: paraphrases.RelationForms, first: QueryVariable, second: QueryVariable
) -> None:
    """Let published facts satisfy `fact`, which says by `word` that `relation` holds from `first` to `second`."""
    own_relations = (word.replace(" ", "_"),) * (relation == paraphrases.build_noun_relation(word))
    of_second, of_first = paraphrases.FACT_RELATIONS.get(relation, (own_relations, ()))
    for term, relations, value in ((second, of_second, first), (first, of_first, second)):
        if relations == paraphrases.EFFECT_RELATIONS and word in _SEQUEL_WORDS:
            fact.links += [FactLink(term, (name,), value) for name in reversed(relations)]
        elif relations:
            fact.links.append(FactLink(term, relations, value))


def add_fact_alternatives(pattern: QueryPattern) -> None:
    """Add to each condition of `pattern` an alternative for each of its `links`.

    A fact that only the defining phrase of a definition in passing states is left to that definition's statements,
    which keep its negation, hedges and modifiers more exactly.
    """
    for fact in pattern.facts:
        fact.links = [link for link in fact.links if link.value or not fact.negated]
        # Oxigraph does not plan a join inside EXISTS, so each triple has its own.
        triples = (
            *DEFINITION_QUOTE_TRIPLES,
            f"{fact.variable} okr:wording ?words0 FILTER (CONTAINS(?phrase0, {_LAST_WORD}))",
        )
        quotation = " FILTER EXISTS { ".join(triples) + " }" * (len(triples) - 1)
        is_independent = (
            f"IF(EXISTS {{ {fact.variable} okr:topical ?rest }}, true,"
            f" IF(EXISTS {{ {fact.variable} okr:sentenceCount 1 }},"
            f" NOT EXISTS {{ {fact.variable} {quotation} }}, true))"
        )
        for link in fact.links:
            alternative = _build_alternative(fact, link)
            fact.alternatives.append(alternative._replace(filters=(*alternative.filters, is_independent)))
        if any(link.relations == ("inheritance",) and not link.value for link in fact.links):
            fact.denial = _NOT_INHERITED_CONDITION.format(fact.variable)


def build_not_inherited_patterns(pattern: QueryPattern, name_index: QuestionNameIndex) -> list[QueryPattern]:
    """Return a copy of `pattern` in which the fact *not inherited* satisfies its negated *inherited*, or none."""
    index = next((index for index, fact in enumerate(pattern.facts) if fact.negated and _is_inheritance(fact)), None)
    if index is None or not (concepts := name_index.find_fact_values(get_value_name("inheritance", "not inherited"))):
        return []
    copy = deepcopy(pattern)
    fact, value = copy.facts[index], copy.add_variable("not inherited")
    value.constraints = [TypeConstraint(concepts)]
    fact.negated, fact.participants = False, (fact.participants[0], value)
    fact.alternatives = [_build_alternative(fact, FactLink(fact.participants[0], ("inheritance",), value))]
    return [copy]


def build_compound_value_patterns(pattern: QueryPattern, name_index: QuestionNameIndex) -> list[QueryPattern]:
    """Return a copy of `pattern` in which a value such as *high fever* is matched by its label, or none.

    The instance that is the value of a fact has its modifiers in its label alone.
    """
    values = {link.value for fact in pattern.facts for link in fact.links if link.value and link.value.name != ANSWER}
    instances_by_index = {
        index: instances
        for index, variable in enumerate(pattern.variables)
        if variable in values and variable.compound_name and not name_index.find("concept", variable.compound_name)
        if (instances := name_index.find_fact_values(variable.compound_name))
    }
    if not instances_by_index:
        return []
    copy = deepcopy(pattern)
    for index, instances in instances_by_index.items():
        value = copy.variables[index]
        modifier_facts = [fact for fact in copy.facts if not fact.stated and fact.participants[:1] == (value,)]
        if any(fact.negated for fact in modifier_facts):
            return []
        value.constraints, value.modified, value.reference_count = [TypeConstraint(instances)], False, 0
        copy.facts = [fact for fact in copy.facts if fact not in modifier_facts]
    return [copy]


def _is_inheritance(fact: FactPattern) -> bool:
    return _ATTRIBUTE_RELATIONS.get(fact.gloss.lower()) == "inheritance"


def _build_alternative(fact: FactPattern, link: FactLink) -> FactAlternative:
    relation = fact.get_local_name("verb")
    triples = [(fact.variable, "okr:factOf", link.term.name), (fact.variable, "okr:relation", relation)]
    allowed_values = ((relation, tuple(map(format_value, link.relations))),)
    if link.value:
        return FactAlternative((*triples, (fact.variable, "okr:value", link.value.name)), allowed_values)
    # "Not autosomal dominant" does not deny that a disease is inherited.
    return FactAlternative(
        tuple(triples), allowed_values, (f"NOT EXISTS {{ {fact.variable} okr:factStatus okr:Negated }}",)
    )


def get_own_link(pattern: QueryPattern) -> FactLink | None:
    """Return the link by which `pattern` asks for all values of one named term in a relation, or None."""
    if len(pattern.facts) != 1 or pattern.facts[0].negated:
        return None
    for link in pattern.facts[0].links:
        if link.value and link.value.name == ANSWER and link.term.concept_names:
            classes = {name for constraint in link.value.constraints for name in constraint.classes or ("",)}
            is_unrestricted = classes <= ({"BodyPart"} if link.relations == ("site",) else set())
            return link if is_unrestricted else None
    return None


def prefer_own_facts(question: ParsedQuestion, name_index: QuestionNameIndex) -> None:
    """Restrict `question` to its term's facts, if an article about that term gives any in the relation asked for.

    The answers are then those of `termloom facts`, without remarks from the definitions of other terms.
    """
    links = [get_own_link(pattern) for pattern in question.patterns]
    selected = [
        (pattern, link)
        for pattern, link in zip(question.patterns, links, strict=True)
        if link and name_index.has_facts(link.term.constraints[0].concepts, link.relations, is_topical=True)
    ]
    for pattern, link in selected:
        (fact,) = pattern.facts
        assert link.value
        fact.links, fact.alternatives, link.value.constraints = [link], [_build_alternative(fact, link)], []
        link.term.topic = link.term.exact = True
        fact.filters = [condition for condition in fact.filters if "okr:hedge" in condition]
        pattern.missing_words.clear()
        pattern.has_only_own_facts = True
    if selected and not question.is_disjunction:
        question.patterns = [pattern for pattern, _ in selected]


def add_facts_of_kinds(question: ParsedQuestion, name_index: QuestionNameIndex) -> None:
    """Let the facts of a term's children answer `question`, if the term has an article but no fact in the relation.

    Each such answer names the child in `about`.
    """
    for pattern in question.patterns if question.intent == "things" else ():
        if not (link := get_own_link(pattern)) or not link.term.topic:
            continue
        concepts, (fact,) = link.term.constraints[0].concepts, pattern.facts
        if name_index.has_article(concepts) and not name_index.has_facts(concepts, link.relations):
            kind = QueryVariable(fact.get_local_name("owner"))
            fact.alternatives.append(
                _build_alternative(fact, link._replace(term=kind)).with_triples(
                    (kind.name, "okr:isa", link.term.name), allowed_values=((link.term.name, link.term.concept_names),)
                )
            )
