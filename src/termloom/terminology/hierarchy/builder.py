"""Construction of the whole hierarchy: stated links are checked, others are derived, and every term gets a root."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import accumulate
from urllib.parse import unquote

from msgspec import Struct

from termloom.core.hierarchy import find_reachable, iter_levels
from termloom.terminology.decisions import Map
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.hierarchy.backbone import UNCLASSIFIED, load_backbone
from termloom.terminology.hierarchy.derived_links import UPPER_LEVEL_METHOD, DerivedLink, LinkDeriver
from termloom.terminology.hierarchy.evidence import ALL_PARENTS, FacetEvidence, RootCount, StatedLink
from termloom.terminology.hierarchy.graph import TermHierarchy
from termloom.terminology.hierarchy.name_parsing import DISEASE
from termloom.terminology.hierarchy.name_profiles import build_name_profile
from termloom.terminology.hierarchy.nodes import HierarchyNode
from termloom.terminology.hierarchy.rejections import ParentRejections
from termloom.terminology.hierarchy.roots import MAX_FACT_COUNT, assign_roots
from termloom.terminology.hierarchy.stated_links import find_link_doubt, is_main_statement, is_usable_parent
from termloom.terminology.hierarchy.term_model import TERM_DOUBT, find_doubtful_terms
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.review.state import ReviewState

CYCLE_DOUBT = "the term would be its own ancestor"

_MIN_CLASS_SIZE = 3
"""The number of terms from which a class that no text uses is published."""


class HierarchyEvidence(Struct, frozen=True):
    """The input of `HierarchyBuilder`.

    It has the stated `links`, the `facets` by concept id, the `fact_roots`, the `usage` of names in facts, and the
    `released_ids`, which stay terms however doubtful they are.
    """

    links: list[StatedLink]
    facets: Mapping[str, Sequence[FacetEvidence]]
    fact_roots: list[RootCount]
    usage: Mapping[str, NameUsage]
    released_ids: Set[str]


class HierarchyBuilder:
    """Builder of the hierarchy of `index` under `review`.

    After `build`, `doubts` has the reason for each withheld (child id, parent id) link, and for each withheld term
    with the parent id `ALL_PARENTS`. `derivations` has each derived link by child id.
    """

    def __init__(self, index: ConceptIndex, review: ReviewState) -> None:
        self._index, self._review = index, review
        self._nodes: dict[str, HierarchyNode] = {}
        self._classes: dict[str, HierarchyNode] = {}
        self._graph, self._role_counts = TermHierarchy(), Counter[tuple[str, str]]()
        self._rejections = ParentRejections(index, review)
        self.doubts: dict[tuple[str, str], str] = {}
        self.derivations: dict[str, dict[str, DerivedLink]] = defaultdict(dict)

    def build(self, evidence: HierarchyEvidence, term_ids: Set[str]) -> TermHierarchy:
        """Return the hierarchy that `evidence` gives. Its `terms` are `term_ids` and their ancestors."""
        links = [
            link
            for link in _merge_links(evidence.links)
            if all(map(self._index.by_id.get, (link.child_id, link.parent_id)))
        ]
        self._create_nodes(links, term_ids)
        for role, count in evidence.fact_roots:
            self._role_counts[role] += count
        assign_roots(self._nodes, links, self._role_counts)
        links = self._remove_doubtful_terms(links, evidence)
        deriver = LinkDeriver(self._nodes.values(), self._classes)
        self._add_decided_and_stated_links(links)
        nodes = [node for node in self._nodes.values() if node.concept.parents is None]
        nodes.sort(key=lambda node: not node.class_key)
        for node in nodes:
            self._add_derived_links(node, deriver.iter_name_links(node))
        for node in nodes:
            self._add_derived_links(node, deriver.iter_class_links(node, evidence.facets.get(node.concept.id, ())))
        class_keys = {node.concept.id: key for key, node in self._classes.items()}
        for node in nodes:
            facets = evidence.facets.get(node.concept.id, ())
            if (facets or node.profile.facets) and not node.class_key and not node.concept.sense:
                ancestor_keys = {class_keys.get(id, "") for id in self._graph.get_ancestors(node.concept.id)}
                if DISEASE in ancestor_keys:
                    self._add_derived_links(node, deriver.iter_facet_links(node, facets, ancestor_keys))
        self._remove_rejected_links()
        self._add_root_links(nodes)
        self._remove_small_classes()
        self.doubts = {
            (child_id, parent_id): doubt
            for (child_id, parent_id), doubt in self.doubts.items()
            if doubt == CYCLE_DOUBT or parent_id not in self._graph.get_ancestors(child_id)
        }
        return self._graph

    def is_withheld(self, concept_id: str) -> bool:
        """Return whether `build` found the concept `concept_id` too doubtful to be a term."""
        return (concept_id, ALL_PARENTS) in self.doubts

    def replace_fact_roots(self, removed: Iterable[RootCount], added: Iterable[RootCount]) -> bool:
        """Replace `removed` by `added` in the `fact_roots` of `build`, and return whether its result still holds."""
        changes = Counter(dict(added))
        changes.subtract(dict(removed))
        is_unchanged = all(
            (role[0] not in self._nodes and not self.is_withheld(role[0]))
            or min(self._role_counts[role], self._role_counts[role] + change) >= MAX_FACT_COUNT
            for role, change in changes.items()
            if change
        )
        self._role_counts.update(changes)
        return is_unchanged

    def _create_nodes(self, links: Sequence[StatedLink], term_ids: Set[str]) -> None:
        backbone, linked_ids = load_backbone(), {id for link in links for id in (link.child_id, link.parent_id)}
        linked_ids.update(concept.id for _, *concepts, _ in self._review.links for concept in concepts)
        linked_ids.update(parent.id for concept in self._index.concepts for parent in concept.parents or ())
        for concept in self._index.concepts:
            class_key = next((key for key in concept.get_name_keys() if self._is_class(key, concept)), "")
            if not concept.rejected and (class_key or concept.id in term_ids or concept.id in linked_ids):
                synonyms = (label.text for label, kind in concept.labels.values() if kind == "synonym")
                node = self._nodes[concept.id] = HierarchyNode(
                    concept,
                    build_name_profile(concept.label.text),
                    tuple(map(build_name_profile, synonyms)),
                    concept.id in term_ids,
                    class_key,
                )
                for key in concept.get_name_keys() if class_key else ():
                    if key in backbone.labels and self._is_class(key, concept):
                        self._classes[key] = node

    def _remove_doubtful_terms(self, links: list[StatedLink], evidence: HierarchyEvidence) -> list[StatedLink]:
        """Remove the nodes of doubtful terms, and return the other `links`."""
        kept_ids = _find_reviewed_ids(self._index, self._review) | evidence.released_ids
        ids = find_doubtful_terms(self._nodes, links, evidence.usage, kept_ids)
        self.doubts |= {(link.child_id, link.parent_id): TERM_DOUBT for link in links if link.child_id in ids}
        for id in ids:
            del self._nodes[id]
            self.doubts[id, ALL_PARENTS] = TERM_DOUBT
        return [link for link in links if link.child_id not in ids and link.parent_id not in ids]

    def _is_class(self, key: str, concept: LinkedConcept) -> bool:
        return load_backbone().has_sense(key, concept) and (
            key == concept.key or self._index.by_name.get(key) is concept
        )

    def _add_decided_and_stated_links(self, links: Sequence[StatedLink]) -> None:
        """Add the links of moves, then of sentences, then the accepted learned ones. A cycle is broken at the last."""
        nodes, links_by_child = self._nodes, defaultdict[str, list[StatedLink]](list)
        for node in nodes.values():
            for decided_parent in node.concept.parents or ():
                if not decided_parent.rejected:
                    self._add_asserted_link(node.concept.id, decided_parent.id)
        for link in links:
            links_by_child[link.child_id].append(link)
        for link in sorted(links, key=lambda link: (-link.strength, link.child_id, link.parent_id)):
            child, parent = nodes[link.child_id], nodes[link.parent_id]
            if parent.is_vague or child.is_vague or not is_usable_parent(link, parent):
                continue
            if doubt := find_link_doubt(link, child, parent, links_by_child[link.child_id]):
                if not is_main_statement(link, links_by_child[link.child_id]):
                    self.doubts[link.child_id, link.parent_id] = doubt
            else:
                self._add_asserted_link(link.child_id, link.parent_id)
        for _, child_concept, parent_concept, _ in self._review.links:
            self.doubts.pop((child_concept.id, parent_concept.id), None)
            self._add_asserted_link(child_concept.id, parent_concept.id)

    def _add_asserted_link(self, child_id: str, parent_id: str) -> None:
        if self._graph.add_link(child_id, parent_id, is_asserted=True):
            self._nodes[child_id].is_term = self._nodes[parent_id].is_term = True
            if not self._nodes[parent_id].is_upper_level:
                self._graph.inheritance_sources.add(parent_id)
        else:
            self.doubts[child_id, parent_id] = CYCLE_DOUBT

    def _add_derived_links(self, child: HierarchyNode, links: Iterable[DerivedLink]) -> None:
        child_id = child.concept.id
        for link in links:
            parent_id = link.parent.concept.id
            if not self._graph.has_link(child_id, parent_id) and self._graph.add_link(child_id, parent_id):
                self.derivations[child_id][parent_id] = link

    def _remove_rejected_links(self) -> None:
        """Remove each derived link that leads to a rejected parent. The other classes above it take its position."""
        for child_id in self._rejections.get_child_ids():
            for parent_id in list(self.derivations.get(child_id, ())):
                ancestor_ids = sorted({parent_id, *self._graph.get_ancestors(parent_id)})
                if self._rejections.rejects(child_id, ancestor_ids):
                    self._graph.remove_link(child_id, parent_id)
                    del self.derivations[child_id][parent_id]
                    self._add_allowed_class(self._nodes[child_id], DISEASE, ancestor_ids)

    def _add_allowed_class(self, node: HierarchyNode, key: str, candidate_ids: Iterable[str] | None = None) -> bool:
        """Link `node` to the class `key`, if it is among any `candidate_ids` and not rejected. Return whether it is."""
        parent = self._classes.get(key)
        if parent is None or (candidate_ids is not None and parent.concept.id not in candidate_ids):
            return False
        ancestor_ids = [parent.concept.id, *self._graph.get_ancestors(parent.concept.id)]
        if self._rejections.rejects(node.concept.id, ancestor_ids, is_root=key != DISEASE):
            return False
        self._add_derived_links(node, [DerivedLink(parent, UPPER_LEVEL_METHOD if node.class_key else "semantic class")])
        return self._graph.has_link(node.concept.id, parent.concept.id)

    def _add_root_links(self, nodes: Iterable[HierarchyNode]) -> None:
        for node in nodes:
            if not self._graph.get_direct_parents(node.concept.id) and node.class_key != node.root:
                _ = self._add_allowed_class(node, node.root) or self._add_allowed_class(node, UNCLASSIFIED)

    def _remove_small_classes(self) -> None:
        """Publish the terms, the roots and *disease* above them, and the other classes that have enough terms."""
        graph, nodes = self._graph, self._nodes
        children = defaultdict[str, list[str]](list)
        for id in nodes:
            for parent_id in graph.get_direct_parents(id):
                children[parent_id].append(id)

        def is_large_enough(node: HierarchyNode) -> bool:
            min_size = 1 if node.is_upper_level or node.concept.review else _MIN_CLASS_SIZE
            levels = iter_levels([node.concept.id], children.__getitem__)
            return any(size >= min_size for size in accumulate(sum(nodes[id].is_term for id in ids) for ids in levels))

        graph.terms = {id for id, node in nodes.items() if node.is_term or is_large_enough(node)}

        def get_skipped_parents(id: str) -> list[str]:
            return [] if id in graph.terms else graph.get_direct_parents(id)

        for id in (id for id in nodes if id in graph.terms):
            for parent_id in [parent_id for parent_id in graph.get_direct_parents(id) if parent_id not in graph.terms]:
                graph.remove_link(id, parent_id)
                link = self.derivations[id].pop(parent_id)
                published_ids = sorted(find_reachable([parent_id], get_skipped_parents) & graph.terms)
                self._add_derived_links(
                    nodes[id], [DerivedLink(nodes[other_id], link.method, link.source) for other_id in published_ids]
                )


def _find_reviewed_ids(index: ConceptIndex, review: ReviewState) -> set[str]:
    """Return the ids of the concepts of `index` that are in the seed, or that a decision of `review` relies on."""
    concepts = [concept for _, *pair, _ in review.links for concept in pair]
    names = [unquote(decision.term) for _, decision in review.get_decisions(Map)]
    for concept in index.concepts:
        is_reviewed = concept.review or concept.texts or concept.parents is not None
        if review.statuses and concept.definitions:
            is_reviewed = is_reviewed or not review.statuses.keys().isdisjoint(concept.get_summary().keys)
        for decision in concept.statement_decisions:
            is_reviewed = is_reviewed or not decision.is_inverse
            names += [decision.target.value] * (decision.accepted and decision.target.relation == "isa")
        if is_reviewed or concept.seed_id:
            concepts += [concept, *(concept.parents or ())]
    return {concept.id for concept in (*concepts, *filter(None, map(index.find, names)))}


def _merge_links(links: Iterable[StatedLink]) -> list[StatedLink]:
    merged: dict[tuple[str, str], StatedLink] = {}
    for link in links:
        other = merged.get((link.child_id, link.parent_id))
        merged[link.child_id, link.parent_id] = link.merge(other) if other else link
    return list(merged.values())
