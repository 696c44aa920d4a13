"""The OKR of a question: query variables, some restricted to concepts, and the facts between them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal, NamedTuple

from termloom.core.errors import TermloomError
from termloom.questions.name_index import QueryConcept
from termloom.visualization.figures import Figure

ANSWER = "?answer"
STATUS_PROPERTIES = {"okr:scope": "okr:status", "okr:factOf": "okr:factStatus", "okr:child": "rdf:type"}
"""The property that gives the status of a node, by the one that gives its term. A derived link has only its type."""

Triple = tuple[str, str, str]
Intent = Literal["things", "count", "yes or no", "kind", "definition", "names", "expansion", "comparison"]

_RESERVED_VARIABLE_NAMES = re.compile(r"answer|label|source|stated|partly|assumed|rest|class|role|.*\d|\d.*|")


class QuestionParseError(TermloomError):
    """The text has no supported reading as a question. The message gives the reason."""


class UnresolvedNameError(TermloomError):
    """A question has a name that the terminology lacks. `texts` are the name, then the unknown word in it."""

    def __init__(self, *texts: str) -> None:
        self.texts = tuple(dict.fromkeys(texts))
        super().__init__(f"The terminology has no “{self.texts[0]}”.")


class SearchCost(IntEnum):
    """Relative cost of starting a search from a term, any other word, or a general noun such as *disease*."""

    TOPIC, WORD, GENERAL = range(3)


class TypeConstraint(NamedTuple):
    """A constraint that matches descendants of any of `concepts`, and members of any of the semantic `classes`."""

    concepts: tuple[QueryConcept, ...]
    classes: tuple[str, ...] = ()


@dataclass(eq=False)
class QueryVariable:
    """The SPARQL variable for a noun, an adjective or the question word. It satisfies all its `constraints`.

    A `topic` refers to the term itself: it inherits statements, and the definitions of its subtypes do not
    apply to it. An `exact` variable does not match the term's instances either. A search starts from the
    variable with the lowest `cost`, and then the lowest `reference_count`.
    """

    name: str
    constraints: list[TypeConstraint] = field(default_factory=list)
    topic: bool = False
    exact: bool = False
    modified: bool = False
    cost: SearchCost = SearchCost.WORD
    reference_count: int = 0
    compound_name: str = ""
    """The noun with its premodifiers, if it has any and no other modifier: *high fever*."""

    @property
    def concept_names(self) -> tuple[str, ...]:
        """The concepts of the first constraint, in SPARQL syntax."""
        return tuple(concept.name for kind in self.constraints[:1] for concept in kind.concepts)

    @property
    def is_quality(self) -> bool:
        """Whether any constraint has a quality concept."""
        return any(concept.kind == "quality" for kind in self.constraints for concept in kind.concepts)


class FactAlternative(NamedTuple):
    """One set of `triples` by which the graph can state a fact.

    `allowed_values` restricts variables to lists of values, and `filters` are further SPARQL conditions.
    """

    triples: tuple[Triple, ...]
    allowed_values: tuple[tuple[str, tuple[str, ...]], ...] = ()
    filters: tuple[str, ...] = ()

    def with_triples(
        self, *triples: Triple, allowed_values: tuple[tuple[str, tuple[str, ...]], ...] = ()
    ) -> FactAlternative:
        """Return a copy with `triples` and `allowed_values` appended."""
        return FactAlternative((*self.triples, *triples), (*self.allowed_values, *allowed_values), self.filters)

    @property
    def scope_property(self) -> str:
        """The property that leads from the matched fact, derived link or statement to the term that it holds of."""
        paths = (path for _, path, _ in self.triples if path in STATUS_PROPERTIES)
        return next(paths, "okr:scope")

    def replace_object(self, old: str, new: str) -> FactAlternative:
        """Return a copy in which the variable `new` replaces `old` as the object of each triple."""
        return self._replace(triples=tuple((s, p, new if o == old else o) for s, p, o in self.triples))


class FactLink(NamedTuple):
    """The published facts of `term` in one of `relations` that have `value`, or with None any value."""

    term: QueryVariable
    relations: tuple[str, ...]
    value: QueryVariable | None


@dataclass(eq=False)
class FactPattern:
    """A condition that holds if any of its `alternatives` matches.

    A `stated` fact is a statement, with a status and a scope, in every alternative. The `main` facts are
    those that a yes-or-no question asks about. `negated` is None if both polarities match. `links` are the
    published facts that satisfy it too, and `denial` is a condition under which such a fact says the opposite.
    `assumption` is a condition under which a match has no support in the text, and so is no answer.
    """

    number: int
    gloss: str
    participants: tuple[QueryVariable, ...]
    alternatives: list[FactAlternative] = field(default_factory=list)
    stated: bool = True
    negated: bool | None = False
    main: bool = False
    filters: list[str] = field(default_factory=list)
    variable: str = ""
    verb_reference_count: int = 0
    links: list[FactLink] = field(default_factory=list)
    denial: str = ""
    assumption: str = ""

    def __post_init__(self) -> None:
        self.variable = self.variable or self.get_local_name("fact")

    def get_local_name(self, stem: str) -> str:
        """Return the SPARQL variable name that is local to this fact: `?`, `stem` and the fact's number."""
        return f"?{stem}{self.number}"

    @property
    def verbs(self) -> list[str]:
        """The verbs and roles that can state the fact, or an empty list if any alternative is unrestricted."""
        verbs = [
            dict(alternative.allowed_values).get(self.get_local_name("verb"), ()) for alternative in self.alternatives
        ]
        return list(dict.fromkeys(name for names in verbs for name in names)) if all(verbs) else []

    def limit_scope(self) -> None:
        """Match only statements from the definitions of the fact's participants.

        For example, the definition of dextrocardia must not answer where the heart is.
        """
        if self.stated:
            conditions = [f"{self.get_local_name('scope')} = {variable.name}" for variable in self.participants]
            self.filters.append(
                " || ".join(
                    conditions
                    + [f"BOUND({self.get_local_name('owner')})"] * self.has_variable(self.get_local_name("owner"))
                )
            )

    def has_variable(self, variable_name: str) -> bool:
        """Return whether `variable_name` is a subject or object in any alternative."""
        return any(variable_name in (s, o) for alternative in self.alternatives for s, _, o in alternative.triples)


