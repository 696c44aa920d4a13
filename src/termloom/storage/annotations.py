"""Corpus annotation: each distinct sentence of a knowledge base with its tags and arcs, collected on demand.

`build` stores the parses that it makes. The other sentences, such as the rows of a flattened table, are tagged here.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from termloom.core.errors import TermloomError
from termloom.core.progress import ProgressCallback, ignore_progress
from termloom.corpus.document import Document
from termloom.nlp.annotated import AnnotatedCorpus, AnnotatedCorpusWriter, SentenceLocation
from termloom.nlp.words import Word
from termloom.storage import blobs, fingerprints, settings
from termloom.storage.database import open_for_reading
from termloom.storage.derived_cache import compute_corpus_digest, ensure_cache_entry, find_cache_entry
from termloom.storage.document_catalog import DocumentCatalog

_CACHE_NAME = "annotations"
_ParsedSentences = list[tuple[str, tuple[Word, ...]]]


def load_annotated_corpus(
    kb: Path, *, workers: int | None = None, progress: ProgressCallback = ignore_progress
) -> AnnotatedCorpus:
    """Return the annotated sentences of the knowledge base `kb`, parsing new ones in `workers` processes.

    `progress` receives the processed and total document counts. Raises `TermloomError` if a document fails.
    """
    with open_for_reading(kb) as database:
        build_settings = settings.decode_settings(database.get_state("settings"), kb)
    model = build_settings.model
    parser_fingerprint = fingerprints.compute_tagger_fingerprint(model)
    cache_key = f"{compute_corpus_digest(kb)} {fingerprints.compute_splitter_fingerprint()} {parser_fingerprint}"

    def write_annotations(directory: Path) -> None:
        from termloom.storage.document_pool import DocumentFailure, DocumentPool

        previous_directory = find_cache_entry(kb, _CACHE_NAME)
        previous_corpus = AnnotatedCorpus(previous_directory) if previous_directory else None
        writer = AnnotatedCorpusWriter(
            previous_corpus if previous_corpus and previous_corpus.parser == parser_fingerprint else None
        )
        with DocumentPool(partial(_annotate_batch, model), workers) as pool:
            for result in pool.run(_iter_unparsed_documents(kb, build_settings, writer, progress)):
                if isinstance(result, DocumentFailure):
                    raise TermloomError(f"document {result.document}: {result.cause}")
                for blob in result:
                    for text, words in blobs.decode_blob(blob, _ParsedSentences):
                        writer.add_parse(text, words)
        writer.write(directory, key=cache_key, parser=parser_fingerprint)

    return AnnotatedCorpus(ensure_cache_entry(kb, _CACHE_NAME, cache_key, write_annotations))


def _iter_unparsed_documents(
    kb: Path, build_settings: settings.Settings, writer: AnnotatedCorpusWriter, progress: ProgressCallback
) -> Iterator[Document]:
    """Give `writer` the sentences of `kb` and their stored parses. Yield each document's other ones, one per line."""
    from termloom.extraction.discourse.sentences import split_sentences

    with open_for_reading(kb) as database:
        catalog = DocumentCatalog(database)
        document_ids = sorted(catalog.get_digests())
        outdated_ids = set(catalog.find_outdated_ids(fingerprints.compute_parsing_fingerprint(build_settings)))
        for done_count, document_id in enumerate(document_ids, 1):
            new_sentences = [
                (text, sentence)
                for sentence in split_sentences(catalog.load_document(document_id))
                if (text := " ".join(sentence.text.split()))
                and writer.add_location(text, SentenceLocation(document_id, sentence.start, sentence.end))
            ]
            parses = _load_parses(catalog, document_id) if new_sentences and document_id not in outdated_ids else {}
            unparsed_texts = []
            for text, sentence in new_sentences:
                if text == sentence.text and sentence.start in parses:
                    writer.add_parse(text, parses[sentence.start])
                else:
                    unparsed_texts.append(text)
            if unparsed_texts:
                yield Document(document_id, "\n".join(unparsed_texts), ())
            progress(done_count, len(document_ids))


def _load_parses(catalog: DocumentCatalog, document_id: str) -> dict[int, tuple[Word, ...]]:
    """Return the parses that `catalog` has of `document_id`, or none if its record is damaged."""
    with suppress(TermloomError):
        return blobs.decode_blob(catalog.load_record(document_id).parses, dict[int, tuple[Word, ...]])
    return {}


def _annotate_batch(model: str | None, documents: Sequence[Document]) -> list[bytes]:
    from termloom.extraction.facts.tagging import load_tagger

    texts = [text for document in documents for text in document.text.split("\n")]
    return [blobs.encode_blob(list(load_tagger(model).tag_sentences(texts).items()))]
