"""Clustering of closely related concepts, after Ontofier (Hoxha, Jiang and Weng 2016).

Concepts are partitioned by semantic class, and a large partition is bisected by k-means, so distances
are computed among at most `MAX_PARTITION_SIZE` concepts. Each partition gets a dendrogram by average
linkage, which is cut where its clusters have the best silhouette score. No threshold is fixed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

MAX_PARTITION_SIZE = 600

_MIN_SPLIT_SIZE = 3
_CUT_COUNT = 8
"""How many numbers of clusters are tried on an even scale, and as many on a logarithmic one."""


def iter_clusters(rows: sparse.csr_array, classes: Sequence[str]) -> Iterator[list[int]]:
    """Yield the indices of the `rows` in each cluster of two or more. `classes` has each row's semantic class."""
    by_class = defaultdict(list)
    for index, name in enumerate(classes):
        by_class[name].append(index)
    for row_indices in by_class.values():
        for partition in iter_partitions(rows, np.array(row_indices)):
            partition_rows = rows[partition]
            labels = assign_clusters(np.clip(1 - _compute_dot_products(partition_rows), 0, None))
            yield from (partition[labels == label].tolist() for label in np.flatnonzero(np.bincount(labels) > 1))


def iter_partitions(rows: sparse.csr_array, row_indices: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Bisect `row_indices` by k-means on `rows`, and yield partitions of at most `MAX_PARTITION_SIZE`."""
    stack = [row_indices]
    while stack:
        partition = stack.pop()
        if len(partition) <= MAX_PARTITION_SIZE:
            yield partition
            continue
        partition_rows = rows[partition]
        center_distances = KMeans(2, init=partition_rows[[0, -1]].toarray(), max_iter=10).fit_transform(partition_rows)
        order = np.argsort(center_distances[:, 0] - center_distances[:, 1], kind="stable")
        # Neither side gets under a quarter, which keeps the depth logarithmic.
        cut = int(
            np.clip(
                (center_distances[:, 0] < center_distances[:, 1]).sum(), len(partition) // 4, 3 * len(partition) // 4
            )
        )
        near, far = np.split(partition[order], [cut])
        stack += [np.sort(far), np.sort(near)]


def assign_clusters(distances: NDArray[np.float32]) -> NDArray[np.int32]:
    """Return each item's cluster label, from the square matrix `distances`, whose diagonal is set to zero.

    Fewer than `_MIN_SPLIT_SIZE` items form one cluster.
    """
    size = len(distances)
    single_cluster = np.zeros(size, np.int32)
    if size < _MIN_SPLIT_SIZE:
        return single_cluster
    np.fill_diagonal(distances, 0)
    tree = linkage(squareform(distances, checks=False), "average")
    counts = (
        np.concatenate([np.geomspace(2, size - 1, _CUT_COUNT), np.linspace(2, size - 1, _CUT_COUNT)])
        .round()
        .astype(int)
    )
    heights = np.unique(tree[size - 1 - counts, 2])
    cuts = [labels for height in heights if (labels := fcluster(tree, height, "distance")).max() > 1]
    return max(
        cuts, key=lambda labels: silhouette_score(distances, labels, metric="precomputed"), default=single_cluster
    )


def _compute_dot_products(rows: sparse.csr_array) -> NDArray[np.float32]:
    """Return `rows @ rows.T`. Embedding columns are dense, so the used columns are multiplied as a dense block."""
    block = rows[:, np.unique(rows.indices)].toarray()
    return np.asarray(block @ block.T, np.float32)