@dataclass
class QueryPattern:
    """A conjunction of `facts` over `variables`."""

    variables: list[QueryVariable] = field(default_factory=list)
    facts: list[FactPattern] = field(default_factory=list)
    missing_words: list[str] = field(default_factory=list)
    """Correctly spelled words that the terminology lacks."""
    has_only_own_facts: bool = False
    """Whether the pattern matches only the facts of a term whose own article gives some in the relation."""

    def add_variable(self, word: str, *, is_answer: bool = False) -> QueryVariable:
        """Add and return a variable with a unique name derived from `word`, or `?answer` if `is_answer`."""
        stem = "_".join(re.findall(r"[a-z0-9]+", word.lower()))[:30]
        variable_name = (
            ANSWER if is_answer else f"?the_{stem}" if _RESERVED_VARIABLE_NAMES.fullmatch(stem) else f"?{stem}"
        )
        while any(variable.name == variable_name for variable in self.variables):
            variable_name += "_"
        self.variables.append(QueryVariable(variable_name))
        return self.variables[-1]

    def add_fact(self, gloss: str, *variables: QueryVariable) -> FactPattern:
        """Add and return a fact about `variables`, described by `gloss`, with no alternatives yet."""
        self.facts.append(FactPattern(len(self.facts) + 1, gloss, variables))
        return self.facts[-1]

    def split_participles(self) -> list[QueryPattern]:
        """Return one pattern each for the adjectival and verbal use of a word such as *inherited*, or else `[self]`.

        The split lets each search start from that word when all other nouns are general.
        """
        for fact in self.facts:
            for variable in fact.participants:
                adjectival = [
                    alternative
                    for alternative in fact.alternatives
                    if any(variable.name in triple for triple in alternative.triples)
                ]
                verbal = [alternative for alternative in fact.alternatives if alternative not in adjectival]
                others = (other for other in self.variables if other.constraints and other is not variable)
                if (
                    adjectival
                    and verbal
                    and variable.is_quality
                    and all(other.cost == SearchCost.GENERAL for other in others)
                ):
                    variants = (replace(fact, alternatives=alternatives) for alternatives in (adjectival, verbal))
                    return [
                        replace(self, facts=[variant if existing is fact else existing for existing in self.facts])
                        for variant in variants
                    ]
        return [self]


