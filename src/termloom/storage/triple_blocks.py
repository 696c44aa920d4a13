"""Storage of the N-Triples blocks that linking wrote for a version, from which the next one is patched.

Blocks are stored in two SQLite files. Versions share the large base file through a hard link, and each
has its own small delta file, whose rows override the base. A line may occur in several blocks, and is in
the graph while any block contains it. Each block stores a 64-bit hash per line, so that this can be
determined without decompressing it.
"""

import os
import shutil
import sqlite3
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from compression import zstd
from contextlib import closing
from itertools import batched, chain, compress
from pathlib import Path

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from termloom.core.compression import compress_bytes
from termloom.storage.line_counts import unpack_hashes

BASE_FILE_NAME, DELTA_FILE_NAME = "blocks.sqlite", "recent-blocks.sqlite"

_MAX_DELTA_BYTES = 4 << 20
"""Size above which the delta file is merged into a copy of the base file."""
_BATCH_LINE_COUNT, _HASH_BATCH_BLOCK_COUNT = 150_000, 2000
_MAX_SORTED_HASH_BYTES = 32 << 20
_CREATE_TABLE_SQL = "CREATE TABLE IF NOT EXISTS blocks (name TEXT PRIMARY KEY, hashes BLOB, note BLOB, text BLOB)"
_CREATE_VIEW_SQL = """CREATE TEMP VIEW current AS
    SELECT * FROM shared.blocks WHERE name NOT IN (SELECT name FROM main.blocks)
    UNION ALL SELECT * FROM main.blocks WHERE length(hashes) OR note NOT NULL"""


class EncodedBlock(Struct, frozen=True, array_like=True, gc=False):
    """The packed `hashes` of a block's distinct lines, and their compressed `text`. Iterating yields the lines."""

    hashes: bytes
    text: bytes

    @property
    def line_count(self) -> int:
        """The number of lines."""
        return len(self.hashes) // 8

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, _decompress_lines(self.text))


def encode_block(lines: Iterable[str]) -> EncodedBlock:
    """Return the stored form of the N-Triples `lines`."""
    if isinstance(lines, EncodedBlock):
        return lines
    encoded_lines = list(map(str.encode, lines))
    lines_by_hash = dict(zip(map(xxh3_64_intdigest, encoded_lines), encoded_lines, strict=True))
    text = compress_bytes(b"\n".join(lines_by_hash.values()))
    return EncodedBlock(array("Q", list(lines_by_hash)).tobytes(), text)


class LineDeduplicator:
    """Filter of the lines that earlier blocks had."""

    def __init__(self) -> None:
        self._sorted_runs: list[NDArray[np.uint64]] = []

    def join_new_lines(self, blocks: Sequence[EncodedBlock]) -> bytes:
        """Return the lines that occur first in `blocks`, as N-Triples."""
        hashes, indices = np.unique(unpack_hashes(block.hashes for block in blocks), return_index=True)
        for run in self._sorted_runs:
            is_new = run[run.searchsorted(hashes).clip(max=len(run) - 1)] != hashes
            hashes, indices = hashes[is_new], indices[is_new]
        while self._sorted_runs and len(self._sorted_runs[-1]) <= 2 * len(hashes):
            hashes = np.sort(np.concatenate([self._sorted_runs.pop(), hashes]), kind="stable")
        self._sorted_runs += [hashes] * bool(len(hashes))
        mask = np.zeros(sum(block.line_count for block in blocks), np.uint8)
        mask[indices] = 1
        return join_lines(blocks, mask.tobytes())


def join_lines(blocks: Iterable[EncodedBlock], mask: bytes) -> bytes:
    """Return the lines of `blocks` as N-Triples, without those whose byte in `mask` is zero."""
    lines = chain.from_iterable(_decompress_lines(block.text) for block in blocks)
    return b"\n".join([*compress(lines, mask), b""])


