"""Per-document processing. It needs no other document and no knowledge base, so it can run in any process."""

from collections.abc import Sequence

from msgspec.structs import replace

from termloom.corpus.document import Document
from termloom.storage import blobs
from termloom.storage.document_catalog import Listing, ParsedDocumentRow, compute_document_digest
from termloom.storage.settings import Settings
from termloom.terminology.records import DocumentRecord, ParsedDefinition

MAX_STORED_READINGS = 3
"""Number of readings of a definition that are stored for review."""


def parse_documents(settings: Settings, documents: Sequence[Document]) -> list[ParsedDocumentRow]:
    """Extract the definitions and the facts of `documents` with `settings`, and return one row per document.

    With no documents, it only loads the files that `settings` refer to, which validates them.
    """
    from termloom.extraction.definitions.finder import MIN_REVIEW_CONFIDENCE, find_definitions
    from termloom.extraction.facts.finder import load_fact_finder
    from termloom.grammar.semantics.genus_preference import prefer_genus_clauses
    from termloom.grammar.semantics.interpreter import load_interpreter
    from termloom.nlp.pipeline import load_pipeline
    from termloom.storage.draft_encoding import encode_drafts
    from termloom.terminology.seed.vocabulary import WORDS_FILE_NAME

    seed_words = [settings.seed / WORDS_FILE_NAME] if settings.seed else []
    interpreter = load_interpreter(settings.grammar, settings.shapes, [*settings.classes, *seed_words])
    fact_finder = load_fact_finder(interpreter, frames=settings.frames, shapes=settings.shapes, model=settings.model)
    if not documents:
        load_pipeline(settings.model)
    # Each stage runs on the whole batch, so that its code and data stay in the processor's cache. Facts come first,
    # because they tag every sentence in one batch, and definitions reuse most of those parses.
    document_facts = list(fact_finder.find_facts(documents))
    extractions = list(find_definitions(documents, model=settings.model, min_confidence=MIN_REVIEW_CONFIDENCE))
    records = []
    for document, extraction, (topic, facts, parses) in zip(documents, extractions, document_facts, strict=True):
        definitions = tuple(
            ParsedDefinition(
                replace(definition, words=()),
                prefer_genus_clauses(interpreter.interpret_phrase(definition.words, limit=MAX_STORED_READINGS)),
            )
            for definition in extraction.definitions
        )
        records.append(
            DocumentRecord(
                document.id,
                document.title,
                document.url,
                definitions,
                extraction.names,
                topic,
                facts,
                document.topic_codes,
                blobs.encode_blob(parses),
            )
        )
    return list(map(_build_row, documents, records, encode_drafts(records), strict=True))


def _build_row(
    document: Document, record: DocumentRecord, draft_fields: tuple[bytes, tuple[str, ...]]
) -> ParsedDocumentRow:
    definitions = record.definitions
    partial_count = sum(bool(parsed.readings[0].unparsed) for parsed in definitions if parsed.readings)
    unparsed_count = sum(not parsed.readings for parsed in definitions)
    listing = Listing(document.id, document.title, document.url, len(definitions), partial_count, unparsed_count)
    digest = compute_document_digest(document)
    return ParsedDocumentRow(listing, digest, blobs.encode_blob(document), blobs.encode_blob(record), *draft_fields)
