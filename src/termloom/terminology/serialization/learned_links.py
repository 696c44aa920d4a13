"""Serialization of accepted learned links. They have no `okr:status`, since no definition states them."""

from collections.abc import Iterator

from termloom.core.rdf_terms import format_decimal, format_iri, format_literal
from termloom.extraction.definitions.records import Quote
from termloom.terminology.decisions import Link
from termloom.terminology.drafts import DocumentDraft, compute_digest
from termloom.terminology.serialization.descriptions import EvidenceWriter, format_concept_iri
from termloom.terminology.serialization.ntriples import REVIEW, TYPE


def iter_learned_link_lines(
    child_id: str, parent_id: str, link: Link, source: DocumentDraft | None, base: str
) -> Iterator[str]:
    """Yield the triples of `link` from `child_id` to `parent_id`, with IRIs under `base`.

    Its sentence is quoted only if its document, `source`, still exists.
    """
    iri = f"<{base}statement/learned-{compute_digest(f'{child_id} {parent_id}')}>"
    yield f"{iri} {TYPE} {format_iri('okr:LearnedLink')} ."
    yield f"{iri} {format_iri('okr:child')} {format_concept_iri(base, child_id)} ."
    yield f"{iri} {format_iri('okr:parent')} {format_concept_iri(base, parent_id)} ."
    yield f"{iri} {REVIEW} {format_iri('okr:Accepted')} ."
    if link.method:
        yield f"{iri} {format_iri('okr:method')} {format_literal(link.method)} ."
    if link.confidence is not None:
        yield f"{iri} {format_iri('okr:confidence')} {format_decimal(link.confidence)} ."
    if source and link.sentence:
        # The document may have been edited since, so that another sentence stands at these offsets.
        lines: list[str] = []
        EvidenceWriter(base, lines).write_quote(
            iri, source, Quote(link.sentence, link.start), discriminator=link.sentence
        )
        yield from lines
