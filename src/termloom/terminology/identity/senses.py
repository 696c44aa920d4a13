"""Word senses: *depression* the illness, and *depression* the hollow.

Definitions of a one-word term whose genus words are in incompatible semantic groups define different
concepts. Where such a word is itself a genus, it resolves to a defined sense only on evidence; otherwise it
resolves to a concept for the unspecified sense, which has no ancestors.
"""

from collections.abc import Container, Sequence, Set
from functools import lru_cache

from termloom.lexicon.table import load_lexicon
from termloom.terminology.drafts import DefinitionDraft, DocumentDraft, GenusSummary
from termloom.terminology.hierarchy.backbone import load_backbone
from termloom.terminology.identity.concepts import UNSPECIFIED_SENSE, ConceptIndex, LinkedConcept, SourcedDefinition
from termloom.terminology.identity.index_view import IndexView
from termloom.terminology.identity.semantic_groups import get_semantic_group, get_term_classes, is_plausible_genus
from termloom.terminology.names import slug
from termloom.terminology.okr import OkrPhrase

_TANGIBLE_GROUPS = {"body", "substance", "artifact", "place"}
_LESION_NOUNS = ("mass", "lump", "bump")
_DEPOSIT_CLASSES = ("Lesion", "Object")
_MIN_OUTVOTING_DEFINITION_COUNT = 5
_APPEARANCE_ROLES = ("size", "shape", "colour", "texture")


def _get_sense_groups(classes: Sequence[str]) -> set[str]:
    """Return the groups of `classes`, with lesions as their own group: *a growth* differs from *growth*."""
    return {"lesion" if name == "Lesion" else get_semantic_group(name) for name in classes} - {"open"}


@lru_cache(1 << 16)
def _get_genus_groups(genera: tuple[GenusSummary, ...], excluded_key: str = "") -> frozenset[str]:
    parents = [genus for genus in genera if genus.definite]
    if any(parent.names[0] in _LESION_NOUNS or parent.classes == _DEPOSIT_CLASSES for parent in parents):
        return frozenset({"lesion"})
    return frozenset(
        _get_sense_groups([name for parent in parents if parent.names[0] != excluded_key for name in parent.classes])
    )


def _is_ambiguous(key: str) -> bool:
    return " " not in key and load_lexicon().senses(key) > 1


def split_senses(index: ConceptIndex, reviewed_keys: Container[str]) -> list[tuple[LinkedConcept, SourcedDefinition]]:
    """Add a concept to `index` for each further sense of a term. The main sense has the most definitions.

    A condition wins a tie.

    Removes and returns the glosses that fit no fully defined sense, and a lone definition that many others
    contradict, except those in `reviewed_keys`.
    """
    outliers = []
    for concept in list(index.concepts):
        if not concept.definitions or _split_qualified_senses(index, concept) or " " in concept.key:
            continue
        clusters: list[tuple[Set[str], list[SourcedDefinition]]] = []
        unassigned = []
        for sourced in sorted(concept.definitions, key=lambda item: (item[1].is_incidental, -item[1].display_score)):
            genus_groups = _get_genus_groups(sourced[1].genera)
            if not genus_groups or sourced[1].term.key != concept.key:
                unassigned.append(sourced)
            elif cluster := next((item for item in clusters if _matches_sense(item[0], genus_groups)), None):
                cluster[1].append(sourced)
            elif clusters and sourced[1].is_incidental and sourced[1].key not in reviewed_keys:
                outliers.append((concept, sourced))
            elif clusters and (sourced[1].is_incidental or load_lexicon().senses(concept.key) < 2):
                unassigned.append(sourced)
            else:
                clusters.append((genus_groups, [sourced]))
        if clusters:
            clusters.sort(key=lambda cluster: (-len(cluster[1]), "condition" not in cluster[0]))
            concept.semantic_groups, concept.definitions = tuple(sorted(clusters[0][0])), (*clusters[0][1], *unassigned)
        for sense_groups, definitions in clusters[1:]:
            is_outvoted = len(definitions) == 1 and len(clusters[0][1]) >= _MIN_OUTVOTING_DEFINITION_COUNT
            if is_outvoted and definitions[0][1].key not in reviewed_keys and not definitions[0][1].is_glossary_entry:
                outliers.append((concept, definitions[0]))
                continue
            sense = LinkedConcept(
                concept.key, concept.label, min(sense_groups), definitions=tuple(definitions), is_term=True
            )
            sense.semantic_groups, sense.rank = tuple(sorted(sense_groups)), concept.rank
            index.add(sense)
    return outliers


