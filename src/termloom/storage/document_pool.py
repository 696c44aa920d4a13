"""A process pool for documents, in which a failing document or a dead worker does not stop the others.

Few batches are in flight at a time, so memory is bounded. `dask_pool` runs the same loop on a cluster.
"""

import gc
import os
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ALL_COMPLETED, FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, Self

from msgspec import Struct

from termloom.core.errors import TermloomError
from termloom.core.process_pool import WorkerPool, WorkerStoppedError
from termloom.corpus.document import Document

DocumentBatch = Sequence[Document]

_BATCH_CHARACTERS = 100_000
_THREAD_COUNT_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
_ALLOCATOR_VARIABLES = {
    "GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold={32 << 20}"
    f":glibc.malloc.trim_threshold={128 << 20}:glibc.malloc.top_pad={16 << 20}",
    "MIMALLOC_ALLOW_LARGE_OS_PAGES": "1",
    "PYTHONMALLOC": "mimalloc",
}
"""On Linux, these put the heaps on transparent huge pages, and keep freed arrays mapped, which saves TLB misses."""


class DocumentFailure(Struct, frozen=True):
    """The id of a `document` that could not be processed, and the `cause`."""

    document: str
    cause: str


class DocumentPool[T]:
    """Runs `process_batch` on batches of documents in `workers` processes (0: in-process; None: one per core).

    Given an empty batch, `process_batch` must fail if it would fail on every batch. Workers are started
    lazily, and `death_count` is the number of times that one died.
    """

    def __init__(self, process_batch: Callable[[DocumentBatch], list[T]], workers: int | None) -> None:
        self._process_batch, self._worker_count = process_batch, workers
        self._executor: Any = None
        self.death_count = 0

    def run(self, documents: Iterable[Document]) -> Iterator[list[T] | DocumentFailure]:
        """Process `documents`, and yield the results of each batch as it completes.

        A document that raises an exception or kills its worker yields a `DocumentFailure`.
        """
        batches = _iter_batches(documents)
        running = {self._submit_batch(batch): batch for batch in self._take_initial_batches(batches)}
        while running:
            running |= {
                self._submit_batch(batch): batch
                for batch in islice(batches, max(2 * self._get_concurrency() - len(running), 0))
            }
            done = self._wait_for_futures(running, FIRST_COMPLETED)
            if any(future.exception() for future in done):
                # The other batches may fail for the same reason, and a retry must run in isolation.
                done = self._wait_for_futures(running)
            completed = [(future, running.pop(future)) for future in done]
            self._count_deaths(future for future, _ in completed)
            for future, batch in sorted(completed, key=lambda entry: bool(entry[0].exception())):
                yield from self._retry_individually(batch) if future.exception() else [future.result()]
            if not running:
                running = {self._submit_batch(batch): batch for batch in islice(batches, 1)}

    def count_workers(self) -> int:
        """Return the number of processes that `run_partitions` can use."""
        if self._worker_count is None:
            self._worker_count = _count_cores()
        return self._worker_count

    def run_partitions[Result](
        self, function: Callable[..., Result], payload: bytes, partitions: Iterable[tuple[object, ...]]
    ) -> list[Future[Result]]:
        """Run `function(payload, *arguments)` for each of `partitions` as arguments, and return the done futures."""
        self._executor = self._executor or WorkerPool(self.count_workers(), _build_worker_environment())
        futures = [self._executor.submit(function, payload, *arguments) for arguments in partitions]
        self._wait_for_futures(futures)
        return futures

    def check_setup(self) -> None:
        """Run an empty batch, and raise any error that would prevent every document from being processed."""
        error = self._run_isolated([]).exception()
        if self._is_worker_death(error):
            raise TermloomError("A worker process died as it started. Is memory short? Try fewer --workers.") from error
        if error:
            raise error

    def _retry_individually(self, batch: DocumentBatch) -> Iterator[list[T] | DocumentFailure]:
        self.check_setup()
        for document in batch:
            future = self._run_isolated([document])
            error = future.exception()
            if error is None:
                yield future.result()
            elif self._is_worker_death(error):
                yield DocumentFailure(document.id, "the worker process died while parsing it (out of memory?)")
            else:
                yield DocumentFailure(document.id, f"could not be parsed ({type(error).__name__}: {error})")

    def _run_isolated(self, batch: DocumentBatch) -> Future[list[T]]:
        future = self._submit_batch(batch)
        self._count_deaths(self._wait_for_futures([future]))
        return future

    def _take_initial_batches(self, batches: Iterator[DocumentBatch]) -> list[DocumentBatch]:
        """Return one of `batches` per worker, and reduce the worker count if there are fewer."""
        initial_batches = list(islice(batches, 1))
        if initial_batches:
            limit = _count_cores() if self._worker_count is None else self._worker_count
            initial_batches += islice(batches, max(limit - 1, 0))
            self._worker_count = min(limit, len(initial_batches))
        return initial_batches

    def _get_concurrency(self) -> int:
        return self._worker_count or 0

    def _submit_batch(self, batch: DocumentBatch) -> Future[list[T]]:
        future: Future[list[T]] = Future()
        try:
            if self._worker_count != 0:
                self._executor = self._executor or WorkerPool(self._worker_count or 1, _build_worker_environment())
                future = self._executor.submit(run_with_tuned_gc, self._process_batch, batch)
            else:
                future.set_result(self._process_batch(batch))
        except Exception as error:
            future.set_exception(error)
        return future

    def _wait_for_futures[Result](
        self, futures: Collection[Future[Result]], return_when: str = ALL_COMPLETED
    ) -> set[Future[Result]]:
        return wait(futures, return_when=return_when).done

    def _is_worker_death(self, error: BaseException | None) -> bool:
        return isinstance(error, WorkerStoppedError)

    def _count_deaths(self, futures: Iterable[Future[list[T]]]) -> None:
        self.death_count += sum(isinstance(future.exception(), WorkerStoppedError) for future in futures)

    def close(self) -> None:
        """Kill the worker processes. New ones are started if another batch is submitted."""
        if self._executor:
            self._executor.close()  # Workers have no state to save, and spaCy is slow to unload.
            self._executor = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _build_worker_environment() -> dict[str, str]:
    """Return the variables that limit a worker to one thread, and tune its allocators unless the user has."""
    environment = dict.fromkeys(_THREAD_COUNT_VARIABLES, "1")
    if sys.platform == "linux" and sysconfig.get_config_var("WITH_MIMALLOC"):
        environment |= {name: value for name, value in _ALLOCATOR_VARIABLES.items() if name not in os.environ}
    return environment


def _iter_batches(documents: Iterable[Document]) -> Iterator[DocumentBatch]:
    batch, character_count = [], 0
    for document in documents:
        batch.append(document)
        character_count += len(document.text)
        if character_count >= _BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def _count_cores() -> int:
    from loky import cpu_count  # unlike os.cpu_count, it heeds affinity and a container's quota

    return int(cpu_count())


def run_with_tuned_gc[T](process_batch: Callable[[DocumentBatch], list[T]], batch: DocumentBatch) -> list[T]:
    """Return `process_batch(batch)`, with the garbage collector tuned for a long-lived worker process."""
    gc.set_threshold(1_000_000)  # Parsing leaves no reference cycles, so a collection only traverses the caches.
    return process_batch(batch)
