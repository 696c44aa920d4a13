"""Linking of one concept: the triples of its definitions and statements, and the data that assembly needs."""

from collections.abc import Mapping, Sequence
from sys import intern

from msgspec import Struct
from msgspec.structs import replace

from termloom.core.rdf_terms import format_decimal, format_iri
from termloom.terminology.decisions import Reject
from termloom.terminology.display.selection import (
    find_one_case_keys,
    rate_definitions,
    select_displayed_text,
    select_heritable_text,
)
from termloom.terminology.drafts import ConceptLabel
from termloom.terminology.fingerprints import pack_fingerprints
from termloom.terminology.hierarchy.definition_evidence import collect_definition_facets
from termloom.terminology.hierarchy.evidence import ALL_PARENTS, FacetEvidence, StatedLink
from termloom.terminology.hierarchy.parents import ParentResolver, ResolvedDefinition, ReviewedClaim
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.identity.index_builder import build_definition_candidate
from termloom.terminology.identity.index_view import IndexView
from termloom.terminology.identity.senses import SenseResolver
from termloom.terminology.okr import OkrArc, clear_incomplete_disjunctions
from termloom.terminology.results import Candidate, Contradiction, PackedCandidates, Side
from termloom.terminology.review.claim_matching import ClaimMatcher, compute_text_digest
from termloom.terminology.review.index_editor import EDITED
from termloom.terminology.review.state import ReviewState
from termloom.terminology.review.statement_decisions import ClaimReviewer
from termloom.terminology.serialization.descriptions import (
    EvidenceWriter,
    NodeLabel,
    format_review_line,
    iter_definition_lines,
)
from termloom.terminology.statements.comparison import SourcedStatement, compare_statements
from termloom.terminology.statements.writer import ResolvedPhrase, StatementWriter
from termloom.terminology.verbalization.arcs import verbalize_arc

_SCOPE, _STATES, _GENERALITY = map(format_iri, ("okr:scope", "okr:states", "okr:generality"))


class ImplicitConcept(Struct, frozen=True, array_like=True, gc=False):
    """A concept that is only mentioned, and that no definition, name or decision has created."""

    id: str
    key: str
    label: ConceptLabel
    sense: str


class ConceptLinkResult(Struct, frozen=True, array_like=True, gc=False):
    """The result of linking one concept, valid while the hashes of its `dependencies` are unchanged.

    `links` and `facets` are its evidence for the hierarchy. `untyped_ids` and `typed_ids` are the concepts
    mentioned without and with a class, and `withheld_ids` those that a withheld term would mention. `statements`,
    `instances` and `predicates` have a fingerprint for each node, so that shared nodes are counted once.
    See `StatementWriter` and `ClaimReviewer` for the rest.
    """

    dependencies: tuple[str, ...]
    links: tuple[StatedLink, ...]
    facets: tuple[FacetEvidence, ...]
    implicit_concepts: tuple[ImplicitConcept, ...]
    untyped_ids: tuple[str, ...]
    typed_ids: tuple[str, ...]
    node_labels: tuple[NodeLabel, ...]
    slots: tuple[str, ...]
    heritable: tuple[tuple[str, tuple[str, ...]], ...]
    applied: tuple[tuple[str, int], ...]
    candidates: PackedCandidates
    contradictions: tuple[Contradiction, ...]
    statements: bytes
    instances: bytes
    predicates: bytes
    unparsed_count: int
    displayed_text: str
    withheld_ids: tuple[str, ...] = ()


_EMPTY_RESULT = ConceptLinkResult((), (), (), (), (), (), (), (), (), (), PackedCandidates(), (), b"", b"", b"", 0, "")


def link_concepts(
    concepts: Sequence[LinkedConcept],
    index: ConceptIndex,
    review: ReviewState,
    link_doubts: Mapping[tuple[str, str], str],
    base: str,
) -> list[tuple[ConceptLinkResult, list[str]]]:
    """Return the link result and the N-Triples lines of each of `concepts`, given `index`, `review` and the IRI `base`.

    `link_doubts` has the reason for each withheld (child id, parent id) link. Such a link becomes a candidate, but
    stays in the result's `links`. With the parent id `ALL_PARENTS`, the definitions themselves become candidates.
    """
    linkers = [_ConceptLinker(concept, IndexView(index), review, link_doubts, base) for concept in concepts]
    definitions = [linker.resolve_definitions() for linker in linkers]
    for linker, resolved in zip(linkers, definitions, strict=True):
        linker.write_definitions(resolved)
    outputs = [linker.build_result(resolved) for linker, resolved in zip(linkers, definitions, strict=True)]
    for position, concept in enumerate(concepts):
        if doubt := link_doubts.get((concept.id, ALL_PARENTS)):
            outputs[position] = withhold_term(concept, outputs[position][0], doubt), []
    return outputs


