"""Inverted lists in memory-mapped files, which open in constant time."""

from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from termloom.core.arrays import load_mapped_array

LONG_LIST_LENGTH = 20_000


def compute_idf_weights(counts: NDArray[np.integer], total: int) -> NDArray[np.float32]:
    """Return inverse frequencies for `counts` among `total` rows: about 0.2 for common keys and 1 for the
    rarest.

    The scale is the same for targets of every size.
    """
    frequencies = np.maximum((counts + 1) / (total + 2000), 1e-4)
    return np.asarray(0.1 + np.log(frequencies) / np.log(1e-4) * 0.9, np.float32)


class PostingsBuilder:
    """Accumulates rows of integer keys compactly, and saves them as inverted lists."""

    def __init__(self) -> None:
        self._keys, self._ends = array("i"), array("q", [0])

    def __len__(self) -> int:
        return len(self._ends) - 1

    def add_row(self, keys: Iterable[int]) -> None:
        """Append a row with the given `keys`."""
        self._keys.extend(keys)
        self._ends.append(len(self._keys))

    def compute_key_weights(self, key_count: int) -> NDArray[np.float32]:
        """Return the inverse frequency weight of each of the `key_count` keys."""
        counts = np.zeros(key_count, np.int64)
        np.add.at(counts, np.asarray(self._keys), 1)
        return compute_idf_weights(counts, len(self))

    def save(self, path_prefix: Path, weights: NDArray[np.float32]) -> None:
        """Write the inverted lists, and each row's total of the key `weights`, to files that start with
        `path_prefix`.
        """
        from scipy.sparse import csr_matrix

        ones = np.ones(len(self._keys), np.int8)
        matrix = csr_matrix((ones, np.asarray(self._keys), np.asarray(self._ends)), (len(self), len(weights)))
        np.save(f"{path_prefix}-masses", (matrix @ weights).astype(np.float32))
        inverse = matrix.tocsc()
        np.save(f"{path_prefix}-starts", inverse.indptr)
        np.save(f"{path_prefix}-rows", inverse.indices)


class Postings:
    """The inverted lists that `PostingsBuilder` saved at `path_prefix`. Not thread-safe."""

    def __init__(self, path_prefix: Path) -> None:
        parts = (load_mapped_array(Path(f"{path_prefix}-{part}.npy")) for part in ("masses", "starts", "rows"))
        self._row_weights, self._starts, self._rows = parts
        self._accumulators = np.zeros(len(self._row_weights), np.float32)

    def find_top_rows(self, weights: dict[int, float], smoothing: float, count: int) -> list[int]:
        """Return the `count` rows with the highest sum of key `weights`, divided by their own weight plus
        `smoothing`.

        A list longer than `LONG_LIST_LENGTH` only adds to rows matched by other keys, unless its key has the
        highest weight.
        """
        if not weights:
            return []
        accumulators, starts, top_key = self._accumulators, self._starts, max(weights, key=weights.__getitem__)
        new_rows, long_lists = [], []
        for key, weight in weights.items():
            rows = self._rows[starts[key] : starts[key + 1]]
            if len(rows) > LONG_LIST_LENGTH and key != top_key:
                long_lists.append((rows, weight))
                continue
            row_indexes = rows.astype(np.intp)
            previous_sums = accumulators[row_indexes]
            new_rows.append(row_indexes[previous_sums == 0])
            accumulators[row_indexes] = previous_sums + weight
        matched_rows = np.concatenate(new_rows)
        totals = accumulators[matched_rows]
        for rows, weight in long_lists:
            totals += weight * (
                rows.take(rows.searchsorted(matched_rows.astype(rows.dtype)), mode="clip") == matched_rows
            )
        scores = totals / (self._row_weights[matched_rows] + smoothing)
        accumulators[matched_rows] = 0
        if len(matched_rows) > count:
            is_top = scores >= np.partition(scores, -count)[-count]
            matched_rows, scores = matched_rows[is_top], scores[is_top]
        top_rows: list[int] = matched_rows[np.lexsort((matched_rows, -scores))[:count]].tolist()
        return top_rows