class TripleBlockReader:
    """Reader of the triple blocks of the published version in `directory`."""

    def __init__(self, directory: Path) -> None:
        delta_file, base_file = (
            f"{(directory / name).absolute().as_uri()}?mode=ro&immutable=1"
            for name in (DELTA_FILE_NAME, BASE_FILE_NAME)
        )
        self._connection = sqlite3.connect(delta_file, uri=True)
        self._connection.execute("ATTACH ? AS shared", (base_file,))
        self._connection.execute(_CREATE_VIEW_SQL)

    def close(self) -> None:
        """Close the SQLite connection."""
        self._connection.close()

    def read_hashes(self) -> dict[str, bytes]:
        """Return the packed 64-bit line hashes of each block, by block name."""
        return dict(self._connection.execute("SELECT name, hashes FROM current"))

    def count_lines(self) -> int:
        """Return the number of distinct lines. It sorts a part of their hashes at a time, which bounds its memory."""
        (byte_count,) = self._connection.execute("SELECT total(length(hashes)) FROM current").fetchone()
        part_count, line_count = int(byte_count) // _MAX_SORTED_HASH_BYTES + 1, 0
        for part in range(part_count):
            arrays = [hashes[hashes % part_count == part] for hashes in _iter_hashes(self._connection, "current")]
            hashes = np.concatenate([unpack_hashes(()), *arrays])
            hashes.sort()
            line_count += int(np.count_nonzero(hashes[1:] != hashes[:-1])) + bool(len(hashes))
        return line_count

    def read_block_digests(self, *, delta: bool) -> dict[str, int]:
        """Return one hash of the lines of each block in the base file, or with `delta` in the delta file, by name."""
        rows = self._connection.execute(f"SELECT name, hashes FROM {'main' if delta else 'shared'}.blocks")
        return {name: xxh3_64_intdigest(hashes) for name, hashes in rows}

    def read_metadata(self) -> dict[str, bytes]:
        """Return the MessagePack metadata of each block that has any, by block name."""
        return {name: metadata for name, metadata in self._select_column("note") if metadata}

    def iter_blocks(self) -> Iterator[EncodedBlock]:
        """Yield all blocks."""
        return (EncodedBlock(*row) for row in self._connection.execute("SELECT hashes, text FROM current"))

    def iter_batches(self) -> Iterator[bytes]:
        """Yield the distinct lines of all blocks as N-Triples, in batches."""
        deduplicator, batch, line_count = LineDeduplicator(), list[EncodedBlock](), 0
        for block in self.iter_blocks():
            batch.append(block)
            if (line_count := line_count + block.line_count) >= _BATCH_LINE_COUNT:
                yield deduplicator.join_new_lines(batch)
                batch, line_count = [], 0
        if line_count:
            yield deduplicator.join_new_lines(batch)

    def iter_block_lines(self) -> Iterator[list[str]]:
        """Yield the lines of each block. Unlike `iter_batches`, it repeats shared lines, and needs constant memory."""
        for _, text in self._select_column("text"):
            if content := zstd.decompress(text):
                yield content.decode().split("\n")

    def find_lines(self, block_names: Iterable[str], line_hashes: set[int]) -> set[bytes]:
        """Return the lines of the blocks in `block_names` whose hash is in `line_hashes`."""
        rows = (
            self._connection.execute("SELECT hashes, text FROM current WHERE name = ?", (name,)) for name in block_names
        )
        return {line for cursor in rows for row in cursor for line in _select_lines(EncodedBlock(*row), line_hashes)}

    def _select_column(self, column: str) -> Iterator[tuple[str, bytes]]:
        return self._connection.execute(f"SELECT name, {column} FROM current")


