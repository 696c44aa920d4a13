"""Finding and ranking the concepts of documents."""

import threading
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Self

from termloom.core.errors import UsageError
from termloom.core.files import StrPath, check_output_path
from termloom.core.progress import ProgressCallback
from termloom.corpus.document import Document, Unreadable
from termloom.corpus.layout import parse_text_document
from termloom.corpus.listing import iter_input_paths
from termloom.corpus.memory_inputs import Inputs, normalize_inputs
from termloom.retrieval.indexing.concept_source import ConceptSource
from termloom.retrieval.indexing.mentions import MentionFinder
from termloom.retrieval.indexing.ranking import index_document
from termloom.retrieval.indexing.records import Indexed
from termloom.storage.source_file_index import iter_source_paths
from termloom.targets.records import UNFILTERED, Filters


class Indexer:
    """Concept indexer that uses `kb`, an `ontology` (any target that `align` reads), or both via their mappings.

    Reuse it for many documents, since it caches word lookups. It is thread-safe, and reloads when the
    knowledge base changes. `filters` restrict the ontology.
    """

    def __init__(
        self,
        kb: StrPath | None = None,
        ontology: str | Path | None = None,
        *,
        filters: Filters = UNFILTERED,
        progress: ProgressCallback | None = None,
    ) -> None:
        kb = "terminology" if kb is None and ontology is None else kb
        self._kb = None if kb is None else Path(kb)
        self._ontology, self._filters = ontology, filters
        self._lock = threading.Lock()
        self._inputs: set[str | Path] = set()
        self._finder = MentionFinder(ConceptSource(self._kb, ontology, filters=filters, progress=progress))

    def index(self, text: str | Document, *, spreading: bool = True, explain: bool = True) -> Indexed:
        """Return the ranked concepts of `text`, with the reasons for each score if `explain` is set.

        Without `spreading`, each concept is ranked by its direct mentions only.
        """
        document = parse_text_document("", text) if isinstance(text, str) else text
        return index_document(self._get_current_finder(), document, spreading=spreading, explain=explain)

    def index_stored(self, id: str, *, spreading: bool = True, explain: bool = True) -> Indexed:
        """Like `index`, for the stored document `id`. Offsets are character offsets in its stored text.

        Raises `UsageError` if the indexer has no knowledge base.
        """
        from termloom.api.status import stored_document

        if self._kb is None:
            raise UsageError("Only a knowledge base stores documents. Give `kb`.")
        return self.index(stored_document(id, self._kb), spreading=spreading, explain=explain)

    def index_files(
        self, inputs: Inputs, *, spreading: bool = True, explain: bool = False, exclude: Collection[Path] = ()
    ) -> Iterator[tuple[Document, Indexed] | Unreadable]:
        """Yield each document in `inputs` (as for `extract`) with its concepts, or an `Unreadable`.

        `spreading` and `explain` are as in `index`. Directory searches skip the paths in `exclude`.
        """
        from termloom.corpus.sources import read_documents

        sources = normalize_inputs(inputs)
        self._inputs.update(source for source in sources if isinstance(source, str))
        finder = self._get_current_finder()
        return (
            item
            if isinstance(item, Unreadable)
            else (item, index_document(finder, item, spreading=spreading, explain=explain))
            for item in read_documents(sources, exclude=exclude)
        )

    def write_annotations(self, results: Iterable[tuple[Document, Indexed]], path: str | Path) -> None:
        """Write the concepts and mentions in `results` to `path` as W3C Web Annotations, in its extension's format."""
        from termloom.api.knowledge_base import KnowledgeBase
        from termloom.retrieval.indexing.annotations import write_annotations
        from termloom.terminology.vocabulary import BASE

        check_output_path(path, chain([self._ontology], iter_input_paths(self._inputs), iter_source_paths(self._kb)))
        base = BASE
        if self._kb is not None:
            with KnowledgeBase(self._kb) as knowledge_base:
                base = knowledge_base.settings.base
        write_annotations(results, path, base)

    def close(self) -> None:
        """Close the concept source."""
        self._finder.source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _get_current_finder(self) -> MentionFinder:
        with self._lock:
            if not self._finder.source.is_current():  # the old source closes when its last reader is done
                self._finder = MentionFinder(ConceptSource(self._kb, self._ontology, filters=self._filters))
            return self._finder
