"""Mapping decisions as SKOS triples.

A term has at most one relation to a concept, the latest accepted, which keeps SKOS condition S46 even after
a merge. A code that was reached through a concept's xrefs is dropped when that concept is rejected.
"""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from termloom.core.rdf_terms import format_iri
from termloom.terminology.decisions import Map
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.results import TermMapping
from termloom.terminology.review.state import ReviewState
from termloom.terminology.serialization.descriptions import format_concept_iri

CHAIN_SEPARATOR = " through "
"""In the justification of a chained code, this comes before the id of the concept that refers to it."""


def get_chain_source(decision: Map) -> str:
    """Return the id of the concept through whose xrefs `decision` was reached, or ""."""
    return decision.justification.partition(CHAIN_SEPARATOR)[2]


def find_rejected_pairs(decisions: Iterable[Map]) -> set[tuple[str, str]]:
    """Return the (term id, concept id) pairs that `decisions` deny and do not accept with another relation."""
    verdicts = {
        (decision.term, name, decision.denied)
        for decision in decisions
        for name in (decision.id, decision.object)
        if name
    }
    return {(id, name) for id, name, denied in verdicts if denied and (id, name, False) not in verdicts}


def resolve_mappings(
    review: ReviewState, index: ConceptIndex, terms: list[LinkedConcept], base: str
) -> tuple[TermMapping, ...]:
    """Return the mappings of `terms` in `review` that no later decision overrides, with IRIs under `base`.

    A term whose IRI has changed or been merged is found by its name in `index`.
    """
    by_id = {concept.id: concept for concept in terms}
    pairs: dict[tuple[str, str], dict[str, Map]] = {}
    for position, decision in review.get_decisions(Map):
        is_sense = "_" in decision.term
        concept = by_id.get(decision.term) or (None if is_sense else index.find(unquote(decision.term)))
        if concept and by_id.get(concept.id) is concept and not decision.object.startswith(f"{base}concept/"):
            review.applied.add(position)
            previous = pairs.get((concept.id, decision.object), {})
            retained = {
                relation: other_decision
                for relation, other_decision in previous.items()
                if decision.denied or other_decision.denied
            }
            pairs[concept.id, decision.object] = retained | {decision.relation: decision}
    rejected_pairs = find_rejected_pairs(
        replace(other_decision, term=id)
        for (id, _), decisions in pairs.items()
        for other_decision in decisions.values()
    )
    return tuple(
        TermMapping(format_concept_iri(base, id)[1:-1], by_id[id].label.text, decision)
        for (id, _), decisions in sorted(pairs.items())
        for decision in decisions.values()
        if (id, get_chain_source(decision)) not in rejected_pairs
    )


def iter_mapping_lines(mappings: tuple[TermMapping, ...]) -> Iterator[str]:
    """Yield a SKOS triple for each accepted mapping in `mappings`."""
    for mapping in mappings:
        if not mapping.decision.denied:
            yield (
                f"<{mapping.iri}> {format_iri(f'skos:{mapping.decision.relation}Match')} <{mapping.decision.object}> ."
            )
