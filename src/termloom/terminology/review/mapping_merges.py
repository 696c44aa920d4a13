"""Merging of the terms that have an accepted exact mapping to one code."""

from collections.abc import Callable, Sequence, Set
from urllib.parse import unquote

from termloom.terminology.decisions import Decision, Map
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.identity.equivalences import Equivalence
from termloom.terminology.identity.merge_proposals import are_kept_apart, order_for_merge
from termloom.terminology.identity.name_comparison import compare_names


class MappingMerger:
    """Merger of the concepts of `index` by the exact mappings in `decisions` that no later one replaces.

    `distinct_pairs` has the lookup keys of the names that stay apart. `merge_concepts` merges its first argument
    into its second. `doubtful` receives the pairs whose names suggest that one of the mappings is too broad.
    """

    def __init__(
        self,
        decisions: Sequence[Decision],
        index: ConceptIndex,
        distinct_pairs: Set[frozenset[str]],
        merge_concepts: Callable[[LinkedConcept, LinkedConcept], object],
    ) -> None:
        self._index, self._distinct_pairs, self._merge_concepts = index, distinct_pairs, merge_concepts
        latest = {
            (item.term, item.object): (position, item)
            for position, item in enumerate(decisions)
            if isinstance(item, Map) and (item.relation == "exact" or not item.denied)
        }
        self._mappings = {
            position: item for position, item in latest.values() if item.relation == "exact" and not item.denied
        }
        self._first_terms: dict[str, str] = {}
        self.doubtful: list[Equivalence] = []

    def apply_mapping(self, position: int) -> None:
        """If the decision at `position` maps a second term to a code, merge that term with the first."""
        mapping = self._mappings.get(position)
        if mapping is None or (concept := self._find_concept(mapping.term)) is None:
            return
        other = self._find_concept(self._first_terms.setdefault(mapping.object, mapping.term))
        if other is None or other is concept or are_kept_apart(concept, other, self._distinct_pairs):
            return
        if concept.seed_id and other.seed_id:  # The seed has them as two concepts.
            return
        if compare_names(concept.label.text, other.label.text) in ("restriction", "conflict"):
            reason = f"both are exact matches of {mapping.id or mapping.object}"
            self.doubtful.append(Equivalence(concept.label, other.label, (reason,), is_certain=False))
        else:
            self._merge_concepts(*order_for_merge(concept, other))

    def _find_concept(self, name: str) -> LinkedConcept | None:
        concept = None if "_" in name else self._index.find(unquote(name))
        return concept if concept and not concept.rejected else None
