"""Compiles concepts into the SQLite file that `ConceptSource` reads, in batches because UMLS has millions."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import msgspec
import numpy as np

from termloom.core.progress import ProgressCallback
from termloom.retrieval.indexing.compositions import Composition, iter_compositions, select_compositions
from termloom.retrieval.indexing.name_keys import iter_name_senses
from termloom.retrieval.indexing.records import IndexConcept
from termloom.targets.relations import ISA

_MAX_HIERARCHY_DEPTH = 12
_SCHEMA = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000;
    CREATE TABLE concepts (row INTEGER PRIMARY KEY, id TEXT UNIQUE, record BLOB);
    CREATE TABLE sizes (row INTEGER PRIMARY KEY, size REAL);
    CREATE TABLE links (target TEXT, relation TEXT, source TEXT, PRIMARY KEY (target, relation, source)) WITHOUT ROWID;
    CREATE TABLE names (key TEXT, concept TEXT, rank INTEGER, written TEXT, PRIMARY KEY (key, rank, concept, written))
        WITHOUT ROWID;
    CREATE TABLE formulas (head TEXT, site TEXT, concept TEXT, basis TEXT, PRIMARY KEY (head, site)) WITHOUT ROWID;
"""


def compile_concepts(concepts: Iterable[IndexConcept], path: Path, progress: ProgressCallback | None) -> None:
    """Write `concepts` with their links, name keys, subtree sizes and compositions to a new database at `path`.

    `progress` is called with the number of concepts written so far.
    """
    compositions: list[Composition] = []
    concept_count, remaining, encode = 0, iter(concepts), msgspec.msgpack.Encoder().encode
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        insert = database.executemany
        while batch := list(islice(remaining, 5000)):
            insert("INSERT OR IGNORE INTO concepts VALUES (NULL, ?, ?)", [(c.id, encode(c)) for c in batch])
            links = [(id, relation, concept.id) for concept in batch for relation, id in concept.links]
            insert("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", links)
            names = [(key, *sense) for concept in batch for key, sense in iter_name_senses(concept)]
            insert("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)", names)
            compositions += chain.from_iterable(map(iter_compositions, batch))
            concept_count += len(batch)
            if progress:
                progress(concept_count, None)
        insert("INSERT INTO sizes VALUES (?, ?)", _compute_subtree_sizes(database))
        insert("INSERT INTO formulas VALUES (?, ?, ?, ?)", select_compositions(compositions))


def _compute_subtree_sizes(database: sqlite3.Connection) -> Iterable[tuple[int, float]]:
    """Return (row, number of concepts in its subtree) for each concept.

    A concept with several parents is divided equally among them. Cycles are tolerated.
    """
    (count,) = database.execute("SELECT count(*) FROM concepts").fetchone()
    rows = database.execute(
        "SELECT a.row, b.row FROM links JOIN concepts a ON a.id = source JOIN concepts b ON b.id = target "
        "WHERE relation = ?",
        (ISA,),
    )
    children, parents = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 2).T
    fractions = 1 / np.bincount(children, minlength=count + 1)[children]
    sizes = np.ones(count + 1)
    for _ in range(_MAX_HIERARCHY_DEPTH):
        sizes = 1.0 + np.bincount(parents, sizes[children] * fractions, count + 1)
    return enumerate(np.minimum(sizes, count)[1:].tolist(), 1)
