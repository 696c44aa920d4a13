"""Compilation of a question to one standard SPARQL 1.1 query.

The query structure works around each engine's limitations. Virtuoso follows `okr:isa*` only to a
constant, so each concept is written out. Oxigraph has no statistics and starts from the first pattern
with a constant, so only the most selective variable has one and all others are tested in filters. It
also plans each UNION branch separately and does not plan inside EXISTS, so each branch starts with a plain
triple on a bound variable, and EXISTS contains one pattern. rdflib evaluates the triples after a UNION
separately, so unrelated triples are put in separate groups to avoid a cross product.
"""

from collections.abc import Sequence
from itertools import permutations
from textwrap import indent

from termloom.questions.patterns import (
    ANSWER,
    ParsedQuestion,
)
from termloom.questions.query_plan import QueryPlan
from termloom.questions.query_text import format_filter, format_type_condition
from termloom.rdf.sparql import format_value

_DEFINITIONS_TEMPLATE = """VALUES ?term {{ {terms} }}
?source okr:defines ?term .
{{ # each parent
  ?source okr:states ?fact1 .
  ?fact1 rdf:subject ?term ; rdf:predicate ?role ; rdf:object ?answer ; okr:status ?status .
  FILTER (?role = okr:isa && ?status IN (okr:Definite, okr:Hedged))
}} UNION {{ # the term itself, if its main definition gives no parent
  ?source okr:defines ?answer ; rdf:value ?text . ?answer skos:definition ?text .
  FILTER NOT EXISTS {{
    ?source okr:states ?link .
    FILTER (EXISTS {{ ?link rdf:predicate okr:isa }} && EXISTS {{ ?link rdf:subject ?answer }})
    FILTER NOT EXISTS {{ ?link okr:neg true }}
  }}
}}
?answer rdfs:label ?label ."""
_TYPES_TEMPLATE = """{start}
?fact1 rdf:subject ?term ; rdf:predicate ?role ; rdf:object ?answer ; okr:status ?status .
FILTER (?role = okr:isa && ?status IN (okr:Definite, okr:Hedged))
?answer rdfs:label ?label ."""
_ANCESTORS_TEMPLATE = """{term} okr:isa* ?term .
FILTER (?term = {term} || EXISTS {{ {term} okr:isa* ?answer }})"""
"""A genus that is stated of an ancestor, but is not its parent, says nothing of the term."""
_STATED_GENUS_TEMPLATE = """?link rdf:subject {term} ; rdf:predicate ?kind ; rdf:object ?term ; okr:status ?certainty .
FILTER (?kind = okr:isa && ?certainty = okr:Definite && NOT EXISTS {{ {term} okr:isa* ?term }})
FILTER EXISTS {{ ?term okr:isa ?answer }}"""
"""The term's own genus counts even if it is not its parent: hemorrhoids are diseases, and are stated to be veins."""
_DERIVED_TYPES_TEMPLATE = """VALUES ?term {{ {terms} }} # if no sentence gives a parent
?fact1 okr:child ?term ; okr:parent ?answer . ?answer rdfs:label ?label .
FILTER NOT EXISTS {{ ?link rdf:subject ?term FILTER EXISTS {{ ?link rdf:predicate okr:isa }} }}"""
_DISPLAYED_DEFINITION_TEMPLATE = """VALUES ?answer {{ {terms} }}
?source okr:defines ?answer ; rdf:value ?text . ?answer skos:definition ?text ; rdfs:label ?label ."""
_DIFFERENCES_TEMPLATE = """VALUES ?scope1 {{ {terms} }}
?fact1 okr:factOf ?scope1 ; okr:relation ?relation ; okr:value ?answer ; okr:factStatus ?status .
FILTER (?relation IN ({relations}) && ?status != okr:Negated)
{exclusions}
{{ ?answer rdfs:label ?label }}"""
_NAMES_TEMPLATE = """VALUES ?answer {{ {terms} }}
?answer rdfs:label|skos:altLabel ?label .
FILTER (LCASE(STR(?label)) != {typed})
?source okr:names ?answer ."""


