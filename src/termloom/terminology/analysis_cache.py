"""A cache of the analyses of names, which a knowledge base stores so that the next linking run need not repeat them."""

from annotationlib import get_annotations
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from compression import zstd
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from itertools import islice
from typing import Any, cast

from msgspec import Raw, msgpack

from termloom.core.compression import compress_bytes

_PROCESS_CACHE_SIZE = 1 << 15
_MAX_TABLE_SIZE = 50_000
"""The results of one function that a cache holds. A larger corpus repeats the analyses of its other names."""

type _Table = dict[Hashable, Any]
"""Results by the argument of a function with one parameter, or else by the tuple of its arguments."""

_active_tables = ContextVar["_Tables | None"]("analysis tables", default=None)


class _Tables(dict[Callable[..., Any], _Table]):
    """The results of each function by its arguments. A table is decoded from `encoded_tables` on first use."""

    def __init__(self) -> None:
        self.encoded_tables = defaultdict[str, list[Raw]](list)
        self.decoded_count = 0

    def __missing__(self, function: Callable[..., Any]) -> _Table:
        table: _Table = {}
        self[function] = table
        self.decode_table(function)
        return table

    def decode_table(self, function: Callable[..., Any]) -> None:
        """Move the encoded results of `function` into its table."""
        if parts := self.encoded_tables.pop(_get_table_name(function), None):
            *parameter_types, result_type = get_annotations(function).values()
            key_type = parameter_types[0] if len(parameter_types) == 1 else cast(Any, tuple)[*parameter_types]
            decoder = msgpack.Decoder(cast(Any, tuple)[cast(Any, list)[key_type], cast(Any, list)[result_type]])
            table = self[function]
            self.decoded_count -= len(table)
            while parts and len(table) < _MAX_TABLE_SIZE:
                table.update(zip(*decoder.decode(parts.pop()), strict=True))
            self.decoded_count += len(table)


class AnalysisCache:
    """The results of the functions with `cache_analysis`, starting with those `encoded` by `encode`, if given."""

    def __init__(self, encoded: bytes = b"") -> None:
        self._tables = _Tables()
        if encoded:
            self._tables.encoded_tables.update(msgpack.decode(zstd.decompress(encoded), type=dict[str, list[Raw]]))

    def merge(self, other: AnalysisCache) -> None:
        """Add the results of `other`, which may be this cache. They count as new."""
        if other is self:
            return
        for name, parts in other._tables.encoded_tables.items():
            self._tables.encoded_tables[name] += parts
        for function, table in other._tables.items():
            own_table = self._tables[function]
            own_table.update(islice(table.items(), max(_MAX_TABLE_SIZE - len(own_table), 0)))

    @property
    def new_fraction(self) -> float:
        """The fraction of its results that were computed since it was created or last encoded."""
        count = sum(map(len, self._tables.values()))
        return (count - self._tables.decoded_count) / max(count, 1)

    @contextmanager
    def set_active(self) -> Iterator[None]:
        """Use this cache, and add to it, within the context and in this thread."""
        token = _active_tables.set(self._tables)
        try:
            yield
        finally:
            _active_tables.reset(token)

    def encode(self) -> bytes:
        """Return the results as compressed MessagePack."""
        tables = {
            _get_table_name(function): [Raw(msgpack.encode([list(table), list(table.values())]))]
            for function, table in self._tables.items()
        }
        self._tables.decoded_count = sum(map(len, self._tables.values()))
        return compress_bytes(msgpack.encode(self._tables.encoded_tables | tables))


def cache_analysis[*Arguments, Result](function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Decorate the pure `function` to use the active `AnalysisCache`, or else a cache of this process.

    Its annotated parameters, which callers pass by position, and its result must be types that msgspec can decode.
    """
    call_cached = cast(Callable[[*Arguments], Result], lru_cache(_PROCESS_CACHE_SIZE)(function))
    has_one_parameter = function.__code__.co_argcount == 1

    @wraps(function)
    def get_result(*arguments: *Arguments) -> Result:
        if (tables := _active_tables.get()) is None:
            return call_cached(*arguments)
        table, key = tables[function], arguments[0] if has_one_parameter else arguments  # type: ignore[misc]
        result: Result | None = table.get(key)
        if result is None:
            result = function(*arguments)
            if len(table) < _MAX_TABLE_SIZE:
                table[key] = result
        return result

    return get_result


def _get_table_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"
