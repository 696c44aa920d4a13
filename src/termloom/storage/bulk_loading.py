"""Bulk loading of triple blocks into a new Oxigraph store, in a subprocess while linking still writes them."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from queue import Queue
from typing import IO, cast

import psutil
from pyoxigraph import RdfFormat, Store, parse

from termloom.core.process_pool import WorkerProcess, WorkerStoppedError
from termloom.storage.direct_relations import derive_relations
from termloom.storage.line_counts import RecentLineFilter, unpack_hashes
from termloom.storage.triple_blocks import EncodedBlock, join_lines

_BATCH_LINE_COUNT = 50_000
"""Lines that are sent to the subprocess at once. A graph with fewer is loaded in this process."""
_MAX_QUEUED_BATCH_COUNT, _MAX_UNSENT_BATCH_COUNT = 50, 10
_OXIGRAPH_BATCH_LINE_COUNT = 1_000_000
"""Oxigraph sorts each such batch in a thread of its own, which needs about a kilobyte for each line."""
_POLL_INTERVAL_SECONDS, _MAX_IDLE_SECONDS = 0.05, 2.0
_MALLOC_OPTIONS = ("hugetlb=1", "mxfast=0", f"top_pad={16 << 20}", f"trim_threshold={64 << 20}")
"""Huge pages and no fast bins: a bulk load allocates and sorts millions of small keys. Only glibc reads this."""
_LOADER_ENVIRONMENT = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{option}" for option in _MALLOC_OPTIONS)}

_queued_batches = Queue[list[EncodedBlock]](_MAX_QUEUED_BATCH_COUNT)
"""The input of the subprocess. An empty batch ends it."""
_obsolete_lines = Future[Sequence[bytes]]()


class BulkLoader:
    """Loader of blocks into a new store in `store_directory`. Call `add_block` for each, then `close_input`."""

    def __init__(self, store_directory: Path) -> None:
        self._store_directory, self._batch, self._line_count = store_directory, list[EncodedBlock](), 0
        self._worker = WorkerProcess(environment=_LOADER_ENVIRONMENT)
        self._executor, self._sender = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._loading: Future[list[str]] | None = None
        self._requests = deque[Future[None]]()

    def add_block(self, block: EncodedBlock) -> None:
        """Add the lines of `block` to the graph."""
        self._batch.append(block)
        self._line_count += block.line_count
        if self._line_count >= _BATCH_LINE_COUNT:
            if not self._loading:
                self._loading = self._executor.submit(self._worker.call, _load_queue, self._store_directory)
                self._loading.add_done_callback(lambda _: self._worker.close())  # A failure must not block a sender.
            self._send_request(_enqueue_batch, self._batch)
            self._batch, self._line_count = [], 0

    def _send_request[Argument](self, function: Callable[[Argument], None], argument: Argument) -> None:
        """Call `function` with `argument` in the subprocess, from a thread. Block only if it is far behind."""
        self._requests.append(self._sender.submit(self._call_worker, function, argument))
        if len(self._requests) > _MAX_UNSENT_BATCH_COUNT:
            self._requests.popleft().result()

    def _call_worker[Argument](self, function: Callable[[Argument], None], argument: Argument) -> None:
        try:
            self._worker.call(function, argument)
        except WorkerStoppedError:
            self._worker.close()
            assert self._loading
            self._loading.result()  # It has the cause, unless it succeeded after the last request.

    def close_input(self, list_obsolete_lines: Callable[[], Sequence[bytes]] = tuple) -> None:
        """Start to complete the store, without the distinct lines that `list_obsolete_lines` returns.

        Those are the lines of blocks that have been replaced. They are listed while the last batch is sorted.
        """
        if not self._loading:
            lines = list_obsolete_lines()
            self._loading = self._executor.submit(_load_batches, self._store_directory, [self._batch], lambda: lines)
            return
        if self._batch:
            self._send_request(_enqueue_batch, self._batch)
        self._send_request(_enqueue_batch, list[EncodedBlock]())
        self._send_request(_set_obsolete_lines, list_obsolete_lines())

    def get_result(self) -> list[str]:
        """Wait for the store, and return the lines of the direct relations."""
        assert self._loading
        while self._requests:
            self._requests.popleft().result()
        return self._loading.result()

    def close(self) -> None:
        """Stop the subprocess."""
        self._worker.close()
        self._sender.shutdown()
        self._executor.shutdown()


def _enqueue_batch(batch: list[EncodedBlock]) -> None:
    _queued_batches.put(batch)


def _set_obsolete_lines(lines: Sequence[bytes]) -> None:
    _obsolete_lines.set_result(lines)


def _load_queue(store_directory: Path) -> list[str]:
    return _load_batches(store_directory, iter(_queued_batches.get, []), _obsolete_lines.result)


def _load_batches(
    store_directory: Path, batches: Iterable[list[EncodedBlock]], get_obsolete_lines: Callable[[], Sequence[bytes]]
) -> list[str]:
    """Load `batches`, and then remove the lines that `get_obsolete_lines` returns. See `get_result`.

    One call of `bulk_load` takes all, since RocksDB would rewrite all earlier keys after every second one.
    """
    store, chunks = Store(store_directory), _ThrottledChunks(batches)
    store.bulk_load(cast(IO[bytes], _ChunkReader(chunks)), RdfFormat.N_TRIPLES, lenient=True)
    if chunks.line_count > _OXIGRAPH_BATCH_LINE_COUNT:
        store.optimize()  # It precedes all writes, or it would rewrite the indexes that RocksDB has just compacted.
    for quad in parse(b"\n".join(get_obsolete_lines()), RdfFormat.N_TRIPLES, lenient=True):
        store.remove(quad)
    relation_lines = derive_relations(store)
    store.flush()
    return relation_lines


class _ThrottledChunks:
    """The N-Triples of `batches`, without most repeated lines. `line_count` is the number of lines so far."""

    def __init__(self, batches: Iterable[list[EncodedBlock]]) -> None:
        self._batches, self.line_count = batches, 0

    def __iter__(self) -> Iterator[bytes]:
        """Yield each batch. Halfway through each of Oxigraph's batches, wait until its last is sorted."""
        line_filter, limit = RecentLineFilter(), 3 * _OXIGRAPH_BATCH_LINE_COUNT // 2
        thread_count = _count_native_threads()
        for batch in self._batches:
            mask = line_filter.mark_new_lines(unpack_hashes(block.hashes for block in batch))
            self.line_count += int(mask.sum())
            yield join_lines(batch, mask.tobytes())
            if self.line_count > limit:
                limit += _OXIGRAPH_BATCH_LINE_COUNT
                _wait_for_native_threads(thread_count)


def _count_native_threads() -> int:
    return psutil.Process().num_threads() - threading.active_count()


def _wait_for_native_threads(max_count: int) -> None:
    """Return once at most `max_count` threads are not Python's, or once the process has long been idle.

    Oxigraph has no limit on the memory of its sorting threads. One that waits for the disk is idle only briefly.
    """
    deadline = time.monotonic() + _MAX_IDLE_SECONDS
    while _count_native_threads() > max_count and time.monotonic() < deadline:
        start_seconds = time.process_time()
        time.sleep(_POLL_INTERVAL_SECONDS)
        if time.process_time() - start_seconds > _POLL_INTERVAL_SECONDS / 20:
            deadline = time.monotonic() + _MAX_IDLE_SECONDS


class _ChunkReader:
    """A binary stream of the concatenated `chunks`."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._buffer = filter(None, chunks), BytesIO()

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes, and none only at the end."""
        if not (data := self._buffer.read(size)):
            self._buffer = BytesIO(next(self._chunks, b""))
            data = self._buffer.read(size)
        return data