def compile_question(question: ParsedQuestion) -> tuple[str, str]:
    """Return (answer query, evidence query) for `question`.

    The evidence query has the rows that a count counts, and the matches that are only `?assumed`.
    Raises `QuestionParseError` if the facts of a pattern are not connected by shared variables.
    """
    if question.intent == "comparison":
        query = _format_select("?answer ?label ?source ?fact1 ?scope1", _build_comparison_body(question))
        return query, query
    if question.terms:
        scope = " (?term AS ?scope1)" * (question.intent == "kind")
        query = _format_select(f"?answer ?label ?source ?fact1{scope}", _build_term_query_body(question))
        return query, query
    variables, body = _build_pattern_query(question, keep_assumed=False)
    query = _format_select(variables, body)
    if question.intent == "count":
        count = f"SELECT (COALESCE(STR(?stated), STR(COUNT(DISTINCT {ANSWER}))) AS ?label) WHERE {_format_group(body)}"
        return f"{count}\nGROUP BY ?stated HAVING (COUNT({ANSWER}) > 0)", query
    if any(fact.assumption for pattern in question.patterns for fact in pattern.facts):
        return query, _format_select(*_build_pattern_query(question, keep_assumed=True))
    return query, query


def _build_pattern_query(question: ParsedQuestion, *, keep_assumed: bool) -> tuple[str, str]:
    """Return the projection and the body of the query for the patterns of `question`."""
    plans = [QueryPlan(pattern, question) for pattern in question.patterns]
    branches = dict.fromkeys(branch for plan in plans for branch in plan.build_branches(keep_assumed=keep_assumed))
    return " ".join(dict.fromkeys(name for plan in plans for name in plan.projection)), _format_union(list(branches))


def _build_comparison_body(question: ParsedQuestion) -> str:
    """Return the pattern for each side's displayed definition, and for its facts whose value the other side lacks."""
    branches = []
    for side, other_side in permutations(question.sides):
        terms = " ".join(concept.name for concept in side)
        branches.append(_DISPLAYED_DEFINITION_TEMPLATE.format(terms=terms))
        if question.shared_relations:
            exclusions = "\n".join(f"FILTER NOT EXISTS {{ {concept.name} ?role ?answer }}" for concept in other_side)
            relations = ", ".join(map(format_value, question.shared_relations))
            branches.append(_DIFFERENCES_TEMPLATE.format(terms=terms, relations=relations, exclusions=exclusions))
    return _format_union(branches)


def _build_term_query_body(question: ParsedQuestion) -> str:
    terms = " ".join(dict.fromkeys(concept.name for concept in question.terms))
    if question.intent == "kind":
        templates = (_ANCESTORS_TEMPLATE, _STATED_GENUS_TEMPLATE)
        starts = [template.format(term=concept.name) for concept in question.terms for template in templates]
        conditions = "".join(
            f"\n{format_filter(format_type_condition(ANSWER, constraint))}" for constraint in question.type_constraints
        )
        branches = [
            *(_TYPES_TEMPLATE.format(start=start) for start in starts),
            _DERIVED_TYPES_TEMPLATE.format(terms=terms),
        ]
        return _format_union([branch + conditions for branch in branches])
    if question.intent == "definition":
        has_definition = any(sense.definition for sense in question.terms)
        return (
            _DEFINITIONS_TEMPLATE.format(terms=terms)
            if has_definition
            else _TYPES_TEMPLATE.format(start=f"VALUES ?term {{ {terms} }}")
        )
    body = _NAMES_TEMPLATE.format(terms=terms, typed=format_value(question.term_text.lower()))
    if question.intent == "expansion":
        body += "\n?answer okr:abbreviation ?short .\nFILTER NOT EXISTS { ?answer okr:abbreviation ?label }"
    return body


def _format_select(variables: str, body: str) -> str:
    return f"SELECT DISTINCT {variables} WHERE {_format_group(body)}"


def _format_union(branches: Sequence[str]) -> str:
    return branches[0] if len(branches) == 1 else "\nUNION\n".join(map(_format_group, branches))


def _format_group(body: str) -> str:
    return f"{{\n{indent(body, '  ')}\n}}"
