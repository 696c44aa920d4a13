"""Counts and documents of a knowledge base."""

from contextlib import closing
from pathlib import Path

from msgspec import Struct

from termloom.core.errors import TermloomError
from termloom.core.files import StrPath
from termloom.corpus.document import Document
from termloom.storage import settings
from termloom.storage.current_version import open_current_version
from termloom.storage.database import FORMAT_VERSION, open_for_reading
from termloom.storage.document_catalog import DocumentCatalog, Listing
from termloom.storage.history import Release, ReviewHistory
from termloom.terminology.decisions import Decision


class Status(Struct, frozen=True, kw_only=True):
    """`definitions` counts all that were found, doubtful ones included; the `partial` and `unparsed` are among them.

    `graph` counts what the last version holds, which was published at `updated`. An `unfinished` build has stored more
    than that, and is still running or was stopped. `waiting` counts the `decisions` whose target is absent.
    `missing` counts the stored documents that left the terminology because they were deleted from their files.
    """

    format: int = FORMAT_VERSION
    updated: str | None
    unfinished: bool
    documents: int
    missing: int
    definitions: int
    partial: int
    unparsed: int
    graph: dict[str, int]
    decisions: int
    waiting: int
    releases: list[Release]
    settings: dict[str, str]


def status(kb: StrPath = "terminology") -> Status:
    """Return the counts and settings of `kb`. This also works during a build, including the first."""
    directory, manifest, unapplied_count = Path(kb), None, 0
    with open_for_reading(directory) as database:
        if database.get_state("current"):
            with closing(open_current_version(directory)) as version:
                manifest, unapplied_count = version.manifest, len(version.read_part("unapplied", list[Decision]))
        with database.begin_transaction():
            listings, history = DocumentCatalog(database).list_documents(), ReviewHistory(database)
            build_settings = settings.decode_settings(database.get_state("settings"), directory)
            setting_values = {
                "base": build_settings.base,
                "model": build_settings.model,
                "grammar": build_settings.grammar and build_settings.grammar.name,
                "shapes": ", ".join(path.name for path in build_settings.shapes),
                "classes": ", ".join(path.name for path in build_settings.classes),
                "seed": build_settings.seed and build_settings.seed.name,
                "frames": ", ".join(path.name for path in build_settings.frames),
                "prefer": build_settings.prefer,
            }
            return Status(
                format=database.format_version,
                updated=manifest.made if manifest else None,
                unfinished=not manifest or manifest.revision != database.get_state("revision"),
                documents=len(listings),
                missing=len(DocumentCatalog(database).get_missing_ids()),
                definitions=sum(listing.definitions for listing in listings),
                partial=sum(listing.partial for listing in listings),
                unparsed=sum(listing.unparsed for listing in listings),
                graph=manifest.counts if manifest else {},
                decisions=len(history.list_active_decisions()),
                waiting=unapplied_count,
                releases=history.list_releases(),
                settings={name: value for name, value in setting_values.items() if value},
            )


def list_documents(kb: StrPath = "terminology") -> list[Listing]:
    """Return a listing of each document stored in `kb`, sorted by id."""
    with open_for_reading(Path(kb)) as database:
        return DocumentCatalog(database).list_documents()


def stored_document(id: str, kb: StrPath = "terminology") -> Document:
    """Return the document `id` of `kb`, or raise `TermloomError`. Offsets in the graph index its `text`."""
    with open_for_reading(Path(kb)) as database, database.begin_transaction():
        if not database.fetch_column("SELECT id FROM documents WHERE id = ?", id):
            raise TermloomError(f"{id}: no document has this id. See `termloom status --documents`.")
        return DocumentCatalog(database).load_document(id)
