"""The claims that a genus gives the term: a parent, and the modifiers and clauses that transfer to the term."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from termloom.grammar.constraints.admissibility import load_admissibility
from termloom.grammar.semantics.tkr import TERM_INDEX, MeaningEdge
from termloom.nlp.patterns import build_word_set
from termloom.terminology.claims import genus as rules
from termloom.terminology.claims.edge_filter import MIN_EDGE_CONFIDENCE
from termloom.terminology.claims.nominalizations import (
    iter_nominalization_clauses,
    iter_participle_clauses,
)
from termloom.terminology.claims.phrase_builder import OCCURRENCE_VERBS
from termloom.terminology.claims.reliability import (
    is_term_after_definition,
)
from termloom.terminology.claims.risk_checks import is_ranking_edge
from termloom.terminology.claims.term_claims import ROOT_SCOPE, UNKNOWN_CLASSES, TermClaimBuilder
from termloom.terminology.okr import (
    RELATIVE,
    Claim,
    Modality,
    OkrArc,
)

_UNINFORMATIVE_MODIFIERS = build_word_set(
    "specific certain particular distinct other another such same given different various single one second third"
)


class GenusClaimBuilder(TermClaimBuilder):
    """Builder of the claims from one genus of a reading."""

    def _iter_genus_claims(self, head: int, context: Modality, visited: tuple[int, ...] = ()) -> Iterator[Claim]:
        """Yield the claims from the genus `head`. If it is doubtful as a parent, so are its dependents."""
        for index in self._meaning.through if not visited else ():
            is_same_negation = self._nodes[index].negated and self._nodes[head].negated  # "not a form of cancer"
            if index < head and index not in self._phrase_builder.disjunctions and not is_same_negation:
                context = self._phrase_builder.compute_modality(index, context)
        analysis = rules.analyze_genus(self._definition, self._meaning, head)
        if analysis.kind == "feature":
            yield from self._iter_occurrence_claims(head, context)
            yield from self._build_claims(head, partial(self._build_feature_arcs, head))
            if self._definition.kind == "copula" and self._nodes[head].classes[:1] == ("BodyPart",):
                yield from self._iter_site_claims(head, context)
        elif analysis.kind == "through":
            modality = replace(self._phrase_builder.compute_modality(head, context), alternative="")
            for edge in self._phrase_builder.edges[head]:
                # A bare object of "another word for" is a synonym.
                is_described = (
                    analysis.relation == "of"
                    or self._phrase_builder.edges[edge.dependent]
                    or self._phrase_builder.relative_clauses[edge.dependent]
                )
                if (
                    edge.preposition == analysis.relation
                    and is_described
                    and edge.dependent not in (TERM_INDEX, head, *visited)
                ):
                    yield from self._iter_genus_claims(edge.dependent, modality, (*visited, head))
            if analysis.keeps_clauses:
                yield from self._iter_transferred_claims(head, rules.ONLY_CLAUSES, context, visited)
        elif analysis.kind != "nothing":
            for claim in self._iter_transferred_claims(head, analysis, context, visited):
                yield (replace(claim, doubt=analysis.doubt) if analysis.doubt and not claim.doubt else claim)

    def _iter_occurrence_claims(self, head: int, context: Modality) -> Iterator[Claim]:
        """Yield as the term's the clauses on the onset or cause of the feature `head`: *fever that occurs at night*.

        Each clause must modify every genus. It is then omitted from the feature.
        """
        phrase_builder, genus = self._phrase_builder, set(self._meaning.genus)
        if self._definition.kind != "copula" or phrase_builder.compute_modality(head, context) != context:
            return
        for verb in phrase_builder.relative_clauses[head] if head in genus else ():
            themes = {edge.dependent for edge in phrase_builder.edges[verb] if edge.role == "th"}
            if self._nodes[verb].lemma in OCCURRENCE_VERBS and themes == genus:
                phrase_builder.term_nodes = {TERM_INDEX, *genus}
                phrase_builder.omitted_clauses.add(verb)
                yield from self._build_claims(verb, partial(self._build_relative_clause_arcs, verb, head, context))

    def _iter_site_claims(self, head: int, context: Modality) -> Iterator[Claim]:
        """Yield the locations of the affected part `head` as the term's: *swollen veins in the rectum*."""
        phrase_builder = self._phrase_builder
        if phrase_builder.compute_modality(head, context) == context:
            phrase_builder.term_nodes = {TERM_INDEX, head}
            for edge in phrase_builder.edges[head]:
                if edge.role == "loc":
                    build_arcs = partial(phrase_builder.build_arcs, edge, ROOT_SCOPE, context)
                    yield from self._build_claims(edge.dependent, build_arcs)

    def _iter_transferred_claims(
        self, head: int, analysis: rules.GenusAnalysis, context: Modality, visited: tuple[int, ...]
    ) -> Iterator[Claim]:
        phrase_builder, is_parent = self._phrase_builder, analysis.kind == "parent"
        modality, edges, verbs = (
            phrase_builder.compute_modality(head, context),
            phrase_builder.edges[head],
            phrase_builder.relative_clauses[head],
        )
        if is_parent and not (modality.negated and (edges or verbs)):
            yield self._build_parent_claim(head, modality)
        if modality.negated:
            return
        phrase_builder.term_nodes = {TERM_INDEX, head, *visited, *self._meaning.genus, *self._meaning.through}
        if is_parent:
            yield from self._iter_differentia_claims(head, context, modality, is_appositive=bool(visited))
        for edge in edges if analysis.relation else ():
            if edge.preposition == "of":
                build_arcs = partial(
                    self._build_relation_arcs,
                    edge,
                    analysis,
                    self._get_dependent_modality(edge.dependent, context, modality),
                )
                yield from self._build_claims(edge.dependent, build_arcs)
        for edge in edges if analysis.kind == "means" else ():
            if edge.dependent > head and self._nodes[edge.dependent].pos == "verb":
                purpose = replace(edge, role="purpose", preposition=edge.preposition or "to")
                build_arcs = partial(phrase_builder.build_arcs, purpose, ROOT_SCOPE, modality)
                yield from self._build_claims(edge.dependent, build_arcs)
        for edge in edges if analysis.keeps_clauses else ():
            if edge.role == "loc" and self._nodes[edge.dependent].classes[:1] == ("BodyPart",):
                build_arcs = partial(phrase_builder.build_arcs, edge, ROOT_SCOPE, modality)
                yield from self._build_claims(edge.dependent, build_arcs)
        for verb in verbs if is_parent or analysis.keeps_clauses else ():
            build_arcs = partial(
                self._build_relative_clause_arcs, verb, head, self._get_dependent_modality(verb, context, modality)
            )
            yield from self._build_claims(verb, build_arcs, self._nodes[head].classes or UNKNOWN_CLASSES)
        for edge in edges if is_parent else ():
            # A type of fat called a sterol is a sterol.
            is_renaming = edge.role == "isa" or (
                edge.role == "named" and self._meaning.through and edge.dependent - head < 4
            )
            is_term = self._definition.term.lower() == self._nodes[head].text.lower()
            if (
                is_renaming
                and not is_term
                and edge.score >= MIN_EDGE_CONFIDENCE
                and edge.dependent not in (TERM_INDEX, head, *visited)
            ):
                yield from self._iter_genus_claims(edge.dependent, replace(modality, alternative=""), (*visited, head))

    def _iter_differentia_claims(
        self, head: int, context: Modality, modality: Modality, *, is_appositive: bool
    ) -> Iterator[Claim]:
        """Yield claims for the modifiers of the parent `head`, and for its clause if it is a nominalization.

        With `is_appositive`, frequency and severity are skipped: in *a form of eczema, a common rash*, only
        eczema is common.
        """
        claims: list[Claim] = []
        for edge in self._phrase_builder.edges[head]:
            if (
                edge.dependent == TERM_INDEX
                or edge.role == "named"
                or (is_appositive and edge.role in ("frequency", "severity"))
            ):
                continue
            if self._nodes[edge.dependent].lemma not in _UNINFORMATIVE_MODIFIERS and not is_ranking_edge(
                self._meaning, edge
            ):
                build_arcs = partial(
                    self._phrase_builder.build_arcs,
                    edge,
                    ROOT_SCOPE,
                    self._get_dependent_modality(edge.dependent, context, modality),
                )
                claims += self._build_claims(edge.dependent, build_arcs, self._get_head_classes(edge))
        yield from claims
        arcs = tuple(claim.arc for claim in claims if not claim.doubt)
        for arc in arcs if not is_term_after_definition(self._definition) else ():
            yield from (Claim(OkrArc(RELATIVE, clause)) for clause in iter_participle_clauses(arc))
        if not any(arc.role == "of" for arc in arcs):
            return
        noun = replace(
            self._phrase_builder.build_head(head),
            arcs=arcs,
            text=self._phrase_builder.surface_text.get_phrase_text(head),
        )
        yield from (
            Claim(OkrArc(RELATIVE, clause))
            for clause in iter_nominalization_clauses(noun, replace(modality, alternative=""), is_genus=True)
        )

    def _get_dependent_modality(self, index: int, context: Modality, modality: Modality) -> Modality:
        """Return the modality for node `index`. A dependent that all alternatives share is not hedged.

        An example is *in an artery* in *a bulge or swelling in an artery*.
        """
        is_shared = index != TERM_INDEX and set(self._meaning.genus) <= set(self._nodes[index].governors)
        return context if modality.hedge == "or" and is_shared else replace(modality, alternative="")

    def _get_head_classes(self, edge: MeaningEdge) -> tuple[str, ...]:
        """Return the classes under which the parser admitted `edge`: the genus's, or those of *a type of*."""
        classes = self._nodes[edge.head].classes or UNKNOWN_CLASSES
        if self._meaning.through and load_admissibility().find_violation(
            classes, edge.role, self._nodes[edge.dependent].classes
        ):
            return (*classes, *(name for index in self._meaning.through for name in self._nodes[index].classes))
        return classes
