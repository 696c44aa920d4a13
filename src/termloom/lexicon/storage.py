"""A read-only map from words to values, in a file that opens without being unpacked.

The file is MessagePack: the first word of each block, and the blocks, each a compressed map of a few dozen words.
A look-up bisects the first words and unpacks one block. Once three quarters of the blocks are unpacked, the rest are
too, which ends the bisections.
"""

import zlib
from bisect import bisect_right
from collections.abc import Mapping
from pathlib import Path

from msgspec import Raw, msgpack

_BLOCK_SIZE = 64
_decode_block = msgpack.Decoder(dict[str, Raw]).decode


class WordFile[Value]:
    """A reader of the word file at `path`, whose values are decoded as `value_type`."""

    def __init__(self, path: Path, value_type: type[Value]) -> None:
        self._decode_value = msgpack.Decoder(value_type).decode
        self._first_words, self._compressed_blocks = msgpack.decode(
            path.read_bytes(), type=tuple[list[str], list[bytes]]
        )
        self._packed_indexes = set(range(len(self._compressed_blocks)))
        self._values: dict[str, Raw] = {}

    def get(self, word: str) -> Value | None:
        """Return the value of `word`, or None if the file lacks it."""
        if self._packed_indexes and word not in self._values:
            self._unpack_blocks(word)
        raw = self._values.get(word)
        return None if raw is None else self._decode_value(raw)

    def _unpack_blocks(self, word: str) -> None:
        indexes = {bisect_right(self._first_words, word) - 1} & self._packed_indexes
        if 4 * len(self._packed_indexes) < len(self._compressed_blocks):
            indexes = self._packed_indexes.copy()
        for index in indexes:
            self._values.update(_decode_block(zlib.decompress(self._compressed_blocks[index])))
            self._packed_indexes.discard(index)


def write_word_file(path: Path, values: Mapping[str, object]) -> None:
    """Write `values`, a mapping from words to values, to `path` in the format that `WordFile` reads."""
    words = sorted(values)
    blocks = [words[start : start + _BLOCK_SIZE] for start in range(0, len(words), _BLOCK_SIZE)]
    compressed_blocks = [zlib.compress(msgpack.encode({word: values[word] for word in block}), 9) for block in blocks]
    path.write_bytes(msgpack.encode([[block[0] for block in blocks], compressed_blocks]))
