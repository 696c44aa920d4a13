"""Parents by subsumption: a disorder that is genetic is a *genetic disorder*.

A concept is below a class if it is below the class's head and has the trait that the class's modifier names. A trait
implies the broader ones, so a disease of the retina is an *eye disease*. That holds only for heads as general as
*disease* and *tumor*: a failure of a heart valve is no *heart failure*.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.link_graph import LinkGraph, LinkProposal
from termloom.acquisition.taxonomy.traits import Trait, Traits, iter_name_traits
from termloom.nlp.patterns import build_word_set
from termloom.terminology.hierarchy.facets import format_class_label, load_facets
from termloom.terminology.hierarchy.name_parsing import DISEASE
from termloom.terminology.hierarchy.word_classes import CONDITION_CLASSES, ROLE_NOUNS

_GENERAL_HEADS = build_word_set("disease cancer carcinoma tumor infection injury malformation abnormality inflammation")
_DISEASE_HEADS = build_word_set("disease syndrome infection cancer")
_MIN_CLASS_SIZE = 3
"""The number of diseases needed to derive a class that no text names and that is broader than their traits."""


def is_disease(concept: CorpusConcept, graph: LinkGraph) -> bool:
    """Return whether `concept` is a disease, by its semantic class, its name and its ancestors in `graph`.

    The ancestor *condition* alone is not enough, since a symptom or a finding is often called that too.
    """
    ancestor_keys = {ancestor.name.key for ancestor in graph.get_ancestors(concept)}
    if concept.semantic_class not in CONDITION_CLASSES:
        return not concept.semantic_class and bool(
            concept.topics and (ancestor_keys & _DISEASE_HEADS or "condition" in ancestor_keys)
        )
    if concept.name.head in _DISEASE_HEADS or ancestor_keys & _DISEASE_HEADS:
        return True
    if concept.topics:
        return concept.semantic_class != "Injury" and (
            concept.semantic_class != "Symptom" or bool(concept.name.modifiers)
        )
    return concept.semantic_class == "Disease" and concept.name.head.endswith(("itis", "pathy", "dystrophy"))


def propose_subsumption_links(
    inventory: ConceptInventory, graph: LinkGraph, traits: dict[CorpusConcept, Traits]
) -> Iterator[LinkProposal]:
    """Yield links from each concept in `traits` to the classes that a trait and an ancestor in `graph` name.

    Derived disease classes are added to `inventory` and to `traits`.
    """
    diseases = {concept for concept in traits if is_disease(concept, graph)}
    for concept in _derive_classes(
        inventory, {candidate: traits[candidate] for candidate in traits if candidate in diseases}
    ):
        diseases.add(concept)
        traits[concept] = dict(iter_name_traits(concept))
    root = inventory.get(DISEASE)
    for concept in list(traits):
        near_ancestors = graph.get_ancestors(concept, methods=("head",))
        heads = [
            candidate
            for candidate in graph.get_ancestors(concept)
            if candidate.name.key in _GENERAL_HEADS or candidate in near_ancestors
        ]
        heads += [root] if root and concept in diseases and root not in heads else []
        expanded = _expand_traits(traits[concept])
        name_traits = {value: trait for value, trait in traits[concept].items() if value in concept.name.modifiers}
        for head in heads:
            key = head.name.key
            if head.name.head in ROLE_NOUNS or key == "syndrome" or (key == DISEASE and concept not in diseases):
                continue
            usable = expanded if key in _GENERAL_HEADS else _exclude_sites(traits[concept])
            for value, trait in usable.items():
                parent = inventory.get(f"{value} {key}")
                if (
                    parent
                    and parent.name.key == f"{value} {key}"
                    and _is_compositional(parent, value, key, name_traits)
                ):
                    yield LinkProposal(concept, parent, "subsumption", *trait)
        if concept in diseases:
            yield from _propose_two_facet_classes(concept, expanded, inventory)


def _derive_classes(inventory: ConceptInventory, traits: Mapping[CorpusConcept, Traits]) -> list[CorpusConcept]:
    facets, members = load_facets(), defaultdict(set)
    for concept, concept_traits in traits.items():
        for facet in _expand_traits(concept_traits):
            members[facet].add(concept)
    direct_facets = {facet for concept_traits in traits.values() for facet in concept_traits}
    if not members:
        return []
    inventory.derive(DISEASE, "Disease")
    return [
        inventory.derive(format_class_label(facet), "Disease")
        for facet, facet_members in members.items()
        if facet in facets
        and (len(facet_members) >= _MIN_CLASS_SIZE or facet in direct_facets)
        and not any(
            facet_members == other_members and facet in facets.expand_facet(narrower)[1:]
            for narrower, other_members in members.items()
        )
    ]


def _expand_traits(traits: Traits) -> Traits:
    expanded = dict(traits)
    for value, trait in sorted(traits.items(), key=lambda item: -item[1].confidence):
        for broader in load_facets().expand_facet(value)[1:]:
            reason = f"{trait.reason}, which comes under “{broader}”"
            expanded.setdefault(broader, Trait(trait.confidence - 0.02, reason, trait.evidence))
    return expanded


def _exclude_sites(traits: Traits) -> Traits:
    return {value: trait for value, trait in traits.items() if value not in load_facets().sites}


def _is_compositional(parent: CorpusConcept, value: str, head: str, name_traits: Traits) -> bool:
    """A name with a definition may mean more than its words: not each chronic disease of the kidney is *CKD*."""
    if value in load_facets() and (head in _GENERAL_HEADS or value in name_traits):
        return True
    return (head == DISEASE or not (parent.definitions or parent.topics)) and not parent.name.modifiers[1:]


def _propose_two_facet_classes(
    concept: CorpusConcept, traits: Traits, inventory: ConceptInventory
) -> Iterator[LinkProposal]:
    """Yield links from `concept` to classes with two facets, such as *inherited metabolic disorder*."""
    facets = load_facets()
    for nature in (value for value in ("inherited", "genetic", "autoimmune") if value in traits):
        for other in (value for value in traits if value in facets and nature not in facets.expand_facet(value)):
            parent = inventory.get(key := f"{nature} {other} {DISEASE}")
            if (
                parent
                and parent.name.key == key
                and other not in (*facets.expand_facet(nature), "inherited", "genetic")
            ):
                first, second = traits[nature], traits[other]
                reason = f"{first.reason}; {second.reason}"
                confidence = min(first.confidence, second.confidence) - 0.02
                yield LinkProposal(
                    concept, parent, "subsumption", confidence, reason, second.evidence or first.evidence
                )
