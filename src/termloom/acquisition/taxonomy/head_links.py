"""Parents from a name's own words: *familial hemiplegic migraine type 2* is a *hemiplegic migraine*."""

from collections import Counter
from collections.abc import Iterator

from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.link_graph import LinkProposal
from termloom.lexicon.table import load_lexicon
from termloom.nlp.abbreviations import is_acronym
from termloom.terminology.hierarchy.broader_names import iter_broader_keys
from termloom.terminology.hierarchy.name_parsing import parse_name
from termloom.terminology.hierarchy.word_classes import (
    CONDITION_CLASSES,
    ROLE_NOUNS,
    get_noun_class,
    get_semantic_groups,
    is_classifying_modifier,
    is_entity_class,
)
from termloom.terminology.hierarchy.word_lists import WORD_LISTS
from termloom.terminology.identity.semantic_groups import are_groups_compatible

_POLYSEMOUS_HEADS = WORD_LISTS["polysemous_heads"]


def propose_head_links(inventory: ConceptInventory, concepts: list[CorpusConcept]) -> Iterator[LinkProposal]:
    """Yield links from each of `concepts` to the concepts of `inventory` that its shortened names denote."""
    child_counts = Counter(
        inventory.by_term_id[parent.id]
        for child in inventory.concepts
        for term in child.terms
        for parent in term.parents
    )
    for concept in concepts:
        synonyms = [label for term in concept.terms for label in term.synonyms]
        for label in (concept.label, *synonyms) if concept.is_name else ():
            name, is_preferred = (concept.name, True) if label == concept.label else (parse_name(label), False)
            for key, confidence in iter_broader_keys(name, label, inventory.get):
                parent = inventory.get(key)
                if not parent or parent.name == concept.name or not _is_genus(parent, child_counts[parent]):
                    continue
                if _is_compatible_parent(concept, parent) and (
                    is_preferred or (parent.name.key == key and parent.name.modifiers)
                ):
                    reason = "its name says so" if is_preferred else f"it is also called “{label}”"
                    yield LinkProposal(
                        concept, parent, "head", confidence if is_preferred else confidence - 0.15, reason
                    )


def _is_genus(parent: CorpusConcept, child_count: int) -> bool:
    name = parent.name
    if name.modifiers or name.tail or name.codes:
        return parent.is_name and name.head not in ROLE_NOUNS
    if name.head in _POLYSEMOUS_HEADS or name.head in ROLE_NOUNS or is_acronym(parent.label):
        return False
    if load_lexicon().knows(name.head) and load_lexicon().tags(name.head).get("JJ", 0) > 0.5:
        return False
    semantic_class = get_noun_class(name.head)
    if semantic_class in CONDITION_CLASSES or semantic_class == "Procedure":
        return True
    if semantic_class in ("BodyPart", "Person", "Artifact", "Chemical", "Substance", "BodySubstance", "Food"):
        return child_count > 1
    return is_entity_class(semantic_class) or (
        not semantic_class and bool(parent.definitions) and is_entity_class(parent.semantic_class)
    )


def _is_compatible_parent(child: CorpusConcept, parent: CorpusConcept) -> bool:
    """Return whether the semantic classes and names allow `child` to be a kind of `parent`."""
    if parent.semantic_class == "Symptom" and child.semantic_class == "Disease" and load_lexicon().is_term(child.label):
        return False  # whooping cough
    if not parent.name.modifiers and child.name.modifiers and parent.semantic_class not in CONDITION_CLASSES:
        if child.topics and parent.semantic_class == "BodyPart":
            return False
        if not is_classifying_modifier(child.name.modifiers[-1].replace(" ", "-")) and not child.definitions:
            return False
    child_groups, parent_groups = get_semantic_groups(child.semantic_class), get_semantic_groups(parent.semantic_class)
    return not child_groups or not parent_groups or are_groups_compatible(child_groups, parent_groups)
