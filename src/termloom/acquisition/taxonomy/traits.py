"""What is true of each concept and could put it in a class: its site, its nature, and its other attributes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from termloom.acquisition.taxonomy.concepts import ConceptInventory, CorpusConcept
from termloom.acquisition.taxonomy.corpus_text import CorpusText
from termloom.acquisition.taxonomy.link_graph import LinkEvidence
from termloom.acquisition.taxonomy.stated_terms import StatedDefinition
from termloom.acquisition.taxonomy.topic_statements import iter_inheritance_modes
from termloom.terminology.hierarchy.facets import load_facets
from termloom.terminology.hierarchy.traits import TUMOR_HEADS, has_other_forms, iter_definition_facets, iter_name_facets


class Trait(NamedTuple):
    """The support for a concept's having a facet or modifier: `confidence`, `reason` and `evidence`."""

    confidence: float
    reason: str
    evidence: LinkEvidence = None


Traits = dict[str, Trait]
"""Traits keyed by facet, or by modifier where that is not a facet."""


def collect_traits(inventory: ConceptInventory, text: CorpusText) -> dict[CorpusConcept, Traits]:
    """Return the traits of each concept of `inventory`, from its name, its definitions and `text`."""
    traits_by_concept: dict[CorpusConcept, Traits] = defaultdict(dict)

    def record_trait(concept: CorpusConcept, value: str, trait: Trait) -> None:
        if value not in traits_by_concept[concept] or traits_by_concept[concept][value].confidence < trait.confidence:
            traits_by_concept[concept][value] = trait

    for concept, mode, evidence in iter_inheritance_modes(inventory, text):
        if has_other_forms(mode, partial(inventory.has_form, concept)):
            continue
        record_trait(concept, mode, Trait(0.9, f"the text says that its inheritance is {mode}", evidence))
        record_trait(concept, "inherited", Trait(0.9, "the text says how it is inherited", evidence))
    for concept in inventory.concepts:
        for value, trait in iter_name_traits(concept):
            record_trait(concept, value, trait)
        for definition in concept.reliable_definitions:
            for value, confidence, reason in iter_definition_facets(definition.features):
                # An article on one organ's cancers defines "adenocarcinoma" by that organ.
                is_tumor_site = value in load_facets().sites and concept.name.head.endswith("oma")
                if (
                    is_tumor_site
                    and definition.source.document not in concept.topics
                    and _is_from_tumor_article(definition, inventory)
                ):
                    continue
                if not has_other_forms(value, partial(inventory.has_form, concept)):
                    record_trait(concept, value, Trait(confidence, reason, definition.source))
    return traits_by_concept


def _is_from_tumor_article(definition: StatedDefinition, inventory: ConceptInventory) -> bool:
    topic = inventory.by_document_id.get(definition.source.document)
    return topic is not None and topic.name.head in TUMOR_HEADS


def iter_name_traits(concept: CorpusConcept) -> Iterator[tuple[str, Trait]]:
    """Yield the (facet, trait) pairs that the name of `concept` implies."""
    for facet, confidence, reason in iter_name_facets(concept.name) if concept.is_name else ():
        yield facet, Trait(confidence, reason)
