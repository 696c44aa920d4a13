"""Attachment of seed concepts to the concept index, before facts are linked and decisions are applied."""

from collections.abc import Iterable, Mapping, Sequence, Set

from termloom.core.hierarchy import find_reachable
from termloom.nlp.normalization import normalize_label
from termloom.terminology.drafts import build_label
from termloom.terminology.facts.name_forms import find_spelling
from termloom.terminology.facts.usage import NameUsage
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept, SourcedName
from termloom.terminology.identity.merge_proposals import are_kept_apart
from termloom.terminology.identity.semantic_groups import get_semantic_groups
from termloom.terminology.names import slug
from termloom.terminology.review.state import ReviewState
from termloom.terminology.seed.matching import SeedMatch, match_concept, match_name
from termloom.terminology.seed.mentions import collect_decision_keys, collect_mentions
from termloom.terminology.seed.verdicts import SeedVerdicts
from termloom.terminology.seed.vocabulary import MAX_COMPLETE_SEED_SIZE, Seed

_SEED_SENSE = "seed"
"""The sense of a seed concept whose label denotes another concept in the articles."""


class SeedAttacher:
    """Editor that gives `index` the concepts of `seed`, under `review`.

    After `attach_seed`, `concepts` has the concept for each seed id that entered, and `article_labels` the label that
    the articles give it. `required_ids` are the seed ids that are terms even without descendants. `proposals` are the
    doubtful matches. `disputed_names` are the namings that equate a concept with another seed concept.
    """

    def __init__(self, seed: Seed, index: ConceptIndex, review: ReviewState) -> None:
        self._seed, self._index, self._review = seed, index, review
        self.verdicts = SeedVerdicts(review.decisions if seed else (), seed, index)
        self.concepts: dict[str, LinkedConcept] = {}
        self.article_labels: dict[str, str] = {}
        self.required_ids: set[str] = set()
        self.proposals: list[tuple[LinkedConcept, SeedMatch]] = []
        self.disputed_names: list[tuple[LinkedConcept, SourcedName, str]] = []
        self.matched_term_ids: set[str] = set()

    def attach_seed(
        self, usage: Mapping[str, NameUsage], built_in: Set[LinkedConcept], released_ids: Iterable[str]
    ) -> None:
        """Attach the seed concepts that the index, the fact `usage` or a decision names, with their ancestors.

        `built_in` are the concepts of the index that no article gave it. The seed concepts with `released_ids` enter
        in any case.
        """
        seed, index = self._seed, self._index
        is_complete = len(seed) <= MAX_COMPLETE_SEED_SIZE
        mentions = collect_mentions(index.concepts, usage)
        decision_keys = collect_decision_keys(self._review.decisions)
        for key, name_usage in usage.items():
            if name_usage.is_topic and (seed.find_by_name(key) or seed.find_by_variant(key)):
                self._add_topic(key, name_usage)
        for concept in list(index.concepts):
            is_mentioned = concept not in built_in or any(
                key in mentions or key in decision_keys for key in concept.get_name_keys()
            )
            self._attach_concept(concept, is_mentioned or bool(concept.definitions), concept.key in usage)
        for concept in list(self.concepts.values()):
            self._separate_synonyms(concept)
        for key in sorted(mentions):
            # A part of a phrase, such as *traumatic stress disorder*, may match a loose synonym of a large seed.
            is_eligible = any(is_complete or key in usage or kind == "label" for _, kind in seed.find_by_name(key))
            if is_eligible and self._attach_name(key, mentions[key]):
                text = usage[key].text if key in usage else find_spelling(key, "")
                self.article_labels.setdefault(index.by_name[key].seed_id, text)
        for key in sorted(decision_keys):
            self._attach_name(key, seed[entries[0][0]].classes if (entries := seed.find_by_name(key)) else ())
        self.required_ids.update(id for id in released_ids if id in seed)
        if is_complete:
            self.required_ids.update(concept.source.id for concept in seed)
        for seed_id in sorted(find_reachable([*self.required_ids, *self.concepts], seed.get_parent_ids)):
            self._get_or_create(seed_id)
        for seed_id, concept in self.concepts.items():
            self._apply_seed_concept(seed_id, concept)

    def _add_topic(self, key: str, name_usage: NameUsage) -> None:
        if key not in self._index.by_name and not key.isupper() and self._index.find(key) is None:
            self._index.get_or_create(key, name_usage.text or key)

    def _attach_concept(self, concept: LinkedConcept, is_mentioned: bool, is_used_by_facts: bool) -> None:
        self.matched_term_ids.add(concept.id)
        if seed_id := self.verdicts.get_accepted_id(concept.id):
            matches = [SeedMatch(seed_id, concept.key)]
        else:
            matches = match_concept(self._seed, concept, self._index)
            matches = [match for match in matches if not self.verdicts.is_rejected(concept.id, match.seed_id)]
        if not matches or matches[0].doubt:
            if concept.definitions or concept.namings or is_used_by_facts:
                self.proposals += [(concept, match) for match in matches]
            return
        owner = self.concepts.get(matches[0].seed_id)
        if owner and not seed_id and (concept.sense or are_kept_apart(concept, owner, self._review.distinct_pairs)):
            return
        seed_id = matches[0].seed_id
        if owner:
            self._index.merge(concept, owner)
            self._index.refresh_labels(owner)
        else:
            self.concepts[seed_id], concept.seed_id = concept, seed_id
        if is_mentioned:
            self.required_ids.add(seed_id)
            self.article_labels.setdefault(seed_id, concept.label.text)

    def _separate_synonyms(self, concept: LinkedConcept) -> None:
        """Move each name of `concept` that is the label of another seed concept, with its definitions, to that one."""
        own_keys = set(map(normalize_label, self._seed[concept.seed_id].source.names))
        for key, (label, kind) in list(concept.labels.items()):
            matches = [] if key in own_keys or key == concept.key else match_name(self._seed, key)
            if len(matches) != 1 or matches[0].doubt or (seed_id := matches[0].seed_id) == concept.seed_id:
                continue
            if (seed_id, "label") not in self._seed.find_by_name(key):
                continue
            namings = [item for item in concept.namings if key in (item[1].label.key, item[1].term.key)]
            self.disputed_names += [(concept, naming, seed_id) for naming in namings[:1] if kind == "synonym"]
            del concept.labels[key]
            if self._index.by_name.get(key) is concept:
                del self._index.by_name[key]
            other = self._get_or_create(seed_id)
            self._index.by_name.setdefault(key, other)
            other.definitions += tuple(item for item in concept.definitions if item[1].term.key == key)
            concept.definitions = tuple(item for item in concept.definitions if item[1].term.key != key)
            concept.namings = tuple(item for item in concept.namings if item[1].term.key != key)
            self.required_ids.add(seed_id)
            self.article_labels.setdefault(seed_id, label.text)

    def _attach_name(self, key: str, classes: Sequence[str]) -> bool:
        """Make the name `key`, used with `classes`, denote its sure match if it is free. Return whether it does."""
        if key in self._index.by_name:
            return False
        self.matched_term_ids.add(slug(key))
        matches = match_name(self._seed, key, get_semantic_groups(classes[:1]))
        if not matches or matches[0].doubt or self.verdicts.is_rejected(slug(key), matches[0].seed_id):
            return False
        self._index.by_name[key] = self._get_or_create(matches[0].seed_id, key)
        self.required_ids.add(matches[0].seed_id)
        return True

    def _get_or_create(self, seed_id: str, key: str = "") -> LinkedConcept:
        """Return the concept for `seed_id`. A new one has its id from the name `key`, or else from its label."""
        if seed_id not in self.concepts:
            label = build_label(self._seed[seed_id].source.label)
            key = key or label.key or seed_id
            is_taken = key in self._index.by_name or self.verdicts.is_rejected(slug(key), seed_id)
            self.concepts[seed_id] = self._index.add(LinkedConcept(key, label, _SEED_SENSE * is_taken, seed_id=seed_id))
        return self.concepts[seed_id]

    def _apply_seed_concept(self, seed_id: str, concept: LinkedConcept) -> None:
        """Give `concept` the label and the parents of `seed_id`, and the seed's spelling of shared names."""
        seed_concept = self._seed[seed_id]
        article_label, concept.label = concept.label, build_label(seed_concept.source.label)
        concept.labels.pop(concept.label.key, None)
        concept.add_label(article_label, "synonym")
        for label in map(build_label, seed_concept.exact_names[1:]) if concept.labels else ():
            if label.key in concept.labels:
                kind = concept.labels[label.key][1]
                concept.labels[label.key] = label, "synonym" if kind == "hidden" else kind  # the seed attests it
        if self._seed.has_hierarchy:
            concept.parents = [self.concepts[parent_id] for parent_id in self._seed.get_parent_ids(seed_id)]
        concept.is_term = concept.is_term or seed_id in self.required_ids
        self._index.refresh_labels(concept)
