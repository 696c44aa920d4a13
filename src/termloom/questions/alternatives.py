"""The alternative triple patterns by which the graph (docs/vocabulary.md) can state one fact."""

from collections.abc import Sequence

from termloom.questions import paraphrases
from termloom.questions.name_index import QuestionNameIndex
from termloom.questions.paraphrases import AG, OBJECT, PROP, SUBJECT, TH, RelationForm
from termloom.questions.patterns import ANSWER, FactAlternative, FactPattern, QueryVariable

_FOCUS_PROPERTIES = "prep:particularly|prep:especially|okr:example"


class AlternativeBuilder:
    """Builder of a fact's alternatives. It omits an alternative if `name_index` has none of its words."""

    def __init__(self, name_index: QuestionNameIndex) -> None:
        self._name_index = name_index

    def build_clause(
        self,
        fact: FactPattern,
        verbs: Sequence[str],
        arguments: Sequence[tuple[str, QueryVariable]],
        *,
        allow_missing: bool = False,
    ) -> list[FactAlternative]:
        """Return the alternative for `fact` as a clause of one of `verbs` with `arguments`, if any verb is known.

        With `allow_missing`, a verb that the terminology lacks is kept.
        """
        concepts = (
            (self._name_index.create_placeholder("verb", verbs[0]),)
            if allow_missing
            else self._name_index.find("verb", *verbs)
        )
        verb_names = tuple(concept.name for concept in concepts)
        roles = tuple((fact.variable, path, variable.name) for path, variable in arguments)
        verb = fact.get_local_name("verb")
        return (
            [FactAlternative((*roles, (fact.variable, "okr:isa", verb)), ((verb, verb_names),))] if verb_names else []
        )

    def build_form(
        self,
        fact: FactPattern,
        form: RelationForm,
        first: QueryVariable,
        second: QueryVariable,
        *,
        allow_missing: bool = False,
    ) -> list[FactAlternative]:
        """Return the alternatives for `form`. With `allow_missing`, words that the terminology lacks are kept."""
        second_argument = QueryVariable(fact.get_local_name("whole")) if form.container_heads else second
        arguments = [(form.first, first), (form.second, second_argument)]
        if form.link_roles:
            subject, filler = (first, second) if form.first == SUBJECT else (second, first)
            alternatives = [build_link(fact, subject.name, filler, form.link_roles)]
            if form.nouns and second.name == ANSWER:  # "a skin complication" is no complication of the skin
                alternatives = [
                    alternatives[0].with_triples((fact.variable, "okr:preposition", fact.get_local_name("word")))
                ]
        else:
            if "cause" in form.verbs and not form.classes:  # "causes the skin to peel"
                arguments = [(f"{TH}|{PROP}" if p == TH and t.name == ANSWER else p, t) for p, t in arguments]
            alternatives = self.build_clause(fact, form.verbs, arguments, allow_missing=allow_missing)
        if form.excluded_property:
            alternatives = [
                alternative._replace(filters=(f"NOT EXISTS {{ {fact.variable} {form.excluded_property} ?rest }}",))
                for alternative in alternatives
            ]
        if form.filter_template:
            alternatives = [
                alternative._replace(filters=(f"({form.filter_template.format(first=first.name)})",))
                for alternative in alternatives
            ]
        if form.nouns or form.classes:
            kinds = self._find_noun_names(form.nouns, allow_missing=allow_missing) + tuple(
                f"sem:{name}" for name in form.classes
            )
            kind, link = fact.get_local_name("kind"), fact.get_local_name("link")
            parent = (link, SUBJECT, first.name), (link, OBJECT, kind)
            type_triples = parent if form.nouns else ((first.name, "a", kind),)
            alternatives = [
                alternative.with_triples(*type_triples, allowed_values=((kind, kinds),))
                for alternative in alternatives
                if kinds
            ]
        if form.container_heads:
            heads = self._find_noun_names(form.container_heads, allow_missing=allow_missing)
            alternatives = [
                nested
                for alternative in alternatives
                if heads
                for nested in self._build_nested_alternatives(fact, alternative, heads, second)
            ]
        return alternatives

    def _find_noun_names(self, words: Sequence[str], *, allow_missing: bool) -> tuple[str, ...]:
        concepts = (
            [self._name_index.create_placeholder("concept", words[0])]
            if allow_missing
            else self._name_index.find("concept", *words)
        )
        return tuple(concept.name for concept in concepts)

    def _build_nested_alternatives(
        self, fact: FactPattern, alternative: FactAlternative, heads: tuple[str, ...], variable: QueryVariable
    ) -> list[FactAlternative]:
        """Nest `variable` in a phrase with one of `heads`: *the risk of X*, *for X*, *of developing
        X*, *to develop X*.
        """
        container, kind, inner, verb = map(fact.get_local_name, ("whole", "kind", "link", "role"))
        alternative = alternative.with_triples((container, "okr:isa", kind), allowed_values=((kind, heads),))
        non_clause_filter = f"NOT EXISTS {{ {variable.name} okr:status ?rest }}"
        alternatives = [
            alternative.with_triples((container, "prep:of|prep:for", variable.name))._replace(
                filters=(non_clause_filter,)
            )
        ]
        if verbs := tuple(concept.name for concept in self._name_index.find("verb", *paraphrases.EXPERIENCER_VERBS)):
            clause = (container, f"prep:of|prep:for|prep:to|{PROP}", inner), (inner, TH, variable.name)
            affirmed_filter = f"NOT EXISTS {{ {inner} okr:neg true }}"
            alternatives.append(
                alternative.with_triples(*clause, (inner, "okr:isa", verb), allowed_values=((verb, verbs),))._replace(
                    filters=(affirmed_filter,)
                )
            )
        return alternatives

    def build_causative(self, fact: FactPattern, cause: QueryVariable, effect: QueryVariable) -> list[FactAlternative]:
        """Return the alternatives by which *causes people to have seizures* matches *causes seizures*."""
        inner, verb = fact.get_local_name("whole"), fact.get_local_name("kind")
        verbs = tuple(concept.name for concept in self._name_index.find("verb", *paraphrases.EXPERIENCER_VERBS))
        triples = (fact.variable, PROP, inner), (inner, TH, effect.name), (inner, "okr:isa", verb)
        affirmed_filter = f"NOT EXISTS {{ {inner} okr:neg true }}"
        alternatives = self.build_clause(fact, ("cause",), [(AG, cause)]) if verbs else []
        return [
            alternative.with_triples(*triples, allowed_values=((verb, verbs),))._replace(filters=(affirmed_filter,))
            for alternative in alternatives
        ]

    def build_assisted(
        self, fact: FactPattern, verbs: Sequence[str], helper: QueryVariable, theme: QueryVariable
    ) -> list[FactAlternative]:
        """Return the alternative by which *helps the body remove waste* matches a clause of `verbs` by `helper`."""
        if not (self._name_index.find("verb", "help") and self._name_index.find("concept", "body")):
            return []
        outer, kind = fact.get_local_name("whole"), fact.get_local_name("kind")
        triples = (outer, AG, helper.name), (outer, PROP, fact.variable), (outer, "okr:isa", kind)
        return [
            each.with_triples(*triples, allowed_values=((kind, ("verb:help",)),))._replace(
                filters=(f"EXISTS {{ {fact.variable} {AG} concept:body }}",)
            )
            for each in self.build_clause(fact, verbs, [(TH, theme)])
        ]

    def build_presence(
        self, fact: FactPattern, variable: QueryVariable, path: str, site: QueryVariable
    ) -> list[FactAlternative]:
        """Return the alternative by which *present in the skin* puts `variable` at `site` through `path`."""
        quality, kind = QueryVariable(fact.get_local_name("link")), fact.get_local_name("kind")
        triples = (quality.name, path, site.name), (quality.name, "okr:isa", kind)
        return [
            build_link(fact, variable.name, quality).with_triples(*triples, allowed_values=((kind, (concept.name,)),))
            for concept in self._name_index.find("quality", "present")
        ]

    def build_indirect(
        self,
        fact: FactPattern,
        alternatives: list[FactAlternative],
        arguments: Sequence[tuple[str, QueryVariable]],
        include_parts: bool = False,
    ) -> list[FactAlternative]:
        """Return variants of the `alternatives` of `fact` with one of `arguments` inside a phrase.

        Examples are *a protein called X*, *episodes of X*, and with `include_parts` *the lining of X*.
        """
        indirect = []
        for path, variable in arguments:
            is_answer = variable.name == ANSWER
            if (is_answer and path == TH) or (not is_answer and path in (AG, TH) and variable.concept_names):
                for container, inner in self._list_containers(fact, variable, include_parts and path == TH):
                    indirect += [
                        alternative.replace_object(variable.name, container).with_triples(
                            *inner.triples, allowed_values=inner.allowed_values
                        )
                        for alternative in alternatives
                    ]
        return indirect

    def _list_containers(
        self, fact: FactPattern, variable: QueryVariable, include_parts: bool
    ) -> list[tuple[str, FactAlternative]]:
        """Return each phrase that may contain `variable` in `fact`, as its variable name and its triples."""
        container, alias, kind = map(fact.get_local_name, ("whole", "alias", "kind"))
        portions = tuple(concept.name for concept in self._name_index.find("concept", *paraphrases.PARTITIVE_NOUNS))
        part = FactAlternative(((container, "prep:of", variable.name),))
        if variable.name == ANSWER:  # Without a type, the containing phrase is the answer.
            portion = part.with_triples((container, "okr:isa", kind), allowed_values=((kind, portions),))
            focus = FactAlternative(((container, _FOCUS_PROPERTIES, ANSWER),))
            is_typed = bool(variable.constraints and portions)
            return [(container, each) for each in [portion] * is_typed + [focus]]
        containers = self._name_index.get_containing_phrases(variable.constraints[0].concepts)
        results = [
            (name := alias if role == "okr:named" else container, FactAlternative(((name, role, variable.name),)))
            for role in containers.roles
        ]
        if include_parts and containers.heads != frozenset():
            return [*results, (container, part)]
        if "okr:named" in containers.roles and containers.heads and portions:  # "enough of an enzyme called X"
            triples = (alias, "okr:named", variable.name), (container, "prep:of", alias), (container, "okr:isa", kind)
            results.append((container, FactAlternative(triples, ((kind, portions),))))
        if heads := tuple(name for name in portions if containers.heads is None or name in containers.heads):
            results.append(
                (container, part.with_triples((container, "okr:isa", kind), allowed_values=((kind, heads),)))
            )
            if containers.heads:  # "a variety of types of X"
                inner, inner_kind = fact.get_local_name("link"), fact.get_local_name("word")
                nested = (
                    (inner, "prep:of", variable.name),
                    (inner, "okr:isa", inner_kind),
                    (container, "prep:of", inner),
                    (container, "okr:isa", kind),
                )
                results.append((container, FactAlternative(nested, ((inner_kind, heads), (kind, portions)))))
        return results

    def set_alternatives(self, fact: FactPattern, alternatives: list[FactAlternative]) -> FactPattern:
        """Give `fact` the `alternatives` and the variants in which the answer or a topic inherits the statement."""
        fact.alternatives = list(alternatives)
        owner = fact.get_local_name("owner")
        for variable in fact.participants:
            inheritors = variable.concept_names if variable.topic else (None,) if variable.name == ANSWER else ()
            inherited = frozenset[str]().union(*map(self._name_index.get_inherited_predicates, inheritors))
            for alternative in alternatives if inherited else ():
                verbs = dict(alternative.allowed_values).get(fact.get_local_name("verb"))
                is_argument = any(
                    s == fact.variable and o == variable.name and p != OBJECT for s, p, o in alternative.triples
                )
                if is_argument and (verbs is None or not inherited.isdisjoint(verbs)):
                    inheritor_limit = ((variable.name, variable.concept_names),) if variable.topic else ()
                    inheritance_triples = (
                        (fact.variable, "okr:scope", owner),
                        (variable.name, "okr:inherits", fact.variable),
                    )
                    fact.alternatives.append(
                        alternative.replace_object(variable.name, owner).with_triples(
                            *inheritance_triples, allowed_values=inheritor_limit
                        )
                    )
        return fact


