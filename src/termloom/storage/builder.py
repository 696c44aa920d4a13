"""Incremental builds: parse the changed documents, commit them in batches, then publish the graph."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from termloom.core.errors import TermloomError
from termloom.core.progress import ProgressCallback
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.listing import SourceFile
from termloom.storage import fingerprints, settings
from termloom.storage.database import Database
from termloom.storage.document_catalog import DocumentCatalog, ParsedDocumentRow
from termloom.storage.document_parsing import parse_documents
from termloom.storage.document_pool import DocumentFailure, DocumentPool
from termloom.storage.erasure import Erasure, begin_erasure, finish_erasure
from termloom.storage.input_scanner import InputScanner
from termloom.storage.settings import Settings
from termloom.storage.source_file_index import SourceFileIndex

if TYPE_CHECKING:
    from termloom.storage.publisher import GraphPublisher


class BuildChanges(Struct, frozen=True, kw_only=True):
    """Document counts and ids that summarize a build.

    `reparsed` documents are unchanged, but were last parsed with other settings or another termloom version.
    `missing` documents are no longer in their input files: they left the terminology, but are still stored.
    `restored` ones were missing and have returned. `renamed` maps the old id of a document to its new one.
    `unlocated` documents came from files that no longer exist but were outside the inputs, and stay in the
    terminology. `erasure` is set if `prune` erased text. `worker_deaths` is the number of worker processes
    that were replaced.
    """

    added: int
    updated: int
    unchanged: int
    reparsed: int
    removed: tuple[str, ...]
    missing: tuple[str, ...]
    restored: tuple[str, ...]
    renamed: dict[str, str]
    unlocated: tuple[str, ...]
    erasure: Erasure | None
    problems: tuple[Unreadable, ...]
    worker_deaths: int


def update_knowledge_base(
    database: Database,
    inputs: Sequence[str | Path | SourceFile],
    build_settings: Settings,
    *,
    workers: int | None,
    scheduler: str | None,
    replace: bool,
    prune: bool,
    progress: ProgressCallback,
) -> BuildChanges:
    """Parse the new, edited and outdated documents of `inputs` with `build_settings`, and publish the graph.

    Work runs in `workers` processes, or on the Dask `scheduler`. Parsing reports to `progress`. `replace`
    allows a different document to overwrite one with the same id, and `prune` erases the documents
    that are missing from `inputs`, or all missing ones if there are no `inputs`.
    Return the changes made to `database`. Raises `TermloomError` if the settings or the workers fail.
    """
    with database.begin_transaction():
        SourceFileIndex(database).update_location()
    catalog = DocumentCatalog(database)
    previously_missing_ids, damaged_ids = catalog.get_missing_ids(), catalog.find_damaged_ids("content")
    scanner = InputScanner(database, inputs, replace=replace, damaged_ids=damaged_ids)
    current_fingerprints = {
        "parsing_fingerprint": fingerprints.compute_parsing_fingerprint(build_settings),
        "draft_fingerprint": fingerprints.compute_draft_fingerprint(),
    }
    outdated_ids = sorted(
        catalog.find_damaged_ids("record").union(catalog.find_outdated_ids(current_fingerprints["parsing_fingerprint"]))
        - damaged_ids
    )
    added_count = reparsed_count = done_count = 0

    def iter_documents_to_parse() -> Iterator[Document]:
        yield from scanner.iter_changed_documents()
        for document_id in outdated_ids:
            if (
                scanner.input_digests.get(document_id, scanner.stored_digests[document_id])
                == scanner.stored_digests[document_id]
            ):
                yield catalog.load_document(document_id)

    with _create_pool(build_settings, workers, scheduler) as pool, ThreadPoolExecutor(1) as executor:
        documents = iter_documents_to_parse()
        first_documents = list(islice(documents, 1))
        is_incremental = bool(first_documents and scanner.stored_digests) and not outdated_ids
        # The workers take seconds to start, in which a thread imports the linker and loads what a build reuses.
        preloading = executor.submit(_create_publisher, database.directory, pool, should_preload=is_incremental)
        if workers == 0:
            preloading.result()
        for result in pool.run(chain(first_documents, documents)):
            if isinstance(result, DocumentFailure):
                scanner.record_failure(result.document, result.cause)
                continue
            publisher = preloading.result()  # It reads the documents, which must not change meanwhile.
            with database.begin_transaction():
                # The settings are stored only after a batch has parsed successfully with them.
                database.set_state("settings", settings.encode_settings(build_settings))
                for parsed in result:
                    catalog.store_document(parsed, **current_fingerprints)
                    scanner.record_success(parsed.listing.id)
                    previous_digest = scanner.stored_digests.get(parsed.listing.id)
                    added_count += previous_digest is None
                    reparsed_count += previous_digest == parsed.digest
                    done_count += 1
            publisher.preload_documents(database, [parsed.listing.id for parsed in result])
            expected_count = scanner.changed_file_count + len(outdated_ids)
            progress(done_count, expected_count if done_count <= expected_count else None)
        if not done_count and build_settings != settings.decode_settings(
            database.get_state("settings"), database.directory
        ):
            pool.check_setup()
        publisher = preloading.result()
        with database.begin_transaction():
            database.set_state("settings", settings.encode_settings(build_settings))
            scan = scanner.finish()
            missing_ids = catalog.get_missing_ids()
            if missing_ids != previously_missing_ids:
                database.update_revision()
            pruned_ids = (scan.missing_ids if inputs else missing_ids) if prune else set()
            removed_ids = sorted(scan.superseded_ids | pruned_ids)
            is_erasing = prune and bool(removed_ids or database.get_state("erasure"))
            releases = begin_erasure(database, set(removed_ids)) if is_erasing else ()
            if removed_ids and not is_erasing:
                database.set_state("erasure", "deferred")
            remove_documents(database, [*removed_ids, *scan.renamed])
            publisher.publish(database)
    updated_count = done_count - added_count - reparsed_count
    open_version_count = finish_erasure(database)
    restored_ids = previously_missing_ids - missing_ids - scan.renamed.keys()
    for document_id in sorted(damaged_ids - scanner.input_digests.keys() - missing_ids - scan.renamed.keys()):
        scanner.record_failure(
            document_id, "its stored text is damaged, and its file was not found. Build the file again, or remove it"
        )
    return BuildChanges(
        added=added_count - sum(document_id not in scanner.stored_digests for document_id in scan.renamed.values()),
        updated=updated_count,
        unchanged=sum(
            scanner.stored_digests.get(document_id) == digest
            for document_id, digest in scanner.input_digests.items()
            if document_id not in restored_ids and document_id not in damaged_ids
        ),
        reparsed=reparsed_count,
        removed=tuple(removed_ids),
        missing=tuple(sorted(scan.missing_ids - pruned_ids)),
        restored=tuple(sorted(restored_ids)),
        renamed=dict(sorted(scan.renamed.items())),
        unlocated=tuple(sorted(scan.unlocated_ids)),
        erasure=Erasure(releases, open_version_count) if is_erasing else None,
        problems=tuple(scanner.problems),
        worker_deaths=pool.death_count,
    )


def _create_publisher(
    directory: Path, pool: DocumentPool[ParsedDocumentRow], *, should_preload: bool
) -> GraphPublisher:
    """Return a publisher that links on `pool`. With `should_preload`, it has loaded the knowledge base `directory`."""
    from termloom.storage.partitioned_linking import run_task_on_pool
    from termloom.storage.publisher import GraphPublisher

    publisher = GraphPublisher(run_task=partial(run_task_on_pool, pool))
    if should_preload:
        with suppress(TermloomError):  # The build may repair a damaged document before it publishes.
            publisher.load_previous_state(directory)
    return publisher


def _create_pool(
    build_settings: Settings, workers: int | None, scheduler: str | None
) -> DocumentPool[ParsedDocumentRow]:
    if scheduler is None:
        return DocumentPool(partial(parse_documents, build_settings), workers)
    from termloom.storage.dask_pool import DaskDocumentPool

    return DaskDocumentPool(build_settings, scheduler)


def remove_documents(database: Database, document_ids: Sequence[str]) -> None:
    """Delete the documents with `document_ids`, and their source file records, from `database`."""
    source_files = SourceFileIndex(database)
    for document_id in document_ids:
        source_files.detach_document(document_id)
    DocumentCatalog(database).remove_documents(document_ids)
    source_files.remove_unused_files()
