"""Sums of feature weights. A feature is given as a few symbols, and its name is their texts joined by spaces.

Weights are stored under a polynomial hash of their names. That hash can be computed from the hashes of the parts, so
that a long run builds no names.
"""

from collections.abc import Mapping
from functools import cache
from typing import Final

_HASH_BITS: Final = 62
_HASH_MASK: Final = 0x3FFFFFFFFFFFFFFF
"""The low `_HASH_BITS` bits, which are the same with C's wrapping integers as with Python's."""
_HASH_BASE: Final = 0x1E3779B97F4A7C15
_SPACE_CODE: Final = 32


class Symbol:
    """One or more words of a feature's name. `key` is the hash of `text`, followed by a space."""

    key: int
    _multiplier: int
    _text: str
    _prefix: Symbol | None
    _suffix: Symbol | None

    def __init__(self, text: str) -> None:
        self.key, self._multiplier = _compute_key(text), _HASH_BASE
        self._text, self._prefix, self._suffix = text, None, None
        for _ in range(len(text)):
            self._multiplier = self._multiplier * _HASH_BASE & _HASH_MASK

    def join(self, suffix: Symbol) -> Symbol:
        """Return the symbol for this text, a space, and the text of `suffix`."""
        joined: Symbol = Symbol.__new__(Symbol)
        joined.key, joined._prefix, joined._suffix = _extend_key(self.key, suffix), self, suffix
        joined._multiplier = self._multiplier * suffix._multiplier & _HASH_MASK
        return joined

    @property
    def text(self) -> str:
        prefix, suffix = self._prefix, self._suffix
        return self._text if prefix is None or suffix is None else f"{prefix.text} {suffix.text}"


@cache
def intern_symbol(text: str) -> Symbol:
    """Return the unique symbol for `text`, which must come from a closed set such as the tags or the classes."""
    return Symbol(text)


class WeightTable:
    """The `weights` of features. After many lookups it `is_indexed`: it also has them by the keys of their names.

    A single question does not repay the cost of indexing. The index is a hash table with linear probing, in which a key
    and its weight are adjacent in memory. Most features have no weight, so a Bloom filter that fits the processor's
    cache is tested first.
    """

    is_indexed: bool
    _keys: memoryview[int]
    _values: memoryview[float]
    _filter: bytes
    _shift: int
    _index_mask: int
    _weights: Mapping[str, float]
    _lookup_count: int

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights, self._lookup_count, self.is_indexed = weights, 0, False

    def build_index(self) -> None:
        """Index the weights by their keys. One thread may do so while others look up names."""
        slot_bits: int = (2 * len(self._weights)).bit_length()
        self._shift, self._index_mask = _HASH_BITS - slot_bits, (2 << slot_bits) - 1
        buffer, bloom_filter = memoryview(bytearray(16 << slot_bits)), bytearray(1 << slot_bits)
        self._keys, self._values = buffer.cast("q"), buffer.cast("d")
        for name, weight in self._weights.items():
            key = _compute_key(name)
            index = self._find_index(key)
            self._keys[index], self._values[index + 1] = key, weight
            bloom_filter[key >> self._shift] |= 1 << (key >> self._shift - 3 & 7)
        self._filter, self.is_indexed = bytes(bloom_filter), True

    def find_weight(self, name: str, default: float) -> float:
        """Return the weight of the feature `name`, or `default` if it has none."""
        if self.is_indexed:
            return self.get_indexed_weight(_compute_key(name), default)
        self._lookup_count += 1
        if self._lookup_count == len(self._weights) // 2:
            self.build_index()
        return self._weights.get(name, default)

    def get_weight(self, name: Symbol, default: float) -> float:
        """Return the weight of the feature whose symbol is `name`, or `default` if it has none."""
        return self.get_indexed_weight(name.key, default) if self.is_indexed else self.find_weight(name.text, default)

    def get_indexed_weight(self, key: int, default: float) -> float:
        """Return the weight in the index of the feature whose symbol has `key`, or `default` if it has none."""
        filter_bits: int = self._filter[key >> self._shift]
        if not filter_bits >> (key >> self._shift - 3 & 7) & 1:
            return default
        index = self._find_index(key)
        return self._values[index + 1] if self._keys[index] else default

    def _find_index(self, key: int) -> int:
        """Return the index in `_keys` of `key`, or of the empty slot for it."""
        index: int = 2 * (key >> self._shift)
        while self._keys[index] != key and self._keys[index]:
            index = index + 2 & self._index_mask
        return index


class FeatureSum:
    """The `total` weight in `table` of the added features. If `table` is None, it lists their `names` instead."""

    total: float
    names: list[str]
    _table: WeightTable | None

    def __init__(self, table: WeightTable | None = None) -> None:
        self.total, self.names, self._table = 0.0, [], table

    def add(
        self,
        first: Symbol,
        second: Symbol | None = None,
        third: Symbol | None = None,
        fourth: Symbol | None = None,
        fifth: Symbol | None = None,
        sixth: Symbol | None = None,
    ) -> None:
        """Add the feature that consists of the symbols from `first` to `sixth`."""
        if self._table is None:
            self.names.append(_join_parts((first, second, third, fourth, fifth, sixth)))
        elif not self._table.is_indexed:
            self.total += self._table.find_weight(_join_parts((first, second, third, fourth, fifth, sixth)), 0.0)
        else:
            key = first.key if second is None else _extend_key(first.key, second)
            key = key if third is None else _extend_key(key, third)
            key = key if fourth is None else _extend_key(key, fourth)
            key = key if fifth is None else _extend_key(key, fifth)
            key = key if sixth is None else _extend_key(key, sixth)
            self.total += self._table.get_indexed_weight(key, 0.0)

    def pop_total(self) -> float:
        """Return `total`, and reset it to 0."""
        total, self.total = self.total, 0.0
        return total


def _compute_key(text: str) -> int:
    key: int = 0
    for character in text:
        key = (key + ord(character)) * _HASH_BASE & _HASH_MASK
    return (key + _SPACE_CODE) * _HASH_BASE & _HASH_MASK


def _extend_key(key: int, part: Symbol) -> int:
    return key * part._multiplier + part.key & _HASH_MASK


def _join_parts(parts: tuple[Symbol | None, ...]) -> str:
    return " ".join([part.text for part in parts if part is not None])
