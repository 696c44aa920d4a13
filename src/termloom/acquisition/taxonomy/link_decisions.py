"""Application of link decisions to an already learned taxonomy, so that review needs no relearning."""

from collections.abc import Sequence

from msgspec.structs import replace

from termloom.acquisition.taxonomy.records import LearningResult, Taxonomy, TaxonomyEdge
from termloom.nlp.normalization import name_key
from termloom.terminology.decisions import Link


def compute_link_key(term: str, parent: str) -> tuple[str, str]:
    """Return the normalized key of the link from `term` to `parent`."""
    return name_key(term), name_key(parent)


def apply_link_decisions(learned: LearningResult, decisions: Sequence[Link]) -> Taxonomy | None:
    """Return the taxonomy of `learned` with `decisions` applied, or None if one is about an unlearned link.

    The last decision on each link applies.
    """
    endpoints = (
        {compute_link_key(*link.targets): (child, parent) for child, parent, link in learned.links} if decisions else {}
    )
    denied = {compute_link_key(decision.term, decision.parent): decision.denied for decision in decisions}
    if not denied.keys() <= endpoints.keys():
        return None
    concepts = list(learned.taxonomy.concepts)
    for pair in sorted(denied, key=denied.__getitem__):  # acceptances first, so that rejections keep them
        child, parent = endpoints[pair]
        edges = concepts[child].parents
        if denied[pair]:
            taxonomy = Taxonomy(tuple(concepts))
            new_edges = [edge for edge in edges if edge.confidence is None or not _is_path_to(edge, parent, taxonomy)]
        else:
            new_edges = [TaxonomyEdge(parent, "stated", None) if edge.parent == parent else edge for edge in edges]
        concepts[child] = replace(concepts[child], parents=tuple(new_edges))
    return Taxonomy(tuple(concepts))


def _is_path_to(edge: TaxonomyEdge, concept_number: int, taxonomy: Taxonomy) -> bool:
    ancestors = taxonomy.ancestors(taxonomy.concepts[edge.parent])
    return edge.parent == concept_number or any(ancestor.number == concept_number for ancestor, _ in ancestors)
