"""Result types of taxonomy learning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from heapq import heapify, heappop, heappush
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from termloom.nlp.normalization import name_key
from termloom.storage.term_entries import Source

Method = Literal["definition", "subsumption", "head", "list", "cluster", "background"]
METHODS: tuple[Method, ...] = get_args(Method)

_CONJUNCTION_PATTERN = re.compile(r",? (?:and/or|and|or) |, ", re.IGNORECASE)


class LearnedLink(Struct, frozen=True, gc=False):
    """`term` seems to be a kind of `parent`. `reason` says why in a phrase, and `evidence` has the sentences.

    `targets` are what a decision calls the two, since the graph may know either by a synonym.
    """

    term: str
    parent: str
    method: Method
    confidence: float
    reason: str
    evidence: tuple[Source, ...]
    targets: tuple[str, str]


class LinkPage(Struct, frozen=True):
    """`total` counts the links on all pages. They are `outdated` if documents have changed since they were learned."""

    links: tuple[LearnedLink, ...]
    total: int
    outdated: bool


class ConceptAtom(Struct, frozen=True):
    """A use of a concept: the `phrase` as it is written, with any coordination spread, and its sentence."""

    phrase: str
    source: Source


class TaxonomyEdge(Struct, frozen=True, order=True, gc=False, array_like=True):
    """A link to the concept with the number `parent`. A `stated` one is in the graph, and has no confidence."""

    parent: int
    method: Method | Literal["stated"]
    confidence: float | None

    @property
    def strength(self) -> float:
        """The `confidence`, or 1 for a stated link."""
        return 1 if self.confidence is None else self.confidence


class LearnedConcept(Struct, frozen=True, gc=False, array_like=True):
    """`labels` start with the preferred one. `terms` are the ends of the IRIs of the graph's terms that it joins.

    `parents` include those that others imply. `uses` counts its atoms.
    A `derived` concept was made to hold others, and no text names it.
    """

    number: int
    labels: tuple[str, ...]
    terms: tuple[str, ...]
    parents: tuple[TaxonomyEdge, ...]
    uses: int
    derived: bool

    @property
    def label(self) -> str:
        """The preferred label."""
        return self.labels[0]


class AncestryRow(Struct, frozen=True, gc=False):
    """`ancestor` is above `term`. `method` and `confidence` are those of the weakest link on the best path."""

    term: str
    ancestor: str
    method: Method | Literal["stated"]
    confidence: float | None


class Taxonomy(Struct, frozen=True, dict=True):
    """Stated and learned links together, without a cycle. Concepts are in the order of their labels and numbers."""

    concepts: tuple[LearnedConcept, ...]

    def at_least(self, confidence: float) -> Taxonomy:
        """Return a copy without the learned links whose confidence is below `confidence`."""
        return Taxonomy(
            tuple(
                replace(candidate, parents=tuple(edge for edge in candidate.parents if edge.strength >= confidence))
                for candidate in self.concepts
            )
        )

    def find(self, term: str) -> list[LearnedConcept]:
        """Return the concepts that have `term` as a label or synonym, those with it as preferred label first.

        A coordination such as *hepatic or renal disease* gives a concept for each conjunct.
        """
        query = " ".join(term.split())
        if concepts := self._find_by_label(query):
            return concepts
        *conjuncts, last = _CONJUNCTION_PATTERN.split(query)
        head = last.rpartition(" ")[2]
        parts = [self._find_by_label(f"{conjunct} {head}") or self._find_by_label(conjunct) for conjunct in conjuncts]
        parts += [self._find_by_label(last)] if parts else []
        return list(dict.fromkeys(candidate for part in parts for candidate in part)) if all(parts) else []

    def _find_by_label(self, query: str) -> list[LearnedConcept]:
        from termloom.terminology.hierarchy.name_parsing import parse_name

        for key in (name_key, lambda label: parse_name(label.lower()).key):
            query_key = key(query)
            if concepts := [candidate for candidate in self.concepts if query_key in map(key, candidate.labels)]:
                return sorted(concepts, key=lambda candidate: key(candidate.label) != query_key)
        return []

    def parents(self, concept: LearnedConcept) -> list[tuple[LearnedConcept, TaxonomyEdge]]:
        """Return the parents of `concept` with their edges, without those that other links imply."""
        links = [(self.concepts[edge.parent], edge) for edge in concept.parents]
        implied = (
            {ancestor.number for parent, _ in links for ancestor, _ in self.ancestors(parent)} if links[1:] else ()
        )
        return [(parent, edge) for parent, edge in links if parent.number not in implied]

    def children(self, concept: LearnedConcept) -> list[tuple[LearnedConcept, TaxonomyEdge]]:
        """Return the children of `concept` with their edges: the inverse of `parents`."""
        return self._children.get(concept.number, [])

    def roots(self) -> list[LearnedConcept]:
        """Return the concepts with children and no parent, those with the most descendants first."""
        roots = (candidate for candidate in self.concepts if not candidate.parents and self.size(candidate))
        return sorted(roots, key=lambda candidate: -self.size(candidate))

    def size(self, concept: LearnedConcept) -> int:
        """Return the number of descendants of `concept`."""
        return self._sizes[concept.number]

    def ancestors(self, concept: LearnedConcept) -> list[tuple[LearnedConcept, TaxonomyEdge]]:
        """Return each ancestor of `concept` with the weakest edge on the most confident path, the best first."""
        if concept.number not in self._ancestors:
            weakest_edges: dict[int, TaxonomyEdge] = {}
            heap = [(-edge.strength, edge.parent, edge) for edge in concept.parents]
            heapify(heap)
            while heap:
                _, number, weakest = heappop(heap)
                if number not in weakest_edges:
                    weakest_edges[number] = weakest
                    for edge in self.concepts[number].parents:
                        weaker = edge if edge.strength < weakest.strength else weakest
                        heappush(heap, (-weaker.strength, edge.parent, weaker))
            self._ancestors[concept.number] = [(self.concepts[number], edge) for number, edge in weakest_edges.items()]
        return self._ancestors[concept.number]

    def ancestry(self, concept: LearnedConcept) -> Iterator[AncestryRow]:
        """Yield a row for each pair of a label and an ancestor of `concept`."""
        for label in concept.labels:
            for ancestor, edge in self.ancestors(concept):
                yield AncestryRow(label, ancestor.label, edge.method, edge.confidence)

    @cached_property
    def _ancestors(self) -> dict[int, list[tuple[LearnedConcept, TaxonomyEdge]]]:
        return {}

    @cached_property
    def _sizes(self) -> Counter[int]:
        return Counter(ancestor.number for concept in self.concepts for ancestor, _ in self.ancestors(concept))

    @cached_property
    def _children(self) -> dict[int, list[tuple[LearnedConcept, TaxonomyEdge]]]:
        children = defaultdict(list)
        for concept in self.concepts:
            for parent, edge in self.parents(concept):
                children[parent.number].append((concept, edge))
        return children


class LearningResult(Struct, frozen=True):
    """`links` has every learned link, even one that others imply, after the numbers of its child and its parent.

    `atoms` has, for each concept, each phrase's sentences.
    """

    taxonomy: Taxonomy
    links: list[tuple[int, int, LearnedLink]]
    atoms: list[dict[str, list[int]]]
