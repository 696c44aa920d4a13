"""SQLite index of a target, stored in the user's private cache and reused while the target is unchanged."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Self

import msgspec

from termloom.core.cache import ensure_entry, get_cache_directory
from termloom.core.errors import TermloomError, UsageError
from termloom.core.fingerprints import compute_code_fingerprint, hash_paths, hash_values
from termloom.core.hierarchy import compute_distances
from termloom.core.progress import ProgressCallback
from termloom.nlp.normalization import to_american_spelling
from termloom.nlp.tokenizer import tokenize_name
from termloom.targets import read_target
from termloom.targets.identifiers import parse_licensed_code
from termloom.targets.records import UNFILTERED, Filters, TargetConcept
from termloom.targets.releases import list_release_files

_MAX_HASHED_BYTES = 64 << 20
_decode = msgspec.msgpack.Decoder(TargetConcept).decode
_CREATE_TABLES_SQL = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000;
    CREATE TABLE concepts (row INTEGER PRIMARY KEY, id TEXT, record BLOB);
    CREATE TABLE names (key TEXT, row INTEGER);
    CREATE TABLE parents (key TEXT, row INTEGER);
    CREATE TABLE xrefs (key TEXT, row INTEGER);
"""
_CREATE_INDEXES_SQL = """
    CREATE INDEX by_id ON concepts (id);
    CREATE INDEX by_name ON names (key, row);
    CREATE INDEX by_parent ON parents (key, row);
    CREATE INDEX by_xref ON xrefs (key, row);
"""


class TargetIndex:
    """The non-obsolete concepts of the target at `path` that pass `filters`, numbered from 0.

    Opening builds the index if the target is new or has changed, and reports to `progress`. Raises `UsageError`
    if `path` does not exist, and `TermloomError` if the target cannot be read or the index cannot be written.
    `cache_directory` replaces the user's cache.
    """

    def __init__(
        self,
        path: str | Path,
        *,
        filters: Filters = UNFILTERED,
        progress: ProgressCallback | None = None,
        cache_directory: Path | None = None,
    ) -> None:
        self.path = Path(path)
        if not (self.path.is_file() or self.path.is_dir()):
            raise UsageError(f"{path}: no such file or folder.")
        fingerprint = _compute_target_fingerprint(self.path)

        def write_index(directory: Path) -> None:
            _write_database(directory / "concepts.sqlite", read_target(path, filters=filters), progress)
            if _compute_target_fingerprint(self.path) != fingerprint:
                raise TermloomError(f"{path}: it changed while it was being read. Try again.")

        self.directory = _ensure_index(
            (cache_directory or get_cache_directory("targets")) / hash_values(self.path.resolve(), filters),
            (fingerprint, compute_code_fingerprint(__name__)),
            write_index,
        )
        uri = f"{(self.directory / 'concepts.sqlite').resolve().as_uri()}?immutable=1"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def __len__(self) -> int:
        return int(self._database.execute("SELECT max(row) + 1 FROM concepts").fetchone()[0])

    def __iter__(self) -> Iterator[TargetConcept]:
        return self._query_concepts("ORDER BY row")

    def __getitem__(self, row: int) -> TargetConcept:
        return _decode(self._database.execute("SELECT record FROM concepts WHERE row = ?", (row,)).fetchone()[0])

    def get(self, id: str) -> TargetConcept | None:
        """Return the concept with this `id`, or None."""
        return next(self._query_concepts("WHERE id = ?", id), None)

    def find_by_name(self, name: str) -> list[TargetConcept]:
        """Return the concepts with a label or synonym, of any scope, that has the same tokens as `name`."""
        key = " ".join(tokenize_name(name))
        return self._find_by_key("names", key) or self._find_by_key("names", to_american_spelling(key))

    def find_by_xref(self, xref: str) -> list[TargetConcept]:
        """Return the concepts with this `xref`. A UMLS or SNOMED CT code may be in any notation."""
        return self._find_by_key("xrefs", parse_licensed_code(xref) or xref)

    def get_children(self, id: str) -> list[TargetConcept]:
        """Return the direct children of the concept `id`."""
        return self._find_by_key("parents", id)

    def count_children(self, id: str) -> int:
        """Return the number of direct children of the concept `id`."""
        return int(self._database.execute("SELECT count(*) FROM parents WHERE key = ?", (id,)).fetchone()[0])

    def get_ancestors(self, id: str, *, max_distance: int = 100) -> dict[str, int]:
        """Return the distance to each ancestor of `id`, up to `max_distance`. Cycles, as in UMLS, are tolerated."""
        return compute_distances(
            id, lambda child: concept.parents if (concept := self.get(child)) else (), max_distance=max_distance
        )

    def get_derived_directory(self, name: str, key: str, write: Callable[[Path], None]) -> Path:
        """Return the cache directory `name`, which `write` fills again whenever the target or `key` changes."""
        return _ensure_index(self.directory / name, key, write)

    def close(self) -> None:
        """Close the database connection."""
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _find_by_key(self, table: str, key: str) -> list[TargetConcept]:
        return list(self._query_concepts(f"WHERE row IN (SELECT row FROM {table} WHERE key = ?)", key))

    def _query_concepts(self, clause: str, *values: str) -> Iterator[TargetConcept]:
        return (_decode(row[0]) for row in self._database.execute(f"SELECT record FROM concepts {clause}", values))


def _compute_target_fingerprint(path: Path) -> str:
    """Fingerprint the target at `path`: by content if it is small, else by sizes, inodes and timestamps."""
    try:
        stats = {file: file.stat() for file in list_release_files(path)}
        if sum(stat.st_size for stat in stats.values()) <= _MAX_HASHED_BYTES:
            return hash_values([(file.name, hash_paths(file)) for file in stats])
    except OSError as error:
        raise TermloomError(f"{error.filename}: {(error.strerror or '').lower()}") from error
    return hash_values(
        [(file.name, stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats.items()]
    )


def _ensure_index(cache_directory: Path, key: object, write: Callable[[Path], None]) -> Path:
    try:
        return ensure_entry(cache_directory, key, write)
    except (OSError, sqlite3.OperationalError) as error:
        raise TermloomError(
            f"{cache_directory}: the index cannot be written: {error}. TERMLOOM_CACHE moves it."
        ) from error


def _write_database(path: Path, concepts: Iterable[TargetConcept], progress: ProgressCallback | None) -> None:
    numbered, encode = enumerate(concepts), msgspec.msgpack.Encoder().encode
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_CREATE_TABLES_SQL)
        while batch := list(islice(numbered, 5000)):
            database.executemany(
                "INSERT INTO concepts VALUES (?, ?, ?)",
                [(row_number, concept.id, encode(concept)) for row_number, concept in batch],
            )
            for table, get_keys in _KEY_FUNCTIONS.items():
                rows = [(key, row) for row, concept in batch for key in get_keys(concept)]
                database.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)
            if progress:
                progress(batch[-1][0] + 1, None)
        database.executescript(_CREATE_INDEXES_SQL)


_KEY_FUNCTIONS: dict[str, Callable[[TargetConcept], Iterable[str]]] = {
    "names": lambda concept: {" ".join(tokenize_name(name)) for name in concept.names},
    "parents": lambda concept: concept.parents,
    "xrefs": lambda concept: {parse_licensed_code(xref) or xref for xref in concept.xrefs},
}
