"""Merge proposals: pairs of terms that may be one concept, and that stay apart until a reviewer decides."""

from collections.abc import Iterable, Set
from itertools import product

from termloom.terminology.decisions import KeepApart, Merge
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.identity.equivalences import Equivalence
from termloom.terminology.results import MergeProposal
from termloom.terminology.serialization.descriptions import format_concept_iri


def are_kept_apart(concept: LinkedConcept, other: LinkedConcept, distinct_pairs: Set[frozenset[str]]) -> bool:
    """Return whether one of `distinct_pairs` has a lookup key of `concept` and one of `other`."""
    pairs = product(concept.get_lookup_keys(), other.get_lookup_keys()) if distinct_pairs else ()
    return any(frozenset(pair) in distinct_pairs for pair in pairs)


def order_for_merge(concept: LinkedConcept, other: LinkedConcept) -> tuple[LinkedConcept, LinkedConcept]:
    """Return `concept` and `other` with the one that should survive a merge last: reviewed, or better defined."""
    survivor = min(concept, other, key=lambda item: (not item.review, -len(item.definitions), len(item.id), item.id))
    return (other if survivor is concept else concept), survivor


def build_merge_proposals(
    equivalences: Iterable[Equivalence],
    index: ConceptIndex,
    terms: Iterable[LinkedConcept],
    distinct_pairs: Set[frozenset[str]],
    base: str,
) -> tuple[MergeProposal, ...]:
    """Return a proposal for each two `terms` of `index` that `equivalences` pair, those with most reasons first.

    Terms that `distinct_pairs` keep apart are omitted. IRIs start with `base`.
    """
    published_terms, proposals = set(terms), dict[tuple[str, str], MergeProposal]()
    for equivalence in sorted(equivalences, key=lambda item: -len(item.reasons)):
        first, second = (index.by_name.get(label.key) for label in (equivalence.term, equivalence.other))
        if first is None or second is None or first is second or not {first, second} <= published_terms:
            continue
        concept, survivor = order_for_merge(first, second)
        if (concept.id, survivor.id) not in proposals and not are_kept_apart(concept, survivor, distinct_pairs):
            names = [
                item.label.text if index.by_name.get(item.label.key) is item else item.id
                for item in (concept, survivor)
            ]
            proposals[concept.id, survivor.id] = MergeProposal(
                concept.label.text,
                format_concept_iri(base, concept.id)[1:-1],
                survivor.label.text,
                format_concept_iri(base, survivor.id)[1:-1],
                equivalence.reasons,
                equivalence.document,
                equivalence.sentence,
                Merge(*names),
                KeepApart(*names),
            )
    return tuple(proposals.values())
