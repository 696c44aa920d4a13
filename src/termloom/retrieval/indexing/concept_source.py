"""The concepts to index with, compiled once into SQLite and loaded on demand."""

import math
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from termloom.core.errors import TermloomError, UsageError
from termloom.core.fingerprints import compute_code_fingerprint, hash_values
from termloom.core.hierarchy import compute_distances
from termloom.core.progress import ProgressCallback
from termloom.nlp.normalization import CACHE_SIZE
from termloom.retrieval.indexing.name_keys import NameSense
from termloom.retrieval.indexing.records import IndexConcept
from termloom.retrieval.indexing.tokens import compute_phrase_key
from termloom.storage.database import open_for_reading
from termloom.storage.derived_cache import ensure_cache_entry
from termloom.targets.index import TargetIndex
from termloom.targets.records import UNFILTERED, Filters
from termloom.targets.relations import ISA, PART_OF

_DATABASE_FILE_NAME = "concepts.sqlite"
_MIN_CONCEPT_COUNT = 1000
"""Lower bound on the source size in specificity. Without it, a parent of 3 among 10 concepts would be very
general.
"""
_decode_concept = msgspec.msgpack.Decoder(IndexConcept).decode


class NameEntry(NamedTuple):
    """The `senses` of a key, best rank first, and whether the key `is_prefix` of a longer name."""

    senses: tuple[NameSense, ...]
    is_prefix: bool


