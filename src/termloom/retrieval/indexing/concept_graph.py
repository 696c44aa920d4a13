"""A document's concept graph: nodes weighted by their mentions, and arcs from the ontology and
co-occurrence.
"""

from collections import defaultdict
from typing import NamedTuple

from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.neighbourhood import PATH_DECAY, ConceptNeighbourhood
from termloom.retrieval.indexing.tokens import TokenSequence

_COOCCURRENCE_WINDOW, _MAX_FOLLOWING_MENTIONS = 20, 4
_COOCCURRENCE_STRENGTH = 0.25
_MAX_SIBLINGS = 6
_MIN_ARC_STRENGTH = 0.02


class ConceptGraph(NamedTuple):
    """Weighted concepts of a document. `arcs[a][b]` is the strength, from 0 to 1, with which `a` activates `b`.

    `junctions[a, b]` is the concept at which the ontology paths from `a` and `b` join.
    """

    weights: dict[str, float]
    arcs: dict[str, dict[str, float]]
    junctions: dict[tuple[str, str], str]


def build_concept_graph(
    neighbourhood: ConceptNeighbourhood, tokens: TokenSequence, spans: list[MentionSpan], weights: dict[str, float]
) -> ConceptGraph:
    """Return the graph of the concepts in `weights`, with arcs from `neighbourhood` and from co-occurring
    `spans`.
    """
    graph = ConceptGraph(weights, {concept_id: {} for concept_id in weights}, {})
    _add_ontology_arcs(graph, neighbourhood)
    for (first_id, other_id), proximity in _compute_cooccurrences(tokens, spans).items():
        strength = _COOCCURRENCE_STRENGTH * min(proximity, 1.0)
        total = 1 - (1 - strength) * (1 - graph.arcs[first_id].get(other_id, 0.0))
        graph.arcs[first_id][other_id] = graph.arcs[other_id][first_id] = total
    return graph


def _add_ontology_arcs(graph: ConceptGraph, neighbourhood: ConceptNeighbourhood) -> None:
    """Add an arc between two concepts of `graph` if one has a path to the other, or both have one to a third.

    Only the `_MAX_SIBLINGS` concepts with the highest weights are linked to through each third concept.
    """
    arcs = graph.arcs
    concepts_by_junction: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)

    def add_arc(first_id: str, other_id: str, strength: float, junction_id: str) -> None:
        if strength > arcs[first_id].get(other_id, _MIN_ARC_STRENGTH):
            arcs[first_id][other_id] = arcs[other_id][first_id] = strength
            graph.junctions[first_id, other_id] = graph.junctions[other_id, first_id] = junction_id

    for concept_id in sorted(graph.weights, key=graph.weights.__getitem__, reverse=True):
        for other_id, path in neighbourhood.get_paths(concept_id).items():
            if other_id in arcs:
                add_arc(concept_id, other_id, path.strength, other_id)
            siblings = concepts_by_junction[other_id]
            for sibling, strength in siblings:
                add_arc(concept_id, sibling, path.strength * strength * PATH_DECAY, other_id)
            if len(siblings) < _MAX_SIBLINGS:
                siblings.append((concept_id, path.strength))


def _compute_cooccurrences(tokens: TokenSequence, spans: list[MentionSpan]) -> dict[tuple[str, str], float]:
    """Return the within-sentence proximity of each pair of concepts, summed over their non-negated `spans`."""
    proximities: defaultdict[tuple[str, str], float] = defaultdict(float)
    affirmed = [span for span in spans if not span.negated]
    for next_index, span in enumerate(affirmed, 1):
        end = tokens.tags.find(".", span.stop, span.stop + _COOCCURRENCE_WINDOW)
        for other_span in affirmed[next_index : next_index + _MAX_FOLLOWING_MENTIONS]:
            if other_span.first >= (end if end >= 0 else span.stop + _COOCCURRENCE_WINDOW):
                break
            if other_span.concept != span.concept:
                pair = (
                    (span.concept, other_span.concept)
                    if span.concept < other_span.concept
                    else (other_span.concept, span.concept)
                )
                proximities[pair] += 1 - max(other_span.first - span.stop, 0) / _COOCCURRENCE_WINDOW
    return proximities
