"""The number of blocks that contain each line of a graph, from which the effect of replacing blocks follows."""

from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

type _Hashes = NDArray[np.uint64]

_RECENT_HASH_COUNT = 1 << 21


class LineCounts(Struct, frozen=True):
    """A multiset of line hashes: those in `initial` and `added`, without those in `removed`. Each array is sorted."""

    initial: _Hashes
    added: _Hashes
    removed: _Hashes

    @classmethod
    def from_blocks(cls, block_hashes: Iterable[bytes]) -> Self:
        """Return the counts of the lines of the blocks with the packed `block_hashes`."""
        return cls(np.sort(unpack_hashes(block_hashes)), unpack_hashes(()), unpack_hashes(()))

    def replace_blocks(
        self, old_hashes: Mapping[str, bytes], new_hashes: Mapping[str, bytes]
    ) -> tuple[LineCounts, set[int], set[int]]:
        """Return the counts once the blocks in `new_hashes` replace those of the same name in `old_hashes`.

        Also return the hashes of the lines that then leave the graph, and of those that enter it.
        """
        old = np.sort(unpack_hashes(old_hashes.get(name, b"") for name in new_hashes))
        new = np.sort(unpack_hashes(new_hashes.values()))
        hashes = np.union1d(old, new)
        changes = _count_values(new, hashes) - _count_values(old, hashes)
        hashes, changes = hashes[changes != 0], changes[changes != 0]
        counts = (
            _count_values(self.initial, hashes)
            + _count_values(self.added, hashes)
            - _count_values(self.removed, hashes)
        )
        added, removed = (
            np.sort(np.concatenate([earlier, hashes.repeat((sign * changes).clip(0))]))
            for earlier, sign in ((self.added, 1), (self.removed, -1))
        )
        return (
            LineCounts(self.initial, added, removed),
            set(hashes[counts + changes == 0].tolist()),
            set(hashes[counts == 0].tolist()),
        )


class RecentLineFilter:
    """Filter of most repeated lines, in constant memory: a direct-mapped table of the latest line hashes."""

    def __init__(self) -> None:
        self._hashes = np.zeros(_RECENT_HASH_COUNT, np.uint64)

    def mark_new_lines(self, hashes: _Hashes) -> NDArray[np.bool]:
        """Return a mask of `hashes` that is set for at least one occurrence of each that no earlier call had."""
        slots, indices = (hashes % _RECENT_HASH_COUNT).astype(np.intp), np.arange(len(hashes))
        is_new = (self._hashes[slots] != hashes) | (hashes == 0)
        self._hashes[slots] = indices
        owners = self._hashes[slots].astype(np.intp)
        self._hashes[slots] = hashes[owners]
        return np.asarray(is_new & ((owners == indices) | (hashes[owners] != hashes)))


def unpack_hashes(block_hashes: Iterable[bytes]) -> _Hashes:
    """Return the packed 64-bit line hashes of the blocks in `block_hashes` as one array."""
    return np.frombuffer(b"".join(block_hashes), np.uint64)


def _count_values(sorted_hashes: _Hashes, values: _Hashes) -> NDArray[np.intp]:
    return sorted_hashes.searchsorted(values, "right") - sorted_hashes.searchsorted(values)
