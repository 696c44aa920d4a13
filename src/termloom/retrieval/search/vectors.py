"""Embedding vectors of the documents' titles and passages.

Embedding is by far the most expensive part of indexing. The title and the first passage of every
document are embedded, as they state its topic. Later passages are embedded up to a total budget: all of
them in a small collection, and none in a large one.
"""

import hashlib
import re
from itertools import islice
from pathlib import Path

import numpy as np

from termloom.core.arrays import load_mapped_array
from termloom.core.progress import ProgressCallback
from termloom.nlp.embeddings import Embedder, Vectors
from termloom.retrieval.search.text_index import ScoreArray, TextIndex

MAX_PASSAGES = 2000
"""Budget of embedded passages. They take about a minute on one core, and more add little."""

_PASSAGE = re.compile(r"\S+(?:\s+\S+){0,59}")
_BATCH_SIZE = 200
_KEY_DTYPE = np.dtype("V12")


def write_vectors(
    directory: Path,
    text_index: TextIndex,
    embedder: Embedder,
    previous_index: VectorIndex | None,
    progress: ProgressCallback,
) -> None:
    """Embed the titles and passages of `text_index` with `embedder`, and write the vectors to `directory`.

    Vectors in `previous_index` or in the user's cache are reused.
    """
    passage_spans = _select_passages(text_index)
    inputs = [document.title or text_index.get_text(n)[:200] for n, document in enumerate(text_index.documents)]
    for n, spans in enumerate(passage_spans):
        text = text_index.get_text(n)
        inputs += [" ".join([text_index.documents[n].title, *text[start:end].split()]) for start, end in spans]
    keys = [hashlib.blake2b(f"{embedder.digest} {text}".encode(), digest_size=12).digest() for text in inputs]
    vector_by_key = (
        dict(zip(previous_index.keys.tolist(), previous_index.vectors, strict=True)) if previous_index else {}
    )
    pending = [(key, text) for key, text in dict(zip(keys, inputs, strict=True)).items() if key not in vector_by_key]
    for start in range(0, len(pending), _BATCH_SIZE):
        progress(start, len(pending))
        batch_keys, batch_texts = zip(*pending[start : start + _BATCH_SIZE], strict=True)
        vector_by_key.update(zip(batch_keys, embedder.embed_cached(batch_texts), strict=True))
    if pending:
        progress(len(pending), len(pending))
    np.save(directory / "keys.npy", np.array(keys, _KEY_DTYPE))
    np.save(directory / "vectors.npy", np.array([vector_by_key[key] for key in keys], np.float32))
    np.save(directory / "firsts.npy", np.cumsum([0, *map(len, passage_spans)]))
    np.save(directory / "starts.npy", np.array([start for spans in passage_spans for start, _ in spans], np.int64))


def _select_passages(text_index: TextIndex) -> list[list[tuple[int, int]]]:
    """Return the spans of each document's first passages, to the greatest depth that `MAX_PASSAGES` allows."""
    document_count = len(text_index)
    max_per_document = max(MAX_PASSAGES - document_count + 1, 1)
    passage_spans = [
        [match.span() for match in islice(_PASSAGE.finditer(text_index.get_text(n)), max_per_document)] or [(0, 0)]
        for n in range(document_count)
    ]
    documents_per_depth = np.bincount([len(spans) for spans in passage_spans], minlength=1)[:0:-1].cumsum()[::-1]
    depth = max(int(np.count_nonzero(documents_per_depth.cumsum() <= MAX_PASSAGES)), 1)
    return [spans[:depth] for spans in passage_spans]


class VectorIndex:
    """The `vectors` of all titles followed by all passages, and the hash `keys` of their texts."""

    def __init__(self, directory: Path) -> None:
        self.vectors: Vectors = load_mapped_array(directory / "vectors.npy")
        self.keys = np.load(directory / "keys.npy")
        self._first_passages, self._starts = np.load(directory / "firsts.npy"), np.load(directory / "starts.npy")

    def compute_cosines(self, query: Vectors) -> ScoreArray:
        """Return for each document the mean of the cosines of `query` with its title and with its nearest passage."""
        titles, passages = np.split(self.vectors @ query, [len(self._first_passages) - 1])
        return np.asarray(titles + np.maximum.reduceat(passages, self._first_passages[:-1])) / 2

    def find_nearest_passage(self, query: Vectors, document: int) -> int:
        """Return the start offset of the passage of `document` that is nearest to the vector `query`."""
        passage_range = slice(self._first_passages[document], self._first_passages[document + 1])
        return int(
            self._starts[passage_range][np.argmax(self.vectors[len(self._first_passages) - 1 :][passage_range] @ query)]
        )
