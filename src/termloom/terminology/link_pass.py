"""One linking pass, which can be amended by further decisions.

Names are grouped into concepts, senses are separated, decisions are applied and released IRIs are assigned.
That gives the index, which is then read-only. Facts are linked by their term. Each defined concept computes its
link result from a view of the index, the hierarchy is built from all results, and each concept is serialized.

Link results take most of the time, so each is reused from the previous run unless a dependency has changed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property, partial
from itertools import batched, chain
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from termloom.core.rdf_terms import format_english_literal, format_iri
from termloom.terminology.decisions import Accept, Decision, LabelPreference, Reject, StatementRef, get_definition_ref
from termloom.terminology.drafts import DocumentDraft
from termloom.terminology.facts.drafts import DocumentFacts
from termloom.terminology.facts.linker import FactLinker
from termloom.terminology.facts.name_plans import NamePlanner
from termloom.terminology.facts.subject_linker import SubjectLinkResult
from termloom.terminology.fingerprints import compute_fingerprint
from termloom.terminology.hierarchy.backbone import add_backbone_concepts, hide_unused_phrases
from termloom.terminology.hierarchy.builder import HierarchyBuilder, HierarchyEvidence
from termloom.terminology.hierarchy.evidence import ALL_PARENTS, FacetEvidence
from termloom.terminology.hierarchy.parents import find_general_words
from termloom.terminology.identity import releases
from termloom.terminology.identity.concepts import LinkedConcept
from termloom.terminology.identity.index_builder import ConceptIndexBuilder
from termloom.terminology.identity.index_view import compute_concept_hash, compute_dependency_hashes, get_dependency_key
from termloom.terminology.identity.merge_proposals import build_merge_proposals
from termloom.terminology.identity.preferred_labels import apply_label_preference, replace_inverted_labels
from termloom.terminology.link_tasks import LinkTask, TaskRunner, run_task_in_process
from termloom.terminology.results import (
    CandidateSequence,
    CountName,
    LinkReport,
    PackedCandidates,
    ReleasedTerm,
    TermMapping,
    merge_contradictions,
)
from termloom.terminology.review import mappings
from termloom.terminology.review.state import ReviewState
from termloom.terminology.seed.linker import SeedLinker
from termloom.terminology.seed.vocabulary import Seed
from termloom.terminology.serialization.assembler import TerminologyAssembler
from termloom.terminology.serialization.blocks import BlockCallback, IncrementalBlockWriter, LinkState
from termloom.terminology.serialization.descriptions import format_concept_iri
from termloom.terminology.serialization.learned_links import iter_learned_link_lines
from termloom.terminology.serialization.ntriples import LABEL, TRUE
from termloom.terminology.serialization.topic_codes import iter_topic_code_lines
from termloom.terminology.statements.concept_linker import ConceptLinkResult, link_concepts, withhold_term

_PROJECTIONS: dict[type, Callable[[Any], object]] = {
    DocumentDraft: lambda document: replace(document, facts=DocumentFacts(document.facts.topic_key))
}


class LinkInputs(Struct, frozen=True):
    """All that determines a terminology but the decisions. `documents` are sorted by id; see `linking.link`."""

    documents: list[DocumentDraft]
    released: list[ReleasedTerm]
    base: str
    prefer: LabelPreference | None
    seed: Seed


class LinkPass:
    """A pass over `inputs` under `decisions`. `index_builder` and `planner` cache work between passes.

    Call `run` once, and then `append_decisions` any number of times. `state` is that of the latest call.
    """

    def __init__(
        self,
        inputs: LinkInputs,
        decisions: Sequence[Decision],
        index_builder: ConceptIndexBuilder,
        planner: NamePlanner,
    ) -> None:
        documents, released, base = inputs.documents, inputs.released, inputs.base
        self.inputs, self.state, self._base, self._index_builder = inputs, LinkState(), base, index_builder
        self._documents = {document.id: document for document in documents}
        self._review = review = ReviewState(list(decisions), documents)
        index, self._candidates = index_builder.build_index(documents, review)
        self._index = index
        usage = index_builder.name_usage.get_usage(documents)
        self._added_classes = add_backbone_concepts(index, usage)
        self._seed_linker = SeedLinker(inputs.seed, index, review, released, base)
        self._seed_linker.attach_concepts(usage, self._added_classes)
        self._fact_linker = FactLinker(documents, usage, index, planner, base)
        replace_inverted_labels(index)
        if inputs.prefer:
            apply_label_preference(index, inputs.prefer)
        review.apply_term_decisions(index)
        self._index_positions = set(review.applied)
        self._doubtful_equivalences = review.doubtful_equivalences + index_builder.doubtful_equivalences
        index.general_keys = find_general_words(index)
        self._deprecated = releases.assign_released_ids(index, released)
        self._released_ids = {released_term.id for released_term in released}

    @property
    def decisions(self) -> Sequence[Decision]:
        """All the decisions of the pass, in order."""
        return self._review.decisions

    def run(
        self, previous_state: LinkState, write: BlockCallback, run_task: TaskRunner, *, is_final: bool
    ) -> LinkReport:
        """Pass the blocks changed since `previous_state` to `write`, and return the report.

        `run_task` links the concepts and the facts that have changed. If the run `is_final`, it frees memory early,
        and `append_decisions` cannot follow.
        """
        self.state, write = self._seed_linker.assign_iris(previous_state, write)
        self._subjects = self._fact_linker.link_facts(self.state.subjects, write, run_task)
        if is_final:
            self._fact_linker.release_memory()
        hide_unused_phrases(self._index, self._added_classes)
        self._dependency_hashes = hashes = compute_dependency_hashes(self._index, self._review)
        changed_keys = {key for key, value in hashes.items() if self.state.facts.get(key) != value}
        changed_keys.update(self.state.facts.keys() - hashes.keys())
        self._link_results = self.state.shares
        self._update_link_results(
            self._find_outdated_concepts(changed_keys), dict(self.state.link_doubts), write, run_task
        )
        self._build_hierarchy(write, run_task)
        return self._assemble_graph(write, frozenset())

    def append_decisions(self, decisions: Sequence[Decision], write: BlockCallback) -> LinkReport | None:
        """Apply further `decisions`, pass the blocks that they change to `write`, and return the report.

        Return None if they may change the index. Then nothing is written, and the pass cannot be used again.
        """
        review, documents = self._review, self.inputs.documents
        review.applied.intersection_update(self._index_positions)
        concepts = None if self.inputs.seed else review.append_decisions(decisions, documents, self._index)
        if concepts is None:
            return None
        self._index_positions = set(review.applied)
        if any(map(get_definition_ref, decisions)):
            if (candidates := self._index_builder.update_verdicts(documents, review)) is None:
                return None
            self._candidates = candidates
        fact_blocks: list[tuple[str, Iterable[str], SubjectLinkResult | None]] = []
        subjects = self._fact_linker.relink_terms(concepts, self._subjects, lambda *block: fact_blocks.append(block))
        if subjects is None:
            return None
        for block in fact_blocks:
            write(*block)
        self._subjects = subjects
        hashes = {get_dependency_key(concept.id): compute_concept_hash(concept, review) for concept in concepts}
        changed_keys = {key for key, value in hashes.items() if self._dependency_hashes[key] != value}
        self._dependency_hashes = self._dependency_hashes | hashes
        outdated = self._find_outdated_concepts(changed_keys)
        self._update_link_results(outdated, self._hierarchy_builder.doubts, write, run_task_in_process)
        has_withheld_term = any(self._hierarchy_builder.is_withheld(concept.id) for concept in concepts)
        if has_withheld_term or any(map(_is_parent_decision, decisions)) or not self._update_hierarchy_evidence():
            self._build_hierarchy(write, run_task_in_process)
        review.applied |= self._hierarchy_positions
        return self._assemble_graph(write, {concept.id for concept in concepts})

    def _list_defined_concepts(self) -> list[LinkedConcept]:
        return [concept for concept in self._index.concepts if concept.definitions and not concept.rejected]

    def _find_outdated_concepts(self, changed_keys: set[str]) -> list[LinkedConcept]:
        """Return the defined concepts that have no link result, or one that depends on `changed_keys`."""
        results = self._link_results
        return [
            concept
            for concept in self._list_defined_concepts()
            if concept.id not in results or not changed_keys.isdisjoint(results[concept.id].dependencies)
        ]

    def _apply_link_doubts(self, write: BlockCallback, run_task: TaskRunner) -> None:
        """Update the link results that assumed other doubts than the hierarchy has, which is built from them."""
        doubts = self._hierarchy_builder.doubts
        changed_links = {link for link, _ in doubts.items() ^ self.state.link_doubts}
        if not changed_links:
            return
        changed_ids, outdated = {child_id for child_id, _ in changed_links}, []
        self._link_results = results = self._link_results.copy()
        for concept in self._list_defined_concepts():
            result = results[concept.id]
            if (term_link := (concept.id, ALL_PARENTS)) in doubts:
                if term_link in changed_links:
                    results[concept.id] = withhold_term(concept, result, doubts[term_link])
                    write(concept.id, (), results[concept.id])
            elif concept.id in changed_ids or any(
                (link.child_id, link.parent_id) in changed_links for link in result.links
            ):
                outdated.append(concept)
        self._update_link_results(outdated, doubts, write, run_task)

    def _update_link_results(
        self,
        outdated: list[LinkedConcept],
        link_doubts: Mapping[tuple[str, str], str],
        write: BlockCallback,
        run_task: TaskRunner,
    ) -> None:
        results = self._link_results.copy()
        link_batch = partial(
            link_concepts, index=self._index, review=self._review, link_doubts=link_doubts, base=self._base
        )
        task = LinkTask(link_batch, outdated, ConceptLinkResult, _PROJECTIONS)
        for concept, (link_result, lines) in zip(outdated, run_task(task), strict=True):
            write(concept.id, lines, link_result)
            results[concept.id] = link_result
        self._link_results = {concept.id: results[concept.id] for concept in self._list_defined_concepts()}

    def _build_hierarchy(self, write: BlockCallback, run_task: TaskRunner) -> None:
        builder = self._hierarchy_builder = HierarchyBuilder(self._index, self._review)
        self._term_ids = self._find_term_ids()
        self._hierarchy = builder.build(self._collect_evidence(), self._term_ids)
        self._hierarchy_positions = self._review.applied - self._index_positions
        self._seed_linker.prune_hierarchy(self._hierarchy)
        self._apply_link_doubts(write, run_task)
        self._assembler = TerminologyAssembler(self._index.concepts, self._hierarchy, builder.derivations, self._base)
        self.__dict__.pop("_term_records", None)

    def _update_hierarchy_evidence(self) -> bool:
        """Give the hierarchy the evidence that has changed since `state`, and return whether it still holds."""
        for id, result in self._link_results.items():
            previous = self.state.shares[id]
            if result is not previous and (result.links, result.facets) != (previous.links, previous.facets):
                return False
        for name, subject in self._subjects.items():
            old, new = self.state.subjects[name].hierarchy_evidence, subject.hierarchy_evidence
            if old is not new and not (
                old.facets == new.facets and self._hierarchy_builder.replace_fact_roots(old.roots, new.roots)
            ):
                return False
        return not self._released_ids or self._find_term_ids() == self._term_ids

    @cached_property
    def _term_records(self) -> tuple[ReleasedTerm, ...]:
        return tuple(map(releases.to_released_term, self._assembler.terms))

    def _assemble_graph(self, write: BlockCallback, changed_ids: Set[str]) -> LinkReport:
        """Write the blocks that need all link results, replace `state`, and return the report."""
        previous_state, assembler, review = self.state, self._assembler, self._review
        blocks = IncrementalBlockWriter(previous_state, write)
        fact_concept_ids = self._fact_linker.mentioned_ids
        assembler.write_concepts(self._link_results, fact_concept_ids, self._dependency_hashes, blocks, changed_ids)
        self._write_learned_links(blocks)
        self._seed_linker.write_blocks(self._hierarchy, blocks)
        active_mappings = mappings.resolve_mappings(review, self._index, assembler.terms, self._base)
        deprecated_terms = self._list_deprecated_terms()
        extra_lines = [*self._iter_deprecation_lines(deprecated_terms), *mappings.iter_mapping_lines(active_mappings)]
        extra_lines += iter_topic_code_lines(
            self.inputs.documents, self._index, assembler.terms, active_mappings, self._base
        )
        blocks.write_if_changed("mappings and deprecations", compute_fingerprint(extra_lines), extra_lines)
        for name in (previous_state.stamps.keys() - blocks.fingerprints.keys()) | (
            previous_state.shares.keys() - self._link_results.keys()
        ):
            write(name, (), None)
        state = LinkState(
            self._dependency_hashes,
            frozenset(self._hierarchy_builder.doubts.items()),
            blocks.fingerprints,
            self._link_results,
            self._subjects,
        )
        report = self._build_report(active_mappings, len(deprecated_terms))
        report, self.state = self._seed_linker.extend_results(report, state)
        return report

    def _build_report(self, active_mappings: tuple[TermMapping, ...], deprecated_count: int) -> LinkReport:
        review, link_results, subjects = self._review, self._link_results.values(), self._subjects.values()
        review.applied.update(self._fact_linker.iter_applied_positions(self._subjects))
        for id, decision_index in chain.from_iterable(link_result.applied for link_result in link_results):
            concept = self._index.by_id[id]
            assert concept
            review.applied.add(concept.statement_decisions[decision_index].position)
        counts = self._assembler.count_nodes()
        counts["documents"], counts["deprecated"] = len(self._documents), deprecated_count
        counts["facts"] = sum(result.fact_count for result in subjects)
        all_results: list[ConceptLinkResult | SubjectLinkResult] = [*link_results, *subjects]
        definition_candidates = map(PackedCandidates.from_candidates, batched(self._candidates, 1000, strict=False))
        return LinkReport(
            CandidateSequence([*definition_candidates, *(result.candidates for result in all_results)]),
            merge_contradictions(
                [item for result in link_results for item in result.contradictions],
                [item for result in subjects for item in result.contradictions],
            ),
            {name: counts[name] for name in get_args(CountName) if name != "seeded"},
            self._term_records,
            review.get_unapplied(),
            active_mappings,
            build_merge_proposals(
                self._doubtful_equivalences, self._index, self._assembler.terms, review.distinct_pairs, self._base
            ),
        )

    def _collect_evidence(self) -> HierarchyEvidence:
        facets: dict[str, list[FacetEvidence]] = defaultdict(list)
        for id, link_result in self._link_results.items():
            facets[id] += link_result.facets
        for result in self._subjects.values():
            facets[result.hierarchy_evidence.term_id] += result.hierarchy_evidence.facets
        return HierarchyEvidence(
            [link for link_result in self._link_results.values() for link in link_result.links],
            facets,
            [role for result in self._subjects.values() for role in result.hierarchy_evidence.roots],
            self._index_builder.name_usage.get_usage(self.inputs.documents),
            self._released_ids,
        )

    def _find_term_ids(self) -> set[str]:
        """Return the ids of the concepts that are terms in their own right, or that were released and are in use."""
        term_ids = {concept.id for concept in self._index.concepts if concept.is_term}
        if self._released_ids:
            used_ids = {concept.id for concept in self._index.concepts if concept.namings}.union(
                *(item.typed_ids + item.untyped_ids + item.withheld_ids for item in self._link_results.values()),
                self._fact_linker.mentioned_ids,
                # A withheld link mentions nothing, but the terms must not depend on an earlier run's doubts.
                *((link.child_id, link.parent_id) for result in self._link_results.values() for link in result.links),
            )
            term_ids |= used_ids & self._released_ids
        return term_ids

    def _write_learned_links(self, blocks: IncrementalBlockWriter) -> None:
        accepted_links = {}
        for position, child, parent, link in self._review.links:
            if parent.id in self._hierarchy.get_asserted_parents(child.id):
                self._review.applied.add(position)
                accepted_links[child.id, parent.id] = link
        for pair, link in accepted_links.items():
            source = self._documents.get(link.document)
            blocks.write_if_changed(
                " ".join(pair),
                compute_fingerprint(link, source and source.fingerprint),
                iter_learned_link_lines(*pair, link, source, self._base),
            )

    def _list_deprecated_terms(self) -> list[tuple[ReleasedTerm, list[LinkedConcept]]]:
        """Return each deprecated term with its successors, also one that is no longer defined or mentioned."""
        unused_ids = self._released_ids - self._assembler.written_ids
        unused = (concept for concept in self._index.concepts if concept.id in unused_ids) if unused_ids else ()
        return [*self._deprecated, *((releases.to_released_term(concept), []) for concept in unused)]

    def _iter_deprecation_lines(self, terms: Iterable[tuple[ReleasedTerm, list[LinkedConcept]]]) -> Iterator[str]:
        for released_term, successors in terms:
            iri = format_concept_iri(self._base, released_term.id)
            yield f"{iri} {format_iri('owl:deprecated')} {TRUE} ."
            yield f"{iri} {LABEL} {format_english_literal(released_term.label)} ."
            for successor in successors:
                if successor.id in self._assembler.written_ids:
                    yield f"{iri} {format_iri('dcterms:isReplacedBy')} {format_concept_iri(self._base, successor.id)} ."


def _is_parent_decision(decision: Decision) -> bool:
    match decision:
        case Accept(StatementRef(relation="isa")) | Reject(StatementRef(relation="isa")):
            return True
    return False
