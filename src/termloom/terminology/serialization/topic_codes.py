"""Mappings that the source files state, such as the MeSH headings of a MedlinePlus topic."""

from collections.abc import Iterable, Iterator, Sequence

from termloom.core.rdf_terms import format_iri
from termloom.terminology.drafts import DocumentDraft
from termloom.terminology.identity.concepts import ConceptIndex, LinkedConcept
from termloom.terminology.results import TermMapping
from termloom.terminology.serialization.descriptions import format_concept_iri


def iter_topic_code_lines(
    documents: Iterable[DocumentDraft],
    index: ConceptIndex,
    terms: Sequence[LinkedConcept],
    decided_mappings: Iterable[TermMapping],
    base: str,
) -> Iterator[str]:
    """Yield a SKOS triple for each topic code of `documents` whose title names one of `terms` in `index`.

    A pair among `decided_mappings` is left to that decision. Concept IRIs are under `base`.
    """
    used_pairs = {(f"<{mapping.iri}>", mapping.decision.object) for mapping in decided_mappings}
    term_ids = {term.id for term in terms}
    for document in documents:
        if document.topic_codes and (concept := index.find(document.title)) and concept.id in term_ids:
            subject = format_concept_iri(base, concept.id)
            for code in document.topic_codes:
                if (subject, code.iri) not in used_pairs:
                    used_pairs.add((subject, code.iri))
                    yield f"{subject} {format_iri(f'skos:{code.relation}Match')} <{code.iri}> ."
