"""The source file of each document. Paths are relative to the knowledge base, and are not in the graph."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from termloom.core.files import StrPath
from termloom.storage.database import DATABASE_FILE_NAME, Database, open_for_reading


class SourceFileIndex:
    """Mapping between source files and documents in `database`.

    A document is *present* in a file if the last complete read found it, and *absent* if only an earlier did.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._root = database.directory.resolve()

    def update_location(self) -> None:
        """Record the location of the knowledge base. If it has moved without its sources, correct their paths."""
        location = self._database.get_state("location")
        old_root = Path.from_uri(location) if location else self._root
        if old_root != self._root and is_deleted(old_root / DATABASE_FILE_NAME):
            moves_by_root = defaultdict(list)
            for key, name in self._database.execute("SELECT path, name FROM files").fetchall():
                path = Path(os.path.normpath(old_root / os.fsdecode(key)))
                moves_by_root[get_source_root(path, name)].append((self._decode_path(key), path))
            for source_root, moves in moves_by_root.items():
                if not is_deleted(source_root) and all(is_deleted(stale_path) for stale_path, _ in moves):
                    for stale_path, path in moves:
                        self.move_file(stale_path, path)
        if location != self._root.as_uri():
            self._database.set_state("location", self._root.as_uri())

    def get_file_names(self) -> dict[Path, str]:
        """Return the name of each source file, by path."""
        return {self._decode_path(key): name for key, name in self._database.execute("SELECT path, name FROM files")}

    def get_file_digest(self, file: Path) -> str | None:
        """Return the recorded digest of `file`, or None unless all its documents are stored and up to date."""
        return next(
            iter(self._database.fetch_column("SELECT digest FROM files WHERE path = ?", self._encode_path(file))), None
        )

    def get_documents(self, file: Path) -> dict[str, bool]:
        """Return the ids of the documents that came from `file`, each with whether it is still present."""
        return dict(
            self._database.execute("SELECT document, present FROM holdings WHERE file = ?", (self._encode_path(file),))
        )

    def get_files(self, document_id: str) -> dict[Path, bool]:
        """Return the files that `document_id` came from, each with whether it still exists and contains it."""
        rows = self._database.execute("SELECT file, present FROM holdings WHERE document = ?", (document_id,))
        return {self._decode_path(key): present and not is_deleted(self._decode_path(key)) for key, present in rows}

    def register_file(self, file: Path, name: str, document_ids: Iterable[str], *, digest: str | None = None) -> None:
        """Record `file` with its `name` and `digest`, and mark `document_ids` as present in it."""
        key = self._encode_path(file)
        self._database.execute(
            "INSERT INTO files VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = ?2, digest = ?3",
            (key, name, digest),
        )
        self._database.executemany(
            "INSERT OR REPLACE INTO holdings VALUES (?, ?, 1)", [(document_id, key) for document_id in document_ids]
        )

    def mark_absent(self, file: Path, document_ids: Iterable[str]) -> None:
        """Mark `document_ids` as no longer present in `file`."""
        key = self._encode_path(file)
        self._database.executemany(
            "UPDATE holdings SET present = 0 WHERE document = ? AND file = ?",
            [(document_id, key) for document_id in document_ids],
        )

    def mark_deleted(self, file: Path) -> None:
        """Mark all documents of `file` as absent, and clear its digest so that it is read if it returns."""
        key = self._encode_path(file)
        self._database.execute("UPDATE holdings SET present = 0 WHERE file = ? AND present", (key,))
        self._database.execute("UPDATE files SET digest = NULL WHERE path = ? AND digest NOT NULL", (key,))

    def move_file(self, old_path: Path, new_path: Path) -> None:
        """Reassign the documents of `old_path` to `new_path`, which inherits its record unless it has one."""
        if old_path == new_path:
            return
        self._database.execute(
            "INSERT OR IGNORE INTO files SELECT ?, name, digest FROM files WHERE path = ?",
            (self._encode_path(new_path), self._encode_path(old_path)),
        )
        self._database.execute(
            "UPDATE OR IGNORE holdings SET file = ? WHERE file = ?",
            (self._encode_path(new_path), self._encode_path(old_path)),
        )
        self._database.execute("DELETE FROM files WHERE path = ?", (self._encode_path(old_path),))

    def detach_document(self, document_id: str) -> None:
        """Unlink `document_id` from its files before it is replaced or removed, so that they are read again."""
        self._database.execute(
            "UPDATE files SET digest = NULL WHERE path IN (SELECT file FROM holdings WHERE document = ? AND present)",
            (document_id,),
        )
        self._database.execute("DELETE FROM holdings WHERE document = ?", (document_id,))

    def remove_unused_files(self) -> None:
        """Delete the records of files without documents, which frees their names."""
        self._database.execute("DELETE FROM files WHERE path NOT IN (SELECT file FROM holdings)")

    def _encode_path(self, file: Path) -> bytes:
        return os.fsencode(os.path.relpath(file, self._root) if file.drive == self._root.drive else file)

    def _decode_path(self, key: bytes) -> Path:
        return Path(os.path.normpath(self._root / os.fsdecode(key)))


def iter_source_paths(kb: StrPath | None) -> Iterator[Path]:
    """Yield the files that the knowledge base `kb` was built from, or nothing if there is none."""
    if kb is not None and Path(kb, DATABASE_FILE_NAME).is_file():
        with open_for_reading(Path(kb)) as database:
            paths = list(SourceFileIndex(database).get_file_names())
        yield from paths


def get_source_root(file: Path, name: str) -> Path:
    """Return the directory that the `name` of `file` is relative to."""
    return file.parents[min(name.count("/"), len(file.parents) - 1)]


def is_deleted(file: Path) -> bool:
    """Return whether `file` was deleted or moved, as opposed to existing or being inaccessible."""
    try:
        file.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
