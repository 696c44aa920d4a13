"""Searching the documents of a knowledge base."""

import threading
from pathlib import Path

from termloom.core.errors import UsageError
from termloom.core.files import StrPath
from termloom.core.progress import ProgressCallback, ignore_progress
from termloom.nlp.embeddings import Embedder
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.search.engine import SearchEngine
from termloom.retrieval.search.index_cache import open_text_index, open_vector_index
from termloom.retrieval.search.query import normalize_query
from termloom.retrieval.search.records import Results
from termloom.storage.database import open_for_reading
from termloom.targets.records import UNFILTERED, Filters


class Searcher:
    """Thread-safe search over the documents of `kb`, which reloads when the knowledge base changes.

    The constructor indexes new documents and reports to `progress`. `ontology` (any target that `align`
    reads, restricted by `filters`) adds its names and hierarchy. `embeddings` is a flag or a model directory.
    """

    def __init__(
        self,
        kb: StrPath = "terminology",
        *,
        ontology: str | Path | None = None,
        filters: Filters = UNFILTERED,
        embeddings: bool | str | Path = True,
        progress: ProgressCallback | None = None,
    ) -> None:
        self._kb, self._ontology, self._progress = Path(kb), ontology, progress or ignore_progress
        self._filters, self._lock = filters, threading.RLock()
        with open_for_reading(self._kb):  # report an invalid `kb` before downloading the model
            pass
        self._embedder = Embedder(None if embeddings is True else embeddings) if embeddings else None
        self._engine = self._open_engine()

    def search(self, query: str, *, limit: int = 10, spelling: bool = True, concepts: bool = True) -> Results:
        """Return the `limit` best documents for `query`. Raises `UsageError` if either is invalid.

        `spelling` enables spelling correction. Without `concepts`, only words are matched.
        """
        if limit < 1:
            raise UsageError("`limit` must be at least 1.")
        query = normalize_query(query)
        if self._lock.acquire(blocking=False):
            try:
                self.refresh()
            finally:
                self._lock.release()
        return self._engine.search(query, limit, spelling=spelling, concepts=concepts)

    def refresh(self) -> bool:
        """Reload the index if the knowledge base has changed, and return whether it had. Searches are not blocked."""
        with self._lock:
            if self._engine.source.is_current():
                return False
            self._engine = self._open_engine()
            return True

    def _open_engine(self) -> SearchEngine:
        source = ConceptSource(self._kb, self._ontology, filters=self._filters, progress=self._progress)
        texts, embedder = open_text_index(self._kb, self._progress), self._embedder
        vectors = (embedder, open_vector_index(self._kb, texts, embedder, self._progress)) if embedder else None
        return SearchEngine(texts, source, vectors)


def search_documents(
    query: str,
    kb: StrPath = "terminology",
    *,
    limit: int = 10,
    ontology: str | Path | None = None,
    embeddings: bool | str | Path = True,
) -> Results:
    """Return the `limit` best documents of `kb` for `query`. For many queries, reuse a `Searcher`.

    `ontology` and `embeddings` are as in `Searcher`.
    """
    return Searcher(kb, ontology=ontology, embeddings=embeddings).search(query, limit=limit)