class ConceptSource:
    """The concepts of the knowledge base `kb`, of the target `ontology`, or of both. Thread-safe.

    `version` changes whenever the concepts may have changed. Raises `UsageError` if neither source is given,
    or if `filters` are given without `ontology`.
    """

    def __init__(
        self,
        kb: str | Path | None = None,
        ontology: str | Path | None = None,
        *,
        filters: Filters = UNFILTERED,
        progress: ProgressCallback | None = None,
    ) -> None:
        self.kb = None if kb is None else Path(kb)
        self._kb_version = self._read_kb_version()
        self._progress, self._lock = progress, threading.Lock()
        if ontology is not None:
            with TargetIndex(ontology, filters=filters, progress=progress) as index:
                directory = self._compile_target(index)
                self.version = f"{index.directory.name}-{directory.name}"
        elif self.kb is None or filters != UNFILTERED:
            raise UsageError("Give an ontology to filter." if self.kb else "Give a knowledge base or an ontology.")
        else:
            self.version = f"{self._kb_version}-{compute_code_fingerprint(__name__)}"
            directory = ensure_cache_entry(
                self.kb,
                "concepts",
                self.version,
                lambda directory: _compile_database(directory, self.kb, None, progress),
            )
        self._path = directory / _DATABASE_FILE_NAME
        uri = f"{self._path.resolve().as_uri()}?immutable=1"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._concept_count = int(self._fetch_rows("SELECT coalesce(max(row), 0) FROM concepts")[0][0])
        self.find_entry = lru_cache(4 * CACHE_SIZE)(self._load_entry)
        self.get = lru_cache(CACHE_SIZE)(self._load_concept)
        self.get_specificity = lru_cache(CACHE_SIZE)(self._compute_specificity)
        self.find_composition = lru_cache(CACHE_SIZE)(self._load_composition)

    def __len__(self) -> int:
        return self._concept_count

    def __getitem__(self, concept_id: str) -> IndexConcept:
        if (concept := self.get(concept_id)) is None:
            raise KeyError(concept_id)
        return concept

    def find_by_name(self, name: str) -> list[IndexConcept]:
        """Return the concepts called `name`, ignoring case and inflection, best rank first."""
        entry = self.find_entry(compute_phrase_key(name))
        return (
            [self[concept_id] for concept_id in dict.fromkeys(sense.concept for sense in entry.senses)] if entry else []
        )

    def get_children(self, concept_id: str) -> list[str]:
        """Return the ids of the direct is-a children of `concept_id`."""
        return self._find_link_sources(concept_id, ISA)

    def get_parts(self, concept_id: str) -> list[str]:
        """Return the ids of the direct parts of `concept_id`."""
        return self._find_link_sources(concept_id, PART_OF)

    def find_descendants(self, concept_id: str, *, parts: bool = True, limit: int = 1000) -> dict[str, int]:
        """Return the distance of each of the `limit` nearest descendants of `concept_id`, including parts if
        `parts`.
        """
        return compute_distances(
            concept_id,
            lambda parent: self.get_children(parent) + (self.get_parts(parent) if parts else []),
            max_count=limit,
        )

    @cached_property
    def composition_heads(self) -> frozenset[str]:
        """The keys of the conditions and procedures that imply a concept when combined with a body part."""
        return frozenset(head for (head,) in self._fetch_rows("SELECT DISTINCT head FROM formulas"))

    def is_current(self) -> bool:
        """Return False if the knowledge base has published a later version since this source was opened."""
        return self._read_kb_version() == self._kb_version

    def close(self) -> None:
        """Close the database."""
        with self._lock:
            self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _load_entry(self, key: str) -> NameEntry | None:
        rows = self._fetch_rows(
            "SELECT concept, rank, written FROM names WHERE key = ?1 UNION ALL "
            "SELECT '', 0, '' WHERE EXISTS (SELECT 1 FROM names WHERE key > ?1 || ' ' AND key < ?1 || '!')",
            key,
        )
        return NameEntry(tuple(NameSense(*row) for row in rows if row[0]), not rows[-1][0]) if rows else None

    def _load_concept(self, concept_id: str) -> IndexConcept | None:
        rows = self._fetch_rows("SELECT record FROM concepts WHERE id = ?", concept_id)
        return _decode_concept(rows[0][0]) if rows else None

    def _compute_specificity(self, concept_id: str) -> float:
        """Return the intrinsic information content of `concept_id`, which needs no corpus: 1 for a leaf, 0 for the
        root.
        """
        ((size,),) = self._fetch_rows("SELECT size FROM sizes JOIN concepts USING (row) WHERE id = ?", concept_id)
        return 1 - math.log(size) / math.log(max(self._concept_count, _MIN_CONCEPT_COUNT))

    def _load_composition(self, head: str, site: str) -> tuple[str, str] | None:
        """Return (concept id, supporting text of the source) for `head` plus `site`, or None."""
        return next(
            iter(self._fetch_rows("SELECT concept, basis FROM formulas WHERE head = ? AND site = ?", head, site)), None
        )

    def _find_link_sources(self, concept_id: str, relation: str) -> list[str]:
        return [
            row[0]
            for row in self._fetch_rows(
                "SELECT source FROM links WHERE target = ? AND relation = ?", concept_id, relation
            )
        ]

    def _fetch_rows(self, query: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise TermloomError(f"{self._path.parent}: {error}. Delete this directory to rebuild it.") from error

    def _read_kb_version(self) -> str:
        if self.kb is None:
            return ""
        with open_for_reading(self.kb) as database:
            return database.get_state("current")

    def _compile_target(self, index: TargetIndex) -> Path:
        """Return the directory of the compiled target. It is in the user's cache, even when joined to a knowledge
        base.
        """
        return index.get_derived_directory(
            f"concepts-{hash_values(self.kb.resolve())}" if self.kb else "concepts",
            f"{self._kb_version}-{compute_code_fingerprint(__name__)}",
            lambda directory: _compile_database(directory, self.kb, index, self._progress),
        )


def _compile_database(
    directory: Path, kb: Path | None, index: TargetIndex | None, progress: ProgressCallback | None
) -> None:
    from termloom.retrieval.indexing.compiler import compile_concepts
    from termloom.retrieval.indexing.concept_loaders import TargetConceptLoader, load_graph_concepts
    from termloom.storage import settings
    from termloom.storage.current_version import open_current_version
    from termloom.terminology.results import TermMapping
    from termloom.terminology.vocabulary import prefixes

    concepts: Iterable[IndexConcept] = () if index is None else TargetConceptLoader(index)
    if kb:
        with closing(open_current_version(kb)) as version:
            terms = load_graph_concepts(
                version.graph, prefixes(settings.decode_settings(version.manifest.settings, kb).base)["concept"]
            )
            mappings = (
                version.read_part("mappings", list[TermMapping]) if version.manifest.counts.get("mappings") else []
            )
        concepts = concepts.join_terms(terms, mappings) if isinstance(concepts, TargetConceptLoader) else terms
    compile_concepts(concepts, directory / _DATABASE_FILE_NAME, progress)
