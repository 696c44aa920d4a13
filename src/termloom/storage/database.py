"""The SQLite file with a knowledge base's primary data. All else but `settings/` is derived from it.

It uses a rollback journal instead of a write-ahead log, so that it is a single file when closed and can
be opened on a read-only disk.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from termloom.core.errors import TermloomError, UsageError
from termloom.core.files import DATABASE_FILE_NAME as DATABASE_FILE_NAME
from termloom.storage.migrations import MIGRATIONS

FORMAT_VERSION = 3

StateKey = Literal["settings", "revision", "current", "previous", "location", "erasure"]
"""`revision` changes with each write that affects the graph. `current` and `previous` are version names.

`location` is the absolute path at the last build or removal. `erasure.py` describes `erasure`.
"""

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, url TEXT NOT NULL, definitions INTEGER NOT NULL,
    partial INTEGER NOT NULL, unparsed INTEGER NOT NULL, digest TEXT NOT NULL, recipe TEXT NOT NULL);
CREATE TABLE contents (
    document TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, content BLOB NOT NULL, record BLOB NOT NULL);
CREATE TABLE drafts (
    document TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE, recipe TEXT NOT NULL, draft BLOB NOT NULL);
CREATE TABLE definitions (
    document TEXT NOT NULL REFERENCES documents ON DELETE CASCADE, key TEXT NOT NULL, PRIMARY KEY (document, key)
) WITHOUT ROWID;
CREATE INDEX definitions_by_key ON definitions (key);
CREATE TABLE files (path BLOB PRIMARY KEY, name TEXT NOT NULL, digest TEXT);
CREATE TABLE holdings (
    document TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    file BLOB NOT NULL REFERENCES files ON DELETE CASCADE, present INTEGER NOT NULL, PRIMARY KEY (document, file)
) WITHOUT ROWID;
CREATE INDEX holdings_by_file ON holdings (file);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY, decision TEXT NOT NULL, made TEXT NOT NULL, note TEXT NOT NULL, undone TEXT,
    reviewer TEXT NOT NULL DEFAULT '');
CREATE TABLE releases (
    number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, made TEXT NOT NULL, size INTEGER NOT NULL,
    terms BLOB NOT NULL, triples BLOB NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Database:
    """Connection to the SQLite file of the knowledge base in `directory`. `create` initializes a missing one.

    The transactions of a connection with `is_writer` take SQLite's write lock at their start.
    One with an earlier `format_version` can be read as it is, and must be upgraded by `migrate` before a write.
    Raises `UsageError` if there is none, and `TermloomError` if it is corrupt or has a newer format.
    """

    def __init__(self, directory: Path, *, create: bool = False, is_writer: bool = False) -> None:
        self.directory, self._is_writer = directory, is_writer
        if not create and not (directory / DATABASE_FILE_NAME).is_file():
            raise _create_missing_error(directory)
        self._connection = sqlite3.connect(
            directory / DATABASE_FILE_NAME, timeout=60, isolation_level=None, check_same_thread=False
        )
        self.execute = self._connection.execute
        self.executemany = self._connection.executemany
        try:
            self.format_version = self._check_format(create)
            self.execute("PRAGMA foreign_keys = ON")
            self.execute("PRAGMA cache_spill = OFF")  # a spill would lock readers out until the commit
        except BaseException:
            self.close()
            raise

    def _check_format(self, create: bool) -> int:
        version, table_count = self.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version > FORMAT_VERSION:
            raise TermloomError(
                f"{self.directory}: this knowledge base has format {version}, "
                f"and this termloom reads format {FORMAT_VERSION}. "
                "Upgrade termloom. Nothing was changed."
            )
        if version in MIGRATIONS:
            for table, query in MIGRATIONS[version].views.items():
                self.execute(f"CREATE TEMP VIEW {table} AS {query}")
        if version > 0:
            return int(version)
        if table_count or (self.directory / "versions").exists():
            raise _create_corruption_error(self.directory)
        if not create:
            raise _create_missing_error(self.directory)
        self._connection.executescript(_SCHEMA)
        return FORMAT_VERSION

    def migrate(self) -> None:
        """Upgrade the database to `FORMAT_VERSION` in one transaction. The caller must hold the writer lock."""
        if self.format_version == FORMAT_VERSION:
            return
        with self.begin_transaction():
            for table in MIGRATIONS[self.format_version].views:
                self.execute(f"DROP VIEW temp.{table}")
            for version in range(self.format_version, FORMAT_VERSION):
                for statement in MIGRATIONS[version].statements:
                    self.execute(statement)
            self.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.format_version = FORMAT_VERSION

    def close(self) -> None:
        """Close the SQLite connection."""
        self._connection.close()

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """Context manager for a transaction: atomic for a writer, and a consistent snapshot for a reader.

        Within another transaction, it is part of that one.
        """
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if self._is_writer else "BEGIN")
        with self._connection:
            yield

    def fetch_column(self, query: str, *parameters: object) -> list[Any]:
        """Run the single-column SQL `query` with `parameters`, and return its values."""
        return [value for (value,) in self.execute(query, parameters)]

    def get_state(self, key: StateKey) -> str:
        """Return the value of `key` in the state table, or an empty string if it is unset."""
        return "".join(self.fetch_column("SELECT value FROM state WHERE key = ?", key))

    def set_state(self, key: StateKey, value: str) -> None:
        """Set `key` to `value` in the state table."""
        self.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))

    def update_revision(self) -> None:
        """Assign a new random revision, which marks the published graph as outdated."""
        self.set_state("revision", os.urandom(8).hex())


@contextmanager
def translate_storage_errors(directory: Path) -> Iterator[None]:
    """Context manager that re-raises disk and SQLite failures in `directory` as `TermloomError`."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise _create_corruption_error(directory) from error
        if not isinstance(error, sqlite3.OperationalError):
            raise
        raise _create_io_error(directory, str(error)) from error
    except OSError as error:
        raise _create_io_error(directory, error.strerror or str(error)) from error


@contextmanager
def open_for_reading(directory: Path) -> Iterator[Database]:
    """Context manager for the database in `directory`. Storage failures are raised as `TermloomError`."""
    with translate_storage_errors(directory), closing(Database(directory)) as database:
        yield database


def _create_missing_error(directory: Path) -> UsageError:
    return UsageError(f"{directory}: no knowledge base here. Make one with `termloom build`, or name one with --kb.")


def _create_corruption_error(directory: Path) -> TermloomError:
    return TermloomError(
        f"{directory / DATABASE_FILE_NAME}: damaged, or not termloom's. Restore it from a backup, "
        f"or build anew elsewhere."
    )


def _create_io_error(directory: Path, cause: str) -> TermloomError:
    return TermloomError(
        f"{directory}: {cause}. The last good version is intact. "
        "Check the disk's free space and the folder's permissions, then run the command again."
    )
