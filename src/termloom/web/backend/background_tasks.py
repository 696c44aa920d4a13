"""Tasks that are slow on first use. They run in a worker process, and callers may poll for the result."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Lock
from typing import Any

from termloom.core.errors import TermloomError
from termloom.core.process_pool import WorkerProcess, WorkerStoppedError

__all__ = ["BackgroundTaskRunner", "NotReadyError", "WorkerObject", "WorkerStoppedError"]

_SHORT_TIMEOUT_SECONDS = 0.1
_MAX_CONCURRENT_CALLS = 8


class NotReadyError(TermloomError):
    """The `task` is still running. In its current step, `done` of `total` units are complete."""

    def __init__(self, task: str, done: int, total: int | None) -> None:
        super().__init__(f"{task}. This is not finished yet.")
        self.task, self.done, self.total = task, done, total


class BackgroundTaskRunner:
    """A worker process for one `task`, which caches the results of the `cache_size` most recent calls.

    A nonblocking call waits `timeout` seconds, or only briefly if it is the first or the last one timed out.
    """

    def __init__(self, task: str, *, cache_size: int = 32, timeout: float = 1) -> None:
        self._task, self._cache_size, self._timeout = task, cache_size, timeout
        self._worker, self._threads = WorkerProcess(self._record_progress), ThreadPoolExecutor(_MAX_CONCURRENT_CALLS)
        self._lock = Lock()
        self._jobs: dict[Hashable, Future[Any]] = {}
        self._progress: tuple[int, int | None] = 0, None
        self._last_call_completed = self._is_closed = False

    def call[T](self, state_key: str, function: Callable[..., T], *arguments: Hashable, nonblocking: bool) -> T:
        """Return `function(*arguments)`, computed in the worker and cached under `state_key`.

        If `nonblocking`, raises `NotReadyError` on timeout; the job continues and the call can be repeated.
        Raises `WorkerStoppedError` after `close`.
        """
        key = state_key, function, arguments
        with self._lock:
            if self._is_closed:
                raise WorkerStoppedError(f"{self._task}. The server is stopping.")
            cached_job: Future[Any] | None = self._jobs.pop(key, None)
            job: Future[T] = cached_job or self._threads.submit(self._worker.call, function, *arguments)
            self._jobs[key] = job
            for old_key in list(self._jobs)[: -self._cache_size]:
                if self._jobs[old_key].done():
                    del self._jobs[old_key]
        self._last_call_completed = bool(
            wait(
                [job], (self._timeout if self._last_call_completed else _SHORT_TIMEOUT_SECONDS) if nonblocking else None
            ).done
        )
        if not job.done():
            raise NotReadyError(self._task, *self._progress)
        if job.exception():
            with self._lock:
                self._jobs.pop(key, None)
        return job.result()

    def _record_progress(self, done: int, total: int | None) -> None:
        self._progress = (0, None) if done == total else (done, total)

    def close(self) -> None:
        """Stop the worker process and its threads."""
        with self._lock:
            self._is_closed = True
        self._worker.close()
        self._threads.shutdown()


type KeywordPairs = tuple[tuple[str, object], ...]

_instances: dict[WorkerObject[Any], Any] = {}
_instances_lock = Lock()


@dataclass(frozen=True)
class WorkerObject[T]:
    """Handle of an object that a worker process creates as `factory(**options)` and reuses between calls.

    The object is recreated when `state` changes.
    """

    factory: Callable[..., T]
    options: KeywordPairs
    state: str = ""

    def __call__[R](
        self, method: Callable[..., R], arguments: tuple[object, ...] = (), keywords: KeywordPairs = ()
    ) -> R:
        """Call `method` on the object with `arguments` and `keywords`, and return the result."""
        with _instances_lock:
            if self not in _instances:
                _instances.clear()
                _instances[self] = self.factory(**dict(self.options))
            instance = _instances[self]
        return method(instance, *arguments, **dict(keywords))
