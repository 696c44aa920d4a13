"""The steps that a seed adds to the linking pass. With an empty seed, none of them changes the result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec.structs import replace

from termloom.core.hierarchy import find_reachable
from termloom.core.rdf_terms import format_english_literal, format_iri
from termloom.targets.identifiers import compress_iri
from termloom.terminology.drafts import build_label
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.fingerprints import compute_fingerprint
from termloom.terminology.hierarchy.graph import TermHierarchy
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.identity.index_view import get_dependency_key
from termloom.terminology.results import CandidateSequence, LinkReport, PackedCandidates, ReleasedTerm
from termloom.terminology.review.state import ReviewState
from termloom.terminology.seed.attachment import SeedAttacher
from termloom.terminology.seed.reports import ConflictFinder, build_candidate
from termloom.terminology.seed.serialization import LineRewriter, SeedTerm, iter_seed_term_lines
from termloom.terminology.seed.vocabulary import Seed
from termloom.terminology.serialization.blocks import BlockCallback, IncrementalBlockWriter, LinkState
from termloom.terminology.serialization.descriptions import format_concept_iri
from termloom.terminology.serialization.ntriples import LABEL, TRUE

_BLOCK_PREFIX = "seed/"


class SeedLinker:
    """Linker of `seed` into `index`, under `review`, for the `released` terms and the IRI `base`.

    Call the methods in the order in which they are defined. `terms` has the seed terms by concept id.
    """

    def __init__(
        self, seed: Seed, index: ConceptIndex, review: ReviewState, released: Sequence[ReleasedTerm], base: str
    ) -> None:
        self._seed, self._index, self._review, self._released, self._base = seed, index, review, released, base
        self._attacher = SeedAttacher(seed, index, review)
        self._concepts: dict[str, LinkedConcept] = {}
        self.terms: dict[str, SeedTerm] = {}

    def attach_concepts(self, usage: Mapping[str, NameUsage], built_in: Iterable[LinkedConcept]) -> None:
        """Add the seed to the index, before decisions. See `SeedAttacher.attach_seed` for `usage` and `built_in`."""
        if self._seed:
            released_ids = (compress_iri(term.iri) for term in self._released if term.iri)
            self._attacher.attach_seed(usage, set(built_in), released_ids)
            for term_id, positions in self._attacher.verdicts.positions.items():
                if term_id in self._attacher.matched_term_ids:
                    self._review.applied.update(positions)

    def assign_iris(self, previous_state: LinkState, write: BlockCallback) -> tuple[LinkState, BlockCallback]:
        """Set `terms` once ids are final. Return the valid part of `previous_state`, and `write` with seed IRIs."""
        index, namespace = self._index, self._get_local_iri("")
        self._transfer_merged_concepts()
        for concept in index.concepts if self._seed else ():
            if concept.seed_id and not concept.rejected:
                self._concepts[concept.id], source = concept, self._seed[concept.seed_id].source
                iri = source.iri or self._get_local_iri(concept.id)
                self.terms[concept.id] = SeedTerm(iri, bool(source.definition) and not concept.texts)
                homonym = index.by_id.get(iri.removeprefix(namespace)) if iri.startswith(namespace) else None
                if homonym and not homonym.seed_id:  # The seed is an export with the same base IRI.
                    index.assign_id(homonym)
        changed_ids = {id for id, _ in self._get_term_signatures().items() ^ previous_state.seed_terms.items()}
        if any(get_dependency_key(id) in previous_state.stamps for id in changed_ids):
            previous_state = replace(
                previous_state,
                facts={},
                stamps=dict.fromkeys(previous_state.stamps, 0),
                subjects={name: replace(result, fingerprint=0) for name, result in previous_state.subjects.items()},
            )
        if not self.terms:
            return previous_state, write
        rewriter = LineRewriter(self.terms, self._base)
        return previous_state, lambda name, lines, result: write(
            name, lines if name.startswith(_BLOCK_PREFIX) else rewriter.rewrite_lines(lines), result
        )

    def prune_hierarchy(self, hierarchy: TermHierarchy) -> None:
        """Unpublish from `hierarchy` the seed concepts that only match a built-in class with no term below it."""
        if unused_ids := {id for id, concept in self._concepts.items() if not concept.is_term and not concept.review}:
            hierarchy.terms &= find_reachable(hierarchy.terms - unused_ids, hierarchy.get_direct_parents)

    def write_blocks(self, hierarchy: TermHierarchy, blocks: IncrementalBlockWriter) -> None:
        """Write to `blocks` what the seed adds to the terms of `hierarchy`, and the released IRIs that it replaces."""
        for id, concept in self._concepts.items():
            if id in hierarchy.terms:
                parents = [parent.id for parent in concept.parents or () if hierarchy.has_link(id, parent.id)]
                lines = list(
                    iter_seed_term_lines(
                        concept,
                        self._seed[concept.seed_id],
                        self.terms[id],
                        map(self._get_iri, parents),
                        self._attacher.article_labels.get(concept.seed_id, ""),
                    )
                )
                blocks.write_if_changed(_BLOCK_PREFIX + id, compute_fingerprint(lines), lines)
        if lines := list(self._iter_replacement_lines(hierarchy)):
            blocks.write_if_changed(_BLOCK_PREFIX, compute_fingerprint(lines), lines)

    def extend_results(self, report: LinkReport, state: LinkState) -> tuple[LinkReport, LinkState]:
        """Return `report` and `state` with the seed's IRIs, doubtful matches and conflicts."""
        if not self._seed:
            return report, state
        iris = {self._get_local_iri(id): term.iri for id, term in self.terms.items()}
        finder = ConflictFinder(self._seed, self._index, {id: term.iri for id, term in self.terms.items()})
        conflicts = list(
            chain(
                *map(finder.iter_parent_conflicts, self._concepts.values()),
                *(finder.iter_name_conflicts(*disputed) for disputed in self._attacher.disputed_names),
            )
        )
        self._review.applied |= finder.applied_positions
        term_ids = {term.id for term in report.terms}
        candidates = (
            build_candidate(self._seed, concept, match)
            for concept, match in self._attacher.proposals
            if concept.id in term_ids and concept in self._index.concepts and not concept.seed_id
        )
        report = replace(
            report,
            candidates=CandidateSequence([PackedCandidates.from_candidates(candidates), *report.candidates.parts]),
            contradictions=(
                *conflicts,
                *(replace(item, iri=iris.get(item.iri, item.iri)) for item in report.contradictions),
            ),
            counts=report.counts | {"seeded": len(term_ids & self.terms.keys())},
            terms=tuple(replace(term, iri=self._get_seed_iri(term.id)) for term in report.terms),
            merge_proposals=tuple(
                replace(item, iri=iris.get(item.iri, item.iri), other_iri=iris.get(item.other_iri, item.other_iri))
                for item in report.merge_proposals
                if item.iri not in iris or item.other_iri not in iris
            ),
            unapplied=self._review.get_unapplied(),
            mappings=tuple(replace(item, iri=iris.get(item.iri, item.iri)) for item in report.mappings),
        )
        return report, replace(state, seed_terms=self._get_term_signatures())

    def _transfer_merged_concepts(self) -> None:
        """Make a term that a reviewer merged a seed concept into that seed concept."""
        merged = {item.id: item for item in self._attacher.concepts.values() if item not in self._index.concepts}
        for concept in self._index.concepts if merged else ():
            source = next((merged[id] for id in concept.absorbed if id in merged), None)
            if source and not concept.seed_id:
                article_label, concept.seed_id = concept.label, source.seed_id
                concept.label = build_label(self._seed[source.seed_id].source.label)
                concept.labels.pop(concept.label.key, None)
                concept.add_label(article_label, "synonym")

    def _iter_replacement_lines(self, hierarchy: TermHierarchy) -> Iterator[str]:
        """Yield the deprecation of each released local IRI whose term now has the IRI of a seed concept."""
        for term in {term.id: term for term in self._released if not term.iri}.values():
            if term.id in hierarchy.terms and (seed_iri := self._get_seed_iri(term.id)):
                iri = format_concept_iri(self._base, term.id)
                yield f"{iri} {format_iri('owl:deprecated')} {TRUE} ."
                yield f"{iri} {LABEL} {format_english_literal(term.label)} ."
                yield f"{iri} {format_iri('dcterms:isReplacedBy')} <{seed_iri}> ."

    def _get_term_signatures(self) -> dict[str, int]:
        return {id: compute_fingerprint(term) for id, term in self.terms.items()}

    def _get_local_iri(self, id: str) -> str:
        return format_concept_iri(self._base, id)[1:-1]

    def _get_iri(self, id: str) -> str:
        return self.terms[id].iri if id in self.terms else self._get_local_iri(id)

    def _get_seed_iri(self, id: str) -> str:
        return "" if self._get_iri(id) == self._get_local_iri(id) else self._get_iri(id)
