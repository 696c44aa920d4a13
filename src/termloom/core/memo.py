"""A cache for functions that are called once for each word of a text."""

from collections.abc import Callable


class MemoTable[Key, Value](dict[Key, Value]):
    """The results of `function` by its argument: `table[key]` computes a missing one.

    A hit is one dictionary lookup, and so is faster than a hit of `lru_cache`, which also reorders its entries. The
    table is emptied when it has `max_size` entries.
    """

    __slots__ = ("_function", "_max_size")

    def __init__(self, function: Callable[[Key], Value], max_size: int = 1 << 16) -> None:
        self._function, self._max_size = function, max_size

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._max_size:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoize_results[Key, Value](function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Decorate the pure `function` of one positional argument to look its results up in a `MemoTable`."""
    return MemoTable(function).__getitem__
