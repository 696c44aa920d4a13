"""The search index in the knowledge base's derived files. It depends only on the documents, not on
decisions.
"""

from collections.abc import Callable
from pathlib import Path

from termloom.core.errors import TermloomError
from termloom.core.fingerprints import compute_code_fingerprint
from termloom.core.progress import ProgressCallback
from termloom.nlp.embeddings import Embedder
from termloom.retrieval.search.text_index import TextIndex
from termloom.retrieval.search.vectors import VectorIndex, write_vectors
from termloom.storage.database import open_for_reading
from termloom.storage.derived_cache import compute_corpus_digest, ensure_cache_entry, find_cache_entry
from termloom.storage.document_catalog import DocumentCatalog


def open_text_index(kb: Path, progress: ProgressCallback) -> TextIndex:
    """Return the text index of `kb`, building it first if it is outdated. Raises `TermloomError` if it is
    corrupt.
    """

    def write_index(directory: Path, previous_directory: Path | None) -> None:
        from termloom.retrieval.search.index_writer import write_text_index

        with open_for_reading(kb) as database, database.begin_transaction():
            write_text_index(
                directory,
                DocumentCatalog(database),
                _read_index(TextIndex, previous_directory) if previous_directory else None,
                progress,
            )

    return _open_or_build(kb, "search-words", compute_corpus_digest(kb), write_index, TextIndex)


def open_vector_index(kb: Path, text_index: TextIndex, embedder: Embedder, progress: ProgressCallback) -> VectorIndex:
    """Return the vectors of the documents in `text_index`, computing with `embedder` those that `kb` lacks.

    Raises `TermloomError` if the stored vectors are corrupt.
    """

    def write_index(directory: Path, previous_directory: Path | None) -> None:
        write_vectors(
            directory,
            text_index,
            embedder,
            _read_index(VectorIndex, previous_directory) if previous_directory else None,
            progress,
        )

    key = " ".join([embedder.digest, *(document.digest for document in text_index.documents)])
    return _open_or_build(kb, "search-vectors", key, write_index, VectorIndex)


def _open_or_build[T](
    kb: Path, name: str, key: str, write_index: Callable[[Path, Path | None], None], load_index: Callable[[Path], T]
) -> T:
    fingerprint = compute_code_fingerprint(__name__)

    def build_index(directory: Path) -> None:
        previous_directory = find_cache_entry(kb, name)
        is_reusable = previous_directory and (previous_directory / fingerprint).exists()
        write_index(directory, previous_directory if is_reusable else None)
        (directory / fingerprint).touch()

    return _read_index(load_index, ensure_cache_entry(kb, name, f"{fingerprint} {key}", build_index))


def _read_index[T](load_index: Callable[[Path], T], directory: Path) -> T:
    try:
        return load_index(directory)
    except (OSError, EOFError, ValueError) as error:
        raise TermloomError(f"{directory}: the index cannot be read. Delete this directory to rebuild it.") from error
