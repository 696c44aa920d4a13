"""The input arrays of the scorer's network. Training imports this module too, so it needs only NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]

FEATURE_COUNT, LEXICAL_FEATURE_COUNT = 11, 6
"""The features of a word. The first describe the word alone, and the others its position."""
FIRST_WORD_WINDOW, LAST_WORD_WINDOW = 10, 16
"""How many words, the head included, may be the first and the last word of a value."""
_ROW_LENGTH = 128
"""The approximate number of words in one sequence of an LSTM. Several sequences are faster than a single long one."""


class EncodedPassage(NamedTuple):
    """The term's name, then each sentence of a passage.

    `features` has a row of feature ids for each word, and `head_offsets` the distance to its syntactic head, which is
    0 for a root. `lengths` has the word count of each sentence. `links` has a row for each sentence: the index of its
    nearest heading, of the heading above that, of its list introduction, and of its parent item or column header. The
    index is 0 where there is none.
    """

    features: NDArray[np.int16]
    head_offsets: NDArray[np.int16]
    lengths: Indexes
    links: Indexes


class NetworkInputs(NamedTuple):
    """The words and sentences of several passages, numbered consecutively.

    Each word has its `features`, the index of its head in `heads`, and that of its sentence in `sentence_indexes`.
    Each sentence has its first and last word in `sentence_bounds`, and in `links` itself, the term's name and the
    sentences of `EncodedPassage.links`. The grids and cells are those of `pack_sequences`.
    """

    features: Indexes
    heads: Indexes
    sentence_indexes: Indexes
    sentence_bounds: Indexes
    links: Indexes
    word_grid: Indexes
    word_cells: Indexes
    sentence_grid: Indexes
    sentence_cells: Indexes


def build_network_inputs(passages: Sequence[EncodedPassage]) -> NetworkInputs:
    """Return the inputs for `passages`, of which there is at least one."""
    columns = passages[0] if len(passages) == 1 else map(np.concatenate, zip(*passages, strict=True))
    features, head_offsets, lengths, own_links = columns
    sentence_counts = np.array([len(passage.lengths) for passage in passages])
    sentences, ends = np.arange(len(lengths)), lengths.cumsum()
    links = np.zeros((len(lengths), 2 + own_links.shape[1]), np.int64)
    links[:, 2:] = own_links
    links += (sentence_counts.cumsum() - sentence_counts).repeat(sentence_counts)[:, None]
    links[:, 0] = sentences
    return NetworkInputs(
        features.astype(np.int64),
        head_offsets + np.arange(len(head_offsets)),
        sentences.repeat(lengths),
        np.array([ends - lengths, ends - 1]),
        links,
        *pack_sequences(lengths, _ROW_LENGTH),
        *pack_sequences(sentence_counts, _ROW_LENGTH),
    )


def pack_sequences(lengths: Indexes, row_length: int) -> tuple[Indexes, Indexes]:
    """Arrange consecutive sequences of `lengths` in rows of about `row_length` elements, without splitting one.

    Returns:
        A grid of element indexes by step and row, and each element's cell in the flattened grid. Every row ends in
        padding, whose index is the number of elements.

    >>> pack_sequences(np.array([2, 1, 2]), 3)[0].T.tolist()
    [[0, 1, 5, 5], [2, 3, 4, 5]]
    """
    ends = lengths.cumsum()
    if (element_count := int(ends[-1])) <= row_length:
        return np.arange(element_count + 1)[:, None], np.arange(element_count)
    sequence_rows = (2 * ends - lengths) * -(-element_count // row_length) // (2 * element_count)
    row_lengths = np.bincount(sequence_rows, lengths).astype(np.int64)
    row_lengths = row_lengths[row_lengths > 0]
    row_count, elements = len(row_lengths), np.arange(element_count)
    row_starts = row_lengths.cumsum() - row_lengths
    cells = elements * row_count + (np.arange(row_count) - row_starts * row_count).repeat(row_lengths)
    grid = np.full((row_lengths.max() + 1) * row_count, element_count)
    grid[cells] = elements
    return grid.reshape(-1, row_count), cells
