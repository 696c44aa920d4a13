"""Database access to the documents of a knowledge base and their extraction results."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Literal

import msgspec
from msgspec import Struct

from termloom.core.errors import TermloomError
from termloom.corpus.document import Document
from termloom.storage import blobs
from termloom.storage.database import Database
from termloom.terminology.records import DocumentRecord

_MISSING_IDS_SQL = "SELECT document FROM holdings GROUP BY document HAVING NOT max(present)"


class Listing(Struct, frozen=True):
    """A document in brief. Of its `definitions`, the `partial` were parsed in part, and the `unparsed` not at all."""

    id: str
    title: str
    url: str
    definitions: int
    partial: int
    unparsed: int


class ParsedDocumentRow(Struct, frozen=True):
    """A parsed document, ready to store. `content`, `record` and `draft` are blobs; `keys` are definition keys."""

    listing: Listing
    digest: str
    content: bytes
    record: bytes
    draft: bytes
    keys: tuple[str, ...]


def compute_document_digest(document: Document) -> str:
    """Return a hexadecimal digest of the content and metadata of `document`."""
    return hashlib.sha256(msgspec.msgpack.encode(document)).hexdigest()[:32]


class DocumentCatalog:
    """Reader and writer of the documents, records, drafts and definition keys in `database`.

    A *missing* document is absent from all of its source files. It stays stored, but is not listed or linked.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def list_documents(self) -> list[Listing]:
        """Return a summary of each document, ordered by id."""
        rows = self._database.execute(
            "SELECT id, title, url, definitions, partial, unparsed FROM documents "
            f"WHERE id NOT IN ({_MISSING_IDS_SQL}) ORDER BY id"
        )
        return [Listing(*row) for row in rows]

    def get_digests(self, *, include_missing: bool = False) -> dict[str, str]:
        """Return the content digest of each document by id, for missing ones only if `include_missing` is set."""
        query = f"SELECT id, digest FROM documents WHERE ? OR id NOT IN ({_MISSING_IDS_SQL})"
        return dict(self._database.execute(query, (include_missing,)))

    def get_missing_ids(self) -> set[str]:
        """Return the ids of the missing documents."""
        return set(self._database.fetch_column(_MISSING_IDS_SQL))

    def find_damaged_ids(self, column: Literal["content", "record"]) -> set[str]:
        """Return the ids of the documents whose blob in `column` is lost or fails its checksum."""
        query = f"SELECT id, CAST({column} AS BLOB) FROM documents LEFT JOIN contents ON document = id"
        return {document_id for document_id, blob in self._database.execute(query) if not blobs.is_intact(blob or b"")}

    def iter_documents(self, document_ids: Iterable[str]) -> Iterator[Document]:
        """Yield the stored documents with `document_ids`, skipping the damaged ones."""
        for document_id in document_ids:
            with suppress(TermloomError):
                yield self.load_document(document_id)

    def iter_records(self, document_ids: Iterable[str]) -> Iterator[DocumentRecord]:
        """Yield the extraction records of `document_ids`, skipping the damaged ones."""
        for document_id in document_ids:
            with suppress(TermloomError):
                yield self.load_record(document_id)

    def _fetch_blob(self, column: Literal["content", "record"], document_id: str) -> bytes:
        query = f"SELECT CAST({column} AS BLOB) FROM contents WHERE document = ?"
        return b"".join(self._database.fetch_column(query, document_id))

    def find_outdated_ids(self, fingerprint: str) -> list[str]:
        """Return the ids of the documents whose parsing fingerprint differs from `fingerprint`."""
        return self._database.fetch_column("SELECT id FROM documents WHERE recipe != ? ORDER BY id", fingerprint)

    def load_document(self, document_id: str) -> Document:
        """Return the stored document `document_id`. Raises `TermloomError` if its blob is corrupt."""
        blob = self._fetch_blob("content", document_id)
        try:
            return blobs.decode_blob(blob, Document)
        except blobs.DECODE_ERRORS as error:
            raise TermloomError(
                f"{document_id}: its stored text is damaged. Run `termloom build`, which reads its file again."
            ) from error

    def load_record(self, document_id: str) -> DocumentRecord:
        """Return the extraction record of `document_id`. Raises `TermloomError` if it cannot be decoded."""
        blob = self._fetch_blob("record", document_id)
        try:
            return blobs.decode_blob(blob, DocumentRecord)
        except blobs.DECODE_ERRORS as error:
            raise TermloomError(
                f"{document_id}: its stored readings are from another termloom, or damaged. Run `termloom build`; "
                "if that does not help, remove the document and build its file again."
            ) from error

    def iter_record_keys(self) -> Iterator[tuple[str, str, str]]:
        """Return each document's id, with the digest and parsing fingerprint that determine its record."""
        query = f"SELECT id, digest, recipe FROM documents WHERE id NOT IN ({_MISSING_IDS_SQL})"
        return iter(self._database.execute(query).fetchall())

    def get_record_key(self, document_id: str) -> tuple[str, str, str]:
        """Return the item of `iter_record_keys` for the stored document `document_id`."""
        query = "SELECT id, digest, recipe FROM documents WHERE id = ?"
        record_key: tuple[str, str, str] = self._database.execute(query, (document_id,)).fetchone()
        return record_key

    def load_draft_blob(self, document_id: str, fingerprint: str) -> bytes:
        """Return the encoded draft of `document_id`, or empty bytes if it was not built with `fingerprint`."""
        return b"".join(
            self._database.fetch_column(
                "SELECT draft FROM drafts WHERE document = ? AND recipe = ?", document_id, fingerprint
            )
        )

    def find_documents_with_definition(self, key: str) -> list[str]:
        """Return the ids of the documents that contain the definition with `key`."""
        return self._database.fetch_column(
            "SELECT document FROM definitions WHERE key = ? "
            "AND (SELECT max(present) FROM holdings WHERE holdings.document = definitions.document) IS NOT 0",
            key,
        )

    def store_document(self, parsed: ParsedDocumentRow, *, parsing_fingerprint: str, draft_fingerprint: str) -> None:
        """Insert or replace `parsed`, tagged with `parsing_fingerprint` and `draft_fingerprint`."""
        listing, execute = parsed.listing, self._database.execute
        execute(
            "INSERT INTO documents VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET "
            "title = ?2, url = ?3, definitions = ?4, partial = ?5, unparsed = ?6, digest = ?7, recipe = ?8",
            (*msgspec.structs.astuple(listing), parsed.digest, parsing_fingerprint),
        )
        execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?)", (listing.id, parsed.content, parsed.record))
        self.store_draft(listing.id, parsed.draft, parsed.keys, draft_fingerprint)
        self._database.update_revision()

    def store_draft(self, document_id: str, draft: bytes, keys: Iterable[str], fingerprint: str) -> None:
        """Replace the encoded `draft` and the definition `keys` of `document_id`, tagged with `fingerprint`."""
        with self._database.begin_transaction():
            self._database.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?)", (document_id, fingerprint, draft))
            self._database.execute("DELETE FROM definitions WHERE document = ?", (document_id,))
            self._database.executemany(
                "INSERT OR IGNORE INTO definitions VALUES (?, ?)", [(document_id, key) for key in keys]
            )

    def remove_documents(self, document_ids: Collection[str]) -> None:
        """Delete the documents with `document_ids`, and mark the graph as outdated."""
        if document_ids:
            self._database.executemany(
                "DELETE FROM documents WHERE id = ?", [(document_id,) for document_id in document_ids]
            )
            self._database.update_revision()
