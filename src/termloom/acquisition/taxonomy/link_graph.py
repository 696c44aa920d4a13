"""The mutable hierarchy during learning. It ignores a link that would create a cycle."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from math import prod
from typing import NamedTuple

from termloom.acquisition.taxonomy.concepts import CorpusConcept
from termloom.acquisition.taxonomy.records import Method
from termloom.core.hierarchy import compute_distances, would_create_cycle
from termloom.storage.term_entries import Source

LinkEvidence = Source | tuple[int, str] | None
"""A sentence of the graph, or a corpus sentence index with its document. None means the term's occurrence."""

_MAX_CONFIDENCE = 0.99


class LinkProposal(NamedTuple):
    """A link from `child` to `parent` that `method` proposes, with its `confidence`, `reason` and `evidence`."""

    child: CorpusConcept
    parent: CorpusConcept
    method: Method
    confidence: float
    reason: str
    evidence: LinkEvidence = None


class LinkGraph:
    """An acyclic graph of concepts. `links[child][parent]` lists the proposals, the most confident first.

    The list is empty for a stated link.
    """

    def __init__(self) -> None:
        self.links: dict[CorpusConcept, dict[CorpusConcept, list[LinkProposal]]] = defaultdict(dict)

    def add_stated_link(self, child: CorpusConcept, parent: CorpusConcept) -> None:
        """Add a stated link from `child` to `parent`, unless it would create a cycle."""
        if self._can_link(child, parent):
            self.links[child][parent] = []

    def add_proposals(self, proposals: Iterable[LinkProposal]) -> None:
        """Add `proposals` in descending order of confidence, so that a cycle loses its weakest link."""
        for proposal in sorted(proposals, key=lambda proposal: -proposal.confidence):
            existing = self.links[proposal.child].get(proposal.parent)
            if existing:
                existing.append(proposal)
                existing.sort(key=lambda proposal: -proposal.confidence)
            elif existing is None and self._can_link(proposal.child, proposal.parent):
                self.links[proposal.child][proposal.parent] = [proposal]

    def reject_link(self, child: CorpusConcept, parent: CorpusConcept) -> None:
        """Remove the learned links from `child` to `parent` and to the descendants of `parent`."""
        self.links[child] = {
            linked_parent: proposals
            for linked_parent, proposals in self.links[child].items()
            if not proposals or (linked_parent is not parent and parent not in self.get_ancestors(linked_parent))
        }

    def _can_link(self, child: CorpusConcept, parent: CorpusConcept) -> bool:
        return not would_create_cycle(child, parent, lambda concept: self.links.get(concept, ()))

    def get_ancestors(self, concept: CorpusConcept, methods: Container[Method] = ()) -> dict[CorpusConcept, int]:
        """Return the ancestors of `concept` with their distances, nearest first.

        If `methods` is given, only links of those methods are followed beyond the direct parents.
        """

        def get_parents(child: CorpusConcept) -> Iterable[CorpusConcept]:
            links = self.links.get(child, {})
            if not methods or child is concept:
                return links
            return (parent for parent in links if any(proposal.method in methods for proposal in links[parent]))

        return compute_distances(concept, get_parents)

    def count_descendants(self) -> Counter[CorpusConcept]:
        """Return the number of descendants of each concept."""
        return Counter(ancestor for concept in self.links for ancestor in self.get_ancestors(concept))


def combine_confidences(proposals: list[LinkProposal]) -> float:
    """Return the combined confidence of `proposals` for one link, at most `_MAX_CONFIDENCE`.

    The best method counts in full, and each other method counts with half its confidence (noisy OR).
    """
    *others, best = sorted({item.method: item.confidence for item in reversed(proposals)}.values())
    return round(min(1 - (1 - best) * prod(1 - item / 2 for item in others), _MAX_CONFIDENCE), 2)