def build_site_alternatives(fact: FactPattern, term: QueryVariable) -> list[FactAlternative]:
    """Return the alternatives by which *a disease of the pancreas* affects the pancreas.

    They apply only if no sentence states what the disease `term` affects.
    """
    if not all("Disease" in concept.classes for concept in term.constraints[0].concepts):
        return []
    kind, word = fact.get_local_name("kind"), fact.get_local_name("word")
    no_explicit_site_filter = (
        f"NOT EXISTS {{ ?source {AG} {term.name} FILTER EXISTS {{ ?source okr:isa verb:affect }} }}"
    )
    alternative = build_link(fact, term.name, QueryVariable(ANSWER), ("okr:of",))._replace(
        filters=(no_explicit_site_filter,)
    )
    allowed_values = (kind, ("sem:BodyPart",)), (word, ('"of"',))
    return [
        alternative.with_triples(
            (ANSWER, "a", kind), (fact.variable, "okr:preposition", word), allowed_values=allowed_values
        )
    ]


def build_link(fact: FactPattern, subject: str, filler: QueryVariable, roles: tuple[str, ...] = ()) -> FactAlternative:
    """Return the alternative for `fact` as a link from the variable `subject` to `filler`, with one of `roles`."""
    alternative = FactAlternative(((fact.variable, SUBJECT, subject), (fact.variable, OBJECT, filler.name)))
    role = fact.get_local_name("verb")
    return (
        alternative.with_triples((fact.variable, "rdf:predicate", role), allowed_values=((role, roles),))
        if roles
        else alternative
    )
