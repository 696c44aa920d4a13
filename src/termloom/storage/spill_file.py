"""A temporary file for the large encoded fields of drafts, which linking reads only while it handles their term."""

import weakref
from collections.abc import Buffer
from functools import cached_property
from tempfile import TemporaryFile
from threading import Lock
from typing import IO

from msgspec import Struct

_MAX_RESIDENT_BYTES = 32 << 20
"""The total size of the values that stay in memory. A few thousand articles need no file."""


class SpillFile:
    """An append-only store of byte strings. Its file is deleted once no value refers to it."""

    def __init__(self) -> None:
        self._lock, self._resident_size, self._file_size = Lock(), 0, 0

    @cached_property
    def _file(self) -> IO[bytes]:
        file = TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def store_value(self, data: bytes) -> Buffer:
        """Return `data` or, past `_MAX_RESIDENT_BYTES`, a buffer that reads it from the file. Raises `OSError`."""
        if self._resident_size + len(data) <= _MAX_RESIDENT_BYTES:
            self._resident_size += len(data)
            return data
        with self._lock:
            offset, written_size = self._file.seek(self._file_size), 0
            while written_size < len(data):
                written_size += self._file.write(data[written_size:])
            self._file_size += len(data)
        return _SpilledValue(self, offset, len(data))

    def read_range(self, offset: int, size: int) -> bytes:
        """Return the `size` bytes of the file from `offset`."""
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


class _SpilledValue(Struct, eq=False, gc=False):
    """The `size` bytes at `offset` in `file`. It is pickled as those bytes."""

    file: SpillFile
    offset: int
    size: int

    def __buffer__(self, flags: int) -> memoryview:
        return memoryview(self.file.read_range(self.offset, self.size))

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)
