"""Initial activation of each concept, from the frequency and the position of its mentions."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from termloom.retrieval.indexing.compositions import DISEASE_HEAD
from termloom.retrieval.indexing.matching import MentionSpan
from termloom.retrieval.indexing.neighbourhood import ConceptNeighbourhood
from termloom.retrieval.indexing.tokens import TokenSequence
from termloom.retrieval.indexing.word_features import get_body_site
from termloom.targets.relations import ISA

_FIRST_MENTION_BONUS, _BONUS_DECAY_TOKENS = 6.0, 50
"""A document's first mention gets a bonus, as the topic is usually named first. It decays over this many
tokens.
"""
_COUNT_EXPONENT = 0.75
"""Exponent applied to a mention count, so that repetitions have diminishing weight."""
_NEGATED_WEIGHT, _INDIRECT_WEIGHT = 0.25, 0.5
_MIN_SITE_OCCURRENCES = 3


@dataclass(slots=True)
class MentionWeight:
    """A concept's weighted `count` of mentions and of words for its `site`, and its `position_bonus`.

    Part of the bonus may have been transferred from the concept `parent`.
    """

    count: float = 0.0
    position_bonus: float = 0.0
    site: str = ""
    parent: str = ""

    @property
    def total(self) -> float:
        """The damped `count` plus the `position_bonus`."""
        return float(min(self.count, self.count**_COUNT_EXPONENT) + self.position_bonus)


def compute_mention_weights(
    neighbourhood: ConceptNeighbourhood, tokens: TokenSequence, spans: list[MentionSpan]
) -> dict[str, MentionWeight]:
    """Return the weight of each concept in `spans`. Its position bonus decays with each preceding concept and
    token.
    """
    occurrences = [(span.first, span.concept, _get_span_weight(span)) for span in spans]
    sites = _find_site_occurrences(neighbourhood, tokens, spans)
    occurrences += [(token_index, concept_id, _INDIRECT_WEIGHT) for token_index, concept_id in sites]
    weights: dict[str, MentionWeight] = {}
    preceding_weight = 0.0
    for token_index, concept_id, occurrence_weight in sorted(
        occurrences, key=lambda occurrence: (occurrence[0], -occurrence[2])
    ):
        if concept_id not in weights:
            weights[concept_id] = MentionWeight(
                position_bonus=occurrence_weight
                * _FIRST_MENTION_BONUS
                / (1 + preceding_weight + token_index / _BONUS_DECAY_TOKENS) ** 2
            )
            preceding_weight += occurrence_weight * neighbourhood.get_weight(concept_id)
        weights[concept_id].count += occurrence_weight
    for token_index, concept_id in sites:
        weights[concept_id].site = get_body_site(tokens.keys[token_index])
    _move_bonus_to_subtypes(neighbourhood, weights)
    return weights


def _get_span_weight(span: MentionSpan) -> float:
    return _NEGATED_WEIGHT if span.negated else _INDIRECT_WEIGHT if span.how == "implied" else 1.0


def _find_site_occurrences(
    neighbourhood: ConceptNeighbourhood, tokens: TokenSequence, spans: list[MentionSpan]
) -> list[tuple[int, str]]:
    """Return (token index, concept id) for frequent body part words whose disease the text affirms.

    For example, each *bladder* counts towards *bladder disease*.
    """
    affirmed = {span.concept for span in spans if not span.negated}
    covered_indexes = {index for span in spans for index in range(span.first, span.stop)}
    compositions = {
        key: neighbourhood.source.find_composition(DISEASE_HEAD, site)
        for key in set(tokens.keys)
        if (site := get_body_site(key))
    }
    ids = {
        key: composition[0] for key, composition in compositions.items() if composition and composition[0] in affirmed
    }
    occurrences = [
        (index, ids[key]) for index, key in enumerate(tokens.keys) if key in ids and index not in covered_indexes
    ]
    counts = Counter(concept_id for _, concept_id in occurrences)
    return [(index, concept_id) for index, concept_id in occurrences if counts[concept_id] >= _MIN_SITE_OCCURRENCES]


def _move_bonus_to_subtypes(neighbourhood: ConceptNeighbourhood, weights: dict[str, MentionWeight]) -> None:
    """Move half of a parent's position bonus to its dominant subtype.

    A text that opens with *leukemia* and then mostly mentions one type of it is about that type.
    """
    subtypes_by_parent = defaultdict(list)
    for concept_id in weights:
        for other_id, path in neighbourhood.get_paths(concept_id).items():
            if other_id in weights and path.relation == ISA:
                subtypes_by_parent[other_id].append(weights[concept_id])
    for concept_id, subtypes in subtypes_by_parent.items():
        parent, main_subtype = weights[concept_id], max(subtypes, key=lambda subtype: subtype.count)
        if main_subtype.count >= max(2, parent.count / 2, sum(subtype.count for subtype in subtypes) * 2 / 3):
            parent.position_bonus /= 2
            if parent.position_bonus > main_subtype.position_bonus:
                main_subtype.parent = concept_id
            main_subtype.position_bonus += parent.position_bonus
