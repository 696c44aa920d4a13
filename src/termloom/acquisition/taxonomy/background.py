"""Parent links from a background ontology, and common ancestors from it as parents of clusters."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.link_graph import LinkProposal
from termloom.nlp.abbreviations import is_acronym
from termloom.nlp.normalization import normalize_words
from termloom.targets.index import TargetIndex
from termloom.targets.records import TargetConcept
from termloom.terminology.hierarchy.name_parsing import parse_name

_CONFIDENCE = 0.93
_MAX_PARENT_DISTANCE = 2
"""The maximum number of links between a cluster's members and their derived parent."""


class BackgroundOntology:
    """The concepts of `inventory` matched to `ontology` by an unambiguous label or exact synonym.

    A parent must have the ontology's preferred label, since a class may list a member as an exact synonym.
    """

    def __init__(self, ontology: TargetIndex, inventory: ConceptInventory) -> None:
        self._ontology, self._inventory = ontology, inventory
        self._get_cached_ancestors = cache(ontology.get_ancestors)
        matches = {concept: target for concept in inventory.concepts if (target := self._match_concept(concept))}
        self._ids = {concept: target.id for concept, target in matches.items()}
        self._concepts = {
            target.id: concept
            for concept, target in reversed(matches.items())
            if inventory.get(parse_name(target.label).key) is concept
        }

    def get_ancestors(self, concept: CorpusConcept) -> dict[str, int]:
        """Return the ontology ids of the ancestors of `concept`, each with its distance."""
        return self._get_cached_ancestors(self._ids[concept]) if concept in self._ids else {}

    def propose_links(self) -> Iterator[LinkProposal]:
        """Yield a link for each pair of corpus concepts that are descendant and ancestor in the ontology."""
        for concept in self._ids:
            yield from (self._make_proposal(concept, id) for id in self.get_ancestors(concept) if id in self._concepts)

    def propose_common_parent(self, members: list[CorpusConcept]) -> Iterator[LinkProposal]:
        """Yield links to the nearest ancestor that most of `members` share, deriving it if the corpus lacks it."""
        member_counts, distances = Counter[str](), Counter[str]()
        for member in members:
            near_ancestors = {
                id: steps for id, steps in self.get_ancestors(member).items() if steps <= _MAX_PARENT_DISTANCE
            }
            member_counts.update(near_ancestors.keys())
            distances.update(near_ancestors)
        best = min(member_counts, key=lambda id: (-member_counts[id], distances[id], id), default="")
        if member_counts[best] < 2 or not (target := self._ontology.get(best)):
            return
        descendants = [member for member in members if best in self.get_ancestors(member)]
        parent = self._concepts[best] = self._concepts.get(best) or self._inventory.derive(
            target.label, descendants[0].semantic_class
        )
        yield from (self._make_proposal(member, best) for member in descendants)
        yield from (self._make_proposal(parent, id) for id in self._get_cached_ancestors(best) if id in self._concepts)

    def _make_proposal(self, child: CorpusConcept, id: str) -> LinkProposal:
        return LinkProposal(
            child, self._concepts[id], "background", _CONFIDENCE, f"the background ontology puts it under {id}"
        )

    def _match_concept(self, concept: CorpusConcept) -> TargetConcept | None:
        """Return the unique ontology concept for `concept`. Acronyms and word senses are too ambiguous to match."""
        if self._inventory.get(concept.name.key) is not concept:
            return None
        synonyms = [label for term in concept.terms for label in term.synonyms]
        for label in dict.fromkeys((concept.label, *synonyms)):
            words = normalize_words(label)
            candidates = [] if is_acronym(label) else self._ontology.find_by_name(label)
            preferred = [candidate for candidate in candidates if normalize_words(candidate.label) == words]
            exact = preferred or [
                candidate
                for candidate in candidates
                if any(
                    synonym.scope == "exact" and normalize_words(synonym.text) == words
                    for synonym in candidate.synonyms
                )
            ]
            if len(exact) == 1:
                return exact[0]
        return None