def _split_qualified_senses(index: ConceptIndex, concept: LinkedConcept) -> bool:
    """Add a sense of `concept` to `index` for each glossary qualifier, and return whether it has several.

    The main sense has the unqualified definitions or, if there are none, those of the first qualifier.
    """
    groups: dict[str, list[SourcedDefinition]] = {}
    for sourced in concept.definitions:
        groups.setdefault(sourced[1].qualifier and slug(sourced[1].qualifier.lower()), []).append(sourced)
    if len(groups.keys() - {""}) < 2:
        return False
    for position, qualifier in enumerate(sorted(groups)):
        sense = LinkedConcept(concept.key, concept.label, qualifier, is_term=True) if position else concept
        sense.definitions, sense.rank = tuple(groups[qualifier]), concept.rank
        sense.semantic_groups = tuple(sorted(_get_genus_groups(groups[qualifier][0][1].genera)))
        if position:
            index.add(sense)
    return True


def _matches_sense(sense_groups: Set[str], genus_groups: Set[str]) -> bool:
    return is_plausible_genus(sense_groups, genus_groups) or is_plausible_genus(genus_groups, sense_groups)


class SenseResolver:
    """Word sense disambiguation against the concepts in `view`."""

    def __init__(self, view: IndexView) -> None:
        self._view = view

    def resolve_filler(self, word: OkrPhrase) -> LinkedConcept:
        """Return the main sense of `word`, or its unspecified sense if only a rare sense is defined."""
        concept = self._view.get_or_create(word.key, word.word)
        if not concept.semantic_groups or not _is_ambiguous(word.key):
            return concept
        usual_groups, defined_groups = _get_sense_groups(word.classes[:1]), set(concept.semantic_groups)
        is_rare_sense = defined_groups & _get_sense_groups(word.classes[1:]) and not is_plausible_genus(
            usual_groups, defined_groups
        )
        return (
            self._get_unspecified_sense(word)
            if is_rare_sense and not self._view.track_concept(concept).review
            else concept
        )

    def resolve_genus(
        self, word: OkrPhrase, child: LinkedConcept, document: DocumentDraft, definition: DefinitionDraft
    ) -> LinkedConcept:
        """Return the sense of `word` that is the parent of `child` in `definition`.

        The child's semantic groups decide, or else the sense that `document` defines.
        """
        view = self._view
        main_sense = view.get_or_create(word.key, word.word)
        senses = [
            main_sense,
            *(candidate for candidate in view.get_other_senses(word.key) if candidate.semantic_groups),
        ]
        if not main_sense.semantic_groups or (len(senses) == 1 and not _is_ambiguous(word.key)):
            return main_sense
        if len(senses) == 1 and load_backbone().has_sense(main_sense.key, main_sense):
            return main_sense  # The hierarchy checks the link against the class.
        if child_groups := _infer_child_groups(word, view.track_concept(child), definition):
            matching = [sense for sense in senses if not child_groups.isdisjoint(sense.semantic_groups)]
            matching = matching or [
                sense for sense in senses if _matches_sense(set(sense.semantic_groups), child_groups)
            ]
            if not matching and child_groups <= {"condition", "lesion"} and word.classes[:1] == ("BodyPart",):
                # A disorder may be defined as a part of the body gone wrong: a varicose vein is a vein.
                matching = [sense for sense in senses if "body" in sense.semantic_groups]
            return matching[0] if matching else self._get_unspecified_sense(word)
        local_senses = [
            candidate
            for candidate in senses
            if any(source is document for source, _ in view.track_concept(candidate).definitions)
        ]
        if len(local_senses) == 1:
            return local_senses[0]
        return (
            self.resolve_filler(word)
            if len(senses) == 1 or child.key.endswith(word.key)
            else self._get_unspecified_sense(word)
        )

    def _get_unspecified_sense(self, word: OkrPhrase) -> LinkedConcept:
        return self._view.get_or_create(word.key, word.word, UNSPECIFIED_SENSE)


def _infer_child_groups(word: OkrPhrase, child: LinkedConcept, definition: DefinitionDraft) -> set[str]:
    """Return the possible groups of `child`, from its name, its other parents and any size or color."""
    groups = set() if child.key.endswith(" " + word.key) else _get_sense_groups(get_term_classes(child.key)[:1])
    groups = groups or set().union(
        *(_get_genus_groups(child_definition.genera, word.key) for _, child_definition in child.definitions)
    )
    if "Lesion" in word.classes and "process" not in groups:
        return {"lesion"}
    return groups or (
        _TANGIBLE_GROUPS if any(claim.arc.role in _APPEARANCE_ROLES for claim in definition.decode_claims()) else groups
    )
