"""Ranking of the concepts of a document, with an explanation of each score."""

from collections import defaultdict
from heapq import nlargest

from termloom.corpus.document import Document
from termloom.retrieval.indexing.concept_graph import ConceptGraph, build_concept_graph
from termloom.retrieval.indexing.mentions import MentionFinder, to_mention, tokenize_document
from termloom.retrieval.indexing.neighbourhood import ConceptNeighbourhood
from termloom.retrieval.indexing.records import Explanation, Indexed, Mention, RankedConcept, Support
from termloom.retrieval.indexing.spreading_activation import PULSE_COUNT, Activation, spread_activation
from termloom.retrieval.indexing.weights import MentionWeight, compute_mention_weights

_MAX_REASONS = 3
_MIN_POINTS = 0.05


def index_document(
    finder: MentionFinder, document: Document, *, spreading: bool = True, explain: bool = False
) -> Indexed:
    """Return the concepts that `finder` finds in the text of `document`, ranked by relevance.

    The title, id and URL are not used. `spreading` enables spreading activation, and `explain` adds an
    explanation to each concept.
    """
    tokens, neighbourhood = tokenize_document(document), finder.neighbourhood
    spans = finder.find_spans(tokens, document)
    mention_weights = compute_mention_weights(neighbourhood, tokens, spans)
    weights = {
        concept_id: mention_weight.total * neighbourhood.get_weight(concept_id)
        for concept_id, mention_weight in mention_weights.items()
    }
    graph = (
        build_concept_graph(neighbourhood, tokens, spans, weights)
        if spreading
        else ConceptGraph(weights, {concept_id: {} for concept_id in weights}, {})
    )
    activation = spread_activation(graph, neighbourhood.get_weight, pulses=PULSE_COUNT * spreading)
    mentions = defaultdict(list)
    for span in spans:
        mentions[span.concept].append(to_mention(span, tokens))
    scale = 100 / max(activation.levels.values(), default=1.0)
    ranked = []
    for concept_id, level in sorted(activation.levels.items(), key=lambda item: -item[1]):
        concept, concept_mentions = finder.source[concept_id], mentions[concept_id]
        ranked.append(
            RankedConcept(
                id=concept_id,
                label=concept.label,
                score=round(level * scale, 2),
                iri=concept.iri,
                same=concept.same,
                negated=all(mention.negated for mention in concept_mentions),
                implied=all(mention.how == "implied" for mention in concept_mentions),
                hedged={mention.hedged for mention in concept_mentions if not mention.negated} == {True},
                mentions=tuple(concept_mentions),
                explanation=_explain_score(
                    concept_id, concept_mentions, mention_weights[concept_id], neighbourhood, graph, activation, scale
                )
                if explain
                else None,
            )
        )
    return Indexed(document.id, tokens.count_words(), tuple(ranked))


def _explain_score(
    concept_id: str,
    mentions: list[Mention],
    mention_weight: MentionWeight,
    neighbourhood: ConceptNeighbourhood,
    graph: ConceptGraph,
    activation: Activation,
    scale: float,
) -> Explanation:
    mention_points, weight = graph.weights[concept_id] * scale, neighbourhood.get_weight(concept_id)
    received = activation.levels[concept_id] * scale - mention_points
    contributions = [
        (activation.sent[other_id] * strength * weight * scale, other_id)
        for other_id, strength in graph.arcs[concept_id].items()
    ]
    support = tuple(
        Support(
            other_id,
            neighbourhood.source[other_id].label,
            _describe_link(concept_id, other_id, neighbourhood, graph),
            round(points, 2),
        )
        for points, other_id in nlargest(_MAX_REASONS, contributions)
        if points >= _MIN_POINTS
    )
    negated_count = sum(mention.negated for mention in mentions)
    mention_summary = f"{len(mentions)} mention{'s' * (len(mentions) > 1)}" + (
        f" ({negated_count} negated)" if negated_count else ""
    )
    mention_summary += f" and the words for “{mention_weight.site}”" * bool(mention_weight.site)
    position_points = mention_points * mention_weight.position_bonus / mention_weight.total
    reasons = [f"{mention_points - position_points:.1f} from {mention_summary}, at specificity {weight:.2f}"]
    if position_points >= _MIN_POINTS:
        parent_note = (
            f", as the main kind of {neighbourhood.source[mention_weight.parent].label} here"
            if mention_weight.parent
            else ""
        )
        reasons.append(f"{position_points:.1f} from coming early{parent_note}")
    reasons += [f"{item.points:.1f} from {item.label}: {item.link}" for item in support]
    if (remaining_points := received - sum(item.points for item in support)) >= _MIN_POINTS:
        reasons.append(f"{remaining_points:.1f} from other concepts")
    notes = {mention.text.casefold(): _format_mention_note(mention) for mention in mentions if mention.note}
    reasons += list(notes.values())[:_MAX_REASONS]
    return Explanation(round(mention_points, 2), round(received, 2), round(weight, 2), support, tuple(reasons))


def _format_mention_note(mention: Mention) -> str:
    quoted = f"“{' '.join(mention.text.split())}”"
    if mention.how != "implied":
        return f"{quoted} {mention.note}"
    return f"{quoted} {'may imply' if mention.hedged else 'implies'} it, as it is {mention.note}"


def _describe_link(concept_id: str, other_id: str, neighbourhood: ConceptNeighbourhood, graph: ConceptGraph) -> str:
    junction_id = graph.junctions.get((concept_id, other_id))
    if junction_id is None:
        return "they stand near each other"
    paths = (
        (start_id, neighbourhood.get_paths(start_id)[junction_id])
        for start_id in (concept_id, other_id)
        if start_id != junction_id
    )
    return ", and ".join(
        f"{neighbourhood.source[start_id].label} → {path.relation} → {neighbourhood.source[junction_id].label}"
        for start_id, path in paths
    )
