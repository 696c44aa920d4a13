"""Semantic distance between the concepts of a source, used for disambiguation and ranking."""

from functools import lru_cache
from typing import NamedTuple

from termloom.nlp.normalization import CACHE_SIZE
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.matching import find_name_spans
from termloom.retrieval.indexing.negation import find_negated_tokens
from termloom.retrieval.indexing.tokens import tokenize_text
from termloom.retrieval.indexing.word_features import GENERIC_DISEASE_NOUNS, get_zipf_frequency
from termloom.targets.relations import ISA, PART_OF

PATH_DECAY = 0.5
"""Factor applied to the strength of a path for each step after the first."""

_UNINFORMATIVE_LABELS = GENERIC_DISEASE_NOUNS | {"sign", "symptom"}
_MAX_PATH_STEPS = 3
_MAX_NEIGHBOURS = 24
_COMMON_WORD_ZIPF, _RARE_WORD_ZIPF = 6.0, 3.5
_MIN_WEIGHT = 0.05
_MAX_DEFINITION_LENGTH = 2000


class ConceptPath(NamedTuple):
    """A path from one concept to another: one `relation`, then is-a links, with `steps` links in total."""

    strength: float
    relation: str
    steps: int


class ConceptNeighbourhood:
    """Cached paths, weights and glosses for the concepts of `source`."""

    def __init__(self, source: ConceptSource) -> None:
        self.source = source
        self.get_paths = lru_cache(CACHE_SIZE // 4)(self._compute_paths)
        self.get_weight = lru_cache(CACHE_SIZE)(self._compute_weight)
        self.get_gloss = lru_cache(CACHE_SIZE // 4)(self._compute_gloss)

    def compute_relatedness(self, first_id: str, second_id: str) -> float:
        """Return the strength, from 0 to 1, of the best path between the concepts `first_id` and `second_id`."""
        if first_id == second_id:
            return 1.0
        first_paths, second_paths = self.get_paths(first_id), self.get_paths(second_id)
        direct_strengths = [path.strength for path in (first_paths.get(second_id), second_paths.get(first_id)) if path]
        indirect_strengths = (
            first_paths[concept_id].strength * second_paths[concept_id].strength * PATH_DECAY
            for concept_id in first_paths.keys() & second_paths.keys()
        )
        return max([*direct_strengths, *indirect_strengths], default=0.0)

    def _compute_weight(self, concept_id: str) -> float:
        """Return how informative a concept is: low if it has many descendants, or its label is one common word."""
        label = self.source[concept_id].label
        if label.lower() in _UNINFORMATIVE_LABELS:
            return _MIN_WEIGHT
        rarity = (
            1.0
            if " " in label
            else min((_COMMON_WORD_ZIPF - get_zipf_frequency(label)) / (_COMMON_WORD_ZIPF - _RARE_WORD_ZIPF), 1.0)
        )
        return max(self.source.get_specificity(concept_id) * rarity, _MIN_WEIGHT)

    def _compute_paths(self, concept_id: str) -> dict[str, ConceptPath]:
        """Return paths to the ancestors, holonyms and role fillers of `concept_id`, and to concepts in its
        definition.

        A path to a general concept has a low strength.
        """
        source, concept = self.source, self.source[concept_id]
        links_by_id: dict[str, tuple[str, int]] = {}
        frontier = list(concept.links)
        for steps in range(1, _MAX_PATH_STEPS + 1):
            unvisited = {
                other_id: relation
                for relation, other_id in frontier
                if other_id not in links_by_id and source.get(other_id)
            }
            links_by_id |= {other_id: (relation, steps) for other_id, relation in unvisited.items()}
            upward = [(relation, other_id) for other_id, relation in unvisited.items() if relation in (ISA, PART_OF)]
            frontier = [(relation, parent) for relation, other_id in upward for parent in source[other_id].parents]
        for other_id in self._find_concepts_in_definition(concept.definitions[0]) if concept.definitions else ():
            links_by_id.setdefault(other_id, ("defined with", 2))
        links_by_id.pop(concept_id, None)
        paths = {
            other_id: ConceptPath(PATH_DECAY ** (step_count - 1) * self.get_weight(other_id), link_relation, step_count)
            for other_id, (link_relation, step_count) in links_by_id.items()
        }
        return dict(sorted(paths.items(), key=lambda item: -item[1].strength)[:_MAX_NEIGHBOURS])

    def _find_concepts_in_definition(self, definition: str) -> list[str]:
        tokens = tokenize_text(definition[:_MAX_DEFINITION_LENGTH])
        spans = find_name_spans(self.source, tokens, {})
        negated_indexes = find_negated_tokens(tokens, spans)
        return [
            span.senses[0].concept
            for span in spans
            if len(span.senses) == 1 and not span.senses[0].surface_form and span.head not in negated_indexes
        ]

    def _compute_gloss(self, concept_id: str) -> frozenset[str]:
        """Return the keys of the uncommon content words in the label, linked labels and definitions of
        `concept_id`.
        """
        concept = self.source[concept_id]
        linked_labels = (
            linked_concept.label for _, linked_id in concept.links if (linked_concept := self.source.get(linked_id))
        )
        tokens = tokenize_text(
            " . ".join([concept.label, *linked_labels, *concept.definitions])[:_MAX_DEFINITION_LENGTH]
        )
        pairs = zip(tokens.keys, tokens.tags, strict=True)
        return frozenset(
            key for key, tag in pairs if tag in "njve" and get_zipf_frequency(key) < _COMMON_WORD_ZIPF - 0.7
        )
