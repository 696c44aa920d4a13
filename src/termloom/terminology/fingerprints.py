"""Hashes of values, which detect a change without storing the values."""

from array import array
from collections.abc import Iterable

from msgspec import msgpack
from xxhash import xxh3_64_intdigest

_encode = msgpack.Encoder().encode


def compute_fingerprint(*values: object) -> int:
    """Return a 64-bit hash of `values`. It is the same in every process, provided that no value is a set."""
    return xxh3_64_intdigest(_encode(values))


def pack_fingerprints(values: Iterable[str]) -> bytes:
    """Return the concatenated 64-bit hashes of `values`, for `count_distinct_fingerprints`."""
    return array("Q", [xxh3_64_intdigest(value.encode()) for value in values]).tobytes()


def count_distinct_fingerprints(groups: Iterable[bytes]) -> int:
    """Return the number of distinct values in `groups`, each of which `pack_fingerprints` has returned."""
    return len(set(array("Q", b"".join(groups))))