class TripleBlockWriter:
    """Writer of a new version's blocks in `directory`, on top of those in `previous_directory`, if given.

    `on_write` receives each block. `hashes` has the line hashes of the blocks written on top of a previous version.
    """

    def __init__(
        self, directory: Path, previous_directory: Path | None, on_write: Callable[[EncodedBlock], None] | None = None
    ) -> None:
        self._on_write, self._written_names, self._replaced_blocks = on_write, set[str](), list[EncodedBlock]()
        self._directory, self._previous_directory = directory, previous_directory
        if previous_directory:
            shutil.copyfile(previous_directory / DELTA_FILE_NAME, directory / DELTA_FILE_NAME)
        self._connection = _connect_without_journal(directory / DELTA_FILE_NAME)
        self.hashes: dict[str, bytes] = {}

    def write_block(self, name: str, lines: Iterable[str], metadata: object = None) -> None:
        """Store `lines` as the block `name`, with optional `metadata`, replacing any earlier block of that name."""
        block = encode_block(lines)
        if self._on_write:
            self._on_write(block)
            if name in self._written_names:
                rows = self._connection.execute("SELECT hashes, text FROM blocks WHERE name = ?", (name,))
                self._replaced_blocks.append(EncodedBlock(*rows.fetchone()))
            self._written_names.add(name)
        if self._previous_directory:
            self.hashes[name] = block.hashes
        row = (name, block.hashes, metadata and msgpack.encode(metadata), block.text)
        self._connection.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)", row)

    def list_obsolete_lines(self) -> list[bytes]:
        """Return the distinct lines that `on_write` has received, and that no block written here has any longer."""
        hashes = np.unique(unpack_hashes(block.hashes for block in self._replaced_blocks))
        is_kept = np.zeros(len(hashes), bool)
        for kept in map(np.sort, _iter_hashes(self._connection, "blocks")) if len(hashes) else ():
            is_kept |= kept.searchsorted(hashes) != kept.searchsorted(hashes, "right")
        obsolete_hashes = set(hashes[~is_kept].tolist())
        return sorted({line for block in self._replaced_blocks for line in _select_lines(block, obsolete_hashes)})

    def close(self) -> None:
        """Close the SQLite connection without committing."""
        self._connection.close()

    def finish(self) -> None:
        """Commit the blocks, then link the previous base file, or merge the delta file into it if it is large."""
        self._connection.commit()
        self.close()
        delta_file, base_file = self._directory / DELTA_FILE_NAME, self._directory / BASE_FILE_NAME
        if not self._previous_directory:
            delta_file.rename(base_file)
        elif delta_file.stat().st_size <= _MAX_DELTA_BYTES:
            link_or_copy(self._previous_directory / BASE_FILE_NAME, base_file)
            return
        else:
            shutil.copyfile(self._previous_directory / BASE_FILE_NAME, base_file)
            with closing(_connect_without_journal(base_file)) as connection, connection:
                connection.execute("ATTACH ? AS own", (str(delta_file),))
                connection.execute("INSERT OR REPLACE INTO blocks SELECT * FROM own.blocks")
                connection.execute("DELETE FROM blocks WHERE NOT length(hashes) AND note IS NULL")
            delta_file.unlink()
        _connect_without_journal(delta_file).close()


def link_or_copy(source: Path, destination: Path) -> None:
    """Make `destination` a hard link to the file `source`, or a copy of it on a file system without hard links."""
    try:
        os.link(source, destination)
    except OSError:
        shutil.copyfile(source, destination)


def _connect_without_journal(file: Path) -> sqlite3.Connection:
    """Open `file` without a journal, which is safe because no reader opens an incomplete, unsynced version."""
    connection = sqlite3.connect(file)
    connection.executescript(
        f"PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_CREATE_TABLE_SQL}"
    )
    return connection


def _iter_hashes(connection: sqlite3.Connection, table: str) -> Iterator[NDArray[np.uint64]]:
    """Yield the line hashes of the blocks in `table`, in batches."""
    for rows in batched(connection.execute(f"SELECT hashes FROM {table}"), _HASH_BATCH_BLOCK_COUNT, strict=False):
        yield unpack_hashes(hashes for (hashes,) in rows)


def _select_lines(block: EncodedBlock, line_hashes: set[int]) -> Iterable[bytes]:
    mask = list(map(line_hashes.__contains__, array("Q", block.hashes)))
    return compress(_decompress_lines(block.text), mask) if any(mask) else ()


def _decompress_lines(text: bytes) -> list[bytes]:
    content = zstd.decompress(text)
    return content.split(b"\n") if content else []
