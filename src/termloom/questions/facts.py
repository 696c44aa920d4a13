"""Construction of the facts of a query pattern: clauses, relations, attributes and prepositional phrases."""

from collections.abc import Sequence

from termloom.questions import paraphrases
from termloom.questions.alternatives import AlternativeBuilder, build_link, build_site_alternatives
from termloom.questions.fact_links import link_attribute, link_relation
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.paraphrases import AG, OBJECT, PROP, TH, RelationForms
from termloom.questions.patterns import ANSWER, FactAlternative, FactLink, FactPattern, QueryPattern, QueryVariable
from termloom.rdf.sparql import format_value
from termloom.terminology.serialization.ntriples import format_preposition_iri as preposition_iri

ADVERB_ROLES = {
    "where": ("okr:loc",),
    "when": ("okr:time",),
    "why": ("okr:cause", "okr:purpose"),
    "how": ("okr:instr", "okr:manner"),
}
"""The roles that each question word asks for."""

NON_PERSON_FILTER = " && ".join(
    f"NOT EXISTS {{ {ANSWER} okr:isa* concept:{noun} }}" for noun in ("person", "people", "doctor")
)
"""Filter that excludes people from the answers: *How is it treated?* does not ask by whom, nor *where* in whom."""

_COPULAS = ("be", "become")


