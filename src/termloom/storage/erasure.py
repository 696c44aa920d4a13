"""Erasure of removed documents from every file of a knowledge base, except from its releases.

The state key `erasure` is `deferred` while old files may hold the text of a document that an ordinary build
dropped, and `pending` from the commit of a removal until its files are erased, so that a killed run is resumed.
"""

import shutil
from collections.abc import Collection
from contextlib import suppress

from msgspec import Struct

from termloom.core.cache import get_cache_directory
from termloom.core.errors import TermloomError
from termloom.core.fingerprints import hash_values
from termloom.core.rdf_terms import format_iri, format_literal
from termloom.storage.database import Database
from termloom.storage.derived_cache import DERIVED_DIRECTORY
from termloom.storage.document_catalog import DocumentCatalog
from termloom.storage.history import ReviewHistory
from termloom.storage.release_graphs import iter_release_lines
from termloom.storage.versions import VERSIONS_DIRECTORY, remove_versions

ERASED_VERSION = "erased"
"""The value of the state key `previous` after an erasure deleted that version."""
_CLEAR_QUOTES_SQL = """UPDATE decisions SET decision = json_remove(decision, '$.document', '$.sentence', '$.start')
    WHERE json_extract(decision, '$.sentence') = ?"""


class Erasure(Struct, frozen=True):
    """The copies of erased text that remain.

    `releases` are the names of the releases that cite or quote an erased document. `open_versions` counts
    the old graph versions that a running reader holds; the next write after it exits deletes them.
    """

    releases: tuple[str, ...] = ()
    open_versions: int = 0


def begin_erasure(database: Database, document_ids: Collection[str]) -> tuple[str, ...]:
    """Schedule the erasure of `document_ids`. Call it in the transaction that removes them, before it does.

    Their sentences are deleted from the decisions in `database`. Return the releases that cite or quote them.
    """
    documents = {document.id: document.text for document in DocumentCatalog(database).iter_documents(document_ids)}
    quotes = database.execute(
        "SELECT json_extract(decision, '$.document'), json_extract(decision, '$.sentence') AS sentence "
        "FROM decisions WHERE sentence != ''"
    ).fetchall()
    stored_ids = DocumentCatalog(database).get_digests(include_missing=True)
    for document_id, sentence in quotes:
        is_renamed = document_id not in stored_ids and any(sentence in text for text in documents.values())
        if document_id in document_ids or is_renamed:
            database.execute(_CLEAR_QUOTES_SQL, (sentence,))
    database.set_state("erasure", "pending")
    database.update_revision()
    return _find_quoting_releases(database, document_ids)


def _find_quoting_releases(database: Database, document_ids: Collection[str]) -> tuple[str, ...]:
    """Return the releases with one of `document_ids` or, since a document may have been renamed, its sentences."""
    if not (releases := ReviewHistory(database).list_releases()):
        return ()
    values = [("dcterms:identifier", document_id) for document_id in document_ids]
    for record in DocumentCatalog(database).iter_records(document_ids):
        values += [("oa:exact", parsed.definition.quote.text) for parsed in record.definitions]
    line_ends = {f"{format_iri(predicate)} {format_literal(value)} .\n".encode() for predicate, value in values}
    return tuple(
        release.name
        for release in releases
        if any(line.partition(b" ")[2] in line_ends for line in iter_release_lines(database, release.name))
    )


def finish_erasure(database: Database) -> int:
    """Erase the free pages of `database`, its derived files and its old versions, if an erasure is pending.

    Return the number of old versions that a reader still holds. It must run outside a transaction.
    """
    if database.get_state("erasure") != "pending":
        return 0
    directory, current_name = database.directory, database.get_state("current")
    remove_versions(directory, keep=(current_name,))
    if (directory / DERIVED_DIRECTORY).exists():
        shutil.rmtree(directory / DERIVED_DIRECTORY)
    with suppress(TermloomError):  # A cache that cannot be written holds nothing of this knowledge base.
        for joined_index in get_cache_directory("targets").glob(f"*/*/concepts-{hash_values(directory.resolve())}"):
            shutil.rmtree(joined_index)
    database.execute("VACUUM")
    database.set_state("erasure", "")
    return sum(version.name != current_name for version in (directory / VERSIONS_DIRECTORY).glob("*"))
