"""A positional index of the documents, with BM25 over their titles and their full texts."""

import math
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from termloom.core.arrays import load_mapped_array

ScoreArray = NDArray[np.float32]
IntArray = NDArray[np.int32]

FIELDS = ("title", "whole")
SPARSE_MATRIX_PARTS = ("data", "indices", "indptr")
BM25_K1, BM25_B = 1.5, 0.75
_OPENING_TOKENS = 20
"""Number of tokens that count as the opening of a document."""


class DocumentEntry(Struct, array_like=True, gc=False):
    """The metadata of an indexed document."""

    id: str
    title: str
    url: str
    digest: str


class IndexMetadata(Struct):
    """The stored document list and vocabularies of a `TextIndex`. `akin` has its `body_part_adjectives`."""

    documents: list[DocumentEntry]
    terms: dict[str, int]
    words: dict[str, int]
    akin: dict[str, list[str]]


def slice_positions(positions: IntArray, token_range: slice) -> IntArray:
    """Return those of the sorted token `positions` that are in `token_range`."""
    return positions[
        positions.searchsorted(np.int32(token_range.start)) : positions.searchsorted(np.int32(token_range.stop))
    ]


class TextIndex:
    """The memory-mapped index in `directory`. Documents are numbered in id order, with title tokens before text
    tokens.

    `term_ids` numbers the stems, `document_frequencies` counts the documents with each word, and
    `body_part_adjectives` is keyed by the stem of a body part. `capitals` marks tokens written like
    acronyms.
    """

    def __init__(self, directory: Path) -> None:
        contents = msgspec.msgpack.decode((directory / "contents").read_bytes(), type=IndexMetadata)
        self.documents, self.term_ids, self.document_frequencies, self.body_part_adjectives = msgspec.structs.astuple(
            contents
        )
        self._columns: IntArray = load_mapped_array(directory / "columns.npy")
        _, self.starts, self.ends, self.capitals = self._columns
        self._tokens, self._positions = np.asarray(load_mapped_array(directory / "tokens.npy"), np.int32)
        self._posting_offsets = np.load(directory / "postings.npy")
        self._document_starts, body_starts, self._byte_offsets = np.load(directory / "bounds.npy").T
        self._body_starts = body_starts[1:]
        self._texts = np.memmap(directory / "texts", mode="r")
        self._matrices = [
            [load_mapped_array(directory / f"{f}-{part}.npy") for part in SPARSE_MATRIX_PARTS] for f in FIELDS
        ]

    def __len__(self) -> int:
        return len(self.documents)

    def get_token_columns(self, document: int) -> IntArray:
        """Return four rows for the tokens of `document`: word id, start offset, end offset and uppercase flag."""
        return self._columns[:, self.get_document_range(document)]

    def get_text(self, document: int) -> str:
        """Return the text of `document`, without its title."""
        return bytes(self._texts[self._byte_offsets[document] : self._byte_offsets[document + 1]]).decode()

    def get_body_range(self, document: int) -> slice:
        """Return the token range of the text of `document`, without its title."""
        return slice(self._body_starts[document], self._document_starts[document + 1] - 1)

    def get_document_range(self, document: int) -> slice:
        """Return the token range of the title and the text of `document`."""
        return slice(self._document_starts[document], self._document_starts[document + 1])

    def find_phrase(self, phrase: Sequence[str]) -> IntArray:
        """Return the token positions at which the stems of `phrase` occur consecutively."""
        terms = [self.term_ids.get(stem, 0) for stem in phrase]
        if not (terms and all(terms)):
            return np.empty(0, np.int32)
        postings = [self._positions[self._posting_offsets[term] : self._posting_offsets[term + 1]] for term in terms]
        rarest = min(range(len(terms)), key=lambda index: len(postings[index]))
        positions: IntArray = postings[rarest] - rarest
        for index, term in enumerate(terms):
            if index != rarest:
                positions = positions[self._tokens.take(positions + index, mode="clip") == term]
        return positions

    def get_document_numbers(self, positions: IntArray) -> NDArray[np.intp]:
        """Return the number of the document that contains each of the token `positions`."""
        return np.searchsorted(self._document_starts, positions, side="right") - 1

    def compute_bm25(self, term: str) -> ScoreArray:
        """Return each document's BM25 score for the stem `term`: that of its title plus that of its title and text."""
        scores = np.zeros(len(self), np.float32)
        if term_id := self.term_ids.get(term):
            for data, documents, offsets in self._matrices:
                posting_range = slice(offsets[term_id], offsets[term_id + 1])
                scores[documents[posting_range]] += data[posting_range]
        return scores

    def compute_saturation(self, positions: IntArray, counts: ScoreArray) -> ScoreArray:
        """Return what `compute_bm25` would with an IDF of 1, for a virtual term with `counts` at `positions`."""
        documents, scores = self.get_document_numbers(positions), np.zeros(len(self), np.float32)
        lengths = (self._body_starts - self._document_starts[:-1], np.diff(self._document_starts))
        for length, field_counts in zip(
            lengths, (counts * (positions < self._body_starts[documents]), counts), strict=True
        ):
            term_frequencies = np.bincount(documents, field_counts, len(self))
            scores += term_frequencies / (term_frequencies + BM25_K1 * (1 - BM25_B + BM25_B * length / length.mean()))
        return scores

    def compute_opening_scores(self, positions: IntArray, counts: ScoreArray | float) -> ScoreArray:
        """Return each document's maximum of `counts` among the `positions` in its opening, or 0 if its title has
        one.
        """
        documents, scores = self.get_document_numbers(positions), np.zeros(len(self), np.float32)
        body_offsets = positions - self._body_starts[documents]
        is_in_opening = body_offsets < _OPENING_TOKENS
        np.maximum.at(scores, documents[is_in_opening], np.broadcast_to(counts, len(positions))[is_in_opening])
        scores[documents[body_offsets < 0]] = 0
        return scores

    def compute_idf(self, positions: IntArray) -> float:
        """Return the BM25 inverse document frequency of a term that occurs at `positions`."""
        document_frequency = np.count_nonzero(np.bincount(self.get_document_numbers(positions)))
        return math.log(1 + (len(self) - document_frequency + 0.5) / (document_frequency + 0.5))