class FactBuilder:
    """Builder that adds facts to `pattern`. It omits an alternative if the terminology has none of its words."""

    def __init__(self, name_index: QuestionNameIndex, pattern: QueryPattern) -> None:
        self._name_index, self.pattern = name_index, pattern
        self._alternatives = AlternativeBuilder(name_index)

    def get_preposition_property(self, preposition: str) -> str:
        """Return the RDF property of `preposition` in SPARQL syntax, such as `prep:with`."""
        return self._name_index.graph.format_iri(preposition_iri(preposition)[1:-1])

    def add_clause(
        self,
        verb: str,
        arguments: Sequence[tuple[str, QueryVariable]],
        extra_verbs: Sequence[str] = (),
        *,
        is_agent_optional: bool = False,
    ) -> FactPattern:
        """Add and return the fact for a clause of `verb`, one of its synonyms, or one of `extra_verbs`.

        `arguments` are pairs of a property path and the variable that fills it. If `is_agent_optional`, a clause
        with no agent matches too, as in *an inability to digest fat*.
        """
        fact = self.pattern.add_fact(verb, *(variable for _, variable in arguments))
        phrasal_verbs = [f"{verb} {particle}" for particle in ("back", "away") if verb in paraphrases.MOTION_VERBS]
        verbs = (*paraphrases.VERB_SYNONYMS.get(verb, (verb,)), *phrasal_verbs, *extra_verbs)
        alternatives = self._alternatives.build_clause(fact, verbs, arguments)
        roles = dict(arguments)
        if verb == "affect" and roles.keys() == {AG, TH}:
            fact.links.append(FactLink(roles[AG], ("site",), roles[TH]))
        elif roles.keys() == {TH}:
            link_attribute(fact, verb, roles[TH])
        has_possessor = verb == "have" and roles.keys() == {AG, TH}
        if not alternatives:
            self.pattern.missing_words += [verb] * (not fact.links and not has_possessor)
            alternatives = self._alternatives.build_clause(fact, (verb,), arguments, allow_missing=True)
        alternatives += self._alternatives.build_indirect(
            fact, alternatives, arguments, verb in paraphrases.MERONYMIC_VERBS
        )
        if is_agent_optional:
            agent_triple, no_agent_filter = (
                (fact.variable, AG, roles[AG].name),
                f"NOT EXISTS {{ {fact.variable} {AG} ?rest }}",
            )
            alternatives += [
                each._replace(triples=tuple(t for t in each.triples if t != agent_triple), filters=(no_agent_filter,))
                for each in alternatives
                if agent_triple in each.triples
            ]
        if verb in paraphrases.JOINING_VERBS and roles.keys() == {AG, TH} and roles[TH].name == ANSWER:
            alternatives += self._alternatives.build_clause(
                fact, verbs, [(AG, roles[AG]), ("prep:to|prep:with", roles[TH])]
            )
        if has_possessor:  # "an instrument with a light"
            alternatives.append(build_link(fact, roles[AG].name, roles[TH], ("okr:with",)))
        if verb in paraphrases.GERUND_VERBS and roles.keys() == {AG, TH} and roles[TH].name == ANSWER:
            alternatives += self._alternatives.build_clause(fact, (verb,), [(TH, roles[AG]), (PROP, roles[TH])])
        if verb in paraphrases.CLAUSE_OBJECT_VERBS and roles.keys() == {AG, TH} and roles[TH].name == ANSWER:
            alternatives += self._alternatives.build_clause(fact, verbs, [(AG, roles[AG]), (PROP, roles[TH])])
        if roles.keys() == {AG, TH} and roles[AG].topic and not roles[TH].topic:
            alternatives += self._alternatives.build_assisted(fact, verbs, roles[AG], roles[TH])
        if verb == "affect" and roles.keys() == {AG, TH} and roles[AG].topic and roles[TH].name == ANSWER:
            alternatives += build_site_alternatives(fact, roles[AG])
        return self._alternatives.set_alternatives(fact, alternatives)

    def add_relation(
        self, gloss: str, relation: RelationForms, first: QueryVariable, second: QueryVariable
    ) -> FactPattern:
        """Add and return the fact that `relation`, in any of its forms, holds from `first` to `second`.

        `gloss` becomes the comment on the fact in the query.
        """
        fact = self.pattern.add_fact(gloss, first, second)
        link_relation(fact, gloss, relation, first, second)
        self._name_index.fetch_concepts(word for form in relation for word in (*form.verbs, *form.nouns))
        alternatives = [self._alternatives.build_form(fact, form, first, second) for form in relation]
        arguments = ((relation[0].first, first), (relation[0].second, second))
        if not any(alternatives):
            alternatives[0] = self._alternatives.build_form(fact, relation[0], first, second, allow_missing=True)
        if relation in (paraphrases.CAUSES, paraphrases.TRANSMITS) and second.concept_names and second.name != ANSWER:
            alternatives.append(self._alternatives.build_causative(fact, first, second))
        indirect = (
            []
            if relation[0].container_heads or relation[0].link_roles
            else self._alternatives.build_indirect(fact, alternatives[0], arguments)
        )
        return self._alternatives.set_alternatives(
            fact, [alternative for group in alternatives for alternative in group] + indirect
        )

    def add_link(
        self, gloss: str, subject: QueryVariable, roles: tuple[str, ...], filler: QueryVariable
    ) -> FactPattern:
        """Add and return the fact, described by `gloss`, that one of `roles` links `subject` to `filler`."""
        fact = self.pattern.add_fact(gloss, subject, filler)
        return self._alternatives.set_alternatives(fact, [build_link(fact, subject.name, filler, roles)])

    def add_attribute(
        self, word: str, variable: QueryVariable, quality: QueryVariable, verb: str = "", *, stated: bool
    ) -> FactPattern:
        """Add and return the fact that `variable` has `quality`: the adjective `word`, or a participle of `verb`.

        Unless `stated` is true, a direct property of an instance also matches.
        """
        fact = self.pattern.add_fact(word, variable)
        link_attribute(fact, word, variable)
        alternatives = self._alternatives.build_clause(fact, (verb,), [(TH, variable)]) if verb and stated else []
        if quality.concept_names:
            fact.participants += (quality,)
            role, link = fact.get_local_name("role"), build_link(fact, variable.name, quality)
            # A term has hundreds of triples, and a statement for each of its attributes.
            is_instance = (f"EXISTS {{ {ANSWER} a okr:Instance }}",) * (variable.name == ANSWER)
            direct = FactAlternative(((variable.name, role, quality.name),), filters=is_instance)
            link_alternatives = [link] if stated else [link, direct]
            concepts = quality.constraints[0].concepts
            if any(concept.kind == "concept" for concept in concepts):  # "newborn" is a noun too
                filters = [
                    f"EXISTS {{ {quality.name} okr:isa* {quality_concept.name} }}"
                    for quality_concept in concepts
                    if quality_concept.kind == "quality"
                ]
                link_alternatives[0] = link.with_triples((fact.variable, "rdf:predicate", role))
                link_alternatives = [
                    alternative._replace(
                        filters=(*alternative.filters, f"({' || '.join([f'{role} = okr:of', *filters])})")
                    )
                    for alternative in link_alternatives
                ]
            alternatives += link_alternatives + (
                self._alternatives.build_clause(fact, _COPULAS, [(TH, variable), (PROP, quality)]) if stated else []
            )
        if stated and variable.topic:
            alternatives += self._build_opposites(fact, word, variable)
        fact.stated = stated
        return self._alternatives.set_alternatives(fact, alternatives)

    def _build_opposites(self, fact: FactPattern, word: str, variable: QueryVariable) -> list[FactAlternative]:
        """Return the alternatives by which *noncancerous* denies that `variable` is `word`, and set that denial."""
        forms = (f"{prefix}{word}" for prefix in ("non", "non-"))
        names = (name for form in forms for name in paraphrases.QUALITY_SYNONYMS.get(form, (form,)))
        opposites = tuple(concept.name for concept in self._name_index.find("quality", *names))
        if fact.links or not opposites:
            return []
        opposite = QueryVariable(fact.get_local_name("kind"))
        fact.denial = f"EXISTS {{ {fact.variable} {OBJECT} ?rest FILTER (?rest IN ({', '.join(opposites)})) }}"
        link = build_link(fact, variable.name, opposite).with_triples(allowed_values=((opposite.name, opposites),))
        return [link._replace(filters=(f"NOT EXISTS {{ {fact.variable} okr:neg true }}",))]

    def add_phrase(
        self, variable: QueryVariable, preposition: str, filler: QueryVariable, *, stated: bool
    ) -> FactPattern:
        """Add and return the fact that `preposition` links the noun `variable` to `filler`.

        With an empty `preposition`, `filler` is the first noun of a compound. Unless `stated` is true, a direct
        property of an instance also matches.
        """
        fact = self.pattern.add_fact(preposition or "of", variable, filler)
        paths = self._get_property_paths(preposition)
        alternatives = [self._build_phrase_link(fact, variable.name, preposition, filler)]
        if not stated:
            alternatives.append(FactAlternative(((variable.name, "|".join(paths), filler.name),)))
        elif preposition not in ("", "of"):
            alternatives += self._alternatives.build_clause(
                fact, paraphrases.LOCATIVE_VERBS, [(TH, variable), ("|".join(paths), filler)]
            )
        if stated and preposition in ("where", "when", "in"):
            alternatives += self._alternatives.build_presence(fact, variable, "|".join(paths), filler)
        if stated and preposition == "in" and filler.name == ANSWER:  # "the organ where digestion occurs"
            alternatives += self._alternatives.build_clause(
                fact, paraphrases.LOCATIVE_VERBS, [(TH, variable), ("prep:where", filler)]
            )
        if stated and preposition in ("in", "on") and filler.name != ANSWER:  # "found in a variety of animals"
            container = fact.get_local_name("whole")
            alternatives += [
                each.replace_object(filler.name, container).with_triples((container, "prep:of", filler.name))
                for each in alternatives
            ]
        if not stated and preposition and filler.concept_names and filler.name != ANSWER:
            container = fact.get_local_name("whole")  # "defects in a protein called collagen"
            roles = self._name_index.get_containing_phrases(filler.constraints[0].concepts).roles
            alternatives += [
                FactAlternative(((variable.name, "|".join(paths), container), (container, role, filler.name)))
                for role in roles
            ]
        if preposition == "where":
            body_part_limit = ((fact.get_local_name("kind"), ("sem:BodyPart",)),)
            of_link = build_link(fact, variable.name, filler, ("okr:of", "okr:partOf"))
            no_location_filter = (
                f"NOT EXISTS {{ {variable.name} okr:loc ?rest }} && "
                f"NOT EXISTS {{ ?source {TH} {variable.name} FILTER EXISTS {{ ?source okr:loc ?rest }} }}"
            )
            alternatives.append(
                of_link.with_triples(
                    (filler.name, "a", fact.get_local_name("kind")), allowed_values=body_part_limit
                )._replace(filters=(no_location_filter,))
            )
        if preposition == "where" and filler.name == ANSWER:
            fact.filters.append(NON_PERSON_FILTER)
        fact.stated = stated
        self._alternatives.set_alternatives(fact, alternatives)
        if preposition == "where" and not variable.modified:
            fact.limit_scope()
        return fact

    def add_adjunct(
        self,
        clause: FactPattern,
        preposition: str,
        filler: QueryVariable,
        *,
        host: tuple[str, QueryVariable] | None,
        extra_paths: tuple[str, ...] = (),
    ) -> FactPattern:
        """Add and return the fact that `preposition`, or one of `extra_paths`, links `clause` to `filler`.

        `host` is the property path and the variable of an argument of `clause` to which the phrase may attach instead.
        """
        fact = self.pattern.add_fact(preposition, filler)
        paths = self._get_property_paths(preposition)
        path = "|".join((*paths, *extra_paths, *["prep:where"] * (preposition == "in")))
        container, inner = fact.get_local_name("whole"), fact.get_local_name("link")
        fact.stated = False
        fact.alternatives = [FactAlternative(((clause.variable, path, filler.name),))]
        if preposition in ("in", "on", "within", "inside") and filler.name != ANSWER and not extra_paths:
            outer_triple = (clause.variable, self.get_preposition_property(preposition), container)
            fact.alternatives.append(FactAlternative((outer_triple, (container, "prep:of", filler.name))))
        if filler.concept_names and filler.name != ANSWER and not (filler.is_quality or extra_paths):
            roles = self._name_index.get_containing_phrases(filler.constraints[0].concepts).roles
            if roles:  # "starts in cells called astrocytes"
                nested_triples = (clause.variable, paths[0], container), (container, "|".join(roles), filler.name)
                fact.alternatives.append(FactAlternative(nested_triples))
        if filler.name == ANSWER:  # "occurs in soft tissues, such as cartilage"
            fact.alternatives.append(
                FactAlternative(((clause.variable, path, container), (container, "okr:example", ANSWER)))
            )
        if filler not in self.pattern.variables or filler.is_quality:  # a complement: "when it is unable to grow"
            outer_triple = (clause.variable, path, container)
            fact.alternatives += (
                FactAlternative((outer_triple, (container, PROP, filler.name))),
                FactAlternative((outer_triple, (container, PROP, inner), (inner, PROP, filler.name))),
            )
        if host:
            host_triple = (clause.variable, host[0], host[1].name)
            fact.alternatives.append(FactAlternative((host_triple, (host[1].name, paths[0], filler.name))))
            link = self._build_phrase_link(fact, host[1].name, preposition, filler)
            fact.alternatives.append(link._replace(triples=(host_triple, *link.triples)))
        return fact

    def add_edge(self, gloss: str, head: str, path: str, filler: str, *variables: QueryVariable) -> FactPattern:
        """Add and return a fact about `variables` that consists of the single triple `head`, `path`, `filler`."""
        fact = self.pattern.add_fact(gloss, *variables)
        fact.stated, fact.alternatives = False, [FactAlternative(((head, path, filler),))]
        return fact

    def _get_property_paths(self, preposition: str) -> tuple[str, ...]:
        if preposition in ("", "of"):
            return ("okr:of",)
        return ADVERB_ROLES.get(preposition) or tuple(
            map(self.get_preposition_property, _get_preposition_synonyms(preposition))
        )

    def _build_phrase_link(
        self, fact: FactPattern, subject: str, preposition: str, filler: QueryVariable
    ) -> FactAlternative:
        if preposition in ("", "of", *ADVERB_ROLES):
            return build_link(fact, subject, filler, self._get_property_paths(preposition))
        allowed_values = (
            (fact.get_local_name("word"), tuple(map(format_value, _get_preposition_synonyms(preposition)))),
        )
        return build_link(fact, subject, filler).with_triples(
            (fact.variable, "okr:preposition", fact.get_local_name("word")), allowed_values=allowed_values
        )


def _get_preposition_synonyms(preposition: str) -> tuple[str, ...]:
    return paraphrases.PREPOSITION_SYNONYMS.get(preposition, (preposition,))