@dataclass
class ParsedQuestion:
    """An interpreted question, whose answers are the union of the matches of its `patterns`.

    A question about definitions, types or names has `terms` instead; `type_constraints` restrict the types.
    `is_disjunction` means that the patterns are the operands of an *or*, and `adverbial` that it asks where,
    when, why or how. `ignored_words` were dropped from the reading, `compounds` are multiword names that are
    not terms, and `type_offsets` locate the nouns that denote a type. `presupposed_hedges` are implied by
    the question itself, and `notes` tell the user how it was interpreted. `read_as` has the questions that restate
    the input, and `label` is the classifier's label for it, which asks about `names`. `substitution_reason` says why
    this question is answered in place of another. A comparison has the senses of each name in `sides`, and the
    `shared_relations` in which both have facts. A restated question has the `literal` reading of the input, if any.
    `build_text_match` returns the second match (see `text_match`), in which `text_phrases` are matched as text.
    """

    intent: Intent
    patterns: list[QueryPattern] = field(default_factory=list)
    terms: tuple[QueryConcept, ...] = ()
    term_text: str = ""
    type_constraints: list[TypeConstraint] = field(default_factory=list)
    is_disjunction: bool = False
    adverbial: bool = False
    ignored_words: list[str] = field(default_factory=list)
    compounds: list[str] = field(default_factory=list)
    type_offsets: set[int] = field(default_factory=set)
    presupposed_hedges: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    figure: Figure | None = None
    read_as: list[str] = field(default_factory=list)
    label: str = ""
    is_label_certain: bool = False
    names: tuple[str, ...] = ()
    substitution_reason: str = ""
    sides: tuple[tuple[QueryConcept, ...], ...] = ()
    shared_relations: tuple[str, ...] = ()
    literal: ParsedQuestion | None = None
    build_text_match: Callable[[], ParsedQuestion | None] | None = None
    text_phrases: tuple[str, ...] = ()

    @property
    def missing_words(self) -> list[str]:
        """The distinct words of all patterns that the terminology lacks."""
        return list(dict.fromkeys(word for pattern in self.patterns for word in pattern.missing_words))

    @property
    def specific_concepts(self) -> list[QueryConcept]:
        """The concepts of the words that are neither asked for nor general nouns, such as *disease*."""
        variables = (variable for pattern in self.patterns for variable in pattern.variables)
        constraints = (
            constraint
            for variable in variables
            if variable.name != ANSWER and variable.cost != SearchCost.GENERAL
            for constraint in variable.constraints
        )
        return list(dict.fromkeys(concept for constraint in constraints for concept in constraint.concepts))

    @property
    def topics(self) -> list[tuple[QueryConcept, ...]]:
        """The senses of each term that the question refers to directly."""
        variables = (
            variable
            for pattern in self.patterns
            for variable in pattern.variables
            if variable.topic and variable.constraints
        )
        return list(
            dict.fromkeys(
                filter(
                    None, [*(self.sides or [self.terms]), *(variable.constraints[0].concepts for variable in variables)]
                )
            )
        )
