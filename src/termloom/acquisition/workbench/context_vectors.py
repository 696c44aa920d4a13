"""Distributional vectors (Finch and Chater, 1991) from the two words on each side of an item, by position.

The paper compares raw bigram counts. These are weighted by pointwise mutual information and reduced by
a singular value decomposition, so that a rare word can be compared with a common one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termloom.acquisition.workbench.word_table import WordTable

_DIMENSIONS = 150
_SMOOTHING = 0.75


def compute_context_vectors(
    words: WordTable, items: NDArray[Any], starts: NDArray[Any], ends: NDArray[Any], labels: NDArray[Any]
) -> NDArray[np.float64]:
    """Return a unit vector for each item, where `items[i]` occurs at the tokens `starts[i]` to `ends[i]`.

    Items are numbered from 0. `labels` maps each of `words` to its feature as a context word.
    """
    from scipy.sparse import coo_array
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    bounds, sentences, boundary_label = words.corpus.bounds, words.sentence[starts], int(labels.max()) + 1
    columns = []
    for position, rows in enumerate((starts - 2, starts - 1, ends, ends + 1)):
        inside = (rows >= bounds[sentences]) & (rows < bounds[sentences + 1])
        columns.append(np.where(inside, labels[words.word.take(rows, mode="clip")], boundary_label) * 4 + position)
    _, contexts = np.unique(np.concatenate(columns), return_inverse=True)
    counts = coo_array((np.ones(len(contexts)), (np.tile(items, 4), contexts)))
    counts.sum_duplicates()
    item_totals, context_totals = counts.sum(axis=1), counts.sum(axis=0) ** _SMOOTHING
    expected = item_totals[counts.row] * context_totals[counts.col] / context_totals.sum()
    counts.data = np.maximum(np.log(counts.data / expected), 0)
    weighted = normalize(counts.tocsr())
    left_vectors, singular_values, _ = randomized_svd(
        weighted, min(_DIMENSIONS, *weighted.shape), n_iter=4, random_state=0
    )
    vectors: NDArray[np.float64] = normalize(left_vectors * np.sqrt(singular_values))
    return vectors
