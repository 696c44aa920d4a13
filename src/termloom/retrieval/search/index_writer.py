"""Writes the files that `TextIndex` reads. Unchanged documents are not read or tokenized again."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import bm25s
import msgspec
import numpy as np

from termloom.core.progress import ProgressCallback
from termloom.retrieval.search.text_index import (
    BM25_B,
    BM25_K1,
    FIELDS,
    SPARSE_MATRIX_PARTS,
    DocumentEntry,
    IndexMetadata,
    IntArray,
    TextIndex,
)
from termloom.retrieval.search.words import get_body_part, iter_search_words, stem_word
from termloom.storage.document_catalog import DocumentCatalog


def write_text_index(
    directory: Path, catalogue: DocumentCatalog, previous_index: TextIndex | None, progress: ProgressCallback
) -> None:
    """Write the index of the documents in `catalogue` to `directory`.

    `previous_index` only saves work: the files are identical with and without it.
    """
    word_ids = {
        word: word_id for word_id, word in enumerate(previous_index.document_frequencies if previous_index else [""])
    }
    documents, column_blocks, bounds = [], [np.empty((4, 0), np.int32)], [(0, 0, 0)]
    with (directory / "texts").open("wb") as file:
        for document, text, document_columns in _iter_tokenized_documents(
            catalogue, previous_index, word_ids, progress
        ):
            documents.append(document)
            column_blocks.append(document_columns)
            file.write(text.encode())
            first = bounds[-1][0]
            bounds.append(
                (first + document_columns.shape[1], first + int(document_columns[0].argmin()) + 1, file.tell())
            )
        file.write(b"\n")  # an empty file cannot be mapped
    columns = np.concatenate(column_blocks, axis=1)
    distinct_word_ids = [np.unique(document_columns[0]) for document_columns in column_blocks]
    document_frequencies = np.bincount(np.concatenate(distinct_word_ids), minlength=len(word_ids)).tolist()
    words = {
        word: document_frequencies[word_id]
        for word, word_id in sorted(word_ids.items())
        if document_frequencies[word_id] or not word
    }
    new_word_ids = np.zeros(len(word_ids), np.int32)
    new_word_ids[[word_ids[word] for word in words]] = np.arange(len(words))
    columns[0] = new_word_ids[columns[0]]

    contents = IndexMetadata(documents, {}, words, {})
    terms = [contents.terms.setdefault(stem_word(word), len(contents.terms)) for word in words]
    tokens = np.array(terms, np.int32)[columns[0]]
    for word in words:
        if part := get_body_part(word):
            contents.akin.setdefault(stem_word(part), []).append(word)
    (directory / "contents").write_bytes(msgspec.msgpack.encode(contents))
    np.save(directory / "columns.npy", columns)
    np.save(directory / "tokens.npy", np.array([tokens, np.argsort(tokens, kind="stable")], np.int32))
    np.save(directory / "postings.npy", np.cumsum([0, *np.bincount(tokens, minlength=1)]))
    np.save(directory / "bounds.npy", np.array(bounds, np.int64))
    for field in FIELDS:
        rows = [
            tokens[first : body if field == "title" else end].tolist()
            for (first, *_), (end, body, _) in pairwise(bounds)
        ]
        model = bm25s.BM25(k1=BM25_K1, b=BM25_B)
        model.index((rows or [[0]], contents.terms), show_progress=False)
        for (
            part
        ) in SPARSE_MATRIX_PARTS:  # these load without bm25s, whose import takes longer than the rest of a search
            np.save(directory / f"{field}-{part}.npy", model.scores[part])


def _iter_tokenized_documents(
    catalogue: DocumentCatalog, previous_index: TextIndex | None, word_ids: dict[str, int], progress: ProgressCallback
) -> Iterator[tuple[DocumentEntry, str, IntArray]]:
    previous_numbers = {
        (entry.id, entry.digest): number
        for number, entry in enumerate(previous_index.documents if previous_index else ())
    }
    digests = sorted(catalogue.get_digests().items())
    for done, (document_id, digest) in enumerate(digests, 1):
        if previous_index and (number := previous_numbers.get((document_id, digest))) is not None:
            yield (
                previous_index.documents[number],
                previous_index.get_text(number),
                previous_index.get_token_columns(number),
            )
        else:
            document = catalogue.load_document(document_id)
            rows = [*_iter_token_rows(document.title, word_ids), *_iter_token_rows(document.text, word_ids)]
            yield (
                DocumentEntry(document_id, document.title, document.url, digest),
                document.text,
                np.array(rows, np.int32).T,
            )
        progress(done, len(digests))


def _iter_token_rows(text: str, word_ids: dict[str, int]) -> Iterator[tuple[int, int, int, bool]]:
    for word, start, end in iter_search_words(text):
        yield (
            word_ids.setdefault(word, len(word_ids)),
            start,
            end,
            end - start > 1 and not text[start + 1 : end].islower(),
        )
    yield 0, 0, 0, False  # sentinel token: no phrase matches across it