def withhold_term(concept: LinkedConcept, result: ConceptLinkResult, doubt: str) -> ConceptLinkResult:
    """Return the link `result` of `concept` once all its definitions are candidates for the reason `doubt`."""
    return replace(
        _EMPTY_RESULT,
        dependencies=result.dependencies,
        links=result.links,
        facets=result.facets,
        applied=result.applied,
        candidates=PackedCandidates.from_candidates(
            build_definition_candidate(*sourced, doubt) for sourced in concept.definitions
        ),
        withheld_ids=result.typed_ids + result.untyped_ids,
    )


class _ConceptLinker:
    def __init__(
        self,
        concept: LinkedConcept,
        view: IndexView,
        review: ReviewState,
        link_doubts: Mapping[tuple[str, str], str],
        base: str,
    ) -> None:
        self._concept, self._view, self._review, self._link_doubts = (
            view.track_concept(concept),
            view,
            review,
            link_doubts,
        )
        self._base, self._senses = base, SenseResolver(view)
        self._lines: list[str] = []
        self._writer = StatementWriter(base, concept, view, self._senses.resolve_filler, self._lines)
        self._iri = self._writer.register_concept(concept)
        self._statements_by_iri: dict[str, SourcedStatement] = {}
        self._matcher = ClaimMatcher(view, concept)
        self._generalities = rate_definitions(concept)
        self._heritable_text = select_heritable_text(concept, self._generalities)
        self._statements: set[str] = set()
        self._candidates: dict[Candidate, None] = {}
        self._reviewer = ClaimReviewer(view)
        self._resolver = ParentResolver(view, self._senses, self._reviewer, review.accepted_keys)

    def resolve_definitions(self) -> list[ResolvedDefinition]:
        """Return the concept's definitions, with their parents resolved and their claims reviewed."""
        return self._resolver.resolve_definitions(self._concept, find_one_case_keys(self._concept, self._generalities))

    def build_result(self, definitions: list[ResolvedDefinition]) -> tuple[ConceptLinkResult, list[str]]:
        """Return the concept's link result and N-Triples lines, once its `definitions` are written."""
        view, writer, reviewer, resolver = self._view, self._writer, self._reviewer, self._resolver
        contradictions = self._write_statement_relations() if len(self._statements_by_iri) > 1 else ()
        link_result = ConceptLinkResult(
            dependencies=tuple(map(intern, view.dependencies)),
            links=tuple(resolver.links.values()),
            facets=collect_definition_facets(definitions, self._base),
            implicit_concepts=tuple(
                ImplicitConcept(concept.id, concept.key, concept.label, concept.sense)
                for concept in view.implicit_concepts.values()
            ),
            untyped_ids=tuple(id for id, has_class in writer.mentions.items() if not has_class),
            typed_ids=tuple(id for id, has_class in writer.mentions.items() if has_class),
            node_labels=tuple(writer.node_labels.values()),
            slots=tuple(map(intern, writer.slots)),
            heritable=tuple(writer.heritable.items()),
            displayed_text=select_displayed_text(
                self._concept, self._generalities, self._review, reviewer.revised_texts
            ),
            applied=tuple(reviewer.applied),
            candidates=PackedCandidates.from_candidates(self._candidates),
            contradictions=contradictions,
            statements=pack_fingerprints(self._statements),
            instances=pack_fingerprints(writer.instances),
            predicates=pack_fingerprints(writer.predicate_iris),
            unparsed_count=sum(not definition.parsed for _, definition in self._concept.definitions),
        )
        return link_result, self._lines

    def write_definitions(self, definitions: list[ResolvedDefinition]) -> None:
        """Write the concept's resolved `definitions` with their statements and evidence."""
        revised_texts = self._reviewer.revised_texts
        writer, review, evidence = self._writer, self._review, EvidenceWriter(self._base, self._lines)
        # Articles repeat entire sentences, so the statements of each are computed only once.
        statement_cache: dict[tuple[str, bool], tuple[list[ReviewedClaim], list[str]]] = {}
        for resolved in definitions:
            definition = resolved.definition
            iri, status = f"<{self._base}definition/{definition.key}>", review.statuses.get(definition.key, "")
            text = review.texts.get(definition.key) or revised_texts.get(
                definition.key, definition.get_published_text()
            )
            if not text:  # every published claim of it is rejected
                self._filter_claims(resolved)
                continue
            self._lines += iter_definition_lines(
                iri, self._iri, text, EDITED if definition.key in revised_texts else status
            )
            self._lines.append(f"{iri} {_GENERALITY} {format_decimal(self._generalities[definition.key])} .")
            evidence.write_quote(iri, resolved.document, definition.quote)
            key = definition.text, definition.is_incidental
            if key not in statement_cache or statement_cache[key][0] != resolved.claims:
                statement_cache[key] = resolved.claims, self._write_claims(resolved)
            statements = statement_cache[key][1]
            for child, head, parent in resolved.named:
                if (child.id, parent.id) not in self._link_doubts:
                    writer.write_reified_edge(
                        writer.register_concept(child),
                        OkrArc("isa", head),
                        writer.register_concept(parent, head.classes),
                    )
                    statements = statements + self._flush_statements(writer.register_concept(child))
            self._lines += [f"{iri} {_STATES} {statement} ." for statement in statements]

    def _write_claims(self, resolved: ResolvedDefinition) -> list[str]:
        """Write the claims of `resolved`, and return the IRIs of their statements, including nested ones."""
        concept, definition, writer = self._concept, resolved.definition, self._writer
        if definition.classes:
            writer.register_concept(concept, definition.classes)
        accepted = self._filter_claims(resolved)
        is_heritable = not definition.is_incidental and definition.text == self._heritable_text
        for reviewed, arc in zip(
            accepted, clear_incomplete_disjunctions([reviewed.claim.arc for reviewed in accepted]), strict=True
        ):
            if reviewed.claim.classes and not (reviewed.parent and arc.modality):
                writer.register_concept(concept, reviewed.claim.classes)
            if reviewed.parent:
                parent = writer.register_concept(reviewed.parent, arc.filler.classes)
                filler = ResolvedPhrase(arc.filler, parent, parent)
            else:
                filler = writer.resolve_phrase(arc.filler)
            statement = writer.write_claim(arc, filler, heritable=is_heritable)
            if statement not in self._statements_by_iri:
                self._statements_by_iri[statement] = SourcedStatement(
                    statement, arc, filler, definition.quote.text, resolved.document.id
                )
            if reviewed.review:
                self._lines.append(format_review_line(statement, reviewed.review))
        return self._flush_statements(self._iri)

    def _flush_statements(self, scope: str) -> list[str]:
        """Give the pending statements the term `scope` as their `okr:scope`, and return them."""
        statements, self._writer.pending_statements = self._writer.pending_statements, []
        self._statements.update(statements)
        self._lines += [f"{statement} {_SCOPE} {scope} ." for statement in statements]
        return statements

    def _filter_claims(self, resolved: ResolvedDefinition) -> list[ReviewedClaim]:
        """Return the claims of `resolved` that enter the graph, and record the doubtful ones as candidates."""
        accepted, concept = [], self._concept
        for reviewed in resolved.claims:
            claim = reviewed.claim
            if reviewed.parent and concept.parents is not None and reviewed.parent not in concept.parents:
                continue
            link = (concept.id, reviewed.parent.id) if reviewed.parent and not claim.arc.modality else None
            if doubt := (link and self._link_doubts.get(link)) or claim.doubt:
                text = verbalize_arc(claim.arc)
                target = replace(self._matcher.build_ref(claim.arc), digest=compute_text_digest(text))
                fields = (text, doubt, claim.confidence, resolved.document.id, resolved.definition.quote.text)
                self._candidates[Candidate(target, concept.label.text, *fields)] = None
            else:
                accepted.append(reviewed)
        return accepted

    def _write_statement_relations(self) -> tuple[Contradiction, ...]:
        contradictions = []
        for statement, relation, other in compare_statements(list(self._statements_by_iri.values())):
            self._lines.append(f"{statement.iri} {format_iri(f'okr:{relation}')} {other.iri} .")
            if relation == "contradicts":
                sides = self._build_side(other), self._build_side(statement)
                contradictions.append(Contradiction(self._concept.label.text, self._iri[1:-1], sides[0].text, sides))
        return tuple(contradictions)

    def _build_side(self, statement: SourcedStatement) -> Side:
        target = self._matcher.build_ref(statement.arc)
        return Side(
            statement.iri[1:-1], verbalize_arc(statement.arc), statement.sentence, statement.document, Reject(target)
        )
